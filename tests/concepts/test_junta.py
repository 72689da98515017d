from random import Random

import pytest

from rwverify.concepts.junta import Junta, iter_juntas, sample_junta


@pytest.mark.parametrize(("n", "k", "count"), [(3, 0, 2), (3, 1, 8), (3, 2, 38), (3, 5, 256)])
def test_iter_juntas_yields_each_function_once(n, k, count):
    tables = [tuple(map(junta, range(1 << n))) for junta in iter_juntas(n, k)]
    assert len(tables) == len(set(tables)) == count


def test_relevant_excludes_unused_table_variables():
    assert Junta(5, (1, 4), 0b1100).relevant == 0b10000


@pytest.mark.parametrize("seed", range(10))
def test_junta_round_trips_through_dnf(seed):
    junta = sample_junta(5, 3, Random(seed))
    assert Junta.from_function(5, junta.variables, junta.to_dnf()) == junta
