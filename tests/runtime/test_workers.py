"""Tests of the worker process: timeouts, crashes, memory, output, and the portable start method."""

import ctypes
import os
import subprocess
import sys
import time

import psutil
import pytest

from rwverify.runtime import client
from rwverify.runtime.client import release_workers, run_in_worker
from rwverify.runtime.protocol import HEARTBEAT, FailureKind, WorkerError, WorkerOptions
from rwverify.runtime.worker import get_status, send_event, set_context

DEFAULTS = WorkerOptions()


def run_to_failure(task, **options):
    with pytest.raises(WorkerError) as raised:
        run_in_worker(task, WorkerOptions(**options))
    return raised.value


@pytest.mark.parametrize("is_compiled", [False, True])
def test_timeout_reports_context_and_line(is_compiled):
    def run_forever():
        set_context("the loop")
        get_status()[HEARTBEAT] += 3
        while True:
            sum(range(10**18 if is_compiled else 10))

    error = run_to_failure(run_forever, timeout=2.5 if is_compiled else 0.3)
    assert (error.kind, error.context, error.heartbeat_count) == (
        FailureKind.TIMEOUT,
        "the loop",
        3,
    )
    assert error.stack[0].file == __file__


def test_blocked_task_times_out():
    assert run_to_failure(lambda: time.sleep(60), timeout=0.2).cause == "times out after 1 s"


def test_heartbeat_restarts_timeout_but_not_deadline():
    def send_events(count):
        for index in range(count):
            time.sleep(0.1)
            send_event(index)

    events = []
    run_in_worker(lambda: send_events(15), WorkerOptions(timeout=0.2), on_event=events.append)
    assert events == list(range(15))
    assert run_to_failure(lambda: send_events(600), deadline=0.5).kind is FailureKind.TIMEOUT


@pytest.mark.parametrize(
    ("task", "cause"),
    [
        (lambda: os._exit(0), "exits with status 0"),
        (lambda: sys.exit(0), "exits with status 0"),
        (lambda: ctypes.string_at(0), "crashes"),
    ],
)
def test_worker_without_result_is_a_failure(task, cause):
    error = run_to_failure(lambda: task())
    assert error.kind is FailureKind.CRASH and error.cause.startswith(cause)


@pytest.mark.skipif(sys.platform != "linux", reason="memory is limited on Linux only")
def test_memory_is_limited():
    error = run_to_failure(lambda: len(bytearray(1 << 30)), max_bytes=100 << 20)
    assert error.kind is FailureKind.OUT_OF_MEMORY


@pytest.mark.parametrize("shows_output", [False, True])
def test_output_is_escaped_or_discarded(capfd, shows_output):
    run_in_worker(lambda: os.write(1, b"noise\x1b"), WorkerOptions(shows_output=shows_output))
    assert capfd.readouterr() == ("", "noise\\x1b" * shows_output)


def test_only_equal_keys_share_a_worker():
    def get_process_id(key):
        return run_in_worker(os.getpid, WorkerOptions(key=key))

    first = get_process_id("a")
    assert len({first, get_process_id("b"), get_process_id(None), get_process_id(None)}) == 4
    assert get_process_id("a") == first
    release_workers("a")
    assert get_process_id("a") != first


def test_timeout_kills_child_processes():
    def start_child():
        send_event(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]).pid)
        time.sleep(60)

    children = []
    with pytest.raises(WorkerError):
        run_in_worker(start_child, WorkerOptions(timeout=0.2), on_event=children.append)
    run_in_worker(int, DEFAULTS)  # The supervisor has finished stopping the first worker.
    assert not psutil.pid_exists(children[0]) or psutil.Process(children[0]).status() == "zombie"


def test_killed_supervisor_is_replaced():
    supervisor = psutil.Process(run_in_worker(os.getppid, DEFAULTS))
    supervisor.kill()
    supervisor.wait()
    assert run_in_worker(int, DEFAULTS) == 0


def test_script_without_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import rwverify\nprint(rwverify.prove('1 < 2').verdict)")
    assert subprocess.check_output([sys.executable, script], text=True) == "proved\n"


def test_spawn_gives_the_same_results(rwverify, tmp_path):
    """Check the `spawn` start method, which is the only one on Windows."""
    source = rwverify("source", "elimination").stdout
    (tmp_path / "mine.py").write_text(source.replace("if label:", "if label or x[0] / 0:"))
    forked, spawned = (
        rwverify("check", "mine.py", "--only", "protocol", RWVERIFY_START_METHOD=method)
        for method in ("fork", "spawn")
    )
    assert (spawned.returncode, spawned.stdout) == (1, forked.stdout)


def test_workers_exit_when_client_is_killed(tmp_path):
    program = (
        "import os, time\n"
        f"from {client.__name__} import *\n"
        "from rwverify.runtime.worker import send_event\n"
        "task = lambda: (send_event((os.getpid(), os.getppid())), time.sleep(60))\n"
        "run_in_worker(task, WorkerOptions(), on_event=lambda ids: print(*ids, flush=True))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as process:
        processes = [psutil.Process(int(id)) for id in process.stdout.readline().split()]
        process.kill()
    _, alive = psutil.wait_procs(processes, timeout=10)
    assert len(processes) == 2 and all(each.status() == "zombie" for each in alive)
