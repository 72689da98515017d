import json
import subprocess
import sys

import numpy as np
import pytest

from rwverify.errors import InputError
from rwverify.formats.grid_targets import load_grid_target
from rwverify.grid import sign_table
from rwverify.reports.sieves import render_summary, to_json
from rwverify.sieves.learning import learn_approximately
from rwverify.sieves.names import SIEVES
from rwverify.terminal import render_text
from rwverify.verdicts import ExitCode


@pytest.mark.parametrize("learner", SIEVES)
def test_each_sieve_learns_literal_reproducibly(learner):
    run, repeated = (learn_approximately("~x2", learner=learner, n=5, seed=7) for _ in range(2))
    data = json.loads(json.dumps(to_json(run), allow_nan=False))
    assert run.exit_code is ExitCode.HOLDS
    assert (data["n"], data["relevant"], data["error"], data["certified"]) == (5, ["x2"], 0, True)
    assert data["certificate"]["error_interval"][1] <= data["epsilon"]
    assert data == to_json(repeated)


@pytest.mark.parametrize("text", ["0", "1", "x1 x2 | ~x3", "(x1 ^ x2 ^ x6) & (x3 | x4)"])
def test_formatted_hypothesis_parses_to_target(text):
    formatted = to_json(learn_approximately(text, learner="bounded-walk", n=6))["hypothesis"]
    tables = [sign_table(load_grid_target(formula, n=6).function) for formula in (formatted, text)]
    assert np.array_equal(*tables)


def test_report_uses_variable_names_from_target_file(tmp_path):
    path = tmp_path / "cell.bnet"
    path.write_text("targets, factors\nGrowth, Food & !Poison\nFood, Food\nPoison, Poison\n")
    run = learn_approximately(str(path), learner="harmonic-cyclic", output="Growth")
    assert sorted(to_json(run)["relevant"]) == ["Food", "Poison"]
    assert "chi(Poison)" in render_text(render_summary(run))


def test_formatted_table_sum_uses_documented_index_order():
    text = "ubox(b=3: x1=1..2 x2=0 | x1=0 x2=2)"
    formatted = to_json(learn_approximately(text, learner="bounded-noise"))["hypothesis"]
    entries = formatted.partition("](x1, x2)")[0].rpartition("[")[2].split()
    assert np.sign(np.array(entries, int)).tolist() == [-1, 1, 1, -1, -1, -1, 1, -1, -1]


@pytest.mark.parametrize("learner", SIEVES)
def test_exhausted_budget_gives_undecided_exit_code(learner):
    run = learn_approximately("x1 ^ x2", learner=learner, budget=100)
    assert run.exit_code is ExitCode.UNDECIDED
    assert to_json(run)["certificate"] is None
    assert run.result.examples <= 100
    assert "not certified: the budget of 100 examples is exhausted" in render_text(
        render_summary(run)
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epsilon": 0}, "epsilon"),
        ({"epsilon": float("nan")}, "epsilon"),
        ({"delta": 1}, "delta"),
        ({"budget": 0}, "budget"),
        ({"learner": "sieve"}, "harmonic-cyclic"),
        ({"learner": "low-noise-parity"}, "b = 3"),
    ],
)
def test_invalid_option_raises_descriptive_input_error(options, message):
    with pytest.raises(InputError, match=message):
        learn_approximately("ubox(b=3: x1=1)", **{"learner": "bounded-walk", **options})


def test_names_module_does_not_import_numpy():
    code = "import sys, rwverify.sieves.names; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_learn_command_exit_code_reflects_certification(rwverify):
    command = ["learn", "ubox(b=3: x1=1..2 x70=0)", "--learner", "bounded-walk", "--json"]
    learned, truncated = rwverify(*command), rwverify(*command, "--trials", 1000)
    assert (learned.returncode, truncated.returncode) == (0, 3)
    assert json.loads(learned.stdout)["relevant"] == ["x1", "x70"]
    assert not json.loads(truncated.stdout)["certified"]


@pytest.mark.parametrize(
    ("target", "learner"),
    [("TOP(chi(x1 x2))", "harmonic-cyclic"), ("ubox(b=3: x1=0)", "bounded-walk")],
)
def test_learn_command_selects_default_sieve_for_grid_target(rwverify, target, learner):
    data = json.loads(rwverify("learn", target, "--json").stdout)
    assert (data["learner"], data["certified"]) == (learner, True)
    assert (data["identified"], data["mistakes"]) == (False, None)
    rejected = rwverify("exact", target)
    assert rejected.returncode == 2
    assert "only the approximate learners" in rejected.stderr


def test_exact_command_rejects_sieve_learner(rwverify):
    assert "only `rwverify learn`" in rwverify("exact", "x1", "--learner", "bounded-walk").stderr
