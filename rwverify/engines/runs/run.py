"""A learner on a random walk, which is drawn and labelled one chunk at a time."""

from functools import partial
from time import perf_counter
from typing import NamedTuple

import numpy as np

from rwverify.concepts.concept import Concept
from rwverify.engines.runs.chunks import Labeller, MistakeCounts, compute_labels
from rwverify.engines.runs.learner_runner import LearnerRunner
from rwverify.grid import Labels
from rwverify.online import Learner
from rwverify.runtime.adapter import LearnerAdapter
from rwverify.walks import Steps, Walk, draw_steps
lazy from rwverify.engines.runs.compiled import stepping
lazy from rwverify.engines.runs.compiled.jit import is_jit_enabled
lazy from rwverify.engines.runs.compiled.labelling import build_labeller

MIN_CHUNK_SIZE, MAX_CHUNK_SIZE = 4, 1 << 18
_CHUNK_SECONDS = 0.05
_MIN_TRIALS_FOR_TABLE = 1 << 18


class WalkChunk(NamedTuple):
    steps: Steps
    labels: Labels


class Run:
    """The mistake counts of the trials that `online.teach` would run on `walk.points`.

    The constructor runs the first trial, at `start`. The learner is up to date after every call.
    """

    def __init__(
        self,
        learner: Learner | LearnerAdapter,
        target: Concept,
        *,
        walk: Walk = Walk.UNIFORM,
        seed: int = 0,
        start: int = 0,
        compiled: bool | None = None,
    ) -> None:
        adapter = (
            learner if isinstance(learner, LearnerAdapter) else LearnerAdapter(learner, target.n)
        )
        self.learner, self.target = adapter.learner, target
        self.runner = LearnerRunner(adapter, start, bool(target(start)), compiled=compiled)
        self._choice_count, self._bits = walk.count_choices(target.n), np.random.PCG64(seed)
        self._pending_steps: Steps = np.empty(0, np.uint32)
        self._labellers: dict[tuple[bool, bool], Labeller] = {}
        self._chunk_size = MIN_CHUNK_SIZE

    def advance(self, trials: int) -> MistakeCounts:
        """Run `trials` more trials, and return the counts of all so far."""
        end = self.runner.counts.trials + trials
        while self.runner.counts.trials < end:
            self.run_chunk(end - self.runner.counts.trials)
        return self.runner.counts

    def run_chunk(self, max_trials: int) -> WalkChunk:
        """Run at most `max_trials` trials, and about as many as take 50 ms."""
        start_time, is_compiled = perf_counter(), self.runner.is_compiled
        with self.runner.measure_time():
            steps = self._take_steps(min(max_trials, self._chunk_size), is_compiled)
            labels = self._get_labeller(is_compiled)(self.runner.point, steps)
            self.runner.run_steps(steps, labels)
        if perf_counter() - start_time < _CHUNK_SECONDS:
            growth = 8 if is_compiled else 2
            self._chunk_size = min(max(growth * len(steps), self._chunk_size), MAX_CHUNK_SIZE)
        else:
            self._chunk_size = max(len(steps) // 2, 1)
        return WalkChunk(steps, labels)

    def _take_steps(self, max_count: int, is_compiled: bool) -> Steps:
        if not len(self._pending_steps):
            draw = stepping.draw_steps if is_compiled else draw_steps
            self._pending_steps = draw(self._bits, self._choice_count, max(max_count // 2, 256))
        steps, self._pending_steps = np.split(self._pending_steps, [max_count])
        return steps

    def _get_labeller(self, is_compiled: bool) -> Labeller:
        key = is_compiled, self.runner.counts.trials >= _MIN_TRIALS_FOR_TABLE
        if key not in self._labellers:
            self._labellers[key] = select_labeller(self.target, compiled=key[0], tabulate=key[1])
        return self._labellers[key]


def select_labeller(target: Concept, *, compiled: bool, tabulate: bool = False) -> Labeller:
    if compiled and is_jit_enabled() and (labeller := build_labeller(target, tabulate=tabulate)):
        return labeller
    return partial(compute_labels, target)
