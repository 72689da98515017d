from xml.dom.minidom import parseString

import pytest

from rwverify.engines.rules import Statement
from rwverify.errors import InputError


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x/x >= 1", "x/x >= 1"),
        ("x^2 + 1 ≥ 2·x", "x**2 + 1 >= 2*x"),
        ("2*x^2 = x² + x**2", "2*x**2 == x**2 + x**2"),
        ("\ufeff  e^-x\r\n > 0 ", "exp(-x) > 0"),
        ("LN(x) <= 0.1*x + 1e-3", "log(x) <= 1/10*x + 1/1000"),
        ("0 < x <= 1", "0 < x and x <= 1"),
        ("(x > 0) & (x < 1)", "x > 0 and x < 1"),
        ("Eq(abs(x), max(x, -x))", "Abs(x) == Max(x, -x)"),
        ("lambda*beta >= gamma", "λ*beta >= gamma"),
        ("-x**2 <= (-x)**2", "-x**2 <= (-x)**2"),
        ("a/(b*c) - (a - b) < a/b*c", "a/(b*c) - (a - b) < a/b*c"),
        ("2**3**x > (2**3)**x", "2**(3**x) > (2**3)**x"),
        ("log(x, 2) < sqrt(x)", "log(x)/log(2) < sqrt(x)"),
        ("eˣ ⩾ 2ⁿ⁺¹⋅x₁", "exp(x) >= 2**(n + 1)*x1"),
        ("ϖ > 3", "varpi > 3"),
        ("Or(And(x > 0, x < 1), Not(x > 2))", "(x > 0 and x < 1) or not (x > 2)"),
        ("x!=0", "x != 0"),
    ],
)
def test_parser_round_trips_notation(text, expected):
    statement = Statement(text)
    assert str(statement) == expected
    assert str(Statement(expected)) == expected
    assert parseString(statement.to_mathml()).documentElement.tagName == "mrow"


def test_parser_accepts_postfix_factorial():
    statement = Statement("(n + 1)! >= n!", integers="n")
    assert str(statement) == "factorial(n + 1) >= factorial(n), for every integer n"


def test_printer_includes_definitions_and_conditions():
    statement = Statement(
        "Sum(w(i), (i, 1, k)) < d", where={"d": "x/x"}, given="k >= 1", integers="k", sequences="w"
    )
    assert str(statement) == (
        "Sum(w(i), (i, 1, k)) < d, where d == x/x, given k >= 1, "
        "for every integer k and every sequence w"
    )
    assert "<munderover>" in statement.to_mathml()
    assert "<mfrac><mi>x</mi><mi>x</mi></mfrac>" in statement.to_mathml()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("x + 1", "not a comparison"),
        ("2x > 1", r"product with \*"),
        ("2(x + 1) > 1", r"with \*"),
        ("x(1 - x) < 1", r"x\*\(\.\.\.\)"),
        ("|x| >= 0", "Abs"),
        (r"\log x < x", "LaTeX"),
        ("x => 1", "comparisons are"),
        ("(x > 1", "never closed"),
        ("sin(x) < 2", "not a known function"),
        ("exp(x, 2) > 0", "takes 1"),
        ("x < oo", "not a real number"),
        ("x < Infinity", "not a real number"),
        ("EulerGamma < 1", "only constants"),
        ("xⁿ² > 0", "superscript"),
        ("2²! == 4", "superscript"),
        ("(1 + 2)!= 7", "for a factorial"),
        ("3!=4*2!", "for a factorial"),
        ("\N{SCRIPT SMALL L} == l", "would be one symbol"),
        ("√x >= 0", "sqrt"),
        ("x^{2} >= 0", "with parentheses"),
        ("x**2 >= 0 for all x", "omit 'for all'"),
        ("x > 0, y > 0", "'and'"),
        ("x > 0 # and y > 0", "#"),
        ("factorial(n) > 0", "declare n an integer"),
        ("1j > 0", "not an arithmetic"),
        ("x.real > 0", "not an arithmetic"),
        ("x > 1e999999999", "digits"),
        ("x > " + "9" * 1001, "digits"),
        ("x > " + "-" * 3000 + "1", "nested"),
        ("exp(" * 100 + "x" + ")" * 100 + " > 0", "nested"),
        ("tanh(" * 20 + "x" + ")" * 20 + " > 0", "nodes"),
        ("x + " * 2000 + "1 > 0", "longer"),
    ],
    ids=lambda text: text[:20],
)
def test_parser_reports_cause_of_invalid_input(text, message):
    with pytest.raises(InputError, match=message):
        str(Statement(text))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Sum(t*(-1)**i, (i, 1, 2)) == 0", {"where": {"t": "i"}}, "name i in integers"),
        ("Sum(X, (X, 1, 3)) == 6", {"random": "X"}, "another name"),
        ("E(X**2) >= E(X)", {"random": "X", "integers": "X"}, "keep one"),
        ("ϕ > 0", {"given": "φ > 0"}, "would be one symbol"),
    ],
)
def test_parser_rejects_ambiguous_name(text, options, message):
    with pytest.raises(InputError, match=message):
        str(Statement(text, **options))


def test_parser_does_not_execute_input(tmp_path):
    marker_file = tmp_path / "mark"
    with pytest.raises(InputError):
        str(Statement(f"open({str(marker_file)!r}, 'w') > 0"))
    assert not marker_file.exists()


def test_parser_rejects_condition_on_constant_e():
    with pytest.raises(InputError, match="e and pi are constants"):
        str(Statement("e > 2", given="e > 0"))
