"""Exact rational analysis of small absorbing Markov chains."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction

lazy from flint import fmpq_mat

from rwverify.probability.numbers import from_flint, to_flint


@dataclass(frozen=True)
class Absorption[State: Hashable]:
    """The expected visits to each state before absorption, and the final state's distribution."""

    visits: dict[State, Fraction]
    distribution: dict[State, Fraction]

    @property
    def steps(self) -> Fraction:
        return sum(self.visits.values(), Fraction())


def absorb[State: Hashable](
    start: State,
    get_transitions: Callable[[State], Iterable[tuple[State, Fraction]]],
    is_absorbing: Callable[[State], bool],
) -> Absorption[State]:
    """Solve the chain that runs from `start` until a step ends in an absorbing state.

    `get_transitions` returns (successor, probability) pairs. The first step is always taken, so
    an absorbing `start` gives the return time. Absorption must have probability 1.
    """
    states, state_indices = [start], {start: 0}
    rows = []
    for state in states:
        rows.append([(successor, p) for successor, p in get_transitions(state) if p])
        for successor, _ in rows[-1]:
            if successor not in state_indices and not is_absorbing(successor):
                state_indices[successor] = len(states)
                states.append(successor)

    # Balance equations: the visits to a state equal its initial mass plus its inflow.
    balance, initial_mass = fmpq_mat(len(states), len(states)), fmpq_mat(len(states), 1)
    initial_mass[0, 0] = 1
    for row_index, row in enumerate(rows):
        balance[row_index, row_index] += 1
        for successor, probability in row:
            if not is_absorbing(successor):
                balance[state_indices[successor], row_index] -= to_flint(probability)
    visits = [from_flint(entry) for entry in balance.solve(initial_mass).entries()]

    distribution: dict[State, Fraction] = defaultdict(Fraction)
    for visit_count, row in zip(visits, rows, strict=True):
        for successor, probability in row:
            if is_absorbing(successor):
                distribution[successor] += visit_count * probability
    return Absorption(dict(zip(states, visits, strict=True)), dict(distribution))
