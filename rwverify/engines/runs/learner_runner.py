"""Feeds chunks of a labelled walk to a learner, in the fastest way that the learner allows."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from math import inf
from time import process_time
from typing import Any, cast

import numpy as np

from rwverify.engines.induction.validation import find_validated_trace
from rwverify.engines.runs.chunks import MistakeCounts, compute_end_point, iter_points
from rwverify.grid import Labels
from rwverify.runtime.adapter import LearnerAdapter
from rwverify.vocabulary.expressions import iter_paths
from rwverify.vocabulary.harness import RunningLearner, VocabularyLearner
from rwverify.vocabulary.tracing import Trace
from rwverify.walks import Steps
lazy from rwverify.engines.runs.compiled.jit import is_jit_enabled
lazy from rwverify.engines.runs.compiled.kernel import get_kernel

# The CPU seconds that a learner runs as Python before it is compiled: in one run, or in all runs.
JIT_THRESHOLD_SECONDS, TOTAL_JIT_THRESHOLD_SECONDS = 0.5, 5.0
# numba would take too long over a larger tree, and Python cannot indent a deeper one.
MAX_PATH_COUNT, MAX_PATH_LENGTH = 300, 80

_interpreted_seconds: defaultdict[tuple[type, bool], float] = defaultdict(float)


class LearnerRunner:
    """A learner that has seen the first point of a walk, and its mistake counts.

    `compiled` changes only the speed. By default a run starts as Python, and switches to compiled
    code after JIT_THRESHOLD_SECONDS.
    """

    def __init__(
        self, adapter: LearnerAdapter, start: int, label: bool, *, compiled: bool | None = None
    ) -> None:
        self.adapter, self.n, self.point, self.label = adapter, adapter.n, start, label
        self._compiled, self._seconds = compiled, 0.0
        definition = type(adapter.learner.state if adapter.is_traceable else adapter.learner)
        self._kernel_key = definition, self.n <= 64
        self.counts = MistakeCounts.from_flags([adapter.run_trial(start, label) != label])

    @property
    def is_compiled(self) -> bool:
        is_long = _interpreted_seconds[self._kernel_key] > TOTAL_JIT_THRESHOLD_SECONDS
        if not (is_long if self._compiled is None else self._compiled):
            return False
        has_kernel = self.adapter.is_traceable and _find_compilable_trace(self._kernel_key[0])
        return bool(has_kernel or self.adapter.is_rvl) and is_jit_enabled()

    @contextmanager
    def measure_time(self) -> Iterator[None]:
        """Count the block's CPU time towards the switch to compiled code."""
        start = process_time()
        yield
        self._seconds += (seconds := process_time() - start)
        is_long = self._seconds > JIT_THRESHOLD_SECONDS
        _interpreted_seconds[self._kernel_key] += inf if is_long else seconds

    def run_steps(self, steps: Steps, labels: Labels) -> None:
        """Run one trial for each step."""
        if not self.is_compiled:
            self._run_interpreted(steps, labels)
        elif self.adapter.is_rvl:
            self._run_rvl_phases(self.adapter.learner, steps, labels)
        else:
            self._run_kernel(self.adapter.learner, steps, labels)

    def _record_counts(self, counts: MistakeCounts, point: int, labels: Labels) -> None:
        if counts.trials:
            self.counts = self.counts.append_counts(counts)
            self.point, self.label = point, bool(labels[counts.trials - 1])

    def _run_interpreted(self, steps: Steps, labels: Labels) -> None:
        trials = zip(iter_points(self.point, steps, self.n), labels.tolist(), strict=True)
        run_trial = self.adapter.run_trial
        counts = MistakeCounts.from_flags(run_trial(x, label) != label for x, label in trials)
        self._record_counts(counts, compute_end_point(self.point, steps, self.n), labels)

    def _run_kernel(
        self, learner: RunningLearner, steps: Steps, labels: Labels, until: str | None = None
    ) -> None:
        """Stop once the flag `until` is set. Fall back to Python if a counter might overflow."""
        kernel = get_kernel(_find_compilable_trace(type(learner.state)), self.n <= 64, until)
        if kernel.can_run(learner, len(steps)):
            counts = kernel.run_trials(learner, steps, labels)
            self._record_counts(counts, cast(int, learner.point), labels)
        else:
            self._run_interpreted(steps, labels)

    def _run_rvl_phases(self, learner: Any, steps: Steps, labels: Labels) -> None:
        first = self.counts.trials
        while (done := self.counts.trials - first) < len(steps):
            if isinstance(learner.phase, RunningLearner):
                self._run_kernel(learner.phase, steps[done:], labels[done:], until="over")
            else:
                self._run_table(learner.phase, steps[done:], labels[done:], not learner.knows_k)
            learner.change_phase(self.point, self.label)

    def _run_table(self, table: Any, steps: Steps, labels: Labels, can_restart: bool) -> None:
        """Skip each trial with the previous trial's entry and label, since it is no mistake."""
        bits = {i: 1 << i for i in table.variables}
        is_key_variable = np.zeros(self.n + 1, np.bool_)
        is_key_variable[list(bits)] = True
        is_label_change = labels != np.append(self.label, labels[:-1])
        (trials,) = np.nonzero(is_key_variable.take(steps, mode="clip") | is_label_change)
        entry, mistakes, last_mistake = self.point, 0, 0
        columns = (column.tolist() for column in (trials, steps[trials], labels[trials]))
        for trial, step, label in zip(*columns, strict=True):
            entry ^= bits.get(step, 0)
            if table.observe(entry, label) != label:
                mistakes, last_mistake = mistakes + 1, trial + 1
                if can_restart and table.contradicted:
                    steps = steps[:last_mistake]
                    break
        counts = MistakeCounts(len(steps), mistakes, last_mistake)
        self._record_counts(counts, compute_end_point(self.point, steps, self.n), labels)


def _find_compilable_trace(definition: type) -> Trace | None:
    traced = find_validated_trace(VocabularyLearner(definition, learns=""))
    return traced if traced and _is_small(traced) else None


@cache
def _is_small(traced: Trace) -> bool:
    lengths = [len(conditions) for conditions, _ in iter_paths(traced.trial)]
    return len(lengths) <= MAX_PATH_COUNT and max(lengths) <= MAX_PATH_LENGTH
