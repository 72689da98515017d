"""Differential tests of compiled runs against the learner's interpreted source."""

from functools import cache
from itertools import islice
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.edits import edit_source, import_edited_module, import_file
from support.random_learners import HEADER, generate_learner_source

from rwverify import walks
from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.expression import Expression
from rwverify.concepts.junta import sample_junta
from rwverify.concepts.read_once import apply_negations, sample_monotone_target
from rwverify.engines.runs import Run
from rwverify.engines.runs.chunks import MistakeCounts, compute_labels
from rwverify.engines.sampling import get_sampling_depth
from rwverify.formats import load_target
from rwverify.learners import rom_dnf
from rwverify.learners.ro_dnf import RoDnfL
from rwverify.learners.rvl import Rvl
from rwverify.online import teach
from rwverify.vocabulary.expressions import Operation, iter_paths
from rwverify.vocabulary.tracing import trace
from rwverify.walks import Walk

ONE_WORD, TWO_WORDS = (1, 64), (65, 128)
RANDOM_LEARNERS = range(4 * get_sampling_depth())
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module")
def load_learner(tmp_path_factory):
    @cache
    def import_learner(source, name="Learner"):
        path = tmp_path_factory.mktemp("learner") / "edited.py"
        path.write_text(source)
        return getattr(import_file(path), name)

    return import_learner


def build_size_strategy(bounds):
    return st.sampled_from(bounds) | st.integers(bounds[0], bounds[0] + 9) | st.integers(*bounds)


def assert_same_runs(learner, target, seed, trials=300):
    random = Random(seed)
    walk, start = random.choice(list(Walk)), random.getrandbits(target.n)
    interpreted, compiled = learner(target.n), learner(target.n)
    points = islice(walk.points(target.n, seed=seed, start=start), trials + 1)
    expected = MistakeCounts.from_flags(
        trial.mistake for trial in teach(interpreted, target, points)
    )
    run = Run(compiled, target, walk=walk, seed=seed, start=start, compiled=True)
    assert run.runner.is_compiled
    run.advance(split := random.randrange(trials))
    assert run.advance(trials - split) == expected
    if learner is Rvl:
        assert (compiled.k, compiled.hypothesis()) == (interpreted.k, interpreted.hypothesis())
    else:
        assert vars(compiled.state) == vars(interpreted.state)
        assert (compiled.point, compiled.label) == (interpreted.point, interpreted.label)


def sample_sensitive_target(n, seed):
    """Return a read-once DNF whose label changes often, for any `n`."""
    random = Random(seed)
    terms = sample_monotone_target(n, random).terms
    return Dnf(n, tuple(term for term in terms if term.variables.bit_count() > 1)[:12])


@pytest.mark.parametrize(("learner", "bounds"), [(rom_dnf.RomDnfL, ONE_WORD), (RoDnfL, TWO_WORDS)])
@given(data=st.data(), seed=seeds)
def test_kernel_matches_interpreter_for_built_in_learners(learner, bounds, data, seed):
    target = sample_sensitive_target(data.draw(build_size_strategy(bounds)), seed)
    if learner is RoDnfL:
        target = apply_negations(target, Random(seed).getrandbits(target.n))
    assert_same_runs(learner, target, seed)


def test_watched_literals_match_interpreter_on_long_run():
    target = Dnf.from_monotone_terms(70, [range(k, 70, 23) for k in range(23)])
    assert_same_runs(RoDnfL, apply_negations(target, 0x5A5A5A5A5A5A5A5A5), seed=1, trials=20_000)


@pytest.mark.parametrize(
    ("old", "new", "bounds"),
    [
        ("self.separate(i, previous)", "self.separate(i, x)", ONE_WORD),
        ("self.discard(satisfied)", "self.discard(only(i))", TWO_WORDS),
    ],
)
@given(data=st.data(), seed=seeds)
def test_kernel_matches_interpreter_for_edited_learners(load_learner, old, new, bounds, data, seed):
    target = sample_sensitive_target(data.draw(build_size_strategy(bounds)), seed)
    assert_same_runs(load_learner(edit_source(rom_dnf, (old, new)), "RomDnfL"), target, seed)


@pytest.mark.parametrize("index", RANDOM_LEARNERS)
def test_kernel_matches_interpreter_for_random_learners(load_learner, index):
    smallest, largest = TWO_WORDS if index % 2 else ONE_WORD
    for seed, n in enumerate((smallest, smallest + 2, smallest + 5, largest)):
        target = sample_junta(n, min(n, 9), Random(seed))
        assert_same_runs(load_learner(generate_learner_source(index)), target, seed)


@pytest.mark.parametrize("bounds", [ONE_WORD, TWO_WORDS])
def test_kernel_size_is_linear_in_chained_updates(load_learner, bounds):
    from rwverify.engines.runs.compiled.generator import generate_kernel

    def build_learner(update_count):
        update = "self.s = self.s.without(self.s[i] - x, rows=only(i)).including(x, rows=self.s[i])"
        lines = ["teacher.mistake(self.s[i] <= x)", *[update] * update_count]
        return load_learner(HEADER + "".join(f"        {line}\n" for line in lines))

    short_length, long_length = (
        len(generate_kernel(trace(build_learner(k)), one_word=False).source) for k in (2, 4)
    )
    assert long_length < 2 * short_length
    assert_same_runs(build_learner(3), sample_sensitive_target(bounds[0] + 5, 0), seed=0)


def test_random_learners_cover_every_operation(load_learner):
    expressions = [
        expression
        for index in RANDOM_LEARNERS
        for conditions, leaf in iter_paths(
            trace(load_learner(generate_learner_source(index))).trial
        )
        for expression in (*(test for test, _ in conditions), *leaf.changes.values())
    ]
    for expression in expressions:
        expressions += expression.operands
    assert {expression.operation for expression in expressions} == set(Operation)


@given(n=build_size_strategy(ONE_WORD), k=st.integers(0, 5), seed=seeds)
def test_compiled_rvl_changes_phase_at_same_trials(n, k, seed):
    assert_same_runs(Rvl, sample_junta(n, min(k, n), Random(seed)), seed)


def test_compiled_run_keeps_counter_exact_above_64_bits(load_learner):
    learner = load_learner(
        f"{HEADER}        teacher.mistake(False)\n        self.count += {2**55}\n"
    )
    run = Run(learner(3), Dnf(3, ()), walk=Walk.SIMPLE, compiled=True)
    run.advance(1000)
    assert run.learner.state.count == 1000 * 2**55


def test_untraceable_learner_falls_back_to_interpreter(load_learner):
    learner = load_learner(f"{HEADER}        teacher.mistake(len(x) > 1)\n")
    run = Run(learner(3), Dnf(3, ()), compiled=True)
    assert run.advance(100).mistakes and not run.runner.is_compiled


@pytest.mark.parametrize("choice_count", [1, 2, 17, 20_000, 3 * 2**30])
def test_compiled_steps_match_interpreted_steps(choice_count):
    from rwverify.engines.runs.compiled import stepping

    interpreted, compiled = np.random.PCG64(5), np.random.PCG64(5)
    for word_count in (1, 1000, 7):
        steps = walks.draw_steps(interpreted, choice_count, word_count)
        assert steps.tolist() == stepping.draw_steps(compiled, choice_count, word_count).tolist()


@pytest.mark.parametrize("tabulate", [False, True])
@pytest.mark.parametrize(
    "target",
    [
        Dnf(3, ()),
        Dnf(3, (Term(0),)),
        Dnf(3, (Term(1, 1), Term(2))),
        Dnf(70, (Term(1, 2), Term(1 << 69, 4))),
        Dnf(5, (Term(3), Term(4, 1), Term(8, 6))),
        Expression(2, (1,)),
        load_target("~((x1 ^ ~x2 ^ x1 x5) & (x3 | ~(x4 & 1) | 0)) ^ ~~x6 x2", n=8).concept,
        sample_junta(100, 6, Random(0)),
    ],
)
def test_compiled_labels_match_interpreted_labels(target, tabulate):
    from rwverify.engines.runs.compiled.labelling import build_labeller

    labeller = build_labeller(target, tabulate=tabulate)
    for seed in range(3):
        start = Random(seed).getrandbits(target.n)
        steps = walks.draw_steps(np.random.PCG64(seed), 2 * target.n, 500)
        assert labeller(start, steps).tolist() == compute_labels(target, start, steps).tolist()


def test_kernel_is_regenerated_after_constant_is_reassigned(tmp_path):
    module = import_edited_module(
        rom_dnf,
        tmp_path,
        ("@learner(", "TOGGLES_MODE = True\n\n\n@learner("),
        ("= not self.mode_b", "= TOGGLES_MODE and not self.mode_b"),
    )
    target, results = Dnf.from_monotone_terms(8, ([i] for i in range(8))), set()
    for module.TOGGLES_MODE in (True, False):
        runs = (Run(module.RomDnfL(8), target, compiled=each) for each in (False, True))
        interpreted, compiled = (run.advance(5_000) for run in runs)
        assert compiled == interpreted
        results.add(compiled)
    assert len(results) == 2
