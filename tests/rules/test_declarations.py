import subprocess
import sys

import pytest

from rwverify.auditing.results import propagate_verdicts, run_claim
from rwverify.claims import Finding, Flaw
from rwverify.engines.rules import Statement, cases, lemma, numeric_claim, refuted_claim, use
from rwverify.engines.rules.instances import find_violation
from rwverify.errors import InputError
from rwverify.verdicts import Verdict

FINDING = Finding(Flaw.SLIP, "A typo.")


def compute_verdict(conclusion, **options):
    options.setdefault("neighbour", "x > x")
    return run_claim(numeric_claim("mine", "here", conclusion, **options)).verdict


def run_refuted_claim(conclusion, **options):
    return run_claim(refuted_claim("printed", "here", conclusion, finding=FINDING, **options))


def test_use_adds_dependency_and_propagates_refutation():
    false_claim = numeric_claim("wrong", "here", "x*x > 0", neighbour="x > x")
    dependent = numeric_claim(
        "user", "here", "y*y >= 0", neighbour="y > y", steps=[use(false_claim, x="y + 1")]
    )
    assert dependent.depends_on == ("wrong",)
    results = propagate_verdicts(
        [false_claim, dependent], {claim.id: run_claim(claim) for claim in (false_claim, dependent)}
    )
    assert [result.outcome.verdict for result in results] == [Verdict.REFUTED, Verdict.UNKNOWN]


def test_use_inside_lemma_adds_dependency():
    square = numeric_claim("square", "here", "x*x >= 0", neighbour="x > x")
    step = lemma(Statement("x*x + 1 > 0"), steps=[use(square)])
    dependent = numeric_claim("b", "here", "x == x", neighbour="x > x", steps=[step])
    assert dependent.depends_on == ("square",)


@pytest.mark.parametrize("step", ["x > 0", lemma(Statement("x > 0"))])
def test_numeric_claim_does_not_assume_false_step(step):
    assert compute_verdict("x*x >= 0", steps=[step]) is Verdict.UNKNOWN


def test_cases_step_proves_both_branches():
    assert compute_verdict("x*Abs(x) <= x*x", steps=[cases("x > 0")]) is Verdict.PROVED


def test_numeric_claim_is_unknown_if_negative_control_is_true():
    assert compute_verdict("x*x >= 0", neighbour="x*x >= -1") is Verdict.UNKNOWN


@pytest.mark.parametrize(
    ("witness", "expected"),
    [(1, Verdict.REFUTED), (2, Verdict.UNKNOWN), (0, Verdict.UNKNOWN), ("1/2", Verdict.UNKNOWN)],
)
def test_refuted_claim_requires_valid_falsifying_witness(witness, expected):
    outcome = run_refuted_claim("n*n > n", given="n > 0", integers="n", witness={"n": witness})
    assert outcome.verdict is expected


def test_refuted_claim_rejects_witness_with_missing_symbol():
    with pytest.raises(InputError, match="give a value to y"):
        run_refuted_claim("x > y", witness={"x": 0})


def test_numeric_claim_rejects_empty_distribution_as_example():
    with pytest.raises(InputError, match="give X at least one value"):
        compute_verdict("E(X) >= 5", given=["X > 1", "X < 0"], random="X", example={"X": []})


def test_refuted_claim_rejects_list_for_scalar_symbol():
    with pytest.raises(InputError, match="x is a scalar"):
        run_refuted_claim("x > 1", witness={"x": [0, 5]})


def test_find_violation_reports_fraction_for_integer_symbol():
    statement = Statement("n >= 0", integers="n")
    assert find_violation(statement, {"n": 2}) is None
    assert find_violation(statement, {"n": "1/2"})["not true"] == "IsInteger(n)"


def test_claim_declaration_does_not_import_sympy_or_flint():
    module = "rwverify.proofs_numeric.rvl.budget"
    code = f"import sys, {module}; print({{'sympy', 'flint'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
