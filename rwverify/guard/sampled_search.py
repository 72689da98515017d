"""Runs a learner on a group of generated scenarios, until one shows a fault."""

from collections import deque
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from random import Random

from rwverify.engines.scenario_runner import Failure, ProtocolError, run_isolated, run_scenario
from rwverify.engines.scenarios import Scenario
from rwverify.guard.failure_tests import ConvergenceTest, Counterexample, RunBudgetError
from rwverify.guard.scenario_generator import ScenarioGenerator, ScenarioGroup
from rwverify.guard.sequential_test import SequentialTest
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.metering import WorkLimitError, WorkMeter
from rwverify.runtime.protocol import FailureKind
from rwverify.target_classes import get_target_class

# In the nominal seconds of a WorkMeter.
MAX_GROUP_SECONDS = 4.0
MAX_RUN_SECONDS = 10.0  # Rare mistakes could take hours to reach a large mistake limit.
MAX_REQUIRED_N = 270  # Up to here a learner must keep to the time and memory limits.
_LARGE_STRIDE = 23
_SUBCUBE_MISTAKE_LIMIT = 60
_MAX_RATE_RUN_COUNT = 500
_MAX_RATE_TEST_COUNT = 10
_MIN_CONFIRMING_STREAK = 1_000


@dataclass
class Coverage:
    """`abandoned_run` describes a run that reached MAX_RUN_SECONDS without converging."""

    run_count: int = 0
    trial_count: int = 0
    max_n: int = 0
    is_truncated: bool = False
    abandoned_run: str | None = None
    counterexample: Counterexample | None = None


@dataclass(frozen=True)
class SampledSearch:
    """A task. Unless it `checks_convergence`, it looks only for protocol violations.

    If it `is_large`, n may be more than a correct learner can afford. It then stops within a run
    at its work limit, and a timeout or the memory limit ends it without a counterexample.
    """

    source: LearnerSource
    class_name: str
    group: ScenarioGroup
    seed: str
    checks_convergence: bool
    max_group_seconds: float = MAX_GROUP_SECONDS
    max_run_seconds: float = MAX_RUN_SECONDS
    is_large: bool = False

    def __call__(self) -> Coverage:
        try:
            return run_isolated(self.source, partial(_search_group, self))
        except ProtocolError as error:
            if self.is_unaffordable(error.failure):
                return Coverage(is_truncated=True)
            counterexample = Counterexample.from_violation(error.failure, self.class_name)
            return Coverage(counterexample=counterexample)

    def is_unaffordable(self, failure: Failure) -> bool:
        is_resource = failure.violation in (FailureKind.TIMEOUT, FailureKind.OUT_OF_MEMORY)
        return self.is_large and is_resource and failure.scenario.n > MAX_REQUIRED_N


def _search_group(search: SampledSearch, factory: LearnerFactory) -> Coverage:
    runner, coverage = _TestRunner(search, factory), Coverage()
    generator = ScenarioGenerator(get_target_class(search.class_name), Random(search.seed))
    for test in search.group(generator):
        if runner.meter.seconds > search.max_group_seconds:
            coverage.is_truncated = True
            break
        earlier_count = len(runner.history)
        try:
            if failed := runner.find_failed_test(test):
                coverage.counterexample = Counterexample(failed, runner.list_history(earlier_count))
        except WorkLimitError:
            coverage.is_truncated = True
            break
        except RunBudgetError as error:
            coverage.abandoned_run = str(error)
        except ProtocolError as error:
            if search.is_unaffordable(error.failure):
                coverage.is_truncated = True
                break
            history = runner.list_history(len(runner.history))
            found = Counterexample.from_violation(error.failure, test.class_name, *history)
            longer = test.scenario.truncate_walk(2 * len(error.failure.scenario.prefix))
            coverage.counterexample = replace(found, longer=longer)
        coverage.max_n = max(coverage.max_n, test.scenario.n)
        if coverage.counterexample:
            break
    trial_count = sum(count for _, count in runner.history)
    return replace(coverage, run_count=len(runner.history), trial_count=trial_count)


class _TestRunner:
    def __init__(self, search: SampledSearch, factory: LearnerFactory) -> None:
        self._search, self._factory, self.meter = search, factory, WorkMeter()
        if search.is_large:  # A trial may be slow, so the limit is tested more often.
            self.meter = WorkMeter(_LARGE_STRIDE, search.max_group_seconds)
        self._failure_rate = get_target_class(search.class_name).test_plan.failure_rate
        self.history: list[tuple[Scenario, int]] = []
        self._rate_test_count = 0

    def list_history(self, run_count: int) -> tuple[Scenario, ...]:
        return tuple(scenario.truncate_walk(count) for scenario, count in self.history[:run_count])

    def find_failed_test(self, test: ConvergenceTest) -> ConvergenceTest | None:
        scenario = test.scenario
        if not self._search.checks_convergence or (self._failure_rate and scenario.prefix):
            trial_count = len(scenario.prefix) + 2 * min(test.min_streak, 60_000)
            trials = self.meter.measure_trials(run_scenario(self._factory, scenario))
            deque(islice(trials, trial_count), maxlen=0)
            self.history.append((scenario, trial_count))
            return None
        if scenario.frozen_variables:
            return self._examine_subcube(test)
        if self._has_converged(test):
            return None
        if self._failure_rate:
            return self._test_failure_rate(test)
        return replace(test, min_streak=max(test.min_streak, _MIN_CONFIRMING_STREAK))

    def _has_converged(self, test: ConvergenceTest) -> bool:
        max_seconds = self._search.max_run_seconds
        result = test.run_suffix(self._factory, test.scenario, self.meter, max_seconds)
        self.history.append((test.scenario, result.trial_count))
        return result.has_converged

    def _examine_subcube(self, test: ConvergenceTest) -> ConvergenceTest | None:
        """A correct learner need not converge in a subcube, so continue from there in the cube."""
        if self._has_converged(replace(test, mistake_limit=_SUBCUBE_MISTAKE_LIMIT)):
            return None
        if self._search.is_large:  # A fault is now likely, and worth a whole run.
            self.meter = WorkMeter()
        scenario, trial_count = self.history[-1]
        scenario = replace(scenario.truncate_walk(trial_count), suffix=scenario.suffix)
        return self.find_failed_test(
            replace(test, scenario=scenario, min_streak=_MIN_CONFIRMING_STREAK)
        )

    def _test_failure_rate(self, test: ConvergenceTest) -> ConvergenceTest | None:
        """One failure is allowed, so try new seeds until the sequential test decides."""
        self._rate_test_count += 1
        if self._rate_test_count > _MAX_RATE_TEST_COUNT:
            return None
        scenario = replace(test.scenario, seed=test.scenario.seed + 1)
        rate_test = SequentialTest(self._failure_rate, (0.07, 0.9), 4 * _MAX_RATE_TEST_COUNT)
        for run in scenario.list_runs(_MAX_RATE_RUN_COUNT):
            rate_test.add_sample(not self._has_converged(replace(test, scenario=run)))
            if rate_test.is_rejected:
                runs, failures = rate_test.sample_count, rate_test.event_count
                return replace(test, scenario=scenario, run_count=runs, failure_limit=failures)
            if rate_test.is_accepted:
                break
        return None
