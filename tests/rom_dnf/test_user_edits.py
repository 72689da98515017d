"""Tests that unsupported edits are never proved, and that equivalent edits still are."""

import pytest
from support.edits import import_edited_module

from rwverify.engines.induction.proofs import proofs_of
from rwverify.errors import InputError
from rwverify.learners import rom_dnf
from rwverify.target_classes.rom_dnf import superset
from rwverify.verdicts import Verdict

MODE_INIT = "self.mode_b = False"
DECORATOR = '@learner(learns="rom-dnf")'
HYPOTHESIS = "        return self.terms\n"


@pytest.fixture
def build_prover(tmp_path, monkeypatch):
    monkeypatch.setattr("rwverify.engines.induction.concrete_runs.SAMPLED_SIZES", (2,))
    monkeypatch.setattr("rwverify.engines.induction.concrete_runs.EXHAUSTIVE_SIZES", (1,))
    return lambda *changes: proofs_of(import_edited_module(rom_dnf, tmp_path, *changes).RomDnfL)


def insert_in_constructor(line):
    return MODE_INIT, f"{MODE_INIT}\n        {line}"


def insert_in_trial(*lines):
    return "terms = self.terms\n", "\n        ".join([*lines, "terms = self.terms\n"])


def insert_in_class(*lines):
    return "class RomDnfL:", "\n    ".join(["class RomDnfL:", *lines])


def insert_late_fault(condition):
    """Return edits that add a fault under `condition`, later than any validation run reaches."""
    lines = "self.count += 1", f"if self.count > 5000 and {condition}:", "    self.discard(only(i))"
    return insert_in_constructor("self.count = 0"), insert_in_trial(*lines)


UNSUPPORTED_EDITS = {
    "an assumption in the hypothesis": (
        "`assume` belongs in an invariant",
        *insert_late_fault("True"),
        ("    learner,\n", "    learner,\n    assume,\n"),
        (HYPOTHESIS, f"        assume(self.count <= 5000)\n{HYPOTHESIS}"),
    ),
    "None as a counter": (
        "cannot be None",
        *insert_late_fault("self.limit != 0 and not self.limit"),
        ("variables: VariableSet)", "variables: VariableSet, limit=None)"),
        insert_in_constructor("self.limit = limit"),
    ),
    "a mangled name": (
        "two underscores",
        *insert_late_fault("__is_concrete(i)"),
        (DECORATOR, f"__is_concrete = False\n{DECORATOR}"),
        (
            "__is_concrete = False",
            "def __is_concrete(i):\n    return False\n"
            "def _RomDnfL__is_concrete(i):\n    return isinstance(i, int)",
        ),
    ),
    "a static method outside the vocabulary": (
        "`isinstance`",
        *insert_late_fault("self.is_concrete(i)"),
        insert_in_class("@staticmethod", "def is_concrete(i):", "    return isinstance(i, int)"),
    ),
    "a property outside the vocabulary": (
        "`isinstance`",
        *insert_late_fault("self.is_concrete"),
        insert_in_class(
            "@property", "def is_concrete(self):", "    return isinstance(self.count, int)"
        ),
    ),
    "a setter": (
        "keeps size, a property",
        insert_in_class("def get_size(self):", "    return 0", "size = property(get_size, print)"),
    ),
    "a private attribute of a symbolic value": (
        "`_expression` is private",
        *insert_late_fault("i._expression"),
    ),
    "a dataclass": (
        "remove @dataclass",
        (DECORATOR, f"from dataclasses import dataclass\n{DECORATOR}\n@dataclass"),
    ),
    "a string field": ("'A' is text", insert_in_constructor("self.mode = 'A'")),
    "None as a field": ("`last` must be a set", insert_in_constructor("self.last = None")),
    "a counter as a flag": (
        "begins as a counter, but becomes a flag",
        (MODE_INIT, "self.mode_b = 0"),
    ),
}


@pytest.mark.parametrize("edit", UNSUPPORTED_EDITS)
def test_prover_reports_an_unsupported_edit_by_line(build_prover, edit):
    reason, *changes = UNSUPPORTED_EDITS[edit]
    outcome = build_prover(*changes).prove(superset)
    assert outcome.verdict is Verdict.UNKNOWN
    assert "edited.py, line" in outcome.scope
    assert reason in outcome.scope


def test_prover_supports_repr_static_methods_and_properties(build_prover):
    edited = build_prover(
        insert_in_class("def __repr__(self):", "    return f'RomDnfL({self.terms})'"),
        insert_in_class("@staticmethod", "def _make_singleton(i):", "    return only(i)"),
        insert_in_class("@property", "def mode_a(self):", "    return not self.mode_b"),
        ("self.discard(only(i))", "self.discard(self._make_singleton(i))"),
        ("mistake(self.mode_b)", "mistake(not self.mode_a)"),
        insert_in_constructor("self._ones = 0"),
        insert_in_trial("self._ones += last_label"),
    )
    assert edited.prove_goals().verdict is Verdict.PROVED


def test_prover_raises_input_error_for_a_lemma_on_a_missing_field(build_prover):
    edited = build_prover(("not state.terms[i] or", "not state.rows[i] or"))
    with pytest.raises(InputError, match=r"holds_own_variable .*edited.py, line \d+: .*'rows'"):
        edited.prove_goals()


@pytest.mark.parametrize("switch", ["FAULTY", "self.FAULTY", "is_faulty()"])
def test_proof_cache_is_invalidated_when_a_constant_changes(tmp_path, switch):
    module = import_edited_module(
        rom_dnf,
        tmp_path,
        (DECORATOR, f"FAULTY = False\ndef is_faulty():\n    return FAULTY\n{DECORATOR}"),
        insert_in_class("FAULTY = False"),
        ("separate(i, previous)", f"separate(i, x if {switch} else previous)"),
    )
    edited = module.RomDnfL
    assert proofs_of(edited) is proofs_of(edited)
    assert proofs_of(edited).prove(superset).verdict is Verdict.PROVED
    (edited.definition if "self" in switch else module).FAULTY = True
    assert proofs_of(edited).prove(superset).verdict is Verdict.REFUTED
