"""Measurement of the wall-clock time, CPU time and peak memory of a Python subprocess."""

import json
import os
import resource
import subprocess
import sys
from time import perf_counter
from typing import Any, NamedTuple


class ProcessResult(NamedTuple):
    has_exited: bool
    output: str
    seconds: float
    cpu_seconds: float
    peak_mebibytes: float

    @property
    def json_output(self) -> dict[str, Any]:
        return json.loads(self.output[self.output.index("{") :])

    def __str__(self) -> str:
        summary = (
            f"{self.seconds:.1f} s, {self.cpu_seconds:.1f} s CPU, {self.peak_mebibytes:,.0f} MiB"
        )
        return summary if self.has_exited else f"stopped after {summary}"


def run_python(
    *arguments: str,
    max_cpu_seconds: int = resource.RLIM_INFINITY,
    expected_exit_code: int = 0,
    **options: Any,
) -> ProcessResult:
    """Run Python with `arguments`, and kill it after `max_cpu_seconds` of CPU time.

    Raise RuntimeError if it exits with a code other than `expected_exit_code`.
    """
    start_time = perf_counter()
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options) as process:
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (max_cpu_seconds, max_cpu_seconds))
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.WIFEXITED(status) and os.WEXITSTATUS(status) != expected_exit_code:
        raise RuntimeError(
            f"{arguments} exited with code {os.WEXITSTATUS(status)}, "
            f"expected {expected_exit_code}:\n{output}"
        )
    if os.WIFSIGNALED(status) and max_cpu_seconds == resource.RLIM_INFINITY:
        raise RuntimeError(f"{arguments} was killed by signal {os.WTERMSIG(status)}")
    cpu_seconds = usage.ru_utime + usage.ru_stime
    return ProcessResult(
        os.WIFEXITED(status),
        output,
        perf_counter() - start_time,
        cpu_seconds,
        usage.ru_maxrss / 1024,
    )
