"""Generates the filter that marks a batch's active trials: those that may be mistakes or updates.

A random walk defeats branch prediction. So, if a set fits in one word, the decision tree is
evaluated as one branch-free Boolean formula, vectorised across trials. An expensive test is not
evaluated, and a trial is active if it would be on either outcome.
"""

from collections.abc import Mapping

from rwverify.engines.runs.compiled.code_writer import CodeWriter, is_true_row_test
from rwverify.vocabulary.expressions import Expression, Leaf, Operation, Sort, Tree
from rwverify.vocabulary.tracing import STEP, Ending

_POINT_INDICES = {STEP["previous"]: "t", STEP["x"]: "t + 1"}


class TrialFilter(CodeWriter):
    """Filter code writer. Its arrays have a column per trial; `inputs` names what it reads."""

    def __init__(self, fields: Mapping[Expression, str], tree: Tree[Ending]) -> None:
        super().__init__(fields)
        self.inputs: set[str] = set()
        self._rows: dict[str, str] = {}
        self._marks: dict[tuple[str, str], str] = {}
        self._conditions: dict[Expression, str] = {}
        self._formula = self._emit_formula(tree)

    @property
    def arrays(self) -> list[str]:
        return ["points", "active", *self._rows.values(), *self._marks.values()]

    def build_statements(self) -> list[str]:
        """Return code that fills `points` and `active` from `point` and the batch's arrays."""
        return [
            "point = fill_points(points, point, batch_steps, n)",
            *(f"fill_rows({rows}, {table}, batch_steps)" for table, rows in self._rows.items()),
            *(
                f"mark_satisfying_points({marks}, {ones}, {zeros}, points[: len(batch_labels)])"
                for (ones, zeros), marks in self._marks.items()
            ),
            "any_active = False",
            "for t in range(len(batch_steps)):",
            "    bit = points[t] ^ points[t + 1]",
            "    last_label, label = batch_labels[t], batch_labels[t + 1]",
            *(f"    {line}" for line in self.lines),
            f"    is_active = (bit != 0) & {self._formula} | (bit == 0) & (label != last_label)",
            "    active[t] = is_active",
            "    any_active |= is_active",
        ]

    def emit_word(self, expression: Expression, w: str = "w") -> str:
        if expression in _POINT_INDICES:
            return f"points[{_POINT_INDICES[expression]}]"
        if expression.operation is Operation.ONLY:
            return "bit"
        if expression.operation is Operation.ROW:
            table = self.names[expression.operands[0]]
            return f"{self._rows.setdefault(table, f'{table}_rows')}[t]"
        return super().emit_word(expression, "0")

    def emit_word_union(self, word: str) -> str:
        return word

    def _emit_formula(self, tree: Tree[Ending]) -> str:
        if isinstance(tree, Leaf):
            return str(tree.result.is_mistake or bool(tree.result.changes))
        if_true, if_false = self._emit_formula(tree.if_true), self._emit_formula(tree.if_false)
        if if_true == if_false:
            return if_true
        if not _is_cheap(tree.condition):
            return f"({if_true} | {if_false})"
        condition = self._emit_condition(tree.condition)
        match if_true, if_false:
            case "True", "False":
                return condition
            case "False", "True":
                return f"(~{condition})"
        return f"({condition} & {if_true} | ~{condition} & {if_false})"

    def _emit_condition(self, test: Expression) -> str:
        if test not in self._conditions:
            self.inputs |= test.collect_inputs()
            self._conditions[test] = f"condition{len(self._conditions)}"
            self.write(f"{self._conditions[test]} = {self._emit_test(test)}")
        return self._conditions[test]

    def _emit_test(self, test: Expression) -> str:
        if not is_true_row_test(test):
            return self.emit_scalar(test)
        (satisfied_by,) = test.operands
        marks = self._marks.setdefault(self.emit_terms(satisfied_by), f"marks{len(self._marks)}")
        return f"{marks}[{_POINT_INDICES[satisfied_by.operands[1]]}] == 0"


def _is_cheap(expression: Expression) -> bool:
    """Return whether the filter evaluates `expression`. Counters change too often to qualify."""
    if is_true_row_test(expression):
        return expression.operands[0].operands[1] in _POINT_INDICES
    if expression.operation is Operation.ROW:
        return expression.operands[0].operation is Operation.INPUT
    has_cheap_sort = expression.sort not in (Sort.TABLE, Sort.COUNTER)
    return has_cheap_sort and all(map(_is_cheap, expression.operands))
