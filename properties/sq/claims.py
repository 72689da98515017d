"""Roch, Section 3: what statistical queries on noisy pairs can and cannot learn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log
from random import Random

import numpy as np
lazy from flint import nmod_mat

from rwverify.claims import claim
from rwverify.concepts.top import Top, sample_top
from rwverify.grid import Reals, sign_table, to_signs
from rwverify.oracles.noise import NoiseSensitivity, NoisyPairs, enumerate_pairs
from rwverify.oracles.statistical import AdversarialStatistics
from rwverify.points import from_bits
from rwverify.verdicts import Outcome, Verdict, Witness, all_of
lazy from rwverify.sieves import low_noise

from ..support.decorators import add_negative_control
from ..support.grid_sampling import DELTA, EPSILON, RECONSTRUCTED, sample_cases

N, RHO, ADVANTAGE = 3, 0.5, 1 / 8


@dataclass(frozen=True)
class Probe:
    """A first- or second-order query for the correlation with `guess`."""

    guess: Top
    order: int

    def __call__(self, pairs: NoisyPairs) -> Reals:
        agreements = [to_signs(self.guess.labels(x) == labels) for x, labels in pairs[:2]]
        return np.asarray(np.prod(agreements[: self.order], axis=0))


def run_adaptive_learner(
    probes: Sequence[Probe], fallback: Top, query_oracle: Callable[[Probe], float]
) -> Top:
    """Return the guess of the first probe whose answer is positive, or else `fallback`."""
    return next((probe.guess for probe in probes if query_oracle(probe) > 0), fallback)


@add_negative_control(include_unlearned=True)  # Admits failing learners.
@claim(
    "sq.zero-oracle",
    "Roch Lemma 3",
    "Answer 0 to each query of a learner that always reaches error 1/2 - gamma. Then each target "
    "correlates above the tolerance with one of its queries, or by 2 gamma with its hypothesis "
    f"{RECONSTRUCTED}",
    recorded=Verdict.SAMPLED,
)
def check_zero_oracle(*, include_unlearned: bool = False) -> Outcome:
    """Check Lemma 3 for random learners, on the targets that each learns against the adversary."""

    def find_fault(random: Random) -> Witness | None:
        fallback, *guesses = (sample_top(N, random, parity_count=k) for k in (1, 1, 1, 3))
        probes = [Probe(guess, random.randint(1, 2)) for guess in guesses]
        tolerance = random.choice([0.1, 0.3, 0.6])
        zero_answer_table = sign_table(run_adaptive_learner(probes, fallback, lambda _: 0))

        def is_missed(target: Top) -> bool:
            oracle, table = AdversarialStatistics(target, rho=RHO), sign_table(target)
            hypothesis = run_adaptive_learner(
                probes, fallback, lambda probe: oracle.second_order(probe, tolerance=tolerance)
            )
            is_learned = (sign_table(hypothesis) != table).mean() <= 1 / 2 - ADVANTAGE
            pairs, probabilities = enumerate_pairs(target, rho=RHO)
            is_covered = (zero_answer_table * table).mean() >= 2 * ADVANTAGE or any(
                abs(probe(pairs) @ probabilities) > tolerance for probe in probes
            )
            return bool((is_learned or include_unlearned) and not is_covered)

        others = (sample_top(N, random, parity_count=k) for k in (1, 1, 3, 3))
        if missed := next(filter(is_missed, [fallback, *guesses, *others]), None):
            return {"target": str(missed), "guesses": list(map(str, guesses))}
        return None

    scope = f"adaptive learners, each on 8 TOPs with n = {N}"
    return sample_cases(find_fault, count=20, scope=scope)


def _check_statistical_learning(compute_rho: Callable[[int], float]) -> Outcome:
    def find_fault(random: Random) -> Witness | None:
        target = sample_top(n := random.randint(2, 5), random, parity_count=1)
        oracle = AdversarialStatistics(target, rho=compute_rho(n))
        found = low_noise.learn_parity_from_statistics(oracle, tolerance=log(n) / (4 * n**2))
        return None if found == target else {"target": str(target), "found": str(found)}

    scope = "n + 1 queries of tolerance ln(n)/(4 n^2), against the adversary, for n <= 5"
    return sample_cases(find_fault, count=20, scope=scope)


@claim(
    "sq.low-noise",
    "Roch 3",
    "When a variable is updated with probability ln(n)/n, statistical queries of inverse "
    f"polynomial tolerance identify a parity, and so do the pairs themselves {RECONSTRUCTED}",
    recorded=Verdict.SAMPLED,
    neighbour=lambda: _check_statistical_learning(lambda n: 1 - n**-n),  # Noise that is too low.
)
def check_low_noise() -> Outcome:
    def find_fault(random: Random) -> Witness | None:
        target = sample_top(n := random.randint(2, 128), random, parity_count=1)
        rho = low_noise.compute_low_noise_rho(n)
        oracle = NoiseSensitivity(target, rho=rho, seed=random.getrandbits(32))
        found = low_noise.learn_parity_from_pairs(oracle, epsilon=EPSILON, delta=DELTA).hypothesis
        return None if found == target else {"target": str(target), "found": str(found)}

    from_pairs = sample_cases(find_fault, count=10, scope="pairs, for n <= 128")
    return all_of([_check_statistical_learning(low_noise.compute_low_noise_rho), from_pairs])


@add_negative_control(extra=-1)
@claim(
    "sq.examples-suffice",
    "Roch Theorem 1",
    "The lower bound applies only to statistical queries: at constant noise, Gaussian elimination "
    "identifies a parity from the examples themselves (not in the paper)",
    recorded=Verdict.SAMPLED,
)
def check_examples_suffice(*, extra: int = 40) -> Outcome:
    def find_fault(random: Random) -> Witness | None:
        n = random.randint(2, 64)
        target = Top.parity(n, random.getrandbits(n))
        x, _, _ = NoiseSensitivity(target, rho=RHO, seed=random.getrandbits(32)).pairs(n + extra)
        equations = np.vstack([x.points, ~x.labels]).T
        solved, rank = nmod_mat(equations.tolist(), 2).rref()
        if rank == n and from_bits([int(solved[i, n]) for i in range(n)]) == target.variables:
            return None
        return {"target": str(target), "examples": n + extra, "rank": rank}

    scope = f"n {extra:+} pairs, for n <= 64; rank < n has probability below 2^{-extra} per case"
    return sample_cases(find_fault, count=10, scope=scope)
