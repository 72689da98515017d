"""Read-once monotone DNF. A learner's hypothesis is a table, interpreted as the OR of its rows."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.read_once import iter_monotone_targets, sample_monotone_target
from rwverify.points import iter_set_bits
from rwverify.target_classes.definition import Convergence, TargetClass, TargetFamily, TestPlan
from rwverify.vocabulary import Step, Table, Variable, VariableSet, assume, invariant, only
from rwverify.vocabulary.expressions import Sort
from rwverify.vocabulary.tracing import Shape


class Target:
    """A target in predicates: `terms[i]` is the term that contains i, empty if i is irrelevant."""

    def __init__(self, terms: Table) -> None:
        self.terms = terms

    def value(self, x: VariableSet) -> bool:
        return bool(self.terms.satisfied_by(x))


def to_record(target: Dnf) -> Target:
    term_of = {i: term.variables for term in target.terms for i in iter_set_bits(term.variables)}
    return Target(Table(term_of.get(i, 0) for i in range(target.n)))


def build_hypothesis(state: Any, n: int) -> Dnf:
    rows = dict.fromkeys(row.mask for row in state.hypothesis() if row)
    return Dnf(n, tuple(map(Term, rows)))


@invariant
def terms_are_disjoint(target: Any, i: Variable, j: Variable, k: Variable) -> bool:
    """Sharing a term is symmetric and transitive."""
    assume(j in target.terms[i])
    return i in target.terms[j] and (k not in target.terms[j] or k in target.terms[i])


@invariant
def labels_are_true(target: Any, step: Step) -> bool:
    """The teacher labels each point with the target's value."""
    return bool(
        step.last_label == target.value(step.previous) and step.label == target.value(step.x)
    )


@invariant
def superset(state: Any, target: Target, i: Variable) -> bool:
    """The row of every relevant variable contains its true term."""
    return bool(target.terms[i] <= state.hypothesis()[i])


@invariant
def never_grows(state: Any, after: Any) -> bool:
    """No row ever gains a variable."""
    return bool(after.hypothesis() <= state.hypothesis())


@invariant
def unchanged(state: Any, after: Any) -> bool:
    return bool(after.hypothesis() == state.hypothesis())


def is_finished(state: Any, target: Target, i: Variable) -> bool:
    row: VariableSet = state.hypothesis()[i]
    if target.terms[i]:
        return row == target.terms[i]
    # A row that contains a true term is redundant in the formula, so it may remain.
    return not row or target.value(row)


@invariant
def finished(state: Any, target: Target, i: Variable) -> bool:
    """Row i is the true term of i or, for an irrelevant variable, is redundant in the formula."""
    return is_finished(state, target, i)


def find_informative_point(state: Any, target: Target, i: Variable) -> VariableSet:
    """Return the true term of `i` as a point or, if `i` is irrelevant, its row with `i` set."""
    return target.terms[i] or state.hypothesis()[i] | only(i)


@invariant
def progress(state: Any, after: Any, target: Target, step: Step) -> bool:
    """While row i is not finished, setting i to 1 at its informative point shrinks a row."""
    i = step.flipped
    assume(not is_finished(state, target, i) and step.x == find_informative_point(state, target, i))
    return bool(after.hypothesis() != state.hypothesis())


@invariant
def equivalent(state: Any, target: Target, step: Step) -> bool:
    """The learned formula agrees with the target at every point."""
    return bool(state.hypothesis().satisfied_by(step.x)) == target.value(step.x)


def build_families(
    from_terms: Callable[[int, Sequence[Sequence[int]], Random], Dnf],
) -> tuple[TargetFamily, ...]:
    def build_sampler(widths: Callable[[int], list[int]]) -> Callable[[int, Random], Dnf]:
        def sample_target(n: int, random: Random) -> Dnf:
            order = iter(random.sample(range(n), n))
            return from_terms(n, [[next(order) for _ in range(w)] for w in widths(n)], random)

        return sample_target

    return (
        TargetFamily(
            name="or",
            target=build_sampler(lambda n: [1] * n),
            check_trials={5: 600, 8: 2_500, 11: 8_000},
            compare_trials={4: 500, 6: 2_000, 8: 6_000, 10: 20_000},
        ),
        TargetFamily(
            name="width 2",
            target=build_sampler(lambda n: [2] * (n // 2)),
            check_trials={6: 600, 12: 2_000, 24: 6_000},
            compare_trials={4: 500, 8: 2_000, 16: 8_000, 24: 24_000},
        ),
        TargetFamily(
            name="width 4",
            target=build_sampler(lambda n: [4] * (n // 4)),
            check_trials={12: 2_000, 32: 4_000, 68: 5_000},
            compare_trials={8: 2_000, 16: 5_000, 32: 12_000, 64: 40_000},
        ),
        TargetFamily(
            name="mixed widths",
            target=build_sampler(lambda n: [1] * (n // 4) + [2] * (n // 8) + [n // 4]),
            check_trials={8: 2_000, 16: 6_000},
            compare_trials={},
        ),
        TargetFamily(
            name="one variable",
            target=build_sampler(lambda _: [1]),
            check_trials={6: 600, 40: 2_000, 260: 4_000},
            compare_trials={4: 500, 8: 8_000, 32: 3_000, 64: 6_000},
        ),
    )


def from_terms(n: int, terms: Sequence[Sequence[int]], _: Random) -> Dnf:
    return Dnf.from_monotone_terms(n, terms)


def compute_mistake_limit(target: Dnf, _: tuple[int, ...]) -> int:
    """Return twice the cost of shrinking relevant rows and discarding variables one at a time."""
    return 200 + 2 * (target.variables.bit_count() + 1) * target.n


def compute_mean_bound(target: Dnf) -> float:
    """Return the bound on expected mistakes from the claim rom-dnf.mean-mistakes."""
    n = target.n
    harmonic = sum(1 / k for k in range(1, n + 1))
    return 2 + n * (n + 1) / 2 * (2 * n * harmonic + 17 * n + 2)


CLASS = TargetClass(
    name="rom-dnf",
    description="a read-once monotone DNF",
    why_outside=lambda structure: structure.why_not_read_once_monotone,
    all_targets=iter_monotone_targets,
    random_target=sample_monotone_target,
    shape=Shape(Target, {"terms": Sort.TABLE}),
    to_record=to_record,
    assumptions=(terms_are_disjoint, labels_are_true),
    goals=(superset,),
    convergence=Convergence(
        never_grows, unchanged, finished, progress, equivalent, find_informative_point
    ),
    hypothesis=build_hypothesis,
    test_plan=TestPlan(
        baseline="rom-dnf",
        families=build_families(from_terms),
        max_exhaustive_n=4,
        from_terms=from_terms,
        mistake_limit=compute_mistake_limit,
        bound=compute_mean_bound,
    ),
)
