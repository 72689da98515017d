import json

import pytest
from support.edits import edit_source
from support.learner_edits import write_edit

from rwverify.errors import InputError
from rwverify.guard import check, replay
from rwverify.learners import rom_dnf

WITNESS = {
    "format": 1,
    "kind": "endless-mistakes",
    "class": "rom-dnf",
    "n": 2,
    "target": "x1",
    "stem": "10 00*2 01",
    "tour": "uniform",
    "seed": 0,
    "runs": 1,
    "quiet": 100,
    "mistakes": 200,
    "failures": 1,
}


def test_source_output_is_proved_by_check(rwverify, tmp_path):
    (tmp_path / "mine.py").write_text(rwverify("source", "rom-dnf").stdout)
    result = rwverify("check", "mine.py", "--only", "proof", "--json")
    assert (result.returncode, json.loads(result.stdout)["checks"][0]["verdict"]) == (0, "proved")


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("self.separate(i, previous)", "self.separate(i, x)", "broken-goal"),
        ("self.mode_b = not self.mode_b", "self.mode_b = True", "endless-mistakes"),
    ],
)
def test_proof_check_refutes_unsafe_and_nonconverging_edits(tmp_path, old, new, kind):
    changes = [(old, new), ("self.mode_b = False", "self.mode_b = True")]
    (tmp_path / "mine.py").write_text(edit_source(rom_dnf, *changes))
    witness = check(tmp_path / "mine.py", only="proof").witness
    assert witness["kind"] == kind
    assert [replay(witness, each).exit_code for each in (tmp_path / "mine.py", "rom-dnf")] == [1, 0]


def test_learner_output_does_not_corrupt_json(rwverify, tmp_path):
    (tmp_path / "witness.json").write_text(json.dumps(WITNESS))
    path = write_edit(tmp_path, "rom-dnf", "prints and logs")
    result = rwverify("replay", "witness.json", path, "--json")
    assert (result.returncode, json.loads(result.stdout)["format"]) == (0, 1)


@pytest.mark.parametrize(
    "change",
    [{"format": 2}, {"kind": "x"}, {"stem": "00 11"}, {"stem": "0"}, {"target": "x3"}, {"n": "2"},
     {"tour": None}, {"runs": 0}, {"class": "junta"}, {"others": [1]}],
)  # fmt: skip
def test_replay_rejects_invalid_witness(change):
    with pytest.raises(InputError):
        replay(WITNESS | change, "rom-dnf")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "speed"}, "not a check"),
        ({"only": "proof"}, "has no proof"),
        ({"tolerance": float("nan")}, "tolerance"),
        ({"class_name": "junta"}, r"\(n, k\)"),
    ],
)
def test_check_rejects_invalid_options(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        check(write_edit(tmp_path, "rom-dnf", "unchanged"), **options)


def test_guard_creates_one_item_per_check_under_xdist(pytester):
    path = write_edit(pytester.path, "rom-dnf", "returns None on a repeat")
    pytester.makepyfile(f"from rwverify.testing import guard\ntest_it = guard({path.name!r})")
    result = pytester.runpytest_subprocess("-n", "2")
    result.assert_outcomes(failed=3)
    result.stdout.fnmatch_lines(["*predict returns None*", "FAILED*test_it?protocol?*"])


def test_guard_reports_missing_file_without_traceback(pytester):
    pytester.makepyfile("from rwverify.testing import guard\ntest_it = guard('missing.py')")
    result = pytester.runpytest_subprocess()
    result.stdout.fnmatch_lines(["*there is no file missing.py"])
    result.stdout.no_fnmatch_line("*learner_sources.py*")
