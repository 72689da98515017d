"""Roch, Theorem 4: estimators, from noisy pairs, of the Fourier mass above a set of variables."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import comb

import numpy as np

from rwverify.claims import claim
from rwverify.concepts.ubox import Ubox
from rwverify.grid import Labels, list_points
from rwverify.oracles.noise import NoisyPairs, enumerate_pairs
from rwverify.points import iter_set_bits
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust
lazy from rwverify.sieves.support_search import compute_variable_factors

from ..support import characters
from ..support.characters import GRID_SCOPE, GRIDS, RECONSTRUCTED, ExactArray

_SOURCE = "Roch Theorem 4"


@dataclass(frozen=True)
class PairDistribution:
    """The distribution of noisy pairs on [b]^n at correlation `rho`. Variable sets are bitmasks."""

    n: int
    b: int
    rho: Fraction
    pairs: NoisyPairs
    probabilities: ExactArray

    @property
    def changed(self) -> Labels:
        return np.asarray(self.pairs.x.points != self.pairs.y.points)

    def build_matrix(self, weights: ExactArray) -> ExactArray:
        x, y = self.pairs.x.points, self.pairs.y.points
        return characters.build_pair_matrix(x, y, weights, self.b)

    def build_conditional_matrix(self, flags: Labels, variables: int) -> ExactArray:
        weights = self.probabilities * flags[list(iter_set_bits(variables))].all(axis=0)
        return np.asarray(self.build_matrix(weights) / weights.sum())

    def find_witness(
        self, matrix: ExactArray, *, nonzero: int = 0, zero: int = 0, base: Fraction | None = None
    ) -> Witness | None:
        """Test that `matrix` estimates the mass that is nonzero on `nonzero` and 0 on `zero`."""
        supports = ((list_points(self.n, self.b).T > 0) @ 2 ** np.arange(self.n)).tolist()
        weights = [
            (base or self.rho) ** support.bit_count() * (support & (nonzero | zero) == nonzero)
            for support in supports
        ]
        witness = characters.find_weight_mismatch(matrix, weights, self.n, self.b)
        variables = list(iter_set_bits(nonzero | zero))
        return witness and {**witness, "rho": str(self.rho), "set": variables}


def check_distributions(test: Callable[[PairDistribution], Iterator[Witness | None]]) -> Outcome:
    cases = ((n, b, Fraction(k, n + 2)) for n, b in GRIDS for k in range(1, n + 2))
    witnesses = (
        *test(PairDistribution(n, b, rho, *enumerate_pairs(Ubox(n, b, ()), rho=rho)))
        for n, b, rho in cases
    )
    scope = f"every function, exactly, at n + 1 values of rho, with {GRID_SCOPE}"
    return exhaust(witnesses, scope=scope)


def check_eigenvalues(base: Callable[[Fraction], Fraction]) -> Outcome:
    def iter_witnesses(noise: PairDistribution) -> Iterator[Witness | None]:
        yield noise.find_witness(noise.build_matrix(noise.probabilities), base=base(noise.rho))

    return check_distributions(iter_witnesses)


noise_operator = claim(
    "noise.operator",
    _SOURCE,
    "The noise operator multiplies the character of a by rho^|a|, where |a| counts the nonzero "
    f"entries of a {RECONSTRUCTED}",
    recorded=Verdict.BOUNDED,
    depends_on=["fourier.parseval"],
    neighbour=lambda: check_eigenvalues(lambda rho: 1 - rho),
)(lambda: check_eigenvalues(lambda rho: rho))


def check_level_mass_bound(base: Callable[[Fraction], Fraction]) -> Outcome:
    """Check the bound on characters, the worst case: one of degree d is in C(d, j) of the T(I)."""
    witnesses = (
        {"rho": str(rho), "level": level, "degree of g": degree}
        if comb(degree, level) * rho**degree > base(rho) ** level
        else None
        for rho in (Fraction(k, 10) for k in range(1, 10))
        for degree in range(41)
        for level in range(degree + 1)
    )
    scope = "every function and level, exactly, for any b, n <= 40 and rho = 0.1, ..., 0.9"
    return exhaust(witnesses, scope=scope)


level_mass = claim(
    "noise.level-mass",
    _SOURCE,
    "Let T(I) sum rho^|a| |g^(a)|^2 over the a that are nonzero on all of I. Over the sets I of "
    f"size j, T sums to at most (rho/(1 - rho))^j E g^2 {RECONSTRUCTED}",
    recorded=Verdict.BOUNDED,
    depends_on=["fourier.parseval"],
    neighbour=lambda: check_level_mass_bound(lambda rho: rho),
)(lambda: check_level_mass_bound(lambda rho: rho / (1 - rho)))


def check_conditioning(get_flags: Callable[[PairDistribution], Labels]) -> Outcome:
    def iter_witnesses(noise: PairDistribution) -> Iterator[Witness | None]:
        masks = range(1 << noise.n)
        matrices = [noise.build_conditional_matrix(get_flags(noise), mask) for mask in masks]
        for mask in masks:
            yield noise.find_witness(matrices[mask], zero=mask)
            terms = [(-1) ** sub.bit_count() * matrices[sub] for sub in masks if not sub & ~mask]
            yield noise.find_witness(np.sum(terms, axis=0), nonzero=mask)

    return check_distributions(iter_witnesses)


conditioned_estimator = claim(
    "noise.conditioned",
    _SOURCE,
    "Given that all of J is updated, the mean of g(x) g(y) is the mass on the a that vanish on J; "
    f"inclusion-exclusion over the subsets J of I gives T(I) {RECONSTRUCTED}",
    recorded=Verdict.BOUNDED,
    depends_on=["noise.operator"],
    neighbour=lambda: check_conditioning(lambda noise: noise.changed),  # Instead of `updated`.
)(lambda: check_conditioning(lambda noise: noise.pairs.updated))


def check_weighting(get_factors: Callable[[Fraction, int], tuple[Fraction, Fraction]]) -> Outcome:
    def iter_witnesses(noise: PairDistribution) -> Iterator[Witness | None]:
        factors = np.array(get_factors(noise.rho, noise.b))[noise.changed.astype(int)]
        for mask in range(1 << noise.n):
            weights = noise.probabilities * factors[list(iter_set_bits(mask))].prod(axis=0)
            yield noise.find_witness(noise.build_matrix(weights), nonzero=mask)

    return check_distributions(iter_witnesses)


weighted_estimator = claim(
    "noise.weighted",
    _SOURCE,
    "The estimator in rwverify's Bounded Sieve, which weights each pair by the variables of I "
    "that changed and rejects none, also has the mean T(I) (not in the paper)",
    recorded=Verdict.BOUNDED,
    depends_on=["noise.operator"],
    # These factors are correct for updated variables, but not for changed ones.
    neighbour=lambda: check_weighting(lambda rho, _: (Fraction(1), -rho / (1 - rho))),
)(lambda: check_weighting(compute_variable_factors))
