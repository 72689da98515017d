"""Decides convergence over every start and reachable state of each small target."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from rwverify.engines.scenario_runner import run_isolated
from rwverify.engines.scenarios import RandomSuffix, Scenario
from rwverify.engines.state_search import (
    STEP_CACHE_SIZE,
    State,
    StateSearch,
    Transition,
    compute_state_limit,
    create_state_machine,
)
from rwverify.guard.failure_tests import ConvergenceTest, Counterexample, FailureTest
from rwverify.runtime.adapter import LearnerError
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.global_state import UncapturableError
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.protocol import WorkerError
from rwverify.target_classes import get_target_class
from rwverify.target_classes.definition import TargetClass

_MIN_STREAK, _ALL_TARGETS = 2_000, slice(None)


@dataclass
class ExhaustiveResult:
    """`obstacle` says why the targets were not all explored."""

    n: int
    target_count: int = 0
    state_count: int = 0
    obstacle: str | None = None
    counterexample: Counterexample | None = None


def search_targets(
    source: LearnerSource, class_name: str, n: int, share: slice = _ALL_TARGETS
) -> ExhaustiveResult:
    """Search the `share` of the class's targets on n variables, in a worker."""
    try:
        result = run_isolated(source, partial(_search_targets, class_name, n, share))
    except WorkerError as error:
        return ExhaustiveResult(n, obstacle=f"in some state the learner {error.cause}")
    except (UncapturableError, LearnerError) as error:  # The sampled search finds a violation.
        return ExhaustiveResult(n, obstacle=str(error))
    if result.counterexample and not result.counterexample.test.run_on(source):
        return ExhaustiveResult(n, obstacle="a copy of its state behaves unlike the original")
    return result


def _search_targets(name: str, n: int, share: slice, factory: LearnerFactory) -> ExhaustiveResult:
    target_class, result = get_target_class(name), ExhaustiveResult(n)
    machine = create_state_machine(factory, n, cache_size=STEP_CACHE_SIZE)
    max_states = compute_state_limit(n)
    for target in list(target_class.all_targets(n))[share]:
        scenario = Scenario.from_target(target, target_class)
        search = StateSearch(machine, target, range(1 << n))
        try:
            transitions = list(islice(search, max_states * (n + 1)))
        except LearnerError:
            scenario = replace(scenario, prefix=tuple(search.build_latest_walk()))
            test = FailureTest(class_name=name, scenario=scenario)
            return replace(result, counterexample=Counterexample(test))
        if len(transitions) == max_states * (n + 1):
            obstacle = f"it has over {max_states:,} states on one target at n = {n}"
            return replace(result, obstacle=obstacle)
        if found := _find_recurrent_mistake(search, transitions, scenario, target_class):
            return replace(result, counterexample=found)
        machine.check_fidelity(factory, target, walk_count=1)
        result.target_count += 1
        result.state_count += len(search.parents)
    return result


def _find_recurrent_mistake(
    search: StateSearch,
    transitions: list[Transition],
    scenario: Scenario,
    target_class: TargetClass,
) -> Counterexample | None:
    """Find a mistake in a bottom strongly connected component, as a shortest prefix and a cycle."""
    successors: defaultdict[State, list[State]] = defaultdict(list)
    predecessors: defaultdict[State, list[State]] = defaultdict(list)
    mistakes = []
    for source, destination, prediction, label in transitions:
        if source is not None:
            successors[source].append(destination)
            predecessors[destination].append(source)
            mistakes += [(source, destination)] * (prediction != label)
    converged = successors.keys() - _compute_closure((k for k, _ in mistakes), predecessors)
    can_converge = _compute_closure(converged, predecessors)
    for source, destination in mistakes:
        if source in can_converge:
            continue
        component = _compute_closure([destination], successors)
        if source in component and component <= _compute_closure([source], predecessors):
            cycle = search.find_cycle(source, destination.point)
            prefix = tuple(search.build_walk_to(source))
            scenario = replace(scenario, prefix=prefix, suffix=RandomSuffix.UNIFORM)
            test = ConvergenceTest.for_scenario(scenario, target_class, _MIN_STREAK, cycle=cycle)
            proof = f"a mistake recurs in a set of {len(component):,} states that no walk leaves"
            return Counterexample(test, proof=proof)
    return None


def _compute_closure(starts: Iterable[State], edges: Mapping[State, list[State]]) -> set[State]:
    frontier = reached = set(starts)
    while frontier := {each for state in frontier for each in edges[state]} - reached:
        reached |= frontier
    return reached
