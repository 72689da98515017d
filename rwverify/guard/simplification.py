"""Shrinks a failing test: fewer instances, terms, variables and trials."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from typing import Any

from rwverify.concepts.dnf import Dnf, Term
from rwverify.engines.scenario_runner import Failure, ProtocolError, run_isolated, run_scenario
from rwverify.engines.shrinking import Shrinker
from rwverify.guard.failure_tests import ConvergenceTest, CostTest, FailureTest, GoalTest
from rwverify.points import iter_path, iter_set_bits
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.protocol import FailureKind
from rwverify.target_classes import get_target_class

# A step is one executed line. Each attempt costs more steps, for its messages or its new process.
MAX_SHRINK_STEPS = 40_000_000
_ATTEMPT_STEPS, _NEW_PROCESS_STEPS, _TIMEOUT_STEPS = 20_000, 150_000, 3_000_000
_CYCLE_REPEAT_COUNT = 12


def shrink_test(
    test: FailureTest, failure: Failure, source: LearnerSource, options: dict[str, Any]
) -> Iterator[FailureTest]:
    """Yield a smaller test that failed in a reused worker, and then one that failed in a new one.

    The first is much faster to find, but global state from earlier attempts may have caused it.
    """
    if isinstance(test, CostTest | GoalTest) or getattr(test, "failure_limit", 1) > 1:
        return
    for key in (None,) if test.other_scenarios else (source.key, None):
        run_case = partial(_run_case, source, options | {"key": key}, bool(failure.violation))
        shrinker = Shrinker(test, run_case, MAX_SHRINK_STEPS)
        shrinker.apply_simplifications(_iter_simpler_tests)
        if isinstance(shrinker.best, ConvergenceTest) and not test.other_scenarios:
            any(map(shrinker.try_candidate, _iter_cycles(shrinker.best, source, options)))
        previous = None
        while previous != (previous := shrinker.best):
            shrinker.shorten_walk(lambda test: test.scenario.prefix, _replace_prefix)
            if len(shrinker.best.other_scenarios) == 1:
                shrinker.shorten_walk(lambda test: test.other_scenarios[0].prefix, _replace_other)
            shrinker.apply_simplifications(_iter_simpler_tests)
        yield shrinker.best


def _run_case(
    source: LearnerSource, options: dict[str, Any], is_violation: bool, test: FailureTest
) -> tuple[bool, int]:
    is_reused = options["key"] or source.is_traceable
    steps = _ATTEMPT_STEPS + len(test.scenario.prefix) + (0 if is_reused else _NEW_PROCESS_STEPS)
    steps += test.scenario.n**2 // 2  # For `__init__`, which no meter sees.
    if isinstance(test, ConvergenceTest) and test.cycle:
        try:
            if not run_isolated(source, partial(_has_mistake_in_each_cycle, test), **options):
                return False, steps
        except ProtocolError:
            return False, steps + _TIMEOUT_STEPS
    failure, line_count = test.measure_on(source, **options)
    if failure and failure.violation in (FailureKind.TIMEOUT, FailureKind.CRASH):
        steps += _TIMEOUT_STEPS if failure.violation is FailureKind.TIMEOUT else _NEW_PROCESS_STEPS
    return failure is not None and bool(failure.violation) == is_violation, steps + line_count


def _has_mistake_in_each_cycle(test: ConvergenceTest, factory: LearnerFactory) -> bool:
    prefix, length = test.scenario.prefix, len(test.cycle)
    scenario = replace(test.scenario, prefix=prefix + test.cycle * _CYCLE_REPEAT_COUNT, suffix=None)
    mistakes = list(run_scenario(factory, scenario))
    return all(any(mistakes[k : k + length]) for k in range(len(prefix), len(mistakes), length))


def _iter_cycles(
    test: ConvergenceTest, source: LearnerSource, options: dict[str, Any]
) -> Iterator[FailureTest]:
    """Yield tests whose prefix ends before a mistake, and whose cycle recrosses that edge."""
    early = replace(test, mistake_limit=test.mistake_limit // 4).run_on(source, **options)
    for trial in early.trials if early else ():
        assert early
        *prefix, end = early.scenario.truncate_walk(trial).prefix
        if prefix:
            scenario = replace(early.scenario, prefix=tuple(prefix))
            yield replace(test, scenario=scenario, cycle=(end, prefix[-1]))


def _replace_prefix(test: FailureTest, prefix: tuple[int, ...]) -> FailureTest:
    if cycle := getattr(test, "cycle", ()):
        prefix += tuple(iter_path(prefix[-1], cycle[-1]))
    return replace(test, scenario=replace(test.scenario, prefix=prefix))


def _replace_other(test: FailureTest, prefix: tuple[int, ...]) -> FailureTest:
    return replace(test, other_scenarios=(replace(test.other_scenarios[0], prefix=prefix),))


def _iter_simpler_tests(test: FailureTest) -> Iterator[FailureTest]:
    """Yield `test` with fewer instances, terms, literals, variables, or ones in its points."""
    others, size = test.other_scenarios, len(test.other_scenarios)
    while size := size // 2:
        for start in range(0, len(others), size)[::-1]:
            yield replace(test, other_scenarios=others[:start] + others[start + size :])
    scenario = test.scenario
    n, terms = scenario.n, scenario.target.terms
    for size in dict.fromkeys([len(terms) // 2 or 1, 1]):
        for k in range(0, len(terms), size):
            yield _replace_target(test, Dnf(n, terms[:k] + terms[k + size :]))
    for k, (ones, zeros) in enumerate(terms):
        for dropped in _iter_subsets(ones | zeros):
            if dropped != ones | zeros:
                term = Term(ones & ~dropped, zeros & ~dropped)
                yield _replace_target(test, Dnf(n, (*terms[:k], term, *terms[k + 1 :])))
    irrelevant = (1 << n) - 1 & ~scenario.target.variables
    for dropped in _iter_subsets(irrelevant):
        if n - dropped.bit_count() >= max([1, *scenario.parameters]):
            yield _remove_variables(test, dropped)
    if any(point & irrelevant for point in scenario.prefix):
        yield _map_points(test, lambda point: point & ~irrelevant)


def _iter_subsets(variables: int) -> Iterator[int]:
    """Yield the whole set, its halves and so on; past eight parts, only the outer four."""
    bits = [1 << i for i in iter_set_bits(variables)]
    size = len(bits)
    while size:
        starts = range(0, len(bits), size)[::-1]
        for start in starts if len(starts) <= 8 else chain(starts[:2], starts[-2:]):
            yield sum(bits[start : start + size])
        size //= 2


def _replace_target(test: FailureTest, target: Dnf) -> FailureTest:
    test = replace(test, scenario=replace(test.scenario, target=target))
    if isinstance(test, ConvergenceTest):
        plan = get_target_class(test.class_name).test_plan
        limit = plan.mistake_limit(target, test.scenario.parameters)
        return replace(test, mistake_limit=min(test.mistake_limit, limit))
    return test


def _remove_variables(test: FailureTest, variables: int) -> FailureTest:
    kept = [i for i in range(test.scenario.n) if not variables >> i & 1]

    @cache
    def compress_point(point: int) -> int:
        return sum((point >> i & 1) << index for index, i in enumerate(kept))

    terms = tuple(Term(*map(compress_point, term)) for term in test.scenario.target.terms)
    return _map_points(_replace_target(test, Dnf(len(kept), terms)), compress_point)


def _map_points(test: FailureTest, function: Callable[[int], int]) -> FailureTest:
    scenario = replace(test.scenario, prefix=tuple(map(function, test.scenario.prefix)))
    if isinstance(test, ConvergenceTest):
        test = replace(test, cycle=tuple(map(function, test.cycle)))
    return replace(test, scenario=scenario)
