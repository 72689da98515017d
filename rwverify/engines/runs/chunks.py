"""Chunks of a walk: a start point and an array of steps. Step i flips variable i, if i < n."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rwverify.concepts.concept import Concept
from rwverify.grid import Labels, pack_bits
from rwverify.walks import Steps

# (start, steps) -> the label after each step.
type Labeller = Callable[[int, Steps], Labels]


class MistakeCounts(NamedTuple):
    """Trials are counted from 1, and `last_mistake` is 0 while there has been none."""

    trials: int = 0
    mistakes: int = 0
    last_mistake: int = 0

    @classmethod
    def from_flags(cls, flags: Iterable[bool]) -> MistakeCounts:
        trials = mistakes = last_mistake = 0
        for trials, is_mistake in enumerate(flags, start=1):
            if is_mistake:
                mistakes, last_mistake = mistakes + 1, trials
        return cls(trials, mistakes, last_mistake)

    def append_counts(self, later: MistakeCounts) -> MistakeCounts:
        last = self.trials + later.last_mistake if later.mistakes else self.last_mistake
        return MistakeCounts(self.trials + later.trials, self.mistakes + later.mistakes, last)


def iter_points(start: int, steps: Steps, n: int) -> Iterator[int]:
    """Yield the point after each of `steps`."""
    for step in steps.tolist():
        if step < n:
            start ^= 1 << step
        yield start


def compute_end_point(start: int, steps: Steps, n: int) -> int:
    flipped = np.bincount(steps, minlength=n)[:n] & 1
    return start ^ pack_bits(flipped)


def compute_labels(target: Concept, start: int, steps: Steps) -> Labels:
    return np.fromiter(map(target, iter_points(start, steps, target.n)), np.bool_, len(steps))


def compute_truth_table(target: Concept, variables: Sequence[int], labeller: Labeller) -> Labels:
    """Label every row with one Gray-code walk. Bit j of a row index is `variables[j]`."""
    steps = np.empty(0, np.uint32)
    for variable in variables:
        steps = np.concatenate([steps, np.array([variable], np.uint32), steps])
    order = np.arange(len(steps) + 1, dtype=np.uint32)
    table = np.empty(len(order), np.bool_)
    table[order ^ order >> 1] = np.append(target(0), labeller(0, steps))
    return table
