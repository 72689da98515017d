"""The output of tracing: expressions over named inputs, and decision trees that branch on them."""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, NamedTuple

from rwverify.vocabulary.values import Table, VariableSet, create_singleton, create_square_table


class Sort(StrEnum):
    VARIABLE = auto()
    SET = auto()
    TABLE = auto()
    FLAG = auto()
    COUNTER = auto()


class Operation(StrEnum):
    INPUT = auto()  # literal: its name
    CONSTANT = auto()  # literal: a bool or an int
    PLUS = auto()  # counter; literal: an int

    NOTHING = auto()
    ONLY = auto()  # variable
    UNION = auto()
    INTERSECTION = auto()
    DIFFERENCE = auto()
    SYMMETRIC_DIFFERENCE = auto()
    ROW = auto()  # table, variable
    ROWS_MEETING = auto()  # table, set
    SATISFIED_BY = auto()  # table, point, and optionally a table of negative literals

    TABLE_OF = auto()  # set
    WITHOUT = auto()  # table, set, and optionally the rows
    WITHOUT_ROWS = auto()  # table, rows
    INCLUDING = auto()  # table, set, rows

    CONTAINS = auto()  # set, variable
    NONEMPTY = auto()  # set
    AT_MOST = auto()  # two sets, tables or counters
    EQUAL = auto()  # two of any sort but flags


class Expression(NamedTuple):
    sort: Sort
    operation: Operation
    operands: tuple[Expression, ...] = ()
    literal: str | int | None = None

    def collect_inputs(self) -> set[str]:
        if self.operation is Operation.INPUT:
            return {str(self.literal)}
        return {name for operand in self.operands for name in operand.collect_inputs()}


def create_input(sort: Sort, name: str) -> Expression:
    return Expression(sort, Operation.INPUT, literal=name)


_SEMANTICS: dict[Operation, Callable[..., Any]] = {
    Operation.NOTHING: lambda: VariableSet(0),
    Operation.ONLY: create_singleton,
    Operation.UNION: operator.or_,
    Operation.INTERSECTION: operator.and_,
    Operation.DIFFERENCE: operator.sub,
    Operation.SYMMETRIC_DIFFERENCE: operator.xor,
    Operation.ROW: operator.getitem,
    Operation.ROWS_MEETING: Table.rows_meeting,
    Operation.SATISFIED_BY: lambda table, x, negated=None: table.satisfied_by(x, negated=negated),
    Operation.TABLE_OF: create_square_table,
    Operation.WITHOUT: lambda table, variables, rows=None: table.without(variables, rows=rows),
    Operation.WITHOUT_ROWS: Table.without_rows,
    Operation.INCLUDING: lambda table, variables, rows: table.including(variables, rows=rows),
    Operation.CONTAINS: operator.contains,
    Operation.NONEMPTY: bool,
    Operation.AT_MOST: operator.le,
    Operation.EQUAL: operator.eq,
}


def evaluate_expression(expression: Expression, inputs: Mapping[str, Any]) -> Any:
    """Evaluate `expression` on the concrete sets, tables, flags and counters in `inputs`."""
    operands = [evaluate_expression(operand, inputs) for operand in expression.operands]
    match expression.operation:
        case Operation.INPUT:
            return inputs[str(expression.literal)]
        case Operation.CONSTANT:
            return expression.literal
        case Operation.PLUS:
            return operands[0] + expression.literal
        case operation:
            return _SEMANTICS[operation](*operands)


def evaluate_fields(fields: Mapping[str, Expression], inputs: Mapping[str, Any]) -> dict[str, Any]:
    return {name: evaluate_expression(value, inputs) for name, value in fields.items()}


@dataclass(frozen=True)
class Leaf[Result]:
    result: Result


@dataclass(frozen=True)
class Branch[Result]:
    condition: Expression
    if_true: Tree[Result]
    if_false: Tree[Result]


type Tree[Result] = Leaf[Result] | Branch[Result]
type Conditions = tuple[tuple[Expression, bool], ...]


def iter_paths[T](tree: Tree[T], prefix: Conditions = ()) -> Iterator[tuple[Conditions, T]]:
    """Yield the path condition and the result of each leaf of `tree`."""
    if isinstance(tree, Leaf):
        yield prefix, tree.result
    else:
        yield from iter_paths(tree.if_true, (*prefix, (tree.condition, True)))
        yield from iter_paths(tree.if_false, (*prefix, (tree.condition, False)))


def find_leaf[Result](tree: Tree[Result], inputs: Mapping[str, Any]) -> Result:
    """Return the result of the leaf that the concrete `inputs` reach."""
    while isinstance(tree, Branch):
        tree = tree.if_true if evaluate_expression(tree.condition, inputs) else tree.if_false
    return tree.result
