"""Batches of points of the grid [b]^n = {0, ..., b-1}^n.

A batch is a byte array with one row per variable and one column per point, so a function of a few
variables reads only a few rows. A table lists the grid with x1 changing fastest: for b = 2, the
table index of a point is the int that `rwverify.points` uses for it.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from rwverify.errors import InputError

type Points = NDArray[np.uint8]
type Labels = NDArray[np.bool_]
type Indices = NDArray[np.integer[Any]]
type Reals = NDArray[np.floating[Any]]
type Frequency = tuple[int, ...]

MAX_BASE = 16  # The product of two coordinates must fit in a uint8.
_MAX_BATCH_BYTES = 1 << 22


class GridFunction(Protocol):
    """A Boolean function on [b]^n. Fourier analysis maps false to -1 and true to +1."""

    @property
    def n(self) -> int: ...

    @property
    def b(self) -> int: ...

    def labels(self, points: Points, /) -> Labels: ...


def check_base(b: int) -> None:
    if not 2 <= b <= MAX_BASE:
        raise InputError(f"b is {b}: use a base from 2 to {MAX_BASE}")


def to_signs(labels: Labels) -> Reals:
    return 2 * labels.astype(np.float32) - 1


def pack_bits(bits: NDArray[Any]) -> int:
    """Return the int whose bit i is `bits[i]`."""
    return int.from_bytes(np.packbits(bits, bitorder="little"), "little")


def sample_points(n: int, b: int, count: int, generator: np.random.Generator) -> Points:
    if b == 2:
        packed = generator.integers(256, size=(n, -(-count // 8)), dtype=np.uint8)
        return np.unpackbits(packed, axis=1, count=count)
    return generator.integers(b, size=(n, count), dtype=np.uint8)


def list_points(n: int, b: int) -> Points:
    """Return all points of [b]^n in table order."""
    return np.indices((b,) * n, dtype=np.uint8).reshape(n, b**n)[::-1]


def to_indices(points: Points, b: int, variables: Sequence[int]) -> Indices:
    """Return the index of each of `points` in a table over `variables`."""
    indices = np.zeros(points.shape[1], np.min_scalar_type(b ** len(variables)))
    for variable in reversed(variables):
        indices *= b
        indices += points[variable]
    return indices


def iter_dot_products(frequencies: Sequence[Frequency], points: Points, b: int) -> Iterator[Points]:
    """Yield, for each a in `frequencies`, the values a.x mod `b` for all x in `points`."""
    if not frequencies:
        return
    matrix = np.array(frequencies, dtype=np.uint8)
    used = np.flatnonzero(matrix.any(axis=0))
    rows = points if len(used) == len(points) else points[used]
    if b == 2:
        packed = np.packbits(rows, axis=1)
        for frequency in matrix[:, used]:
            parity = np.bitwise_xor.reduce(packed[frequency == 1], axis=0)
            yield np.unpackbits(parity, count=points.shape[1])
    else:
        for frequency in matrix[:, used]:
            terms = rows[frequency > 0] * frequency[frequency > 0, None]
            yield (terms.sum(axis=0, dtype=np.uint32) % b).astype(np.uint8)


def plan_batches(n: int, count: int) -> list[int]:
    """Return batch sizes that sum to `count`, each a few megabytes at `n` bytes per point."""
    size = max(1, _MAX_BATCH_BYTES // n)
    return [min(size, count - start) for start in range(0, count, size)]


def sign_table(function: GridFunction) -> NDArray[np.int8]:
    """Return the values of `function`, as -1 and +1, on the whole grid."""
    return to_signs(function.labels(list_points(function.n, function.b))).astype(np.int8)
