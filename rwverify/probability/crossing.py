"""The lazy walk on the cube, stopped when it first crosses an edge of a given set."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

lazy from flint import fmpq_mat

from rwverify.probability.numbers import from_flint, to_flint
from rwverify.walks import Walk

type Edge = frozenset[int]


def iter_lazy_steps(n: int, point: int) -> Iterator[tuple[int, int]]:
    """Yield (resampled variable, next point) for the 2n equally likely steps from `point`."""
    for i in range(n):
        yield from ((i, point), (i, point ^ 1 << i))


@dataclass(frozen=True)
class Crossing:
    n: int
    edges: frozenset[Edge]

    def has_edge(self, start: int, end: int) -> bool:
        return frozenset((start, end)) in self.edges

    @cached_property
    def times(self) -> list[Fraction]:
        """The expected number of steps from each point until an edge in `edges` is crossed."""
        return self.compute_expected_counts(lambda *_: True)

    def compute_expected_counts(self, is_counted: Callable[[int, int], bool]) -> list[Fraction]:
        """Return the expected number of `is_counted` steps from each point, including the last."""
        size, probability = 1 << self.n, to_flint(Walk.LAZY.get_flip_probability(self.n))
        equations, rewards = fmpq_mat(size, size), fmpq_mat(size, 1)
        for start in range(size):
            equations[start, start] += 1
            for _, end in iter_lazy_steps(self.n, start):
                rewards[start, 0] += probability * int(is_counted(start, end))
                if not self.has_edge(start, end):
                    equations[start, end] -= probability
        return [from_flint(entry) for entry in equations.solve(rewards).entries()]
