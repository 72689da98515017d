from fractions import Fraction
from itertools import islice

import pytest
from rwverify.proofs_numeric.mixing.total_variation import compute_step_bound

from rwverify.errors import InputError
from rwverify.probability.coupon import collection_time, harmonic_number, uniform_point_time
from rwverify.probability.mixing import (
    distance_from_uniform,
    distances_from_uniform,
    mixing_time,
    point_probabilities,
    total_variation,
)
from rwverify.probability.numbers import is_less, to_interval
from rwverify.walks import Walk

WALKS = (Walk.UNIFORM, Walk.LAZY, Walk.SIMPLE)


@pytest.mark.parametrize(
    ("n", "steps", "expected"),
    [
        (2, 1, "1/4 1/4 1/2"),
        (2, 2, "1/12 1/8 1/2"),
        (3, 3, "1/8 2/9 1/2"),
        (4, 5, "731/10000 97/512 1/2"),
    ],
)
def test_distance_from_uniform_matches_exact_values(n, steps, expected):
    assert [str(distance_from_uniform(walk, n, steps)) for walk in WALKS] == expected.split()


@pytest.mark.parametrize(
    ("n", "steps", "expected"),
    [
        (10, 16, [0.055119738299, 0.239549301265, 0.5]),
        (20, 35, [0.056254347132, 0.295752592054, 0.5]),
        (100, 205, [0.0668753010019, 0.48072105059, 0.50000020393]),
    ],
)
def test_distance_from_uniform_matches_reference_values_at_large_n(n, steps, expected):
    distances = [float(distance_from_uniform(walk, n, steps)) for walk in WALKS]
    assert distances == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("walk", WALKS)
def test_point_probabilities_match_full_cube_chain(walk):
    n = 4
    expected = [Fraction(point == 0) for point in range(1 << n)]
    for steps, distance in enumerate(islice(distances_from_uniform(walk, n), 8)):
        by_distance = point_probabilities(walk, n, steps)
        assert expected == [by_distance[point.bit_count()] for point in range(1 << n)]
        assert distance == total_variation(expected, [Fraction(1, 1 << n)] * (1 << n))
        flips = [1 << i if i < n else 0 for i in range(walk.count_choices(n))]
        expected = [sum(expected[x ^ flip] for flip in flips) / len(flips) for x in range(1 << n)]


def test_mixing_time_and_step_bound_match_reference_values():
    sizes, epsilon = (2, 5, 10, 20, 50, 100), Fraction(1, 8)
    assert [mixing_time(Walk.UNIFORM, n, epsilon) for n in sizes] == [2, 5, 12, 28, 79, 174]
    assert [compute_step_bound(n, epsilon).ceil() for n in sizes] == [4, 8, 16, 35, 95, 205]
    assert distance_from_uniform(Walk.LAZY, 5, 8) == Fraction(12256, 78125)


def test_coupon_times_match_reference_values():
    sizes = (2, 3, 4, 10)
    assert harmonic_number(0) == 0
    assert [str(collection_time(n)) for n in sizes] == ["3", "11/2", "25/3", "7381/252"]
    assert all(uniform_point_time(Walk.LAZY, n) == collection_time(n) for n in sizes)
    times = [str(uniform_point_time(Walk.UNIFORM, n)) for n in sizes]
    assert times == ["9/4", "11/3", "125/24", "81191/5040"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: mixing_time(Walk.SIMPLE, 3, 0.25), "never mixes"),
        (lambda: mixing_time(Walk.LAZY, 3, 0), "epsilon is 0"),
        (lambda: distances_from_uniform(Walk.LAZY, 0), "n is 0"),
        (lambda: distance_from_uniform(Walk.LAZY, 3, 2.5), "steps is 2.5"),
        (lambda: uniform_point_time(Walk.SIMPLE, 3), "no holding step"),
    ],
)
def test_input_error_names_invalid_argument(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_is_less_rejects_overlapping_intervals():
    third = to_interval(Fraction(1, 3))
    assert is_less(third, to_interval(1))
    assert not is_less(to_interval(1), to_interval(1))
    with pytest.raises(ArithmeticError, match="overlap"):
        is_less(third, third)
