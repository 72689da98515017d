"""Counts a learner's work in executed lines, so that a budget is the same on every machine."""

import sys
from collections.abc import Iterator
from itertools import islice
from math import inf
from time import process_time
from types import FrameType
from typing import Any

LINES_PER_SECOND = 10_000_000
# Lines miss the work of compiled libraries, so CPU time counts once it is this many times larger.
CLOCK_FACTOR = 5


class WorkLimitError(Exception):
    """A WorkMeter has passed its `max_seconds`."""


class WorkMeter:
    """Traces one trial in every `stride`, and extrapolates to the others."""

    def __init__(self, stride: int = 101, max_seconds: float = inf) -> None:
        self._stride, self._start_time = stride, process_time()
        self._untraced_count, self.line_count = stride - 1, 0
        self._max_seconds = max_seconds

    @property
    def seconds(self) -> float:
        """The nominal time of the trials so far."""
        clock_seconds = (process_time() - self._start_time) / CLOCK_FACTOR
        return max(self.line_count / LINES_PER_SECOND, clock_seconds)

    def measure_trials(self, trials: Iterator[bool]) -> Iterator[bool]:
        while True:
            for is_mistake in islice(trials, self._untraced_count):
                self._untraced_count -= 1
                yield is_mistake
            previous = sys.gettrace()
            sys.settrace(self._count_line)
            try:
                traced = next(trials, None)
            finally:
                sys.settrace(previous)
            if traced is None:
                return
            if self.seconds > self._max_seconds:
                raise WorkLimitError
            self._untraced_count = self._stride - 1
            yield traced

    def _count_line(self, frame: FrameType, event: str, _: object) -> Any:
        self.line_count += self._stride * (event == "line")
        return self._count_line
