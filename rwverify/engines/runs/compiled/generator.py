"""Code generator: translates a learner's decision tree to a kernel that runs a chunk of trials."""

from dataclasses import dataclass, replace

from rwverify.engines.runs.compiled.code_writer import CodeWriter, build_word_loop, is_true_row_test
from rwverify.engines.runs.compiled.trial_filter import TrialFilter
from rwverify.vocabulary.expressions import Branch, Expression, Leaf, Operation, Sort, Tree
from rwverify.vocabulary.tracing import Ending, Fields, Trace

MIN_BATCH_SIZE, MAX_BATCH_SIZE = 8, 1024

_HEADER = """\
import numpy as np

from rwverify.engines.runs.compiled.words import *


def kernel(steps, labels, sets, tables, numbers, watches, batch):
    n, words = tables.shape[1], {words}"""


@dataclass(frozen=True, kw_only=True)
class Program:
    """A kernel's source, and the first dimension of each array that it expects.

    `labels` begins with the label before the first step. `sets` holds x, the previous point, all
    variables, the learner's sets and then temporaries; `tables` its tables and then temporaries;
    `numbers` its flags and counters.
    """

    source: str
    sets: int
    tables: int
    watches: int
    batch: int


def generate_kernel(trace: Trace, *, one_word: bool, until: str | None = None) -> Program:
    """Generate a kernel that stops at the flag `until`; a faster one for n <= 64 if `one_word`."""
    return _Generator(trace, one_word, until).build_program()


def list_fields(trace: Trace, *sorts: Sort) -> list[str]:
    return [field for field, sort in trace.shape.sorts.items() if sort in sorts]


class _Generator(CodeWriter):
    def __init__(self, trace: Trace, one_word: bool, until: str | None) -> None:
        self.trace, self.tree = trace, _simplify_tree(trace.trial)
        self.state = trace.shape.inputs("state")
        # User-defined field names never appear in the generated source.
        self.aliases = {field: f"{e.sort}{k}" for k, (field, e) in enumerate(self.state.items())}
        inputs = {self.state[field]: name for field, name in self.aliases.items()}
        self.stop_condition = self.aliases[until] if until else "False"
        super().__init__(inputs)
        self.trial_filter = TrialFilter(inputs, self.tree) if one_word else None
        self.changes: list[Fields] = [{}]
        self.watch_indices: dict[tuple[str, str], int] = {}

    def build_program(self) -> Program:
        self.depth = 1
        if self.trial_filter:
            self.write_batches(self.trial_filter)
        else:
            self.write_loop()
        loop, words = self.lines, 1 if self.trial_filter else "sets.shape[1]"
        self.lines = [_HEADER.format(words=words)]
        arrays = {
            "sets": ["x", "previous", "all_variables", *self.list_arrays(Sort.SET)],
            "tables": self.list_arrays(Sort.TABLE),
            "batch": self.trial_filter.arrays if self.trial_filter else [],
        }
        for array, names in arrays.items():
            self.write(*(f"{name} = {array}[{k}]" for k, name in enumerate(names)))
        numbers = list(enumerate(list_fields(self.trace, Sort.FLAG, Sort.COUNTER)))
        for k, field in numbers:
            as_flag = " != 0" * (self.state[field].sort is Sort.FLAG)
            self.write(f"{self.aliases[field]} = numbers[{k}]{as_flag}")
        self.write(*(f"row{k} = 0" for k in self.watch_indices.values()))
        self.write("trials, mistakes, last_mistake = len(steps), 0, 0")
        self.lines += loop
        self.write(*(f"numbers[{k}] = {self.aliases[field]}" for k, field in numbers))
        self.write("return trials, mistakes, last_mistake\n")
        sizes = {array: len(names) for array, names in arrays.items()}
        return Program(source="\n".join(self.lines), watches=len(self.watch_indices), **sizes)

    def list_arrays(self, sort: Sort) -> list[str]:
        temporaries = (f"temp_{sort}{k}" for k in range(self.temporaries[sort]))
        return [*(self.aliases[field] for field in list_fields(self.trace, sort)), *temporaries]

    def write_loop(self) -> None:
        with self.open_block("for trial in range(len(steps)):"):
            self.write("i = np.int64(steps[trial])", "word_index = min(i, n - 1) >> 6")
            self.write("bit = (i < n) << (i & 63)", "x[word_index] ^= bit")
            self.write_trial()
            self.write("previous[word_index] ^= bit")
            self.write(f"if {self.stop_condition}:", "    trials = trial + 1", "    break")

    def write_batches(self, trial_filter: TrialFilter) -> None:
        """Write the batch loop. A batch ends early if a trial changes an input of the filter."""
        self.write(f"start, size, point, word_index = 0, {MIN_BATCH_SIZE}, x[0], 0")
        with self.open_block(f"while start < len(steps) and not {self.stop_condition}:"):
            self.write(
                "end = min(start + size, len(steps))",
                f"size = min(2 * size, {MAX_BATCH_SIZE})",
                "batch_steps, batch_labels = steps[start:end], labels[start : end + 1]",
                *trial_filter.build_statements(),
            )
            with self.open_block("for trial in range(start, end if any_active else start):"):
                self.write(
                    "if not active[trial - start]:",
                    "    continue",
                    "previous[0], x[0] = points[trial - start], points[trial - start + 1]",
                    "i, bit = np.int64(steps[trial]), x[0] ^ previous[0]",
                )
                self.write_trial()
                inputs = {f for f, e in self.state.items() if e.literal in trial_filter.inputs}
                stale = [f"change == {k}" for k, new in enumerate(self.changes) if inputs & {*new}]
                with self.open_block(f"if {' or '.join([*stale, self.stop_condition])}:"):
                    self.write(f"end, size, point = trial + 1, {MIN_BATCH_SIZE}, x[0]", "break")
            self.write("start = end")
        self.write("trials, x[0] = start, point")

    def write_trial(self) -> None:
        self.write("last_label, label = labels[trial], labels[trial + 1]")
        self.write("is_mistake, change = label != last_label, 0")
        with self.open_block("if bit:"):
            self.write_tree(self.tree)
        self.write("if is_mistake:", "    mistakes, last_mistake = mistakes + 1, trial + 1")
        for index, changes in enumerate(self.changes[1:], start=1):
            with self.open_block(f"if change == {index}:"):
                self.write_changes(changes)

    def write_tree(self, tree: Tree[Ending]) -> None:
        if isinstance(tree, Leaf):
            ending = tree.result
            if ending.changes not in self.changes:
                self.changes.append(ending.changes)
            index = self.changes.index(ending.changes)
            self.write(f"is_mistake, change = {ending.is_mistake}, {index}")
            return
        with self.open_block(f"if {self.emit_condition(tree.condition)}:"):
            self.write_tree(tree.if_true)
        with self.open_block("else:"):
            self.write_tree(tree.if_false)

    def emit_condition(self, test: Expression) -> str:
        self.release_temporaries()
        if self.trial_filter or not is_true_row_test(test):
            return self.emit_scalar(test)
        (satisfied_by,) = test.operands
        ones, zeros = self.emit_terms(satisfied_by)
        point = self.emit_set(satisfied_by.operands[1])
        k = self.watch_indices.setdefault((ones, zeros), len(self.watch_indices))
        positive, negative = f"{ones}[row{k}, w]", "0" if zeros == "None" else f"{zeros}[row{k}, w]"
        self.write(
            "literals = falsified = found = 0",
            "for w in range(words):",
            f"    literals |= {positive} | {negative}",
            f"    falsified |= {positive} & ~{point}[w] | {negative} & {point}[w]",
            "if falsified or not literals:",
            "    found = NO_ROW",
            f"    if needs_search(watches[{k}], {point}):",
            f"        found = find_true_row({ones}, {zeros}, {point}, watches[{k}])",
            f"        row{k} = max(found, 0)",
        )
        return "found != NO_ROW"

    def write_changes(self, changes: Fields) -> None:
        """Write a simultaneous assignment: evaluate all of `changes` before storing any."""
        self.release_temporaries()
        stores = []
        for field, value in changes.items():
            name = self.aliases[field]
            if value.sort is Sort.SET:
                stores += build_word_loop(name, f"{self.emit_set(value, copy=True)}[w]")
            elif value.sort is not Sort.TABLE:
                self.write(f"new_{name} = {self.emit_scalar(value)}")
                stores.append(f"{name} = new_{name}")
            elif _get_base_table(value) == self.state[field]:
                stores += self.build_table_assignment(name, value)
            else:
                copy = self.allocate_temporary(Sort.TABLE)
                self.write(*self.build_table_assignment(copy, value))
                stores.append(f"copy_table({name}, {copy})")
        self.write(*stores)
        for tables, k in self.watch_indices.items():
            if any(self.aliases[field] in tables for field in changes):
                self.write(f"watches[{k}, STATUS, IS_CURRENT] = 0")


def _get_base_table(expression: Expression) -> Expression:
    """Return the table at the start of the chain of row edits `expression`."""
    while expression.operation in (Operation.WITHOUT, Operation.WITHOUT_ROWS, Operation.INCLUDING):
        expression = expression.operands[0]
    return expression


def _simplify_tree(tree: Tree[Ending]) -> Tree[Ending]:
    """Return `tree` without line numbers, and without the branches that then become redundant."""
    if isinstance(tree, Leaf):
        return Leaf(replace(tree.result, line=None))
    if_true, if_false = _simplify_tree(tree.if_true), _simplify_tree(tree.if_false)
    return if_true if if_true == if_false else Branch(tree.condition, if_true, if_false)
