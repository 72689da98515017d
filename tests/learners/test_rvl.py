from itertools import islice
from random import Random

import pytest

from rwverify.concepts.junta import Junta, sample_junta
from rwverify.engines.equivalence import find_differing_point
from rwverify.engines.induction.proofs import proofs_of
from rwverify.errors import InputError
from rwverify.learners.rvl import LookupTable, Rvl, alpha
from rwverify.online import teach
from rwverify.verdicts import Verdict
from rwverify.walks import Walk

AND_2 = Junta(3, (0, 1), 0b1000)


def count_mistakes(learner, target, points):
    return sum(learner.observe(point, target(point)) != target(point) for point in points)


def test_discovery_is_proved_for_all_n():
    assert proofs_of(Rvl.Discovery).prove_goals().verdict is Verdict.PROVED


def test_alpha_matches_reference_values():
    assert alpha(2, 0.1) == pytest.approx(162.310900886)
    assert alpha(4, 0.5) == pytest.approx(2540.6257281)


@pytest.mark.parametrize("parameters", [(4,), ()], ids=["known k", "unknown k"])
def test_rvl_learns_through_predict_and_update(parameters):
    target, learner = sample_junta(12, 4, Random(1)), Rvl(12, *parameters)
    trials = list(teach(learner, target, islice(Walk.UNIFORM.points(12, seed=0), 3000)))
    assert find_differing_point(learner.hypothesis(), target) is None
    assert not any(trial.mistake for trial in trials[2000:])
    replica = Rvl(12, *parameters)
    assert all(replica.observe(t.point, bool(t.label)) == t.prediction for t in trials)


@pytest.mark.parametrize("parameters", [(0,), (2,), ()])
@pytest.mark.parametrize("value", [0, 1])
def test_rvl_mispredicts_a_constant_only_on_the_first_trial(parameters, value):
    target, learner = Junta(3, (), value), Rvl(3, *parameters)
    assert count_mistakes(learner, target, islice(Walk.UNIFORM.points(3, seed=0), 50)) == value
    assert learner.hypothesis() == target


def test_phase_1_ends_when_its_budget_is_exhausted():
    learner = Rvl(3, 2, delta=0.1)
    count_mistakes(
        learner, AND_2, [0b10, *[0b11, 0b10] * 81]
    )  # One discovery, and 161 idle mistakes.
    assert not isinstance(learner.phase, LookupTable)
    count_mistakes(learner, AND_2, [0b11])
    assert isinstance(learner.phase, LookupTable)
    assert list(learner.phase.variables) == [0]


def test_discovery_resets_the_idle_counter():
    learner = Rvl(3, 3)
    count_mistakes(learner, AND_2, [0b10, 0b11, 0b10, 0b11])
    assert learner.phase.state.idle == 2
    count_mistakes(learner, AND_2, [0b01])
    assert learner.phase.state.idle == 0


def test_unknown_k_recovers_after_a_failure_at_the_true_k():
    learner = Rvl(3)
    count_mistakes(learner, AND_2, [0b10, 0b11, 0b01, 0b00, *[0b10, 0b11] * 200])
    assert (learner.k, list(learner.phase.variables)) == (2, [0])
    count_mistakes(learner, AND_2, islice(Walk.UNIFORM.points(3, seed=0, start=0b11), 30_000))
    assert learner.k == 3
    assert find_differing_point(learner.hypothesis(), AND_2) is None


@pytest.mark.parametrize(
    ("k", "delta", "message"),
    [(-1, 0.1, "k is -1"), (2, 0, "delta is 0"), (2, 1, "delta is 1"), (2000, 0.1, "limit is 30")],
)
def test_rvl_rejects_invalid_parameters(k, delta, message):
    with pytest.raises(InputError, match=message):
        Rvl(4000, k, delta=delta)
