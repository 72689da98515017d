import os
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, Phase, settings

from rwverify.engines.sampling import get_sampling_depth, isolate_hypothesis

settings.register_profile(
    "rwverify",
    deadline=None,
    database=None,
    derandomize=get_sampling_depth() == 1,
    max_examples=50 * get_sampling_depth(),
    phases=[phase for phase in Phase if phase is not Phase.explain],
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("rwverify")


@pytest.fixture(autouse=True, scope="session")
def _isolate_hypothesis():
    with isolate_hypothesis():
        yield


@pytest.fixture
def rwverify(tmp_path):
    """Return a function that runs the rwverify command in a subprocess, in `tmp_path`."""

    def run_command(*arguments, **environment):
        return subprocess.run(
            [sys.executable, "-m", "rwverify", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=False,
        )

    return run_command
