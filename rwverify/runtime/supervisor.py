"""The supervisor process: it starts workers for one client, and enforces their timeouts.

It has one thread and never imports the user's code, so it is safe to fork where that exists.
"""

import gc
import json
import multiprocessing
import os
import re
import secrets
import signal
import sys
import tempfile
from codecs import getincrementaldecoder
from contextlib import suppress
from importlib import import_module
from math import inf
from multiprocessing.connection import Listener, wait
from pathlib import Path
from shutil import rmtree
from time import monotonic
from typing import Any

import psutil

from rwverify.runtime.protocol import (
    HEARTBEAT,
    IS_IN_LEARNER,
    IS_INTERRUPTED,
    POLL_SECONDS,
    STATUS_FIELDS,
    FailureKind,
    Location,
    Message,
    Request,
    WorkerOptions,
)
from rwverify.runtime.worker import CONTEXT_FILE, OUTPUT_FILE, STACK_FILE, serve_requests

_MAX_IDLE_WORKER_COUNT = 4
_EXIT_SECONDS = 1
# How faulthandler writes a character of a file name that is not ASCII.
_ESCAPE = re.compile(r"\\(x[89a-f][0-9a-f]|u[0-9a-f]{4}|U[0-9a-f]{8})")
# A worker that sleeps or blocks uses no CPU time. It gets this multiple of its timeout instead.
_WALL_CLOCK_FACTOR = 2


class _ClientClosedError(Exception):
    """The client has disconnected during a task."""


def serve_client(start_method: str, *preload: str) -> None:
    """Print the address for one client, and run its requests until it disconnects."""
    # TemporaryDirectory's finalizer would stop a forked worker from running its own at exit.
    tempfile.tempdir, key = tempfile.mkdtemp(prefix="rwverify-"), secrets.token_hex()
    workers: dict[str | None, _Worker] = {}
    try:
        with Listener(authkey=key.encode()) as listener:
            _import_modules(preload)
            print(json.dumps([listener.address, key]), flush=True)
            if not sys.stdin.readline():  # The client has ended without connecting.
                return
            client = listener.accept()
        for descriptor in (0, 1, 2):
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
        with suppress(EOFError, OSError, _ClientClosedError):
            while (message := client.recv())[0] is not Message.CLOSE:
                _handle_message(message[0], message[1], client, workers, start_method)
    finally:
        for worker in workers.values():
            worker.stop()
        rmtree(tempfile.tempdir, ignore_errors=True)
    os._exit(0)  # The client waits, and Python's finalization is slow.


def _handle_message(
    message: Message, data: Any, client: Any, workers: dict[str | None, _Worker], start_method: str
) -> None:
    if message is Message.RELEASE and data in workers:
        workers.pop(data).stop()
    elif message is Message.RUN:
        key = data.options.key
        _import_modules(data.options.preload)
        if key in workers and not workers[key].process.is_alive():
            workers.pop(key).stop()
        workers[key] = worker = workers.pop(key, None) or _Worker(start_method)
        client.send(worker.run_request(data, client))
        if key is None or worker.is_busy:
            workers.pop(key).stop()
        if len(workers) > _MAX_IDLE_WORKER_COUNT:
            workers.pop(next(iter(workers))).stop()


def _import_modules(names: tuple[str, ...]) -> None:
    for name in names:
        import_module(name)
    gc.freeze()  # A worker's collector would otherwise copy every inherited page.


def _decode_escape(match: re.Match[str]) -> str:
    return chr(int(match[0][2:], 16))


class _Worker:
    def __init__(self, start_method: str) -> None:
        context: Any = multiprocessing.get_context(start_method)
        self._directory = Path(tempfile.mkdtemp())
        (self._directory / OUTPUT_FILE).touch()
        self._status = context.RawArray("d", len(STATUS_FIELDS))
        self._connection, worker_end = context.Pipe()
        arguments = worker_end, self._status, self._directory
        self.process = context.Process(target=serve_requests, args=arguments)
        self.process.start()
        worker_end.close()
        self._usage, self.is_busy = psutil.Process(self.process.pid), False
        self._output = (self._directory / OUTPUT_FILE).open("rb")
        self._decoder = getincrementaldecoder("utf-8")("backslashreplace")

    def run_request(self, request: Request, client: Any) -> tuple[Message, Any]:
        """Relay messages until the task ends, and return the last one for the client."""
        self.is_busy, self._status[:] = True, [0] * len(STATUS_FIELDS)
        self._started, self._progress = monotonic(), (-1.0, 0.0)
        try:
            self._connection.send(request)
            while not (timeout := self._find_timeout(request.options)):
                ready = wait([client, self._connection, self.process.sentinel], POLL_SECONDS)
                if text := self._decoder.decode(self._output.read()):
                    client.send((Message.OUTPUT, text))
                if client in ready:
                    if (signal_type := client.recv()[0]) is Message.CLOSE:
                        raise _ClientClosedError
                    if signal_type is Message.ABORT:
                        return self._describe_failure(FailureKind.CRASH, "was cancelled")
                    self._status[IS_INTERRUPTED] = 1
                elif self._connection in ready:
                    message: tuple[Message, Any] = self._connection.recv()
                    if message[0] is Message.RESULT:
                        self.is_busy = False
                        return message
                    client.send(message)
                elif ready:
                    break
        except EOFError, OSError:
            if client.poll() and client.recv()[0] is Message.CLOSE:  # Or raises again.
                raise _ClientClosedError from None
            timeout = None
        if timeout:
            return self._describe_failure(FailureKind.TIMEOUT, f"times out after {timeout}")
        self.process.join(_EXIT_SECONDS)
        code = self.process.exitcode
        if code and code < 0:
            return self._describe_failure(FailureKind.CRASH, f"crashes ({signal.strsignal(-code)})")
        return self._describe_failure(FailureKind.CRASH, f"exits with status {code}")

    def stop(self) -> None:
        """Let an idle worker exit by itself. Kill any other, and the processes that it started."""
        if not self.is_busy:
            with suppress(OSError):
                self._connection.send(None)
            self.process.join(_EXIT_SECONDS)
        if self.process.is_alive():
            with suppress(psutil.Error):
                for child in self._usage.children(recursive=True):
                    child.kill()
            self.process.kill()
            self.process.join()
        self._output.close()
        rmtree(self._directory, ignore_errors=True)

    def _find_timeout(self, options: WorkerOptions) -> str | None:
        """Return the limit that the worker has exceeded, if any."""
        now, cpu_seconds = monotonic(), 0.0
        with suppress(psutil.Error):
            cpu_seconds = sum(self._usage.cpu_times()[:2])
        if self._progress != (progress := (self._status[HEARTBEAT], self._status[IS_IN_LEARNER])):
            self._progress, self._progress_times = progress, (now, cpu_seconds)
        timeout = options.trial_timeout if progress[1] else options.timeout or inf
        wall_clock_timeout = max(_WALL_CLOCK_FACTOR * timeout, 1)
        if cpu_seconds - self._progress_times[1] > timeout:
            return f"{timeout:g} s of CPU time"
        if now - self._progress_times[0] > wall_clock_timeout:
            return f"{wall_clock_timeout:g} s"
        return (
            f"{options.deadline:g} s" if now - self._started > (options.deadline or inf) else None
        )

    def _describe_failure(self, kind: FailureKind, cause: str) -> tuple[Message, Any]:
        dump = context = b""
        with suppress(OSError):
            dump, context = ((self._directory / k).read_bytes() for k in (STACK_FILE, CONTEXT_FILE))
        # The main thread comes last in each dump.
        main_thread = dump.decode(errors="replace").rpartition("most recent call first")[2]
        frames = re.findall(r'File "(.*)", line (\d+)', main_thread)
        stack = tuple(
            Location(_ESCAPE.sub(_decode_escape, file), int(line)) for file, line in frames
        )
        return Message.FAILURE, (kind, cause, stack, context, self._status[HEARTBEAT])
