import json
import sys

import pytest
import z3

from rwverify.auditing.api import audit
from rwverify.engines import solver
from rwverify.engines.smt import second_solver
from rwverify.engines.smt.second_solver import SecondAnswer, cross_check_queries
from rwverify.engines.smt.smtlib import to_smtlib
from rwverify.errors import InputError
from rwverify.reports.audit_queries import cross_check_to_json, render_cross_check
from rwverify.runtime.scheduling import Scheduler
from rwverify.terminal import render_text

pytest.importorskip("cvc5")

x, y = z3.Reals("x y")
a, b, c = z3.Bools("a b c")
exp = z3.Function("exp", z3.RealSort(), z3.RealSort())


def decide_with_cvc5(queries):
    return cross_check_queries(queries, Scheduler(1))


Z3_DIALECT_FORMULAS = {
    "no operand": z3.And([]) == z3.Or([]),
    "one operand": z3.And(z3.Or([a]), z3.Distinct(x), z3.And([z3.Not(a)])),
    "power": z3.And(x**3 == 8, (x + 1) ** 2 != 9),
    "at most": z3.And(z3.AtMost(a, b, c, 1), a, b),
    "at least": z3.And(z3.AtLeast(a, b, c, 2), a, z3.Not(b)),
    "weights": z3.And(z3.PbEq([(a, 2), (b, -3)], -1), z3.PbLe([(a, 1), (c, 5)], 4)),
    "weighted at least": z3.And(z3.PbGe([(a, 2), (b, 3)], 4), z3.Not(a)),
    "reserved name": exp(x) < 0,
    "integer power": z3.And(z3.Int("i") ** 3 == 27, z3.Int("i") ** 20 < 5),
    "operator names": z3.And(z3.Real("and") > z3.Real("let"), z3.Not(z3.Bool("true"))),
    "function names": z3.Function("+", *[z3.RealSort()] * 3)(x, y) != x + y,
    "bound names": z3.ForAll([x, z3.Bool("true")], z3.Or(z3.Bool("true"), x > x)),
    "unquotable names": z3.Real("Pr(A|B)") > z3.Real("a\\b\x1b") + z3.Real("@é") + z3.Real("1"),
    "overloaded names": z3.And(z3.Int("v") > 0, z3.Real("v") < 0),
    "sort names": z3.Distinct(*z3.Consts("p q", z3.DeclareSort("a|b"))),
    "punctuated names": z3.Real("hit(k) and") > z3.Real("x'") + z3.FreshReal() - z3.FreshReal(),
}


@pytest.mark.parametrize("name", Z3_DIALECT_FORMULAS)
def test_to_smtlib_converts_z3_dialect_to_equivalent_strict_script(name):
    status = solver.decide_formulas([Z3_DIALECT_FORMULAS[name]], name=name).status
    script = to_smtlib(Z3_DIALECT_FORMULAS[name], name=f"{name}\n(exit)", status=status)
    assert "**" not in script and "(^" not in script
    assert second_solver._decide_script(script, {"strict-parsing": "true"}) == status
    original, rewritten = Z3_DIALECT_FORMULAS[name], z3.And(z3.parse_smt2_string(script))
    if "name" not in name:
        assert solver.decide_formulas([original != rewritten], name="equivalence").status == "unsat"


def test_to_smtlib_is_independent_of_earlier_queries():
    first, second = (to_smtlib(z3.FreshInt() > 0, name="n", status="sat") for _ in range(2))
    assert first == second


SQUARE_CLAIMS = """
    import z3
    from rwverify.engines.solver import prove
    x = z3.Real("x")

    def prove_square_bound(bound):
        return prove(x * x >= bound, given=[x < 1], name=f"x^2 >= {bound}", scope="x < 1",
                     replay=lambda model: {"x": str(model[x])})

    square = claim("my.square", "1", "s", neighbour=lambda: prove_square_bound(1))(
        lambda: prove_square_bound(0)
    )
    theorem = claim("my.theorem", "2", "s", depends_on=["my.square"])(make_check())
"""


def test_audit_writes_and_confirms_queries(rwverify, write_claims, tmp_path):
    run = rwverify(
        "audit", write_claims(SQUARE_CLAIMS), "--smt", "out/smt", "--cross-check", "--json"
    )
    summary = json.loads(run.stdout)["cross_check"]
    assert run.returncode == 0
    assert summary == {"queries": 3, "confirmed": 3, "disagreements": [], "undecided": []}
    files = sorted((tmp_path / "out/smt").iterdir())
    assert [file.name for file in files] == [f"my.square_00{k}.smt2" for k in (1, 2, 3)]
    for file, status in zip(files, ["unsat", "sat", "sat"], strict=True):
        assert f"(set-info :status {status})" in file.read_text()
        assert (
            solver.decide_formulas(z3.parse_smt2_file(str(file)), name="reparsed").status == status
        )


def test_cross_check_detects_incorrect_z3_answer(write_claims, monkeypatch):
    path = write_claims("""
        import z3
        from rwverify.engines.solver import prove
        from rwverify.engines import solver
        solver._check_with_timeout = lambda _: solver.Status.UNSAT
        unsound = claim("my.unsound", "1", "s")(
            lambda: prove(z3.Int("n") > 0, name="n > 0", scope="all n", replay=dict)
        )
        theorem = claim("my.theorem", "2", "s", depends_on=["my.unsound"])(make_check())
    """)
    assert [result.exit_code for result in audit([path])] == [0, 0]
    unsound, theorem = results = audit([path], cross_check=True)
    assert (unsound.exit_code, theorem.exit_code) == (3, 3)
    assert unsound.outcome.scope == "Z3 says unsat and cvc5 says sat on: n > 0"
    assert len(cross_check_to_json(results)["disagreements"]) == 1


def test_undecided_query_is_reported_without_failing_audit(write_claims, monkeypatch):
    monkeypatch.setattr(
        second_solver, "_decide_batch", lambda batch, *_: [SecondAnswer("unknown")] * len(batch)
    )
    results = audit([write_claims(SQUARE_CLAIMS)], cross_check=True)
    assert not any(result.exit_code for result in results)
    output = " ".join(render_text(render_cross_check(results)).split())
    assert "my.square_001 unsat unknown" in output
    assert "confirmed 0 of Z3's 3 answers, disagreed with 0 and left 3 undecided" in output


def test_cvc5_timeout_does_not_skip_remaining_queries(monkeypatch):
    monkeypatch.setattr(second_solver, "TIMEOUT_SECONDS", 1.5)
    monkeypatch.setattr(second_solver, "BUDGET", 0)
    vectors = z3.BitVecs(" ".join(f"p{k}" for k in range(33)), 5)
    all_distinct = z3.And([p != q for k, p in enumerate(vectors) for q in vectors[:k]])
    hard_script = to_smtlib(all_distinct, name="33 distinct 5-bit vectors", status="unsat")
    easy_script = to_smtlib(x < x, name="easy", status="unsat")
    answers = decide_with_cvc5({"(assert": "sat", hard_script: "unsat", easy_script: "unsat"})
    assert answers["(assert"].is_unreadable
    assert (
        answers[hard_script][0].startswith("times out after") and answers[easy_script][0] == "unsat"
    )


def test_cross_check_confirms_irrational_solution():
    script = to_smtlib(z3.And(x * x == 2, x * y * y == 3), name="roots", status="sat")
    assert decide_with_cvc5({script: "sat"}) == {script: SecondAnswer("sat")}


def test_cross_check_fails_on_unparsable_query(write_claims):
    path = write_claims("""
        import z3
        from rwverify.engines.solver import prove
        _, (first, second) = z3.EnumSort("Connective", ["and", "or"])
        distinct = claim("my.distinct", "1", "s")(
            lambda: prove(first != second, name="and != or", scope="both", replay=dict)
        )
    """)
    [result] = audit([path], cross_check=True)
    assert result.exit_code == 3 and "cvc5 cannot parse it" in result.outcome.scope


@pytest.mark.parametrize("power", [x**y, x ** z3.Q(1, 2), 2 ** z3.Int("i")])
def test_uninterpreted_power_causes_no_disagreement(power):
    script = to_smtlib(power < 0, name="power", status="unsat")
    answer = decide_with_cvc5({script: "unsat"})[script]
    assert "**" not in script and not answer.is_unreadable
    assert answer.second_answer.startswith("unknown")


def test_cross_check_error_names_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "cvc5", None)
    with pytest.raises(InputError, match=r"\[cross-check\]"):
        audit(["mixing.tv-identity"], cross_check=True)
