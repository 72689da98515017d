"""The base class of the searches for heavy characters, and the search with membership queries."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from math import isqrt, tau
from typing import Any

import numpy as np

from rwverify.fourier import spectrum
from rwverify.grid import Frequency, Points, Reals, plan_batches, sample_points
from rwverify.oracles.examples import Examples, MembershipQueries, Oracle, take_examples

type Residual = Callable[[Examples], Reals]


class Search[Source: Oracle = Any, Batch = Any](ABC):
    """A sample from `oracle`, with a search for its heavy Fourier coefficients."""

    def __init__(self, oracle: Source, generator: np.random.Generator) -> None:
        self._oracle, self._generator, self._n, self._b = oracle, generator, oracle.n, oracle.b
        self._batches: list[Batch] = []
        self._size = 0

    def grow_sample(self, size: int) -> None:
        """Draw examples until the sample has approximately `size` of them."""
        self._batches += map(self._draw_batch, plan_batches(self._n, size - self._size))
        self._size = size

    @abstractmethod
    def _draw_batch(self, count: int) -> Batch: ...

    @abstractmethod
    def get_examples(self, count: int) -> Examples:
        """Return at most `count` uniform examples, which may be weakly dependent."""

    def find_heavy_frequencies(self, residual: Residual) -> list[Frequency]:
        """Return frequencies at which `residual` may have a large coefficient."""
        return []


class UniformSample[Source: Oracle](Search[Source, Examples]):
    """A `Search` over independent examples, which finds no frequencies: the baseline."""

    def grow_sample(self, size: int) -> None:
        self.get_examples(size)

    def _draw_batch(self, count: int) -> Examples:
        return self._oracle.independent_examples(count)

    def get_examples(self, count: int) -> Examples:
        if count > self._size:
            self._batches.append(self._draw_batch(count - self._size))
            self._size = count
        return take_examples(self._batches, count)


class BucketSearch(UniformSample[MembershipQueries]):
    """A search that hashes the frequencies into buckets.

    On the points Ru + t of a random coset, the coefficient at c is the sum of the function's
    coefficients at the a with R'a = c, each times chi_a(t). Adding 1 to variable i rotates a bucket
    dominated by one character by the angle 2 pi a_i / b, which determines a_i.
    """

    def __init__(self, oracle: MembershipQueries, generator: np.random.Generator) -> None:
        super().__init__(oracle, generator)
        self._coset = sample_points(oracle.n, oracle.b, 1, generator)
        self._labels = np.zeros((oracle.n + 1, 0), dtype=bool)

    def grow_sample(self, size: int) -> None:
        """Add columns to R. The new coset contains the old one, so earlier queries are reused."""
        while self._coset.shape[1] * self._b <= size:
            column = sample_points(self._n, self._b, 1, self._generator)
            self._coset = np.hstack([(self._coset + k * column) % self._b for k in range(self._b)])
        pending = self._iter_shifts(self._coset[:, self._labels.shape[1] :])
        self._labels = np.hstack([self._labels, list(map(self._oracle.ask, pending))])

    def find_heavy_frequencies(self, residual: Residual) -> list[Frequency]:
        shifted = map(Examples, self._iter_shifts(self._coset), self._labels, strict=True)
        buckets = (spectrum(residual(examples), self._b) for examples in shifted)
        unshifted = next(buckets)
        heaviest = np.argsort(-np.abs(unshifted))[: 2 * isqrt(len(unshifted))]
        angles = np.angle([bucket[heaviest] * unshifted[heaviest].conj() for bucket in buckets])
        digits = np.rint(angles * self._b / tau).astype(int) % self._b
        return list(map(tuple, digits.T.tolist()))

    def _iter_shifts(self, points: Points) -> Iterator[Points]:
        """Yield `points`, then `points` with each variable incremented, reusing one buffer."""
        shifted = points.copy()
        yield shifted
        for variable, row in enumerate(points):
            shifted[variable] = (row + 1) % self._b
            yield shifted
            shifted[variable] = row
