"""Roch, Lemma 2 and Theorem 1: second-order queries are exponentially small for most parities."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np

from rwverify.claims import Claim, claim
from rwverify.concepts.top import Top
from rwverify.engines.rules import numeric_claim
from rwverify.grid import list_points
from rwverify.oracles.noise import enumerate_pairs
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust

from ..support.characters import RECONSTRUCTED

PRODUCT_OF_LABELS = {"A": 1, "B": -1, "C": -1, "D": 1, "u": 1, "v": 1, "Q": 1}


def declare_reconstructed(id: str, source: str, conclusion: str, **options: Any) -> Claim:
    """Declare a numeric claim with `RECONSTRUCTED` in its scope, as its statement is generated."""
    declared = numeric_claim(id, source, conclusion, **options)

    def check_and_mark() -> Outcome:
        outcome = declared.check()
        return replace(outcome, scope=f"{outcome.scope} {RECONSTRUCTED}")

    return replace(declared, check=check_and_mark)


# Fix x, y and S. The query is A, B, C or D according to the labels u = f(x) and v = f(y).
decomposition = declare_reconstructed(
    "sq.decomposition",
    "Roch Lemma 2",
    "Q == G_00 + G_10*u + G_01*v + G_11*u*v "
    "and -1 <= G_00 <= 1 and -1 <= G_10 <= 1 and -1 <= G_01 <= 1 and -1 <= G_11 <= 1",
    given=[
        "u == 1 and v == 1 and Q == A or u == 1 and v == -1 and Q == B "
        "or u == -1 and v == 1 and Q == C or u == -1 and v == -1 and Q == D",
        *(f"-1 <= {value} <= 1" for value in "ABCD"),
    ],
    where={
        "G_00": "(A + B + C + D)/4",
        "G_10": "(A + B - C - D)/4",
        "G_01": "(A - B + C - D)/4",
        "G_11": "(A - B - C + D)/4",
    },
    example=PRODUCT_OF_LABELS,
    neighbour="Q == G_00 + G_10*u + G_01*v",  # No second-order part.
    counterexample=PRODUCT_OF_LABELS,
)

decay = declare_reconstructed(
    "sq.decay",
    "Roch Theorem 1",
    "kappa <= 1 - (1 - rho)/2 and kappa**n <= exp(-(1 - rho)*n/2)",
    given=["0 <= rho <= 1", "n >= 1"],
    where={"kappa": "(1 + rho**2)/2"},
    integers="n",
    steps=["kappa <= 1 - (1 - rho)/2", "log(kappa) <= -(1 - rho)/2"],
    neighbour="kappa**n <= exp(-(1 - rho)*n)",
)


def compute_max_mean_square(n: int, rho: Fraction) -> Fraction:
    """Return the maximum, over every query with |h| <= 1, of the mean of E[h f(x) f(y)]^2.

    Pairs on which every parity has the same f(x) f(y) count only through the mean of h on them.
    The objective is convex in those means, so it is largest where each is -1 or +1.
    """
    (x, y, _), probabilities = enumerate_pairs(Top(n, ()), rho=rho)
    parities = [Top.parity(n, variables) for variables in range(1 << n)]
    agreement = np.array([f.labels(x.points) == f.labels(y.points) for f in parities])
    patterns, pattern_indices = np.unique(agreement, axis=1, return_inverse=True)
    denominator = lcm(*(probability.denominator for probability in probabilities))
    masses = np.zeros(patterns.shape[1], dtype=np.int64)
    np.add.at(masses, pattern_indices.ravel(), (probabilities * denominator).astype(np.int64))
    responses = (np.where(patterns, 1, -1) * masses) @ np.where(list_points(len(masses), 2), 1, -1)
    return Fraction(int((responses**2).sum(axis=0).max()), denominator**2 << n)


def check_mean_square_bound(get_rate: Callable[[Fraction], Fraction]) -> Outcome:
    def find_witness(n: int, rho: Fraction) -> Witness | None:
        maximum = compute_max_mean_square(n, rho)
        is_bounded = maximum <= get_rate(rho) ** n
        return None if is_bounded else {"n": n, "rho": str(rho), "at": str(maximum)}

    witnesses = (find_witness(n, Fraction(k, 4)) for n in range(1, 5) for k in range(5))
    return exhaust(witnesses, scope="every query, exactly, for n <= 4 and rho = 0, 1/4, ..., 1")


second_order_bound = claim(
    "sq.second-order",
    "Roch Theorem 1",
    "For |h| <= 1 and a uniform parity f, the query E[h(x, y, S) f(x) f(y)] has mean square at "
    f"most ((1 + rho^2)/2)^n {RECONSTRUCTED}",
    recorded=Verdict.BOUNDED,
    depends_on=["fourier.parseval"],
    neighbour=lambda: check_mean_square_bound(lambda _: Fraction(1, 2)),  # The first-order rate.
)(lambda: check_mean_square_bound(lambda rho: (1 + rho**2) / 2))
