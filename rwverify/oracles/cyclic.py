"""The cyclic walk: variables are resampled in a fixed order that is unknown to the learner."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from rwverify.errors import InputError
from rwverify.grid import GridFunction, Indices, Labels, Points, sample_points
from rwverify.oracles.examples import Examples, Oracle


@dataclass(frozen=True)
class Cycles:
    """Consecutive cycles of the walk. All their examples are counted, and any can be read."""

    _endpoints: Points = field(repr=False)
    _order: Indices = field(repr=False)
    _label_points: Callable[[Points], Labels] = field(repr=False)

    def get_points(self, step_count: int) -> Points:
        """Return the point of each cycle after `step_count` of its n steps."""
        points = self._endpoints[:, :-1].copy()
        resampled = self._order[:step_count]
        points[resampled] = self._endpoints[resampled, 1:]
        return points

    def get_examples(self, step_count: int) -> Examples:
        points = self.get_points(step_count)
        return Examples(points, self._label_points(points))


class CyclicWalk(Oracle):
    """The cyclic-walk oracle. `order` is the 0-based resampling order, random by default."""

    def __init__(
        self,
        target: GridFunction,
        *,
        order: Sequence[int] | None = None,
        seed: int = 0,
        budget: int | None = None,
    ) -> None:
        super().__init__(target, seed=seed, budget=budget)
        if order is not None and sorted(order) != list(range(self.n)):
            raise InputError(f"order is {list(order)}: list each index 0 to {self.n - 1} once")
        self._order = self._generator.permutation(self.n) if order is None else np.array(order)
        self._point = sample_points(self.n, self.b, 1, self._generator)

    def cycles(self, count: int) -> Cycles:
        """Return the next `count` cycles, which consume `count * n` examples."""
        self._consume_budget(count * self.n)
        endpoints = np.hstack([self._point, sample_points(self.n, self.b, count, self._generator)])
        self._point = endpoints[:, -1:]
        return Cycles(endpoints, self._order, self._label_points)

    def independent_examples(self, count: int) -> Examples:
        """Return the final example of each of the next `count` cycles."""
        return self.cycles(count).get_examples(self.n)


def discover_order(walk: CyclicWalk) -> list[int]:
    """Return the resampling order of `walk`, sampling until each step has changed a variable."""
    order: dict[int, int] = {}
    while len(order) < walk.n:
        cycles = walk.cycles(walk.n.bit_length() + 2)
        for step in set(range(walk.n)) - order.keys():
            changed = (cycles.get_points(step) != cycles.get_points(step + 1)).any(axis=1)
            if changed.any():
                order[step] = int(changed.argmax())
    return [order[step] for step in range(walk.n)]
