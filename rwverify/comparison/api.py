"""`rwverify compare`: every learner against the first."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import groupby, product
from statistics import fmean
from typing import Any

from rwverify.comparison.candidates import open_candidate, select_target_class
from rwverify.comparison.estimates import Estimate
from rwverify.comparison.exact_costs import Difference, compute_expectations, list_differences
from rwverify.comparison.paired_runs import Workload, count_mistakes
from rwverify.engines.runs.chunks import MistakeCounts
from rwverify.engines.scenario_runner import PRELOADED_MODULES, ProtocolError
from rwverify.errors import InputError, require_at_least
from rwverify.runtime.client import start_supervisors
from rwverify.runtime.learner_sources import LearnerArgument, LearnerSource
from rwverify.runtime.scheduling import Scheduler
from rwverify.target_classes.definition import TargetClass

DEFAULT_RUN_COUNT = 16
_RUNS_PER_TASK = 8
_MIN_COMPILED_TRIAL_COUNT = 500_000


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """One learner on one workload. `trials` counts up to the last mistake.

    The `extra_` fields are paired differences from the first learner. `unsettled` counts the runs
    with a mistake in their last quarter, which a longer walk might extend.
    """

    workload: Workload
    mistakes: Estimate
    trials: Estimate
    extra_mistakes: Estimate
    extra_trials: Estimate
    ratio: float
    unsettled_count: int


@dataclass(frozen=True)
class LearnerResult:
    """One learner's results. `incomplete_reason` is set if `differences` omits a small target."""

    learner: str
    measurements: list[Measurement]
    differences: list[Difference]
    incomplete_reason: str | None

    @property
    def worst(self) -> Measurement:
        return max(self.measurements, key=lambda each: each.ratio)

    @property
    def mean_ratio(self) -> float:
        return fmean(each.ratio for each in self.measurements)

    def iter_reversals(self) -> Iterator[str]:
        """Yield a warning for each significant change of sign in the extra mistakes as n grows."""
        words = {-1: "fewer", 1: "more"}
        significant = [each for each in self.measurements if each.extra_mistakes.sign]
        for family, group in groupby(significant, key=lambda each: each.workload.family):
            first, *_, last = 2 * list(group)
            if (sign := last.extra_mistakes.sign) != first.extra_mistakes.sign:
                yield (
                    f"On '{family}', {self.learner} makes {words[-sign]} mistakes at n = "
                    f"{first.workload.n} but {words[sign]} at n = {last.workload.n}."
                )
        for sign, select in ((-1, max), (1, min)):
            count = sum(sign * each.amount > 0 for each in self.differences)
            extreme = select(self.measurements, key=lambda each: each.ratio)
            if 2 * count > len(self.differences) and extreme.extra_mistakes.sign == -sign:
                yield (
                    f"{self.learner} makes {words[sign]} mistakes on {count} of "
                    f"{len(self.differences)} small targets, but {extreme.ratio:.2f} times as many "
                    f"on '{extreme.workload.family}' at n = {extreme.workload.n}."
                )


@dataclass(frozen=True)
class Comparison:
    class_name: str
    runs: int
    seed: int
    standings: list[LearnerResult]


def compare(
    *learners: LearnerArgument,
    class_name: str | None = None,
    runs: int = DEFAULT_RUN_COUNT,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Comparison:
    """Measure the learners on the same `runs` walks for each hard target of the class."""
    if len(learners) < 2:
        raise InputError("compare needs two learners or more, as in: compare rom-dnf mine.py")
    require_at_least(2, runs=runs)  # The minimum for a confidence interval.
    task_scheduler = Scheduler(jobs, scheduler, progress)
    start_supervisors(min(task_scheduler.local_job_count, 2), PRELOADED_MODULES)
    with ExitStack() as stack:
        sources = [stack.enter_context(open_candidate(learner)) for learner in learners]
        targets = select_target_class(sources, class_name)
        standings = _measure_learners(sources, targets, runs, seed, task_scheduler)
    return Comparison(targets.name, runs, seed, standings)


def _measure_learners(
    sources: list[LearnerSource], targets: TargetClass, runs: int, seed: int, scheduler: Scheduler
) -> list[LearnerResult]:
    workloads = [
        Workload.from_family(targets, family, n, trials, seed)
        for family in targets.test_plan.families
        for n, trials in family.compare_trials.items()
    ]
    batches = [range(runs)[k : k + _RUNS_PER_TASK] for k in range(0, runs, _RUNS_PER_TASK)]
    longest_first = sorted(workloads, key=lambda each: -each.trial_count * each.n)
    keys = list(product(longest_first, range(len(sources)), batches))
    compiled = runs * sum(each.trial_count for each in workloads) >= _MIN_COMPILED_TRIAL_COUNT
    tasks: list[partial[Any]] = [partial(compute_expectations, s, targets.name) for s in sources]
    tasks += [partial(_count_mistakes, sources[k], w, batch, compiled) for w, k, batch in keys]
    values = scheduler.run_tasks(tasks)
    counts: dict[tuple[Workload, int], list[MistakeCounts]] = defaultdict(list)
    for (workload, k, _), part in zip(keys, values[len(sources) :], strict=True):
        counts[workload, k] += part
    standings = []
    for k, source in enumerate(sources):
        measurements = [_build_measurement(w, counts[w, k], counts[w, 0]) for w in workloads]
        differences = list_differences(targets, values[k], values[0])
        reason = values[k].incomplete_reason
        standings.append(LearnerResult(source.name, measurements, differences, reason))
    return standings


def _count_mistakes(
    source: LearnerSource, workload: Workload, runs: range, compiled: bool
) -> list[MistakeCounts]:
    try:
        return count_mistakes(source, workload, runs, compiled=compiled)
    except ProtocolError as error:
        message = f"{source.name} cannot be measured: {error.failure.message}."
        raise InputError(f"{message} `rwverify check` will show where") from None


def _build_measurement(
    workload: Workload, own: Sequence[MistakeCounts], baseline: Sequence[MistakeCounts]
) -> Measurement:
    pairs = list(zip(own, baseline, strict=True))
    return Measurement(
        workload=workload,
        mistakes=Estimate.from_sample([run.mistakes for run in own]),
        trials=Estimate.from_sample([run.last_mistake for run in own]),
        extra_mistakes=Estimate.from_sample([a.mistakes - b.mistakes for a, b in pairs]),
        extra_trials=Estimate.from_sample([a.last_mistake - b.last_mistake for a, b in pairs]),
        ratio=sum(run.mistakes for run in own) / max(1, sum(run.mistakes for run in baseline)),
        unsettled_count=sum(4 * run.last_mistake > 3 * run.trials for run in own),
    )
