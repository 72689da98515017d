from fractions import Fraction

import pytest
from rwverify.properties.ro_dnf import points, updates
from rwverify.properties.ro_dnf.stages import (
    explore_phases,
    get_completed_class,
    get_printed_class,
)
from rwverify.properties.support.phases import create_learner, run_to_phase

from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.read_once import apply_negations
from rwverify.engines.exact import analyse_machine
from rwverify.engines.state_search import LearnerMachine, StateSearch
from rwverify.runtime.adapter import LearnerAdapter
from rwverify.verdicts import Verdict


def create_field_machine(definition):
    adapter = LearnerAdapter(create_learner(definition, 3), 3)
    adapter.is_traceable = True  # Its state is its fields, although the tracer refuses subclasses.
    return LearnerMachine(adapter)


def test_printed_learner_matches_reference_values():
    target = Dnf(3, (Term(0b100, 0b001), Term(0b010)))
    analysis = analyse_machine(create_field_machine(get_printed_class()), target, rational=True)
    assert analysis.states == 329
    assert analysis.expected_mistakes.fraction == Fraction(
        132162875288289966433411, 25819072303459469030700
    )


@pytest.mark.parametrize("get_class", [get_completed_class, get_printed_class])
def test_phase_search_matches_the_learner_for_all_signs(get_class):
    learner, target = get_class(), Dnf.from_monotone_terms(3, [[1, 2], [0]])
    phases = [phase for phase in explore_phases(learner, 3) if str(phase.target) == "x1 | x2 x3"]
    assert all(run_to_phase(learner, target, phase.walk).rows == phase.rows for phase in phases)
    for negated in range(8):
        machine = create_field_machine(learner)
        moves = StateSearch(machine, apply_negations(target, negated), range(8))
        hypotheses = set()
        for move in moves:
            machine.adapter.restore_state(move.destination.memory)
            hypotheses.add(machine.adapter.learner.state.hypothesis())
        assert len(hypotheses) == len(phases)


def test_update_checks_pass_on_the_completed_learner():
    assert updates.check_unknown_marks(get_completed_class()).verdict is Verdict.BOUNDED
    assert updates.check_update_count(get_completed_class()).verdict is Verdict.BOUNDED


def test_one_step_informative_count_holds_below_five_variables():
    cases = explore_phases(get_completed_class(), 4)
    outcome = points.check_point_count(cases, points.find_one_step_points, scope="n <= 4")
    assert outcome.verdict is Verdict.BOUNDED
