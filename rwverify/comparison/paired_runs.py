"""Counts mistakes on the same uniform walks, for one family of targets at one size."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from random import Random

from rwverify.engines.runs import Run
from rwverify.engines.runs.chunks import MistakeCounts
from rwverify.engines.scenario_runner import PRELOADED_MODULES, run_isolated, run_scenario
from rwverify.engines.scenarios import RandomSuffix, Scenario
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.metering import WorkMeter
from rwverify.target_classes.definition import TargetClass, TargetFamily

_TIMING_SECONDS, _TIMING_STRIDE = 0.3, 7
_KERNEL_MODULES = tuple(f"rwverify.engines.runs.compiled.{m}" for m in ("kernel", "stepping"))


@dataclass(frozen=True)
class Workload:
    """One target of a family. Run r takes `trial_count` trials, with the scenario's seed plus r."""

    family: str
    scenario: Scenario
    trial_count: int
    bound: float | None

    @property
    def n(self) -> int:
        return self.scenario.n

    @classmethod
    def from_family(
        cls, target_class: TargetClass, family: TargetFamily, n: int, trial_count: int, seed: int
    ) -> Workload:
        random = Random(f"{seed} {family.name} {n}")
        target, bound = family.target(n, random), target_class.test_plan.bound
        scenario = Scenario.from_target(target, target_class)
        scenario = replace(scenario, suffix=RandomSuffix.UNIFORM, seed=random.getrandbits(31))
        return cls(family.name, scenario, trial_count, bound(target) if bound else None)


def estimate_trial_seconds(source: LearnerSource, workload: Workload) -> float:
    """Return a trial's nominal time, from the start of one run. May raise ProtocolError."""
    return run_isolated(source, partial(_measure_trials, workload))


def count_mistakes(
    source: LearnerSource, workload: Workload, runs: range, *, compiled: bool = False
) -> list[MistakeCounts]:
    """Return each run's counts, or raise ProtocolError. Only a traceable learner is compiled."""
    scenarios = workload.scenario.list_runs(runs.stop)[runs.start :]
    if compiled and source.is_traceable:
        function = partial(_run_compiled, scenarios, workload.trial_count)
        preload = PRELOADED_MODULES + _KERNEL_MODULES
        return run_isolated(source, function, timeout=600, max_bytes=None, preload=preload)
    return run_isolated(source, partial(_run_interpreted, scenarios, workload.trial_count))


def _measure_trials(workload: Workload, factory: LearnerFactory) -> float:
    trials = run_scenario(factory, workload.scenario)
    sum(islice(trials, 3))  # The first may import or compile.
    meter, count = WorkMeter(_TIMING_STRIDE), 0
    trials = meter.measure_trials(trials)
    while not count or (count < workload.trial_count // 8 and meter.seconds < _TIMING_SECONDS):
        count += len(list(islice(trials, _TIMING_STRIDE)))
    return meter.seconds / count


def _run_interpreted(
    scenarios: list[Scenario], trial_count: int, factory: LearnerFactory
) -> list[MistakeCounts]:
    runs = (islice(run_scenario(factory, scenario), trial_count) for scenario in scenarios)
    return list(map(MistakeCounts.from_flags, runs))


def _run_compiled(
    scenarios: list[Scenario], trial_count: int, factory: LearnerFactory
) -> list[MistakeCounts]:
    runs = (
        Run(factory(k.n, *k.parameters), k.target, seed=k.seed, start=k.suffix_start, compiled=True)
        for k in scenarios
    )
    return [run.advance(trial_count - 1) for run in runs]
