"""The location of cached files. Deleting them costs only time."""

import os
from pathlib import Path

lazy from platformdirs import user_cache_path


def get_cache_directory() -> Path:
    return user_cache_path("rwverify", appauthor=False)


def get_kernel_directory() -> Path:
    configured = os.environ.get("NUMBA_CACHE_DIR")
    return Path(configured, "rwverify") if configured else get_cache_directory()
