"""`TargetClass`: the definition of a concept class that the engines consume."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from rwverify.concepts.concept import Concept
from rwverify.concepts.dnf import Dnf
from rwverify.concepts.structure import Structure
from rwverify.vocabulary import Variable, VariableSet
from rwverify.vocabulary.predicates import Predicate
from rwverify.vocabulary.tracing import Shape


@dataclass(frozen=True)
class Convergence:
    """Predicates that prove that identification is always reachable.

    A hypothesis that `never_grows` changes finitely often. While some variable is not `finished`,
    an edge changes it (`progress`). Once all are, it is `equivalent` to the target.
    """

    never_grows: Predicate
    unchanged: Predicate
    finished: Predicate
    progress: Predicate
    equivalent: Predicate
    # (state, target, i) -> end point of the `progress` edge. It may read only state.hypothesis().
    informative_point: Callable[[Any, Any, Variable], VariableSet]


@dataclass(frozen=True, kw_only=True)
class TargetFamily:
    """A generator of hard targets for each n. The mappings give the trial count for each n."""

    name: str
    target: Callable[[int, Random], Concept]
    check_trials: Mapping[int, int]
    compare_trials: Mapping[int, int]


@dataclass(frozen=True, kw_only=True)
class TestPlan:
    """The baseline, targets and limits that `check` and `compare` use for a target class."""

    baseline: str
    families: tuple[TargetFamily, ...]
    # Every target is analysed up to this n.
    max_exhaustive_n: int
    # (n, groups of variables, random) -> a target in the class with approximately these terms.
    from_terms: Callable[[int, Sequence[Sequence[int]], Random], Concept]
    # (formula, parameters) -> more mistakes than any correct learner makes on one random walk.
    mistake_limit: Callable[[Dnf, tuple[int, ...]], int]
    # target -> the built-in learner's mistake bound, as established by the audit.
    bound: Callable[[Any], float] | None = None
    # Converts a formula to the class's representation of a target.
    from_formula: Callable[[Dnf], Concept] = lambda formula: formula
    # The allowed probability of not converging on a uniform walk, and the targets that maximise it.
    failure_rate: float = 0.0
    worst_case_targets: tuple[Concept, ...] = ()


@dataclass(frozen=True, kw_only=True)
class TargetClass:
    name: str
    # A noun phrase for one target, and the reason why a function is not one (None if it is).
    description: str
    why_outside: Callable[[Structure], str | None] = lambda _: None

    # Enumerator and sampler of the targets.
    all_targets: Callable[[int], Iterable[Concept]]
    random_target: Callable[[int, Random], Concept]
    # target -> the learner's constructor arguments after n.
    parameters: Callable[[Any], tuple[int, ...]] = lambda _: ()

    # The record that represents a target in predicates, and the axioms on it and on its labels.
    shape: Shape
    to_record: Callable[[Any], Any]
    assumptions: tuple[Predicate, ...]

    # The invariants required of every vocabulary learner, regardless of what its file declares.
    goals: tuple[Predicate, ...]
    convergence: Convergence | None = None
    # (state, n) -> the current hypothesis of a vocabulary learner, as a concept.
    hypothesis: Callable[[Any, int], Concept] | None = None

    # Applies to every learner of the class, in the vocabulary or not.
    test_plan: TestPlan
