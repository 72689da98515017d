"""Differential tests on random terms, against SymPy and mpmath, which the kernel does not use."""

from fractions import Fraction

import pytest
import sympy as sp
from flint import arb, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from rwverify.engines.rules import Statement
from rwverify.engines.rules.decision import decide_statement
from rwverify.engines.rules.kernel import rules, terms
from rwverify.engines.rules.kernel.domains import build_domain, build_regularity, differentiate_term
from rwverify.engines.rules.kernel.evaluation import evaluate_formula, to_rational
from rwverify.engines.rules.kernel.goals import Goal, Reduction
from rwverify.engines.rules.parser import Scope, parse_term
from rwverify.engines.rules.printer import format_text
from rwverify.engines.rules.search.context import GoalContext
from rwverify.engines.rules.search.lemma_instantiation import add_definitions, rank_candidates
from rwverify.engines.rules.search.prover import Prover
from rwverify.engines.rules.search.sampling import Sample, compute_value
from rwverify.verdicts import Verdict

SCOPE = Scope(frozenset("n"))
x, y, n = (parse_term(name, SCOPE) for name in "xyn")
SMOOTH = ["exp({})", "log({})", "sqrt({})", "({})**2", "-({})", "({})**(2/3)", "2**({})"]
SMOOTH += ["({}) + ({})", "({}) - ({})", "({})*({})", "({})/({})", "({})**({})"]
PIECEWISE = ["Abs({})", "floor({})", "ceiling({})", "Max({}, {})", "Min({}, {})"]
DISCRETE = ["factorial(n + 1)", "harmonic(n - 1)", "binomial(n, 2)", "Sum(x*i, (i, 1, n + 1))"]


def build_expression_strategy(templates, *leaves):
    return st.recursive(
        st.sampled_from(["x", "y", "n", "1", "2", "1/2", *leaves]),
        lambda parts: st.builds(str.format, st.sampled_from(templates), parts, parts),
        max_leaves=6,
    )


smooth_terms = build_expression_strategy(SMOOTH)
any_terms = build_expression_strategy(SMOOTH + PIECEWISE, *DISCRETE)
halves = st.integers(-4, 6).map(lambda k: fmpq(k, 2))
points = st.fixed_dictionaries({x: halves, y: halves, n: st.integers(-1, 4).map(fmpq)})


def evaluate_with_sympy(expression, point):
    values = {sp.Symbol(name.name): to_rational(number) for name, number in point.items()}
    return complex(expression.subs(values).doit().evalf(30))


def is_bounded(number):
    return number is not None and abs(number) < 10**6


@settings(max_examples=200)
@given(any_terms, points)
def test_evaluation_matches_sympy_and_printer_round_trips(text, point):
    term = parse_term(text, SCOPE)
    number = compute_value(term, point)
    if number is not None:
        assert evaluate_formula(build_domain(term), point) is not False
    if is_bounded(number) and point[n] >= 0:
        assert evaluate_with_sympy(sp.sympify(text), point) == pytest.approx(float(arb(number)))
        reparsed = compute_value(parse_term(format_text(term), SCOPE), point)
        assert float(arb(reparsed)) == pytest.approx(float(arb(number)))


@settings(max_examples=150)
@given(smooth_terms, points)
def test_derivative_matches_sympy(text, point):
    term = parse_term(text, SCOPE)
    derivative = compute_value(differentiate_term(term, x), point)
    is_smooth = terms.join_conjuncts(build_domain(term), build_regularity(term, x, smooth=True))
    if evaluate_formula(is_smooth, point) and is_bounded(derivative):
        expected = evaluate_with_sympy(sp.sympify(text).diff(sp.Symbol("x")), point)
        assert expected == pytest.approx(float(arb(derivative)))


@settings(max_examples=120)
@given(any_terms, any_terms, points, points)
def test_encoding_never_excludes_satisfying_point(left, right, point, other_point):
    """Pass the candidate lemmas, and take the sign oracle from `point` or from `other_point`."""
    difference = terms.subtract_terms(parse_term(left, SCOPE), parse_term(right, SCOPE))
    facts = [terms.build_node(kind, difference, terms.ZERO) for kind in terms.SIGNS]
    facts = [fact for fact in facts if evaluate_formula(fact, point)]
    facts += [terms.build_node(sp.Eq, name, to_rational(number)) for name, number in point.items()]
    goal = Goal(tuple(facts), terms.FALSE)
    context = GoalContext(goal, Sample([other_point if other_point[n] > 2 else point]))
    try:
        lemmas = add_definitions(goal, rank_candidates(context)[:9], context.normal)
        result = rules.decide_arithmetic(goal, context.normal, lemmas, name="", budget=30_000)
    except terms.RuleError:
        return
    assert not isinstance(result, Reduction)


@settings(max_examples=25)
@given(smooth_terms, smooth_terms, st.sampled_from(["<", "<="]), st.lists(points, min_size=30))
def test_proved_statement_holds_at_random_points(left, right, relation, sample_points):
    statement = Statement(f"{left} {relation} 3 + {right}", given="x > 0 and y > 0", integers="n")
    if Prover().prove_goal(statement.semantics.goal, [0]):
        for point in (point for point in sample_points if point[x] > 0 and point[y] > 0):
            assert evaluate_formula(statement.semantics.goal.conclusion, point) is not False


@pytest.mark.parametrize(
    ("conclusion", "given", "expected_point"),
    [
        ("exp(x) > 1 + x", (), {"x": "0"}),
        ("(7*x - 3)**2 > 0", (), {"x": "3/7"}),
        ("(7*x - 3)**2*exp(x) > 0", (), {"x": "3/7"}),
        ("exp(x) >= 1 + x + 1e-30", (), {"x": "0"}),
        ("x**2 >= 1e-30*x", (), None),
        ("x*log(x) >= -0.3678794411", "x > 0", None),
        ("log(n) < 80", "n >= 1", None),
        ("harmonic(n) < 70", "n >= 1", None),
        ("1.000001**n < n**3 + 2", "n >= 1", None),
        ("(1 + 1/n)**n < exp(1) - 1e-30", "n >= 1", None),
        ("Sum(1/i**2, (i, 1, n)) <= 1.5", "n >= 1", None),
        ("binomial(n, 2) <= 2**(n - 3)", "n >= 0", {"n": "2"}),
        ("2**n >= n**2", "n >= 0", {"n": "3"}),
        ("exp(pi*sqrt(163)) >= 262537412640768744", (), None),
        ("(-1)**n >= 0", (), {"n": "1"}),
        ("x**1001 >= 0", (), {"x": "-1"}),
        ("log(4) < 2*log(2)", (), None),
        ("9**9**9 < 10**10**8", (), None),
    ],
)
def test_decide_statement_refutes_nearly_true_statement(conclusion, given, expected_point):
    outcome = decide_statement(Statement(conclusion, given=given, integers="n"))
    assert outcome.verdict is Verdict.REFUTED
    assert "false" in outcome.witness
    assert expected_point is None or outcome.witness["at"] == expected_point


@pytest.mark.parametrize(
    ("conclusion", "given", "expected_point"),
    [
        ("x/x >= 1", (), 0),
        ("x < 0 or log(x) < x", (), 0),
        ("not (x >= 0 and 1/x < 0)", (), 0),
        ("0*log(x) == 0", "x >= 0", 0),
        ("sqrt(x)**2 == x", "-1 <= x < 0", -1),
        ("1/(7*x - 3)**2 > 0", (), Fraction(3, 7)),
        ("(x**2 - 1)/(x - 1) == x + 1", (), 1),
        ("x**(-x + 1/2) >= 0", "x == -1", -1),
    ],
)
def test_decide_statement_refutes_undefined_conclusion(conclusion, given, expected_point):
    outcome = decide_statement(Statement(conclusion, given=given))
    assert outcome.verdict is Verdict.REFUTED
    assert "undefined" in outcome.witness
    assert outcome.witness["at"] == {"x": str(expected_point)}


@pytest.mark.parametrize(
    "given", ["x == 0 or 1/x > 2", "Implies(x > 0, log(x) < 1)", "not (x != 0 and 1/x > 2)"]
)
def test_condition_short_circuits_undefined_operand(given):
    assert decide_statement(Statement("x != 0", given=given)).witness["at"] == {"x": "0"}


def test_sequence_is_undefined_at_non_integer_index():
    statement = Statement("w(n) == w(n)", where={"n": "1/2"}, integers="n", sequences="w")
    assert "undefined" in decide_statement(statement).witness


def test_statement_with_irrational_counterexample_is_not_proved():
    assert decide_statement(Statement("(x**2 - 2)**2 > 0")).verdict is not Verdict.PROVED


@pytest.mark.parametrize("given", ["x > 1 and x < 0", "0 < n < 1", "exp(x) < 0"])
def test_contradictory_conditions_yield_unknown(given):
    outcome = decide_statement(Statement("x > n", given=given, integers="n"))
    assert outcome.verdict is Verdict.UNKNOWN
    assert "meet the conditions" in outcome.scope
