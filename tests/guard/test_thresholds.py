"""Tests that the guard finds faults that need a large n or a long run."""

import pytest
from support import plain_rom_dnf
from support.edits import edit_source
from support.learner_edits import insert_in_constructor, insert_in_update

from rwverify.guard import check, fault_search, replay
from rwverify.runtime.thresholds import find_thresholds

ROW_TEST = "all(x[j] for j in self.sets[k])"
FAULTS = {
    "a count of false literals wraps at 256": [
        (ROW_TEST, "not bytes([sum(not x[j] for j in self.sets[k]) & 0xFF])[0]")
    ],
    "an index above 1,024 is compared by identity": [
        ("if not positive_point[j]]", "if not positive_point[j] or (j == i and j is not i)]")
    ],
    "a point overflows a float": [insert_in_update("float(1 << len(x))")],
    "a variable is dropped after 3,000 flips without effect": [
        insert_in_constructor("self.idle_counts = [0] * n"),
        insert_in_update(
            "if case == 'IV' and not label: self.idle_counts[i] += 1\n        "
            "if case == 'IV' and self.idle_counts[i] > 50 * 60: self.discard_variables([i])"
        ),
    ],
    "a recursion deepens with the trials": [
        insert_in_constructor("self.trial_count = 0"),
        insert_in_update(
            "self.trial_count += 1; count = lambda k: k and count(k - 1)\n        "
            "if self.trial_count % 8 == 0: count(self.trial_count // 8)"
        ),
    ],
}


@pytest.fixture(autouse=True)
def _keep_threshold_groups_only(monkeypatch):
    monkeypatch.setattr(fault_search, "list_groups", lambda _: [])
    monkeypatch.setattr(fault_search.FaultSearch, "_slow_exhaustive", [])
    monkeypatch.setattr("rwverify.guard.simplification.MAX_SHRINK_STEPS", 500_000)


def write_learner(directory, *changes):
    (path := directory / "mine.py").write_text(edit_source(plain_rom_dnf, *changes))
    return path


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("LIMIT = 2000", (2_000,)),
        ("BITS = 12\nclass A:\n    size: int = 1 << BITS", (12, 4_096)),
        ("def f(self, n): self.cap = 1000 * n; return self.cap * 2", (1_000, 4_000, 8_000)),
        ("decay = 0.999; floor = -300", (300, 1_000)),
        ("weight = math.exp(t / 300)", (300, 223_800)),
        ("counts = np.zeros(n, np.uint16)", (65_536,)),
        ("x = 9 ** 9 ** 9 ** 9 + 1 / 0 + (-8) ** 0.5 + 1e999 + 'a' * 5", (9,)),
        ("def broken(:", ()),
    ],
)
def test_find_thresholds_folds_constants(source, expected):
    assert find_thresholds([source]) == expected


@pytest.mark.parametrize("name", FAULTS)
def test_fault_past_threshold_has_witness_that_replays(tmp_path, name):
    report = check(path := write_learner(tmp_path, *FAULTS[name]), only="convergence", jobs=1)
    assert report.exit_code == 1
    assert replay(report.witness, path).exit_code == 1
    assert replay(report.witness, "rom-dnf").passed


def test_memory_limit_at_large_n_is_no_fault(tmp_path):
    path = write_learner(tmp_path, insert_in_constructor("bytearray(n**3 * 2)"))
    outcome = check(path, only="convergence", jobs=1).checks["convergence"]
    assert outcome.exit_code == 0 and "scenario groups reached the work limit" in outcome.steps[-1]
