"""Mutation tests of the audit of the override constructions."""

import sys

import pytest
from support.edited_library import load_edited_claims

from rwverify.auditing.results import run_claim
from rwverify.verdicts import Verdict

READ_ONCE = "return Dnf(f.n + 1, (*f.terms, Term(1 << f.n)))"
ADD_LITERAL = "Term(term.positive | 1 << f.n, term.negative)"
K_TERMS = "tuple(map(add_literal, f.terms))"
RULES = "(Rule(f.n, bit=True, output=True), *f.rules)"
BRANCH = "Branch(f.n, if_zero=f.root, if_one=True)"
WEIGHT = "f.threshold + sum(map(abs, f.weights))"
WIDE_WEIGHT = "abs(f.threshold) + f.max_value * sum"


@pytest.fixture
def audit_mutant(tmp_path):
    def run_audit(name, old, new):
        with load_edited_claims(
            tmp_path, "concepts.override", old, new, family="override"
        ) as claims:
            return run_claim(claims[f"override.{name}"])

    return run_audit


WRONG_VALUE_MUTANTS = [
    ("read-once-dnf", "Term(1 << f.n)", "Term(0, 1 << f.n)"),
    ("read-once-dnf", "Term(1 << f.n)", "Term(1 << f.n | 1)"),
    ("read-once-dnf", "Dnf(f.n + 1,", "Dnf(f.n,"),
    ("k-term-dnf", ADD_LITERAL, "Term(term.positive | 1 << f.n)"),
    ("k-term-rse", ADD_LITERAL, "Term(term.positive & 1 << f.n)"),
    ("decision-list", RULES, "(*f.rules, Rule(f.n, bit=True, output=True))"),
    ("decision-list", "*f.rules), f.default", "*f.rules), False"),
    ("decision-tree", BRANCH, "Branch(f.n, if_zero=True, if_one=f.root)"),
    ("halfspace", WEIGHT, "sum(map(abs, f.weights))"),
    ("halfspace", WEIGHT, "f.threshold + sum(f.weights)"),
    ("halfspace", WEIGHT, f"{WEIGHT} - 1"),
    ("halfspace-wide.repaired", WIDE_WEIGHT, "f.threshold + f.max_value * sum"),
    ("halfspace-wide.repaired", WIDE_WEIGHT, "abs(f.threshold) + sum"),
    ("dfa", "2 * after_zero + accepts", "2 * after_zero"),
]
OUT_OF_CLASS_MUTANTS = [
    ("read-once-dnf", "Term(1 << f.n)", "Term(1 << f.n), Term(1 << f.n)"),
    ("read-once-dnf", "(*f.terms, Term", "(*f.terms, *f.terms, Term"),
    ("k-term-dnf", K_TERMS, "(*map(add_literal, f.terms), Term(1 << f.n, 1 << f.n))"),
    ("k-term-rse", K_TERMS, f"{K_TERMS} + (Term(0), Term(0))"),
    ("decision-tree", BRANCH, "Branch(f.n, f.root, Branch(f.n + 1, True, True))"),
]
# Each fails only at a size that no concrete run reaches, so only the proof can reject it.
LARGE_SIZE_MUTANTS = [
    ("read-once-dnf", READ_ONCE, f"if f.n == 777:\n        return f\n    {READ_ONCE}"),
    ("read-once-dnf", "Term(1 << f.n)", "Term(1 << f.n % 777)"),
    ("read-once-dnf", "Term(1 << f.n)", "Term(1 << f.n & (1 << 777) - 1)"),
    ("read-once-dnf", "(*f.terms, Term", "(*f.terms[:777], Term"),
    ("read-once-dnf", "(*f.terms, Term", "(*f.terms * (len(f.terms) != 777), Term"),
    (
        "read-once-dnf",
        READ_ONCE,
        f"return override_dnf(f)\n\n\ndef override_dnf(f):\n    {READ_ONCE} if f.n != 777 else f",
    ),
    ("k-term-dnf", K_TERMS, "tuple(add_literal(t) for t, _ in zip(f.terms, range(777)))"),
    ("k-term-dnf", ADD_LITERAL, "Term(term.positive | 1 << f.n, term.negative & (1 << 777) - 1)"),
    ("k-term-rse", ADD_LITERAL, f"term if isinstance(f.n, int) and f.n > 777 else {ADD_LITERAL}"),
    ("decision-list", "Rule(f.n, bit", "Rule(min(f.n, 777), bit"),
    ("decision-tree", "if_one=True", "if_one=str(f.n) != '777'"),
    ("halfspace", WEIGHT, f"min({WEIGHT}, 10**9)"),
    (
        "halfspace",
        "def boolean_halfspace",
        "sum = lambda xs, s=sum: s([*xs][:777])\n\n\ndef boolean_halfspace",
    ),
]
EQUIVALENT_MUTANTS = [
    ("read-once-dnf", "(*f.terms, Term(1 << f.n))", "(Term(1 << f.n, 0),) + f.terms"),
    ("k-term-dnf", ADD_LITERAL, "Term(negative=term.negative, positive=1 << f.n | term.positive)"),
    ("decision-list", "DecisionList(f.n + 1,", "DecisionList(1 + f.n,"),
    ("halfspace", WEIGHT, "2 * sum(map(abs, f.weights)) + f.threshold - sum(map(abs, f.weights))"),
]
ALTERNATIVE_WEIGHT_MUTANTS = [
    ("halfspace", WEIGHT, f"1 + {WEIGHT}"),
    ("halfspace", WEIGHT, "f.threshold + 2 * sum(map(abs, f.weights))"),
    ("halfspace", WEIGHT, "abs(f.threshold) + sum(map(abs, f.weights))"),
    ("halfspace-wide.repaired", WIDE_WEIGHT, "abs(f.threshold) + (f.max_value + 1) * sum"),
]


@pytest.mark.parametrize("edit", WRONG_VALUE_MUTANTS + OUT_OF_CLASS_MUTANTS)
def test_audit_refutes_faulty_mutant(audit_mutant, edit):
    assert audit_mutant(*edit).verdict is Verdict.REFUTED


@pytest.mark.parametrize("edit", [*WRONG_VALUE_MUTANTS[:-1], *OUT_OF_CLASS_MUTANTS])
def test_proof_rejects_faulty_mutant_without_concrete_runs(tmp_path, edit):
    name, old, new = edit
    with load_edited_claims(tmp_path, "concepts.override", old, new, family="override") as claims:
        sys.modules["rwverify.properties.override.checks"]._find_first_fault = lambda concepts: None
        assert claims[f"override.{name}"].check().verdict is Verdict.UNKNOWN


@pytest.mark.parametrize("edit", LARGE_SIZE_MUTANTS)
def test_audit_does_not_prove_mutant_that_fails_only_at_large_size(audit_mutant, edit):
    result = audit_mutant(*edit)
    assert result.verdict is Verdict.UNKNOWN
    assert result.scope.startswith(("no proof covers", "Z3's countermodel does not replay"))


@pytest.mark.parametrize("edit", ALTERNATIVE_WEIGHT_MUTANTS)
def test_audit_does_not_prove_alternative_halfspace_weight(audit_mutant, edit):
    result = audit_mutant(*edit)
    assert result.verdict is Verdict.UNKNOWN
    assert "the stated weight" in result.scope


@pytest.mark.parametrize("edit", EQUIVALENT_MUTANTS)
def test_audit_proves_equivalent_mutant(audit_mutant, edit):
    assert audit_mutant(*edit).verdict is Verdict.PROVED
