"""Parser for infix formulas, and for bnet rules. Precedence, highest first: not, and, xor, or."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from rwverify.concepts.expression import FALSE, NEGATION, TRUE, Expression, Gate, Node, Operator
from rwverify.errors import InputError
from rwverify.formats.parsing import MAX_TOKENS, parse_integer, quote
from rwverify.formats.target import MAX_NESTING, MAX_VARIABLES, Target, build_default_names

_OPERATOR_TOKENS = {
    Operator.NOT: ("~", "!", "¬", "not"),
    Operator.AND: ("&", "&&", "∧", "and"),
    Operator.XOR: ("^", "⊕", "xor"),
    Operator.OR: ("|", "||", "\N{LOGICAL OR}", "or"),
}
_OPERATORS = {word: operator for operator, words in _OPERATOR_TOKENS.items() for word in words}
_CONSTANTS = {"0": FALSE, "false": FALSE, "1": TRUE, "true": TRUE}
_PRECEDENCE = (Operator.AND, Operator.XOR, Operator.OR)


def is_reserved(word: str) -> bool:
    return word.lower() in _OPERATORS or word.lower() in _CONSTANTS


@dataclass
class _Group:
    """The whole text or an open bracket, with the count of completed operands per operator."""

    column: int
    negated: bool = False
    operand_counts: Counter[Operator] = field(default_factory=Counter)

    def pop_gates(self, *, above: Operator | None = None) -> Iterator[Gate]:
        for operator in _PRECEDENCE:
            if operator is above:
                return
            if count := self.operand_counts.pop(operator, 0):
                yield Gate(operator, count + 1)


@dataclass(frozen=True)
class InfixSyntax:
    """An infix syntax. `resolve_variable(name, column)` returns the index of a variable."""

    name_pattern: str
    resolve_variable: Callable[[str, int], int]
    build_error: Callable[[int, str], InputError]
    adjacency_is_and: bool

    def parse_text(self, text: str) -> tuple[Node, ...]:
        """Return the nodes of the expression `text` in postfix order."""
        nodes: list[Node] = []
        groups = [_Group(0)]
        expecting_operand, negated = True, False
        for column, token in self._iter_tokens(text):
            operator = _OPERATORS.get(token.lower())
            if token == ")" or operator in _PRECEDENCE:
                if expecting_operand:
                    raise self.build_error(column, f"an operand is missing before {quote(token)}")
                nodes += groups[-1].pop_gates(above=operator)
                if operator:
                    groups[-1].operand_counts[operator] += 1
                    expecting_operand = True
                elif len(groups) == 1:
                    raise self.build_error(column, "')' has no matching '('")
                elif groups.pop().negated:
                    nodes.append(NEGATION)
                continue
            if not expecting_operand:
                if not self.adjacency_is_and:
                    raise self.build_error(column, f"& or | is missing before {quote(token)}")
                groups[-1].operand_counts[Operator.AND] += 1
            expecting_operand = operator is Operator.NOT or token == "("
            if operator is Operator.NOT:
                negated = not negated
                continue
            if token == "(":
                if len(groups) > MAX_NESTING:
                    raise self.build_error(column, f"nesting exceeds the limit of {MAX_NESTING:,}")
                groups.append(_Group(column, negated))
            else:
                nodes.append(_CONSTANTS.get(token.lower()) or self.resolve_variable(token, column))
                nodes += [NEGATION] * negated
            negated = False
        if expecting_operand:
            raise self.build_error(len(text.rstrip()) + 1, "an operand is missing at the end")
        if len(groups) > 1:
            raise self.build_error(groups[-1].column, "a bracket is never closed")
        return (*nodes, *groups[0].pop_gates())

    def _iter_tokens(self, text: str) -> Iterator[tuple[int, str]]:
        matches = re.finditer(rf"({self.name_pattern}|[()])|&&|\|\||\S", text)
        for count, match in enumerate(matches, start=1):
            column = match.start() + 1
            if count > MAX_TOKENS:
                raise self.build_error(column, f"more tokens than the limit of {MAX_TOKENS:,}")
            if not match[1] and match[0] not in _OPERATORS:
                fix = "use & for and, | for or, ! for not"
                raise self.build_error(column, f"{quote(match[0])} is not an operator: {fix}")
            yield column, match[0]


def build_target(nodes: tuple[Node, ...], names: tuple[str, ...]) -> Target:
    expression = Expression(len(names), nodes)
    return Target(expression.to_syntactic_dnf() or expression, names)


def parse_formula(text: str) -> Target:
    """Parse `text` as a formula over the variables x1, x2, ..."""

    def build_error(column: int, cause: str) -> InputError:
        return InputError(f"formula {quote(text)}, column {column}: {cause}")

    def resolve_variable(name: str, column: int) -> int:
        if not re.fullmatch("[xX]0*[1-9][0-9]*", name):
            raise build_error(column, f"{quote(name)} is not a variable: use x1, x2 and so on")
        if (number := parse_integer(name[1:], 1, MAX_VARIABLES)) is None:
            raise build_error(column, f"{quote(name)} exceeds the limit of {MAX_VARIABLES:,}")
        return number - 1

    # The first alternative splits x1x2 in two.
    pattern = r"[xX][0-9]+(?=[xX][0-9])|\w+"
    syntax = InfixSyntax(pattern, resolve_variable, build_error, adjacency_is_and=True)
    nodes = syntax.parse_text(text)
    n = 1 + max((node for node in nodes if isinstance(node, int)), default=0)
    return build_target(nodes, build_default_names(n))
