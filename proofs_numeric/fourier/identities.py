"""Roch 2.2 and Lemma 1: Parseval's identity, the Fourier expansion and Hoeffding's inequality."""

from collections.abc import Callable
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rwverify.claims import assumed, claim
from rwverify.fourier import from_spectrum, spectrum
from rwverify.grid import list_points
from rwverify.verdicts import Outcome, Verdict, Witness, all_of, exhaust

from ..support.characters import RECONSTRUCTED, compute_exponents, compute_roots_of_unity

GRIDS = [(n, b) for b in range(2, 9) for n in range(1, 7) if b**n <= 64]

type Transform = Callable[[NDArray[Any]], Any]


def find_orthonormality_witness(n: int, b: int) -> Witness | None:
    """Test that the character matrix is unitary, which is equivalent to Parseval's identity."""
    roots, products = compute_roots_of_unity(b), compute_exponents(n, b)
    gram = roots[(products[:, None] - products) % b].sum(axis=2)
    errors = np.argwhere(gram != np.multiply.outer(b**n * np.eye(b**n, dtype=int), roots[0]))
    return {"n": n, "b": b, "frequencies": errors[0, :2].tolist()} if len(errors) else None


def check_sign_tables(find_witness: Callable[[int, NDArray[Any]], Witness | None]) -> Outcome:
    tables = ((b, 2.0 * bits - 1) for n, b in GRIDS if b**n <= 9 for bits in list_points(b**n, 2).T)
    scope = "every function to -1 and +1 on at most 9 points, with `spectrum`, to 1e-12"
    return exhaust(starmap(find_witness, tables), scope=scope)


def check_unit_norm(square: Transform) -> Outcome:
    def find_witness(b: int, table: NDArray[Any]) -> Witness | None:
        total = square(spectrum(table, b)).sum()
        return None if abs(total - 1) < 1e-12 else {"b": b, "f": table.tolist(), "sum": str(total)}

    return check_sign_tables(find_witness)


@claim(
    "fourier.parseval",
    "Roch 2.2",
    "The characters of [b]^n are orthonormal, and the squared moduli of a function's "
    f"coefficients sum to the mean of its squared modulus {RECONSTRUCTED}",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: check_unit_norm(np.square),  # Squares instead of squared moduli.
)
def check_parseval() -> Outcome:
    scope = "every pair of characters, exactly, for b <= 8 and b^n <= 64"
    exact = exhaust(starmap(find_orthonormality_witness, GRIDS), scope=scope)
    return all_of([exact, check_unit_norm(lambda coefficients: np.abs(coefficients) ** 2)])


def check_inversion(transform: Transform) -> Outcome:
    def find_witness(b: int, table: NDArray[Any]) -> Witness | None:
        error = np.abs(from_spectrum(transform(spectrum(table, b)), b) - table).max()
        return None if error < 1e-12 else {"b": b, "f": table.tolist(), "off by": float(error)}

    return check_sign_tables(find_witness)


expansion = claim(
    "fourier.expansion",
    "Roch 2.2",
    f"A function is the sum of the characters times its complex coefficients {RECONSTRUCTED}",
    recorded=Verdict.BOUNDED,
    depends_on=["fourier.parseval"],
    neighbour=lambda: check_inversion(np.real),  # Real parts instead of coefficients.
)(lambda: check_inversion(np.asarray))

hoeffding_inequality = assumed(
    "fourier.hoeffding",
    "Roch Lemma 1",
    "The mean of m independent variables in [lo, hi] deviates from its expectation by t or more "
    f"with probability at most 2 exp(-2 m t^2 / (hi - lo)^2) {RECONSTRUCTED}",
    citation="Hoeffding's inequality (1963), which the paper states without proof",
)
