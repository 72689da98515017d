"""Stand-ins for variables, sets, tables, flags and counters, for any n.

Each does what the real value does, or raises. A comparison forks the trace and gives a real bool.
"""

import operator
from collections.abc import Callable
from typing import Any, ClassVar, NoReturn

from rwverify.vocabulary.expressions import Expression, Operation, Sort
from rwverify.vocabulary.forking import UntraceableError, ask


def expression_of(value: object, sort: Sort | None = None) -> Expression:
    if isinstance(value, Symbolic):
        expression = value._expression
    elif type(value) is bool:
        expression = Expression(Sort.FLAG, Operation.CONSTANT, literal=value)
    elif type(value) is int:
        expression = Expression(Sort.COUNTER, Operation.CONSTANT, literal=value)
    else:
        raise UntraceableError(f"a {type(value).__name__} is not a set, table, flag or counter")
    if sort not in (None, expression.sort):
        found = "number" if type(value) is int else expression.sort
        raise UntraceableError(f"a {found} is used where a {sort} belongs")
    return expression


def stand_in(expression: Expression) -> Any:
    return _STAND_INS[expression.sort](expression)


def build(sort: Sort, operation: Operation, *operands: Expression) -> Any:
    return stand_in(Expression(sort, operation, operands))


def _test(operation: Operation, *operands: Expression) -> bool:
    return ask(Expression(Sort.FLAG, operation, operands))


class Symbolic:
    __slots__ = ("_expression",)
    __hash__: ClassVar[None]  # type: ignore[assignment]

    def __init__(self, expression: Expression) -> None:
        self._expression = expression

    def _like(self, other: object) -> Expression:
        return expression_of(other, self._expression.sort)

    def __eq__(self, other: object) -> bool:
        return _test(Operation.EQUAL, self._expression, self._like(other))

    def __bool__(self) -> bool:
        raise UntraceableError(f"a {self._expression.sort} is neither true nor false")

    def __iter__(self) -> NoReturn:
        raise UntraceableError(f"a loop over a {self._expression.sort} has no meaning for all n")


class _Ordered(Symbolic):
    __slots__ = ()

    def __le__(self, other: object) -> bool:
        return _test(Operation.AT_MOST, self._expression, self._like(other))

    def __ge__(self, other: object) -> bool:
        return _test(Operation.AT_MOST, self._like(other), self._expression)

    def __lt__(self, other: object) -> bool:
        return self <= other and self != other

    def __gt__(self, other: object) -> bool:
        return self >= other and self != other


class SymbolicVariable(Symbolic):
    __slots__ = ()


def _set_operation(operation: Operation) -> Callable[[Symbolic, object], Any]:
    return lambda self, other: build(Sort.SET, operation, self._expression, self._like(other))


class SymbolicSet(_Ordered):
    __slots__ = ()
    __or__ = _set_operation(Operation.UNION)
    __and__ = _set_operation(Operation.INTERSECTION)
    __sub__ = _set_operation(Operation.DIFFERENCE)
    __xor__ = _set_operation(Operation.SYMMETRIC_DIFFERENCE)

    def __contains__(self, i: object) -> bool:
        return _test(Operation.CONTAINS, self._expression, expression_of(i, Sort.VARIABLE))

    def __bool__(self) -> bool:
        return _test(Operation.NONEMPTY, self._expression)


class SymbolicTable(_Ordered):
    __slots__ = ()

    def __getitem__(self, i: object) -> Any:
        return build(Sort.SET, Operation.ROW, self._expression, expression_of(i, Sort.VARIABLE))

    def without(self, variables: object, *, rows: object = None) -> Any:
        sets = (variables,) if rows is None else (variables, rows)
        return build(Sort.TABLE, Operation.WITHOUT, self._expression, *map(_as_set, sets))

    def without_rows(self, rows: object) -> Any:
        return build(Sort.TABLE, Operation.WITHOUT_ROWS, self._expression, _as_set(rows))

    def including(self, variables: object, *, rows: object) -> Any:
        sets = _as_set(variables), _as_set(rows)
        return build(Sort.TABLE, Operation.INCLUDING, self._expression, *sets)

    def rows_meeting(self, variables: object) -> Any:
        return build(Sort.SET, Operation.ROWS_MEETING, self._expression, _as_set(variables))

    def satisfied_by(self, point: object, *, negated: object = None) -> Any:
        negative = () if negated is None else (self._like(negated),)
        return build(Sort.SET, Operation.SATISFIED_BY, self._expression, _as_set(point), *negative)


def _as_set(value: object) -> Expression:
    return expression_of(value, Sort.SET)


def _as_real_bool(operation: Callable[[Any, Any], Any]) -> Callable[[Symbolic, object], Any]:
    return lambda self, other: operation(bool(self), other)


class SymbolicFlag(Symbolic):
    __slots__ = ()
    __eq__ = _as_real_bool(operator.eq)
    __or__ = __ror__ = _as_real_bool(operator.or_)
    __and__ = __rand__ = _as_real_bool(operator.and_)
    __xor__ = __rxor__ = _as_real_bool(operator.xor)

    def __bool__(self) -> bool:
        return ask(self._expression)


def _to_constant(change: object) -> int:
    """Return the integer value of a constant, or of a flag on the current path."""
    if not isinstance(change, int | SymbolicFlag):
        raise UntraceableError("a counter may change only by a constant or a flag")
    return int(change if isinstance(change, int) else bool(change))


class SymbolicCounter(_Ordered):
    __slots__ = ()

    def __add__(self, change: object) -> Any:
        literal = _to_constant(change)
        return stand_in(Expression(Sort.COUNTER, Operation.PLUS, (self._expression,), literal))

    __radd__ = __add__

    def __sub__(self, change: object) -> Any:
        return self + -_to_constant(change)

    def __bool__(self) -> bool:
        return self != 0


_STAND_INS = {
    Sort.VARIABLE: SymbolicVariable,
    Sort.SET: SymbolicSet,
    Sort.TABLE: SymbolicTable,
    Sort.FLAG: SymbolicFlag,
    Sort.COUNTER: SymbolicCounter,
}
