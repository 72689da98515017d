"""Kernel tests that apply the rules directly, as the search's sampling would skip false goals."""

from itertools import product

import pytest
from flint import fmpq

from rwverify.engines.rules import Statement
from rwverify.engines.rules.kernel import rules, terms
from rwverify.engines.rules.kernel.evaluation import evaluate_formula
from rwverify.engines.rules.kernel.goals import Goal, Reduction
from rwverify.engines.rules.kernel.lemmas import LEMMAS, LemmaInstance
from rwverify.engines.rules.kernel.normal_form import NormalForm
from rwverify.engines.rules.kernel.terms import ONE, ZERO, RuleError
from rwverify.engines.rules.parser import Scope, parse_formula, parse_term
from rwverify.engines.rules.printer import format_text
from rwverify.engines.rules.search.prover import Prover

SCOPE = Scope(frozenset("nk"), frozenset("w"), frozenset("X"))
x, y, n = (parse_term(name, SCOPE) for name in "xyn")


def build_goal(conclusion, *hypotheses):
    facts = terms.get_conjuncts(*(parse_formula(fact, SCOPE) for fact in hypotheses))
    return Goal(facts, parse_formula(conclusion, SCOPE))


def find_unproved(reduction):
    return [
        format_text(part.conclusion)
        for part in reduction.subgoals
        if not Prover().prove_goal(part, [1])
    ]


@pytest.mark.parametrize("name", LEMMAS)
def test_lemma_holds_on_grid(name):
    grid = [fmpq(k, 2) for k in range(-4, 9)]
    formula = LemmaInstance(name, (x, y)).to_formula()
    truths = [evaluate_formula(formula, {x: a, y: b}) for a, b in product(grid, grid)]
    assert False not in truths
    assert True in truths


@pytest.mark.parametrize(
    ("conclusion", "condition"),
    [
        ("x/x == 1", "x >= 0"),
        ("log(x*y) == log(x) + log(y)", "x*y > 0"),
        ("sqrt(x**2) == x", "x < 1"),
        ("exp(log(x)) == x", "x < 1"),
        ("Abs(x) == x", "x < 1"),
        ("Max(x, y) == x", "x < 1"),
        ("x**y > 0", "x >= 0"),
        ("1/x > 0", "x != 0"),
        ("factorial(n + 1) == (n + 1)*factorial(n)", "n >= -1"),
        ("Sum(i, (i, 1, n + 1)) == Sum(i, (i, 1, n)) + n + 1", "n < 9"),
        ("Sum(i, (i, 1, n)) == 0", "n <= 1"),
        ("x <= 0 or x >= 1", "x < 9"),
    ],
)
@pytest.mark.parametrize("sign", [1, -1])
def test_arithmetic_is_sound_with_incorrect_sign_oracle(conclusion, condition, sign):
    normal = NormalForm(lambda term: {sign})
    result = rules.decide_arithmetic(
        build_goal(conclusion, condition), normal, [], name="", budget=100_000
    )
    assert not isinstance(result, Reduction)


def test_monotonicity_requires_interval_without_pole():
    reduction = rules.apply_monotonicity(
        build_goal("-1/x - 1 >= 0", "x >= -1", "x != 0"), x, -ONE, 1, None
    )
    assert "x != 0" in find_unproved(reduction)


def test_monotonicity_checks_derivative_at_non_integers():
    reduction = rules.apply_monotonicity(build_goal("n**2 - n >= 0", "n >= 0"), n, ZERO, 1, None)
    assert len(find_unproved(reduction)) == 1


def test_concavity_does_not_prove_convex_function():
    reduction = rules.apply_concavity(build_goal("x**2 - x >= 0", "0 <= x <= 1"), x, ZERO, ONE)
    assert len(find_unproved(reduction)) == 1


@pytest.mark.parametrize(("start", "expected"), [(ZERO, "0 >= 1"), (ONE, "n >= 1")])
def test_induction_requires_base_case_and_lower_bound(start, expected):
    reduction = rules.apply_induction(build_goal("n >= 1", "n >= 0"), n, start)
    assert find_unproved(reduction) == [expected]


@pytest.mark.parametrize(
    "apply_rule",
    [
        lambda: rules.apply_induction(build_goal("x >= 0"), x, ZERO),
        lambda: rules.apply_induction(build_goal("n >= 0"), n, n),
        lambda: rules.apply_monotonicity(build_goal("floor(x) >= 0"), x, ZERO, 1, None),
        lambda: rules.apply_monotonicity(build_goal("x >= 0"), x, x, 1, None),
        lambda: rules.use_lemma(build_goal("x*x >= x"), build_goal("n*n >= n"), {n: x}),
        lambda: rules.apply_expectation(build_goal("E(X) >= 0")),
        lambda: rules.apply_expectation(build_goal("X <= Pr(X > 0)")),
        lambda: rules.apply_assumption(build_goal("x > 0", "x >= 0")),
        lambda: rules.evaluate_intervals(
            build_goal("x > 0"), {x: (ZERO, ONE)}, bits=64, max_boxes=200
        ),
        lambda: rules.evaluate_intervals(
            build_goal("1/x > 0"), {x: (ZERO, ONE)}, bits=64, max_boxes=200
        ),
        lambda: rules.apply_cut(build_goal("x > 0"), terms.FALSE).build_proof(),
        lambda: Reduction(build_goal("x > 0"), (), object()).build_proof(),
    ],
)
def test_rule_raises_on_violated_precondition(apply_rule):
    with pytest.raises(RuleError):
        apply_rule()


def test_expectation_does_not_prove_nonlinear_identity():
    square = Statement("E(X)*E(X) == E(X*X)", random="X").semantics
    assert find_unproved(rules.apply_expectation(Goal(square.hypotheses, square.conclusion)))


def test_substitution_avoids_variable_capture():
    total = parse_term("Sum(n*k, (k, 1, 3))", SCOPE)
    substituted = terms.replace_symbols(total, {n: parse_term("k", SCOPE)})
    assert format_text(substituted) == "Sum(k*k', (k', 1, 3))"
