import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.formulas import (
    build_formula_strategy,
    compute_python_truth_table,
    compute_truth_table,
    draw_dnf,
)

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.expression import Expression
from rwverify.errors import InputError
from rwverify.formats import load_target
from rwverify.formats.target import MAX_NESTING


@given(build_formula_strategy(4))
def test_formula_matches_python_evaluation(text):
    target, expected = load_target(text, n=4), compute_python_truth_table(text, 4)
    assert compute_truth_table(target.concept, 4) == expected
    assert compute_truth_table(load_target(str(target), n=4).concept, 4) == expected


@given(draw_dnf(5))
def test_dnf_round_trips_through_text(dnf):
    assert load_target(str(dnf), n=5).concept == dnf
    assert Expression.from_dnf(dnf).to_syntactic_dnf() == dnf


@pytest.mark.parametrize(
    "text",
    [
        "x1 x2 | ~x3",
        "x1x2|~x3",
        " X1 & X2 | !X3\n",
        "((x1 && x2) || (!(x3)))",
        "x1 AND x2 or not x3",
        "x1 ∧ x2 \N{LOGICAL OR} ¬x3",
        "x01 (x2) | ~~~x3",
    ],
)
def test_operator_aliases_parse_to_same_dnf(text):
    target = load_target(text)
    assert isinstance(target.concept, Dnf)
    assert (str(target), target.names) == ("x1 x2 | ~x3", ("x1", "x2", "x3"))


@pytest.mark.parametrize("text", ["x1 (x2 | x3)", "~(x1 x2)", "x1 ^ x2"])
def test_non_dnf_formula_parses_to_expression(text):
    assert isinstance(load_target(text).concept, Expression)


def test_parser_handles_max_nesting_without_recursion():
    text = "~(x1 & " * MAX_NESTING + "x2" + ")" * MAX_NESTING
    assert compute_truth_table(load_target(text).concept, 2) == [True, False, True, True]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "is not a target"),
        ("table.csv", {}, "ends in .pla"),
        ("x1 |", {}, "column 5: an operand is missing"),
        ("x1 | & x2", {}, "column 6: an operand is missing"),
        ("x1 (x2", {}, "column 4: a bracket is never closed"),
        ("x1)", {}, "has no matching"),
        ("x1 + x2", {}, "is not an operator"),
        ("x1.x2", {}, "is not an operator"),
        ("x0", {}, "is not a variable"),
        ("a b", {}, "is not a variable"),
        ("x" + "9" * 5000, {}, "limit of 10,000"),
        ("(" * 5000, {}, "limit of 2,000"),
        ("~" * 200_001, {}, "limit of 200,000"),
        ("x3", {"n": 2}, "has 3 variables"),
        ("x3", {"n": 10**11}, "from 1 to 10,000"),
        ("x3", {"output": "0"}, "omit --output"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_formula_error_reports_cause(text, options, message):
    with pytest.raises(InputError, match=message):
        load_target(text, **options)


@given(st.text("x120 ~!&|^()", max_size=12) | st.text(max_size=12))
def test_arbitrary_text_parses_or_raises_input_error(text):
    try:
        target = load_target(text)
    except InputError as error:
        assert str(error).isprintable()
    else:
        assert target.concept(0) in (False, True)
