"""Finds the numbers in a learner's source at which its behaviour may change."""

import ast
import operator
import re
from collections.abc import Callable, Iterable
from contextlib import suppress

MIN_THRESHOLD, MAX_THRESHOLD = 9, 1 << 20
_MAX_EXPONENT = 746  # Here exp(x) overflows, and exp(-x) is 0.

_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: lambda value, shift: value * 2**shift,
}
# The value of n in an expression such as `1000 * n`: the guard's longest runs have 4 variables.
_DEFAULT_VALUES = {"n": 4.0}
# Patterns for a machine type's name or type code, and the count at which that type fails.
_TYPE_LIMITS = {
    re.compile(r"""int16|short|to_bytes|float16|["'][<>=!]?\w?([hHe]|[iu]2)["']"""): 1 << 16,
    re.compile(r"float16|\.half\b"): 1 << 11,
}


def find_thresholds(sources: Iterable[str]) -> tuple[int, ...]:
    """Return the values of the constant expressions, and the limits of the types in `sources`."""
    values = set[float]()
    for source in sources:
        own = set[float]()
        with suppress(SyntaxError, RecursionError):
            _fold_constants(ast.parse(source), dict(_DEFAULT_VALUES), own)
        # A rate such as 0.001, or a decay factor such as 0.999, acts over about 1,000 steps.
        own |= {1 / min(value, 1 - value) for value in own if 0 < value < 1}
        if "exp(" in source:  # Each may be a time constant.
            own |= {_MAX_EXPONENT * value for value in own}
        values |= own | {limit for pattern, limit in _TYPE_LIMITS.items() if pattern.search(source)}
    return tuple(sorted({round(k) for k in values if MIN_THRESHOLD <= k <= MAX_THRESHOLD}))


def _fold_constants(node: ast.AST, names: dict[str, float], values: set[float]) -> float | None:
    """Return the value of `node` if it is constant. Add each value at or below it to `values`."""
    children = {
        child: _fold_constants(child, names, values) for child in ast.iter_child_nodes(node)
    }
    value = None
    with suppress(ArithmeticError, KeyError, TypeError):
        match node:
            case ast.Constant(int(number) | float(number)):
                value = float(number)
            case ast.Name(name) | ast.Attribute(attr=name):
                value = names.get(name)
            case ast.UnaryOp(ast.USub(), operand) if (magnitude := children[operand]) is not None:
                value = -magnitude
            case ast.BinOp(left, symbol, right):
                first, second = children[left], children[right]
                if first is not None and second is not None:
                    value = float(_OPERATORS[type(symbol)](first, second))
            case ast.Assign([target], ast.expr() as source) | ast.AnnAssign(
                target, _, ast.expr() as source
            ) if (assigned := children[source]) is not None:
                names[getattr(target, "id", getattr(target, "attr", ""))] = assigned
    values.update(() if value is None else [abs(value)])
    return value
