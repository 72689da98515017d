"""Evaluation of a statement at values measured on the system that it models."""

from rwverify.verdicts import Witness

from .statement import Statement, Values
lazy from .kernel.terms import IsInteger, is_integer
lazy from .printer import format_text
lazy from .witnesses import decide_at_point, parse_point, serialize_point


def find_violation(statement: Statement, values: Values) -> Witness | None:
    """Return a witness for the first condition or conclusion that is not true at `values`."""
    semantics = statement.semantics
    point = parse_point(semantics, values)
    integers = (IsInteger(x) for x in semantics.symbols if is_integer(x))
    for part in (*integers, *semantics.hypotheses, semantics.conclusion):
        if not decide_at_point(part, point, lambda _: False):
            return {"at": serialize_point(semantics, point), "not true": format_text(part)}
    return None
