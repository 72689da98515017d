"""Turns a counterexample into an outcome: it must fail again in a new process, and is shrunk."""

from dataclasses import replace
from itertools import chain

from rwverify.engines.scenario_runner import Failure
from rwverify.guard.failure_report import build_refutation
from rwverify.guard.failure_tests import ConvergenceTest, CostTest, Counterexample, FailureTest
from rwverify.guard.simplification import shrink_test
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.protocol import FailureKind
from rwverify.target_classes import get_target_class
from rwverify.verdicts import Outcome, Verdict

# A timeout is slow to confirm, so the full wait is spent once, on the smallest case.
_SHRINKING_TRIAL_TIMEOUT = 0.2
# A randomized learner's test must fail this many times in a row. It then gets `_RUN_MARGIN` times
# as many runs, so a test that failed half of the time passes by chance once in 256 replays.
_REPEAT_COUNT, _RUN_MARGIN = 5, 8
_MAX_RANDOMIZED_TRIALS = 2_000_000
# A fault that shows in one run of 10 is missed by 32 runs about 3% of the time.
_RETRY_FACTORS = (32, 1_024)


def confirm_counterexample(counterexample: Counterexample, source: LearnerSource) -> Outcome:
    """Return `refuted` with a witness, or `unknown` if the failure does not repeat."""
    test, known = counterexample.test, counterexample.failure
    is_timeout = known is not None and known.violation is FailureKind.TIMEOUT
    options = {"trial_timeout": _SHRINKING_TRIAL_TIMEOUT} if is_timeout else {}
    variants = [test, *(_multiply_runs(test, source, factor) for factor in _RETRY_FACTORS)]
    if counterexample.longer:
        variants.append(replace(test, scenario=counterexample.longer))
    if counterexample.history:
        variants.append(replace(test, other_scenarios=counterexample.history))
    for variant in dict.fromkeys(variants):
        if (failure := variant.run_on(source, **options)) is None:
            continue
        smaller = () if counterexample.proof else shrink_test(variant, failure, source, options)
        for candidate in chain(smaller, [variant]):
            if confirmed := _find_reliable_test(candidate, source):
                return build_refutation(*confirmed, source, proof=counterexample.proof)
    cause = known.message if known else counterexample.proof or "it did not converge"
    scope = f"on {test.scenario.target} at n = {test.scenario.n}, {cause}, but that did not repeat"
    return Outcome(Verdict.UNKNOWN, scope)


def _find_reliable_test(
    test: FailureTest, source: LearnerSource
) -> tuple[FailureTest, Failure] | None:
    """Add runs until a randomized learner fails the test on every replay.

    Pseudorandom generators repeat in a worker, but `secrets`, `os.urandom` and the clock do not.
    """
    while (longer := _multiply_runs(test, source, _RUN_MARGIN)) != test:
        is_reliable = all(test.run_on(source) for _ in range(_REPEAT_COUNT))
        test = longer
        if is_reliable:
            break
    return (test, failure) if (failure := test.run_on(source)) else None


def _multiply_runs(test: FailureTest, source: LearnerSource, factor: int) -> FailureTest:
    """Return `test` itself if more runs would change its meaning, or would only repeat."""
    is_convergence = isinstance(test, ConvergenceTest)
    has_failure_rate = is_convergence and get_target_class(test.class_name).test_plan.failure_rate
    if not source.is_randomized or isinstance(test, CostTest) or has_failure_rate:
        return test
    scenarios = test.scenario, *test.other_scenarios
    trial_count = sum(len(each.prefix) for each in scenarios) + getattr(test, "min_streak", 0)
    max_run_count = _MAX_RANDOMIZED_TRIALS // max(trial_count, 100)
    return replace(test, run_count=max(test.run_count, min(factor * test.run_count, max_run_count)))
