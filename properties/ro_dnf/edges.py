"""The edges on which the completed learner makes mistakes, as needed by its mistake bound."""

from typing import Any

from rwverify.claims import attach_test, claim
from rwverify.points import to_text
from rwverify.target_classes.ro_dnf import Target, is_finished
from rwverify.vocabulary import Step, Variable, VariableSet, assume, invariant, only

from ..support.decorators import Faults, exhaust_cases
from ..support.phases import find_reachable_phases
from .support import SECTION, build_check, get_learner


@invariant
def informative_edges_are_two_way(state: Any, after: Any, step: Step) -> bool:
    """Rows change exactly when the label does, and the flipped row is false at the true end."""
    true_end = step.x if step.label else step.previous
    is_expected = step.label != step.last_label and bool(
        state.find_falsified(step.flipped, true_end)
    )
    return bool(after.hypothesis() != state.hypothesis()) == is_expected


@invariant
def label_changes_are_informative(state: Any, after: Any, step: Step) -> bool:
    """Rows change whenever the label does."""
    return bool(step.label == step.last_label or after.hypothesis() != state.hypothesis())


TWO_WAY_EDGES = claim(
    "ro-dnf.two-way",
    SECTION,
    "An edge is informative, in both directions and both modes, exactly if the label changes along "
    "it and the set of its variable is false at its true end.",
    depends_on=["ro-dnf.invariant", "ro-dnf.informative"],
    neighbour=build_check(label_changes_are_informative),
)(build_check(informative_edges_are_two_way))


@invariant
def switches_avoid_discovered_terms(
    state: Any, after: Any, target: Target, step: Step, k: Variable
) -> bool:
    """Mode A is left only at true points, mode B at false ones; no exact row is true there."""
    assume(after.mode_b != state.mode_b)
    if k in target.terms.satisfied_by(step.x ^ target.negated) and is_finished(state, target, k):
        return False
    return bool(step.label != state.mode_b)


@invariant
def switches_are_at_false_points(state: Any, after: Any, step: Step) -> bool:
    """The mode switches only at false points."""
    return bool(after.mode_b == state.mode_b or not step.label)


NONINFORMATIVE_MISTAKES = claim(
    "ro-dnf.noninformative",
    SECTION,
    "As in section 5.1.1, a noninformative mistake in mode A is at a point with f1 = 0 and f2 = 1, "
    "and one in mode B at a point with f1 = f2 = 0, where f1 is the OR of the discovered terms.",
    depends_on=["ro-dnf.invariant", "ro-dnf.informative"],
    neighbour=build_check(switches_are_at_false_points),
)(build_check(switches_avoid_discovered_terms))


@invariant
def flip_satisfies_no_new_term(target: Target, step: Step, k: Variable) -> bool:
    """After a flip in a true term, any true term is another one, and was true before."""
    true_before = target.terms.satisfied_by(step.previous ^ target.negated)
    assume(step.flipped in true_before and k in target.terms.satisfied_by(step.x ^ target.negated))
    return k in true_before and k not in target.terms[step.flipped]


def get_superfluous_variables(state: Any, target: Target, step: Step) -> VariableSet:
    """Assume a noninformative edge from label 0 to 1, and return its row minus the true term."""
    i = step.flipped
    assume(step.label and not step.last_label and not state.find_falsified(i, step.x))
    row: VariableSet = state.positive[i] | state.negative[i]
    return row - target.terms[i]


@invariant
def row_is_exact_or_longer(state: Any, target: Target, step: Step) -> bool:
    """On a noninformative edge from label 0 to 1, the row is exact or has an extra variable."""
    superfluous = get_superfluous_variables(state, target, step)
    return bool(superfluous) or is_finished(state, target, step.flipped)


@invariant
def extra_flip_is_informative(state: Any, target: Target, step: Step, j: Variable) -> bool:
    """Shifted by a superfluous j that edge is informative, or j's edge at its false end is."""
    assume(j in get_superfluous_variables(state, target, step))
    if target.value(step.previous ^ only(j)):
        return bool(state.is_unknown(j, j))
    return target.value(step.x ^ only(j)) and j in state.find_falsified(
        step.flipped, step.x ^ only(j)
    )


@invariant
def shifted_edge_has_false_end(state: Any, target: Target, step: Step, j: Variable) -> bool:
    """Shifted by a superfluous variable, that edge still has a false end."""
    assume(j in get_superfluous_variables(state, target, step))
    return not target.value(step.previous ^ only(j))


@exhaust_cases("every good point of every phase with n <= 4, up to renaming")
def _check_good_point_distance() -> Faults:
    for phase in find_reachable_phases(get_learner(), 4):
        ends = [x for x, _ in phase.informative_steps if phase.target(x)]
        for good in phase.good_points:
            is_near = any((good ^ end).bit_count() <= 2 for end in ends)
            yield None if is_near else phase.build_witness(good_point=to_text(good, phase.target.n))


GOOD_POINT_DISTANCE = claim(
    "ro-dnf.near-informative",
    SECTION,
    "Every good point is within two flips of the true end of an informative edge.",
    depends_on=[TWO_WAY_EDGES.id],
    neighbour=build_check(shifted_edge_has_false_end),
)(build_check(flip_satisfies_no_new_term, row_is_exact_or_longer, extra_flip_is_informative))
GOOD_POINT_DISTANCE = attach_test(GOOD_POINT_DISTANCE, _check_good_point_distance)
