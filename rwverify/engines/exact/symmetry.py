"""Symmetries of a target: the permutations of its variables that preserve every label."""

from itertools import count, permutations

import numpy as np

from rwverify.concepts.concept import Concept
from rwverify.engines.exact.chain import BoolArray, IntArray

MAX_SYMMETRIES = 5_040
_MAX_SEARCH_NODES = 300


def build_truth_table(target: Concept) -> BoolArray:
    return np.array([target(point) for point in range(1 << target.n)], bool)


def compute_canonical_key(target: Concept) -> bytes:
    """Return a key that two targets share iff they differ by a permutation. Tries all n!."""
    cube = build_truth_table(target).reshape((2,) * target.n)
    return min(cube.transpose(order).tobytes() for order in permutations(range(target.n)))


def find_symmetries(labels: BoolArray) -> IntArray:
    """Return the permutations p, identity first, for which mapping i to p[i] preserves `labels`.

    Some are omitted if `MAX_SYMMETRIES` or the backtracking limit is reached. That costs time but
    never changes a result.
    """
    n = len(labels).bit_length() - 1
    cube = labels.reshape((2,) * n).T  # Axis i is variable i.
    group = np.arange(n)[None]
    for i in reversed(range(n)):
        # Stabiliser chain: one coset representative per image of i, times the stabiliser of 0..i.
        cosets = [p for j in range(i, n) if (p := _complete_symmetry(cube, [*range(i), j]))]
        if len(cosets) * len(group) > MAX_SYMMETRIES:
            break
        group = np.array(cosets)[:, group].reshape(-1, n)
    return group


def _complete_symmetry(cube: BoolArray, prefix: list[int]) -> list[int] | None:
    """Find by backtracking a symmetry of `cube` that starts with `prefix`, or return None."""
    n, nodes = cube.ndim, count()

    def count_ones(variables: list[int]) -> IntArray:
        """Return the number of positive points for each assignment to `variables`."""
        moved = np.moveaxis(cube, variables, range(len(variables)))
        counts: IntArray = moved.reshape(1 << len(variables), -1).sum(axis=1)
        return counts

    def extend_prefix(images: list[int]) -> list[int] | None:
        identity = [*range(len(images))]
        if next(nodes) > _MAX_SEARCH_NODES or (count_ones(images) != count_ones(identity)).any():
            return None
        if len(images) == n:
            return images
        extensions = ([*images, j] for j in range(n) if j not in images)
        return next(filter(None, map(extend_prefix, extensions)), None)

    return extend_prefix(prefix)


def permute_sets(sets: IntArray, images: IntArray) -> IntArray:
    """Return the bitmasks `sets`, along the last axis, with variable i mapped to `images[i]`."""
    result = np.zeros_like(sets)
    for variable, image in enumerate(images):
        result |= (sets >> variable & 1) << image
    return result
