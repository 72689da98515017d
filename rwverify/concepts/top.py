"""Thresholds of parities (TOP): the sign of a sum of parities with integer weights."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from random import Random
from typing import ClassVar, NamedTuple

import numpy as np

from rwverify.grid import Frequency, Labels, Points, iter_dot_products
from rwverify.points import format_variable, iter_set_bits, to_bits


class WeightedParity(NamedTuple):
    """A summand: `weight` where an even number of `variables` are 1, and `-weight` elsewhere."""

    weight: int
    variables: int


@dataclass(frozen=True)
class Top:
    """The indicator that `parities` has a positive sum. An odd `total_weight` prevents ties."""

    n: int
    parities: tuple[WeightedParity, ...]
    b: ClassVar[int] = 2

    @classmethod
    def parity(cls, n: int, variables: int, *, sign: int = 1) -> Top:
        return cls(n, (WeightedParity(sign, variables),))

    @property
    def total_weight(self) -> int:
        return sum(abs(weight) for weight, _ in self.parities)

    @property
    def variables(self) -> int:
        return reduce(or_, (parity.variables for parity in self.parities), 0)

    def __call__(self, point: int) -> bool:
        return sum(w * (-1) ** (point & mask).bit_count() for w, mask in self.parities) > 0

    def labels(self, points: Points) -> Labels:
        dtype = np.min_scalar_type(-self.total_weight - 1).type
        weights = [weight for weight, _ in self.parities]
        odd_weight = np.zeros(points.shape[1], dtype)
        parities = iter_dot_products(self._frequencies, points, 2)
        for weight, odd in zip(weights, parities, strict=True):
            odd_weight += odd.view(np.int8) * dtype(weight)
        return np.asarray(odd_weight < (sum(weights) + 1) // 2)

    @cached_property
    def _frequencies(self) -> list[Frequency]:
        return [to_bits(variables, self.n) for _, variables in self.parities]

    def formula(self, name: Callable[[int], str] = format_variable) -> str:
        text = ""
        for weight, variables in self.parities:
            factors = [str(abs(weight))] if abs(weight) != 1 or not variables else []
            if variables:
                factors.append(f"chi({' '.join(map(name, iter_set_bits(variables)))})")
            text += f" {'-' if weight < 0 else '+'} {' '.join(factors)}"
        leading_sign = "-" if text.startswith(" -") else ""
        return f"top({leading_sign}{text[3:] or 0})"

    __str__ = formula


def sample_top(n: int, random: Random, *, parity_count: int, max_weight: int = 1) -> Top:
    """Sample uniform parities, signs and weights. Adjust the first weight to make the total odd."""
    weights = [random.randint(1, max_weight) for _ in range(parity_count)]
    if sum(weights) % 2 == 0:
        weights[0] += 1 if weights[0] == 1 else -1
    signed = (weight * random.choice((-1, 1)) for weight in weights)
    return Top(n, tuple(WeightedParity(weight, random.getrandbits(n)) for weight in signed))
