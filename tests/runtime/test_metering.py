"""Tests that a slow learner's coverage depends on its executed lines, not on CPU speed."""

from dataclasses import replace
from functools import partial
from itertools import count

import pytest
from support.learner_edits import write_edit

from rwverify.guard.sampled_search import SampledSearch
from rwverify.guard.scenario_generator import ScenarioGenerator
from rwverify.runtime import metering
from rwverify.runtime.learner_sources import open_learner


@pytest.fixture
def measure_coverage(tmp_path):
    """Return a function that runs one scenario group with a clock that adds `tick` per call."""

    def run_group(tick):
        def iter_scenarios(generator):
            metering.process_time = partial(next, count(0, tick))  # In the worker.
            return ScenarioGenerator.iter_random(generator, sizes=[8], count=200)

        return replace(search, group=iter_scenarios)()

    with open_learner(write_edit(tmp_path, "rom-dnf", "unchanged")) as source:
        search = SampledSearch(source, "rom-dnf", None, "0", True, max_group_seconds=0.05)
        yield run_group


def test_group_is_truncated_at_the_same_run_on_any_machine(measure_coverage):
    fast, slow = measure_coverage(0), measure_coverage(1e-4)
    assert fast.is_truncated and 1 < fast.run_count < 200
    assert fast == slow


def test_clock_limits_work_that_runs_few_lines(measure_coverage):
    assert measure_coverage(0.01).run_count < measure_coverage(0).run_count


@pytest.mark.parametrize("length", [0, 2, 3, 10])
def test_meter_yields_every_trial(length):
    trials = [k % 3 == 0 for k in range(length)]
    assert list(metering.WorkMeter(3).measure_trials(iter(trials))) == trials
