"""A run on the steered walk, which is generated one chunk at a time."""

from itertools import islice, pairwise

import numpy as np

from rwverify.concepts.structure import Structure
from rwverify.engines.runs.learner_runner import LearnerRunner
from rwverify.engines.runs.run import WalkChunk
from rwverify.engines.steering import iter_steered_walk
from rwverify.errors import InputError
from rwverify.runtime.adapter import LearnerAdapter
from rwverify.runtime.discovery import LearnerFactory
from rwverify.target_classes import get_target_class
from rwverify.vocabulary.harness import VocabularyLearner

_CHUNK_SIZE = 256


class SteeredRun:
    """The walk reads a second instance's state, so `adapter` follows it like any other walk."""

    def __init__(
        self, factory: LearnerFactory, adapter: LearnerAdapter, structure: Structure
    ) -> None:
        if not (target := structure.read_once):
            raise InputError(
                "only a read-once DNF has a steered walk, and this target is none, because "
                f"{structure.why_not_read_once}: leave out --walk"
            )
        if not isinstance(factory, VocabularyLearner):
            raise InputError(
                "the steered walk reads the rows of a vocabulary learner, and this learner is "
                "none: use --learner ro-dnf, or leave out --walk"
            )
        self._target, self._guide = target, LearnerAdapter.create_instance(factory, target.n)
        target_class = get_target_class(factory.learns)
        self._points = iter_steered_walk(self._guide.learner, target, target_class)
        start = next(self._points)
        self._guide.run_trial(start, target(start))
        self.runner = LearnerRunner(adapter, start, target(start))

    def run_chunk(self, max_trials: int) -> WalkChunk:
        """Run at most `max_trials` trials, and none once the walk has ended."""
        points, labels = [self.runner.point], []
        for point in islice(self._points, min(max_trials, _CHUNK_SIZE)):
            points.append(point)
            labels.append(self._target(point))
            self._guide.run_trial(point, labels[-1])
        steps = [
            (old ^ new).bit_length() - 1 if old != new else self._target.n
            for old, new in pairwise(points)
        ]
        chunk = WalkChunk(np.array(steps, np.uint32), np.array(labels, np.bool_))
        with self.runner.measure_time():
            self.runner.run_steps(*chunk)
        return chunk
