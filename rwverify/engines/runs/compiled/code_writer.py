"""Generates the kernel statements that evaluate vocabulary expressions."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from rwverify.vocabulary.expressions import Expression, Operation, Sort
from rwverify.vocabulary.tracing import STEP

_WORD_OPERATIONS = {
    Operation.UNION: "({} | {})",
    Operation.INTERSECTION: "({} & {})",
    Operation.DIFFERENCE: "({} & ~{})",
    Operation.SYMMETRIC_DIFFERENCE: "({} ^ {})",
}
_SET_TESTS = {
    Operation.NONEMPTY: ("{}", "!="),
    Operation.AT_MOST: ("{} & ~{}", "=="),
    Operation.EQUAL: ("{} ^ {}", "=="),
}
_STEP_NAMES = {STEP[name]: name for name in ("previous", "x", "last_label", "label")}


class CodeWriter:
    """Source buffer. Each `emit_` method writes supporting statements and returns an expression.

    A trial can refer only to the variable `i`, which is `bit` in word `word_index` of a set.
    """

    def __init__(self, fields: Mapping[Expression, str]) -> None:
        self.names = {**_STEP_NAMES, **fields}
        self.lines: list[str] = []
        self.depth = 0
        self.temporaries: Counter[Sort] = Counter()
        self._in_use: Counter[Sort] = Counter()
        # Common subexpressions. Uncached, each update that reads the previous one doubles the code.
        self._cache: dict[Expression, str] = {}

    def write(self, *lines: str) -> None:
        self.lines += ("    " * self.depth + line for line in lines)

    @contextmanager
    def open_block(self, header: str) -> Iterator[None]:
        self.write(header)
        self.depth += 1
        yield
        self.depth -= 1

    def allocate_temporary(self, sort: Sort) -> str:
        self._in_use[sort] += 1
        self.temporaries |= self._in_use
        return f"temp_{sort}{self._in_use[sort] - 1}"

    def release_temporaries(self) -> None:
        self._in_use.clear()
        self._cache.clear()

    def emit_scalar(self, expression: Expression) -> str:
        """Return the code for the flag or counter `expression`."""
        operands = expression.operands
        match expression.operation, operands[0].sort if operands else None:
            case Operation.INPUT, _:
                return self.names[expression]
            case Operation.CONSTANT, _:
                return repr(expression.literal)
            case Operation.PLUS, _:
                return f"({self.emit_scalar(operands[0])} + {expression.literal})"
            case Operation.CONTAINS, _:
                return f"({self.emit_word(operands[0], 'word_index')} & bit != 0)"
            case Operation.EQUAL, Sort.VARIABLE:
                return "True"
            case operation, Sort.COUNTER:
                relation = " == " if operation is Operation.EQUAL else " <= "
                return f"({relation.join(map(self.emit_scalar, operands))})"
            case operation, Sort.TABLE:
                left, right = map(self.emit_table, operands)
                converse = f" and is_subtable({right}, {left})" * (operation is Operation.EQUAL)
                return f"(is_subtable({left}, {right}){converse})"
        template, relation = _SET_TESTS[expression.operation]
        word = template.format(*map(self.emit_word, operands))
        return f"({self.emit_word_union(word)} {relation} 0)"

    def emit_word_union(self, word: str) -> str:
        self.write("union = 0", "for w in range(words):", f"    union |= {word}")
        return "union"

    def emit_word(self, expression: Expression, w: str = "w") -> str:
        """Return the code for word `w` of the set `expression`."""
        operands = expression.operands
        match expression.operation:
            case _ if expression in self._cache:
                pass
            case Operation.NOTHING:
                return "0"
            case Operation.ONLY:
                return f"(bit & -({w} == word_index))"
            case Operation.ROW:
                return f"{self.emit_table(operands[0])}[i, {w}]"
            case operation if operation in _WORD_OPERATIONS:
                return _WORD_OPERATIONS[operation].format(*(self.emit_word(e, w) for e in operands))
        return f"{self.emit_set(expression)}[{w}]"

    def emit_set(self, expression: Expression, *, copy: bool = False) -> str:
        """Return an array that holds the set `expression`; with `copy`, never a learner's field."""
        if expression in self.names and not copy:
            return self.names[expression]
        if expression in self._cache:
            return self._cache[expression]
        result, operands = self.allocate_temporary(Sort.SET), expression.operands
        if expression.operation is Operation.ROWS_MEETING:
            table, variables = self.emit_table(operands[0]), self.emit_set(operands[1])
            self.write(f"find_intersecting_rows({result}, {table}, {variables})")
        elif expression.operation is Operation.SATISFIED_BY:
            (ones, zeros), point = self.emit_terms(expression), self.emit_set(operands[1])
            self.write(f"find_satisfied_rows({result}, {ones}, {zeros}, {point})")
        else:
            self.write(*build_word_loop(result, self.emit_word(expression)))
        self._cache[expression] = result
        return result

    def emit_terms(self, satisfied_by: Expression) -> tuple[str, str]:
        """Return the arrays of positive and of negative literals of `satisfied_by`."""
        ones, _, *zeros = satisfied_by.operands
        return self.emit_table(ones), self.emit_table(zeros[0]) if zeros else "None"

    def emit_table(self, expression: Expression) -> str:
        """Return an array that holds the table `expression`."""
        if expression not in self.names and expression not in self._cache:
            result = self.allocate_temporary(Sort.TABLE)
            self.write(*self.build_table_assignment(result, expression))
            self._cache[expression] = result
        return self.names.get(expression) or self._cache[expression]

    def build_table_assignment(self, destination: str, expression: Expression) -> list[str]:
        """Evaluate the set operands, and return the statements that then fill `destination`."""
        if source := self.names.get(expression) or self._cache.get(expression):
            return [f"copy_table({destination}, {source})"] * (source != destination)
        first, *operands = expression.operands
        if expression.operation is Operation.TABLE_OF:
            return [f"fill_square({destination}, {self.emit_set(first, copy=True)})"]
        earlier = self.build_table_assignment(destination, first)
        sets = [self.emit_set(operand, copy=True) for operand in operands]
        if expression.operation is Operation.WITHOUT_ROWS:
            sets.insert(0, "all_variables")
        variables, rows = (*sets, "all_variables")[:2]
        present = expression.operation is Operation.INCLUDING
        return [*earlier, f"edit_rows({destination}, {rows}, {variables}, {present})"]


def build_word_loop(destination: str, word: str) -> list[str]:
    return ["for w in range(words):", f"    {destination}[w] = {word}"]


def is_true_row_test(test: Expression) -> bool:
    """Return whether `test` is `bool(satisfied_by(...))` on tables that are learner fields."""
    return (
        test.operation is Operation.NONEMPTY
        and test.operands[0].operation is Operation.SATISFIED_BY
        and all(table.operation is Operation.INPUT for table in test.operands[0].operands[::2])
    )
