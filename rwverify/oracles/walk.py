"""The random walk on [b]^n: each step resamples one random variable, whose index is hidden."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import ceil, log

import numpy as np

from rwverify.grid import GridFunction, Indices, Labels, Points, sample_points
from rwverify.oracles.examples import Examples, Oracle
from rwverify.walks import Steps, Walk

_MAX_BATCH_STEPS = 1 << 18


@dataclass(frozen=True)
class Segment:
    """Consecutive examples of a walk, delta-encoded.

    Step t adds `shifts[t]` to variable `changed[t]`, mod b. A step that changes nothing has shift 0
    and variable 0. Labels are computed on demand, but every step counts against the budget.
    """

    b: int
    start: Points
    changed: Indices
    shifts: Points
    _label_points: Callable[[Points], Labels] = field(repr=False)

    @classmethod
    def from_draws(
        cls, draws: Indices, start: Points, b: int, label: Callable[[Points], Labels]
    ) -> Segment:
        """Decode `draws`, each of which is one of the b * n (variable, shift) pairs."""
        rounds, variables = np.divmod(draws, len(start))
        shifts = ((rounds + 1) % b).astype(np.uint8)
        return cls(b, start, variables * (shifts > 0), shifts, label)

    def get_points(self, times: Indices) -> Points:
        """Return the point after each step count in `times`, which must be non-decreasing."""
        n, count = len(self.start), len(times)
        interval = np.repeat(np.arange(count), np.diff(times, prepend=0))
        cells = interval * n + self.changed[: len(interval)]
        moves = np.bincount(cells, self.shifts[: len(interval)], count * n).astype(np.uint32)
        totals = moves.reshape(count, n).cumsum(axis=0, dtype=np.uint32) + self.start.T
        return np.ascontiguousarray((totals % self.b).astype(np.uint8).T)

    def get_examples(self, times: Indices) -> Examples:
        points = self.get_points(times)
        return Examples(points, self._label_points(points))

    def infer_updated_variables(self, guesses: Indices) -> Indices:
        """Return one variable per step, with the joint distribution of the resampled variables.

        A step that changed nothing resampled a uniform variable, so it uses the uniform `guesses`.
        """
        return np.where(self.shifts > 0, self.changed, guesses)


class RandomWalk(Oracle):
    """The random-walk oracle. For b = 2 it takes the steps of `Walk.LAZY`, from a uniform start."""

    def __init__(self, target: GridFunction, *, seed: int = 0, budget: int | None = None) -> None:
        super().__init__(target, seed=seed, budget=budget)
        self._blocks = Walk.SIMPLE.iter_step_blocks(self.b * self.n, seed=seed)
        self._buffered: Steps = np.empty(0, np.uint32)
        (self._generator,) = self._generator.spawn(1)  # Independent of the step stream.
        self._point = sample_points(self.n, self.b, 1, self._generator)

    def walk(self, steps: int) -> Segment:
        """Advance the walk by `steps` steps, each of which consumes one example."""
        self._consume_budget(steps)
        blocks = [self._buffered]
        while sum(map(len, blocks)) < steps:
            blocks.append(next(self._blocks))
        draws, self._buffered = np.split(np.concatenate(blocks), [steps])
        segment = Segment.from_draws(draws, self._point, self.b, self._label_points)
        self._point = segment.get_points(np.array([steps]))
        return segment

    def independent_examples(self, count: int) -> Examples:
        """Return `count` examples, with every variable resampled between consecutive ones."""
        return self.walk_until_updated(np.full((count, 1), self.n))[0][0]

    def walk_until_updated(self, goals: Indices) -> tuple[list[Examples], Labels]:
        """Walk until g distinct variables are resampled, for each g of `goals` in row-major order.

        Every row must begin with n. Return the examples reached, one batch per column of `goals`,
        and for each row the mask of the variables resampled in its last stage.
        """
        row_count, stages = goals.shape
        steps_per_row = stages * ceil(self.n * (log(self.n) + 0.6))
        points = np.empty((self.n, goals.size), np.uint8)
        resampled = np.zeros((self.n, row_count), dtype=bool)
        done = 0
        while done < row_count:
            planned = min(row_count - done, _MAX_BATCH_STEPS // steps_per_row)
            segment = self.walk((planned + 1) * steps_per_row)
            guesses = self._generator.integers(self.n, size=len(segment.shifts))
            variables = segment.infer_updated_variables(guesses)
            times = _find_stopping_times(variables, goals[done:].ravel().tolist(), steps_per_row)
            # An unfinished row restarts with the same goals, so long stages are not dropped.
            finished = (len(times) - 1) // stages
            reached = np.array(times[1 : finished * stages + 1], dtype=np.intp)
            points[:, done * stages : (done + finished) * stages] = segment.get_points(reached)
            for row, end in enumerate(range(stages, len(times), stages), done):
                resampled[variables[times[end - 1] : times[end]], row] = True
            done += finished
        examples = Examples(points, self._label_points(points))
        return [examples.select_columns(slice(i, None, stages)) for i in range(stages)], resampled


def _find_stopping_times(variables: Indices, goals: Sequence[int], window: int) -> list[int]:
    """Return time 0, then the end time of each stage that reaches its goal within `variables`."""
    order = np.argsort(variables.astype(np.min_scalar_type(variables.max())), kind="stable")
    repeats = variables[order[1:]] == variables[order[:-1]]
    last_seen = np.full(len(variables), -1)
    last_seen[order[1:][repeats]] = order[:-1][repeats]
    times = [0]
    for goal in goals:
        start, horizon = times[-1], 2 * window
        while len(new_times := (last_seen[start : start + horizon] < start).nonzero()[0]) < goal:
            if start + horizon >= len(variables):
                return times
            horizon *= 2
        times.append(start + int(new_times[goal - 1]) + 1 if goal else start)
    return times
