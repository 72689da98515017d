"""Constructors of sets and tables, for both concrete and symbolic execution."""

from typing import cast

from rwverify.vocabulary import values
from rwverify.vocabulary.expressions import Operation, Sort
from rwverify.vocabulary.forking import is_tracing
from rwverify.vocabulary.symbolic import build, expression_of
from rwverify.vocabulary.values import Table, Variable, VariableSet


def nothing() -> VariableSet:
    """Return the empty set."""
    if is_tracing():
        return cast(VariableSet, build(Sort.SET, Operation.NOTHING))
    return VariableSet(0)


def only(i: Variable) -> VariableSet:
    """Return the set that contains only `i`."""
    if is_tracing():
        return cast(VariableSet, build(Sort.SET, Operation.ONLY, expression_of(i, Sort.VARIABLE)))
    return values.create_singleton(i)


def table_of(variables: VariableSet) -> Table:
    """Return the table in which the row of each of `variables` contains all of them."""
    if is_tracing():
        operand = expression_of(variables, Sort.SET)
        return cast(Table, build(Sort.TABLE, Operation.TABLE_OF, operand))
    return values.create_square_table(variables)
