"""The search of Theorem 4: beam search for the variable sets with the most Fourier mass.

The mass of a set I is the sum of rho^|a| |coefficient|^2 over the frequencies a that are nonzero on
all of I. It is the mean of g(x) g(y) times one factor for each variable of I, over noisy pairs.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import isqrt, log, sqrt

import numpy as np

from rwverify.errors import InputError
from rwverify.fourier import spectrum
from rwverify.grid import Frequency, Labels, Points, Reals, list_points, to_indices
from rwverify.oracles.examples import Examples, Oracle, take_examples
from rwverify.oracles.noise import NoiseSensitivity
from rwverify.oracles.walk import RandomWalk
from rwverify.sieves.search import Residual, Search
from rwverify.sieves.selection import mask_large_weights

_CHUNK_SIZE = 4096
_MAX_SPECTRUM_SIZE = 1 << 16


def compute_variable_factors[Number: (float, Fraction)](
    rho: Number, b: int
) -> tuple[Number, Number]:
    """Return the factors for a variable that is equal in x and y, and for one that differs.

    They do not depend on whether the variable was resampled, which a walk does not reveal.
    """
    return (b - 1) * rho / (1 + (b - 1) * rho), -rho / (1 - rho)


class SupportSearch[Source: Oracle, Batch](Search[Source, Batch]):
    def __init__(self, oracle: Source, generator: np.random.Generator, rho: float) -> None:
        if not 0 < rho < 1:
            raise InputError(f"rho is {rho}: the Bounded Sieve requires 0 < rho < 1")
        super().__init__(oracle, generator)
        self._rho = rho

    @abstractmethod
    def _iter_pairs(self, residual: Residual) -> Iterator[tuple[Labels, Reals]]:
        """Yield, for each batch of pairs, the mask of changed variables and g(x) g(y)."""

    def find_heavy_frequencies(self, residual: Residual) -> list[Frequency]:
        changed, products = map(np.hstack, zip(*self._iter_pairs(residual), strict=True))
        mask = mask_large_weights(products)
        changed, products = changed.compress(mask, axis=1), products[mask]
        beam = isqrt(self._size) // 8 + 24
        # Beyond this depth, even the mass of a pure parity is below the sampling error.
        depth = min(self._n, int(log(sqrt(self._size)) / -log(self._rho)) + 1)
        level: list[tuple[int, ...]] = [()]
        found = []
        for _ in range(depth):
            scores = self._score_extensions(level, changed, products)
            # Each set occurs once per parent, so take extra candidates before deduplication.
            best = np.argsort(-scores, axis=None)[: beam * (len(level[0]) + 1)]
            best = best[scores.ravel()[best] > 2]
            if not len(best):
                break
            parents, variables = np.unravel_index(best, scores.shape)
            sets = (sorted((*level[p], int(i))) for p, i in zip(parents, variables, strict=True))
            level = list(dict.fromkeys(map(tuple, sets)))[:beam]
            found += level
            if scores.max() < sqrt(2 * log(scores.size)):  # The expected maximum of pure noise.
                break
        examples = self.get_examples(128 * isqrt(self._size))
        residuals = residual(examples)
        estimable = (s for s in found if self._b == 2 or self._b ** len(s) <= _MAX_SPECTRUM_SIZE)
        return [self._fit_frequency(support, examples.points, residuals) for support in estimable]

    def _fit_frequency(self, support: Sequence[int], points: Points, residuals: Reals) -> Frequency:
        """Return the frequency with exactly this `support` that best fits `residuals`."""
        b, digits = self._b, [1] * len(support)
        if b > 2:
            histogram = np.bincount(to_indices(points, b, support), residuals, b ** len(support))
            frequencies = list_points(len(support), b)
            sizes = np.abs(spectrum(histogram, b)) * frequencies.all(axis=0)
            digits = frequencies[:, sizes.argmax()].tolist()
        entries = dict(zip(support, digits, strict=True))
        return tuple(entries.get(variable, 0) for variable in range(self._n))

    def _score_extensions(
        self, level: Sequence[tuple[int, ...]], changed: Labels, products: Reals
    ) -> Reals:
        """Return the z-score of the mass of each set (row) extended by each variable (column)."""
        same, different = map(np.float32, compute_variable_factors(self._rho, self._b))
        level_variables = np.array(level, dtype=np.intp)
        sums, squares = np.zeros((2, len(level), self._n))
        for start in range(0, len(products), _CHUNK_SIZE):
            factors = changed[:, start : start + _CHUNK_SIZE] * (different - same) + same
            terms = np.tile(products[start : start + _CHUNK_SIZE], (len(level), 1))
            for variables in level_variables.T:
                terms *= factors[variables]
            sums += terms @ factors.T
            squares += terms**2 @ (factors**2).T
        np.put_along_axis(sums, level_variables, 0, axis=1)
        return np.divide(sums, np.sqrt(squares), out=np.zeros_like(sums), where=squares > 0)


class NoiseSearch(SupportSearch[NoiseSensitivity, tuple[Examples, Examples]]):
    def _draw_batch(self, count: int) -> tuple[Examples, Examples]:
        return self._oracle.pairs(count)[:2]

    def get_examples(self, count: int) -> Examples:
        return take_examples((x for x, _ in self._batches), count)

    def _iter_pairs(self, residual: Residual) -> Iterator[tuple[Labels, Reals]]:
        return ((x.points != y.points, residual(x) * residual(y)) for x, y in self._batches)


class WalkSearch(SupportSearch[RandomWalk, Examples]):
    """A search on walk points a Poisson number of steps apart, distributed as noisy pairs.

    Snapshots are taken at half that gap, and snapshot t is paired with snapshot t + 2.
    """

    def _draw_batch(self, count: int) -> Examples:
        gaps = self._generator.poisson(compute_snapshot_gap(self._n, self._rho), count + 2)
        times = gaps.cumsum()
        return self._oracle.walk(int(times[-1])).get_examples(times)

    def get_examples(self, count: int) -> Examples:
        batches = (batch.select_columns(slice(0, None, 2)) for batch in self._batches)
        return take_examples(batches, count)

    def _iter_pairs(self, residual: Residual) -> Iterator[tuple[Labels, Reals]]:
        for batch in self._batches:
            values = residual(batch)
            yield batch.points[:, :-2] != batch.points[:, 2:], values[:-2] * values[2:]


def compute_snapshot_gap(n: int, rho: float) -> float:
    """Return half the mean step count at which a variable is kept with probability `rho`."""
    return -n * log(rho) / 2
