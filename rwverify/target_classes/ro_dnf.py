"""Read-once DNF.

A learner's hypothesis is two tables, of positive and of negative literals, interpreted as the OR of
their rows. A row with both literals of a variable is unsatisfiable, and so is redundant.
"""

from collections.abc import Sequence
from random import Random
from typing import Any

from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.read_once import apply_negations, iter_signed_targets, sample_monotone_target
from rwverify.target_classes import rom_dnf
from rwverify.target_classes.definition import Convergence, TargetClass, TestPlan
from rwverify.target_classes.rom_dnf import labels_are_true, terms_are_disjoint
from rwverify.vocabulary import Step, Table, Variable, VariableSet, assume, invariant, only
from rwverify.vocabulary.expressions import Sort
from rwverify.vocabulary.tracing import Shape


class Target:
    """A target in predicates: `terms[i]` is the variables of i's term, empty if i is irrelevant."""

    def __init__(self, terms: Table, relevant: VariableSet, negated: VariableSet) -> None:
        self.terms = terms
        self.relevant = relevant
        self.negated = negated

    def value(self, x: VariableSet) -> bool:
        return bool(self.terms.satisfied_by(x ^ self.negated))

    def get_literals(self, i: Variable) -> tuple[VariableSet, VariableSet]:
        """Return the positive and the negative literals of the term that contains `i`."""
        return self.terms[i] - self.negated, self.terms[i] & self.negated


def to_record(target: Dnf) -> Target:
    negated = VariableSet(sum(term.negative for term in target.terms))
    return Target(rom_dnf.to_record(target).terms, VariableSet(target.variables), negated)


def sample_target(n: int, random: Random) -> Dnf:
    return apply_negations(sample_monotone_target(n, random), random.getrandbits(n))


def from_terms(n: int, terms: Sequence[Sequence[int]], random: Random) -> Dnf:
    return apply_negations(Dnf.from_monotone_terms(n, terms), random.getrandbits(n))


def get_row(state: Any, i: Variable) -> tuple[VariableSet, VariableSet]:
    """Return the positive and the negative literals of row `i` of the hypothesis."""
    positive, negative = state.hypothesis()
    return positive[i], negative[i]


def is_redundant(positive: VariableSet, negative: VariableSet) -> bool:
    return bool(positive & negative or not positive | negative)


def build_hypothesis(state: Any, n: int) -> Dnf:
    rows = dict.fromkeys(get_row(state, i) for i in range(n))
    return Dnf(n, tuple(Term(row[0].mask, row[1].mask) for row in rows if not is_redundant(*row)))


@invariant
def relevant_variables_have_terms(target: Any, i: Variable, j: Variable) -> bool:
    """The relevant variables are those in a term, and only they are negated."""
    if i in target.relevant:
        return i in target.terms[i]
    return j not in target.terms[i] and i not in target.negated


@invariant
def superset(state: Any, target: Target, i: Variable) -> bool:
    """The row of every relevant variable contains each literal of its true term."""
    positive, negative = get_row(state, i)
    true_positive, true_negative = target.get_literals(i)
    return true_positive <= positive and true_negative <= negative


@invariant
def never_grows(state: Any, after: Any) -> bool:
    """No row ever gains a literal."""
    old, new = state.hypothesis(), after.hypothesis()
    return bool(new[0] <= old[0] and new[1] <= old[1])


def is_finished(state: Any, target: Target, i: Variable) -> bool:
    positive, negative = get_row(state, i)
    if i in target.relevant:
        true_positive, true_negative = target.get_literals(i)
        return not (positive ^ true_positive) | (negative ^ true_negative)
    return is_redundant(positive, negative)


@invariant
def finished(state: Any, target: Target, i: Variable) -> bool:
    """Row i is the true term of i or, for an irrelevant variable, is empty or contradictory."""
    return is_finished(state, target, i)


def find_informative_point(state: Any, target: Target, i: Variable) -> VariableSet:
    """Return a point at which only i's term is true, and row i's irrelevant literals are false."""
    return (target.terms[i] ^ target.negated) | (get_row(state, i)[1] - target.relevant)


def is_updatable(state: Any, target: Target, i: Variable) -> bool:
    """Return whether a row has `i` wrongly signed, or row `i` is unfinished with no wrong sign.

    While any row is unfinished, this holds for some variable.
    """
    positive, negative = state.hypothesis()
    negated, unnegated = target.negated, target.relevant - target.negated
    if positive.rows_meeting(only(i) & negated) | negative.rows_meeting(only(i) & unnegated):
        return True
    return not (positive[i] & negated | negative[i] & unnegated or is_finished(state, target, i))


@invariant
def progress(state: Any, after: Any, target: Target, step: Step) -> bool:
    """Flipping an updatable variable into its informative point shrinks a row."""
    i = step.flipped
    assume(step.x == find_informative_point(state, target, i) and is_updatable(state, target, i))
    return bool(after.hypothesis() != state.hypothesis())


@invariant
def equivalent(state: Any, target: Target, step: Step) -> bool:
    """The learned formula agrees with the target at every point."""
    positive, negative = state.hypothesis()
    return bool(positive.satisfied_by(step.x, negated=negative)) == target.value(step.x)


CLASS = TargetClass(
    name="ro-dnf",
    description="a read-once DNF",
    why_outside=lambda structure: structure.why_not_read_once,
    all_targets=iter_signed_targets,
    random_target=sample_target,
    shape=Shape(Target, {"terms": Sort.TABLE, "relevant": Sort.SET, "negated": Sort.SET}),
    to_record=to_record,
    assumptions=(terms_are_disjoint, relevant_variables_have_terms, labels_are_true),
    goals=(superset,),
    convergence=Convergence(
        never_grows, rom_dnf.unchanged, finished, progress, equivalent, find_informative_point
    ),
    hypothesis=build_hypothesis,
    test_plan=TestPlan(
        baseline="ro-dnf",
        families=rom_dnf.build_families(from_terms),
        max_exhaustive_n=3,
        from_terms=from_terms,
        mistake_limit=rom_dnf.compute_mistake_limit,
        bound=lambda target: 23.0 * target.n**5,  # The claim ro-dnf.mean-mistakes.
    ),
)
