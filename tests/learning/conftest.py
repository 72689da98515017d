import pytest


@pytest.fixture(autouse=True)
def _use_temporary_kernel_cache(tmp_path_factory, monkeypatch):
    """Point XDG_CACHE_HOME at a temporary directory that the tests of this directory share."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
