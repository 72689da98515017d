"""Checks that a point meets a statement's conditions, and whether it refutes the statement."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from rwverify.errors import InputError
from rwverify.verdicts import Witness

from .kernel import evaluation, terms
from .kernel.evaluation import NoValueError, Point, Value, evaluate_term
from .kernel.terms import Formula
from .printer import format_text
from .semantics import Semantics
from .statement import Number, Values

# Proves a formula without symbols. Intervals cannot show that log(4) == 2*log(2).
type ExactProver = Callable[[Formula], bool]

_PRECISIONS = (128, 1024, 16384)
_MAX_FRACTION_BITS = 200


def parse_point(semantics: Semantics, values: Values) -> Point:
    def parse_rational(value: Number) -> Value:
        if (exact := evaluation.evaluate_rational(semantics.parse_term(value))) is None:
            raise InputError(f"{value} is not a rational number")
        return exact

    point = {}
    for name, value in values.items():
        x = semantics.get_symbol(name)
        items = [value] if isinstance(value, int | Fraction | str) else value
        numbers = tuple(map(parse_rational, items))
        if type(x) is sp.Symbol and len(numbers) != 1:
            raise InputError(f"{name} is a scalar: give it one value, not {value}")
        if not numbers:  # With no outcomes, every condition would hold vacuously.
            raise InputError(f"give {name} at least one value")
        point[x] = numbers[0] if type(x) is sp.Symbol else numbers
    if missing := [x.name for x in semantics.symbols if x not in point]:
        raise InputError(f"give a value to {', '.join(missing)}")
    return point


def decide_at_point(formula: Formula, point: Point, prove: ExactProver) -> bool | None:
    for bits in _PRECISIONS:
        with ctx.workprec(bits):
            if (result := evaluation.evaluate_formula(formula, point)) is not None:
                return result
    numbers = {x: evaluation.to_rational(v) for x, v in point.items() if type(v) is fmpq}
    ground = terms.replace_symbols(formula, numbers)
    if terms.get_symbols(ground):
        return None
    return True if prove(ground) else False if prove(terms.Not(ground)) else None


def is_example(semantics: Semantics, point: Point, prove: ExactProver) -> bool:
    integral = all(point[x].q == 1 for x in semantics.symbols if terms.is_integer(x))
    return integral and all(decide_at_point(fact, point, prove) for fact in semantics.hypotheses)


def build_witness(semantics: Semantics, point: Point, prove: ExactProver) -> Witness | None:
    """Return a witness if `point` meets the conditions and the conclusion fails there."""
    if not is_example(semantics, point, prove):
        return None
    witness: dict[str, Any] = {}
    if semantics.symbols:
        witness["at"] = serialize_point(semantics, point)
    for part in terms.get_conjuncts(semantics.domain):
        if decide_at_point(part, point, prove) is False:
            return witness | {"undefined": f"the statement needs {format_text(part)}"}
    for part in terms.get_conjuncts(semantics.conclusion):
        if decide_at_point(part, point, prove) is False:
            return witness | {"false": format_text(part)} | _evaluate_sides(part, point)
    return None


def serialize_point(semantics: Semantics, point: Point) -> dict[str, Any]:
    return {
        x.name: [str(v) for v in point[x]] if type(point[x]) is tuple else str(point[x])
        for x in semantics.symbols
    }


def _evaluate_sides(formula: Formula, point: Point) -> dict[str, str]:
    if type(formula) not in terms.SIGNS:
        return {}
    left, right = formula.args
    sides = {"left": left, "right": right, "left - right": terms.subtract_terms(left, right)}
    try:
        with ctx.workprec(_PRECISIONS[1]):
            return {name: _format_value(evaluate_term(term, point)) for name, term in sides.items()}
    except NoValueError:
        return {}


def _format_value(number: Value) -> str:
    if type(number) is fmpq and number.height_bits() <= _MAX_FRACTION_BITS:
        return str(number)
    interval = arb(number)
    return "about 0" if interval.contains(0) else f"about {interval.str(12, radius=False)}"
