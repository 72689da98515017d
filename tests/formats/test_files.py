import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.formulas import (
    build_formula_strategy,
    compute_python_truth_table,
    compute_truth_table,
    draw_dnf,
)

from rwverify.errors import InputError
from rwverify.formats import load_target
from rwverify.points import iter_set_bits

PLA = ".i 3\n.o 2\n.ilb a b c\n.ob f g\n.p 3\n11- 10\n--0 11\n000 01\n.e\n"
DNF = "c two terms\np dnf 3 2\n1 2 0\n-3 0\n"
BNET = "targets, factors\na, a\nb, !(a | c)\nf, a & b | !c\n"
SAMPLES = {
    ".pla": (PLA, "f", "a b | ~c"),
    ".dnf": (DNF, None, "x1 x2 | ~x3"),
    ".bnet": (BNET, "f", "a b | ~c"),
}


@pytest.fixture(scope="module")
def load_text(tmp_path_factory):
    directory = tmp_path_factory.mktemp("targets")

    def write_and_load_target(suffix, text, output=None, **options):
        path = directory / f"t{suffix}"
        path.write_bytes(text.encode())
        return load_target(path, output=output, **options)

    return write_and_load_target


@pytest.mark.parametrize("suffix", SAMPLES)
@pytest.mark.parametrize(
    "reformat",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace(" ", "\t ").replace("\n", " # é\n\n  "),
        lambda text: text.rstrip(),
    ],
)
def test_load_target_ignores_bom_line_endings_and_whitespace(load_text, suffix, reformat):
    text, output, formula = SAMPLES[suffix]
    assert str(load_text(suffix.upper(), reformat(text), output)) == formula


@pytest.mark.parametrize(
    ("suffix", "text", "output", "formula"),
    [
        (".pla", PLA, "1", "~c | ~a ~b ~c"),
        (".pla", PLA.upper(), "f", "A B | ~C"),
        (".pla", PLA + "anything after the end", "f", "a b | ~c"),
        (".pla", ".i 3\n.o 2\n4\n20|1-\n111\n3-\n", "0", "x1 ~x3"),
        (".pla", ".i 1\n.o 2\n.ob 1 0\n1 10\n", "1", "x1"),
        (".pla", ".i 2\n.o 1\n.type f\n.phase 0\n11 1\n00 -\n", None, "x1 x2"),
        (".pla", ".i 2\n.o 1\n.type fr\n11 1\n0- 0\n-0 0\n11 -\n", None, "x1 x2"),
        (".pla", ".i 2\n.o 1\n", None, "0"),
        (".dnf", "P CNF 4 3\n1\n-2 0 3 0\n0\n", None, "x1 ~x2 | x3 | 1"),
        (".bnet", "targets, factors# header\nf, (a | b)# rule\n", None, "a | b"),
        (".bnet", "4E.b, TRUE", None, "1"),
        (".bnet", "Erk, erk\nerk, Erk & (erk | in)\n", "erk", "Erk & (erk | in)"),
    ],
)
def test_load_target_accepts_syntax_variants(load_text, suffix, text, output, formula):
    assert str(load_text(suffix, text, output)) == formula


@pytest.mark.parametrize(
    ("declaration", "names"),
    [
        ("RD OE#", ("RD", "OE#")),
        ("OE# OE", ("OE#", "OE")),
        ("bus#1 bus#2", ("bus#1", "bus#2")),
        ("RD OE# # active low", ("RD", "OE#")),
        ("RD OE #active low", ("RD", "OE")),
        ("RD #OE", ("RD", "#OE")),
        ("#RD #OE\t# active low", ("#RD", "#OE")),
    ],
)
def test_pla_names_keep_hash_characters(load_text, declaration, names):
    text = f".i 2# inputs\n.o 2\n.ilb {declaration}\n.ob {declaration}\n11 10# row\n0- 01 # row\n"
    assert str(load_text(".pla", text, names[0])) == " ".join(names)
    assert str(load_text(".pla", text, names[1])) == f"~{names[0]}"


def test_learn_and_exact_print_pla_names_with_hash_characters(rwverify, tmp_path):
    (tmp_path / "t.pla").write_text(".i 3\n.o 2\n.ilb #RD OE# OE\n.ob en en#\n110 01\n")
    target, formula = ("t.pla", "--output", "en#"), "#RD OE# ~OE"
    for command in ("learn", "exact"):
        assert formula in rwverify(command, *target).stdout
    learned = json.loads(rwverify("learn", *target, "--json").stdout)
    assert (learned["hypothesis"], learned["terms"]) == (formula, [formula.split()])
    assert learned["relevant"] == ["#RD", "OE#", "OE"]
    assert "~OE" in json.loads(rwverify("exact", *target, "--json").stdout)["why_outside"]


def test_bnet_orders_inputs_after_rules_and_pads_with_unused_names(load_text):
    assert load_text(".bnet", "b, x4 & a\na, b\n", "a", n=5).names == ("b", "a", "x4", "x5", "x6")


@pytest.mark.parametrize(
    ("suffix", "text", "output", "message"),
    [
        (".pla", PLA, None, "2 outputs: choose with --output from f, g"),
        (".pla", PLA, "2", "no output '2'"),
        (".pla", "", None, "no .i line"),
        (".pla", ".i 100000000000\n.o 1\n", None, "line 1: .* from 1 to 10,000"),
        (".pla", ".i two\n.o 1\n", None, "line 1: .* 'two': expected an integer"),
        (".pla", ".i 1\n.o 0\n", None, "line 2: .* '0': expected an integer from 1"),
        (".pla", ".i 2\n.i 3\n", None, "line 2: .i was already given"),
        (".pla", ".mv 3 2 4\n", None, "line 1: '.mv' is unsupported"),
        (".pla", ".i 2\n.o 1\n.type r\n", None, "line 3: type 'r'"),
        (".pla", ".i 2\n.o 1\n.ilb a\n", None, "line 3: .ilb needs 2 names"),
        (".pla", ".i 2\n.o 1\n.ilb a b c # d\n", None, "line 3: .ilb needs 2 names, but has 3"),
        (".pla", ".i 3\n.o 1\n.ilb a # b\n", None, "line 3: .ilb needs 3 names, but has 1"),
        (".pla", ".i 2\n.o 1\n.ilb a b# comment\n", None, "line 3: .* '#' in 'b#' is part of"),
        (".pla", ".i 1\n.o 1\n.ob f#a comment\n", None, "line 3: .* '#' in 'f#a' is part of"),
        (".pla", ".i 3\n.o 1\n.ilb a #b\n", None, "line 3: .* '#b' is read as a comment"),
        (".pla", ".i 1\n.o 1\n.ilb#a\n", None, "line 3: .ilb needs 1 names, but has 0"),
        (".pla", ".i 2\n.o 1\n.ilb a a\n", None, "line 3: .* more than once"),
        (".pla", ".i 1\n.o 1\n.ilb \x1b\n", None, "line 3: .* control character"),
        (".pla", ".i 2\n.o 1\n1 1\n11 1\n", None, "line 3: this row has 2"),
        (".pla", ".i 2\n.o 1\n111 1\n", None, "line 3: this row has 4"),
        (".pla", ".i 2\n.o 1\n11 1\n11\n", None, "line 4: this row has 2"),
        (".pla", ".i 2\n.o 1\n1 11\n", None, "line 3: this row splits"),
        (".pla", ".i 2\n.o 1\n1x 1\n", None, "line 3: 'x' is not valid"),
        (".pla", ".i 2\n.o 1\n1~ 1\n", None, "line 3: an input is"),
        (".pla", ".i 2\n.o 1\n11 1\n00 2\n", None, "line 4: output 0 is don't-care"),
        (".pla", ".i 2\n.o 1\n.type fr\n0- 1\n11 0\n", None, "line 3: no row gives .* at 10"),
        (".pla", ".i 2\n.o 1\n.type fr\n-- 1\n11 0\n", None, "line 5: .* contradicts an earlier"),
        (".pla", ".i 21\n.o 1\n.type fr\n", None, "line 3: .* up to 20 inputs"),
        (".pla", "\n" * 500_001, None, "exceeds the limit of 500,000 lines"),
        (".dnf", "", None, "no header"),
        (".dnf", "1 2 0\n", None, "line 1: expected 'p dnf"),
        (".dnf", "p dnf 100000000000 1\n", None, "line 1: .* from 1 to 10,000"),
        (".dnf", "p dnf 2 1\nw 1 2/3\n1 0\n", None, "line 2: weights"),
        (".dnf", "p dnf 2 1\n3 0\n", None, "line 2: '3' is not a literal"),
        (".dnf", "p dnf 2 1\n1 2\n", None, "line 2: .* does not end in 0"),
        (".dnf", "p dnf 2 2\n1 0\n", None, "line 1: .* declares 2 terms, but 1"),
        (".dnf", "p dnf 2 1\n1 0\n2 0\n", None, "line 3: more terms"),
        (".bnet", "targets, factors\n", None, "contains no rule"),
        (".bnet", "targets, factors, probabilities\n", None, "line 1: a probabilistic"),
        (".bnet", BNET, "ff", "did you mean 'f'"),
        (".bnet", "a = b\n", None, "line 1: .* has no comma"),
        (".bnet", "f, OE# & RD\n", None, "line 1: '#' directly after 'OE' is ambiguous"),
        (".bnet", "OE#, RD\n", None, "line 1: '#' directly after 'OE' is ambiguous"),
        (".bnet", "1, b\n", None, "line 1: '1' is not a valid name"),
        (".bnet", "a, b\na, c\n", None, "line 2: .* already has a rule"),
        (".bnet", "a, b\nb, a c\n", "a", "line 2: in the rule of 'b', & or . is missing"),
        (".bnet", "Erk, erk\n", None, "only in letter case"),
        (".bnet", "a, " + "|".join(f"v{i}" for i in range(10_000)), None, "limit of 10,000"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_parse_error_reports_file_line_and_cause(load_text, suffix, text, output, message):
    with pytest.raises(InputError, match=rf"t\{suffix}.*{message}"):
        load_text(suffix, text, output)


def test_load_target_reports_missing_file_path(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent\.pla"):
        load_target(tmp_path / "absent.pla")


@given(draw_dnf(5))
def test_dnf_round_trips_through_pla_and_dimacs(load_text, dnf):
    cubes = (
        "".join("-10"[(ones >> i & 1) + 2 * (zeros >> i & 1)] for i in range(5))
        for ones, zeros in dnf.terms
    )
    assert (
        load_text(".pla", ".i 5\n.o 1\n" + "".join(f"{cube} 1\n" for cube in cubes)).concept == dnf
    )
    rows = (
        [*(i + 1 for i in iter_set_bits(ones)), *(-i - 1 for i in iter_set_bits(zeros)), 0]
        for ones, zeros in dnf.terms
    )
    body = "\n".join(" ".join(map(str, row)) for row in rows)
    assert load_text(".dnf", f"p dnf 5 {len(dnf.terms)}\n{body}").concept == dnf


@given(build_formula_strategy(3))
def test_bnet_rule_matches_python_evaluation(load_text, text):
    target = load_text(".bnet", f"x1, x1\nx2, {text.replace('~', '!')}\nx3, 0\n", "x2")
    assert compute_truth_table(target.concept, 3) == compute_python_truth_table(text, 3)


EDITS = st.tuples(
    st.integers(0, 70),
    st.integers(0, 3),
    st.text("01-~2 \n.,|&!(#aiop", max_size=3) | st.text(st.characters(codec="utf-8"), max_size=2),
)


@settings(max_examples=6 * settings.default.max_examples)
@given(st.sampled_from(sorted(SAMPLES)), st.lists(EDITS, min_size=1, max_size=3))
def test_mutated_file_parses_or_raises_input_error(load_text, suffix, edits):
    text, output, _ = SAMPLES[suffix]
    for start, length, inserted in edits:
        text = text[:start] + inserted + text[start + length :]
    try:
        target = load_text(suffix, text, output)
    except InputError as error:
        assert f"t{suffix}" in str(error)
        assert str(error).isprintable()
    else:
        assert len(set(target.names)) == target.n >= target.concept.variables.bit_length()
