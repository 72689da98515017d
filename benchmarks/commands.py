"""Each job through each interface, in seconds by the clock."""

import os
from collections.abc import Iterator
from pathlib import Path
from shlex import split
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.processes import run_python

ROOT = Path(__file__).parent.parent
SECOND_CALL_SCRIPT = """
import rwverify, time
if __name__ == "__main__":
    {call}
    start_time = time.perf_counter()
    {call}
    print(time.perf_counter() - start_time)
"""
TEST_IMPORTS = "import rwverify\nfrom rwverify.testing import assert_passes, guard\n\n"


class Job(NamedTuple):
    """One operation, as command arguments and as a Python `call`.

    Pytest runs `pytest_arguments` if given, else `test_source`, else a test that runs `call`.
    """

    name: str
    command: str
    call: str = ""
    test_source: str = ""
    pytest_arguments: tuple[str, ...] = ()
    expected_exit_code: int = 0


def format_dnf(*widths: int) -> str:
    indices = iter(range(1, sum(widths) + 1))
    return " | ".join(" ".join(f"x{next(indices)}" for _ in range(width)) for width in widths)


def build_check_job(name: str, learner: str, expected_exit_code: int = 0) -> Job:
    test_source = f"test_it = guard({learner!r})"
    return Job(
        f"`check`, {name}",
        f"check {learner}",
        f"check({learner!r})",
        test_source,
        expected_exit_code=expected_exit_code,
    )


def build_compare_job(name: str, learner: str, run_count: int) -> Job:
    command = f"compare rom-dnf {learner} --runs {run_count}"
    call = f"compare('rom-dnf', {learner!r}, runs={run_count})"
    return Job(f"`compare`, {name}, {run_count} walks", command, call)


def build_target_job(function: str, name: str, target: str, n: int) -> Job:
    command, call = f"{function} '{target}' --n {n}", f"{function}({target!r}, n={n})"
    return Job(f"`{function}`, {name}, n = {n:,}", command, call)


def build_prove_job(statement: str, given: str) -> Job:
    command = f"prove '{statement}' --given '{given}' --integer n"
    call = f"prove({statement!r}, given=[{given!r}], integers=['n'])"
    return Job(f"`prove`, `{statement}`", command, call)


def build_sieve_job(n: int) -> Job:
    target = "ubox(b=3: x1=0 x2>=1 x3=2 | x4<=1 x5=0 x6=1 | x7=2 x8=2)"
    call = f"learn_approximately({target!r}, learner='bounded-walk', n={n})"
    return Job(f"`learn`, 3 rectangles, n = {n}", f"learn '{target}' --n {n}", call)


SUITES = str(ROOT / "properties"), str(ROOT / "proofs_numeric")
JOBS = (
    Job("`--help`", "--help"),
    Job("`source`", "source rom-dnf"),
    Job(
        "`audit`, one claim",
        "audit rom-dnf.superset",
        "audit(['rom-dnf.superset'])",
        pytest_arguments=(f"{SUITES[0]}/rom_dnf/basic_invariants.py::rom-dnf.superset",),
    ),
    Job(
        "`audit`, both papers",
        "audit",
        "audit(jobs=None)",
        pytest_arguments=("-n", "auto", *SUITES),
    ),
    build_prove_job("log(1 + n) <= n", "n >= 0"),
    build_prove_job("(1+1/n)**n < exp(1)", "n >= 1"),
    Job(
        "`check --only proof`",
        "check mine.py --only proof",
        "check('mine.py', only='proof')",
        "test_it = guard('mine.py', only='proof')",
    ),
    build_check_job("ROM-DNF-L in the vocabulary", "mine.py"),
    build_check_job("the same with a fault", "faulty.py", expected_exit_code=1),
    build_check_job("ROM-DNF-L as a plain class", "plain.py"),
    build_check_job("`ro-dnf`", "ro-dnf"),
    build_check_job("`rvl`", "rvl"),
    Job(
        "`replay`",
        "replay witness.json mine.py",
        "replay('witness.json', 'mine.py')",
        "def test_it(): assert_passes('witness.json', 'mine.py')",
    ),
    build_compare_job("the example", "fewer_mistakes.py", 16),
    build_compare_job("the example", "fewer_mistakes.py", 160),
    build_compare_job("a plain class", "plain.py", 16),
    build_target_job("learn", "4 terms of width 2", format_dnf(*[2] * 4), 8),
    build_target_job("learn", "16 terms of width 8", format_dnf(*[8] * 16), 128),
    build_target_job("learn", "160 terms of width 8", format_dnf(*[8] * 160), 1_280),
    build_target_job("learn", "a 6-junta", "x1 ^ x2 x3 ^ x4 x5 x6", 1_000),
    build_target_job("learn", "a 6-junta", "x1 ^ x2 x3 ^ x4 x5 x6", 10_000),
    build_sieve_job(48),
    build_sieve_job(480),
    build_target_job("exact", "2 terms", format_dnf(2, 2), 4),
    build_target_job("exact", "3 terms", format_dnf(1, 3, 3), 7),
)


def write_job_files(directory: Path, job: Job) -> None:
    source = (ROOT / "rwverify/learners/rom_dnf.py").read_text()
    files = {
        "mine.py": source,
        "faulty.py": source.replace("separate(i, previous)", "separate(i, x)"),
        "plain.py": (ROOT / "tests/support/plain_rom_dnf.py").read_text(),
        "fewer_mistakes.py": (ROOT / "examples/fewer_mistakes.py").read_text(),
        "second_call.py": SECOND_CALL_SCRIPT.format(call=f"rwverify.{job.call}"),
        "test_job.py": TEST_IMPORTS + (job.test_source or f"def test_it(): rwverify.{job.call}"),
    }
    for name, text in files.items():
        (directory / name).write_text(text)
    if "witness.json" in job.command:
        witness_command = "rwverify check faulty.py --only convergence --witness witness.json"
        run_python("-m", *split(witness_command), expected_exit_code=1, cwd=directory)


def measure_job_seconds(job: Job, directory: Path) -> list[float]:
    options = {"cwd": directory, "env": os.environ | {"XDG_CACHE_HOME": str(directory / "cache")}}
    command = "-m", "rwverify", *split(job.command)
    timings = [
        run_python(*command, expected_exit_code=job.expected_exit_code, **options).seconds
        for _ in range(2)
    ]
    if job.call:
        pytest = "-m", "pytest", "-q", "-p", "no:cacheprovider", *job.pytest_arguments
        timings.append(float(run_python("second_call.py", **options).output))
        timings.append(
            run_python(*pytest, expected_exit_code=job.expected_exit_code, **options).seconds
        )
    return timings


def iter_rows() -> Iterator[dict[str, str]]:
    columns = "Command, cold", "Command, warm", "Python, second call", "pytest"
    for job in JOBS:
        with TemporaryDirectory() as directory:
            write_job_files(Path(directory), job)
            timings = (f"{each:.2f}" for each in measure_job_seconds(job, Path(directory)))
        yield {"Job": job.name} | {column: next(timings, "") for column in columns}
