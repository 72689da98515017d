"""Boolean expression trees over NOT, AND, XOR and OR."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import reduce
from operator import and_, or_, xor
from typing import Any, NamedTuple

from rwverify.concepts.dnf import Dnf, Term
from rwverify.points import format_variable, iter_set_bits, to_mask


class Operator(StrEnum):
    NOT = "~"
    AND = "&"
    XOR = "^"
    OR = "|"


class Gate(NamedTuple):
    """An inner node. With no operands, AND is the constant 1 and OR is the constant 0."""

    operator: Operator
    arity: int


type Node = int | Gate

NEGATION, TRUE, FALSE = Gate(Operator.NOT, 1), Gate(Operator.AND, 0), Gate(Operator.OR, 0)

_BOOLEAN_OPERATIONS: dict[Operator, Callable[[list[bool]], bool]] = {
    Operator.NOT: lambda operands: not operands[0],
    Operator.AND: all,
    Operator.XOR: lambda operands: sum(operands) % 2 == 1,
    Operator.OR: any,
}
_BITWISE_OPERATIONS = {Operator.AND: and_, Operator.XOR: xor, Operator.OR: or_}


@dataclass(frozen=True)
class Expression:
    """A tree of gates over variables, stored in postfix order to avoid recursion."""

    n: int
    nodes: tuple[Node, ...]

    def fold[Value](
        self, leaf: Callable[[int], Value], gate: Callable[[Operator, list[Value]], Value]
    ) -> Value:
        """Evaluate the tree bottom-up, with `leaf` for variables and `gate` for gates."""
        stack: list[Value] = []
        for node in self.nodes:
            if isinstance(node, int):
                stack.append(leaf(node))
            else:
                first = len(stack) - node.arity
                stack[first:] = [gate(node.operator, stack[first:])]
        return stack.pop()

    def __call__(self, point: int) -> bool:
        return self.fold(
            lambda variable: point >> variable & 1 == 1,
            lambda operator, operands: _BOOLEAN_OPERATIONS[operator](operands),
        )

    def evaluate_bitwise[Value](self, leaf: Callable[[int], Value], false: Any) -> Value:
        """Evaluate one point per bit of an int or an array. `false` is the all-zero value."""

        def evaluate_gate(operator: Operator, operands: list[Any]) -> Any:
            if operator is Operator.NOT:
                return ~operands[0]
            identity = ~false if operator is Operator.AND else false
            return reduce(_BITWISE_OPERATIONS[operator], operands, identity)

        values: Value = self.fold(leaf, evaluate_gate)
        return values

    @property
    def variables(self) -> int:
        return to_mask(node for node in self.nodes if isinstance(node, int))

    @classmethod
    def from_dnf(cls, dnf: Dnf) -> Expression:
        nodes: list[Node] = []
        for ones, zeros in dnf.terms:
            nodes += iter_set_bits(ones)
            for variable in iter_set_bits(zeros):
                nodes += variable, NEGATION
            nodes.append(Gate(Operator.AND, ones.bit_count() + zeros.bit_count()))
        return cls(dnf.n, (*nodes, Gate(Operator.OR, len(dnf.terms))))

    def to_syntactic_dnf(self) -> Dnf | None:
        """Return the expression as a `Dnf` if it has DNF syntax up to parentheses, else None."""
        terms = self.fold(lambda variable: [Term(1 << variable)], _combine_terms)
        return None if terms is None else Dnf(self.n, tuple(terms))

    def formula(self, name: Callable[[int], str] = format_variable) -> str:
        def format_gate(operator: Operator, operands: list[str]) -> str:
            if operator is Operator.NOT:
                return f"~{operands[0]}"
            if not operands:
                return "1" if operator is Operator.AND else "0"
            return "(" + f" {operator} ".join(operands) + ")"

        text = self.fold(name, format_gate)
        return text[1:-1] if text.startswith("(") else text

    __str__ = formula


def _combine_terms(operator: Operator, operands: list[list[Term] | None]) -> list[Term] | None:
    formulas = [terms for terms in operands if terms is not None]
    if len(formulas) < len(operands):
        return None
    terms = [*formula for formula in formulas]
    if operator is Operator.OR:
        return terms
    if any(len(formula) != 1 for formula in formulas):
        return None
    ones = reduce(or_, (term.positive for term in terms), 0)
    zeros = reduce(or_, (term.negative for term in terms), 0)
    if operator is Operator.AND:
        return [Term(ones, zeros)]
    if operator is Operator.NOT and ones.bit_count() + zeros.bit_count() == 1:
        return [Term(zeros, ones)]
    return None
