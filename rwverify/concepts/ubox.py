"""Unions of rectangles (UBOX) in [b]^n. For b = 2 they are the DNFs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np

from rwverify.grid import Labels, Points, check_base
from rwverify.points import format_variable


class Side(NamedTuple):
    """The condition low <= variable <= high."""

    variable: int
    low: int
    high: int

    def format_interval(self, name: Callable[[int], str]) -> str:
        upper = f"..{self.high}" if self.high != self.low else ""
        return f"{name(self.variable)}={self.low}{upper}"


type Rectangle = tuple[Side, ...]


@dataclass(frozen=True)
class Ubox:
    n: int
    b: int
    rectangles: tuple[Rectangle, ...]

    def __post_init__(self) -> None:
        check_base(self.b)

    def labels(self, points: Points) -> Labels:
        union = np.zeros(points.shape[1], dtype=bool)
        for rectangle in self.rectangles:
            inside = np.ones_like(union)
            for variable, low, high in rectangle:
                if low > 0:
                    inside &= points[variable] >= low
                if high < self.b - 1:
                    inside &= points[variable] <= high
            union |= inside
        return union

    def formula(self, name: Callable[[int], str] = format_variable) -> str:
        parts = (" ".join(side.format_interval(name) for side in box) for box in self.rectangles)
        return f"ubox(b={self.b}: {' | '.join(part or '1' for part in parts) or 0})"

    __str__ = formula


def sample_ubox(n: int, b: int, random: Random, *, rectangle_count: int, width: int) -> Ubox:
    """Sample rectangles on `width` random variables, with side lengths from b // 2 to b - 1."""

    def sample_side(variable: int) -> Side:
        length = random.randint(b // 2, b - 1)
        low = random.randint(0, b - length)
        return Side(variable, low, low + length - 1)

    supports = [sorted(random.sample(range(n), width)) for _ in range(rectangle_count)]
    return Ubox(n, b, tuple(tuple(map(sample_side, support)) for support in supports))


def hidden_sum(n: int, b: int, variables: Sequence[int]) -> Ubox:
    """Build the indicator of sum(`variables`) = 0 mod `b`. It is independent of proper subsets."""
    solutions = (x for x in product(range(b), repeat=len(variables)) if sum(x) % b == 0)
    return Ubox(n, b, tuple(tuple(map(Side, variables, x, x, strict=True)) for x in solutions))
