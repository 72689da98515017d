"""The total variation distance from uniform of a walk that starts at a fixed point.

Points equidistant from the start are equally likely, so n + 1 numbers describe the distribution.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count, islice
from math import comb
from operator import mul

from rwverify.errors import InputError, require_at_least
from rwverify.walks import Walk


def total_variation(first: Sequence[Fraction], second: Sequence[Fraction]) -> Fraction:
    """Return half the L1 distance between the distributions `first` and `second`."""
    return sum((abs(p - q) for p, q in zip(first, second, strict=True)), Fraction()) / 2


def point_probabilities(walk: Walk, n: int, steps: int) -> list[Fraction]:
    """Return, at index d, the probability of a given point at distance d after `steps` steps."""
    path_counts, total = _count_paths(walk, n, steps)
    return [Fraction(path_count, total) for path_count in path_counts]


def distance_from_uniform(walk: Walk, n: int, steps: int) -> Fraction:
    """Return the total variation distance from uniform after `steps` steps of `walk`."""
    return _compute_distance(*_count_paths(walk, n, steps), _list_sphere_sizes(n))


def distances_from_uniform(walk: Walk, n: int) -> Iterator[Fraction]:
    """Yield the total variation distance from uniform after 0, 1, 2, ... steps of `walk`."""
    require_at_least(1, n=n)
    sphere_sizes = _list_sphere_sizes(n)
    return (_compute_distance(*counts, sphere_sizes) for counts in _iter_path_counts(walk, n))


def mixing_time(walk: Walk, n: int, epsilon: Fraction | float) -> int:
    """Return the minimum number of steps after which `walk` is within `epsilon` of uniform."""
    if not epsilon > 0:
        raise InputError(f"epsilon is {epsilon}: give a positive distance")
    if walk is Walk.SIMPLE:
        raise InputError("walk is 'simple', which never mixes (period 2): use 'uniform' or 'lazy'")
    distances = enumerate(distances_from_uniform(walk, n))
    return next(steps for steps, distance in distances if distance <= epsilon)


def _list_sphere_sizes(n: int) -> list[int]:
    return [comb(n, d) for d in range(n + 1)]


def _compute_distance(path_counts: list[int], total: int, sphere_sizes: list[int]) -> Fraction:
    n = len(path_counts) - 1
    deviations = (abs((path_count << n) - total) for path_count in path_counts)
    return Fraction(sum(map(mul, sphere_sizes, deviations, strict=True)), total << n + 1)


def _count_paths(walk: Walk, n: int, steps: int) -> tuple[list[int], int]:
    require_at_least(1, n=n)
    require_at_least(0, steps=steps)
    return next(islice(_iter_path_counts(walk, n), steps, None))


def _iter_path_counts(walk: Walk, n: int) -> Iterator[tuple[list[int], int]]:
    """Yield, for 0, 1, 2, ... steps, the path count to a point at each distance, and the total."""
    choices = walk.count_choices(n)
    path_counts = [1] + [0] * n
    for steps in count():
        yield path_counts, choices**steps
        padded = [0, *path_counts, 0]
        path_counts = [
            d * padded[d] + (choices - n) * padded[d + 1] + (n - d) * padded[d + 2]
            for d in range(n + 1)
        ]
