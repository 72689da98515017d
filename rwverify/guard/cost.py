"""Tests whether a learner makes more than `tolerance` times the mistakes of a baseline."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import floor
from typing import Any

from rwverify.comparison.exact_costs import (
    compute_expectations,
    format_differences,
    list_differences,
)
from rwverify.comparison.paired_runs import Workload, count_mistakes, estimate_trial_seconds
from rwverify.engines.scenario_runner import ProtocolError
from rwverify.errors import InputError
from rwverify.guard.confirmation import confirm_counterexample
from rwverify.guard.failure_tests import CostTest, Counterexample
from rwverify.guard.sequential_test import FALSE_POSITIVE_NOTE, SequentialTest
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.scheduling import Scheduler
from rwverify.target_classes import get_target_class
from rwverify.verdicts import Outcome, Verdict

BATCH_WALK_COUNT = 4
MAX_RETEST_COUNT = 3
_MAX_BATCH_COUNT = 60
_MAX_BATCH_SECONDS = 3  # In the nominal seconds of a WorkMeter.
_RETEST_FRACTION = 0.8  # Of the tolerance.


@dataclass
class Score:
    """The total mistakes of both learners on a workload."""

    workload: Workload
    run_count: int = 0
    mistakes: int = 0
    baseline_mistakes: int = 0
    counterexample: Counterexample | None = None

    @property
    def ratio(self) -> float:
        return self.mistakes / max(1, self.baseline_mistakes)

    def __str__(self) -> str:
        return (
            f"{self.ratio:.2f} times on '{self.workload.family}' at n = {self.workload.scenario.n} "
            f"({self.mistakes / self.run_count:.1f} mistakes a walk against "
            f"{self.baseline_mistakes / self.run_count:.1f})"
        )


@dataclass(frozen=True)
class CostComparison:
    learner: LearnerSource
    baseline: LearnerSource
    class_name: str
    tolerance: float

    def compare_costs(self, scheduler: Scheduler, seed: int) -> Outcome:
        """Screen every hard target of the class, and then retest those with the worst ratios."""
        target_class = get_target_class(self.class_name)
        workloads = [
            Workload.from_family(target_class, family, n, trial_count, seed)
            for family in target_class.test_plan.families
            for n, trial_count in family.check_trials.items()
        ]
        pair = self.learner, self.baseline
        tasks: list[Any] = [partial(compute_expectations, each, self.class_name) for each in pair]
        tasks += [partial(self._screen_workload, workload) for workload in workloads]
        own, other, *scores = scheduler.run_tasks(tasks)
        obstacles = dict.fromkeys(filter(None, (own.incomplete_reason, other.incomplete_reason)))
        steps = [f"Exact expected mistakes are incomplete: {obstacle}." for obstacle in obstacles]
        if differences := list_differences(target_class, own, other):
            steps.insert(0, format_differences(differences, self.baseline.name))
        if shortened := sum(not k.run_count or k.workload not in workloads for k in scores):
            steps.append(f"The learner is slow: {shortened} targets got shorter walks, or none.")
        scores = [score for score in scores if score.run_count or score.counterexample]
        if 2 * len(scores) < len(workloads):
            return Outcome(Verdict.UNKNOWN, "too slow to measure on most targets", tuple(steps))
        if not any(score.counterexample for score in scores):
            retests = [partial(self._run_sign_test, each) for each in self._select_retests(scores)]
            scores += scheduler.run_tasks(retests, until=lambda score: score.counterexample)
        return self._build_outcome(list({k.workload: k for k in scores}.values()), tuple(steps))

    def _build_outcome(self, scores: list[Score], steps: tuple[str, ...]) -> Outcome:
        limit = f"{self.tolerance:g} times the mistakes of {self.baseline.name}"
        for score in scores:
            if score.counterexample:
                outcome = confirm_counterexample(score.counterexample, self.learner)
                if not score.run_count or outcome.verdict is not Verdict.REFUTED:
                    return outcome
                scope = f"more than {limit}: {score}{FALSE_POSITIVE_NOTE}"
                return replace(outcome, scope=scope, steps=steps)
        worst = max(scores, key=lambda score: score.ratio)
        relation = "within" if worst.ratio <= self.tolerance else "not significantly above"
        scope = (
            f"{relation} {limit} on {len(scores)} hard targets, {BATCH_WALK_COUNT} walks or more "
            f"each; at worst {worst}{FALSE_POSITIVE_NOTE}"
        )
        return Outcome(Verdict.SAMPLED, scope, steps)

    def _screen_workload(self, workload: Workload) -> Score:
        """Run one batch. A slow learner gets shorter walks, or none if those are too slow too."""
        with suppress(ProtocolError):  # The batch raises it again.
            pair = self.learner, self.baseline
            seconds = max(estimate_trial_seconds(each, workload) for each in pair)
            lengths = (workload.trial_count // divisor for divisor in (1, 2, 4))
            affordable = [k for k in lengths if BATCH_WALK_COUNT * k * seconds < _MAX_BATCH_SECONDS]
            if not affordable:
                return Score(workload)
            workload = replace(workload, trial_count=affordable[0])
        return self._run_batch(workload, 0)

    def _run_batch(self, workload: Workload, index: int) -> Score:
        runs = range(index * BATCH_WALK_COUNT, (index + 1) * BATCH_WALK_COUNT)
        try:
            mistakes = sum(run.mistakes for run in count_mistakes(self.learner, workload, runs))
        except ProtocolError as error:
            found = Counterexample.from_violation(error.failure, self.class_name)
            return Score(workload, counterexample=found)
        try:
            baseline = sum(run.mistakes for run in count_mistakes(self.baseline, workload, runs))
        except ProtocolError as error:
            raise InputError(
                f"the baseline {self.baseline.name} is itself faulty: {error.failure.message}. "
                "Choose another"
            ) from None
        return Score(workload, BATCH_WALK_COUNT, mistakes, baseline)

    def _select_retests(self, scores: list[Score]) -> list[Workload]:
        """Return the workloads with the worst ratios, the fastest to confirm first."""
        worst = sorted(scores, key=lambda score: -score.ratio)[:MAX_RETEST_COUNT]
        worst = [each for each in worst if each.ratio > _RETEST_FRACTION * self.tolerance]
        worst.sort(key=lambda each: (each.ratio < 1.3 * self.tolerance, each.workload.scenario.n))
        return [each.workload for each in worst]

    def _run_sign_test(self, workload: Workload) -> Score:
        """Test whether more than half of all new batches exceed the tolerance."""
        sign_test, total = SequentialTest(1 / 2, (0.75, 0.97), MAX_RETEST_COUNT), Score(workload)
        for index in range(1, _MAX_BATCH_COUNT + 1):
            if (score := self._run_batch(workload, index)).counterexample:
                return score
            sign_test.add_sample(score.mistakes > self.tolerance * score.baseline_mistakes)
            total.run_count += score.run_count
            total.mistakes += score.mistakes
            total.baseline_mistakes += score.baseline_mistakes
            if sign_test.is_rejected and total.ratio > self.tolerance:
                test = CostTest(
                    class_name=self.class_name,
                    scenario=workload.scenario.list_runs(BATCH_WALK_COUNT + 1)[-1],
                    run_count=total.run_count,
                    trial_count=workload.trial_count,
                    threshold=floor(self.tolerance * total.baseline_mistakes),
                )
                return replace(total, counterexample=Counterexample(test))
            if sign_test.is_accepted:
                break
        return total
