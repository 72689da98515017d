"""Deterministic finite automata, which read x1 to xn in order."""

from dataclasses import dataclass

from rwverify.points import to_bits


@dataclass(frozen=True)
class Dfa:
    """A DFA with initial state 0 and transition table `successors[state][bit]`."""

    n: int
    successors: tuple[tuple[int, int], ...]
    accepting: tuple[bool, ...]

    def __call__(self, point: int) -> bool:
        state = 0
        for bit in to_bits(point, self.n):
            state = self.successors[state][bit]
        return self.accepting[state]
