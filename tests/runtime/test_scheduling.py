import os
import socket
import sys
import time
from functools import partial

import pytest
from support.clusters import start_local_cluster

from rwverify.errors import InputError
from rwverify.runtime import cluster
from rwverify.runtime.client import run_in_worker
from rwverify.runtime.protocol import WorkerOptions
from rwverify.runtime.scheduling import Scheduler


def map_in_workers(function, values, scheduler, **options):
    tasks = (
        partial(run_in_worker, partial(function, k), WorkerOptions(key="test")) for k in values
    )
    return scheduler.run_tasks(tasks, **options)


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_are_in_task_order(jobs):
    def compute_square(k):
        time.sleep(0.2 if k == 0 else 0)
        return k * k

    calls = []
    scheduler = Scheduler(jobs, progress=lambda *counts: calls.append(counts))
    assert map_in_workers(compute_square, range(6), scheduler) == [0, 1, 4, 9, 16, 25]
    assert calls == [(done, 6) for done in range(7)]


@pytest.mark.parametrize("jobs", [1, 2])
def test_until_stops_at_first_match_in_task_order_and_cancels_later_tasks(jobs):
    def sleep_and_return(k):
        time.sleep({1: 0.5, 3: 600}.get(k, 0))
        return k

    assert map_in_workers(sleep_and_return, range(6), Scheduler(jobs), until=bool) == [0, 1]


def test_reused_workers_inherit_current_environment(monkeypatch):
    def read_seed(_):
        return os.environ.get("RWVERIFY_SEED")

    for seed in ("3", "4"):
        monkeypatch.setenv("RWVERIFY_SEED", seed)
        assert map_in_workers(read_seed, range(4), Scheduler(2)) == [seed] * 4
    monkeypatch.delenv("RWVERIFY_SEED")
    assert map_in_workers(read_seed, range(4), Scheduler(2)) == [None] * 4


def test_exception_keeps_its_type_and_message():
    def raise_input_error(_):
        raise InputError("invalid value")

    with pytest.raises(InputError, match=r"^invalid value$"):
        map_in_workers(raise_input_error, range(3), Scheduler(2))


def test_cluster_gets_only_rwverify_variables(monkeypatch):
    def read_variables(_):
        return os.environ.get("RWVERIFY_SEED"), os.environ.get("TOKEN")

    with start_local_cluster(1) as dask_cluster:
        monkeypatch.setenv("RWVERIFY_SEED", "5")
        monkeypatch.setenv("TOKEN", "secret")
        scheduler = Scheduler(address=dask_cluster.scheduler_address)
        assert map_in_workers(read_variables, [0], scheduler) == [("5", None)]


def test_cluster_retries_task_of_lost_worker(tmp_path):
    marker = tmp_path / "lost"

    def compute_square(k):
        if k == 5 and not marker.exists():
            marker.write_text(str(os.getpid()))
            os._exit(1)
        return k * k, os.getpid()

    with start_local_cluster(2) as dask_cluster:
        scheduler = Scheduler(address=dask_cluster.scheduler_address)
        values = scheduler.run_tasks(partial(compute_square, k) for k in range(12))
    assert [square for square, _ in values] == [k * k for k in range(12)]
    assert values[5][1] not in (os.getpid(), int(marker.read_text()))


def test_task_that_the_cluster_cancels_is_an_input_error():
    dask = pytest.importorskip("dask")
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        start_local_cluster(1) as dask_cluster,
        pytest.raises(InputError, match="cancelled a task"),
    ):
        Scheduler(address=dask_cluster.scheduler_address).run_tasks([lambda: os._exit(1)])


def test_cluster_without_workers_is_an_input_error(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_SECONDS", 1)
    with start_local_cluster(0) as dask_cluster, pytest.raises(InputError, match="has no worker"):
        Scheduler(address=dask_cluster.scheduler_address).run_tasks([int])


def test_unreachable_address_is_an_input_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            Scheduler(address=f"tcp://127.0.0.1:{reserved.getsockname()[1]}").run_tasks([int])
    with pytest.raises(InputError, match="address is empty"):
        Scheduler(address=" ").run_tasks([int])


def test_scheduler_error_names_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\[cluster\]"):
        Scheduler(address="").run_tasks([int])
