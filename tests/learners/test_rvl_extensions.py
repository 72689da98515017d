from fractions import Fraction
from itertools import islice
from math import floor, log
from random import Random

import pytest
from rwverify.properties.rvl.mistake_chain import MistakeChain, list_canonical_functions

from rwverify.concepts.junta import Junta, sample_junta
from rwverify.errors import InputError
from rwverify.juntas import (
    ParityRvl,
    PartialRvl,
    SensitiveRvl,
    compute_influences,
    compute_min_sensitivity,
    observed_pairs,
)
from rwverify.learners.elimination import Elimination
from rwverify.learners.rvl import Rvl
from rwverify.online import teach
from rwverify.walks import Walk

AND_3 = Junta(9, (1, 4, 7), 0b1000_0000)
XOR_3 = Junta(9, (1, 4, 7), 0b1001_0110)


def list_mistakes(learner, target, points, trial_count):
    return [trial.mistake for trial in teach(learner, target, islice(points, trial_count))]


@pytest.mark.parametrize("k", range(6))
def test_influences_match_their_definition(k):
    f = sample_junta(6, k, Random(k))
    counts = [sum(f(x) != f(x ^ 1 << i) for x in range(64)) for i in f.variables]
    assert compute_influences(f) == [Fraction(count, 64) for count in counts]


def test_minimal_sensitivity_ignores_irrelevant_variables():
    assert compute_min_sensitivity(AND_3) == Fraction(1, 4)
    assert compute_min_sensitivity(Junta(2, (0, 1), 0b1010)) == 1


def test_budget_decreases_as_sensitivity_increases():
    assert (
        SensitiveRvl(9, 5, sensitivity=Fraction(1, 16)).compute_budget()
        == Rvl(9, 5).compute_budget()
    )
    assert SensitiveRvl(9, 5, sensitivity=1e-9).compute_budget() == Rvl(9, 5).compute_budget()
    assert ParityRvl(99, 50).compute_budget() == floor(4 * 50**2 * (1 + log(50)) * log(5000))


def test_parity_rvl_learns_when_k_is_an_upper_bound():
    learner = ParityRvl(9, 4)
    mistakes = list_mistakes(learner, XOR_3, Walk.UNIFORM.points(9, seed=0), 4000)
    assert learner.hypothesis() == XOR_3
    assert learner.compute_budget() < sum(mistakes) < learner.compute_budget() + 30


def test_second_learner_replaces_the_lookup_table():
    learner = SensitiveRvl(9, 3, sensitivity=0.25, second_learner=Elimination)
    list_mistakes(learner, AND_3, Walk.UNIFORM.points(9, seed=0), 2000)
    assert learner.hypothesis() == AND_3


@pytest.mark.parametrize("gap", [1, 2, 18])
def test_observed_pairs_yields_successive_points_of_the_walk(gap):
    walk = list(islice(Walk.UNIFORM.points(9, seed=3, start=5), 100))
    observed = list(islice(observed_pairs(9, gap=gap, seed=3, start=5), 6))
    assert observed == [walk[pair * (gap + 1) + t] for pair in range(3) for t in (0, 1)]


def test_partial_rvl_accepts_pairs_and_rvl_rejects_them():
    learner = PartialRvl(9, 3)
    mistakes = list_mistakes(learner, XOR_3, observed_pairs(9, gap=18, seed=0), 600)
    assert learner.hypothesis() == XOR_3
    assert not any(mistakes[300:])
    with pytest.raises(InputError, match="needs a walk"):
        list_mistakes(Rvl(9, 3), XOR_3, observed_pairs(9, gap=18, seed=0), 600)


def test_partial_rvl_excludes_mistakes_between_pairs_from_the_budget():
    learner = PartialRvl(9, 3)
    assert sum(list_mistakes(learner, XOR_3, [0, 0, 0b1011, 0b1011] * 5, 20)) == 9
    assert (learner.phase.state.idle, len(learner.phase.state.found)) == (0, 0)


@pytest.mark.parametrize(
    ("construct", "message"),
    [
        (lambda: SensitiveRvl(4, 2, sensitivity=0), "sensitivity is 0"),
        (lambda: SensitiveRvl(4, 2, sensitivity=4), "sensitivity is 4"),
        (lambda: ParityRvl(5000, 5000), "k is 5000"),
        (lambda: observed_pairs(4, gap=0, seed=0), "gap is 0"),
    ],
)
def test_extensions_reject_invalid_parameters(construct, message):
    with pytest.raises(InputError, match=message):
        construct()


def test_parity_rvl_budget_is_positive_at_the_maximum_k():
    assert ParityRvl(900, 900, delta=1e-12).compute_budget() > 0


def test_list_canonical_functions_returns_one_per_symmetry_class():
    assert [len(list_canonical_functions(k)) for k in (1, 2, 3)] == [1, 2, 10]


@pytest.mark.parametrize(
    ("table", "expected"),
    [(0b1000_0000, "31/36 803/1296 13578631/60466176"), (0b1001_0110, "7/9 41/81 7987/59049")],
)
def test_failure_probabilities_match_reference_values(table, expected):
    chain = MistakeChain(Junta(3, (0, 1, 2), table))
    actual = [float(chain.compute_failure_probabilities(budget)[0]) for budget in (1, 2, 5)]
    assert actual == pytest.approx(
        [Fraction(probability) for probability in expected.split()], abs=1e-13
    )
