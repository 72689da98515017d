"""Greedy shrinking of a failing case, within a budget of steps."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from rwverify.points import iter_path

_MAX_FINE_CHUNK = 8  # A chunk of at most this many points is tried at every offset.


@dataclass
class Shrinker[Case: Hashable]:
    """`best` is the smallest failing case so far.

    `run_case` returns whether a case fails, and the steps that it took. No clock is read, so the
    result is the same on every machine.
    """

    best: Case
    run_case: Callable[[Case], tuple[bool, int]]
    remaining_steps: int
    _tried: set[Case] = field(default_factory=set)

    def try_candidate(self, candidate: Case) -> bool:
        """Adopt `candidate`, which must be simpler than `best`, if it fails too."""
        if self.remaining_steps <= 0 or candidate in self._tried:
            return False
        self._tried.add(candidate)
        is_failing, step_count = self.run_case(candidate)
        self.remaining_steps -= step_count
        if is_failing:
            self.best = candidate
        return is_failing

    def apply_simplifications(self, iter_simpler: Callable[[Case], Iterable[Case]]) -> None:
        """Adopt the first failing case of `iter_simpler(best)`, until there is none."""
        while self.remaining_steps > 0 and any(map(self.try_candidate, iter_simpler(self.best))):
            pass

    def shorten_walk(
        self,
        get_walk: Callable[[Case], Sequence[int]],
        replace_walk: Callable[[Case, tuple[int, ...]], Case],
    ) -> None:
        """Delete ever smaller chunks of the walk, and bridge each gap by a shortest path."""

        def try_walk(walk: Sequence[int]) -> bool:
            candidate = replace_walk(self.best, tuple(walk)) if walk else self.best
            is_shorter = len(get_walk(candidate)) < len(get_walk(self.best))
            return is_shorter and self.try_candidate(candidate)

        try_walk(get_walk(self.best)[-1:])
        size = len(get_walk(self.best)) // 2
        while size and self.remaining_steps > 0:
            length, start = len(get_walk(self.best)), 0
            while start < len(walk := get_walk(self.best)) and self.remaining_steps > 0:
                head, tail = walk[:start], walk[start + size :]
                bridge = list(iter_path(head[-1], tail[0]))[:-1] if head and tail else []
                if not try_walk([*head, *bridge, *tail]):
                    start += size if size > _MAX_FINE_CHUNK else 1
            if len(get_walk(self.best)) == length:
                size = size // 2 if size > _MAX_FINE_CHUNK else size - 1
