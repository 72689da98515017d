from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rwverify.engines.exact.absorbing import compute_total_reward
from rwverify.engines.exact.analysis import analyse_chain
from rwverify.engines.exact.chain import Chain, TooLargeError
from rwverify.engines.exact.components import Components
from rwverify.probability.absorption import absorb


@st.composite
def draw_chain(draw):
    states, steps = draw(st.integers(3, 14)), draw(st.integers(1, 4))
    row = st.lists(st.integers(0, states - 1), min_size=steps, max_size=steps)
    rows = [draw(row) for _ in range(states - 2)]
    return np.array([*rows, [states - 2] * steps, [states - 1] * steps], np.int32)


def find_reachable(successors, state):
    reached = {state}
    while frontier := set(successors[sorted(reached)].ravel().tolist()) - reached:
        reached |= frontier
    return reached


@given(draw_chain())
def test_blocks_cover_transient_states_in_reverse_topological_order(successors):
    reachable = [find_reachable(successors, state) for state in range(len(successors))]
    closed = {s for s, ends in enumerate(reachable) if all(s in reachable[end] for end in ends)}
    components = Components(successors)
    assert set(np.flatnonzero(components.closed)) == closed
    for size in (1, 3, 100):
        solved = set(closed)
        for block in map(set, components.iter_blocks(size)):
            assert not block & solved
            solved |= block
            assert all(reachable[state] <= solved for state in block)
        assert len(solved) == len(successors)


@given(draw_chain())
def test_rational_and_float_solvers_match_dense_solver(successors):
    states, steps = successors.shape
    components = Components(successors)
    if components.closed[0]:
        assert compute_total_reward(components, np.ones(states, int)).fraction == 0
        return
    dense = absorb(
        0,
        lambda state: [(end, Fraction(1, steps)) for end in successors[state].tolist()],
        components.closed.__getitem__,
    )
    arrivals = (successors == states - 1).sum(axis=1)
    cases = (np.full(states, steps), dense.steps), (arrivals, dense.distribution.get(states - 1, 0))
    for rewards, expected in cases:
        assert compute_total_reward(components, rewards).fraction == expected
        rounded = compute_total_reward(components, rewards, rational=False)
        assert abs(Fraction(rounded.value) - expected) <= rounded.error < 1e-6


def test_float_solver_solves_long_cycle():
    length = 5_000
    successors = np.array([[k + 1] * 2 for k in range(length - 1)] + [[0, length], [length] * 2])
    total = compute_total_reward(Components(successors), np.full(length + 1, 2), rational=False)
    assert abs(total.value - 2 * length) <= total.error < 1e-3


def test_float_solver_rejects_ill_conditioned_chain():
    length = 80  # The chain counts coin flips until this many consecutive heads.
    components = Components(np.array([[k + 1, 0] for k in range(length)] + [[length, length]]))
    rewards = np.full(length + 1, 2)
    assert compute_total_reward(components, rewards).fraction == 2 ** (length + 1) - 2
    with pytest.raises(TooLargeError, match="use --fraction"):
        compute_total_reward(components, rewards, rational=False)


@pytest.mark.parametrize(
    ("last_mistakes", "equivalent_states", "probability", "mistakes"),
    [
        (0, [1, 2], 1, 2),
        (0, [1], Fraction(1, 3), 2),
        (0, [], 0, 2),
        (1, [1, 2], Fraction(1, 3), None),
    ],
)
def test_identification_requires_no_mistakes_and_equivalent_hypothesis(
    last_mistakes, equivalent_states, probability, mistakes
):
    chain = Chain(
        successors=np.array([[1, 2, 2], [1, 1, 1], [2, 2, 2]]),
        mistakes=np.array([3, 0, last_mistakes]),
        is_first_mistake=True,
        are_equivalent=lambda states: np.isin(states, equivalent_states),
    )
    analysis = analyse_chain(chain)
    assert analysis.identification_probability.fraction == probability
    assert (analysis.expected_mistakes and analysis.expected_mistakes.fraction) == mistakes
