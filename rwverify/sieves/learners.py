"""The sieve learner. It receives an oracle, epsilon and delta, and no parameters of the target.

With probability 1 - delta, a result that has a certificate has error at most epsilon.
"""

from math import ceil, sqrt

import numpy as np

from rwverify.oracles.cyclic import CyclicWalk
from rwverify.oracles.examples import BudgetError, Examples, MembershipQueries, Oracle
from rwverify.oracles.noise import NoiseSensitivity, compute_balanced_rho
from rwverify.oracles.walk import RandomWalk
from rwverify.sieves.boosting import Progress, boost_model, measure_error
from rwverify.sieves.certificate import Approximation, Certifier
from rwverify.sieves.hypothesis import Hypothesis, TableSum
from rwverify.sieves.prefix_search import PrefixSearch
from rwverify.sieves.search import BucketSearch, Search, UniformSample
from rwverify.sieves.support_search import NoiseSearch, WalkSearch

MAX_SAMPLE_BYTES = 1 << 29  # Point count times variable count.
_GROWTH_FACTOR = 1.6


def sieve(
    oracle: Oracle,
    *,
    epsilon: float,
    delta: float,
    neighbours: bool = True,
    seed: int = 0,
    progress: Progress | None = None,
) -> Approximation:
    """Boost on a growing sample from `oracle` until a hypothesis is certified.

    Membership queries and the cyclic walk use the Harmonic Sieve; noisy pairs and the random walk
    use the Bounded Sieve. Uniform examples support no search, only the greedy extension
    (`neighbours`), which tries each table of the hypothesis with one more variable.
    """
    # The spawn key keeps this stream independent of an oracle with the same seed.
    generator = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(1,)))
    search = _create_search(oracle, generator)
    certifier = Certifier(oracle, epsilon=epsilon, delta=delta)
    model = TableSum(oracle.n, oracle.b, {})
    training: Examples | None = None
    size = ceil(max(1024, 16 / epsilon))
    try:
        while True:
            if size * oracle.n > MAX_SAMPLE_BYTES:
                raise BudgetError(
                    f"the next sample, {size:,} points of {oracle.n:,} variables, "
                    f"would exceed the limit of {MAX_SAMPLE_BYTES:,} values"
                )
            search.grow_sample(size)
            if progress and oracle.budget:
                progress(oracle.used, oracle.budget)
            count = ceil(max(128 * sqrt(size), (32 + model.entry_count) / epsilon))
            examples = search.get_examples(count)
            split = len(examples.labels) // 5
            held_out, training = map(examples.select_columns, (slice(split), slice(split, None)))
            model = boost_model(model, search, training, held_out, epsilon / 2, neighbours)
            # Rounding is slow, and cannot fix a model whose error is far above epsilon.
            if (error := measure_error(model, held_out)) <= 2 * epsilon:
                hypothesis = _round_model(model, training)
                error = measure_error(hypothesis, held_out)
            # An error near epsilon needs a large test, so test it only once the sample is large.
            is_ready = error <= epsilon / 2 or (
                error <= 0.9 * epsilon and certifier.compute_test_size(error) <= size / 8
            )
            if is_ready and (certificate := certifier.certify(hypothesis, expected_error=error)):
                return Approximation(hypothesis, oracle.used, certificate)
            size = ceil(size * _GROWTH_FACTOR)
    except BudgetError as reason:
        hypothesis = _round_model(model, training) if training else model.round_weights(1)
        return Approximation(hypothesis, oracle.used, stop_reason=str(reason))


def _round_model(model: TableSum, examples: Examples) -> Hypothesis:
    """Return the coarsest rounding of `model` that raises its error on `examples` by <= 10%."""
    max_error = 1.1 * measure_error(model, examples)
    for scale in 2.0 ** np.arange(-2, 9):
        if measure_error(hypothesis := model.round_weights(scale), examples) <= max_error:
            break
    return hypothesis


def _create_search(oracle: Oracle, generator: np.random.Generator) -> Search:
    match oracle:
        case MembershipQueries():
            return BucketSearch(oracle, generator)
        case CyclicWalk():
            return PrefixSearch(oracle, generator)
        case NoiseSensitivity():
            return NoiseSearch(oracle, generator, oracle.rho)
        case RandomWalk():
            return WalkSearch(oracle, generator, compute_balanced_rho(oracle.b))
    return UniformSample(oracle, generator)
