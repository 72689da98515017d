"""Soundness of the induction schema, including on errors that no concrete model exposes."""

from functools import partial

import pytest
from rwverify.proofs_numeric.limits.recurrences import Citation, Fact, Induction, declare_recurrence

from rwverify.auditing.results import run_claim
from rwverify.engines.rules import Statement
from rwverify.verdicts import Verdict

START, STEP = Fact("a(0) == 0"), Fact("a(t) == a(t - 1) + 2", "1 <= t <= k")
ASCENDING = Induction("t", "0")


def list_models(slope=2):
    return [{"k": 3, "t": range(4), "a": lambda t: slope * t}]


def check_fact(conclusion, given="0 <= t <= k", *, induction=ASCENDING, instances=(), slope=2):
    fact = Fact(conclusion, given, derived_from=[START(), STEP(), *instances], induction=induction)
    models = partial(list_models, slope)
    return run_claim(
        declare_recurrence("example", "test", "Text.", fact, control="a(t) == 1", models=models)
    )


def test_closed_form_is_proved_only_with_induction():
    assert check_fact("a(t) == 2*t").verdict is Verdict.PROVED
    assert check_fact("a(t) == 2*t", induction=None).verdict is Verdict.UNKNOWN


def test_statement_lists_each_used_premise():
    fact = Fact("a(1) == 2", "k >= 1", derived_from=[START(), STEP(t="1")])
    claim = declare_recurrence("example", "test", "Text.", fact, control="", models=list_models)
    assert claim.statement == (
        "Text. Checked as: a(1) == 2 for k >= 1, "
        "given a(0) == 0; a(t) == a(t - 1) + 2 for 1 <= t <= k"
    )


@pytest.mark.parametrize(
    ("conclusion", "given", "induction"),
    [
        ("a(t) == 2*t and t < 1000", "0 <= t <= k", ASCENDING),
        ("a(t) == 2*t", "0 <= t <= k + 1", ASCENDING),
        ("a(t) == 2*t", "0 - 1 <= t <= k", ASCENDING),
        ("a(t) == 2*t", "0 <= t <= k", Induction("t", "1000")),
        ("a(t) == 2*t", "0 <= t <= k", Induction("t", "0", descending=True)),
        ("a(t) == 2*t", "0 <= t <= k", Induction("t", "t - 1")),
        (
            "a(t) == 2*t and k < 1000",
            "0 <= t <= k",
            Induction("t", "0", substitutions=[{"k": "k + 1"}]),
        ),
        ("a(t) == 2*t and 0/(t - 1000) == 0/(t - 1000)", "0 <= t <= k", ASCENDING),
    ],
)
def test_invalid_proof_without_small_counterexample_is_unknown(conclusion, given, induction):
    assert check_fact(conclusion, given, induction=induction).verdict is Verdict.UNKNOWN


def test_false_conclusion_is_refuted_by_model():
    assert check_fact("a(t) <= 4").witness == {"k": 3, "t": 3, "false": "a(t) <= 4"}


def test_premise_violated_by_model_refutes_claim():
    assert check_fact("a(t) >= 2*t", slope=3).witness["false"] == STEP.conclusion


@pytest.mark.parametrize(
    ("citation", "verdict"),
    [
        (Citation(Statement("m*m >= m", integers="m"))(m="t"), Verdict.PROVED),
        (Citation(Statement("m*m >= m", integers="m"))(m="a(t)"), Verdict.UNKNOWN),
        (Citation(Statement("m*m > m", integers="m"))(m="t"), Verdict.REFUTED),
        (Citation(Statement("e > 2"))(), Verdict.UNKNOWN),
    ],
)
def test_citation_requires_true_statement_and_valid_substitution(citation, verdict):
    assert check_fact("a(t) == 2*t", instances=[citation]).verdict is verdict
