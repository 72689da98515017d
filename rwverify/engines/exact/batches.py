"""Vectorised evaluation of a traced trial on a batch of states.

The last axis of every array is the batch axis. A set is a bitmask, and a table has a leading axis
of rows.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from rwverify.engines.exact.chain import IntArray, TooLargeError
from rwverify.vocabulary.expressions import Expression, Leaf, Operation, Sort, Tree

MAX_MAGNITUDE = 2**31


class Batch:
    """An evaluator for the case indices `cases`. `read(name, cases)` returns an input's values."""

    def __init__(self, n: int, read: Callable[[str, IntArray], Any], cases: IntArray) -> None:
        self.n, self.read, self.cases = n, read, cases
        self._cache: dict[Expression, Any] = {}

    def split_by_leaf[Result](self, tree: Tree[Result]) -> Iterator[tuple[Result, Batch]]:
        """Yield each leaf result of `tree` that is reached, with the cases that reach it."""
        if isinstance(tree, Leaf):
            yield tree.result, self
            return
        is_true = self[tree.condition]
        for subtree, mask in ((tree.if_true, is_true), (tree.if_false, ~is_true)):
            if len(cases := self.cases.compress(mask)):
                yield from Batch(self.n, self.read, cases).split_by_leaf(subtree)

    def __getitem__(self, expression: Expression) -> Any:
        if expression not in self._cache:
            self._cache[expression] = self._evaluate_expression(expression)
        return self._cache[expression]

    def _evaluate_expression(self, expression: Expression) -> Any:
        size, rows = len(self.cases), np.arange(self.n, dtype=np.int32)[:, None]

        def fill_rows(selected: IntArray, variables: IntArray | int) -> Any:
            return (selected >> rows & 1) * variables

        def to_bitmask(selected: Any) -> Any:
            return (selected << rows).sum(axis=0, dtype=np.int32)

        call: list[Any] = [expression.operation, *map(self.__getitem__, expression.operands)]
        match call:
            case (Operation.INPUT,):
                return self.read(str(expression.literal), self.cases)
            case (Operation.CONSTANT,):
                return np.full(size, check_magnitude(expression.literal))
            case Operation.PLUS, counter:
                return counter.astype(np.int64) + check_magnitude(expression.literal)
            case (Operation.NOTHING,):
                return np.zeros(size, np.int32)
            case Operation.ONLY, i:
                return 1 << i
            case Operation.UNION, left, right:
                return left | right
            case Operation.INTERSECTION, left, right:
                return left & right
            case Operation.DIFFERENCE, left, right:
                return left & ~right
            case Operation.SYMMETRIC_DIFFERENCE, left, right:
                return left ^ right
            case Operation.ROW, table, i:
                return table.take(i * np.intp(size) + np.arange(size))
            case Operation.ROWS_MEETING, table, variables:
                return to_bitmask(table & variables != 0)
            case Operation.SATISFIED_BY, table, x:
                return to_bitmask((table != 0) & (table & ~x == 0))
            case Operation.SATISFIED_BY, table, x, negated:
                return to_bitmask((table | negated != 0) & (table & ~x | negated & x == 0))
            case Operation.TABLE_OF, variables:
                return fill_rows(variables, variables)
            case Operation.WITHOUT, table, variables:
                return table & ~variables
            case Operation.WITHOUT, table, variables, selected:
                return table & ~fill_rows(selected, variables)
            case Operation.WITHOUT_ROWS, table, selected:
                return fill_rows(~selected, table)
            case Operation.INCLUDING, table, variables, selected:
                return table | fill_rows(selected, variables)
            case Operation.CONTAINS, variables, i:
                return variables >> i & 1 == 1
            case Operation.NONEMPTY, variables:
                return variables != 0
            case Operation.AT_MOST, left, right if expression.operands[0].sort is Sort.COUNTER:
                return left <= right
            case Operation.AT_MOST, left, right:
                return np.atleast_2d(left & ~right == 0).all(axis=0)
            case Operation.EQUAL, left, right:
                return np.atleast_2d(left == right).all(axis=0)
        raise NotImplementedError(expression.operation)


def check_magnitude(number: Any) -> Any:
    """Return `number` if it is below 2^31 in magnitude, since NumPy's integers wrap on overflow."""
    if abs(number) >= MAX_MAGNITUDE:
        raise TooLargeError(f"a counter or constant is {number:,}: keep its magnitude below 2^31")
    return number
