"""The tests that a witness can hold. Any learner can take one, and a correct learner passes it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from math import inf
from typing import Any, ClassVar, NamedTuple, Self

from rwverify.engines.scenario_runner import Failure, ProtocolError, run_isolated, run_scenario
from rwverify.engines.scenarios import Scenario
from rwverify.runtime.discovery import LearnerFactory, find_vocabulary_part
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.metering import WorkMeter
from rwverify.target_classes.definition import TargetClass
lazy from rwverify.engines.induction.concrete_runs import Assertion, ConcreteRuns

_MAX_STREAK_FACTOR = 20
_REPORTED_MISTAKE_COUNT = 3


class RunBudgetError(Exception):
    """A run's work budget ended before the learner had converged or reached its mistake limit."""


@dataclass(frozen=True, kw_only=True)
class FailureTest:
    """Passes if the learner keeps to the protocol on `scenario`, with `run_count` successive seeds.

    Other instances run `other_scenarios` beforehand or, if `is_interleaved`, in alternation.
    """

    kind: ClassVar[str] = "protocol"

    class_name: str
    scenario: Scenario
    run_count: int = 1
    other_scenarios: tuple[Scenario, ...] = ()
    is_interleaved: bool = False

    def run_on(self, source: LearnerSource, **options: Any) -> Failure | None:
        """Run the test in a worker, with these WorkerOptions."""
        return self.measure_on(source, **options)[0]

    def measure_on(self, source: LearnerSource, **options: Any) -> tuple[Failure | None, int]:
        """Run the test in a worker. Return its failure, and the number of lines that it ran."""
        try:
            return run_isolated(source, self._measure_failure, **options)
        except ProtocolError as error:
            return error.failure, 0

    def find_failure(self, factory: LearnerFactory, meter: WorkMeter) -> Failure | None:
        """Run the test in this process. A protocol violation raises ProtocolError."""
        for scenario in self.scenario.list_runs(self.run_count):
            deque(meter.measure_trials(self.run_trials(factory, scenario)), maxlen=0)
        return None

    def run_trials(self, factory: LearnerFactory, scenario: Scenario) -> Iterator[bool]:
        """Return whether each trial of `scenario` is a mistake, given the other instances."""
        if self.is_interleaved:
            trials, others = run_scenario(factory, scenario), self._cycle_others(factory)
            return (is_mistake for _, is_mistake in zip(others, trials, strict=False))
        for other in self.other_scenarios:
            deque(run_scenario(factory, other), maxlen=0)
        return run_scenario(factory, scenario)

    def _measure_failure(self, factory: LearnerFactory) -> tuple[Failure | None, int]:
        meter = WorkMeter()
        try:
            return self.find_failure(factory, meter), meter.line_count
        except ProtocolError as error:
            return error.failure, meter.line_count

    def _cycle_others(self, factory: LearnerFactory) -> Iterator[object]:
        while True:
            yield None
            for other in self.other_scenarios:
                yield from run_scenario(factory, other)


@dataclass(frozen=True, kw_only=True)
class SharedStateTest(FailureTest):
    """Passes if the other instances change no prediction. A randomized learner passes."""

    kind = "shared-state"

    def measure_on(self, source: LearnerSource, **options: Any) -> tuple[Failure | None, int]:
        failure, line_count = super().measure_on(source, **options)
        is_explained = source.is_randomized and failure and not failure.violation
        return None if is_explained else failure, line_count

    def find_failure(self, factory: LearnerFactory, meter: WorkMeter) -> Failure | None:
        alone = list(meter.measure_trials(run_scenario(factory, self.scenario)))
        pairs = zip(alone, self.run_trials(factory, self.scenario), strict=True)
        trial = next((k for k, (first, second) in enumerate(pairs, 1) if first != second), None)
        if trial is None:
            return None
        other = "runs alongside" if self.is_interleaved else "has run before"
        message = (
            f"instances share state: trial {trial} is predicted differently if another {other}"
        )
        return Failure(message, self.scenario, (trial,))


class SuffixResult(NamedTuple):
    """`trial_count` and `last_mistakes`, which are trial numbers, include the prefix."""

    has_converged: bool
    trial_count: int
    last_mistakes: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class ConvergenceTest(FailureTest):
    """Fails if `failure_limit` runs make `mistake_limit` mistakes on the suffix before converging.

    A run has converged after `min_streak` + t consecutive correct predictions, where t is the
    suffix's trial of the last mistake; at most 20 `min_streak`. `cycle` only illustrates the fault.
    """

    kind = "endless-mistakes"

    min_streak: int
    mistake_limit: int
    failure_limit: int = 1
    cycle: tuple[int, ...] = ()

    @classmethod
    def for_scenario(
        cls, scenario: Scenario, target_class: TargetClass, min_streak: int, **fields: Any
    ) -> Self:
        limit = target_class.test_plan.mistake_limit(scenario.target, scenario.parameters)
        fields |= {"min_streak": min_streak, "mistake_limit": limit}
        return cls(class_name=target_class.name, scenario=scenario, **fields)

    def find_failure(self, factory: LearnerFactory, meter: WorkMeter) -> Failure | None:
        failure_count = 0
        for run, scenario in enumerate(self.scenario.list_runs(self.run_count), 1):
            result = self.run_suffix(factory, scenario, meter)
            failure_count += not result.has_converged
            if failure_count == self.failure_limit:
                message = f"does not converge: {self.mistake_limit:,} mistakes"
                if failure_count > 1:
                    message += f", on {failure_count} of {run} uniform walks"
                else:
                    message += f" in {result.trial_count - len(scenario.prefix):,} random trials"
                return Failure(message, scenario, result.last_mistakes)
        return None

    def run_suffix(
        self,
        factory: LearnerFactory,
        scenario: Scenario,
        meter: WorkMeter,
        max_seconds: float = inf,
    ) -> SuffixResult:
        """Raise RunBudgetError if mistakes continue for `max_seconds` on `meter`."""
        offset, mistakes, end, deadline = len(scenario.prefix), 0, self.min_streak, inf
        last_mistakes: deque[int] = deque(maxlen=_REPORTED_MISTAKE_COUNT)
        trials = islice(meter.measure_trials(self.run_trials(factory, scenario)), offset, None)
        for trial, is_mistake in enumerate(trials, 1):
            if is_mistake:
                deadline = min(deadline, meter.seconds + max_seconds)
                if meter.seconds > deadline:
                    raise RunBudgetError(f"{mistakes:,} mistakes at n = {scenario.n}")
                mistakes += 1
                last_mistakes.append(offset + trial)
                end = trial + min(self.min_streak + trial, _MAX_STREAK_FACTOR * self.min_streak)
            if trial >= end or mistakes >= self.mistake_limit:
                break
        return SuffixResult(mistakes < self.mistake_limit, offset + trial, tuple(last_mistakes))


@dataclass(frozen=True, kw_only=True)
class GoalTest(ConvergenceTest):
    """Passes if the prefix keeps `goal`. A learner outside the vocabulary must converge instead."""

    kind = "broken-goal"

    goal: str

    def find_failure(self, factory: LearnerFactory, meter: WorkMeter) -> Failure | None:
        part = find_vocabulary_part(factory)
        if part is None or part.learns != self.class_name:
            return super().find_failure(factory, meter)
        scenario, runs = replace(self.scenario, suffix=None), ConcreteRuns(part)
        deque(run_scenario(factory, scenario), maxlen=0)
        target = runs.targets.test_plan.from_formula(scenario.target)
        goal = Assertion(next(goal for goal in runs.targets.goals if goal.name == self.goal))
        violation = runs.find_first_violation(
            goal, target, runs.replay_walk(target, scenario.prefix)
        )
        if violation is None:
            return None
        message = f"the goal {self.goal} fails: {violation.to_witness()['false']}"
        return Failure(message, scenario, (len(violation.walk),))


@dataclass(frozen=True, kw_only=True)
class CostTest(FailureTest):
    """Passes with at most `threshold` mistakes in total, over `trial_count` trials of each run."""

    kind = "cost"

    trial_count: int
    threshold: int

    def find_failure(self, factory: LearnerFactory, meter: WorkMeter) -> Failure | None:
        total = 0
        for scenario in self.scenario.list_runs(self.run_count):
            trials = enumerate(islice(self.run_trials(factory, scenario), self.trial_count), 1)
            mistakes = [trial for trial, is_mistake in trials if is_mistake]
            total += len(mistakes)
        if total <= self.threshold:
            return None
        message = (
            f"{total:,} mistakes on {self.run_count} walks of {self.trial_count:,} trials, "
            f"where {self.threshold:,} are allowed"
        )
        return Failure(message, scenario, tuple(mistakes[-_REPORTED_MISTAKE_COUNT:]))


@dataclass(frozen=True)
class Counterexample:
    """A test that the learner has failed once. `history` is what earlier instances ran.

    `proof` is set if exhaustive search has shown that the learner does not converge. `longer` runs
    past the failing trial, since the trial of a RecursionError depends on the caller's stack.
    """

    test: FailureTest
    history: tuple[Scenario, ...] = ()
    failure: Failure | None = None
    proof: str | None = None
    longer: Scenario | None = None

    @classmethod
    def from_violation(cls, failure: Failure, class_name: str, *history: Scenario) -> Self:
        return cls(FailureTest(class_name=class_name, scenario=failure.scenario), history, failure)


TESTS_BY_KIND = {
    each.kind: each for each in (FailureTest, SharedStateTest, ConvergenceTest, GoalTest, CostTest)
}
