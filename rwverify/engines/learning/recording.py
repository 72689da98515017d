"""Training of a learner on a recorded walk."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rwverify.concepts.dnf import Dnf
from rwverify.engines.learning.formulas import to_short_dnf
from rwverify.engines.learning.selection import select_parameters
from rwverify.engines.runs.learner_runner import LearnerRunner
from rwverify.errors import InputError
from rwverify.grid import Labels
from rwverify.online import Learner
from rwverify.points import Bits, format_variable, from_bits, iter_set_bits
from rwverify.runtime.adapter import LearnerAdapter
from rwverify.runtime.commands import open_for_command, run_command
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.learner_sources import LearnerArgument, inspect_live_learner
from rwverify.runtime.live_objects import pickle_by_value, unpickle_by_value
from rwverify.runtime.protocol import TRIAL_TIMEOUT_SECONDS
from rwverify.walks import Steps

_CHUNK_SIZE = 1 << 14


@dataclass(frozen=True)
class Replay:
    """The result of training on a recording. With no target, `hypothesis` is unverified.

    `learner` is ready to predict the label of the next point. Rows count from 0, as in numpy.
    """

    learner: Learner
    trials: int
    mistakes: int
    last_mistaken_row: int | None
    hypothesis: Dnf | None


def learn_from_recording(
    points: ArrayLike,
    labels: ArrayLike,
    *,
    learner: LearnerArgument = "rvl",
    k: int | None = None,
    trial_timeout: float = TRIAL_TIMEOUT_SECONDS,
) -> Replay:
    """Run one trial for each row of `points`, a bit matrix with x1 first, and its label."""
    bits, values = _to_bit_array(points, "points", 2), _to_bit_array(labels, "labels", 1)
    if len(bits) != len(values):
        raise InputError(f"there are {len(bits):,} points but {len(values):,} labels: pair them")
    run_recording = partial(_run_recording, bits[0].tolist(), _compute_steps(bits, values), values)
    if not isinstance(learner, str | PathLike):  # The caller gets an instance of its own class.
        return run_recording(select_parameters(inspect_live_learner(learner), k, None), learner)
    with open_for_command(learner, __name__, trial_timeout) as source:
        command = partial(run_recording, select_parameters(source, k, None))
        if source.is_library_code:
            return command(source.load_factory())
        pickled = run_command(source, partial(_pickle_replay, command), trial_timeout=trial_timeout)
    replay: Replay = unpickle_by_value(pickled)
    return replay


def _run_recording(
    start: Bits, steps: Steps, labels: Labels, parameters: tuple[int, ...], factory: LearnerFactory
) -> Replay:
    adapter = LearnerAdapter.create_instance(factory, len(start), *parameters)
    runner = LearnerRunner(adapter, from_bits(start), bool(labels[0]))
    for first in range(0, len(steps), _CHUNK_SIZE):
        with runner.measure_time():
            runner.run_steps(steps[first:][:_CHUNK_SIZE], labels[first + 1 :][:_CHUNK_SIZE])
    trials, mistakes, last_mistake = runner.counts
    last_row = last_mistake - 1 if mistakes else None
    hypothesis = to_short_dnf(adapter.get_hypothesis())
    return Replay(adapter.learner, trials, mistakes, last_row, hypothesis)


def _pickle_replay(command: Callable[..., Replay], factory: LearnerFactory, *_: object) -> bytes:
    replay = command(factory)
    try:
        return pickle_by_value(replay)
    except Exception as error:
        raise InputError(
            f"the trained learner cannot be pickled ({error}): pass its class instead of its file"
        ) from None


def _to_bit_array(values: ArrayLike, name: str, dimensions: int) -> NDArray[np.bool_]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"the rows of {name} differ in length: make them equal") from error
    if array.ndim != dimensions or not array.size:
        shape = "(trials, n)" if dimensions == 2 else "(trials,)"
        raise InputError(f"{name} has the shape {array.shape}: give {shape}, and not empty")
    bits: NDArray[np.bool_] = array == 1
    if not (is_bit := bits | (array == 0)).all():
        index = np.unravel_index(is_bit.argmin(), array.shape)
        value = array.item(*index)
        raise InputError(f"row {index[0]} of {name} contains {value!r}: give only 0 and 1")
    return bits


def _compute_steps(bits: NDArray[np.bool_], labels: Labels) -> Steps:
    flips = bits[1:] != bits[:-1]
    distances = np.count_nonzero(flips, axis=1)
    if len(jumps := np.flatnonzero(distances > 1)):
        row = int(jumps[0])
        names = [format_variable(i) for i in iter_set_bits(from_bits(flips[row].tolist()))]
        raise InputError(
            f"row {row + 1} of points differs from row {row} in {len(names)} bits "
            f"({', '.join(names[:8])}{', ...' * (len(names) > 8)}), but a walk flips at most one: "
            "restore the missing rows, or end the recording there"
        )
    if len(conflicts := np.flatnonzero((distances == 0) & (labels[1:] != labels[:-1]))):
        row = int(conflicts[0])
        raise InputError(
            f"row {row + 1} repeats the point of row {row} with another label, but these learners "
            "need one label for each point: correct it"
        )
    return np.array(np.where(distances, flips.argmax(axis=1), bits.shape[1]), np.uint32)
