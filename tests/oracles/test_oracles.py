from collections import Counter
from itertools import islice
from random import Random

import numpy as np
import pytest
from scipy.stats import chisquare

from rwverify.concepts.top import Top, sample_top
from rwverify.concepts.ubox import Ubox, sample_ubox
from rwverify.errors import InputError
from rwverify.grid import to_indices, to_signs
from rwverify.oracles.cyclic import CyclicWalk
from rwverify.oracles.examples import BudgetError, MembershipQueries, UniformExamples
from rwverify.oracles.noise import NoiseSensitivity, enumerate_pairs, pairs_from_walk
from rwverify.oracles.statistical import AdversarialStatistics, SampledStatistics
from rwverify.oracles.walk import RandomWalk
from rwverify.points import from_bits
from rwverify.walks import Walk

UBOX = sample_ubox(70, 3, Random(0), rectangle_count=3, width=2)
ORACLE_FACTORIES = [
    UniformExamples,
    MembershipQueries,
    RandomWalk,
    CyclicWalk,
    lambda target, **options: NoiseSensitivity(target, rho=0.9, **options),
]


def encode_pairs(pairs):
    return list(map(bytes, np.vstack([pairs.x.points, pairs.y.points, pairs.updated]).T.copy()))


def matches_noise_distribution(batches, target, rho):
    all_pairs, probabilities = enumerate_pairs(target, rho=rho)
    frequencies = Counter(outcome for pairs in batches for outcome in encode_pairs(pairs))
    counts = [frequencies[outcome] for outcome in encode_pairs(all_pairs)]
    return chisquare(counts, probabilities * frequencies.total()).pvalue > 1e-4


@pytest.mark.parametrize("create_oracle", ORACLE_FACTORIES)
def test_oracle_examples_are_labelled_counted_and_reproducible(create_oracle):
    oracle = create_oracle(UBOX, seed=3)
    points, labels = oracle.independent_examples(50)
    assert np.array_equal(labels, UBOX.labels(points))
    assert oracle.used >= 50
    assert np.array_equal(points, create_oracle(UBOX, seed=3).independent_examples(50).points)
    assert not np.array_equal(points, create_oracle(UBOX, seed=4).independent_examples(50).points)


@pytest.mark.parametrize("create_oracle", ORACLE_FACTORIES)
@pytest.mark.parametrize("batch_size", [1, 1500])
def test_independent_examples_are_pairwise_independent_and_uniform(create_oracle, batch_size):
    oracle = create_oracle(Ubox(2, 3, ()))
    points = np.hstack(
        [oracle.independent_examples(batch_size).points for _ in range(3000 // batch_size)]
    )
    cells = to_indices(points, 3, range(2))
    assert chisquare(np.bincount(9 * cells[::2] + cells[1::2], minlength=81)).pvalue > 1e-4


@pytest.mark.parametrize("create_oracle", ORACLE_FACTORIES)
def test_oracle_never_exceeds_budget(create_oracle):
    oracle = create_oracle(UBOX, budget=5000)
    with pytest.raises(BudgetError, match="5,000"):
        for _ in range(5001):
            oracle.independent_examples(3)
    assert 0 < oracle.used <= 5000


def test_membership_queries_are_counted_and_validated():
    oracle, points = MembershipQueries(UBOX), np.ones((70, 4), np.uint8)
    assert np.array_equal(oracle.ask(points), UBOX.labels(points))
    for invalid in (points.T, points * 3, points.astype(float)):
        with pytest.raises(InputError):
            oracle.ask(invalid)
    assert oracle.used == 4


def test_random_walk_matches_lazy_walk_for_base_2():
    target = sample_top(70, Random(0), parity_count=3)
    oracle = RandomWalk(target, seed=5)
    first, second = oracle.walk(300), oracle.walk(700)
    segments = [first.get_examples(np.arange(301)), second.get_examples(np.arange(1, 701))]
    points = [from_bits(x) for segment in segments for x in segment.points.T.tolist()]
    assert points == list(islice(Walk.LAZY.points(70, seed=5, start=points[0]), 1001))
    assert np.hstack([segment.labels for segment in segments]).tolist() == list(map(target, points))
    assert oracle.used == 1000


def test_segment_hides_variable_of_zero_shift_step():
    segment = RandomWalk(UBOX).walk(3000)
    assert 900 < (segment.shifts == 0).sum() < 1100
    assert not segment.changed[segment.shifts == 0].any()


def test_cyclic_walk_resamples_in_order_and_resumes_from_last_point():
    order = [2, 0, 3, 1]
    oracle = CyclicWalk(Ubox(4, 3, ()), order=order)
    cycles = oracle.cycles(40)
    for step, variable in enumerate(order):
        changed = (cycles.get_points(step) != cycles.get_points(step + 1)).any(axis=1)
        assert np.flatnonzero(changed).tolist() == [variable]
    assert np.array_equal(cycles.get_points(4)[:, :-1], cycles.get_points(0)[:, 1:])
    assert np.array_equal(cycles.get_points(4)[:, -1:], oracle.cycles(1).get_points(0))
    assert oracle.used == 41 * 4
    with pytest.raises(InputError, match="once"):
        CyclicWalk(UBOX, order=order)


@pytest.mark.parametrize(("n", "b", "rho"), [(2, 2, 0.3), (2, 3, 0.6), (1, 2, 0.99)])
def test_noise_sensitivity_pairs_match_exact_distribution(n, b, rho):
    target = Ubox(n, b, ())
    pairs = NoiseSensitivity(target, rho=rho).pairs(20_000)
    assert matches_noise_distribution([pairs], target, rho)
    assert not matches_noise_distribution([pairs], target, rho - 0.05)


@pytest.mark.parametrize(("n", "b", "batch_size"), [(3, 2, 12_000), (2, 3, 12_000), (2, 2, 3)])
def test_pairs_from_walk_match_exact_distribution(n, b, batch_size):
    target = sample_ubox(n, b, Random(0), rectangle_count=1, width=1)
    walk, generator = RandomWalk(target, seed=2), np.random.default_rng(1)
    batch_count = min(1000, 12_000 // batch_size)
    batches = [
        pairs_from_walk(walk, batch_size, rho=0.4, generator=generator) for _ in range(batch_count)
    ]
    assert matches_noise_distribution(batches, target, 0.4)
    assert np.array_equal(batches[0].y.labels, target.labels(batches[0].y.points))


def compute_agreement(pairs):
    return to_signs(pairs.x.labels == pairs.y.labels)


def test_adversarial_statistics_returns_least_informative_answer():
    oracle = AdversarialStatistics(Top.parity(4, 0b111), rho=0.5)
    assert oracle.second_order(compute_agreement, tolerance=0.2) == 0
    assert oracle.second_order(compute_agreement, tolerance=0.025) == pytest.approx(0.1)
    assert oracle.first_order(lambda x: x.points[0], tolerance=0.4) == pytest.approx(0.5)
    assert oracle.query_count == 3


def test_sampled_statistics_answers_within_tolerance():
    pairs = NoiseSensitivity(Top.parity(100, 0b111), rho=0.5)
    oracle = SampledStatistics(pairs, delta=1e-6)
    assert oracle.second_order(compute_agreement, tolerance=0.04) == pytest.approx(1 / 8, abs=0.04)
    assert pairs.used >= 2 * np.log(2e6) / 0.04**2


@pytest.mark.parametrize(("value", "tolerance"), [(2, 0.1), (np.nan, 0.1), (1, 0), (1, np.nan)])
def test_statistical_query_rejects_invalid_value_or_tolerance(value, tolerance):
    with pytest.raises(InputError):
        AdversarialStatistics(Top(2, ()), rho=0.5).first_order(lambda _: value, tolerance=tolerance)
