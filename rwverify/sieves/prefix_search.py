"""The search of Theorem 2: beam search over frequency prefixes, scored by pairs from one cycle.

The weight of a prefix a of length k is the sum of |coefficient|^2 over the frequencies that begin
with it. If x and y are k steps apart in a cycle, it is the mean of g(x) g(y) cos(2 pi a.(y - x)/b).
"""

from collections.abc import Sequence
from math import isqrt, log, tau

import numpy as np

from rwverify.grid import Frequency, Points, Reals, list_points, to_indices
from rwverify.oracles.cyclic import Cycles, CyclicWalk, discover_order
from rwverify.oracles.examples import Examples, take_examples
from rwverify.sieves.search import Residual, Search
from rwverify.sieves.selection import build_histogram, mask_large_weights

_MAX_CHILD_COUNT = 64  # Bounds the number of digits appended to a prefix per level.
_SCORE_DECAY = 0.6  # The fraction of its parent's score that a prefix inherits.
_CHUNK_SIZE = 2048


def estimate_child_weights(prefixes: Points, differences: Points, products: Reals, b: int) -> Reals:
    """Return sums that estimate the weight of each extension (row) of each prefix (column).

    Per pair, `differences` is y - x on the prefix and extension, and `products` is g(x) g(y).
    """
    depth, beam = prefixes.shape
    added = len(differences) - depth
    cell = to_indices(differences, b, range(depth, depth + added))
    angles = prefixes.astype(np.float32) * np.float32(tau / b)
    sums = np.zeros((b**added, beam), complex)
    for start in range(0, len(products), _CHUNK_SIZE):
        chunk = slice(start, start + _CHUNK_SIZE)
        phases = differences[:depth, chunk].astype(np.float32).T @ angles
        histogram = build_histogram(cell[chunk], products[chunk], b**added)
        if b > 2:
            sums -= 1j * (histogram @ np.sin(phases))
        sums += histogram @ np.cos(phases, out=phases)
    by_digit = sums.reshape((b,) * added + (beam,))
    return np.fft.fftn(by_digit, axes=range(added)).real.reshape(-1, beam)


class PrefixSearch(Search[CyclicWalk, Cycles]):
    _order: Sequence[int] = ()

    def _draw_batch(self, count: int) -> Cycles:
        self._order = self._order or discover_order(self._oracle)
        return self._oracle.cycles(count)

    def get_examples(self, count: int) -> Examples:
        return take_examples((cycles.get_examples(0) for cycles in self._batches), count)

    def find_heavy_frequencies(self, residual: Residual) -> list[Frequency]:
        n, b = self._n, self._b
        stride = int(log(_MAX_CHILD_COUNT + 0.5, b))
        beam = isqrt(self._size) // 4 + 16  # T samples resolve weights of 4 / sqrt(T).
        start_residuals = [residual(cycles.get_examples(0)) for cycles in self._batches]
        prefixes, scores = np.zeros((0, 1), np.uint8), np.zeros(1)
        for depth in range(0, n, stride):
            length = min(n, depth + stride)
            children = _SCORE_DECAY * scores
            for cycles, start_residual in zip(self._batches, start_residuals, strict=True):
                later = cycles.get_examples(length)
                products = start_residual * residual(later)
                mask = mask_large_weights(products)
                differences = (later.points - cycles.get_points(0))[self._order[:length]]
                differences = differences.compress(mask, axis=1)
                differences = np.minimum(differences, differences + b)  # Mod b: uint8 wraps.
                weights = estimate_child_weights(prefixes, differences, products[mask], b)
                children = children + weights
            best = np.argsort(-children, axis=None)[:beam]
            extension, parent = np.unravel_index(best, children.shape)
            digits = list_points(length - depth, b)[:, extension]
            prefixes = np.vstack([prefixes[:, parent], digits])
            scores = children.ravel()[best]
        return list(map(tuple, prefixes[np.argsort(self._order)].T.tolist()))
