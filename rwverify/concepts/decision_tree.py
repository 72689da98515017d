"""Decision trees."""

from collections.abc import Iterator
from dataclasses import dataclass

from rwverify.points import format_variable, to_mask

type Subtree = "Branch | bool"


@dataclass(frozen=True)
class Branch:
    variable: int
    if_zero: Subtree
    if_one: Subtree

    def __str__(self) -> str:
        one, zero = _format_subtree(self.if_one), _format_subtree(self.if_zero)
        return f"(if {format_variable(self.variable)} then {one} else {zero})"


@dataclass(frozen=True)
class DecisionTree:
    n: int
    root: Subtree

    def __call__(self, point: int) -> bool:
        node = self.root
        while isinstance(node, Branch):
            node = node.if_one if point >> node.variable & 1 else node.if_zero
        return node

    def iter_branches(self) -> Iterator[Branch]:
        pending = [self.root]
        while pending:
            if isinstance(node := pending.pop(), Branch):
                yield node
                pending += (node.if_zero, node.if_one)

    @property
    def variables(self) -> int:
        return to_mask(branch.variable for branch in self.iter_branches())

    def __str__(self) -> str:
        return _format_subtree(self.root)


def _format_subtree(node: Subtree) -> str:
    return str(node if isinstance(node, Branch) else int(node))
