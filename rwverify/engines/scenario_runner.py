"""Runs scenarios on a learner in a worker, and reports any protocol violation as a Failure."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from rwverify.engines.scenarios import Scenario
from rwverify.runtime.adapter import LearnerAdapter, LearnerError
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.entropy import seed_generators
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.protocol import FailureKind, Location, WorkerError, WorkerOptions
from rwverify.runtime.worker import set_context

MAX_LEARNER_BYTES = 768 << 20
# What a supervisor imports for the tasks of `check` and `compare`.
PRELOADED_MODULES = ("rwverify.guard", "rwverify.runtime.snapshots", "numpy.random")


class Failure(NamedTuple):
    """A failed test. `trials` are those of `scenario` that show it, counted from 1.

    `violation` is the kind of protocol violation, if it is one, and `stack` is where it happened.
    """

    message: str
    scenario: Scenario
    trials: tuple[int, ...] = ()
    violation: FailureKind | None = None
    stack: tuple[Location, ...] = ()


@dataclass(eq=False)
class ProtocolError(Exception):
    """A violation in the last trial of the failure's scenario or, if it has none, in `__init__`."""

    failure: Failure


def run_scenario(factory: LearnerFactory, scenario: Scenario) -> Iterator[bool]:
    """Create an instance now, and return an iterator over whether each trial is a mistake."""
    set_context(scenario)
    seed_generators(scenario.seed)
    try:
        adapter = LearnerAdapter.create_instance(factory, scenario.n, *scenario.parameters)
    except LearnerError as error:
        raise _to_protocol_error(error, error.message, scenario, 0) from None
    return iter_mistake_flags(adapter, scenario)


def iter_mistake_flags(adapter: LearnerAdapter, scenario: Scenario) -> Iterator[bool]:
    run_trial, target, previous, label = adapter.run_trial, scenario.target, None, False
    for trial, point in enumerate(scenario.iter_points(), 1):
        if point != previous:
            previous, label = point, target(point)
        try:
            prediction = run_trial(point, label)
        except LearnerError as error:
            raise _to_protocol_error(error, error.message, scenario, trial) from None
        yield prediction != label


def run_isolated[Value](
    source: LearnerSource, function: Callable[[LearnerFactory], Value], **options: Any
) -> Value:
    """Return `function(factory)`, from a worker. `options` replace the default WorkerOptions.

    A timeout or a crash during a scenario raises ProtocolError, as any other violation does.
    """
    defaults = WorkerOptions(timeout=60, max_bytes=MAX_LEARNER_BYTES, preload=PRELOADED_MODULES)
    try:
        return source.run_function(function, replace(defaults, **options))
    except WorkerError as error:
        if not isinstance(error.context, Scenario):
            raise
        message = f"the learner {error.cause}"
        raise _to_protocol_error(error, message, error.context, error.heartbeat_count) from None


def _to_protocol_error(
    error: LearnerError | WorkerError, message: str, scenario: Scenario, trial: int
) -> ProtocolError:
    prefix = scenario.truncate_walk(trial)
    return ProtocolError(Failure(message, prefix, (len(prefix.prefix),), error.kind, error.stack))
