from random import Random

import numpy as np
import pytest
from scipy.linalg import hadamard

from rwverify.concepts.top import Top, sample_top
from rwverify.errors import InputError
from rwverify.fourier import (
    compute_degrees,
    from_spectrum,
    influences,
    noise_operator,
    spectrum,
    walsh_hadamard,
)
from rwverify.grid import list_points, sign_table, to_indices
from rwverify.oracles.noise import enumerate_pairs

GRIDS = [(1, 2), (4, 2), (7, 2), (1, 3), (4, 3), (3, 4), (2, 6)]


def generate_table(size):
    return np.random.default_rng(size).normal(size=size)


@pytest.mark.parametrize("n", range(11))
def test_walsh_hadamard_matches_matrix_product_and_preserves_input(n):
    table = generate_table(1 << n)
    result = walsh_hadamard(table)
    assert np.array_equal(table, generate_table(1 << n))
    assert np.allclose(result, hadamard(1 << n) @ table)
    assert not np.shares_memory(result, table)


@pytest.mark.parametrize("n", [14, 15, 16, 19])
def test_spectrum_recovers_parity_weights_of_large_table(n):
    points = np.arange(1 << n)
    weights = {5: 3, (1 << n) - 2: -2, 1 << (n - 1): 7}
    table = sum(w * np.where(np.bitwise_count(points & a) & 1, -1, 1) for a, w in weights.items())
    coefficients = spectrum(table)
    assert {a: coefficients[a] for a in np.flatnonzero(coefficients)} == weights


@pytest.mark.parametrize("max_value", [1, (1 << 22) - 1, (1 << 24) + 1, (1 << 40) + 1])
def test_walsh_hadamard_sums_integers_exactly(max_value):
    table = np.array([max_value, max_value - 1, 0, -max_value])
    assert walsh_hadamard(table).tolist() == (hadamard(4) @ table).tolist()


@pytest.mark.parametrize(("n", "b"), GRIDS)
def test_spectrum_matches_definition(n, b):
    points = list_points(n, b).astype(int)
    for table in (generate_table(b**n), generate_table(b**n) * (1 + 2j) + 1j):
        expected = np.exp(-2j * np.pi * (points.T @ points) / b) @ table / b**n
        assert np.allclose(spectrum(table, b), expected)
        assert np.allclose(from_spectrum(expected, b), table)


@pytest.mark.parametrize(("n", "b"), [*GRIDS, (12, 2), (8, 3)])
def test_influences_match_definition(n, b):
    table = generate_table(b**n) > 0.5
    cube = table.reshape((b,) * n).T
    expected = [
        np.mean([cube != np.roll(cube, shift, axis) for shift in range(1, b)]) for axis in range(n)
    ]
    assert np.allclose(influences(table, b), expected)


def test_total_influence_equals_mean_degree():
    table = sign_table(sample_top(9, Random(0), parity_count=5))
    assert influences(table).sum() == pytest.approx(compute_degrees(9) @ spectrum(table) ** 2)


def test_table_index_has_x1_as_least_significant_digit():
    assert influences(sign_table(Top.parity(3, 0b001))).tolist() == [1, 0, 0]
    assert spectrum(sign_table(Top.parity(3, 0b011)))[0b011] == 1


def test_noise_operator_equals_conditional_mean():
    (x, y, _), probabilities = enumerate_pairs(Top(3, ()), rho=0.3)
    table, (start, end) = generate_table(8), (to_indices(z.points, 2, range(3)) for z in (x, y))
    expected = 8 * np.bincount(start, probabilities * table[end])
    assert np.allclose(noise_operator(table, 0.3), expected)


@pytest.mark.parametrize(("table", "b"), [([], 2), ([1, 2, 3], 2), ([[1, 2]] * 2, 2), ([1], 1)])
def test_spectrum_rejects_invalid_shape_or_base(table, b):
    with pytest.raises(InputError):
        spectrum(table, b)
