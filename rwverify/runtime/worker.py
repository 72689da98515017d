"""The worker process, and the functions that a task calls to report to its supervisor.

Outside a worker those functions do nothing. A worker contains accidents, not hostile code.
"""

import faulthandler
import gc
import io
import os
import pickle
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Thread
from typing import IO, Any, NoReturn
lazy import resource

lazy import psutil

from rwverify.errors import InputError, UndecidedError
from rwverify.runtime.protocol import (
    HEARTBEAT,
    IS_INTERRUPTED,
    POLL_SECONDS,
    STATUS_FIELDS,
    Environment,
    FailureKind,
    Message,
    Request,
    WorkerError,
)

# The files that outlive a crash, in the worker's directory.
CONTEXT_FILE, STACK_FILE, OUTPUT_FILE = "context", "stack", "output"
_BLOCKED_DUMP_SECONDS = 2

_status: Any = [0.0 for _ in STATUS_FIELDS]
_connection: Connection | None = None
_context_file: IO[bytes] | None = None
_environment: Environment | None = None


def is_in_worker() -> bool:
    return _connection is not None


def get_status() -> Any:
    """Return the shared array. Adding to its HEARTBEAT restarts the timeout."""
    return _status


def is_interrupted() -> bool:
    return bool(_status[IS_INTERRUPTED])


def send_event(event: object) -> None:
    """Pass `event` to the client's `on_event`, and restart the timeout."""
    _status[HEARTBEAT] += 1
    if _connection:
        _connection.send((Message.EVENT, pickle.dumps(event)))


def set_context(context: object) -> None:
    """Record what is about to run, for the WorkerError if the process does not survive it."""
    if _context_file:
        _context_file.seek(0)
        _context_file.write(pickle.dumps((context, _status[HEARTBEAT])))


def serve_requests(connection: Connection, status: Any, directory: Path) -> None:
    """Run each Request from `connection`, until None arrives."""
    global _status, _connection, _context_file
    _status, _connection = memoryview(status).cast("B").cast("d"), connection
    _context_file = (directory / CONTEXT_FILE).open("wb", buffering=0)
    stack_file = (directory / STACK_FILE).open("wb", buffering=0)
    faulthandler.enable(stack_file, c_stack=False)
    faulthandler.dump_traceback_later(_BLOCKED_DUMP_SECONDS, file=stack_file)
    Thread(target=_record_stalls, args=(stack_file,), daemon=True).start()
    while request := connection.recv():
        _configure_process(request, directory)
        connection.send((Message.RESULT, _run_task(request.pickled_task)))
    # Python does not close a module's open files when a child process ends.
    for file in gc.get_objects():
        if issubclass(type(file), io.BufferedIOBase | io.TextIOWrapper):
            with suppress(OSError, ValueError):
                file.flush()


def _run_task(pickled_task: bytes) -> bytes:
    set_context(None)
    try:
        return pickle.dumps((None, pickle.loads(pickled_task)()))
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)
        cause = "exceeds its memory limit"
        return pickle.dumps((WorkerError(FailureKind.OUT_OF_MEMORY, cause), None))
    except Exception as error:
        if not isinstance(error, InputError | UndecidedError):
            error.add_note(traceback.format_exc())
        return pickle.dumps((error, None))
    finally:
        with suppress(Exception):
            sys.stdout.flush()


def _configure_process(request: Request, directory: Path) -> None:
    """Adopt the client's environment, and apply the request's options."""
    global _environment
    if _environment != request.environment:  # Otherwise keep what the user's import has changed.
        variables, working_directory, sys.path[:] = _environment = request.environment
        os.environ.clear()
        os.environ.update(variables)
        os.chdir(working_directory or directory)
    tempfile.tempdir = None
    destination = directory / OUTPUT_FILE if request.options.shows_output else os.devnull
    with open(destination, "ab") as output:
        for descriptor in (1, 2):
            os.dup2(output.fileno(), descriptor)
    stream = open(2, "w", 1, "utf-8", "backslashreplace", closefd=False)  # noqa: SIM115
    sys.stdout = sys.stderr = stream
    if sys.platform == "linux":
        max_bytes = request.options.max_bytes or psutil.virtual_memory().total // 2
        limit = psutil.Process().memory_info().data + max_bytes
        with suppress(ValueError):  # The hard limit is lower still.
            hard_limit = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (limit, hard_limit))


def _record_stalls(stack_file: IO[bytes]) -> NoReturn:
    """Keep the current stack in `stack_file` while no heartbeat arrives. End with the parent."""
    parent, heartbeat = parent_process(), None
    while parent and parent.is_alive():
        time.sleep(POLL_SECONDS)
        with suppress(MemoryError, RuntimeError):
            stack_file.seek(0)  # Truncating first would let the supervisor read an empty file.
            if heartbeat == (heartbeat := _status[HEARTBEAT]):
                faulthandler.dump_traceback(stack_file)
            stack_file.truncate()
            # This fires only if compiled code holds the GIL, so that this loop cannot run.
            faulthandler.dump_traceback_later(_BLOCKED_DUMP_SECONDS, file=stack_file)
    os._exit(1)
