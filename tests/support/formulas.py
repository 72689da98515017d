"""Hypothesis strategies for formulas, and truth tables for comparing them."""

from hypothesis import strategies as st

from rwverify.concepts.dnf import Dnf, Term


def compute_truth_table(function, n):
    return [bool(function(point)) for point in range(1 << n)]


@st.composite
def draw_dnf(draw, n):
    masks = st.integers(0, (1 << n) - 1)
    terms = draw(st.lists(st.tuples(masks, masks), max_size=5))
    return Dnf(
        n, tuple(Term(variables & ~negated, variables & negated) for variables, negated in terms)
    )


def build_formula_strategy(n):
    """Return a strategy for formulas whose operator precedence matches Python's."""
    return st.recursive(
        st.sampled_from([*(f"x{i + 1}" for i in range(n)), "0", "1"]),
        lambda inner: st.one_of(
            inner.map("~{}".format),
            inner.map("({})".format),
            st.tuples(inner, st.sampled_from("&&||^"), inner).map(" ".join),
        ),
        max_leaves=14,
    )


def compute_python_truth_table(text, n):
    code = compile(text, "formula", "eval")
    return compute_truth_table(
        lambda point: eval(code, {f"x{i + 1}": point >> i for i in range(n)}) & 1, n
    )
