from fractions import Fraction
from itertools import islice
from random import Random

import pytest

from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.read_once import iter_signed_targets
from rwverify.engines.exact import analyse_machine
from rwverify.engines.induction.proofs import proofs_of
from rwverify.engines.state_search import StateSearch, create_state_machine
from rwverify.engines.steering import iter_steered_walk
from rwverify.learners.ro_dnf import RoDnfL
from rwverify.target_classes import ro_dnf
from rwverify.verdicts import Verdict


def test_ro_dnf_goals_are_proved_for_all_n():
    assert proofs_of(RoDnfL).prove_goals().verdict is Verdict.PROVED


@pytest.mark.parametrize(
    ("target", "state_count", "mistakes"),
    [
        (Dnf(2, (Term(0b01), Term(0b10))), 13, "2"),
        (Dnf(2, (Term(0b01, 0b10),)), 15, "2"),
        (Dnf(2, (Term(0, 0b01),)), 14, "3"),
        (Dnf(3, (Term(0b101, 0b010),)), 63, "3"),
        (Dnf(3, (Term(0, 0b001), Term(0, 0b010))), 178, "22224104/3660525"),
        (
            Dnf(3, (Term(0b100, 0b001), Term(0b010))),
            233,
            "41827285956281938786567/9512289796011383327100",
        ),
    ],
    ids=str,
)
def test_exact_chain_matches_reference_values(target, state_count, mistakes):
    analysis = analyse_machine(create_state_machine(RoDnfL, target.n), target, rational=True)
    assert analysis.states == state_count
    assert analysis.expected_mistakes.fraction == Fraction(mistakes)


@pytest.mark.parametrize("n", [1, 2, 5, 9, 30, 70])
def test_steered_walk_reaches_identification(n):
    random = Random(n)
    for _ in range(4):
        target, learner = ro_dnf.sample_target(n, random), RoDnfL(n)
        walk = iter_steered_walk(learner, target, ro_dnf.CLASS, start=random.getrandbits(n))
        for point in islice(walk, 20 * n * n):
            learner.observe(point, target(point))
        assert proofs_of(RoDnfL).is_identified(learner, target)
        assert set(ro_dnf.build_hypothesis(learner.state, n).terms) == set(target.terms)


def test_ro_dnf_identifies_small_targets_with_probability_1():
    for target in iter_signed_targets(3):
        analysis = analyse_machine(create_state_machine(RoDnfL, 3), target, rational=False)
        assert analysis.identification_probability.fraction == 1


def test_is_identified_holds_exactly_for_exact_rows_in_mode_a():
    target = Dnf(3, (Term(0, 0b001), Term(0b010)))
    machine = create_state_machine(RoDnfL, 3)
    results = set()
    for move in StateSearch(machine, target, [0]):
        machine.adapter.restore_state(move.destination.memory)
        learner = machine.adapter.learner
        exact = set(ro_dnf.build_hypothesis(learner.state, 3).terms) == set(target.terms)
        identified = proofs_of(RoDnfL).is_identified(learner, target)
        assert identified == (exact and not learner.state.mode_b)
        results.add(identified)
    assert results == {False, True}
