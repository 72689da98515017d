"""Convergence of ROM-DNF-L: proofs for all n, and runs to identification on random targets."""

from typing import Any

from rwverify.claims import claim
from rwverify.engines.induction.proofs import proofs_of
from rwverify.strategies import monotone_read_once_dnfs
from rwverify.target_classes.rom_dnf import Target
from rwverify.verdicts import Outcome, Verdict, all_of
from rwverify.vocabulary import Step, Variable, assume, invariant, only

from ..support.learner_checks import check_identification
from .support import build_check, get_learner


@invariant
def exact_in_mode_a_is_final(state: Any, after: Any, target: Target, step: Step) -> bool:
    """With exact rows in mode A there is no mistake, and neither rows nor mode change."""
    assume(state.terms == target.terms and not state.mode_b)
    return bool(not step.mistaken and after.terms == state.terms and not after.mode_b)


@invariant
def exact_rows_cause_no_mistake(state: Any, target: Target, step: Step) -> bool:
    """With exact rows there is no mistake."""
    assume(state.terms == target.terms)
    return not step.mistaken


FINAL_STATE = claim(
    "rom-dnf.settled",
    "Bentov 5.1",
    "After the first trial, a learner with exact sets in mode A makes no further mistake.",
    neighbour=build_check(exact_rows_cause_no_mistake),
)(build_check(exact_in_mode_a_is_final))


@invariant
def mistake_in_exact_mode_b_enters_a(state: Any, after: Any, target: Target, step: Step) -> bool:
    """With exact rows in mode B the rows stay, and the mode becomes A exactly on a mistake."""
    assume(state.terms == target.terms and state.mode_b)
    return bool(after.terms == state.terms and step.mistaken == (not after.mode_b))


@invariant
def exact_rows_imply_mode_a(state: Any, target: Target) -> bool:
    """With exact rows the mode is A."""
    assume(state.terms == target.terms)
    return not state.mode_b


FINAL_MODE = claim(
    "rom-dnf.stays-in-a",
    "Bentov 5.1",
    "After the first trial, once the sets are exact, the learner makes at most one more mistake, "
    "and after that mistake the mode stays A.",
    depends_on=[FINAL_STATE.id],
    neighbour=build_check(exact_rows_imply_mode_a),
)(build_check(mistake_in_exact_mode_b_enters_a))


@invariant
def inexact_term_is_informative(state: Any, after: Any, target: Target, step: Step) -> bool:
    """Satisfying only the term of a variable with an inexact row is an informative mistake."""
    term = target.terms[step.flipped]
    assume(term and state.terms[step.flipped] != term and step.x == term)
    return bool(step.mistaken and after.terms < state.terms)


@invariant
def relevant_rows_are_exact(state: Any, target: Target, i: Variable) -> bool:
    """The row of every relevant variable is exact."""
    return bool(not target.terms[i] or state.terms[i] == target.terms[i])


@invariant
def irrelevant_row_is_informative(state: Any, after: Any, target: Target, step: Step) -> bool:
    """Satisfying the non-empty row of an irrelevant variable is an informative mistake."""
    row = state.terms[step.flipped]
    assume(row and not target.terms[step.flipped] and step.x == row | only(step.flipped))
    return bool(step.mistaken and after.terms < state.terms)


@claim(
    "rom-dnf.progress",
    "Bentov 5.1.1",
    "While some set is inexact, there is an edge of the cube that forces an informative mistake.",
    depends_on=["rom-dnf.superset", "rom-dnf.read-once"],
    neighbour=build_check(irrelevant_row_is_informative),
)
def check_progress() -> Outcome:
    prove = proofs_of(get_learner()).prove
    relevant = prove(inexact_term_is_informative)
    irrelevant = prove(irrelevant_row_is_informative, given=(relevant_rows_are_exact,))
    return all_of([relevant, irrelevant])


@invariant
def formula_implies_target(state: Any, target: Target, step: Step) -> bool:
    """The learned formula implies the target."""
    assume(state.terms.satisfied_by(step.x))
    return target.value(step.x)


@claim(
    "rom-dnf.converges",
    "Bentov 5.1",
    "From every reachable state, some walk leads to a state whose formula is equivalent to the "
    "target and in which no walk can cause another mistake.",
    depends_on=["rom-dnf.superset"],
    neighbour=build_check(formula_implies_target),
)
def check_convergence() -> Outcome:
    return proofs_of(get_learner()).convergence()


def _check_ten_trials() -> Outcome:
    targets = monotone_read_once_dnfs(max_n=3)
    learner, sizes = get_learner(), "n <= 3, within ten trials"
    return check_identification(learner, targets, sizes, steered=False, count=40, max_trials=10)


@claim(
    "rom-dnf.identifies",
    "Bentov 5.1",
    "ROM-DNF-L identifies a read-once monotone DNF exactly: it reaches a formula that is "
    "equivalent to the target, in a state from which no walk can cause a mistake.",
    recorded=Verdict.SAMPLED,
    neighbour=_check_ten_trials,
)
def check_exact_identification() -> Outcome:
    narrow = monotone_read_once_dnfs(min_n=100, max_n=128, max_width=4)
    widest = monotone_read_once_dnfs(min_n=128, max_n=128)
    return all_of(
        check_identification(get_learner(), targets, sizes, steered=steered, count=count)
        for targets, steered, count, sizes in (
            (monotone_read_once_dnfs(max_n=24), True, 30, "n <= 24"),
            (monotone_read_once_dnfs(max_n=7), False, 40, "n <= 7"),
            (narrow | widest, True, 8, "n = 100 to 128, terms of any width"),
        )
    )
