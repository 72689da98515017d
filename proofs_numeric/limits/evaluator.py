"""Evaluator, to numbers or to Z3 terms, of the subset of the proof rules' notation in recurrences.

As in the rules, a comparison is true only where both of its sides are defined. To Z3, a sequence,
a binomial and a power with a variable exponent are uninterpreted functions.
"""

import ast
import operator
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache
from math import comb
from typing import Any

lazy import z3

_ARITHMETIC = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_RELATIONS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Eq: operator.eq,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_NUMERIC_FUNCTIONS: dict[str, Any] = {
    "power of 2": lambda x: Fraction(2) ** x,
    "binomial": comb,
    "sum of binomials": lambda n, first, last: sum(comb(n, j) for j in range(first, last + 1)),
}


@cache
def _parse_expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def collect_names(*texts: str) -> set[str]:
    nodes = (node for text in texts for node in ast.walk(_parse_expression(text)))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def build_conjunction(parts: Iterable[Any]) -> Any:
    parts = [part for part in parts if part is not True]
    return z3.And(parts) if any(map(z3.is_expr, parts)) else all(parts)


def require_integer(term: Any) -> Any:
    if not (isinstance(term, int) or z3.is_int(term)):
        raise ValueError(f"the term {term} is not of integer sort: use an integer term")
    return term


def _to_real(term: Any) -> Any:
    if z3.is_expr(term):
        return z3.ToReal(term) if term.is_int() else term
    return Fraction(term)


def evaluate_text(text: str, values: Mapping[str, Any]) -> Any:
    """Evaluate `text`. A name not in `values` is a Z3 function if called, else a Z3 integer."""
    return _Evaluator(values).visit(_parse_expression(text))


class _Evaluator:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values
        self.conditions: list[Any] = []

    def visit(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int(number)):
                return number
            case ast.Name(name):
                return self.values[name] if name in self.values else z3.Int(name)
            case ast.BoolOp(ast.And(), parts):
                return build_conjunction(map(self.visit, parts))
            case ast.Compare(left, relations, others):
                sides = [self.visit(side) for side in (left, *others)]
                pairs = zip(relations, sides, sides[1:], strict=False)
                comparisons = (_RELATIONS[type(relation)](a, b) for relation, a, b in pairs)
                return build_conjunction([*self.conditions, *comparisons])
            case ast.BinOp(left, operation, right):
                return self._apply_operator(self.visit(left), operation, self.visit(right))
            case ast.Call(ast.Name("Min" | "Max" as name), [left, right]):
                a, b = self.visit(left), self.visit(right)
                selects_left = a <= b if name == "Min" else a >= b
                if z3.is_expr(selects_left):
                    return z3.If(selects_left, a, b)
                return a if selects_left else b
            case ast.Call(
                ast.Name("Sum"),
                [
                    ast.Call(ast.Name("binomial"), [ast.Name("k") as k, ast.Name("j")]),
                    ast.Tuple([ast.Name("j"), first, last]),
                ],
            ):
                return self._apply_function("sum of binomials", *map(self.visit, (k, first, last)))
            case ast.Call(ast.Name(name), arguments) if name.islower() and name.isalpha():
                return self._apply_function(name, *map(self.visit, arguments))
        raise ValueError(f"{ast.unparse(node)} is unsupported syntax in a recurrence")

    def _apply_operator(self, left: Any, operation: ast.operator, right: Any) -> Any:
        match operation:
            case ast.Div():
                self.conditions.append(right != 0)
                return _to_real(left) / _to_real(right)
            case ast.Pow() if not z3.is_expr(left) and left == 2:
                return self._apply_function("power of 2", right)
            case ast.Pow() if not z3.is_expr(right) and right == 2:
                return left * left
        return _ARITHMETIC[type(operation)](left, right)

    def _apply_function(self, name: str, *arguments: Any) -> Any:
        arguments = tuple(map(require_integer, arguments))
        if "binomial" in name:
            self.conditions.append(arguments[0] >= 0)
        if name in self.values:
            return self.values[name](*arguments)
        if name in _NUMERIC_FUNCTIONS and not any(map(z3.is_expr, arguments)):
            return _NUMERIC_FUNCTIONS[name](*arguments)
        sorts = [z3.IntSort() for _ in arguments]
        return z3.Function(name.replace(" ", "_"), *sorts, z3.RealSort())(*arguments)
