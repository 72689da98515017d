"""The completed learner of section 5.2: its invariants for all n, and identification."""

from typing import Any

from rwverify.claims import claim
from rwverify.concepts.dnf import Dnf, Term
from rwverify.engines.induction.proofs import proofs_of
from rwverify.strategies import read_once_dnfs
from rwverify.target_classes import ro_dnf as targets
from rwverify.target_classes.ro_dnf import Target
from rwverify.verdicts import Outcome, Verdict, Witness, all_of, exhaust
from rwverify.vocabulary import Step, Variable, assume, invariant

from ..support.decorators import add_negative_control
from ..support.learner_checks import check_identification
from .support import SECTION, SMALL_SCOPE, SMALL_TARGETS, analyse_target, build_check, get_learner


@invariant
def own_sign_is_correct(state: Any, target: Target, i: Variable) -> bool:
    """A variable with a sign in its own row is relevant, and has that sign in the target."""
    assume(not state.is_unknown(i, i))
    return i in target.relevant and (i in state.negative[i]) == (i in target.negated)


@invariant
def term_signs_are_correct(state: Any, target: Target, i: Variable, j: Variable) -> bool:
    """In row i, a variable of the true term of i is unknown or has its true sign."""
    assume(j in target.terms[i] and not state.is_unknown(i, j))
    return (j in state.negative[i]) == (j in target.negated) != (j in state.positive[i])


@invariant
def all_signs_are_correct(state: Any, target: Target, i: Variable, j: Variable) -> bool:
    """In every row, a relevant variable is unknown, absent or has its true sign."""
    assume(j in target.relevant and not state.is_unknown(i, j))
    return j not in (state.positive[i] if j in target.negated else state.negative[i])


INVARIANT = claim(
    "ro-dnf.invariant",
    SECTION,
    "The completed learner never removes or negates a literal of a true term: in the set of a "
    "relevant variable, each variable of its term is marked unknown or has its true sign.",
    neighbour=build_check(all_signs_are_correct),
)(build_check(targets.superset, own_sign_is_correct, term_signs_are_correct))


def is_step_8b_iii(state: Any, step: Step) -> bool:
    """Return whether `step` is in step 8(b)iii, using `state` and not the learner's branches."""
    true_before = state.positive.satisfied_by(step.previous, negated=state.negative)
    true_after = state.positive.satisfied_by(step.x, negated=state.negative)
    return step.flipped in true_before and not true_after


@invariant
def mistakes_change_row_or_mode(state: Any, after: Any, step: Step) -> bool:
    """Only a mistake changes the state: the mode in step 8(b)iii, and a row elsewhere."""
    switches = step.mistaken and is_step_8b_iii(state, step)
    changes_row = after.hypothesis() != state.hypothesis()
    changes_mode = after.mode_b != state.mode_b
    return bool(changes_mode == switches and changes_row == (step.mistaken and not switches))


@invariant
def all_mistakes_are_informative(state: Any, after: Any, step: Step) -> bool:
    """Every mistake changes a row."""
    assume(step.mistaken)
    return bool(after.hypothesis() != state.hypothesis())


INFORMATIVE_MISTAKES = claim(
    "ro-dnf.informative",
    SECTION,
    "As in ROM-DNF-L, no set grows. After the first trial, a mistake in step 8(b)iii switches the "
    "mode, any other mistake shrinks a set, and a correct prediction changes nothing.",
    depends_on=[INVARIANT.id],
    neighbour=build_check(all_mistakes_are_informative),
)(build_check(targets.never_grows, mistakes_change_row_or_mode))


@claim(
    "ro-dnf.converges",
    SECTION,
    "From every reachable state of the completed learner, some walk leads to a state whose formula "
    "is equivalent to the target and in which no walk can cause another mistake.",
    depends_on=[INVARIANT.id],
    neighbour=build_check(targets.equivalent),
)
def check_convergence() -> Outcome:
    return proofs_of(get_learner()).convergence()


@add_negative_control(cases=[Dnf(2, (Term(1, 2), Term(2, 1)))], scope="read twice")
@claim(
    "ro-dnf.identifies",
    SECTION,
    "Under the uniform walk, the completed learner identifies a read-once DNF with probability 1.",
    recorded=Verdict.BOUNDED,
)
def check_almost_sure_identification(
    cases: list[Dnf] = SMALL_TARGETS, scope: str = SMALL_SCOPE
) -> Outcome:
    def find_fault(target: Dnf) -> Witness | None:
        probability = analyse_target(get_learner(), target).identification_probability
        witness = {"n": target.n, "target": str(target), "probability": probability.value}
        return None if probability.fraction == 1 else witness

    return exhaust(map(find_fault, cases), scope=scope)


def _check_random_runs(max_n: int, *, steered: bool, **limits: int) -> Outcome:
    learner, targets, sizes = get_learner(), read_once_dnfs(max_n=max_n), f"n <= {max_n}"
    return check_identification(learner, targets, sizes, steered=steered, count=20, **limits)


@claim(
    "ro-dnf.random-targets",
    SECTION,
    "On random read-once DNFs, the completed learner reaches a formula that is equivalent to the "
    "target, in a state from which no walk can cause a mistake.",
    recorded=Verdict.SAMPLED,
    neighbour=lambda: _check_random_runs(3, steered=False, max_trials=2),
)
def check_random_targets() -> Outcome:
    return all_of(_check_random_runs(n, steered=steered) for n, steered in ((24, True), (7, False)))
