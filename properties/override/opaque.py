"""Symbolic execution of a construction on a concept that it cannot inspect.

The parts of f are Z3 terms in wrappers that can only be combined. A tuple of any length is a real
tuple that holds one `Items`. Straight-line code that uses only records, `map` and `sum` cannot
distinguish these from concrete values, so one run determines its result for every f.
"""

import ast
import builtins
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from inspect import signature
from types import FunctionType
from typing import Any

import z3

from rwverify.concepts.decision_list import DecisionList, Rule
from rwverify.concepts.decision_tree import Branch, DecisionTree
from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.halfspace import Halfspace
from rwverify.concepts.ring_sum import RingSum
from rwverify.points import iter_set_bits
from rwverify.vocabulary.forking import UntraceableError
from rwverify.vocabulary.source import syntax_of

_RECORDS = (Branch, DecisionList, DecisionTree, Dnf, Halfspace, RingSum, Rule, Term)
_FIELDS = {field for record in _RECORDS for field in signature(record).parameters}
_STRAIGHT_LINE_NODES = (
    *(ast.FunctionDef, ast.arguments, ast.arg, ast.Assign, ast.Return, ast.Expr),
    *(ast.Name, ast.Load, ast.Store, ast.Constant, ast.Attribute, ast.Tuple, ast.Starred),
    *(ast.Call, ast.keyword, ast.BinOp, ast.UnaryOp),
    *(ast.Add, ast.Sub, ast.Mult, ast.USub, ast.LShift, ast.BitOr, ast.BitAnd),
)


@dataclass(frozen=True, eq=False)
class Opaque:
    symbol: Any

    def __bool__(self) -> bool:
        raise UntraceableError("it inspects a part of f")


class Items(Opaque):
    """Any number of consecutive items. `symbol` is an arbitrary one of them."""


class Flag(Opaque):
    @staticmethod
    def to_z3(value: object) -> z3.BoolRef:
        return z3.BoolVal(value) if isinstance(value, bool) else require_type(value, Flag).symbol


class Index(Opaque):
    """A variable's index, or the number of variables."""

    @staticmethod
    def to_z3(value: object) -> z3.ArithRef:
        return z3.IntVal(value) if type(value) is int else require_type(value, Index).symbol

    def __add__(self, other: object) -> Index:
        return Index(self.symbol + Index.to_z3(other))

    __radd__ = __add__

    def __rlshift__(self, base: object) -> Mask:
        if type(base) is not int or base != 1:
            raise UntraceableError("it shifts a value other than 1")
        return Mask(lambda variable: variable == self.symbol)


class Mask(Opaque):
    """A bitmask. `symbol` is its membership predicate on variables."""

    @staticmethod
    def to_z3(value: object) -> Any:
        if type(value) is int and value >= 0:
            return lambda variable: z3.Or(False, *(variable == i for i in iter_set_bits(value)))
        return require_type(value, Mask).symbol

    def __or__(self, other: object) -> Mask:
        contains = Mask.to_z3(other)
        return Mask(lambda variable: z3.Or(self.symbol(variable), contains(variable)))

    def __and__(self, other: object) -> Mask:
        contains = Mask.to_z3(other)
        return Mask(lambda variable: z3.And(self.symbol(variable), contains(variable)))

    __ror__, __rand__ = __or__, __and__


class Real(Opaque):
    @staticmethod
    def to_z3(value: object) -> z3.ArithRef:
        return z3.RealVal(value) if type(value) is int else require_type(value, Real).symbol

    def __add__(self, other: object) -> Real:
        return Real(self.symbol + Real.to_z3(other))

    def __sub__(self, other: object) -> Real:
        return Real(self.symbol - Real.to_z3(other))

    def __mul__(self, other: object) -> Real:
        return Real(self.symbol * Real.to_z3(other))

    def __neg__(self) -> Real:
        return Real(-self.symbol)

    def __abs__(self) -> Real:
        return Real(z3.If(self.symbol < 0, -self.symbol, self.symbol))

    __radd__, __rmul__ = __add__, __mul__


def require_type(value: object, kind: type) -> Any:
    if type(value) is not kind:
        raise UntraceableError(f"it uses {type(value).__name__} where {kind.__name__} is expected")
    return value


class OpaqueRun:
    """The result `g` of a construction on `f`, and each sum computed, as (total, addend)."""

    def __init__(self, construct: object, f: object) -> None:
        if not isinstance(construct, FunctionType):
            raise UntraceableError("it is not a plain function")
        self.sums: list[tuple[z3.ArithRef, z3.ArithRef]] = []
        self._is_mapping = False
        _require_straight_line(syntax_of(construct))
        stubs: dict[object, object] = {map: self._map_items, sum: self._sum_items}
        names = vars(builtins) | construct.__globals__
        reachable = {
            name: stubs.get(value, value)
            for name, value in names.items()
            if any(value is known for known in (*_RECORDS, abs, map, replace, sum, tuple))
        }
        try:
            self.g: Any = FunctionType(construct.__code__, reachable | {"__builtins__": {}})(f)
        except (NameError, TypeError, AttributeError) as error:
            raise UntraceableError(f"it does not run on opaque values ({error})") from error
        if type(self.g) is not type(f):
            raise UntraceableError(f"it returns {type(self.g).__name__}")

    def _map_items(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        def map_item(item: object) -> object:
            self._reject_nesting()
            self._is_mapping = True
            result = Items(function(item.symbol)) if isinstance(item, Items) else function(item)
            self._is_mapping = False
            return result

        return map(map_item, items)

    def _sum_items(self, items: Iterable[object]) -> Real:
        self._reject_nesting()
        total = Real(z3.RealVal(0))
        for item in items:
            if isinstance(item, Items):
                self.sums.append((z3.Real(f"total{len(self.sums)}"), Real.to_z3(item.symbol)))
                item = Real(self.sums[-1][0])
            total += item
        return total

    def _reject_nesting(self) -> None:
        # One arbitrary item cannot represent the items of two nested iterations.
        if self._is_mapping:
            raise UntraceableError("it nests iterations over the parts of f")


def _require_straight_line(function: ast.FunctionDef) -> None:
    for statement in function.body:
        for node in ast.walk(statement):
            if not _is_allowed(node):
                line = getattr(node, "lineno", statement.lineno)
                raise UntraceableError(f"line {line} is not straight-line ({type(node).__name__})")


def _is_allowed(node: ast.AST) -> bool:
    match node:
        case ast.Attribute():
            return node.attr in _FIELDS and isinstance(node.ctx, ast.Load)
        # Unpacking into names or arguments would count the items of a tuple.
        case ast.Assign():
            return all(isinstance(target, ast.Name) for target in node.targets)
        case ast.Call():
            return not any(isinstance(argument, ast.Starred) for argument in node.args)
    return isinstance(node, _STRAIGHT_LINE_NODES)
