from random import Random

import pytest
from hypothesis import given
from support.formulas import build_formula_strategy, compute_truth_table, draw_dnf

from rwverify import learn
from rwverify.concepts.compression import MIN_TERM_COUNT, compress_dnf
from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.expression import Expression
from rwverify.concepts.junta import Junta, iter_juntas, sample_junta
from rwverify.concepts.read_once import iter_signed_targets
from rwverify.engines import equivalence
from rwverify.engines.equivalence import equivalent
from rwverify.engines.structure import structure_of
from rwverify.errors import UndecidedError
from rwverify.formats import load_target
from rwverify.points import from_text
from rwverify.verdicts import Verdict

READ_ONCE = {tuple(compute_truth_table(target, 4)): target for target in iter_signed_targets(4)}
CONCEPTS = draw_dnf(4) | build_formula_strategy(4).map(lambda text: load_target(text, n=4).concept)
PAIRS = Dnf.from_monotone_terms(130, [(i, i + 65) for i in range(65)])


def assert_agrees_with_brute_force(concept):
    structure = structure_of(concept)
    expected = READ_ONCE.get(tuple(compute_truth_table(concept, 4)))
    assert structure.relevant == Junta.from_function(4, range(4), concept).relevant
    assert (structure.read_once and set(structure.read_once.terms)) == (
        expected and set(expected.terms)
    )
    assert (structure.why_not_read_once is None) == (expected is not None)
    assert (structure.why_not_read_once_monotone is None) == bool(expected and expected.is_monotone)


def test_structure_matches_brute_force_on_all_3_variable_functions():
    for junta in iter_juntas(3, 3):
        assert_agrees_with_brute_force(junta)


@given(CONCEPTS)
def test_structure_matches_brute_force_on_random_formulas(concept):
    assert_agrees_with_brute_force(concept)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("x1 | ~x1", "it is the constant 1"),
        ("x1 x2 | ~x1 x3", "raising x1 turns it on at some points and off at others"),
        ("x1 (x2 | ~x3)", "it needs both of the terms x1 x2 and x1 ~x3, which share x1"),
        ("x1 | ~x1 ~x2", "it needs the negated variable ~x2"),
    ],
)
def test_structure_reports_why_not_read_once_monotone(text, reason):
    assert structure_of(load_target(text).concept).why_not_read_once_monotone.startswith(reason)


def test_structure_removes_redundant_term_with_130_variables():
    redundant = Dnf(131, (Term(1 | 1 << 65, 1 << 130), *PAIRS.terms))
    assert structure_of(redundant).read_once == Dnf(131, PAIRS.terms)
    assert structure_of(Dnf(130, (*PAIRS.terms, Term(0b11)))).read_once is None


def test_structure_of_large_random_dnf_makes_no_solver_call(monkeypatch):
    random = Random(0)
    terms = [random.sample(range(200), 10) for _ in range(2_000)]
    masks = [(sum(1 << i for i in term[:5]), sum(1 << i for i in term[5:])) for term in terms]
    monkeypatch.setattr(equivalence, "decide_formulas", None)
    structure = structure_of(Dnf(200, tuple(Term(*pair) for pair in masks)))
    assert structure.relevant.bit_count() == 200
    assert "on at some points and off at others" in structure.why_not_read_once


@given(draw_dnf(5).filter(lambda dnf: dnf.terms))
def test_long_dnf_converts_to_table_of_relevant_variables(dnf):
    junta = compress_dnf(Dnf(5, dnf.terms * MIN_TERM_COUNT))
    assert compute_truth_table(junta, 5) == compute_truth_table(dnf, 5)
    relevant = Junta.from_function(5, range(5), dnf).relevant
    assert equivalence.get_occurring_variables(junta) == relevant


def test_learn_identifies_read_once_dnf_from_minterms():
    target = load_target("x1 x2 x3 | x4 x9 ~x6 | x7 x8 x15", n=15).concept
    learned = learn(Junta.from_function(15, range(15), target).to_dnf())
    assert learned.identified and set(learned.hypothesis.terms) == set(target.terms)


def test_dnf_smaller_than_its_decision_diagram_is_encoded_directly():
    random = Random(0)
    dnf = Dnf.from_monotone_terms(20, [random.sample(range(20), 7) for _ in range(MIN_TERM_COUNT)])
    assert "needs both of the terms" in structure_of(dnf).why_not_read_once


def test_structure_of_wide_expression_uses_under_100_evaluations(monkeypatch):
    disjunction = " | ".join(f"x{i}" for i in range(1, 501))
    concept, fold, folds = load_target(f"~({disjunction})").concept, Expression.fold, []
    monkeypatch.setattr(Expression, "fold", lambda *parts: folds.append(1) or fold(*parts))
    assert structure_of(concept).read_once.terms == (Term(0, (1 << 500) - 1),)
    assert len(folds) < 100


@given(CONCEPTS, CONCEPTS)
def test_equivalence_agrees_with_truth_tables(first, second):
    outcome = equivalent(first, second)
    if compute_truth_table(first, 4) == compute_truth_table(second, 4):
        assert outcome.verdict is Verdict.PROVED
    else:
        point = from_text(outcome.witness["point"])
        assert outcome.witness["first"] == first(point) != second(point)


def test_equivalent_finds_single_differing_point():
    all_zero_term = Term(0, (1 << 130) - 1)
    assert equivalent(PAIRS, Dnf(130, (*PAIRS.terms, all_zero_term))).witness["point"] == "0" * 130


def test_equivalent_proves_junta_equal_to_its_dnf():
    junta = sample_junta(1024, 8, Random(0))
    assert equivalent(junta, junta.to_dnf()).verdict is Verdict.PROVED


def test_exhausted_rlimit_gives_unknown_or_undecided_error(monkeypatch):
    monkeypatch.setattr(equivalence, "_RLIMIT", 1)
    junta = sample_junta(8, 8, Random(0))
    assert equivalent(junta, junta.to_dnf()).verdict is Verdict.UNKNOWN
    with pytest.raises(UndecidedError):
        structure_of(junta)
