from random import Random

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from rwverify.concepts.keyed import KeyedFunction
from rwverify.concepts.top import Top, sample_top
from rwverify.concepts.ubox import Side, Ubox, hidden_sum, sample_ubox
from rwverify.errors import InputError
from rwverify.fourier import spectrum
from rwverify.grid import list_points, sign_table, to_indices
from rwverify.oracles.examples import UniformExamples
from rwverify.oracles.noise import NoiseSensitivity
from rwverify.oracles.statistical import SampledStatistics
from rwverify.sieves.certificate import Certifier, ErrorEstimate, estimate_error
from rwverify.sieves.hypothesis import Character, TableSum
from rwverify.sieves.learners import sieve
from rwverify.sieves.learning import create_oracle
from rwverify.sieves.low_noise import (
    compute_low_noise_rho,
    learn_parity_from_pairs,
    learn_parity_from_statistics,
)
from rwverify.sieves.prefix_search import estimate_child_weights

HARMONIC = ["harmonic-cyclic", "harmonic-queries"]
SIEVES = [*HARMONIC, "bounded-walk", "bounded-noise"]


def run_sieve(learner, target, *, budget=None, epsilon=0.02, neighbours=True):
    oracle = create_oracle(learner, target, seed=1, budget=budget)
    result = sieve(oracle, epsilon=epsilon, delta=0.01, neighbours=neighbours)
    assert result.examples == oracle.used
    fresh = UniformExamples(target, seed=99)
    return result, estimate_error(result.hypothesis, fresh, point_count=20_000, risk=0.01).rate


@pytest.mark.parametrize("learner", SIEVES)
@pytest.mark.parametrize("b", [2, 3, 4])
def test_sieve_learns_ubox_with_over_64_variables(learner, b):
    result, error = run_sieve(learner, sample_ubox(70, b, Random(b), rectangle_count=4, width=3))
    assert result.certificate.interval[1] <= 0.02
    assert error <= 0.02


@pytest.mark.parametrize("learner", HARMONIC)
def test_harmonic_sieve_learns_dense_top_with_over_64_variables(learner):
    result, error = run_sieve(learner, sample_top(100, Random(0), parity_count=7, max_weight=3))
    assert result.certificate
    assert error <= 0.02


@pytest.mark.parametrize("learner", SIEVES)
@pytest.mark.parametrize(("b", "k"), [(2, 8), (3, 4), (4, 4)])
def test_sieve_learns_hidden_sum_without_greedy_extension(learner, b, k):
    variables = Random(b).sample(range(40), k)
    result, error = run_sieve(learner, hidden_sum(40, b, variables), neighbours=False)
    assert (error, result.hypothesis.variables) == (0, sum(1 << i for i in variables))


@pytest.mark.parametrize("learner", SIEVES)
def test_sieve_learns_hidden_sum_with_unequal_coefficients(learner):
    target = TableSum(
        12, 5, {Character((0, 1, 0, 4, 2, 0, 0, 3, 0, 0, 0, 0)): np.r_[1.0, 1, -1, -1, -1]}
    )
    assert run_sieve(learner, target, neighbours=False)[1] == 0


def test_uniform_greedy_fails_to_learn_hidden_sum():
    result, error = run_sieve("uniform-greedy", hidden_sum(40, 2, range(6)), budget=50_000)
    assert result.certificate is None
    assert "50,000" in result.stop_reason
    assert error > 0.48


def test_harmonic_cyclic_does_not_certify_keyed_function():
    result, error = run_sieve("harmonic-cyclic", KeyedFunction(24, 123_456), budget=60_000)
    assert result.certificate is None
    assert error > 0.48


def test_sieve_finds_low_probability_rectangle_at_small_epsilon():
    rectangles = (Side(0, 1, 1),), tuple(Side(i, 1, 1) for i in range(1, 9))
    target = Ubox(12, 2, rectangles)
    result, _ = run_sieve("bounded-noise", target, epsilon=0.0005)
    assert (sign_table(result.hypothesis) != sign_table(target)).mean() <= 0.0005


def test_sieve_stops_before_drawing_oversized_sample():
    result, _ = run_sieve("bounded-noise", Top.parity(100, 1), epsilon=1e-9, budget=10**15)
    assert (result.certificate, result.examples) == (None, 0)
    assert "limit" in result.stop_reason


@pytest.mark.parametrize("b", [2, 3, 4])
def test_child_weights_equal_sums_of_squared_coefficients(b):
    table = np.random.default_rng(b).normal(size=b**3)
    u, other_u, w = np.split(list_points(5, b), [2, 4])
    values = [table[to_indices(np.vstack([first, w]), b, range(3))] for first in (u, other_u)]
    differences = (b + other_u - u) % b
    sums = estimate_child_weights(list_points(1, b), differences, values[0] * values[1], b)
    expected = (np.abs(spectrum(table, b)) ** 2).reshape(b, b, b).sum(axis=0)
    assert np.allclose(sums / b**5, expected, atol=1e-5)


@pytest.mark.parametrize(("mistakes", "points"), [(0, 500), (3, 500), (500, 500)])
def test_error_interval_matches_clopper_pearson(mistakes, points):
    expected = binomtest(mistakes, points).proportion_ci(0.99)
    assert ErrorEstimate(mistakes, points, 0.01).interval == pytest.approx(tuple(expected))


def test_certifier_total_false_acceptance_rate_is_at_most_delta():
    target = Top.parity(1, 1)
    oracle = UniformExamples(target)
    certifier = Certifier(oracle, epsilon=0.1, delta=0.2)
    tests = [certifier.certify(target, expected_error=0.05) for _ in range(40)]
    assert oracle.used == sum(test.point_count for test in tests)

    def compute_acceptance_probability(test):
        counts = (ErrorEstimate(k, test.point_count, test.risk) for k in range(test.point_count))
        min_rejected_count = next(
            count.mistake_count for count in counts if count.interval[1] > 0.1
        )
        return binom.cdf(min_rejected_count - 1, test.point_count, 0.1)

    assert 0.05 < sum(map(compute_acceptance_probability, tests)) <= 0.2


def test_certifier_rejects_error_above_epsilon_on_repeated_tests():
    target = Ubox(3, 2, (tuple(Side(i, 1, 1) for i in range(3)),))
    certifier = Certifier(UniformExamples(target), epsilon=0.12, delta=0.01)
    assert not any(certifier.certify(Ubox(3, 2, ())) for _ in range(500))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("n", [1, 2, 300])
def test_learn_parity_from_pairs_recovers_target(n, sign):
    target = Top.parity(n, Random(n).getrandbits(n) | 1, sign=sign)
    oracle = NoiseSensitivity(target, rho=compute_low_noise_rho(n))
    result = learn_parity_from_pairs(oracle, epsilon=0.01, delta=0.01)
    assert result.hypothesis == target
    assert result.certificate


def test_learn_parity_from_statistics_recovers_target():
    target = Top.parity(6, 0b101101, sign=-1)
    pairs = NoiseSensitivity(target, rho=compute_low_noise_rho(6))
    assert learn_parity_from_statistics(SampledStatistics(pairs, delta=1e-3)) == target


def test_learn_parity_from_pairs_does_not_certify_non_parity():
    oracle = NoiseSensitivity(
        sample_top(20, Random(0), parity_count=3), rho=compute_low_noise_rho(20)
    )
    result = learn_parity_from_pairs(oracle, epsilon=0.01, delta=0.01)
    assert result.certificate is None
    assert "not a parity" in result.stop_reason


@pytest.mark.parametrize("rho", [0, 1])
def test_bounded_sieve_rejects_rho_0_and_1(rho):
    with pytest.raises(InputError, match="rho"):
        sieve(NoiseSensitivity(Top(2, ()), rho=rho), epsilon=0.1, delta=0.1)
