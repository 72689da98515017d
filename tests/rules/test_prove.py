import json

import pytest

from rwverify.engines.rules import Statement, prove
from rwverify.engines.rules.decision import decide_statement
from rwverify.engines.rules.kernel import rules
from rwverify.engines.rules.search import prover
from rwverify.errors import InputError
from rwverify.verdicts import Verdict


@pytest.mark.parametrize(
    ("conclusion", "given", "expected_step"),
    [
        ("exp(x) >= 1 + x + x**2/2", "x >= 0", "derivative"),
        ("exp(-x) <= 1 - (1 - exp(-1))*x", "0 <= x <= 1", "concave"),
        ("Sum(i, (i, 1, n)) == n*(n + 1)/2", "n >= 0", "induction"),
        ("(1 + x)**n >= 1 + n*x", "x >= -1 and n >= 0", "induction"),
        ("factorial(n) >= (n/e)**n", "n >= 1", "logarithms"),
        ("floor(n/2) + ceiling(n/2) == n", (), "floor"),
        ("x*y <= 1/4", "x + y == 1", "can be met"),
        ("9**9**9 > 10**10**8", (), "evaluation"),
        ("x**1000 >= 0", (), "negative base"),
        ("(-1)**n <= 1 and (-1)**(2*n + 1) == -1", (), "negative base"),
        ("x**200 <= 1", "-1 <= x <= 1", "negative base"),
        ("Abs(x - 10**6) >= 0", (), "absolute value"),
        (
            "Abs(a) <= 1",
            [f"Abs(a {rest}) <= 1" for rest in ("+b+c+d", "-b+c-d", "+b-c-d", "-b-c+d")],
            "absolute value",
        ),
        ("x > 0", "1/x > 2", "Z3"),
        ("log(x) <= sqrt(x)", "x > 0", "x = 4"),
        ("Sum(x/(i*(i + 1)), (i, 1, n)) < x", "n >= 1 and x > 0", "closed form"),
        ("Sum(1/i**2, (i, 1, n)) <= 2", (), "<= 2 - 1/n'"),
        ("Sum(1/i**3, (i, 1, n)) < 1.21", "n >= 1", "Either n >= 4"),
        ("Sum(1/i!, (i, 0, n)) <= 3", "n >= 0", "induction"),
        ("Product(x, (i, 1, n)) == 1", "n < 0", "Z3"),
        ("binomial(n, k) <= 2**n", "n >= 0", "Pascal"),
        ("binomial(n, k) == 0", "0 <= n < k", "range of a binomial"),
        ("binomial(n, k) <= (e*n/k)**k", "1 <= k <= n", "nondecreasing"),
        ("(x + 1/2)*log(1 + 1/x) >= 1", "x >= 1", "Put x = 1/x'"),
        (" + ".join(f"(x{i} - x{i + 1})**2" for i in range(12)) + " >= 0", (), "each term"),
        ("Implies(x > 0, log(x) < x)", (), "Defined"),
        ("x/x == 1 or x == 0", (), "Defined"),
    ],
)
def test_decide_statement_proves_with_expected_step(conclusion, given, expected_step):
    outcome = decide_statement(Statement(conclusion, given=given, integers="n k"))
    assert outcome.verdict is Verdict.PROVED
    assert expected_step in " ".join(outcome.steps)


def test_command_prints_proof_as_json(rwverify):
    run = rwverify("prove", "(1+1/n)^n < e", "--given", "n >= 1", "--integer", "n", "--json")
    answer = json.loads(run.stdout)
    assert (run.returncode, answer["verdict"], answer["witness"]) == (0, "proved", None)
    assert answer["steps"][0].startswith("Read as: (1 + 1/n)**n < exp(1), given n >= 1")


def test_command_ignores_shadowing_module_in_working_directory(rwverify, tmp_path):
    (tmp_path / "sympy.py").write_text("raise SystemExit(9)")
    run = rwverify("prove", "x/x >= 1")
    assert run.returncode == 1
    assert "undefined at x = 0" in run.stdout


def test_command_rejects_unused_integer_symbol(rwverify):
    run = rwverify("prove", "n*n >= n", "--integer", "N")
    assert (run.returncode, run.stdout) == (2, "")
    assert "N is not a symbol" in run.stderr
    assert "Traceback" not in run.stderr


def test_command_returns_unknown_on_timeout(rwverify):
    slow_statement = "Sum(Sum(Sum(log(i + j + k), (i, 1, 999)), (j, 1, 999)), (k, 1, 999)) > 0"
    run = rwverify("prove", slow_statement, "--seconds", 3)
    assert run.returncode == 3
    assert "in 3 seconds" in run.stdout


@pytest.mark.parametrize("options", [{"given": [True]}, {"seconds": float("nan")}])
def test_prove_rejects_invalid_arguments(options):
    with pytest.raises(InputError):
        prove("x > 0", **options)


def test_search_stops_at_max_unknown_count(monkeypatch):
    queried_goals = []
    monkeypatch.setattr(prover, "MAX_UNKNOWN_COUNT", 3)
    monkeypatch.setattr(
        rules, "decide_arithmetic", lambda goal, *_, **__: queried_goals.append(goal)
    )
    statement = Statement("a**3 + b**3 != c**3", given="a*b*c != 0 and 0 < a < b", integers="a b c")
    assert decide_statement(statement).verdict is Verdict.UNKNOWN
    assert len(queried_goals) == 3


def test_decide_statement_reports_symbol_limit():
    squares = " + ".join(f"x{i}**2" for i in range(50))
    outcome = decide_statement(Statement(f"{squares} >= 0"))
    assert outcome.verdict is Verdict.UNKNOWN
    assert outcome.scope.startswith("it has 50 symbols")
    assert decide_statement(Statement(f"{squares} > 0")).verdict is Verdict.REFUTED
