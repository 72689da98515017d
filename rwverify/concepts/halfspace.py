"""Halfspaces. Threshold functions are the halfspaces whose weights are 0 or 1.

Weights are integers, which avoids rounding and represents every halfspace on a finite grid.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from rwverify.points import format_variable, to_bits


@dataclass(frozen=True)
class Halfspace:
    """The points of {0, ..., max_value}^n whose weighted sum is at least `threshold`."""

    n: int
    weights: tuple[int, ...]
    threshold: int
    max_value: int = 1

    def __call__(self, point: int) -> bool:
        return self.contains(to_bits(point, self.n))

    def contains(self, values: Sequence[int]) -> bool:
        products = (weight * value for weight, value in zip(self.weights, values, strict=True))
        return sum(products) >= self.threshold

    def __str__(self) -> str:
        products = (f"{weight} {format_variable(i)}" for i, weight in enumerate(self.weights))
        return f"[{' + '.join(products) or 0} >= {self.threshold}]".replace("+ -", "- ")
