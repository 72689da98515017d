"""Tests that each operation has the same semantics on bitmasks, in a traced tree and in Z3."""

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

from rwverify.engines.induction.sort_encoding import SortEncoding
from rwverify.engines.solver import Status, decide_formulas
from rwverify.vocabulary import Table, VariableSet, nothing, only, table_of
from rwverify.vocabulary.expressions import (
    Operation,
    Sort,
    create_input,
    evaluate_expression,
    find_leaf,
    iter_paths,
)
from rwverify.vocabulary.forking import UntraceableError, explore
from rwverify.vocabulary.symbolic import expression_of, stand_in

N = 3
NAMES = {Sort.SET: "st", Sort.TABLE: "ab", Sort.VARIABLE: "ij", Sort.FLAG: "pq", Sort.COUNTER: "cd"}
SORTS = {name: sort for sort, names in NAMES.items() for name in names}
MASKS = st.integers(0, 2**N - 1)
VALUES = {
    Sort.SET: MASKS.map(VariableSet),
    Sort.TABLE: st.lists(MASKS, max_size=N).map(Table),
    Sort.VARIABLE: st.integers(0, N - 1),
    Sort.FLAG: st.booleans(),
    Sort.COUNTER: st.integers(-2, 2),
}
COMPARISONS = [
    f"{x} {operator} {y}"
    for x, y in ("st", "ab", "cd", "c1", "1c")
    for operator in ("<", "<=", "==", "!=", ">", ">=")
]
SNIPPETS = [
    *COMPARISONS,
    *("s | t", "s & t", "s - t", "s ^ t", "nothing()", "only(i)", "i in s", "not s", "s or t"),
    *("i == j", "a[i]", "table_of(s)", "a.without(s)", "a.without(s, rows=t)", "a.without_rows(s)"),
    *("a.including(s, rows=t)", "a.rows_meeting(s)", "a.satisfied_by(s)"),
    *("a.satisfied_by(s, negated=b)", "p ^ q", "p & q", "True | p", "p != q", "p == 1"),
    *("c + 2", "3 + c", "c - 1", "not c", "c + True", "c + p", "p + c", "c - p", "c - True"),
]


def evaluate_snippet(snippet, values):
    return eval(snippet, {"nothing": nothing, "only": only, "table_of": table_of}, values)


def trace_snippet(snippet):
    symbols = {name: stand_in(create_input(sort, name)) for name, sort in SORTS.items()}
    return explore(lambda: expression_of(evaluate_snippet(snippet, symbols)))


def encode_value(encoding, sort, value):
    def is_one_of(j, variables):
        return z3.Or([j == encoding.elements[k] for k in variables])

    return {
        Sort.SET: lambda: lambda j: is_one_of(j, value),
        Sort.TABLE: lambda: (
            lambda k, j: z3.Or(
                [z3.And(is_one_of(k, [r]), is_one_of(j, value[r])) for r in range(N)]
            )
        ),
        Sort.VARIABLE: lambda: encoding.elements[value],
        Sort.FLAG: lambda: z3.BoolVal(value),
        Sort.COUNTER: lambda: z3.IntVal(value),
    }[sort]()


TREES = {snippet: trace_snippet(snippet) for snippet in SNIPPETS}


@given(st.fixed_dictionaries({name: VALUES[sort] for name, sort in SORTS.items()}))
@settings(max_examples=25)
def test_concrete_traced_and_z3_semantics_agree(values):
    encoding = SortEncoding(N)
    model = decide_formulas(encoding.facts, name="three variables").model
    encoded = {name: encode_value(encoding, SORTS[name], value) for name, value in values.items()}

    def evaluate_with_z3(expression):
        return encoding.read_value(
            model, expression.sort, encoding.encode_expression(expression, encoded)
        )

    for snippet, tree in TREES.items():
        result = find_leaf(tree, values)
        assert (
            evaluate_expression(result, values)
            == evaluate_with_z3(result)
            == evaluate_snippet(snippet, values)
        ), snippet
    for condition in {
        condition
        for tree in TREES.values()
        for conditions, _ in iter_paths(tree)
        for condition, _ in conditions
    }:
        assert evaluate_expression(condition, values) == evaluate_with_z3(condition), condition


def test_snippets_cover_every_operation():
    expressions = [
        e
        for tree in TREES.values()
        for conditions, result in iter_paths(tree)
        for e in (result, *dict(conditions))
    ]
    for expression in expressions:
        expressions += expression.operands
    assert {expression.operation for expression in expressions} == set(Operation)


def test_inner_quantifier_does_not_capture_outer_variable():
    encoding = SortEncoding()
    table = encoding.declare_value(Sort.TABLE, "table")
    has_nonempty_row = encoding.encode_exists(
        lambda k: encoding.encode_exists(lambda j: table(k, j))
    )
    empty_diagonal = encoding.encode_for_all(lambda k: z3.Not(table(k, k)))
    assert (
        decide_formulas([has_nonempty_row, empty_diagonal], name="no capture").status is Status.SAT
    )


@pytest.mark.parametrize(
    "snippet",
    [
        "i == 0",
        "not i",
        "i < j",
        "s == 0",
        "s | i",
        "a[0]",
        "only(1)",
        "len(s)",
        "[*s]",
        "c + d",
        "not a",
        "i in a",
        "c in s",
        "c == p",
    ],
)
def test_tracer_rejects_operation_without_semantics_for_all_n(snippet):
    with pytest.raises(UntraceableError):
        trace_snippet(snippet)
