"""Breadth-first search over the states that a learner can reach on one target."""

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, Protocol

from rwverify.concepts.concept import Concept
from rwverify.runtime.adapter import LearnerAdapter
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.global_state import UncapturableError
from rwverify.walks import Walk

STEP_CACHE_SIZE = 1 << 17
_FIDELITY_TRIALS_PER_VARIABLE = 20


class StateMachine(Protocol):
    """A deterministic learner as a pure function. A memory holds all of its state."""

    @property
    def start(self) -> Hashable: ...

    def step(self, memory: Any, point: int, label: int, /) -> tuple[int, Hashable]:
        """Return the prediction at `point`, and the memory after the trial."""


class LearnerMachine:
    """A learner as a StateMachine, from its present state. Any method may raise UncapturableError.

    `step` changes the adapter's learner and its globals. A step does not depend on the target, so
    a cache of `cache_size` steps serves many targets.
    """

    def __init__(self, adapter: LearnerAdapter, *, cache_size: int = 0) -> None:
        self.adapter, self.start = adapter, adapter.save_state()
        self.step = lru_cache(cache_size)(self._run_step) if cache_size else self._run_step

    def check_fidelity(
        self, factory: LearnerFactory, target: Concept, *parameters: int, walk_count: int
    ) -> None:
        """Raise UncapturableError if copying changes a prediction on `walk_count` random walks."""
        n = target.n
        for seed in range(0 if self.adapter.is_traceable else walk_count):
            points = islice(Walk.UNIFORM.points(n, seed=seed), _FIDELITY_TRIALS_PER_VARIABLE * n)
            trials, memory = [(point, target(point)) for point in points], self.start
            self.adapter.restore_state(memory)
            original = LearnerAdapter.create_instance(factory, n, *parameters)
            predictions = [original.run_trial(*trial) for trial in trials]
            for trial, expected in zip(trials, predictions, strict=True):
                prediction, memory = self.step(memory, *trial)
                if prediction != expected:
                    raise UncapturableError("a copy of its state behaves unlike the original")

    def _run_step(self, memory: Any, point: int, label: int) -> tuple[int, Hashable]:
        self.adapter.restore_state(memory)
        return int(self.adapter.run_trial(point, bool(label))), self.adapter.save_state()


def create_state_machine(
    factory: LearnerFactory, n: int, *parameters: int, cache_size: int = 0
) -> LearnerMachine:
    adapter = LearnerAdapter.create_instance(factory, n, *parameters)
    return LearnerMachine(adapter, cache_size=cache_size)


def compute_state_limit(n: int) -> int:
    """Return the guard's limit on the states of one target. ROM-DNF-L needs a tenth of it."""
    return 50 << 2 * n


class State(NamedTuple):
    """A learner's memory after a trial, and that trial's point."""

    memory: Hashable
    point: int


class Transition(NamedTuple):
    """One trial. `source` is None for the first."""

    source: State | None
    destination: State
    prediction: int
    label: int


@dataclass
class StateSearch:
    """Iterating yields each transition once, nearest to the start first. It may never end."""

    machine: StateMachine
    target: Concept
    starts: Iterable[int]
    repeats: bool = True
    start_memory: Hashable | None = None

    def __post_init__(self) -> None:
        self.parents: dict[State, State | None] = {}
        self._latest: tuple[State | None, int] = None, 0

    def __iter__(self) -> Iterator[Transition]:
        labels: dict[int, int] = {}
        flips = [1 << i for i in range(self.target.n)] + [0] * self.repeats
        pending: deque[State | None] = deque([None])
        start = self.machine.start if self.start_memory is None else self.start_memory
        while pending:
            source = pending.popleft()
            memory = start if source is None else source.memory
            for point in self.starts if source is None else [source.point ^ bit for bit in flips]:
                if point not in labels:
                    labels[point] = int(self.target(point))
                self._latest = source, point
                prediction, after = self.machine.step(memory, point, labels[point])
                destination = State(after, point)
                if destination not in self.parents:
                    self.parents[destination] = source
                    pending.append(destination)
                yield Transition(source, destination, prediction, labels[point])

    def build_walk_to(self, state: State | None) -> list[int]:
        """Return the points of a shortest walk to `state`, which must have been found."""
        walk = []
        while state is not None:
            walk.append(state.point)
            state = self.parents[state]
        return walk[::-1]

    def find_cycle(self, source: State, point: int) -> tuple[int, ...] | None:
        """Return a shortest walk from `source` through `point` back to `source`, or None."""
        search = replace(self, starts=[point], start_memory=source.memory)
        if any(transition.destination == source for transition in search):
            return tuple(search.build_walk_to(source))
        return None

    def build_latest_walk(self) -> list[int]:
        """Return a shortest walk that ends with the latest trial, even if that trial raised."""
        source, point = self._latest
        return [*self.build_walk_to(source), point]
