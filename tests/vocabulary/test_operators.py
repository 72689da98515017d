"""Tests that the tracer rejects, or matches CPython on, each operator and pair of sorts."""

from itertools import product

import pytest
from support.edits import import_edited_module

import rwverify
from rwverify.learners import rom_dnf
from rwverify.vocabulary import Table, VariableSet, symbolic
from rwverify.vocabulary.expressions import Sort, create_input, evaluate_expression, find_leaf
from rwverify.vocabulary.forking import UntraceableError, explore

VALUES = {
    Sort.SET: [VariableSet(mask) for mask in range(4)],
    Sort.TABLE: [Table(rows) for rows in ([], [1], [2, 1], [3, 1], [0, 2])],
    Sort.VARIABLE: [0, 1],
    Sort.FLAG: [False, True],
    Sort.COUNTER: [-2, -1, 0, 1, 2],
}
CONSTANTS = [False, True, 0, 1, -2, None]
BINARY_OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "@", "<<", ">>", "&", "|", "^"]
COMPARISONS = [*["==", "!=", "<", "<=", ">", ">=", "in", "and", "or"], "not in"]
STATEMENTS = [
    *(f"result = a {operator} b" for operator in BINARY_OPERATORS + COMPARISONS),
    *(f"result = a; result {operator}= b" for operator in BINARY_OPERATORS),
    *(f"result = {operator} a" for operator in ("-", "+", "~", "not")),
    *(f"result = (a, b) {operator} (b, a)" for operator in ("==", "<", ">=")),
    *("result = a[b]", "result = a in (b,)", "result = (a, b)[a]", "result = b if a else a"),
]


def execute_statement(statement, a, b):
    exec(statement, namespace := {"a": a, "b": b})
    return namespace["result"]


def trace_statement(statement, operands):
    symbols = [
        symbolic.stand_in(create_input(operand, name)) if isinstance(operand, Sort) else operand
        for name, operand in zip("ab", operands, strict=True)
    ]
    return explore(lambda: symbolic.expression_of(execute_statement(statement, *symbols)))


@pytest.mark.parametrize("statement", STATEMENTS)
@pytest.mark.filterwarnings("ignore:Bitwise inversion")
def test_traced_operator_agrees_with_cpython(statement):
    traced_count = 0
    for operands in product([*Sort, *CONSTANTS], repeat=2):
        try:
            tree = trace_statement(statement, operands)
        except UntraceableError:
            continue
        traced_count += 1
        for a, b in product(*(VALUES.get(operand, [operand]) for operand in operands)):
            inputs, expected = {"a": a, "b": b}, execute_statement(statement, a, b)
            actual = evaluate_expression(find_leaf(tree, inputs), inputs)
            assert (actual, type(actual)) == (expected, type(expected)), (operands, a, b)
    assert (
        traced_count
        or "@" in statement
        or "[b]" in statement
        or "a / b" in statement
        or "/=" in statement
    )


LATE_DECREMENT = (
    ("self.mode_b = False", "self.mode_b, self.trials, self.budget = False, 0, 1_000"),
    (
        "if not terms[i]:  # step 6",
        "self.trials += 1\n"
        "        if self.trials > 200_000:\n"
        "            self.budget -= last_label\n"
        "        if self.budget <= 0 or not terms[i]:",
    ),
    (
        "@invariant\ndef symmetric",
        "@invariant\ndef has_budget(state):\n    return state.budget > 0\n\n\n"
        "@invariant\ndef symmetric",
    ),
)
EARLY_DECREMENT = (
    ("self.mode_b = False", "self.mode_b, self.budget = False, 2"),
    (
        "if not terms[i]:  # step 6",
        "if 0 < self.budget < 3:\n"
        "            self.budget -= last_label\n"
        "        if self.budget <= 0 or not terms[i]:",
    ),
)


def test_counter_minus_flag_is_not_proved(tmp_path):
    module = import_edited_module(rom_dnf, tmp_path, *LATE_DECREMENT)
    assert rwverify.check(module.__file__, only="proof").checks["proof"].verdict == "unknown"


def test_exact_and_kernel_subtract_flag_from_counter(tmp_path):
    path = import_edited_module(rom_dnf, tmp_path, *EARLY_DECREMENT).__file__
    result = rwverify.exact("x1", n=2, learner=path)
    assert result.identification_probability.fraction == 0 and result.expected_mistakes is None
    interpreted, compiled = (
        rwverify.learn("x1", n=2, learner=path, trials=500, compiled=compiled).mistakes
        for compiled in (False, True)
    )
    assert interpreted == compiled > 100


def test_validation_rejects_tracer_fault_on_rare_path(tmp_path, monkeypatch):
    from rwverify.engines.induction.validation import build_validated_trace

    learner = import_edited_module(rom_dnf, tmp_path, *LATE_DECREMENT).RomDnfL
    monkeypatch.setattr(symbolic.SymbolicCounter, "__sub__", symbolic.SymbolicCounter.__add__)
    with pytest.raises(UntraceableError, match="its trace disagree"):
        build_validated_trace(learner)


def test_validation_rejects_tracer_fault_in_lemma(tmp_path, monkeypatch):
    from rwverify.engines.induction.proofs import proofs_of

    lemma = "@invariant\ndef is_late(state):\n    return state.trials - 99_999 < 99_999\n"
    changes = (
        *LATE_DECREMENT[:1],
        ("@invariant\ndef symmetric", f"{lemma}@invariant\ndef symmetric"),
    )
    counter_edit = "if not terms[i]:  # step 6", "self.trials += 1\n        if not terms[i]:"
    module = import_edited_module(rom_dnf, tmp_path, *changes, counter_edit)
    monkeypatch.setattr(symbolic.SymbolicCounter, "__sub__", symbolic.SymbolicCounter.__add__)
    outcome = proofs_of(module.RomDnfL).prove(module.is_late)
    assert outcome.verdict == "unknown" and "its trace disagree" in outcome.scope
