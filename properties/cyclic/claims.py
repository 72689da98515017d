"""Roch, Corollary 1: the Harmonic Sieve in the cyclic walk."""

from collections.abc import Callable
from random import Random

import numpy as np

from rwverify.claims import claim
from rwverify.concepts.top import random_top
from rwverify.concepts.ubox import Ubox, random_ubox
from rwverify.fourier import spectrum
from rwverify.grid import GridFunction, all_points, inner_products, sign_table
from rwverify.oracles.cyclic import CyclicWalk, discover_order
from rwverify.oracles.examples import UniformExamples
from rwverify.verdicts import Outcome, Verdict, Witness

from ..support.grid_sampling import RECONSTRUCTED, TARGETS, sieve_learns, trials


def weakest_correlation(target: GridFunction, *, rounds: int = 30) -> float:
    """The best character's correlation, under the hardest distribution that boosting reaches."""
    n, b, table = target.n, target.b, sign_table(target)
    points, density, weakest = all_points(n, b), np.ones(b**n), 1.0
    for _ in range(rounds):
        coefficients = spectrum(density * table, b)
        best = np.abs(coefficients).argmax()
        weakest = min(weakest, float(abs(coefficients[best])))
        (exponent,) = inner_products([tuple(points[:, best])], points, b)
        density *= np.exp(-table * (coefficients[best] * np.exp(2j * np.pi / b * exponent)).real)
        density /= density.mean()
    return weakest


def interval_norm(b: int) -> float:
    """The largest sum of the moduli of the coefficients of an interval's indicator."""
    return max(float(np.abs(spectrum(np.arange(b) <= high, b)).sum()) for high in range(b))


def has_heavy_character(*, weight_unit: float) -> Outcome:
    def find_fault(random: Random) -> Witness | None:
        top = random_top(5, random, parities=random.randint(1, 7), largest_weight=3)
        b, size, width = random.randint(2, 4), random.randint(1, 4), random.randint(1, 3)
        ubox = random_ubox(7 - b, b, random, rectangles=size, width=width)
        norms: dict[GridFunction, float] = {
            top: top.total_weight * weight_unit,
            ubox: 2 * size * interval_norm(b) ** width + 1,
        }
        for target, norm in norms.items():
            if (found := weakest_correlation(target)) < 1 / norm - 1e-12:
                return {"target": str(target), "correlation": found, "promised": 1 / norm}
        return None

    scope = "a TOP and a UBOX with b <= 4, each under 30 distributions that boosting makes hard"
    return trials(find_fault, count=40, scope=scope)


@claim(
    "cyclic.heavy-character",
    "Roch Corollary 1",
    "Under any distribution, some character has correlation at least 1/W with a TOP of integer "
    "weight W, and 1/(2 s L^k + 1) with a DNF or UBOX of s rectangles of width k, where L is the "
    f"largest Fourier 1-norm of an interval {RECONSTRUCTED}",
    recorded=Verdict.SAMPLED,
    neighbour=lambda: has_heavy_character(weight_unit=1 / 4),  # Weights that are not integers.
)
def heavy_character() -> Outcome:
    return has_heavy_character(weight_unit=1)


def finds_order(finder: Callable[[CyclicWalk], list[int]]) -> Outcome:
    def find_fault(random: Random) -> Witness | None:
        n, b = random.randint(1, 80), random.randint(2, 4)
        order = random.sample(range(n), n)
        found = finder(CyclicWalk(Ubox(n, b, ()), order=order, seed=random.getrandbits(32)))
        return None if found == order else {"order": order, "found": found}

    return trials(find_fault, count=40, scope="random orders, for n <= 80 and b <= 4")


@claim(
    "cyclic.order-found",
    "Roch Theorem 2",
    "Watching the walk reveals the order of its cycle, which renaming the variables needs (not in "
    "the paper)",
    recorded=Verdict.SAMPLED,
    neighbour=lambda: finds_order(lambda walk: list(range(walk.n))),  # Taken for granted.
)
def order_found() -> Outcome:
    return finds_order(discover_order)


@claim(
    "cyclic.learns",
    "Roch Corollary 1",
    "The Harmonic Sieve learns DNF, TOP and UBOX from the cyclic walk, in an unknown order "
    f"{RECONSTRUCTED}",
    recorded=Verdict.SAMPLED,
    depends_on=["cyclic.prefix-weight", "cyclic.heavy-character", "cyclic.order-found"],
    neighbour=lambda: sieve_learns(
        ["hidden sum, b = 2"],
        lambda target, seed: UniformExamples(target, seed=seed, budget=20_000),
    ),
)
def learns() -> Outcome:
    return sieve_learns(
        list(TARGETS), lambda target, seed: CyclicWalk(target, seed=seed, budget=10**7)
    )
