"""Searches for state that one instance of a learner shares with another."""

from dataclasses import replace
from functools import partial
from itertools import product
from random import Random

from rwverify.engines.scenarios import RandomSuffix, Scenario
from rwverify.guard.failure_tests import (
    ConvergenceTest,
    Counterexample,
    FailureTest,
    SharedStateTest,
)
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.scheduling import Scheduler
from rwverify.target_classes import get_target_class
from rwverify.target_classes.definition import TargetClass

# The values of n for the instance that is observed, and for the others.
_SIZES = ((2, 2), (3, 3), (3, 2), (2, 4), (4, 4), (6, 6), (5, 9), (10, 10))
_OTHER_INSTANCE_COUNT = 3


def find_shared_state(
    source: LearnerSource, target_class: TargetClass, random: Random, scheduler: Scheduler
) -> Counterexample | None:
    """Detect sharing by a changed prediction or, in a randomized learner, by non-convergence."""

    def sample_scenario(n: int) -> Scenario:
        order = random.sample(range(n), n)
        terms = random.choice([[order[:1]], [order[:2]], [order[:1], order[1:3]]])
        target = target_class.test_plan.from_terms(n, terms, random)
        scenario = Scenario.from_target(target, target_class)
        scenario = replace(scenario, suffix=RandomSuffix.PROBING, seed=random.getrandbits(31))
        return scenario.truncate_walk(25 * n)

    tasks = []
    for is_interleaved, (n, other_n) in product((False, True), _SIZES):
        test = FailureTest(
            class_name=target_class.name,
            scenario=sample_scenario(n),
            other_scenarios=tuple(sample_scenario(other_n) for _ in range(_OTHER_INSTANCE_COUNT)),
            is_interleaved=is_interleaved,
        )
        tasks.append(partial(_find_interference, source, test))
    # The first test finds most protocol violations, and needs no second supervisor.
    found = scheduler.run_tasks(tasks[:1])
    return found[0] or scheduler.run_tasks(tasks[1:], until=bool)[-1]


def _find_interference(source: LearnerSource, plain: FailureTest) -> Counterexample | None:
    test: FailureTest = SharedStateTest(**vars(plain))
    if source.is_randomized:
        # Where some runs may fail, four failures in four have a probability of 1e-8.
        target_class = get_target_class(plain.class_name)
        run_count = 4 if target_class.test_plan.failure_rate else 1
        scenario = replace(plain.scenario, prefix=(), suffix=RandomSuffix.UNIFORM)
        test = replace(
            ConvergenceTest.for_scenario(scenario, target_class, 100 * scenario.n),
            run_count=run_count,
            failure_limit=run_count,
            other_scenarios=plain.other_scenarios,
            is_interleaved=plain.is_interleaved,
        )
    if (failure := test.run_on(source)) is None:
        return None
    if failure.violation:
        history = plain.scenario, *plain.other_scenarios
        found = Counterexample.from_violation(failure, plain.class_name, *history)
        return replace(found, test=plain) if plain.is_interleaved else found
    alone = replace(test, other_scenarios=(), is_interleaved=False)
    return None if source.is_randomized and alone.run_on(source) else Counterexample(test)
