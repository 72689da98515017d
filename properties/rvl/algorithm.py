"""Chapter 4: the invariants and mistake counts of the two phases of RVL."""

from functools import partial
from itertools import combinations, product
from math import floor
from typing import Any, cast

from rwverify.claims import claim
from rwverify.concepts.junta import Junta
from rwverify.engines.induction.proofs import UNIVERSAL_SCOPE, proofs_of
from rwverify.learners import rvl
from rwverify.points import to_text
from rwverify.target_classes import junta as targets
from rwverify.target_classes.junta import Target
from rwverify.verdicts import Outcome, Verdict, all_of, merge_test_outcome
from rwverify.vocabulary import Step, VariableSet, assume, invariant
from rwverify.vocabulary.expressions import iter_paths
from rwverify.vocabulary.harness import VocabularyLearner
from rwverify.vocabulary.symbolic import expression_of

from ..support.decorators import Faults, add_negative_control, exhaust_cases
from ..support.learner_checks import build_invariant_check


def get_discovery_learner() -> VocabularyLearner:
    return cast(VocabularyLearner, rvl.Rvl.Discovery)  # Type checkers ignore class decorators.


build_check = partial(build_invariant_check, get_discovery_learner)


@invariant
def all_relevant_are_found(state: Any, target: Target) -> bool:
    """Every relevant variable has been found."""
    return bool(target.relevant <= state.found)


DISCOVERY_SOUNDNESS = claim(
    "rvl.only-relevant",
    "Bentov 4.1",
    "Phase 1 of RVL records only relevant variables.",
    neighbour=build_check(all_relevant_are_found),
)(build_check(targets.only_relevant))


@invariant
def irrelevant_flips_are_safe(target: Target, step: Step) -> bool:
    """Flipping an irrelevant variable causes no mistake."""
    return step.flipped in target.relevant or not step.mistaken


@invariant
def found_flips_are_safe(state: Any, step: Step) -> bool:
    """Flipping a variable that has been found causes no mistake."""
    return step.flipped not in state.found or not step.mistaken


MISTAKES = claim(
    "rvl.mistakes",
    "Bentov 4.3",
    "After the first trial, phase 1 makes a mistake exactly when the label changes, so never on "
    "the flip of an irrelevant variable; and it records the variable of every mistake.",
    neighbour=build_check(found_flips_are_safe),
)(build_check(rvl.mistake_iff_label_changes, irrelevant_flips_are_safe, rvl.records_every_change))


@invariant
def counters_follow_the_mistakes(state: Any, after: Any, step: Step) -> bool:
    """A discovery lowers `missing` and resets `idle`; any other mistake adds 1 to `idle`."""
    if after.found != state.found:
        return bool(after.missing == state.missing - 1 and after.idle == 0)
    return bool(after.missing == state.missing and after.idle == state.idle + step.mistaken)


@invariant
def budget_is_fixed(state: Any, after: Any) -> bool:
    """The budget never changes."""
    return bool(after.budget == state.budget)


@invariant
def every_mistake_discovers(state: Any, after: Any, step: Step) -> bool:
    """Every mistake finds a new variable."""
    assume(step.mistaken)
    return bool(after.found != state.found)


def _check_initial_counters() -> Outcome:
    """Check that on every path of the set-up each counter starts at its parameter, or at 0."""
    trace = proofs_of(get_discovery_learner()).trace
    expected = {**trace.parameters, "idle": expression_of(0)}
    if all(expected.items() <= fields.items() for _, fields in iter_paths(trace.set_up)):
        step = "By tracing: the set-up copies k and the budget, and `idle` starts at 0."
        return Outcome(Verdict.PROVED, UNIVERSAL_SCOPE, (step,))
    return Outcome(Verdict.UNKNOWN, "the set-up does not copy its parameters into its counters")


@exhaust_cases("the end of phase 1, for x1 with k <= 3")
def _check_phase_change() -> Faults:
    """Check when the whole learner, which is not traced, leaves phase 1 as x1 flips repeatedly."""
    for k in (1, 2, 3):
        learner = rvl.Rvl(k, k)
        expected = 1 if k == 1 else 1 + floor(rvl.alpha(k, learner.delta))
        for flips in range(expected + 1):
            learner.observe(flips % 2, flips % 2 == 1)
            if isinstance(learner.phase, rvl.LookupTable) != (flips == expected):
                yield {"k": k, "target": "x1", "flips of x1": flips, "due to end after": expected}
        yield None


@claim(
    "rvl.budget",
    "Bentov 4.2",
    "Given k and a budget, phase 1 ends exactly when it has found k variables or has made its "
    "budget of mistakes since the last discovery. So after the first trial it makes at most k "
    "budgets of mistakes.",
    neighbour=build_check(every_mistake_discovers),
)
def check_budget() -> Outcome:
    lemmas = rvl.stays_within_budget, rvl.ends_only_if_complete_or_exhausted
    check_counters = build_check(counters_follow_the_mistakes, budget_is_fixed, *lemmas)
    proof = all_of([check_counters(), _check_initial_counters()])
    return merge_test_outcome(proof, _check_phase_change())


@add_negative_control(missing_count=1)
@claim(
    "rvl.table",
    "Bentov 4.2",
    "If phase 1 found every relevant variable, each mistake of phase 2 permanently corrects one "
    "more table entry, so phase 2 makes at most 2^k mistakes.",
    recorded=Verdict.BOUNDED,
)
@exhaust_cases("every function of k <= 3 variables, partial table and point")
def check_table(*, missing_count: int = 0) -> Faults:
    n = 3
    for k in range(n + 1):
        variables = VariableSet((1 << k) - 1 >> missing_count)
        for table in range(1 << (1 << k)):
            target = Junta(n, tuple(range(k)), table)
            true_ones = {row for row in target.rows if target(row)}
            sizes = range(len(true_ones) + 1)
            reached = (set(ones) for size in sizes for ones in combinations(true_ones, size))
            for ones, point in product(reached, range(1 << n)):
                phase, label = rvl.LookupTable(variables), target(point)
                phase.ones = set(ones)
                mistake = phase.observe(point, label) != label
                is_sound = ones <= phase.ones <= true_ones and not phase.contradicted
                if is_sound and len(phase.ones) == len(ones) + mistake:
                    yield None
                else:
                    yield {"target": str(target), "ones": sorted(ones), "point": to_text(point, n)}
