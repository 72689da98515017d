from fractions import Fraction

import pytest
import z3

from rwverify.auditing.catalogue import add_dependencies, list_built_in_claims
from rwverify.auditing.results import propagate_verdicts, run_claim
from rwverify.claims import claim
from rwverify.engines import solver
from rwverify.verdicts import ExitCode, Outcome, Verdict, all_of, exhaust

REFUTED = Outcome(Verdict.REFUTED, "small cases", witness={"n": 3})


def build_outcome(verdict):
    return REFUTED if verdict == "refuted" else Outcome(Verdict(verdict), "some cases")


def compute_result(check, **options):
    declared = claim("my.claim", "1", "a statement", **options)(check)
    return propagate_verdicts([declared], {declared.id: run_claim(declared)})[0]


@pytest.mark.parametrize(
    ("lemma", "theorem"),
    [
        ("proved", "proved"),
        ("conditional", "conditional"),
        ("assumed", "conditional"),
        ("bounded", "bounded"),
        ("sampled", "sampled"),
        ("refuted", "unknown"),
        ("unknown", "unknown"),
    ],
)
def test_verdict_propagates_through_transitive_dependency(lemma, theorem):
    chain = [claim("c0", "1", "s")(None)]
    chain += [claim(f"c{k}", "1", "s", depends_on=[f"c{k - 1}"])(None) for k in (1, 2)]
    direct_outcomes = {
        "c0": build_outcome(lemma),
        "c1": build_outcome("proved"),
        "c2": build_outcome("proved"),
    }
    last_result = propagate_verdicts(chain, direct_outcomes)[-1]
    assert last_result.outcome.verdict == theorem
    assert ("depends on c1" in last_result.outcome.scope) == (theorem != "proved")


def test_scope_lists_each_weaker_dependency_once():
    verdicts = {"a": "assumed", "b": "bounded", "c": "assumed", "d": "proved"}
    claims = [claim(id, "1", "s")(None) for id in verdicts]
    claims.append(claim("theorem", "1", "s", depends_on=list(verdicts))(None))
    outcomes = {
        id: build_outcome(verdict) for id, verdict in (verdicts | {"theorem": "proved"}).items()
    }
    theorem = propagate_verdicts(claims, outcomes)[-1].outcome
    assert theorem.verdict == "bounded"
    assert theorem.scope.endswith("; depends on a, c (assumed) and b (bounded)")


@pytest.mark.parametrize("lemma_verdict", ["unknown", "refuted", "sampled"])
def test_weakened_built_in_lemma_propagates_to_all_dependents(lemma_verdict):
    claims = add_dependencies(list_built_in_claims())
    recorded_outcomes = {claim.id: build_outcome(claim.recorded) for claim in claims}
    dependencies = {}
    for declared in claims:
        dependencies[declared.id] = set(declared.depends_on).union(
            *map(dependencies.get, declared.depends_on)
        )
    lemmas = set().union(*dependencies.values())
    assert lemmas
    expected = "sampled" if lemma_verdict == "sampled" else "unknown"
    for lemma in lemmas:
        for result in propagate_verdicts(
            claims, recorded_outcomes | {lemma: build_outcome(lemma_verdict)}
        ):
            id, verdict = result.claim.id, result.outcome.verdict
            if lemma in dependencies[id] and result.claim.recorded not in ("refuted", "assumed"):
                assert verdict == expected, (lemma, id)
                assert bool(result.exit_code) == (result.claim.recorded != expected)
            elif id != lemma:
                assert verdict == result.claim.recorded, (lemma, id)


@pytest.mark.parametrize("control_verdict", ["proved", "bounded", "unknown"])
def test_unrefuted_negative_control_makes_claim_unknown(control_verdict):
    result = compute_result(
        lambda: build_outcome("proved"), neighbour=lambda: build_outcome(control_verdict)
    )
    assert (result.outcome.verdict, result.exit_code) == ("unknown", ExitCode.UNDECIDED)
    assert f"negative control is {control_verdict}" in result.outcome.scope


def test_refuted_negative_control_is_listed_as_proof_step():
    result = compute_result(lambda: build_outcome("proved"), neighbour=lambda: REFUTED)
    assert result.exit_code is ExitCode.HOLDS
    assert result.outcome.steps == ("Negative control refuted: small cases",)


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: exit(0), "raised SystemExit"),
        (lambda: True, "returned True"),
        (lambda: Outcome("fine", "all"), "not a valid Verdict"),
        (lambda: Outcome("refuted", "all"), "`witness` is empty"),
        (lambda: exhaust([], scope="n < 0"), "no case to check"),
        (lambda: all_of([]), "nothing was checked"),
    ],
)
def test_inconclusive_check_gives_undecided_exit_code(check, reason):
    result = compute_result(check)
    assert result.exit_code is ExitCode.UNDECIDED
    assert reason in result.outcome.scope


@pytest.mark.parametrize(
    ("recorded", "actual", "exit_code"),
    [
        ("refuted", "refuted", 0),
        ("proved", "refuted", 1),
        ("proved", "bounded", 1),
        ("refuted", "proved", 1),
        ("refuted", "unknown", 3),
    ],
)
def test_exit_code_is_zero_only_for_recorded_verdict(recorded, actual, exit_code):
    assert compute_result(lambda: build_outcome(actual), recorded=recorded).exit_code == exit_code


def test_witness_is_converted_to_json_types():
    witness = {"p": Fraction(1, 3), "cost": float("inf"), "pair": (1, 2)}
    result = compute_result(lambda: Outcome(Verdict.REFUTED, "one case", witness=witness))
    assert result.outcome.witness == {"p": "1/3", "cost": "Infinity", "pair": [1, 2]}


def prove_pigeonhole(hole_count, **options):
    indices = z3.Ints(" ".join(f"p{k}" for k in range(hole_count + 1)))
    has_collision = z3.Or([a == b for k, a in enumerate(indices) for b in indices[:k]])
    range_constraints = [z3.Or([index == hole for hole in range(hole_count)]) for index in indices]
    return solver.prove(
        has_collision, given=range_constraints, name="pigeonhole", scope="", replay=dict, **options
    )


def test_exhausted_solver_budget_gives_undecided_exit_code():
    assert prove_pigeonhole(4).verdict == "proved"
    assert compute_result(lambda: prove_pigeonhole(4, budget=100)).exit_code is ExitCode.UNDECIDED


def test_solver_is_interrupted_at_timeout(monkeypatch):
    monkeypatch.setattr(solver, "TIMEOUT_SECONDS", 0.05)
    assert prove_pigeonhole(30, budget=0).scope == "Z3 returned unknown on: pigeonhole"


def test_prove_rejects_unsatisfiable_premises_and_spurious_model():
    x = z3.Int("x")
    options = {"name": "x", "scope": "all x", "replay": lambda _: None}
    assert "no case meets" in solver.prove(x > 0, given=[x < x], **options).scope
    assert "does not replay" in solver.prove(x > 0, **options).scope
