from random import Random

import numpy as np
import pytest

from rwverify.concepts.batched import BatchedFormula
from rwverify.concepts.keyed import KeyedFunction
from rwverify.concepts.top import Top, WeightedParity, sample_top
from rwverify.concepts.ubox import hidden_sum, sample_ubox
from rwverify.formats import load_target
from rwverify.fourier import compute_degrees, spectrum
from rwverify.grid import iter_dot_products, list_points, sample_points, sign_table, to_indices
from rwverify.points import from_bits


def sample_batch(n, b=2):
    return sample_points(n, b, 203, np.random.default_rng(n))


def evaluate_pointwise(concept, points):
    return [concept(from_bits(point)) for point in points.T.tolist()]


@pytest.mark.parametrize(("n", "b"), [(0, 2), (8, 2), (9, 2), (5, 3), (2, 16), (3, 16)])
def test_grid_indices_enumerate_all_points_in_order(n, b):
    assert to_indices(list_points(n, b), b, range(n)).tolist() == list(range(b**n))


@pytest.mark.parametrize("b", [2, 3, 16])
def test_inner_products_do_not_overflow(b):
    points, frequencies = sample_batch(700, b), [(0,) * 700, (b - 1,) * 700, (0, 1) * 350]
    assert np.array_equal(
        list(iter_dot_products(frequencies, points, b)), np.array(frequencies) @ points % b
    )


@pytest.mark.parametrize("weight", [1, 9, 40, 10**4, 10**9])
@pytest.mark.parametrize("n", [3, 64, 130])
def test_top_batch_labels_match_pointwise_labels(n, weight):
    top = sample_top(n, Random(n), parity_count=6, max_weight=weight)
    assert top.total_weight % 2 == 1
    assert top.labels(sample_batch(n)).tolist() == evaluate_pointwise(top, sample_batch(n))


@pytest.mark.parametrize("weights", [(1, 1), (127, 0), (-127, -1), (64, 64), (0, 0), (-3, 3)])
def test_top_labels_zero_sum_as_false(weights):
    top = Top(2, tuple(map(WeightedParity, weights, (1, 2), strict=True)))
    sums = [weights[0] * first + weights[1] * second for second in (1, -1) for first in (1, -1)]
    assert top.labels(list_points(2, 2)).tolist() == [total > 0 for total in sums]


@pytest.mark.parametrize("b", [2, 3, 5])
def test_ubox_labels_match_union_of_rectangles(b):
    ubox, points = sample_ubox(70, b, Random(b), rectangle_count=3, width=2), sample_batch(70, b)
    assert ubox.labels(points).tolist() == [
        any(all(low <= x[i] <= high for i, low, high in sides) for sides in ubox.rectangles)
        for x in points.T
    ]


@pytest.mark.parametrize("b", [2, 3, 4])
def test_hidden_sum_has_no_low_degree_coefficient(b):
    coefficients = spectrum(sign_table(hidden_sum(4, b, [0, 1, 3])), b)
    assert set(compute_degrees(4, b)[np.abs(coefficients) > 1e-9]) - {0} == {3}


@pytest.mark.parametrize("text", ["0", "1", "x1 ~x2 | x70", "~(x1 ^ x2 ^ x5) & (x3 | ~x4 | 0)"])
def test_formula_batch_labels_match_pointwise_labels(text):
    concept = load_target(text).concept
    points = sample_batch(concept.n)
    assert BatchedFormula(concept).labels(points).tolist() == evaluate_pointwise(concept, points)


def test_keyed_functions_are_uncorrelated_for_adjacent_keys():
    tables = [sign_table(KeyedFunction(10, key)) for key in (0, 1)]
    assert abs((tables[0] * tables[1]).mean()) < 0.15
    assert np.abs(spectrum(tables[0])).max() < 0.15
