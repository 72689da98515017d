from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rwverify.concepts.top import Top, sample_top
from rwverify.concepts.ubox import Ubox, sample_ubox
from rwverify.errors import InputError
from rwverify.formats.grid_targets import load_grid_target

TOP = Top(3, ((3, 0b011), (-1, 0b100), (1, 0)))
UBOX = Ubox(3, 4, (((0, 1, 2), (2, 0, 0)), ((1, 2, 3),)))


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("top(3 chi(x1 x2) - chi(x3) + 1)", TOP),
        (" TOP ( +3*Chi(X1, x2)\t\N{MINUS SIGN} 1χ(x3) + chi() ) ", TOP),
        ("top(3chi(x1x2)-chi(x3 x1 x1)+1)", TOP),
        ("ubox(b=4: x1=1..2 x3=0 | x2>=2)", UBOX),
        ("UBOX(B = 4; x1 = 1 .. 2 & x3 <= 0 || X2 == 2..3 | 0)", UBOX),
        ("ubox(b=3: 0)", Ubox(1, 3, ())),
        ("ubox(b=3: 1)", Ubox(1, 3, ((),))),
    ],
)
def test_load_grid_target_accepts_syntax_variants(text, function):
    assert load_grid_target(text).function == function


@given(st.integers(1, 200), st.integers(2, 16), st.integers())
def test_grid_target_round_trips_through_str(n, b, seed):
    top = sample_top(n, Random(seed), parity_count=3, max_weight=b)
    ubox = sample_ubox(n, b, Random(seed), rectangle_count=3, width=min(n, 3))
    for function in (top, ubox):
        assert load_grid_target(str(function), n=n).function == function


def test_load_grid_target_accepts_comments_bom_and_crlf(tmp_path):
    path = tmp_path / "Target.TOP"
    path.write_bytes(b"\xef\xbb\xbf# mine\r\ntop(3 chi(x1 x2) # heavy\r\n\r\n - chi(x3) + 1)\r\n")
    assert load_grid_target(str(path)).function == TOP


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("top", "expected '\\('"),
        ("top()", "column 5: expected chi"),
        ("top(1.5 chi(x1))", "whole number.*'1.5'"),
        ("top(chi(x1)", "found the end"),
        ("top(chi(x0))", "x1 to x10000"),
        ("top(chi(x10001))", "x1 to x10000"),
        ("top(x1 x2)", "expected chi"),
        ("top(1) 2", "nothing after"),
        ("top(1 +\n __import__('os'))", "line 2, column 2"),
        pytest.param(f"top({'9' * 5000})", "to 1,000,000,000", id="long number"),
        pytest.param(f"top({'1+' * 100_000}1)", "limit of 200,000", id="long sum"),
        ("ubox(x1=1)", "number of values"),
        ("ubox(b=17: x1=1)", "2 to 16"),
        ("ubox(b=3: x1=3)", "0 to 2"),
        ("ubox(b=3: x1=2..1)", "upper end"),
        ("ubox(b=3: x1=1 |)", "a variable"),
        ("missing.ubox", "cannot read"),
    ],
)
def test_parse_error_reports_position_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        load_grid_target(text)


@pytest.mark.parametrize("options", [{"n": 2}, {"n": 10**9}, {"output": "f"}])
def test_load_grid_target_rejects_incompatible_options(options):
    with pytest.raises(InputError, match=f"--{next(iter(options))}"):
        load_grid_target(str(TOP), **options)


@given(st.sampled_from(["top(", "ubox(b=3:"]), st.text("x12chi()+-*=.<>|&, #\n\0", max_size=20))
def test_arbitrary_text_parses_or_raises_input_error(prefix, suffix):
    try:
        function = load_grid_target(prefix + suffix).function
    except InputError:
        return
    assert load_grid_target(str(function), n=function.n).function == function
