"""Section 5.1.1: the number of points that can cause each kind of mistake within one phase.

A term is discovered once some row equals it. Z3 proves the inclusions for all n, the sizes of the
supersets follow from rom-dnf.count-formulas, and the points of real phases are also counted.
"""

from collections.abc import Callable
from math import prod
from typing import Any, NamedTuple

from rwverify.claims import Check, Claim, attach_test, claim
from rwverify.target_classes.rom_dnf import Target
from rwverify.verdicts import Verdict
from rwverify.vocabulary import Step, Variable, VariableSet, assume, invariant, only

from ..support.decorators import Faults, exhaust_cases
from ..support.mistake_bounds import PHASE_SCOPE, build_phase_walks
from ..support.phase_walks import PhaseWalk
from .support import build_check, get_learner, is_step_8b_iii

_NOTATION = (
    "The undiscovered terms have widths b_i, and w_i = 2^(b_i) - 1. There are d irrelevant "
    "variables, and c assignments to the discovered terms' variables that satisfy none of them."
)


class Products(NamedTuple):
    """c 2^d times the assignment counts: all, and those with 0 or 1 true undiscovered terms."""

    total: int
    none: int
    one: int


def _compute_products(walk: PhaseWalk) -> Products:
    target = walk.phase.target
    weights = {term: (1 << term.variables.bit_count()) - 1 for term in target.terms}
    none = prod(weights.values()) << target.n - target.variables.bit_count()
    undiscovered = [weights[term] for term in walk.phase.undiscovered]
    total = none // prod(undiscovered) * prod(w + 1 for w in undiscovered)
    return Products(total, none, one=sum(none // w for w in undiscovered))


def _declare_count_claim(
    id: str,
    source: str,
    bound: str,
    check: Check,
    negative_control: Check,
    is_bounded: Callable[[PhaseWalk, Products], bool],
) -> Claim:
    @exhaust_cases(PHASE_SCOPE)
    def check_counts() -> Faults:
        for walk in build_phase_walks(get_learner()):
            yield None if is_bounded(walk, _compute_products(walk)) else walk.phase.build_witness()

    declare = claim(
        id,
        source,
        f"{bound} {_NOTATION}",
        recorded=Verdict.CONDITIONAL,
        depends_on=["rom-dnf.informative", "rom-dnf.count-formulas", "textbook.product-rule"],
        neighbour=negative_control,
    )
    return attach_test(declare(check), check_counts)


@invariant
def mode_a_mistakes_are_undiscovered(state: Any, target: Target, step: Step, j: Variable) -> bool:
    """At a mistake of step 8(b)iii in mode A, the target is true but no discovered term is."""
    assume(step.mistaken and is_step_8b_iii(state, step) and not state.mode_b)
    is_discovered = target.terms[j] and state.terms[j] == target.terms[j]
    return target.value(step.x) and not (is_discovered and target.terms[j] <= step.x)


@invariant
def mode_b_mistakes_are_negative(state: Any, target: Target, step: Step) -> bool:
    """At a mistake of step 8(b)iii in mode B, the target is false."""
    assume(step.mistaken and is_step_8b_iii(state, step) and state.mode_b)
    return not target.value(step.x)


@invariant
def both_modes_mistakes_are_negative(state: Any, target: Target, step: Step) -> bool:
    """At a mistake of step 8(b)iii, the target is false."""
    assume(step.mistaken and is_step_8b_iii(state, step))
    return not target.value(step.x)


COUNT_A = _declare_count_claim(
    "rom-dnf.count-a",
    "Bentov 5.1.1",
    "At most c 2^d (prod(w_i + 1) - prod(w_i)) points cause noninformative mistakes in mode A.",
    build_check(mode_a_mistakes_are_undiscovered),
    build_check(both_modes_mistakes_are_negative),
    lambda walk, sizes: (
        walk.count_points(walk.find_mistake_points(mode_b=False)) <= sizes.total - sizes.none
    ),
)

COUNT_B = _declare_count_claim(
    "rom-dnf.count-b",
    "Bentov 5.1.1",
    "At most c 2^d prod(w_i) points cause noninformative mistakes in mode B.",
    build_check(mode_b_mistakes_are_negative),
    build_check(both_modes_mistakes_are_negative),
    lambda walk, sizes: walk.count_points(walk.find_mistake_points(mode_b=True)) <= sizes.none,
)


def is_good(target: Target, point: VariableSet, i: Variable) -> bool:
    """Return whether the term of variable `i` is the only one that `point` satisfies."""
    return i in target.terms[i] and target.terms.satisfied_by(point) == target.terms[i]


def is_perfect(state: Any, target: Target, point: VariableSet, i: Variable) -> bool:
    return is_good(target, point, i) and not state.terms[i] <= point


@invariant
def perfect_edges_are_informative(state: Any, after: Any, target: Target, step: Step) -> bool:
    """Flipping i, into or out of a point that is perfect for i, is an informative mistake."""
    assume(is_perfect(state, target, step.x | step.previous, step.flipped))
    return bool(step.mistaken and after.terms < state.terms)


@invariant
def good_edges_are_informative(state: Any, after: Any, target: Target, step: Step) -> bool:
    """Flipping i, into or out of a point that is good for i, is an informative mistake."""
    assume(is_good(target, step.x | step.previous, step.flipped))
    assume(state.terms[step.flipped] != target.terms[step.flipped])
    return bool(step.mistaken and after.terms < state.terms)


@invariant
def good_is_one_flip_from_perfect(
    state: Any, target: Target, step: Step, i: Variable, j: Variable
) -> bool:
    """Clearing a superfluous variable j of row i maps good points to perfect ones, two to one.

    The image satisfies the same term. So with one i and j fixed for each undiscovered term, the
    image determines j, and the good point is the image with or without j.
    """
    assume(j in state.terms[i] - target.terms[i] and is_good(target, step.x, i))
    image = step.x - only(j)
    return is_perfect(state, target, image, i) and step.x in (image, image | only(j))


INFORMATIVE_COUNT = _declare_count_claim(
    "rom-dnf.count-informative",
    "Bentov (5.1)",
    "At least c 2^d sum_j prod_(i != j) w_i / 2 points can cause an informative mistake, each over "
    "an edge that does so in both directions and both modes.",
    build_check(perfect_edges_are_informative, good_is_one_flip_from_perfect),
    build_check(good_edges_are_informative),
    lambda walk, sizes: 2 * walk.count_points(walk.perfect_points) >= sizes.one,
)
