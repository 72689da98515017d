from collections import Counter
from itertools import islice, pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rwverify.properties.limits.simulation import EvenFlipLearner
from scipy.stats import chisquare
from support.formulas import compute_truth_table, draw_dnf

from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.junta import Junta, sample_junta
from rwverify.engines.equivalence import find_differing_point
from rwverify.errors import InputError
from rwverify.learners.elimination import Elimination
from rwverify.online import teach
from rwverify.points import from_bits
from rwverify.reductions.blocks import Blocks, blocked, read_three
from rwverify.reductions.finite_class import Enumeration, Halving
from rwverify.reductions.membership import is_universal, learn_junta, universal_set
from rwverify.reductions.to_online import Majority
from rwverify.reductions.to_pac import compute_streak_length, learn_pac, run_until_streak
from rwverify.reductions.to_uniform import Doubling, WalkToUniform
from rwverify.reductions.to_walk import UniformToWalk
from rwverify.walks import Walk, uniform_examples

ZERO, ONE = Dnf(1, ()), Dnf(1, (Term(0),))


class RecordingLearner:
    def __init__(self, *_):
        self.points = []

    def predict(self, x):
        return 0

    def update(self, x, label):
        self.points.append(from_bits(x))


def count_mistakes(learner, target, points):
    return sum(trial.mistake for trial in teach(learner, target, points))


@given(draw_dnf(4), st.permutations(range(16)))
def test_elimination_identifies_conjunction_within_mistake_bound(dnf, points):
    target, learner = Dnf(4, dnf.terms[:1]), Elimination(4)
    assert count_mistakes(learner, target, points * 2) <= 5
    assert learner.hypothesis() == target


@pytest.mark.parametrize("learner_class", [Halving, Enumeration])
@given(st.lists(draw_dnf(3), min_size=1, max_size=9), st.permutations(range(8)))
def test_finite_class_learner_identifies_target_within_mistake_bound(
    learner_class, concepts, points
):
    learner = learner_class(concepts)
    assert count_mistakes(learner, concepts[-1], points * 9) <= learner.mistake_bound
    assert count_mistakes(learner, concepts[-1], points) == 0


def test_uniform_to_walk_selects_independent_uniform_points():
    inner = RecordingLearner()
    count_mistakes(
        UniformToWalk(4, inner), Dnf(4, ()), islice(Walk.UNIFORM.points(4, seed=0), 40_000)
    )
    pairs = Counter(islice(pairwise(inner.points), 0, None, 2))
    assert len(pairs) == 256
    assert chisquare(list(pairs.values())).pvalue > 1e-3


def test_streak_length_bounds_failure_rate_over_multiple_hypotheses():
    """Check epsilon = 7/15, delta = 1/2, where the thesis's streak of 3 fails in 55% of runs."""
    dictators = [Dnf(7, (Term(1 << i),)) for i in range(7)]
    examples = ((x, dictators[-1](x)) for x in uniform_examples(7, seed=0))

    def measure_failure_rate(streak):
        runs = (
            run_until_streak(7, Enumeration(dictators), examples, streak=streak, mistake_bound=6)
            for _ in range(2000)
        )
        return sum(not run.hypothesis(1 << 6) for run in runs) / 2000

    streak = compute_streak_length(epsilon=7 / 15, delta=0.5, mistake_bound=6)
    assert measure_failure_rate(streak) < 0.1
    assert measure_failure_rate(3) > 0.5


@pytest.mark.parametrize(("labels", "expected_count"), [([0, 0], 2), ([1] * 9, 2)])
def test_learn_pac_does_not_accept_incomplete_streak(labels, expected_count):
    examples = [(0, label) for label in labels]
    result = learn_pac(1, Halving([ZERO]), examples, epsilon=0.1, delta=0.1, mistake_bound=1)
    assert (result.accepted, result.example_count) == (False, expected_count)


def test_learn_junta_identifies_target_with_1024_variables():
    target = sample_junta(1024, 6, Random(0))
    assert learn_junta(1024, target, universal_set(1024, 6)) == target


def test_universal_set_covers_all_assignments():
    assert is_universal(universal_set(20, 3), 20, 3)
    assert not is_universal([0b000, 0b011, 0b101, 0b111], 3, 2)


@given(draw_dnf(2))
def test_blocked_and_read_three_are_equivalent_at_k_9n(f):
    g = blocked(f, 18)
    assert find_differing_point(g, read_three(f, 18)) is None
    assert [g(Blocks(2, 18).expand_point(x)) for x in range(4)] == compute_truth_table(f, 2)


def test_walk_to_uniform_matches_return_frequency_of_real_walk():
    simulation, trial_count = WalkToUniform(1, RecordingLearner), 2000
    count_mistakes(simulation, ZERO, [0] * trial_count)
    walks = (Walk.UNIFORM.points(9, seed=seed) for seed in range(trial_count))
    visits = sum(list(islice(walk, simulation.mixing_steps + 1)).count(0) for walk in walks)
    assert simulation.learner.points.count(0) == pytest.approx(visits, rel=0.05)
    assert visits > 1.2 * trial_count


def test_doubling_increases_k_until_inner_learner_converges():
    def create_learner(n, known_terms):
        return EvenFlipLearner(n, known_terms) if n >= 36 else RecordingLearner()

    learner = Doubling(1, create_learner, mistake_bound=lambda n: n)
    assert 10 + 19 < count_mistakes(learner, ONE, [0, 1] * 50) <= 10 + 19 + 36
    assert learner.simulation.blocks.k == 36
    assert count_mistakes(learner, ONE, [0, 1]) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Halving([]), "concepts is empty"),
        (lambda: Majority([], mistake_bound=-1), "mistake_bound is -1"),
        (
            lambda: count_mistakes(UniformToWalk(2, RecordingLearner()), Dnf(2, ()), [0, 3]),
            "00 to 11 is not a walk step",
        ),
        (lambda: compute_streak_length(epsilon=0, delta=0.1, mistake_bound=1), "epsilon is 0"),
        (lambda: universal_set(3, 4), "from 0 to 3"),
        (lambda: universal_set(3, 2, failure=0), "failure is 0"),
        (lambda: learn_junta(2, Junta(2, (0, 1), 0b0110), [0, 1, 2]), "a larger k"),
        (lambda: read_three(Dnf.from_monotone_terms(2, [[0], [1]]), 1), "at least 2"),
        (lambda: blocked(ZERO, 0), "at least 1"),
        (lambda: WalkToUniform(1, RecordingLearner, k=1), "at least 2"),
    ],
)
def test_invalid_argument_raises_descriptive_input_error(call, message):
    with pytest.raises(InputError, match=message):
        call()
