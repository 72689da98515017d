"""Mutation tests: each fault is written into the source of ROM-DNF-L and must fail a claim."""

import pytest
from support.edits import import_edited_module

from rwverify.auditing.catalogue import select_claims
from rwverify.auditing.results import run_claim
from rwverify.engines.induction import queries
from rwverify.engines.induction.proofs import proofs_of
from rwverify.engines.solver import Answer, Status
from rwverify.learners import rom_dnf
from rwverify.verdicts import Verdict

TOGGLE = "self.mode_b = not self.mode_b"
MODE_INIT = "self.mode_b = False"
DISCARD = "self.terms = self.terms.without(irrelevant).without_rows(irrelevant)"
UNNEEDED = "unneeded = self.terms[i] - point"
DECORATOR = '@learner(learns="rom-dnf")'
FAULTY_STATEMENT = "self.discard(only(i))"


@pytest.fixture
def patch_learner(tmp_path, monkeypatch):
    """Return a function that applies source edits to ROM-DNF-L and patches in the result."""

    def apply_edits(*changes):
        edited = import_edited_module(rom_dnf, tmp_path, *changes).RomDnfL
        monkeypatch.setattr(rom_dnf, "RomDnfL", edited)
        return edited

    return apply_edits


def check_claim(name):
    return run_claim(select_claims([f"rom-dnf.{name}"])[0])


def insert_in_separate(*lines):
    return UNNEEDED, "\n        ".join([UNNEEDED, *lines])


FAULTS = {
    "shrinks by the new point": ("superset", 2, ("separate(i, previous)", "separate(i, x)")),
    "discards the flipped variable": ("superset", 2, ("discard(satisfied)", "discard(only(i))")),
    "removes the needed variables": ("superset", 2, ("[i] - point", "[i] & point")),
    "removes i from every row": ("superset", 2, ("only(i), rows=unneeded", "only(i)")),
    "starts empty": ("superset", 1, ("table_of(variables)", "table_of(variables - variables)")),
    "is not symmetric": ("read-once", 2, ("rows=unneeded", "rows=unneeded - unneeded")),
    "does not clear the column": ("read-once", 2, (".without(irrelevant).", ".")),
    "mispredicts in 7a": (
        "safe-cases",
        1,
        (
            "# 7a\n                teacher.mistake(False",
            "# 7a\n                teacher.mistake(True",
        ),
    ),
    "mispredicts in 6": ("safe-cases", 1, ("mistake(last_label)", "mistake(not last_label)")),
    "ignores 8b.ii": ("informative", 2, ("self.separate(i, previous)", "pass")),
    "never leaves mode A": ("mode", 2, (TOGGLE, "pass")),
    "swaps the modes": ("settled", 1, ("mistake(self.mode_b)", "mistake(not self.mode_b)")),
    "never leaves mode B": ("stays-in-a", 3, (TOGGLE, "self.mode_b = True")),
    "ignores 7b.ii": ("progress", 2, ("self.separate(i, x)", "pass")),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_claim_refutes_a_fault_with_a_minimal_walk(patch_learner, fault):
    claim, max_n, change = FAULTS[fault]
    patch_learner(change)
    outcome = check_claim(claim)
    assert outcome.verdict is Verdict.REFUTED
    assert outcome.witness["n"] <= max_n
    assert len(outcome.witness["walk"]) <= 7


def test_superset_refutes_a_fault_that_needs_six_variables(patch_learner):
    patch_learner(
        (MODE_INIT, f"{MODE_INIT}\n        self.discards = 0"),
        (
            DISCARD,
            f"{DISCARD}\n        self.discards += 1\n        if self.discards == 5:\n"
            "            self.terms = self.terms.without(self.all_variables)",
        ),
        ("self.discards = 0", "self.discards = 0\n        self.all_variables = variables"),
    )
    outcome = check_claim("superset")
    assert outcome.verdict is Verdict.REFUTED
    assert outcome.witness["n"] >= 6  # Five discards, and one relevant variable to lose.


def test_convergence_is_unknown_for_a_safe_nonconverging_learner(patch_learner):
    patch_learner((MODE_INIT, "self.mode_b = True"), (TOGGLE, "pass"))
    assert check_claim("superset").verdict is Verdict.PROVED
    assert check_claim("stays-in-a").verdict is Verdict.REFUTED
    convergence = check_claim("converges")
    assert convergence.verdict is Verdict.UNKNOWN
    assert "mode_b = True" in convergence.scope
    assert check_claim("identifies").verdict in (Verdict.REFUTED, Verdict.UNKNOWN)


def test_superset_reports_a_counterexample_to_induction_for_a_deep_fault(patch_learner):
    patch_learner(
        (MODE_INIT, f"{MODE_INIT}\n        self.count = 0"),
        insert_in_separate("self.count += 1", "if self.count == 10000:", f"    {FAULTY_STATEMENT}"),
    )
    outcome = check_claim("superset")
    assert outcome.verdict is Verdict.UNKNOWN
    assert (outcome.witness["n"], outcome.witness["before"]["count"]) == (2, "9999")


UNTRACEABLE_EDITS = {
    "module-level counter": (
        "`global calls`",
        (DECORATOR, f"calls = 0\n{DECORATOR}"),
        insert_in_separate(
            "global calls", "calls += 1", "if calls == 10**6:", f"    {FAULTY_STATEMENT}"
        ),
    ),
    "isinstance": (
        "`isinstance`",
        insert_in_separate("if isinstance(i, int) and i == 300:", f"    {FAULTY_STATEMENT}"),
    ),
    "str": ("`str`", insert_in_separate("if str(i) == str(300):", f"    {FAULTY_STATEMENT}")),
    "is": (
        " is ",
        (MODE_INIT, f"{MODE_INIT}\n        self.count = 0"),
        insert_in_separate(
            "self.count += 1", "limit = 200", "if self.count is limit:", f"    {FAULTY_STATEMENT}"
        ),
    ),
    "try": (
        "`try`",
        insert_in_separate(
            "try:",
            "    if i + 1 == 301:",
            f"        {FAULTY_STATEMENT}",
            "except TypeError:",
            "    pass",
        ),
    ),
    "initialization by size": (
        "`len`",
        (
            MODE_INIT,
            f"{MODE_INIT}\n        if len(variables) > 300:\n            self.discard(variables)",
        ),
    ),
    "named index": (
        "a number is used where a variable",
        insert_in_separate("if i == 300:", f"    {FAULTY_STATEMENT}"),
    ),
    "bitmask": (
        "mask",
        insert_in_separate("if point.mask > 4000000000:", f"    {FAULTY_STATEMENT}"),
    ),
    "loop": (
        "a loop",
        insert_in_separate("for j in unneeded:", "    if j == 300:", f"        {FAULTY_STATEMENT}"),
    ),
    "private attribute": (
        "`_on_prediction` is private",
        ("terms = self.terms\n", "terms = self.terms\n        teacher._on_prediction\n"),
    ),
    "bound method comparison": (
        "used as a value",
        insert_in_separate(
            "if self.terms.without != self.terms.without:", f"    {FAULTY_STATEMENT}"
        ),
    ),
    "function attribute": (
        "`hold_counter`",
        (DECORATOR, f"def hold_counter():\n    pass\nhold_counter.calls = 0\n{DECORATOR}"),
        insert_in_separate("hold_counter.calls += 1"),
    ),
    "mutable default": (
        "default argument",
        ("point: VariableSet)", "point: VariableSet, seen=[])"),
    ),
    "class attribute": ("keeps log", ("class RomDnfL:", "class RomDnfL:\n    log = []")),
    "attribute hook": (
        "__getattr__",
        (
            "class RomDnfL:",
            "class RomDnfL:\n    def __getattr__(self, name):\n        raise AttributeError",
        ),
    ),
    "shadowed builtin": (
        "`type`",
        (DECORATOR, f"def bool(x):\n    return type(x)\n{DECORATOR}"),
        insert_in_separate("bool(i)"),
    ),
    "replaced method": (
        "plain `def`",
        ("# Lemmas.", "RomDnfL.definition.hypothesis = lambda self: self.terms\n# Lemmas."),
    ),
}


@pytest.mark.parametrize("construct", UNTRACEABLE_EDITS)
def test_tracer_reports_unsupported_code_by_line(patch_learner, monkeypatch, construct):
    monkeypatch.setattr("rwverify.engines.induction.concrete_runs.SAMPLED_SIZES", (3,))
    reason, *changes = UNTRACEABLE_EDITS[construct]
    patch_learner(*changes)
    outcome = check_claim("superset")
    assert outcome.verdict is Verdict.UNKNOWN
    assert "edited.py, line" in outcome.scope
    assert reason in outcome.scope


def test_tracer_covers_every_branch_of_the_constructor(patch_learner):
    patch_learner(
        ("variables: VariableSet)", "variables: VariableSet, size: int = 1)"),
        (MODE_INIT, f"{MODE_INIT}\n        if size == 300:\n            self.discard(variables)"),
    )
    outcome = check_claim("superset")
    assert outcome.verdict is Verdict.UNKNOWN
    assert outcome.witness["state"]["terms"] == "{}"


def test_tracer_rejects_a_file_modified_after_import(patch_learner, tmp_path):
    patch_learner(
        insert_in_separate("if isinstance(i, int) and i == 300:", f"    {FAULTY_STATEMENT}")
    )
    import_edited_module(rom_dnf, tmp_path, insert_in_separate("pass", "pass"))
    assert "as it is now" in check_claim("superset").scope


def test_verdict_is_unknown_if_the_solver_returns_unknown(patch_learner, monkeypatch):
    patch_learner()
    monkeypatch.setattr(queries, "decide_formulas", lambda *_, **__: Answer(Status.UNKNOWN))
    assert check_claim("superset").verdict is Verdict.UNKNOWN


def test_goals_are_unknown_if_a_lemma_is_violated(patch_learner):
    asymmetric = ("        self.terms = self.terms.without(only(i), rows=unneeded)\n", "")
    outcome = proofs_of(patch_learner(asymmetric)).prove_goals()
    assert outcome.verdict is Verdict.UNKNOWN
    assert "the lemma symmetric fails on a concrete walk" in outcome.scope


def test_goals_are_proved_once_the_violated_lemma_is_removed(patch_learner):
    asymmetric = ("        self.terms = self.terms.without(only(i), rows=unneeded)\n", "")
    edited = patch_learner(asymmetric, ("@invariant\ndef symmetric", "def symmetric"))
    assert proofs_of(edited).prove_goals().verdict is Verdict.PROVED


def test_goals_are_refuted_despite_a_false_lemma(patch_learner):
    edited = patch_learner(
        ("separate(i, previous)", "separate(i, x)"),
        ("return not state.terms[i] or i in state.terms[i]", "return False"),
    )
    assert proofs_of(edited).prove_goals().verdict is Verdict.REFUTED
