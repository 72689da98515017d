"""Runs a task in a worker process, through a pool of supervisor processes."""

import atexit
import json
import multiprocessing
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from multiprocessing.connection import Client
from pathlib import Path
from threading import Event, Lock
from typing import Any

lazy import cloudpickle

from rwverify.errors import UndecidedError, escape_controls
from rwverify.runtime.protocol import (
    POLL_SECONDS,
    Environment,
    Message,
    Request,
    WorkerError,
    WorkerOptions,
)

# The key of workers that run only rwverify's own code.
LIBRARY_KEY = "rwverify"

# Set by a scheduler: an event that aborts the task, and the environment for its workers.
cancellation: ContextVar[Event | None] = ContextVar("cancellation", default=None)
task_environment: ContextVar[Environment | None] = ContextVar("task_environment", default=None)

# With -P, a file in the working directory cannot shadow a module that the supervisor imports.
_SUPERVISOR_PROGRAM = (
    "import sys; sys.path.append(sys.argv[1])\n"
    "from rwverify.runtime.supervisor import serve_client\n"
    "sys.path.pop(); serve_client(*sys.argv[2:])"
)
# A fixed hash seed fixes the order of a set of strings. BLAS threads would not survive a fork.
_SUPERVISOR_VARIABLES = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}


class CancelledError(Exception):
    """The scheduler no longer needs the task's result."""


def run_in_worker[Value](
    task: Callable[[], Value],
    options: WorkerOptions,
    on_event: Callable[[Any], object] = lambda _: None,
    is_interrupted: Callable[[], bool] = lambda: False,
) -> Value:
    """Return `task()`, computed in a worker process. An exception that it raises is raised here.

    Raises WorkerError if the worker times out, exits, crashes or exceeds its memory limit.
    """
    request = Request(cloudpickle.dumps(task), options, task_environment.get() or get_environment())
    supervisor = _acquire_supervisor(options)
    try:
        message, data = supervisor.run_request(request, on_event, is_interrupted)
    except BaseException:
        supervisor.close()
        raise
    with _pool_lock:
        _idle_supervisors.append(supervisor)
    if (event := cancellation.get()) and event.is_set():
        raise CancelledError
    if message is Message.FAILURE:
        kind, cause, stack, pickled_context, heartbeat = data
        context, first_heartbeat = pickle.loads(pickled_context) if pickled_context else (None, 0)
        raise WorkerError(kind, cause, stack, context, int(heartbeat - first_heartbeat))
    value: Value
    error, value = pickle.loads(data)
    if error is not None:
        raise error
    return value


def start_supervisors(count: int, preload: tuple[str, ...]) -> None:
    """Start supervisors until `count` are idle, so that their imports overlap the caller's work."""
    with _pool_lock:
        _idle_supervisors[:0] = [
            _Supervisor(preload) for _ in range(count - len(_idle_supervisors))
        ]


def release_workers(key: str) -> None:
    """Stop the idle workers that have `key`."""
    with _pool_lock:
        for supervisor in _idle_supervisors:
            supervisor.release_worker(key)


def get_environment() -> Environment:
    directory = ""
    with suppress(FileNotFoundError):
        directory = os.getcwd()
    return Environment(dict(os.environ), directory, list(sys.path))


def _acquire_supervisor(options: WorkerOptions) -> _Supervisor:
    with _pool_lock:
        _idle_supervisors[:] = [each for each in _idle_supervisors if each.is_usable]
        _idle_supervisors.sort(key=lambda supervisor: options.key in supervisor.keys)
        return _idle_supervisors.pop() if _idle_supervisors else _Supervisor(options.preload)


class _Supervisor:
    """The client's side of a supervisor. `keys` are those of the workers that it may hold."""

    def __init__(self, preload: tuple[str, ...]) -> None:
        start_method = "fork" if "fork" in multiprocessing.get_all_start_methods() else "spawn"
        start_method = os.environ.get("RWVERIFY_START_METHOD", start_method)
        arguments = [str(Path(__file__).parents[2]), start_method, *preload]
        # multiprocessing's own fork server would import the caller's `__main__` in each worker.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SUPERVISOR_PROGRAM, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            env=_SUPERVISOR_VARIABLES | os.environ,
            start_new_session=True,  # Ctrl-C reaches only the client, which stops the rest.
        )
        self._connection: Any = None
        self._client_id, self.keys = os.getpid(), set[str]()

    @property
    def is_usable(self) -> bool:
        return self._client_id == os.getpid() and self._process.poll() is None

    def run_request(
        self,
        request: Request,
        on_event: Callable[[Any], object],
        is_interrupted: Callable[[], bool],
    ) -> tuple[Message, Any]:
        self.keys |= {request.options.key} if request.options.key else set()
        event, signals = cancellation.get() or Event(), set()
        conditions = {Message.ABORT: event.is_set, Message.INTERRUPT: is_interrupted}
        connection = self._connection = self._connection or self._connect()
        connection.send((Message.RUN, request))
        while True:
            for signal, is_due in conditions.items():
                if signal not in signals and is_due():
                    signals.add(signal)
                    connection.send((signal, None))
            try:
                if not connection.poll(POLL_SECONDS):
                    continue
                message, data = connection.recv()
            except (EOFError, OSError) as error:
                raise UndecidedError("a supervisor process was killed: run again") from error
            if message is Message.OUTPUT:
                print(escape_controls(data), end="", file=sys.stderr)
            elif message is Message.EVENT:
                on_event(pickle.loads(data))
            else:
                return message, data

    def release_worker(self, key: str) -> None:
        if key in self.keys and self.is_usable:
            self.keys.remove(key)
            self._connection.send((Message.RELEASE, key))

    def close(self) -> None:
        """Disconnect, which makes the supervisor stop its workers and exit."""
        if self._connection:
            with suppress(OSError):  # A fork of the client may hold the connection open.
                self._connection.send((Message.CLOSE, None))
            self._connection.close()
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            self._process.communicate(timeout=5)

    def _connect(self) -> Any:
        assert self._process.stdin and self._process.stdout
        lines = []
        for line in self._process.stdout:
            if line.startswith('["'):
                address, key = json.loads(line)
                print(file=self._process.stdin, flush=True)
                return Client(address, authkey=key.encode())
            lines.append(line)
        raise UndecidedError(f"cannot start a supervisor process: {''.join(lines[-1:]).strip()}")


@atexit.register
def _close_supervisors() -> None:
    for supervisor in _idle_supervisors:
        if supervisor.is_usable:
            supervisor.close()


_pool_lock = Lock()
_idle_supervisors: list[_Supervisor] = []
