"""Fourier transforms and influences of functions on [b]^n, given as tables with x1 fastest.

The character of a frequency a is chi_a(x) = exp(2 pi i a.x / b), and the coefficient of f at a is
the mean of f(x) conj(chi_a(x)). A spectrum is a table over the frequencies.
"""

from functools import cache
from math import inf, log
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rwverify.errors import InputError
from rwverify.grid import Indices, Reals, check_base, list_points
lazy from rwverify.fourier.butterflies import apply_butterflies

_MAX_UNCOMPILED_N = 14
_MIN_RESHAPE_PERIOD = 1024
_MAX_EXACT_FLOAT32_INTEGER = 1 << 24


def _parse_table(values: ArrayLike, b: int) -> tuple[NDArray[Any], int]:
    """Return `values` as an array, and the n for which it is a table over [b]^n."""
    table = np.asarray(values)
    check_base(b)
    n = round(log(max(table.size, 1), b))
    if table.shape != (b**n,):
        raise InputError(f"the table has shape {table.shape}: give a flat list of {b}^n values")
    return table, n


def walsh_hadamard(values: ArrayLike) -> Reals:
    """Return the sums of f(x) (-1)^(a.x) over the cube, for every a.

    Tables of small integers are summed in single precision when that is exact.
    """
    table, n = _parse_table(values, 2)
    max_magnitude = max(int(table.max()), -int(table.min())) if table.dtype.kind in "biu" else inf
    dtype = np.float32 if max_magnitude * table.size <= _MAX_EXACT_FLOAT32_INTEGER else np.float64
    table = table.astype(dtype, casting="same_kind", copy=False)
    if n <= _MAX_UNCOMPILED_N:
        left, right = (_build_hadamard_matrix(k, table.dtype) for k in (n - n // 2, n // 2))
        return np.asarray(left @ table.reshape(len(left), len(right)) @ right).ravel()
    # A matrix product transforms the low-stride variables, whose butterflies do not vectorize.
    right = _build_hadamard_matrix(4 + n % 2, table.dtype)
    result: Reals = (table.reshape(-1, 256, len(right)) @ right).ravel()
    apply_butterflies(result, len(right))
    return result


@cache
def _build_hadamard_matrix(n: int, dtype: np.dtype[Any]) -> Reals:
    points = np.arange(1 << n)
    return np.where(np.bitwise_count(points[:, None] & points) & 1, -1, 1).astype(dtype)


def spectrum(values: ArrayLike, b: int = 2) -> NDArray[Any]:
    """Return the Fourier coefficients: real for real `values` with b = 2, and otherwise complex."""
    table, n = _parse_table(values, b)
    if b == 2 and not np.iscomplexobj(table):
        return np.divide(walsh_hadamard(table), table.size, dtype=np.float64)
    return np.fft.fftn(table.reshape((b,) * n), norm="forward").ravel()


def from_spectrum(coefficients: ArrayLike, b: int = 2) -> NDArray[Any]:
    """Return the table of the function whose spectrum is `coefficients`."""
    table = np.asarray(coefficients)
    return np.asarray(spectrum(table.conj(), b).conj() * table.size)


def compute_degrees(n: int, b: int = 2) -> Indices:
    """Return the number of nonzero entries of each frequency."""
    return np.asarray(np.count_nonzero(list_points(n, b), axis=0))


def noise_operator(values: ArrayLike, rho: float, b: int = 2) -> NDArray[Any]:
    """Return the mean of f(y) given x, where y keeps each variable of x with probability `rho`."""
    table, n = _parse_table(values, b)
    return from_spectrum(spectrum(table, b) * rho ** compute_degrees(n, b), b)


def influences(values: ArrayLike, b: int = 2) -> Reals:
    """Return, for each variable, the probability that changing its value changes the function."""
    table, n = _parse_table(values, b)
    counts = [sum(_count_changes(table, b, b**i, shift) for shift in range(1, b)) for i in range(n)]
    return np.array(counts, dtype=np.float64) * 2 / (table.size * (b - 1))


def _count_changes(table: NDArray[Any], b: int, stride: int, shift: int) -> int:
    """Count the points whose value changes when the digit at `stride` increases by `shift`."""
    # Use one flat comparison and a mask: numpy is slow along the short axes of low strides.
    period = b * stride
    differs = np.zeros(table.size, dtype=bool)
    np.not_equal(table[: -shift * stride], table[shift * stride :], out=differs[: -shift * stride])
    if period >= _MIN_RESHAPE_PERIOD:
        differs.reshape(-1, b, stride)[:, b - shift :] = False
    else:
        differs &= np.tile(np.arange(period) < (b - shift) * stride, table.size // period)
    return int(np.count_nonzero(differs))
