"""Tests of the measurements that check the mistake bounds on real phases."""

from fractions import Fraction
from itertools import permutations
from statistics import mean

import pytest
from rwverify.proofs_numeric.rom_dnf.crossing import crossing_time
from rwverify.proofs_numeric.rom_dnf.products import noninformative_bound
from rwverify.properties.ro_dnf.stages import explore_phases
from rwverify.properties.rom_dnf import mistake_bound
from rwverify.properties.support.mistake_bounds import (
    PHASE_CONDITIONS,
    check_mode_alternation,
    check_phase_conditions,
)
from rwverify.properties.support.phase_walks import PhaseWalk, group_symmetric_variables
from rwverify.properties.support.phases import (
    build_discovery_walk,
    find_reachable_phases,
    run_to_phase,
)

from rwverify.concepts.dnf import Dnf
from rwverify.learners.ro_dnf import RoDnfL
from rwverify.learners.rom_dnf import RomDnfL
from rwverify.points import iter_set_bits
from rwverify.probability.crossing import Crossing
from rwverify.verdicts import Verdict

for_both_learners = pytest.mark.parametrize("learner", [RomDnfL, RoDnfL])


def canonicalise_phase(phase):
    def rename_phase(order):
        def rename_term(term):
            return tuple(sum(1 << order[i] for i in iter_set_bits(mask)) for mask in term)

        rows = sorted((new, rename_term(phase.get_row(old))) for old, new in enumerate(order))
        return tuple(sorted(map(rename_term, phase.target.terms))), tuple(rows)

    return min(map(rename_phase, permutations(range(phase.target.n))))


@for_both_learners
def test_find_reachable_phases_matches_the_search_with_walks(learner):
    expected = set(map(canonicalise_phase, explore_phases(learner.definition, 3)))
    assert set(map(canonicalise_phase, find_reachable_phases(learner, 3))) == expected


@for_both_learners
@pytest.mark.parametrize("terms", [[[0, 1], [2, 3]], [[0], [1], [2], [3]], [[0], [1, 2, 3]]])
def test_phase_walk_matches_the_ungrouped_chain(learner, terms):
    n, target = 6, Dnf.from_monotone_terms(6, terms)
    phase = run_to_phase(learner.definition, target, build_discovery_walk(target.terms[:1]))
    assert len(group_symmetric_variables(phase)) <= 3
    steps, walk = phase.informative_steps, PhaseWalk(phase)
    edges = (frozenset((x, x ^ 1 << i)) for x, i in steps if (x ^ 1 << i, i) in steps)
    crossing = Crossing(n, frozenset(edges))
    points = {x for x in range(2**n) if phase.count_mistakes(x, range(n), True).noninformative}

    assert walk.compute_mean_time() == mean(crossing.times)
    mistake_points = walk.find_mistake_points(mode_b=True)
    assert walk.compute_fraction(mistake_points) == Fraction(len(points), 2**n) > 0
    counts = crossing.compute_expected_counts(lambda x, y: x != y and y in points)
    assert walk.compute_mean_visits(mistake_points) == {x: counts[x] for x in walk.orbit_sizes}


@for_both_learners
def test_check_mode_alternation_refutes_the_bound_2a_plus_1(learner):
    assert check_mode_alternation(learner, slack=1).verdict is Verdict.REFUTED


def test_check_phase_conditions_finds_a_violation_at_large_n():
    statement = mistake_bound.PHASE.statement
    stricter = statement.with_changes(given=[*statement.given, "T*p <= 2*n or n <= 32"])
    outcome = check_phase_conditions(stricter, RomDnfL)
    assert outcome.witness["at"]["n"] == "64"


def test_phase_conditions_match_the_conclusions_of_numeric_claims():
    assert crossing_time.statement.conclusion.replace("E(G)", "p") in PHASE_CONDITIONS
    ratio = noninformative_bound.statement.conclusion.replace("Min(N_A, N_B)", "s")
    assert ratio.replace("N", "p") in mistake_bound.PHASE.statement.given
