"""Parity learning at noise rates so low that some pairs differ in a single variable.

In such a pair, the label changes if and only if that variable is in the parity.
"""

from functools import partial
from math import log

import numpy as np

from rwverify.concepts.top import Top
from rwverify.errors import InputError
from rwverify.grid import Reals, plan_batches, to_signs
from rwverify.oracles.examples import BudgetError, Examples
from rwverify.oracles.noise import NoiseSensitivity, NoisyPairs
from rwverify.oracles.statistical import StatisticalQueries
from rwverify.points import from_bits
from rwverify.sieves.boosting import Progress
from rwverify.sieves.certificate import Approximation, Certifier


def compute_low_noise_rho(n: int) -> float:
    """Return the rho at which a variable is resampled with probability ln(n) / n."""
    return 1 - log(max(n, 2)) / max(n, 2)


def compute_single_flip_probability(n: int, rho: float) -> float:
    """Return the probability that a pair differs in one given variable and in no other."""
    flip = (1 - rho) / 2
    return flip * (1 - flip) ** (n - 1)


def learn_parity_from_pairs(
    oracle: NoiseSensitivity, *, epsilon: float, delta: float, progress: Progress | None = None
) -> Approximation:
    """Sample pairs until each variable has flipped alone. The result is exact for a parity."""
    n = oracle.n
    if oracle.b != 2:
        raise InputError(f"the target has b = {oracle.b}, but a parity has b = 2: use a sieve")
    if oracle.rho == 1:
        raise InputError("rho is 1, so the points of a pair never differ: use a value below 1")
    certifier = Certifier(oracle, epsilon=epsilon, delta=delta)
    decided, in_parity = np.zeros((2, n), dtype=bool)
    hypothesis = Top(n, ())
    try:
        while not decided.all():
            x, y, _ = oracle.pairs(plan_batches(n, 8 * n)[0])
            changed = x.points != y.points
            singles = np.flatnonzero(changed.sum(axis=0, dtype=np.min_scalar_type(n)) == 1)
            variables = changed[:, singles].argmax(axis=0)
            decided[variables] = True
            in_parity[variables] = (x.labels != y.labels)[singles]
            if progress:
                progress(int(decided.sum()), n)
        unsigned = Top.parity(n, from_bits(in_parity.tolist()))
        sign = -1 if _compute_agreement(unsigned, x).mean() < 0 else 1
        hypothesis = Top.parity(n, unsigned.variables, sign=sign)
        certificate = certifier.certify(hypothesis)
    except BudgetError as reason:
        return Approximation(hypothesis, oracle.used, stop_reason=str(reason))
    stop_reason = None if certificate else "the target is not a parity: use one of the sieves"
    return Approximation(hypothesis, oracle.used, certificate, stop_reason)


def learn_parity_from_statistics(
    oracle: StatisticalQueries, *, tolerance: float | None = None
) -> Top:
    """Learn a parity with one second-order query per variable and a first-order one for the sign.

    The default `tolerance`, half the single-flip probability, makes the result exact.
    """
    n = oracle.n
    tolerance = tolerance or compute_single_flip_probability(n, oracle.rho) / 2
    queries = (partial(_query_single_flip, i) for i in range(n))
    answers = (oracle.second_order(query, tolerance=tolerance) for query in queries)
    unsigned = Top.parity(n, from_bits([answer < 0 for answer in answers]))
    agreement = oracle.first_order(partial(_compute_agreement, unsigned), tolerance=1 / 2)
    return Top.parity(n, unsigned.variables, sign=-1 if agreement < 0 else 1)


def _query_single_flip(variable: int, pairs: NoisyPairs) -> Reals:
    changed = pairs.x.points != pairs.y.points
    is_single = changed[variable] & (changed.sum(axis=0) == 1)
    return np.where(is_single, to_signs(pairs.x.labels == pairs.y.labels), 0)


def _compute_agreement(parity: Top, examples: Examples) -> Reals:
    return to_signs(parity.labels(examples.points) == examples.labels)
