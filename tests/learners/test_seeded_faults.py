"""Mutation tests: a fault in a learner's source must refute the claim that covers it."""

import pytest
from rwverify.properties.ro_dnf import correctness
from rwverify.properties.rvl import algorithm, failure, random_targets
from support.edits import import_edited_module

from rwverify.learners import ro_dnf, rvl
from rwverify.verdicts import Verdict

RO_DNF_FAULTS = {
    "resolves at the false point": (
        ("previous if last_label else x", "x if last_label else previous"),
        correctness.INVARIANT,
    ),
    "gives other rows the wrong sign": (
        ("if i in point:", "if i not in point:"),
        correctness.INVARIANT,
    ),
    "separates at the false point": (
        ("self.separate(i, previous)", "self.separate(i, x)"),
        correctness.INVARIANT,
    ),
    "reads only positive literals in 8b.i": (
        ("self.positive.satisfied_by(x, negated=self.negative)", "self.positive.satisfied_by(x)"),
        correctness.INFORMATIVE_MISTAKES,
    ),
    "never leaves mode B": (
        ("self.mode_b = not self.mode_b", "self.mode_b = True"),
        correctness.check_almost_sure_identification,
    ),
    "never drops a negative literal": (
        ("self.negative = self.negative.without(variables, rows=rows)", "pass"),
        correctness.check_almost_sure_identification,
    ),
    "reports only positive literals": (
        ("return self.positive, self.negative", "return self.positive, self.positive"),
        correctness.check_almost_sure_identification,
    ),
}

RVL_FAULTS = {
    "records every flip": (
        ("if teacher.mistake(last_label):", "if teacher.mistake(last_label) or i in x:"),
        algorithm.DISCOVERY_SOUNDNESS,
    ),
    "always predicts 0": (
        ("teacher.mistake(last_label)", "teacher.mistake(False)"),
        algorithm.MISTAKES,
    ),
    "forgets earlier variables": (
        ("self.found |= only(i)", "self.found = only(i)"),
        algorithm.MISTAKES,
    ),
    "never resets the idle counter": (
        ("self.idle = 0\n                    self.missing", "self.missing"),
        algorithm.check_budget,
    ),
    "stops one variable early": (
        ("if self.missing == 0:", "if self.missing <= 1:"),
        algorithm.check_budget,
    ),
    "stops one mistake late": (
        ("if self.idle == self.budget:", "if self.idle > self.budget:"),
        failure.check_failure,
    ),
    "has a budget linear in k": (
        ("2.0 ** (k + 1) * k**2 * (1 + log(k))", "k"),
        failure.check_failure,
    ),
    "keys the table by the whole point": (
        ("self.ones ^= {point & self.variables.mask}", "self.ones ^= {point}"),
        algorithm.check_table,
    ),
    "never raises k": (("self.k += 1", "pass"), random_targets.check_unknown_k),
}


def check_edited(edit, claim, module, names, tmp_path, monkeypatch):
    edited = import_edited_module(module, tmp_path, edit)
    for name in names:
        monkeypatch.setattr(module, name, getattr(edited, name))
    return claim.check()


@pytest.mark.parametrize("fault", RO_DNF_FAULTS)
def test_ro_dnf_claim_refutes_a_seeded_fault(fault, tmp_path, monkeypatch):
    outcome = check_edited(*RO_DNF_FAULTS[fault], ro_dnf, ["RoDnfL"], tmp_path, monkeypatch)
    assert outcome.verdict is Verdict.REFUTED


@pytest.mark.parametrize("fault", RVL_FAULTS)
def test_rvl_claim_refutes_a_seeded_fault(fault, tmp_path, monkeypatch):
    monkeypatch.setattr(random_targets, "_MAX_TRIALS", 2_000)
    outcome = check_edited(*RVL_FAULTS[fault], rvl, ["Rvl", "LookupTable"], tmp_path, monkeypatch)
    assert outcome.verdict is Verdict.REFUTED


def test_budget_claim_is_proved_after_an_equivalent_edit(tmp_path, monkeypatch):
    edit = "if self.missing == 0:", "if self.missing <= 0:"
    outcome = check_edited(
        edit, algorithm.check_budget, rvl, ["Rvl", "LookupTable"], tmp_path, monkeypatch
    )
    assert outcome.verdict is Verdict.PROVED
