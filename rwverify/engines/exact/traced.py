"""Builds the Markov chain of a traced learner by vectorised breadth-first search.

A traceable learner cannot refer to a specific variable, so a symmetry of the target maps a state to
an equivalent one, and only one of them is stored. The harness ignores a repeated point, so only
flips matter and all three walks give the same results.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from rwverify.concepts.concept import Concept
from rwverify.engines.exact.batches import Batch, check_magnitude
from rwverify.engines.exact.chain import BoolArray, Chain, IntArray, TooLargeError
from rwverify.engines.exact.state_table import StateTable
from rwverify.engines.exact.symmetry import build_truth_table, find_symmetries
from rwverify.vocabulary.expressions import Expression, Sort, iter_paths
from rwverify.vocabulary.forking import explore
from rwverify.vocabulary.harness import create_record
from rwverify.vocabulary.symbolic import expression_of
from rwverify.vocabulary.tracing import Trace

MAX_TRACED_STATES = 30_000_000
MAX_COUNTER_VALUES = 1_000
_MAX_BATCH_STEPS = 1 << 17


def find_live_fields(trace: Trace) -> dict[str, Sort]:
    """Return the fields that can affect a prediction or the hypothesis, omitting statistics.

    Raises UntraceableError if the hypothesis might refer to a specific variable.
    """
    hypothesis = explore(lambda: _flatten_expressions(trace.shape.stand_in("state").hypothesis()))
    trials, results = list(iter_paths(trace.trial)), list(iter_paths(hypothesis))
    pending = [condition for conditions, _ in (*trials, *results) for condition, _ in conditions]
    pending += [expression for _, expressions in results for expression in expressions]
    read: set[str] = set()
    while pending:
        names = {name for expression in set(pending) for name in expression.collect_inputs()} - read
        read |= names
        changes = (change for _, ending in trials for change in ending.changes.items())
        pending = [value for field, value in changes if f"state.{field}" in names]
    return {field: sort for field, sort in trace.shape.sorts.items() if f"state.{field}" in read}


def _flatten_expressions(value: object) -> list[Expression]:
    if isinstance(value, tuple):
        return [expression for part in value for expression in _flatten_expressions(part)]
    return [] if value is None else [expression_of(value)]


class TracedSearch:
    """Breadth-first search. A chain state is coded as `learner_state_index << n | point`."""

    def __init__(
        self, trace: Trace, initial_state: object, target: Concept, max_states: int | None = None
    ) -> None:
        self.trace, self.initial_fields, self.n = trace, vars(initial_state), target.n
        default = MAX_TRACED_STATES * 8 // max(self.n, 8)  # Memory per state is linear in n.
        self.max_states = default if max_states is None else max_states
        self.labels = build_truth_table(target)
        self.symmetries = find_symmetries(self.labels)
        self.state_table = StateTable(find_live_fields(trace), self.symmetries)
        self._counter_values: dict[str, set[int]] = defaultdict(set)

    def build_chain(self, starts: Sequence[int], is_equivalent: Callable[[Any], bool]) -> Chain:
        """Build the chain, with state 0 at `starts[0]`. `is_equivalent` tests a learner state."""
        buffers = bytearray(), bytearray(), bytearray()  # These grow without a second copy.
        for arrays in self._iter_batches(starts):
            for buffer, array in zip(buffers, arrays, strict=True):
                buffer += array.tobytes()
        codes, successors = (np.frombuffer(buffer, np.int32) for buffer in buffers[:2])
        index_by_code = np.empty(len(self.state_table) << self.n, np.int32)
        index_by_code[codes] = np.arange(len(codes))
        for part in np.array_split(successors, 1 + len(successors) // _MAX_BATCH_STEPS):
            part[:] = index_by_code.take(part)

        def are_equivalent(states: IntArray) -> BoolArray:
            indices, inverse = np.unique(codes[states] >> self.n, return_inverse=True)
            results: BoolArray = np.array([is_equivalent(self.get_state(k)) for k in indices], bool)
            return results[inverse]

        return Chain(
            successors=successors.reshape(-1, self.n),
            mistakes=np.frombuffer(buffers[2], np.uint8),
            is_first_mistake=bool(self.labels[starts[0]]),  # The harness predicts 0 first.
            are_equivalent=are_equivalent,
            symmetries=len(self.symmetries),
        )

    def get_state(self, index: int) -> Any:
        """Return the learner state at `index` as an instance of the learner's class."""
        fields = self.initial_fields | self.state_table.unpack_state(index)
        return create_record(self.trace.shape.record, fields)

    def _iter_batches(self, starts: Sequence[int]) -> Iterator[tuple[IntArray, IntArray, IntArray]]:
        """Yield batches of states, with each state's successors and mistake count."""
        initial = self.state_table.pack_state(self.initial_fields).repeat(len(starts), axis=1)
        frontier = self._encode_states(initial, np.array(starts, np.int32))
        seen = np.zeros(1 << self.n, bool)
        seen[frontier] = True
        while len(frontier):
            discovered = []
            for states in np.array_split(frontier, 1 + len(frontier) * self.n // _MAX_BATCH_STEPS):
                successors, mistakes = self._expand_states(states)
                yield states, successors, mistakes
                if len(seen) < (capacity := len(self.state_table) << self.n):
                    seen = np.pad(seen, (0, capacity))
                new = successors[~seen[successors]]
                seen[new] = True
                discovered.append(new)
            frontier = np.sort(np.concatenate(discovered))
            frontier = frontier[np.diff(frontier, prepend=-1) != 0]

    def _expand_states(self, states: IntArray) -> tuple[IntArray, IntArray]:
        n = self.n
        flipped = np.tile(np.arange(n, dtype=np.int32), len(states))
        sources = states.repeat(n)
        successors = sources ^ 1 << flipped  # Correct if the learner state is unchanged.
        indices, previous, x = sources >> n, sources & (1 << n) - 1, successors & (1 << n) - 1
        step: dict[str, Any] = {"previous": previous, "x": x, "flipped": flipped}
        step |= {"last_label": self.labels.take(previous), "label": self.labels.take(x)}

        def read_input(name: str, cases: IntArray) -> Any:
            role, _, field = name.partition(".")
            if role == "step":
                return step[field].take(cases)
            return self.state_table.read_field(field, indices.take(cases))

        mistakes, changed, new_words = np.zeros(len(x), np.uint8), [], []
        all_cases = Batch(n, read_input, np.arange(len(x)))
        for ending, batch in all_cases.split_by_leaf(self.trace.trial):
            if ending.is_mistake:
                mistakes[batch.cases] = 1
            if fields := ending.changes.keys() & self.state_table.sorts.keys():
                words = self.state_table.get_words(indices.take(batch.cases))
                for field in fields:
                    values = batch[ending.changes[field]]
                    if self.state_table.sorts[field] is Sort.COUNTER:
                        self._check_counter_range(field, values)
                    words[self.state_table.offsets[field]] = values
                changed.append(batch.cases)
                new_words.append(words)
        if changed:
            cases = np.concatenate(changed)
            successors[cases] = self._encode_states(np.hstack(new_words), x.take(cases))
        return successors.reshape(-1, n), mistakes.reshape(-1, n).sum(axis=1, dtype=np.uint8)

    def _check_counter_range(self, counter: str, values: IntArray) -> None:
        check_magnitude(int(np.abs(values).max()))
        self._counter_values[counter].update(np.unique(values).tolist())
        if len(self._counter_values[counter]) > MAX_COUNTER_VALUES:
            raise TooLargeError(
                f"the counter `{counter}` takes more than {MAX_COUNTER_VALUES:,} values, so "
                "the chain may be infinite: cap it at the largest value that the learner tests"
            )

    def _encode_states(self, words: IntArray, points: IntArray) -> IntArray:
        indices, points = self.state_table.intern_states(words, points)
        if len(self.state_table) << self.n > self.max_states:
            raise TooLargeError.from_state_limit(self.max_states)
        return (indices << self.n | points).astype(np.int32)
