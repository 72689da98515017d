from collections import Counter
from itertools import islice, pairwise

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test
from rwverify.properties.rom_dnf import cases
from support.edits import import_edited_module
from support.plain_rom_dnf import PlainRomDnf

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.read_once import iter_monotone_targets, iter_signed_targets
from rwverify.engines.induction.proofs import proofs_of
from rwverify.engines.induction.state_machine import walk_machine
from rwverify.engines.state_search import StateSearch, create_state_machine
from rwverify.engines.steering import iter_steered_walk
from rwverify.errors import InputError
from rwverify.learners import rom_dnf
from rwverify.learners.rom_dnf import RomDnfL
from rwverify.online import teach
from rwverify.points import from_text
from rwverify.strategies import juntas, monotone_read_once_dnfs, read_once_dnfs, walks
from rwverify.target_classes.rom_dnf import CLASS, never_grows
from rwverify.walks import Walk, uniform_examples


@given(monotone_read_once_dnfs(max_n=7) | juntas(max_n=5), st.data())
@settings(max_examples=150)
def test_rom_dnf_matches_the_reference_learner_on_any_target(target, data):
    walk = data.draw(walks(target.n))
    learner, reference = RomDnfL(target.n), PlainRomDnf(target.n)
    for trial, expected in zip(
        teach(learner, target, walk), teach(reference, target, walk), strict=True
    ):
        assert trial == expected
        assert {i: set(learner.state.terms[i]) for i in range(target.n)} == reference.sets
        assert learner.state.mode_b == (reference.mode == "B")


def test_invariants_hold_at_every_step():
    predicates = [never_grows, cases.other_mistakes_are_informative, cases.mode_follows_step_8b_iii]
    targets = monotone_read_once_dnfs(max_n=6)
    run_state_machine_as_test(walk_machine(RomDnfL, targets, also=predicates))


def test_state_machine_detects_a_superset_violation(tmp_path):
    faulty = import_edited_module(
        rom_dnf, tmp_path, ("separate(i, previous)", "separate(i, x)")
    ).RomDnfL
    with pytest.raises(AssertionError, match="contains its true term"):
        run_state_machine_as_test(walk_machine(faulty, monotone_read_once_dnfs(max_n=3)))


@pytest.mark.parametrize(("n", "state_count"), [(1, 6), (2, 75), (3, 1204)])
def test_is_identified_means_equivalent_with_no_reachable_mistake(n, state_count):
    visited_count = 0
    for target in iter_monotone_targets(n):
        machine = create_state_machine(RomDnfL, n)
        moves = [move for move in StateSearch(machine, target, range(1 << n)) if move.source]
        unsafe = {move.source for move in moves if move.prediction != move.label}
        while added := {move.source for move in moves if move.destination in unsafe} - unsafe:
            unsafe |= added
        for state in {move.source for move in moves}:
            machine.adapter.restore_state(state.memory)
            learner = machine.adapter.learner
            formula = CLASS.hypothesis(learner.state, n)
            is_equivalent = all(formula(x) == target(x) for x in range(1 << n))
            assert proofs_of(RomDnfL).is_identified(learner, target) == (
                is_equivalent and state not in unsafe
            )
            visited_count += 1
    assert visited_count == state_count


def test_steered_walk_is_valid_and_finds_a_term_of_width_100():
    target = Dnf.from_monotone_terms(128, [range(100), range(100, 103)])
    learner = RomDnfL(128)
    walk = [
        trial.point for trial in teach(learner, target, iter_steered_walk(learner, target, CLASS))
    ]
    assert all((a ^ b).bit_count() <= 1 for a, b in pairwise(walk))
    assert set(CLASS.hypothesis(learner.state, 128).terms) == set(target.terms)
    assert proofs_of(RomDnfL).is_identified(learner, target)


def test_predict_does_not_change_the_state():
    learner = RomDnfL(2)
    learner.update((0, 0), 0)
    before = dict(vars(learner.state))
    assert [learner.predict((0, 1)), learner.predict((0, 1))] == [0, 0]
    assert vars(learner.state) == before
    learner.update((0, 1), 1)
    assert vars(learner.state) != before


def test_predict_rejects_a_non_adjacent_or_wrong_length_point():
    learner = RomDnfL(2)
    learner.update((0, 0), 0)
    with pytest.raises(InputError, match="differ in 2 bits"):
        learner.predict((1, 1))
    with pytest.raises(InputError, match="has 3 bits"):
        learner.predict((0, 0, 0))


@pytest.mark.parametrize(
    ("walk", "hold_probability"), [("uniform", 1 / 5), ("lazy", 1 / 2), ("simple", 0)]
)
def test_walk_matches_its_transition_probabilities(walk, hold_probability):
    points = list(islice(Walk(walk).points(4, seed=1, start=from_text("1010")), 20_001))
    flips = Counter(a ^ b for a, b in pairwise(points))
    assert points[0] == 0b0101
    assert flips.pop(0, 0) / 20_000 == pytest.approx(hold_probability, abs=0.015)
    assert {flip: count / 20_000 for flip, count in flips.items()} == pytest.approx(
        dict.fromkeys([1, 2, 4, 8], (1 - hold_probability) / 4), abs=0.015
    )


def test_uniform_examples_are_independent():
    pairs = Counter(pairwise(islice(uniform_examples(2, seed=1), 16_001)))
    assert len(pairs) == 16
    assert all(850 < count < 1150 for count in pairs.values())


def test_target_enumerators_yield_the_expected_function_counts():
    for list_targets, counts in (
        (iter_monotone_targets, [2, 5, 15, 52]),
        (iter_signed_targets, [3, 13, 71, 457]),
    ):
        tables = [{tuple(map(f, range(1 << n))) for f in list_targets(n)} for n in (1, 2, 3, 4)]
        assert [len(distinct) for distinct in tables] == counts


def test_strategies_shrink_to_the_smallest_case():
    def find_minimal(strategy, condition):
        # Shrinking is local, so the deeper profile's new seeds may end at another minimum.
        return find(strategy, condition, settings=settings(derandomize=True, max_examples=2000))

    assert (
        str(find_minimal(monotone_read_once_dnfs(), lambda target: len(target.terms) > 1))
        == "x1 | x2"
    )
    assert str(find_minimal(read_once_dnfs(), lambda target: not target.is_monotone)) == "~x1"
    assert find_minimal(walks(3), lambda walk: walk[0] == 0 and walk[-1] == 4) == [0, 4]
