"""Runs `learn` or `exact` on a learner, and turns any failure of that learner into a message."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from math import isfinite

from rwverify.errors import InputError
from rwverify.runtime.adapter import LearnerError
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.entropy import seed_generators
from rwverify.runtime.learner_sources import LearnerArgument, LearnerSource, open_learner
from rwverify.runtime.protocol import FailureKind, WorkerError, WorkerOptions, format_location
from rwverify.runtime.worker import is_interrupted, send_event

type Progress = Callable[[int, int], None]
type Command[Value] = Callable[[LearnerFactory, Progress, Callable[[], bool]], Value]

# For all that is not a method of the learner: proofs, compilation and solving.
_TIMEOUT_SECONDS = 1_800


def open_for_command(
    learner: LearnerArgument, module: str, trial_timeout: float
) -> AbstractContextManager[LearnerSource]:
    """Open `learner` for a command that is implemented in `module`."""
    if not (isfinite(trial_timeout) and trial_timeout > 0):
        raise InputError(f"the trial timeout is {trial_timeout}: give a number of seconds above 0")
    return open_learner(learner, preload=(module,), shows_output=True, trial_timeout=trial_timeout)


def run_command[Value](
    source: LearnerSource,
    command: Command[Value],
    *,
    trial_timeout: float,
    seed: int = 0,
    progress: Progress = lambda *_: None,
    is_interrupted: Callable[[], bool] = lambda: False,
) -> Value:
    """Return `command(factory, progress, is_interrupted)`. Library code needs no worker for it."""
    options = WorkerOptions(
        timeout=_TIMEOUT_SECONDS, trial_timeout=trial_timeout, key=source.key, shows_output=True
    )
    try:
        if source.is_library_code:
            return command(source.load_factory(), progress, is_interrupted)
        function = partial(_run_in_worker, command, seed)
        return source.run_function(function, options, lambda done: progress(*done), is_interrupted)
    except LearnerError as error:
        message, stack, advice = error.message, error.stack, ""
    except WorkerError as error:
        message, stack = f"it {error.cause}", error.stack
        advice = ". If it is only slow, raise --trial-timeout" * (error.kind is FailureKind.TIMEOUT)
    raise InputError(f"{source.name} failed{format_location(stack)}: {message}{advice}")


def _run_in_worker[Value](command: Command[Value], seed: int, factory: LearnerFactory) -> Value:
    seed_generators(seed)
    return command(factory, lambda *counts: send_event(counts), is_interrupted)
