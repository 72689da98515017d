"""Runs independent tasks in parallel with joblib: on threads here, or on a Dask cluster.

A task only coordinates. It calls `run_in_worker` for its computation, so threads use every core.
"""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Any

lazy from joblib import Parallel, delayed

from rwverify.errors import InputError
from rwverify.runtime.client import cancellation, get_environment, task_environment
lazy from rwverify.runtime.cluster import connect_backend

_SETTING_PREFIX = "RWVERIFY_"


@dataclass(frozen=True)
class Scheduler:
    """`jobs` is the number of local workers, by default one for each core.

    `address` is that of a running Dask cluster, to use instead. `progress` is called with the
    number of finished tasks and the total.
    """

    jobs: int | None = None
    address: str | None = None
    progress: Callable[[int, int], None] = lambda *_: None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}: give at least 1")

    @property
    def local_job_count(self) -> int:
        return 1 if self.address is not None else self.jobs or os.process_cpu_count() or 1

    def run_tasks[Value](
        self,
        tasks: Iterable[Callable[[], Value]],
        *,
        until: Callable[[Value], object] = lambda _: False,
    ) -> list[Value]:
        """Return the value of each task, up to the first in order for which `until` is true.

        Tasks start in the order given, so put the longest first.
        """
        numbered = [partial(_run_numbered, index, task) for index, task in enumerate(tasks)]
        values: list[Value] = []
        waiting: dict[int, Value] = {}
        self.progress(0, len(numbered))
        with self._start_tasks(numbered) as finished:
            for index, value in finished:
                waiting[index] = value
                self.progress(len(values) + len(waiting), len(numbered))
                while len(values) in waiting:
                    values.append(waiting.pop(len(values)))
                    if until(values[-1]):
                        return values
        return values

    @contextmanager
    def _start_tasks(self, tasks: list[partial[Any]]) -> Iterator[Iterator[Any]]:
        job_count, is_cancelled = min(self.local_job_count, len(tasks)), Event()
        options = {"return_as": "generator_unordered", "batch_size": 1}
        if self.address is None and job_count < 2:
            yield (task() for task in tasks)
            return
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*adjusting the input task iterator")
            if self.address is None:
                work = (delayed(_run_on_thread)(task, is_cancelled) for task in tasks)
                with closing(Parallel(job_count, "threading", **options)(work)) as finished:
                    try:
                        yield finished
                    finally:
                        is_cancelled.set()
                return
            # Other variables may be secrets, or wrong for another machine.
            variables, directory, _ = get_environment()
            settings = {k: v for k, v in variables.items() if k.startswith(_SETTING_PREFIX)}
            work = (delayed(_run_on_cluster)(task, settings, directory) for task in tasks)
            with (
                connect_backend(self.address) as backend,
                closing(Parallel(-1, backend, pre_dispatch="all", **options)(work)) as finished,
            ):
                yield finished


def _run_numbered[Value](index: int, task: Callable[[], Value]) -> tuple[int, Value]:
    return index, task()


def _run_on_thread[Value](task: Callable[[], Value], is_cancelled: Event) -> Value:
    with cancellation.set(is_cancelled):
        return task()


def _run_on_cluster[Value](
    task: Callable[[], Value], settings: dict[str, str], directory: str
) -> Value:
    variables, own_directory, _ = local = get_environment()
    variables = {k: v for k, v in variables.items() if not k.startswith(_SETTING_PREFIX)} | settings
    directory = directory if os.path.isdir(directory) else own_directory
    with task_environment.set(local._replace(variables=variables, directory=directory)):
        return task()
