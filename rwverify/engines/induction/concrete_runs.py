"""Checks of predicates and traces against concrete runs of the learner's source."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from random import Random
from typing import Any, NamedTuple

from rwverify.concepts.concept import Concept
from rwverify.engines.shrinking import Shrinker
from rwverify.engines.state_search import LearnerMachine, StateSearch
from rwverify.engines.steering import iter_steered_walk
from rwverify.online import Trial
from rwverify.runtime.adapter import LearnerAdapter
from rwverify.target_classes import get_target_class
from rwverify.verdicts import Witness
from rwverify.vocabulary import Step, VariableSet
from rwverify.vocabulary.expressions import evaluate_fields, find_leaf
from rwverify.vocabulary.harness import VocabularyLearner, copy_record
from rwverify.vocabulary.predicates import Predicate
from rwverify.vocabulary.tracing import STEP, Trace
from rwverify.vocabulary.values import create_full_set
from rwverify.walks import Walk

EXHAUSTIVE_SIZES = (1, 2, 3)
SAMPLED_SIZES = (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16)
_MAX_TRANSITIONS = 2_000  # Per target: a counter can make the state space infinite.
_RUNS_PER_SIZE = 12
_MAX_SHRINK_ATTEMPTS = 2_000


class TrialRecord(NamedTuple):
    """One concrete trial. `step` is None at the first point and at a repeated one."""

    trial: Trial
    line: int | None
    state: Any
    after: Any
    step: Step | None

    def to_row(self, n: int) -> Witness:
        return {**self.trial.to_row(n), "line": self.line}

    def describe_failure(self, predicate: Predicate, variables: dict[str, str]) -> Witness:
        bindings = "".join(f" {name} = {variable}" for name, variable in variables.items())
        statement = predicate.description + (f" At{bindings}." if bindings else "")
        before, after = describe_fields(self.state), describe_fields(self.after)
        return {"before": before, "after": after, "false": statement}


type SampledRun = tuple[Concept, list[TrialRecord]]


@dataclass(frozen=True)
class Assertion:
    """A predicate, restricted to the states that satisfy every predicate in `given`."""

    predicate: Predicate
    given: tuple[Predicate, ...] = ()

    def find_violation(self, record: TrialRecord, target: Any, n: int) -> dict[str, str] | None:
        """Return variables that falsify the predicate on this trial or its post-state, or None."""
        if self.predicate.is_step_predicate and record.step is None:
            return None
        state = record.state if self.predicate.is_step_predicate else record.after
        roles = {"state": state, "after": record.after, "step": record.step}
        roles |= {"target": target, "variables": create_full_set(n)}
        found = self.predicate.find_violation(roles)
        is_excluded = found is None or any(p.find_violation(roles) is not None for p in self.given)
        return None if is_excluded else found


@dataclass(frozen=True)
class Violation:
    """A concrete walk whose last trial violates a predicate."""

    predicate: Predicate
    target: Concept
    records: tuple[TrialRecord, ...]
    variables: dict[str, str]

    @property
    def walk(self) -> list[int]:
        return [record.trial.point for record in self.records]

    def to_witness(self) -> Witness:
        n = self.target.n
        rows = [record.to_row(n) for record in self.records]
        failure = self.records[-1].describe_failure(self.predicate, self.variables)
        return {"n": n, "target": str(self.target), "walk": rows, **failure}


def describe_fields(record: Any) -> Witness:
    return {name: repr(value) for name, value in vars(record).items()}


def record_trial(adapter: LearnerAdapter, point: int, label: bool) -> TrialRecord:
    """Run one trial of a vocabulary learner, and record all that a predicate can read."""
    learner = adapter.learner
    before, previous, last_label = copy_record(learner.state), learner.point, learner.label
    prediction = adapter.run_trial(point, label)
    step = None
    if previous is not None and previous != point:
        edge = VariableSet(previous), VariableSet(point), (point ^ previous).bit_length() - 1
        step = Step(*edge, last_label, label, prediction)
    trial = Trial(point, int(prediction), int(label))
    return TrialRecord(trial, learner.line, before, copy_record(learner.state), step)


class ConcreteRuns:
    def __init__(self, learner: VocabularyLearner) -> None:
        self.learner, self.targets = learner, get_target_class(learner.learns)

    def create_learner(self, target: Concept) -> LearnerAdapter:
        parameters = self.targets.parameters(target)
        return LearnerAdapter.create_instance(self.learner, target.n, *parameters)

    def replay_walk(self, target: Concept, walk: Iterable[int]) -> Iterator[TrialRecord]:
        learner = self.create_learner(target)
        return (record_trial(learner, point, target(point)) for point in walk)

    def iter_samples(self, sizes: Iterable[int], run_count: int) -> Iterator[SampledRun]:
        """Yield runs of a uniform walk, a steered one if the class has it, and a uniform one."""
        random = Random(0)
        for n in sizes:
            for _ in range(run_count):
                target = self.targets.random_target(n, random)
                yield target, list(self._iter_mixed_run(target, random))

    def _iter_mixed_run(self, target: Concept, random: Random) -> Iterator[TrialRecord]:
        n, learner = target.n, (adapter := self.create_learner(target)).learner

        def get_start() -> int:
            return random.getrandbits(n) if learner.point is None else learner.point

        def iter_uniform(length: int) -> Iterator[int]:
            seed = random.getrandbits(32)
            yield from islice(Walk.UNIFORM.points(n, seed=seed, start=get_start()), length)

        def iter_steered() -> Iterator[int]:
            if self.targets.convergence:
                walk = iter_steered_walk(learner, target, self.targets, start=get_start())
                yield from islice(walk, 8 * n * n)

        prefix = iter_uniform(random.randint(1, 12 * n))
        for point in chain(prefix, iter_steered(), iter_uniform(6 * n)):
            yield record_trial(adapter, point, target(point))

    def find_first_violation(
        self, assertion: Assertion, target: Concept, records: Iterable[TrialRecord]
    ) -> Violation | None:
        target_record = self.targets.to_record(target)
        seen: list[TrialRecord] = []
        for record in records:
            is_new_state = not seen or vars(record.after) != vars(record.state)
            seen.append(record)
            if is_new_state or assertion.predicate.is_step_predicate:
                found = assertion.find_violation(record, target_record, target.n)
                if found is not None:
                    return Violation(assertion.predicate, target, tuple(seen), found)
        return None

    def search_exhaustively(self, assertion: Assertion) -> Violation | None:
        """Return a shortest violating walk on a smallest target. Requires a traceable learner."""
        for target in chain.from_iterable(map(self.targets.all_targets, EXHAUSTIVE_SIZES)):
            machine = LearnerMachine(self.create_learner(target))
            target_record = self.targets.to_record(target)
            search = StateSearch(machine, target, range(1 << target.n), repeats=False)
            for source, (_, point), _, label in islice(search, _MAX_TRANSITIONS):
                machine.adapter.restore_state(source.memory if source else machine.start)
                record = record_trial(machine.adapter, point, bool(label))
                if assertion.find_violation(record, target_record, target.n) is not None:
                    return self._check_walk(assertion, target, search.build_latest_walk())
        return None

    def search_samples(self, assertion: Assertion) -> Violation | None:
        for target, records in self.iter_samples(SAMPLED_SIZES, _RUNS_PER_SIZE):
            if violation := self.find_first_violation(assertion, target, records):
                return self._shrink_violation(assertion, violation)
        return None

    def _shrink_violation(self, assertion: Assertion, found: Violation) -> Violation | None:
        def test_walk(walk: Sequence[int]) -> tuple[bool, int]:
            return self._check_walk(assertion, found.target, walk) is not None, 1

        shrinker = Shrinker(tuple(found.walk), test_walk, _MAX_SHRINK_ATTEMPTS)
        shrinker.shorten_walk(lambda walk: walk, lambda _, walk: walk)
        return self._check_walk(assertion, found.target, shrinker.best)

    def _check_walk(
        self, assertion: Assertion, target: Concept, walk: Iterable[int]
    ) -> Violation | None:
        return self.find_first_violation(assertion, target, self.replay_walk(target, walk))

    def matches_trace(self, trace: Trace, target: Concept, records: list[TrialRecord]) -> bool:
        """Return whether `trace` gives the initial state, predictions and states in `records`."""
        defaults = vars(trace.learner.definition)["__init__"].__defaults__ or ()
        names = [f"parameter.{name}" for name in trace.parameters]
        inputs: dict[str, Any] = dict(zip(reversed(names), reversed(defaults), strict=False))
        inputs |= zip(names, self.targets.parameters(target), strict=False)
        inputs["variables"] = create_full_set(target.n)
        if vars(records[0].state) != evaluate_fields(find_leaf(trace.set_up, inputs), inputs):
            return False
        for record in records:
            if record.step is not None:
                inputs = {f"state.{name}": value for name, value in vars(record.state).items()}
                inputs |= {f"step.{name}": getattr(record.step, name) for name in STEP}
                ending = find_leaf(trace.trial, inputs)
                expected = vars(record.state) | evaluate_fields(ending.changes, inputs)
                if (record.step.prediction, vars(record.after)) != (ending.prediction, expected):
                    return False
        return True
