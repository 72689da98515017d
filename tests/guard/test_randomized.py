"""Tests that witnesses are reproducible, for randomized learners and for any job count."""

import pytest
from support import plain_rom_dnf
from support.edits import edit_source
from support.learner_edits import write_edit

from rwverify import check, replay

GENERATORS = {
    "unseeded": ("self.random = random.Random()", "self.random.random()"),
    "numpy": ("self.random = numpy.random.default_rng()", "self.random.random()"),
    "module": ("pass", "SHARED.random()"),
    "operating system": ("pass", "random.SystemRandom().random()"),
}


@pytest.mark.parametrize("generator", GENERATORS)
def test_witness_of_randomized_learner_replays(tmp_path, generator):
    initialization, sample = GENERATORS[generator]
    source = edit_source(
        plain_rom_dnf,
        ("\n\nclass ", "\nimport numpy, random\nSHARED = random.Random()\n\nclass "),
        ("self.last_trial = None", f"self.last_trial = None; {initialization}"),
        (
            "self.trim_row(i, self.last_trial[0])",
            f"self.trim_row(i, x if {sample} < 0.1 else self.last_trial[0])",
        ),
    )
    (path := tmp_path / "mine.py").write_text(source)
    witness = check(path, only="convergence").witness
    assert [replay(witness, path).exit_code for _ in range(5)] == [1] * 5
    assert replay(witness, "rom-dnf").passed


def test_shrunk_witness_is_the_same_for_any_job_count(tmp_path):
    path = write_edit(tmp_path, "rom-dnf", "checks ten literals")
    first, second = (check(path, only="convergence", jobs=jobs).witness for jobs in (1, 2))
    assert first == second and first["n"] <= 12
