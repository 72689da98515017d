"""The `Oracle` base class, and the oracles for uniform examples and membership queries."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rwverify.errors import InputError
from rwverify.grid import GridFunction, Labels, Points, sample_points


class Examples(NamedTuple):
    points: Points
    labels: Labels

    def select_columns(self, columns: slice) -> Examples:
        return Examples(np.ascontiguousarray(self.points[:, columns]), self.labels[columns])


def take_examples(batches: Iterable[Examples], count: int) -> Examples:
    """Concatenate the first `count` examples of `batches`, or all if there are fewer."""
    selected = []
    for batch in batches:
        selected.append(batch.select_columns(slice(count)))
        count -= len(batch.labels)
        if count <= 0:
            break
    return Examples(*map(np.hstack, zip(*selected, strict=True)))


class BudgetError(Exception):
    """Raised when a learner would exceed its example budget or the sample size limit."""


class Oracle:
    """An example source with a private target. The example count `used` never exceeds `budget`."""

    def __init__(self, target: GridFunction, *, seed: int = 0, budget: int | None = None) -> None:
        if target.n < 1:
            raise InputError(f"target.n is {target.n}: use a target with at least 1 variable")
        self.n, self.b = target.n, target.b
        self.budget = budget
        self.used = 0
        self._label_points = target.labels
        self._generator = np.random.default_rng(seed)

    def independent_examples(self, count: int) -> Examples:
        """Return `count` uniform examples, independent of each other and of all earlier ones."""
        self._consume_budget(count)
        points = sample_points(self.n, self.b, count, self._generator)
        return Examples(points, self._label_points(points))

    def _consume_budget(self, count: int) -> None:
        if self.budget is not None and self.used + count > self.budget:
            raise BudgetError(
                f"the budget of {self.budget:,} examples is exhausted: "
                f"the next batch needs a budget of {self.used + count:,}"
            )
        self.used += count


class UniformExamples(Oracle):
    """An oracle that provides only independent uniform examples."""


class MembershipQueries(Oracle):
    """An oracle that labels any points that the learner chooses."""

    def ask(self, points: Points) -> Labels:
        if points.ndim != 2 or len(points) != self.n or points.dtype != np.uint8:
            raise InputError(
                f"points has shape {points.shape} and dtype {points.dtype}: "
                f"pass a uint8 array with {self.n} rows, one per variable"
            )
        if points.max(initial=0) >= self.b:
            raise InputError(f"points contains {points.max()}: use values from 0 to {self.b - 1}")
        self._consume_budget(points.shape[1])
        return self._label_points(points)
