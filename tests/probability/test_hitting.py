from fractions import Fraction

import pytest
import sympy
from rwverify.proofs_numeric.limits.hitting import format_increment
from rwverify.proofs_numeric.limits.tail import compute_crossing_time

from rwverify.probability.absorption import absorb
from rwverify.probability.hitting import (
    crossing_law,
    hitting_times,
    list_distance_transitions,
    next_block_constant_law,
)
from rwverify.probability.mixing import point_probabilities
from rwverify.probability.numbers import to_interval
from rwverify.walks import Walk


def build_cube_transitions(walk, n):
    flips = [1 << i if i < n else 0 for i in range(walk.count_choices(n))]
    return lambda point: [(point ^ flip, Fraction(1, len(flips))) for flip in flips]


def test_hitting_times_match_reference_values():
    crossing_times = [str(hitting_times(Walk.SIMPLE, k)[k]) for k in (1, 2, 3, 4, 5, 6, 9, 18)]
    assert " ".join(crossing_times) == "1 4 10 64/3 128/3 416/5 21248/35 4766040064/17017"
    assert list(map(str, hitting_times(Walk.SIMPLE, 4))) == ["0", "15", "56/3", "61/3", "64/3"]


@pytest.mark.parametrize("walk", Walk)
def test_hitting_times_match_full_cube_chain(walk):
    transitions = build_cube_transitions(walk, 5)
    for d, time in list(enumerate(hitting_times(walk, 5)))[1:]:
        assert absorb((1 << d) - 1, transitions, lambda point: point == 0).steps == time


@pytest.mark.parametrize("walk", Walk)
def test_crossing_law_encloses_iterated_distribution(walk):
    expected = [Fraction(d == 4) for d in range(5)]
    for steps in range(14):
        intervals = crossing_law(walk, 4, steps)
        assert all(
            ball.overlaps(to_interval(p)) for ball, p in zip(intervals, expected, strict=True)
        )
        assert all(ball.rad() < 1e-30 for ball in intervals)
        previous, expected = expected, [expected[0], 0, 0, 0, 0]
        for d in range(1, 5):
            for successor, probability in list_distance_transitions(walk, 4, d):
                expected[successor] += previous[d] * probability


def test_crossing_law_matches_reference_values():
    actual = [float(crossing_law(Walk.LAZY, 9 * n, 32**n)[0]) for n in (1, 2, 3)]
    expected = [0.00886726662924, 0.00171863800280, 0.000116774016843]
    assert actual == pytest.approx(expected, rel=1e-10)


def test_conditional_tails_and_markov_bounds_match_reference_values():
    times = first, _, third = [compute_crossing_time(n) for n in (1, 2, 3)]
    expected = [0.0250113604723, 0.00458489879013, 0.000306340381736]
    assert [float(z.conditional_tail) for z in times] == pytest.approx(expected, rel=1e-10)
    assert float(first.compute_markov_bound(first.mean)) == pytest.approx(-733 / 560)
    conditional_bound = third.compute_markov_bound(third.conditional_mean)
    assert float(conditional_bound) == pytest.approx(0.54, abs=0.005)


@pytest.mark.parametrize("k", [1, 2, 9, 30])
def test_increment_formula_matches_hitting_times(k):
    times = hitting_times(Walk.SIMPLE, k)
    for d in range(k):
        increment = sympy.sympify(format_increment(d), {"k": sympy.Integer(k)}).doit()
        assert increment == times[d + 1] - times[d]


def test_tail_bound_lemmas_hold_for_exact_distributions():
    for steps in (1, 2, 9, 32, 200):
        distribution = point_probabilities(Walk.LAZY, 9, steps)
        assert distribution == sorted(distribution, reverse=True)
    assert all(crossing_law(Walk.LAZY, 9 * n, 32**n)[0] * 16**n < 0.5 for n in range(1, 6))


def test_next_block_constant_law_matches_reference_values():
    distribution = next_block_constant_law(Walk.SIMPLE, 2, 3)
    assert list(map(str, distribution)) == ["192/481", "8/37", "81/481"]
    return_probabilities = [next_block_constant_law(Walk.SIMPLE, n, 9 * n)[0] for n in (1, 2, 3)]
    assert return_probabilities[0] == Fraction(48, 83)
    assert return_probabilities[1:] == pytest.approx([0.272147037261, 0.136083448611], rel=1e-10)


@pytest.mark.parametrize("walk", Walk)
@pytest.mark.parametrize(("blocks", "width"), [(1, 4), (2, 3), (3, 2), (3, 1)])
def test_next_block_constant_law_matches_full_cube_chain(walk, blocks, width):
    mask = (1 << width) - 1

    def is_block_constant(point):
        return all(point >> width * block & mask in (0, mask) for block in range(blocks))

    solved = absorb(0, build_cube_transitions(walk, blocks * width), is_block_constant).distribution
    expected = [solved.get((1 << width * d) - 1, 0) for d in range(blocks + 1)]
    assert next_block_constant_law(walk, blocks, width) == expected
