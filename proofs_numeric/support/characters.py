"""Exact arithmetic with the characters of [b]^n, for the identities of Roch's paper.

An estimator that averages g(x) conj(g(y)) over random pairs is a matrix over x and y. It equals a
weighted sum of squared Fourier coefficients, for every function g, exactly if each character is an
eigenvector with that weight. So one finite check covers every g on the grid.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from math import lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from flint import fmpz_poly

from rwverify.grid import Indices, Points, list_points, to_indices
from rwverify.verdicts import Witness

type ExactArray = NDArray[Any]  # The elements are ints or fractions.
type Weights = Sequence[Fraction | int]

RECONSTRUCTED = "(formula reconstructed from the paper's prose)"
GRIDS = ((1, 2), (2, 2), (3, 2), (1, 3), (2, 3), (1, 4), (2, 4), (1, 5), (1, 6))
GRID_SCOPE = "n <= 3 for b = 2, n <= 2 for b = 3 and 4, and n = 1 for b = 5 and 6"


@cache
def compute_roots_of_unity(b: int) -> Indices:
    """Return, in row k, the integer coordinates of exp(2 pi i k / b) in its cyclotomic field."""
    modulus = fmpz_poly.cyclotomic(b)
    powers = (fmpz_poly([0] * k + [1]) % modulus for k in range(b))
    return np.array([[int(power[j]) for j in range(modulus.degree())] for power in powers])


def compute_exponents(n: int, b: int) -> Indices:
    """Return the products a.x, with a row for each frequency a and a column for each point x."""
    points = list_points(n, b).astype(int)
    return np.asarray(points.T @ points)


def build_pair_matrix(x: Points, y: Points, weights: ExactArray, b: int) -> ExactArray:
    """Return the sum of `weights` over the pairs at each `x` (row) and `y` (column)."""
    n = len(x)
    matrix = np.zeros((b**n, b**n), dtype=object)
    np.add.at(matrix, (to_indices(x, b, range(n)), to_indices(y, b, range(n))), weights)
    return matrix


def find_weight_mismatch(
    matrix: ExactArray, weights: Weights, n: int, b: int, *, phases: Indices | int = 0
) -> Witness | None:
    """Find a frequency whose squared coefficient the estimator weights differently from `weights`.

    The estimator `matrix` multiplies each pair by the root of unity whose exponent is in `phases`.
    """
    denominator = lcm(*(value.denominator for value in (*matrix.flat, *weights)))
    integers = np.array([int(value * denominator * b**n) for value in matrix.flat], dtype=object)
    roots, frequencies = compute_roots_of_unity(b), list_points(n, b).T.tolist()
    characters = compute_exponents(n, b)
    for frequency, character, weight in zip(frequencies, characters, weights, strict=True):
        image = (integers.reshape(b**n, b**n, 1) * roots[(phases + character) % b]).sum(axis=1)
        if (image != int(weight * denominator) * roots[character % b].astype(object)).any():
            return {"n": n, "b": b, "frequency": frequency, "stated weight": str(weight)}
    return None
