"""Runs a generated kernel on a running learner, by packing its state into arrays and back."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np

from rwverify.engines.runs.chunks import MistakeCounts
from rwverify.engines.runs.compiled.generator import MAX_BATCH_SIZE, generate_kernel, list_fields
from rwverify.engines.runs.compiled.jit import compile_kernel
from rwverify.engines.runs.compiled.words import WATCH_ROW_COUNT, Words
from rwverify.grid import Labels
from rwverify.vocabulary.expressions import Expression, Sort, iter_paths
from rwverify.vocabulary.harness import RunningLearner
from rwverify.vocabulary.tracing import Trace
from rwverify.vocabulary.values import Table, VariableSet
from rwverify.walks import Steps


class Kernel:
    """A learner's compiled trial. Use `get_kernel`, which caches instances."""

    def __init__(self, trace: Trace, one_word: bool, until: str | None) -> None:
        self._sorts = trace.shape.sorts
        self._sets, self._tables = list_fields(trace, Sort.SET), list_fields(trace, Sort.TABLE)
        self._numbers = list_fields(trace, Sort.FLAG, Sort.COUNTER)
        self._program = generate_kernel(trace, one_word=one_word, until=until)
        self._function = compile_kernel(self._program.source)
        self._max_increment = max(map(_sum_constants, _iter_expressions(trace)), default=0)
        self._packed: dict[str, tuple[Table, Words]] = {}

    def can_run(self, learner: RunningLearner, trials: int) -> bool:
        """Return whether no counter of `learner` can overflow 64 bits within `trials` trials."""
        counters = (abs(vars(learner.state)[field]) for field in self._numbers)
        return max(counters, default=0) + (trials + 1) * self._max_increment < 2**63

    def run_trials(self, learner: RunningLearner, steps: Steps, labels: Labels) -> MistakeCounts:
        """Run one trial for each of `steps`, starting from the learner's last point."""
        assert learner.point is not None and len(steps) == len(labels)
        program, fields = self._program, vars(learner.state)
        n, word_count = learner.n, (learner.n + 63) // 64
        masks = [learner.point, learner.point, (1 << n) - 1, *(fields[f].mask for f in self._sets)]
        sets = _pack_masks(masks, program.sets, word_count)
        tables = np.empty((program.tables, n, word_count), np.int64)
        for k, field in enumerate(self._tables):
            tables[k] = self._pack_table(field, fields[field], (n, word_count))
        numbers = np.array([fields[field] for field in self._numbers], np.int64)
        watches = np.zeros((program.watches, WATCH_ROW_COUNT, n), np.int64)
        batch = np.empty((program.batch, MAX_BATCH_SIZE + 1), np.int64)
        labels = np.concatenate([[learner.label], labels])
        result = self._function(steps, labels, sets, tables, numbers, watches, batch)
        counts = MistakeCounts(*result)

        learner.point, _, _, *learner_sets = _unpack_masks(sets)
        learner.label, learner.line = bool(labels[counts.trials]), None
        fields.update(zip(self._sets, map(VariableSet, learner_sets), strict=False))
        for field, number in zip(self._numbers, numbers.tolist(), strict=True):
            fields[field] = bool(number) if self._sorts[field] is Sort.FLAG else number
        for field, rows in zip(self._tables, tables, strict=False):
            if not np.array_equal(rows, self._packed[field][1]):
                fields[field] = Table(_unpack_masks(rows))
                self._packed[field] = fields[field], rows
        return counts

    def _pack_table(self, field: str, table: Table, shape: tuple[int, ...]) -> Words:
        """Return `table` as packed words, cached between runs because a table rarely changes."""
        cached = self._packed.get(field)
        if not (cached and cached[0] is table and cached[1].shape == shape):
            cached = self._packed[field] = table, _pack_masks(table.masks, *shape)
        return cached[1]


get_kernel = cache(Kernel)


def _pack_masks(masks: Iterable[int], row_count: int, word_count: int) -> Words:
    data = b"".join(mask.to_bytes(8 * word_count, "little") for mask in masks)
    padded = data.ljust(8 * word_count * row_count, b"\0")
    return np.frombuffer(padded, "<i8").astype(np.int64).reshape(row_count, word_count)


def _unpack_masks(rows: Words) -> list[int]:
    data, size = rows.astype("<i8").tobytes(), 8 * rows.shape[1]
    return [int.from_bytes(data[i : i + size], "little") for i in range(0, len(data), size)]


def _iter_expressions(trace: Trace) -> Iterator[Expression]:
    for conditions, ending in iter_paths(trace.trial):
        yield from (test for test, _ in conditions)
        yield from ending.changes.values()


def _sum_constants(expression: Expression) -> int:
    constant = expression.literal if isinstance(expression.literal, int) else 0
    return abs(constant) + sum(map(_sum_constants, expression.operands))
