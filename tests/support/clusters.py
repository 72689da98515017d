import pytest

ANY_LOCAL_PORT = "127.0.0.1:0"


def start_local_cluster(worker_count, thread_count=1, **options):
    """Start a Dask cluster on the loopback interface, or skip the test if Dask is missing."""
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        n_workers=worker_count,
        threads_per_worker=thread_count,
        host="127.0.0.1",
        scheduler_kwargs={"dashboard": False, "dashboard_address": ANY_LOCAL_PORT},
        **options,
    )
