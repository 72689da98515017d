import json
from dataclasses import replace

import pytest
from support.clusters import start_local_cluster
from support.learner_edits import write_edit
from support.sources import inspect_learner

from rwverify.comparison import compare
from rwverify.comparison.estimates import Estimate
from rwverify.comparison.paired_runs import Workload, count_mistakes
from rwverify.errors import InputError
from rwverify.reports import comparison as view
from rwverify.reports.comparison_plot import write_plot
from rwverify.target_classes import rom_dnf
from rwverify.terminal import render_text

FAMILY = replace(rom_dnf.CLASS.test_plan.families[0], compare_trials={4: 300, 9: 2_000})


@pytest.fixture(autouse=True)
def _use_one_small_family(monkeypatch):
    test_plan = replace(rom_dnf.CLASS.test_plan, families=(FAMILY,))
    monkeypatch.setattr(rom_dnf, "CLASS", replace(rom_dnf.CLASS, test_plan=test_plan))


def test_compare_reports_ranking_reversal_between_small_and_large_n(tmp_path):
    edit = write_edit(tmp_path, "rom-dnf", "stays in mode A")
    comparison = compare("rom-dnf", edit, runs=8, jobs=1)
    baseline, standing = comparison.standings
    assert {each.amount for each in baseline.differences} == {0}
    assert sum(each.amount < 0 for each in standing.differences if each.target.n == 4) == 45
    assert standing.worst.workload.scenario.n == 9 and standing.worst.extra_mistakes.low > 0
    assert "the ranking reverses" in render_text(view.render_summary(comparison))
    assert json.dumps(view.to_json(comparison), allow_nan=False)
    write_plot(comparison, tmp_path / "plot.svg")
    assert "the bound" in (tmp_path / "plot.svg").read_text()


def test_plain_and_vocabulary_learners_get_identical_walks(tmp_path):
    workload = Workload.from_family(rom_dnf.CLASS, FAMILY, 6, 500, seed=3)
    plain = inspect_learner(write_edit(tmp_path, "rom-dnf", "unchanged"))
    expected = count_mistakes(inspect_learner("rom-dnf"), workload, range(4), compiled=True)
    assert count_mistakes(plain, workload, range(2, 4)) == expected[2:]


def test_compare_is_independent_of_job_count_and_worker_failure(tmp_path):
    edit, marker = write_edit(tmp_path, "rom-dnf", "stays in mode A"), tmp_path / "killed"
    edit.write_text(
        f"{edit.read_text()}\nimport os, pathlib\nmarker = pathlib.Path({str(marker)!r})\n"
        "if 'KILL_WORKER_ONCE' in os.environ and not marker.exists():\n"
        "    marker.touch()\n    import psutil; psutil.Process().parent().parent().kill()\n"
    )

    def compare_as_json(**options):
        return view.to_json(compare("rom-dnf", edit, runs=4, **options))

    serial = compare_as_json(jobs=1)
    assert compare_as_json(jobs=2) == serial
    with start_local_cluster(2, env={"KILL_WORKER_ONCE": "1"}) as cluster:
        assert compare_as_json(scheduler=cluster.scheduler_address) == serial
    assert marker.exists()


def test_estimate_uses_student_t_interval():
    estimate = Estimate.from_sample([1, 2, 3])
    assert estimate.high - estimate.mean == pytest.approx(4.3027 / 3**0.5, abs=1e-3)
    assert estimate.sign == 0


def test_compare_requires_two_learners():
    with pytest.raises(InputError, match="two learners"):
        compare("rom-dnf")
