"""The probability of identification and the expected number of mistakes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rwverify.concepts.concept import Concept
from rwverify.engines.exact.absorbing import compute_total_reward
from rwverify.engines.exact.chain import BoolArray, Chain, Quantity, TooLargeError
from rwverify.engines.exact.components import Components
from rwverify.engines.exact.explicit import MAX_EXPLICIT_STATES, build_explicit_chain
from rwverify.engines.state_search import StateMachine
from rwverify.errors import InputError
from rwverify.walks import Walk, check_variable_count

MAX_VARIABLES = 16
MAX_STATES = 100_000_000  # Steps are numbered in 32 bits.


@dataclass(frozen=True)
class Analysis:
    """`expected_mistakes` counts the first trial, and is None when it is infinite."""

    identification_probability: Quantity
    expected_mistakes: Quantity | None
    states: int
    symmetries: int


def analyse_machine(
    machine: StateMachine,
    target: Concept,
    *,
    start: int = 0,
    walk: Walk = Walk.UNIFORM,
    is_equivalent: Callable[[Any], bool] = lambda _: True,
    rational: bool | None = None,
    max_states: int | None = None,
) -> Analysis:
    """Analyse any state machine on `target`. Raise TooLargeError if a size limit is exceeded.

    The target is identified once no walk can cause another mistake and `is_equivalent` is true of
    every reachable memory. Results are fractions if `rational` is true or, by default, if fast.
    """
    check_sizes(target.n, start, max_states)
    limit = MAX_EXPLICIT_STATES if max_states is None else max_states
    chain = build_explicit_chain(machine, target, start, Walk(walk), is_equivalent, limit)
    return analyse_chain(chain, rational=rational)


def check_sizes(n: int, start: int = 0, max_states: int | None = None) -> None:
    if max_states is not None and not 1 <= max_states <= MAX_STATES:
        raise InputError(f"--max-states is {max_states:,}: give a number from 1 to {MAX_STATES:,}")
    if n > MAX_VARIABLES:
        raise TooLargeError(
            f"the target has {n:,} variables, and exact analysis stops at {MAX_VARIABLES}: "
            "sample it with `rwverify learn`"
        )
    check_variable_count(n)
    if not 0 <= start < 1 << n:
        raise InputError(f"the start is {start}: give a point from 0 to {(1 << n) - 1}")


def analyse_chain(chain: Chain, *, rational: bool | None = None) -> Analysis:
    components = Components(chain.successors)
    closed, identified = components.closed, find_identified_states(chain, components)
    if identified.any() and (closed & ~identified).any():
        arrivals = identified[chain.successors].sum(axis=1)
        probability = compute_total_reward(components, arrivals, rational=rational)
    else:
        probability = Quantity.from_fraction(int(identified.any()))
    mistakes = None
    if not chain.mistakes[closed].any():
        mistakes = compute_total_reward(components, chain.mistakes, rational=rational)
        mistakes += chain.is_first_mistake
    return Analysis(probability, mistakes, len(closed), chain.symmetries)


def find_identified_states(chain: Chain, components: Components) -> BoolArray:
    """Mark the states of the closed components that contain no mistake and no wrong hypothesis."""
    correct = components.closed & ~components.mark_components(np.flatnonzero(chain.mistakes))
    candidates = np.flatnonzero(correct)
    return correct & ~components.mark_components(candidates[~chain.are_equivalent(candidates)])


def has_same_labels(hypothesis: Concept, target: Concept) -> bool:
    return all(hypothesis(point) == target(point) for point in range(1 << target.n))
