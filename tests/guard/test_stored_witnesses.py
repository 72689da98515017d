"""Witnesses that release 0.1.0 wrote, one of each kind. Never regenerate these files."""

import json
from pathlib import Path

import pytest
from support.edits import edit_source
from support.learner_edits import write_edit

from rwverify import replay
from rwverify.learners import rom_dnf

DIRECTORY = Path(__file__).with_name("witnesses_format_1")
EDITS = {
    "broken-goal": None,
    "cost": "stays in mode A",
    "endless-mistakes": "trims at the wrong point",
    "protocol": "returns None on a repeat",
    "shared-state": "mode is a class attribute",
}


@pytest.mark.parametrize("kind", EDITS)
def test_stored_witness_fails_on_edit_and_passes_on_original(tmp_path, kind):
    if EDITS[kind]:
        faulty = write_edit(tmp_path, "rom-dnf", EDITS[kind])
    else:
        faulty = tmp_path / "mine.py"
        faulty.write_text(edit_source(rom_dnf, ("separate(i, previous)", "separate(i, x)")))
    path = DIRECTORY / f"{kind}.json"
    stored, report = json.loads(path.read_text()), replay(path, faulty)
    assert report.checks[kind].verdict == "refuted"
    test_keys = stored.keys() - {"fault", "file", "lines", "trials"}
    assert {key: report.witness[key] for key in test_keys} == {
        key: stored[key] for key in test_keys
    }
    assert [row["prediction"] for row in report.witness["trials"]] == [
        row["prediction"] for row in stored["trials"]
    ]
    for original in ("rom-dnf", write_edit(tmp_path, "rom-dnf", "unchanged")):
        assert replay(path, original).passed
