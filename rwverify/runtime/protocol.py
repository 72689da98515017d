"""The messages between a client, its supervisor process and a worker process."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from pathlib import Path
from typing import Any, NamedTuple

from rwverify.errors import UndecidedError
from rwverify.user_files import is_user_path

POLL_SECONDS = 0.05
_MAX_MESSAGE_LENGTH = 300

# Indices into the array of floats that a worker shares with its supervisor.
HEARTBEAT, IS_IN_LEARNER, IS_INTERRUPTED = STATUS_FIELDS = range(3)
TRIAL_TIMEOUT_SECONDS = 5.0


class Message(Enum):
    """The first item of each pair that is sent. The comments give the second."""

    RUN = auto()  # A Request.
    RELEASE = auto()  # The key of a worker that is no longer needed.
    INTERRUPT = auto()  # None. The task may finish early.
    ABORT = auto()  # None. The worker is killed.
    CLOSE = auto()  # None. The supervisor exits.
    EVENT = auto()  # A pickled value.
    OUTPUT = auto()  # Text that the worker printed.
    RESULT = auto()  # A pickled pair of an exception and a value.
    FAILURE = auto()  # The arguments of a WorkerError.


@dataclass(frozen=True, kw_only=True)
class WorkerOptions:
    """How a task runs.

    `timeout` is the CPU time in seconds that it may take without a heartbeat, `trial_timeout` that
    of one call of a learner, and `deadline` its total wall-clock time. `max_bytes` defaults to half
    of the physical memory. Tasks with the same `key` may share a process; with None, each gets a
    new one. The supervisor imports `preload`, which must name none of the user's modules.
    """

    timeout: float | None = None
    trial_timeout: float = TRIAL_TIMEOUT_SECONDS
    deadline: float | None = None
    max_bytes: int | None = None
    key: str | None = None
    preload: tuple[str, ...] = ()
    shows_output: bool = False


class Environment(NamedTuple):
    variables: dict[str, str]
    directory: str  # Empty if the client's has been deleted.
    path: list[str]


class Request(NamedTuple):
    pickled_task: bytes
    options: WorkerOptions
    environment: Environment


class FailureKind(StrEnum):
    """How users' code can fail to give an answer."""

    EXCEPTION = auto()
    INVALID_PREDICTION = auto()
    OUT_OF_MEMORY = auto()
    TIMEOUT = auto()
    CRASH = auto()  # An early exit with any status, or a fatal signal.


class Location(NamedTuple):
    file: str
    line: int


def describe_exception(error: BaseException) -> str:
    text = ""
    with suppress(Exception):  # The user's `__str__` may raise too.
        text = str(error)[:_MAX_MESSAGE_LENGTH]
    return f"{type(error).__name__}: {text}".removesuffix(": ")


def format_location(stack: Iterable[Location]) -> str:
    """Return " at FILE, line N" for the innermost frame of the user's in `stack`, or ""."""
    frames = (f" at {Path(file).name}, line {line}" for file, line in stack if is_user_path(file))
    return next(frames, "")


@dataclass(eq=False)
class WorkerError(UndecidedError):
    """A worker ended without a result, `heartbeat_count` heartbeats after it set `context`.

    `cause` is a predicate such as "exits with status 0". `stack` is innermost first.
    """

    kind: FailureKind
    cause: str
    stack: tuple[Location, ...] = ()
    context: Any = None
    heartbeat_count: int = 0

    def __str__(self) -> str:
        return f"a worker process {self.cause}{format_location(self.stack)}"
