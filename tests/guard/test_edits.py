"""Tests of the guard on the edits that run quickly. `benchmarks/edits.py` runs every edit."""

from dataclasses import replace
from functools import partial
from random import Random

import pytest
from support.learner_edits import ROM_DNF_HARMLESS, write_edit

from rwverify.guard import check, fault_search, replay
from rwverify.guard.sampled_search import SampledSearch
from rwverify.guard.scenario_generator import ScenarioGenerator
from rwverify.guard.shared_state import find_shared_state
from rwverify.runtime.learner_sources import open_learner
from rwverify.runtime.scheduling import Scheduler
from rwverify.target_classes import rom_dnf


@pytest.fixture(autouse=True)
def _reduce_test_plan(monkeypatch):
    test_plan = rom_dnf.CLASS.test_plan
    family = replace(test_plan.families[0], check_trials={9: 2_000})
    test_plan = replace(test_plan, families=(family,), max_exhaustive_n=3)
    monkeypatch.setattr(rom_dnf, "CLASS", replace(rom_dnf.CLASS, test_plan=test_plan))
    monkeypatch.setattr("rwverify.guard.simplification.MAX_SHRINK_STEPS", 5_000_000)


@pytest.mark.parametrize(
    ("class_name", "name", "only", "kind"),
    [
        ("rom-dnf", "trims at the wrong point", (), "endless-mistakes"),
        ("rom-dnf", "repeat predicts 0", (), "endless-mistakes"),
        ("rom-dnf", "returns None on a repeat", (), "protocol"),
        ("rom-dnf", "mode is a class attribute", (), "shared-state"),
        ("rom-dnf", "crashes", (), "protocol"),
        ("rom-dnf", "stays in mode A", "cost", "cost"),
        ("ro-dnf", "every sign positive", (), "endless-mistakes"),
        ("junta", "one variable short", (), "endless-mistakes"),
    ],
)
def test_witness_fails_on_faulty_edit_and_passes_on_original(
    tmp_path, class_name, name, only, kind
):
    path = write_edit(tmp_path, class_name, name)
    report = check(path, class_name=class_name, only=only, jobs=1)
    assert (report.exit_code, report.witness["kind"]) == (1, kind)
    report.save_witness(tmp_path / "witness.json")
    assert replay(tmp_path / "witness.json", path).exit_code == 1
    assert replay(report.witness, write_edit(tmp_path, class_name, "unchanged")).passed


def test_witness_is_minimal_and_names_faulty_line(tmp_path):
    witness = check(write_edit(tmp_path, "rom-dnf", "trims at the wrong point")).witness
    assert (witness["n"], witness["target"], len(witness["stem"].split())) == (2, "x1", 3)
    assert "self.trim_row(i, x)" in witness["lines"].values()


@pytest.mark.parametrize("name", ROM_DNF_HARMLESS)
def test_harmless_edit_passes_on_small_targets(tmp_path, name):
    with open_learner(write_edit(tmp_path, "rom-dnf", name)) as source:
        coverage = SampledSearch(source, "rom-dnf", ScenarioGenerator.iter_small, "0", True)()
        assert coverage.run_count > 100 and coverage.counterexample is None
        assert find_shared_state(source, rom_dnf.CLASS, Random(0), Scheduler(1)) is None


@pytest.mark.parametrize(
    ("name", "group"),
    [
        ("64 bits", lambda generator: generator.iter_subcubes([65])),
        ("caps its updates", ScenarioGenerator.iter_many_updates),
        ("resets after 9000 trials", ScenarioGenerator.iter_long_streaks),
        ("checks ten literals", lambda generator: generator.iter_wide_terms([12])),
    ],
)
def test_scenario_group_finds_its_fault(tmp_path, name, group):
    with open_learner(write_edit(tmp_path, "rom-dnf", name)) as source:
        assert SampledSearch(source, "rom-dnf", group, "0", True)().counterexample


def test_timed_out_run_gives_unknown_verdict(monkeypatch):
    monkeypatch.setattr(fault_search, "SampledSearch", partial(SampledSearch, max_run_seconds=-1))
    monkeypatch.setattr(fault_search, "list_groups", lambda _: [])
    monkeypatch.setattr(fault_search.FaultSearch, "_slow_exhaustive", [])
    outcome = check("rom-dnf", only="convergence", jobs=1).checks["convergence"]
    assert outcome.verdict == "unknown"
    assert "without converging" in outcome.scope
