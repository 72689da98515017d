"""`check` and `replay` as Python calls."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from math import isfinite
from os import PathLike
from pathlib import Path

from rwverify.comparison.candidates import open_candidate, select_target_class
from rwverify.engines.scenario_runner import PRELOADED_MODULES
from rwverify.errors import InputError
from rwverify.guard.checks import CHECKS, Guard, list_applicable_checks
from rwverify.guard.cost import CostComparison
from rwverify.guard.failure_report import build_refutation
from rwverify.guard.fault_search import FaultSearch
from rwverify.guard.report import Report
from rwverify.guard.witness_files import parse_test, read_witness
from rwverify.runtime.client import start_supervisors
from rwverify.runtime.learner_sources import LearnerArgument
from rwverify.runtime.scheduling import Scheduler
from rwverify.verdicts import Outcome, Verdict, Witness

DEFAULT_TOLERANCE = 3.0


def check(
    learner: LearnerArgument,
    *,
    class_name: str | None = None,
    only: str | Iterable[str] = (),
    baseline: LearnerArgument | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Report:
    """Run every check that applies to `learner`, or `only` those named."""
    requested, task_scheduler = parse_check_names(only), Scheduler(jobs, scheduler, progress)
    if not (isfinite(tolerance) and tolerance > 0):
        raise InputError(f"the tolerance is {tolerance}: give a ratio above 0, such as 3")
    with ExitStack() as stack:
        named = (each for each in (learner, baseline) if each is not None)
        source, *others = sources = [stack.enter_context(open_candidate(each)) for each in named]
        target_class = select_target_class(sources, class_name)
        names = list_applicable_checks(source, target_class)
        built_in = target_class.test_plan.baseline
        if "proof" in requested and "proof" not in names:
            raise InputError(
                f"{source.name} is not a vocabulary learner of {target_class.name}, so it has no "
                f"proof: start from `rwverify source {built_in}`, or choose another check"
            )
        names = [name for name in names if name in requested or not requested]
        if names != ["proof"]:
            start_supervisors(min(task_scheduler.local_job_count, 2), PRELOADED_MODULES)
        search = FaultSearch(
            source=source,
            target_class=target_class,
            seed=seed,
            scheduler=task_scheduler,
            checks_convergence="convergence" in names,
        )
        reference = others[0] if others else stack.enter_context(open_candidate(built_in))
        guard = Guard(search, CostComparison(source, reference, target_class.name, tolerance))
        return Report(source.name, target_class.name, dict(guard.run_checks(names)))


def replay(witness: Witness | str | PathLike[str], learner: LearnerArgument) -> Report:
    """Run the test in `witness`, which is data or a file, on any learner."""
    test = (
        read_witness(Path(witness)) if isinstance(witness, str | PathLike) else parse_test(witness)
    )
    scope = f"it passes the witness's test (target {test.scenario.target}, n = {test.scenario.n})"
    passed = Outcome(Verdict.SAMPLED, scope)
    with open_candidate(learner) as source:
        source.check_signature(len(test.scenario.parameters), test.class_name)
        failure = test.run_on(source, key=source.key)  # That worker has only imported the learner.
        outcome = build_refutation(test, failure, source) if failure else passed
    return Report(source.name, test.class_name, {test.kind: outcome})


def parse_check_names(only: str | Iterable[str]) -> list[str]:
    names = [name.strip().lower() for name in ([only] if isinstance(only, str) else only)]
    if unknown := [name for name in names if name not in CHECKS]:
        raise InputError(f"{unknown[0]!r} is not a check: use one of {', '.join(CHECKS)}")
    return names
