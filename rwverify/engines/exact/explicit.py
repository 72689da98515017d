"""Builds the Markov chain of any state machine by explicit-state search, one trial at a time."""

from array import array
from collections.abc import Callable
from functools import cache
from itertools import cycle
from random import Random
from sys import getsizeof
from typing import Any

import numpy as np

from rwverify.concepts.concept import Concept
from rwverify.engines.exact.chain import Chain, TooLargeError
from rwverify.engines.state_search import State, StateMachine, StateSearch
from rwverify.walks import Walk

MAX_EXPLICIT_STATES = 50_000
MAX_MEMORY_BYTES = 2**30
MAX_PERIOD = 20_000
MAX_GROWTH_BYTES = 8_192
_PROBE_SIZES = {2_000, 8_000, 32_000}
_PROBE_CYCLE_COUNT = 16


def build_explicit_chain(
    machine: StateMachine,
    target: Concept,
    start: int,
    walk: Walk,
    is_equivalent: Callable[[Any], bool],
    max_states: int,
) -> Chain:
    n = target.n
    self_loops = walk.count_choices(n) - n
    transitions = iter(StateSearch(machine, target, [start], repeats=self_loops > 0))
    first = next(transitions)
    indices = {first.destination: 0}
    successors, mistakes = array("i"), bytearray()
    byte_budget = MAX_MEMORY_BYTES
    for _, destination, prediction, label in transitions:
        state_count = len(indices)
        successors.append(indices.setdefault(destination, state_count))
        mistakes.append(prediction != label)
        if len(indices) > state_count:
            if state_count >= max_states:
                raise TooLargeError.from_state_limit(max_states)
            if (byte_budget := byte_budget - getsizeof(destination.memory)) < 0:
                raise TooLargeError("the learner's states fill more than 1 GiB: make them smaller")
            if state_count in _PROBE_SIZES and _has_unbounded_state(machine, target, destination):
                raise TooLargeError(
                    "the learner's state keeps changing on a short cyclic walk, so its chain may "
                    "be infinite: remove any counter, log or random generator"
                )
    steps = [*range(n), *[n] * self_loops]
    states, is_equivalent = list(indices), cache(is_equivalent)
    return Chain(
        successors=np.asarray(successors).reshape(len(states), -1).take(steps, axis=1),
        mistakes=np.asarray(mistakes).reshape(len(states), -1)[:, steps].sum(axis=1, dtype=int),
        is_first_mistake=first.prediction != first.label,
        are_equivalent=lambda ks: np.array([is_equivalent(states[k].memory) for k in ks], bool),
    )


def _has_unbounded_state(machine: StateMachine, target: Concept, state: State) -> bool:
    """Return whether the state keeps changing or growing on a short cyclic walk from `state`."""
    random, trials = Random(0), 0
    for _ in range(_PROBE_CYCLE_COUNT):
        flips = [1 << random.randrange(target.n) for _ in range(2 * target.n)]
        max_bytes, seen = getsizeof(state.memory) + MAX_GROWTH_BYTES, set()
        for index, flip in cycle(enumerate(flips + flips[::-1])):
            if (digest := hash((index, state))) in seen:
                break
            seen.add(digest)
            if len(seen) > MAX_PERIOD or getsizeof(state.memory) > max_bytes:
                return True
            point = state.point ^ flip
            state = State(machine.step(state.memory, point, int(target(point)))[1], point)
        if (trials := trials + len(seen)) > MAX_PERIOD // 10:
            break  # The state has a counter, but a bounded one.
    return False
