"""Noise-sensitivity examples: a uniform x, and a copy y with random variables resampled.

Each variable is kept with probability rho. A resampled variable may get its previous value.
"""

from fractions import Fraction
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rwverify.errors import InputError
from rwverify.grid import GridFunction, Indices, Labels, list_points
from rwverify.oracles.examples import Examples, Oracle
from rwverify.oracles.walk import RandomWalk

_MAX_PAIR_COUNT = 1 << 20


class NoisyPairs(NamedTuple):
    """A batch of pairs. `updated` masks the resampled variables, in the shape of the points."""

    x: Examples
    y: Examples
    updated: Labels


class NoiseSensitivity(Oracle):
    """An oracle of independent noisy pairs. A pair counts as one example."""

    def __init__(
        self, target: GridFunction, *, rho: float, seed: int = 0, budget: int | None = None
    ) -> None:
        super().__init__(target, seed=seed, budget=budget)
        self.rho = _validate_rho(rho)

    def pairs(self, count: int) -> NoisyPairs:
        x = self.independent_examples(count)
        indices = self._sample_updated_indices(x.points.size)
        y, updated = x.points.copy(), np.zeros(x.points.shape, dtype=bool)
        y.ravel()[indices] = self._generator.integers(self.b, size=len(indices), dtype=np.uint8)
        updated.ravel()[indices] = True
        return NoisyPairs(x, Examples(y, self._label_points(y)), updated)

    def _sample_updated_indices(self, size: int) -> Indices:
        rate = 1 - self.rho
        if rate < 1 / 50:  # Sampling the indices is then faster than one Bernoulli draw per index.
            return self._generator.choice(size, self._generator.binomial(size, rate), replace=False)
        return np.flatnonzero(self._generator.random(size) < rate)


def pairs_from_walk(
    walk: RandomWalk, count: int, *, rho: float, generator: np.random.Generator
) -> NoisyPairs:
    """Simulate `count` independent noisy pairs from `walk`, with the exact distribution.

    x is the point at which every variable has been resampled. y is the point at which a further
    binomially distributed number of distinct variables has been resampled.
    """
    sizes = generator.binomial(walk.n, 1 - _validate_rho(rho), size=count)
    (x, y), updated = walk.walk_until_updated(np.column_stack([np.full(count, walk.n), sizes]))
    return NoisyPairs(x, y, updated)


def enumerate_pairs(
    target: GridFunction, *, rho: float | Fraction
) -> tuple[NoisyPairs, NDArray[Any]]:
    """Return all possible noisy pairs and their probabilities, exact if `rho` is a `Fraction`."""
    n, b = target.n, target.b
    if (b * (b + 1)) ** n > _MAX_PAIR_COUNT:
        raise InputError(f"n = {n} and b = {b} give over {_MAX_PAIR_COUNT:,} pairs: reduce n")
    # A variable has b values in x, and b + 1 outcomes: resampled to each value, or kept.
    outcomes, x = np.divmod(list_points(n, b * (b + 1)), b)
    updated = outcomes < b
    y = np.where(updated, outcomes, x)
    _validate_rho(float(rho))
    by_size = np.array([((1 - rho) / b) ** k * rho ** (n - k) / b**n for k in range(n + 1)])
    pairs = NoisyPairs(Examples(x, target.labels(x)), Examples(y, target.labels(y)), updated)
    return pairs, by_size[updated.sum(axis=0)]


def compute_balanced_rho(b: int) -> float:
    """Return the rho at which the Bounded Sieve's estimates have equal variance at every depth."""
    return (b - 2 + sqrt((b - 2) ** 2 + 8 * (b - 1))) / (4 * (b - 1))


def _validate_rho(rho: float) -> float:
    if not 0 <= rho <= 1:
        raise InputError(f"rho is {rho}: use a probability from 0 to 1")
    return rho
