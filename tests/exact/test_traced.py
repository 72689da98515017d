"""Differential tests of the batched, symmetry-reduced search against the learner's source."""

from itertools import permutations
from random import Random

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from support.edits import import_file

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.junta import Junta
from rwverify.concepts.read_once import iter_signed_targets
from rwverify.engines.exact import TooLargeError, analyse, analyse_each, analyse_machine
from rwverify.engines.exact.explicit import build_explicit_chain
from rwverify.engines.exact.symmetry import MAX_SYMMETRIES, build_truth_table, find_symmetries
from rwverify.engines.exact.traced import TracedSearch
from rwverify.engines.state_search import create_state_machine
from rwverify.learners.ro_dnf import RoDnfL
from rwverify.learners.rom_dnf import RomDnfL
from rwverify.points import iter_set_bits
from rwverify.vocabulary.tracing import trace
from rwverify.walks import Walk

GRAMMAR = {
    "S": [
        *("self.set", "x", "previous", "only(i)", "self.table[i]", "nothing()"),
        *("({S} | {S})", "({S} & {S})", "({S} - {S})", "({S} ^ {S})", "{T}[i]"),
        *("{T}.rows_meeting({S})", "{T}.satisfied_by({S})", "{T}.satisfied_by({S}, negated={T})"),
    ],
    "T": [
        *("self.table", "table_of({S})", "{T}.without({S})", "{T}.without({S}, rows={S})"),
        *("{T}.without_rows({S})", "{T}.including({S}, rows={S})"),
    ],
    "F": [
        *("self.flag", "last_label", "self.count <= 0", "self.count == 1", "bool({S})", "i in {S}"),
        *("{S} <= {S}", "{S} == {S}", "{T} <= {T}", "{T} == {T}"),
    ],
}
TEMPLATE = """
from rwverify.vocabulary import learner, nothing, only, table_of

@learner(learns="rom-dnf")
class Generated:
    def __init__(self, variables):
        self.table, self.set, self.flag, self.count = table_of(variables), nothing(), False, -1

    def trial(self, previous, x, i, last_label, teacher):
        if teacher.mistake(({F}) != (i in {S})):
            self.table = {T}
            self.count = self.count + 1 if self.count < 1 else -1
        elif {F}:
            self.set = {S}
            self.flag = not self.flag

    def hypothesis(self):
        return self.table
"""


def expand_template(text, random, depth=3):
    while "{" in text:
        before, _, rest = text.partition("{")
        choices = [choice for choice in GRAMMAR[rest[0]] if depth or "{" not in choice]
        text = before + expand_template(random.choice(choices), random, depth - 1) + rest[2:]
    return text


def iter_mistake_counts(chain):
    """Yield, for each t, the number of walks of t flips whose last trial is a mistake."""
    counts = chain.mistakes.astype(np.int64)
    for _ in range(25):
        yield counts[0]
        counts = counts[chain.successors].sum(axis=1)


small_targets = st.one_of(
    st.sampled_from([*iter_signed_targets(2), *iter_signed_targets(3)]),
    st.sampled_from([0b10010110, 0b11101000, 0b10000001]).map(lambda t: Junta(3, (0, 1, 2), t)),
)


@settings(max_examples=2 * settings().max_examples)
@given(st.integers(0), small_targets, st.integers(0, 3))
def test_batched_chain_matches_stepped_chain_for_random_learners(
    tmp_path_factory, seed, target, start
):
    path = tmp_path_factory.mktemp("generated") / "generated.py"
    path.write_text(expand_template(TEMPLATE, Random(seed)))
    generated = import_file(path).Generated
    options = {"start": start, "walk": Walk.SIMPLE, "is_equivalent": bool, "max_states": 1_500}
    try:
        stepped = build_explicit_chain(create_state_machine(generated, target.n), target, **options)
    except TooLargeError:
        reject()
    batched = TracedSearch(trace(generated), generated(target.n).state, target).build_chain(
        [start], bool
    )
    assert list(iter_mistake_counts(batched)) == list(iter_mistake_counts(stepped))
    assert batched.is_first_mistake == stepped.is_first_mistake


@given(st.sampled_from([RomDnfL, RoDnfL]), small_targets, st.integers(0, 3), st.sampled_from(Walk))
def test_batched_analysis_matches_explicit_state_search(learner, target, start, walk):
    expected = analyse_machine(
        create_state_machine(learner, target.n), target, start=start, walk=walk
    )
    batched = analyse(learner, target, start=start, walk=walk)
    assert batched.expected_mistakes == expected.expected_mistakes
    assert batched.states <= expected.states


def test_permuted_targets_share_one_analysis():
    targets = list(iter_signed_targets(3))
    shared = list(analyse_each(RoDnfL, targets))
    assert len(set(map(id, shared))) < len(targets) / 3
    for target, analysis in zip(targets, shared, strict=True):
        assert analysis.expected_mistakes == analyse(RoDnfL, target).expected_mistakes


@given(st.one_of(st.sampled_from([*iter_signed_targets(4)]), st.integers(0, 2**16 - 1)))
def test_find_symmetries_matches_brute_force(target):
    target = Junta(4, (0, 1, 2, 3), target) if isinstance(target, int) else target
    expected = [
        images
        for images in permutations(range(4))
        if all(
            target(x) == target(sum(1 << images[i] for i in iter_set_bits(x))) for x in range(16)
        )
    ]
    actual = list(map(tuple, find_symmetries(build_truth_table(target)).tolist()))
    assert sorted(actual) == expected
    assert actual[0] == (0, 1, 2, 3)


@pytest.mark.parametrize(
    ("target", "group_order"),
    [
        (Dnf.from_monotone_terms(8, [[0, 1], [2, 3], [4, 5], [6, 7]]), 384),
        (Dnf(12, ()), MAX_SYMMETRIES),
    ],
)
def test_find_symmetries_returns_expected_group_order(target, group_order):
    assert len(find_symmetries(build_truth_table(target))) == group_order
