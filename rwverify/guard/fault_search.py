"""The searches for a fault that the checks share. Each runs at most once, the fastest first."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from random import Random

from rwverify.guard.boundary_scenarios import list_length_groups, list_size_groups
from rwverify.guard.exhaustive import ExhaustiveResult, search_targets
from rwverify.guard.failure_tests import ConvergenceTest, Counterexample
from rwverify.guard.sampled_search import Coverage, SampledSearch
from rwverify.guard.scenario_generator import ScenarioGenerator, ScenarioGroup, list_groups
from rwverify.guard.shared_state import find_shared_state
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.scheduling import Scheduler
from rwverify.target_classes.definition import TargetClass

MAX_FAST_N = 3
_MAX_LARGE_RUN_SECONDS, _MAX_LONG_GROUP_SECONDS = 40, 10  # In the nominal seconds of a WorkMeter.


@dataclass(kw_only=True)
class FaultSearch:
    """Unless it `checks_convergence`, only a protocol violation counts as a counterexample."""

    source: LearnerSource
    target_class: TargetClass
    seed: int
    scheduler: Scheduler
    checks_convergence: bool

    @cached_property
    def shared_state(self) -> Counterexample | None:
        if self.source.is_traceable:  # Its state is its own fields.
            return None
        return find_shared_state(self.source, self.target_class, Random(self.seed), self.scheduler)

    @cached_property
    def first_counterexample(self) -> Counterexample | None:
        for found in filter(None, (each.counterexample for each in self._iter_results())):
            if self.checks_convergence or not isinstance(found.test, ConvergenceTest):
                return found
        return None

    def find_small_violation(self) -> Counterexample | None:
        return self._search_small_targets("proof", checks_convergence=False).counterexample

    def find_small_fault(self) -> Counterexample | None:
        """Find any fault at small n, non-convergence included."""
        found = next(filter(None, (each.counterexample for each in self.iter_exhaustive())), None)
        return found or self._search_small_targets("small", checks_convergence=True).counterexample

    def iter_exhaustive(self) -> Iterator[ExhaustiveResult]:
        yield from self._fast_exhaustive
        yield from self._slow_exhaustive

    def list_coverage(self) -> list[Coverage]:
        """Return the coverage of the groups that `first_counterexample` needed."""
        return [self._fast_coverage, *vars(self).get("_slow_coverage", [])]

    def _iter_results(self) -> Iterator[ExhaustiveResult | Coverage]:
        yield from self._fast_exhaustive
        yield self._fast_coverage
        yield from self._slow_exhaustive
        yield from self._slow_coverage

    @cached_property
    def _fast_exhaustive(self) -> list[ExhaustiveResult]:
        sizes = range(1, min(MAX_FAST_N, self.target_class.test_plan.max_exhaustive_n) + 1)
        tasks = (partial(search_targets, self.source, self.target_class.name, n) for n in sizes)
        return Scheduler(1).run_tasks(tasks, until=lambda k: k.counterexample or k.obstacle)

    @cached_property
    def _slow_exhaustive(self) -> list[ExhaustiveResult]:
        if any(each.counterexample or each.obstacle for each in self._fast_exhaustive):
            return []
        sizes = range(MAX_FAST_N + 1, self.target_class.test_plan.max_exhaustive_n + 1)
        search = partial(search_targets, self.source, self.target_class.name)
        tasks = [partial(search, n, slice(half, None, 2)) for n in sizes for half in (0, 1)]
        return self.scheduler.run_tasks(tasks, until=lambda result: result.counterexample)

    @cached_property
    def _fast_coverage(self) -> Coverage:
        return self._search_small_targets("small", checks_convergence=self.checks_convergence)

    @cached_property
    def _slow_coverage(self) -> list[Coverage]:
        groups = enumerate(list_groups(self.target_class))
        tasks = [self._create_search(group, k, self.checks_convergence) for k, group in groups]
        create = partial(
            self._create_search, key="boundary", checks_convergence=self.checks_convergence
        )
        tasks += [
            replace(create(group), max_group_seconds=_MAX_LONG_GROUP_SECONDS)
            for group in list_length_groups(self.source)
        ]
        tasks += [
            replace(create(group), is_large=True, max_run_seconds=_MAX_LARGE_RUN_SECONDS)
            for group in list_size_groups(self.source)
        ]
        return self.scheduler.run_tasks(tasks, until=lambda coverage: coverage.counterexample)

    def _search_small_targets(self, key: str, *, checks_convergence: bool) -> Coverage:
        return self._create_search(ScenarioGenerator.iter_small, key, checks_convergence)()

    def _create_search(
        self, group: ScenarioGroup, key: object, checks_convergence: bool
    ) -> SampledSearch:
        seed = f"{self.seed} {key}"
        return SampledSearch(self.source, self.target_class.name, group, seed, checks_convergence)
