"""Decision procedure for a statement: it returns a checked witness, a kernel proof or `unknown`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from rwverify.verdicts import Outcome, Verdict

from .kernel.evaluation import Point
from .kernel.ratios import MAX_VARIABLE_COUNT
from .search.counterexamples import PointSearch
from .search.prover import Prover
from .search.steps import StepError, StepRunner
from .semantics import Semantics
from .statement import Statement, Step, Values, iter_citations
from .witnesses import build_witness, is_example, parse_point, serialize_point

QUICK_DEPTHS, DEEP_DEPTHS = (1, 2), (3, 4, 6)


def decide_statement(
    statement: Statement, *, steps: Sequence[Step] = (), example: Values | None = None
) -> Outcome:
    """Prove or refute `statement`. The effort is bounded by query counts, not by time."""
    semantics, prover = statement.semantics, Prover()
    search = PointSearch(semantics, prover)
    stages = {QUICK_DEPTHS: search.iter_quick_candidates, DEEP_DEPTHS: search.iter_deep_candidates}
    for depths, iter_candidates in stages.items():
        if (refutation := _find_witness(semantics, iter_candidates(), prover)) is not None:
            return refutation
        try:
            result = StepRunner(semantics, prover, depths).prove_statement(steps)
            break
        except StepError as error:
            reason = str(error)
        if (count := len(semantics.symbols)) > MAX_VARIABLE_COUNT:  # A deeper search cannot help.
            limit = f"it has {count} symbols, and Z3 is given at most {MAX_VARIABLE_COUNT} unknowns"
            return Outcome(Verdict.UNKNOWN, f"{limit}: {reason}")
    else:
        refutation = _find_witness(semantics, search.iter_model_candidates(), prover)
        return Outcome(Verdict.UNKNOWN, reason) if refutation is None else refutation
    citable_goals = {cited.semantics.goal for _, cited in iter_citations(steps)}
    if result.proof.goal != semantics.goal or not result.proof.cited <= citable_goals:
        return Outcome(Verdict.UNKNOWN, "the proof has another goal, or cites an undeclared claim")
    lines, scope = result.lines, semantics.format_quantifiers() or "exact or interval arithmetic"
    if semantics.conditions:
        points = [parse_point(semantics, example)] if example else search.iter_examples()
        point = next((p for p in points if is_example(semantics, p, prover.is_provable)), None)
        if point is None:
            return Outcome(Verdict.UNKNOWN, "no values were found that meet the conditions")
        lines = (*lines, f"The conditions can be met: {_format_point(semantics, point)}")
    return Outcome(Verdict.PROVED, scope, lines)


def refute_statement(statement: Statement, values: Values) -> Outcome:
    """Return `refuted` if `statement` is false or undefined at `values`, else `unknown`."""
    semantics = statement.semantics
    refutation = _find_witness(semantics, [parse_point(semantics, values)], Prover())
    unknown = Outcome(Verdict.UNKNOWN, f"{dict(values)} does not refute the statement")
    return unknown if refutation is None else refutation


def run_negative_control(statement: Statement, values: Values | None = None) -> Outcome:
    """Refute a false `statement`, after checking that Z3 and the lemmas do not prove it."""
    if Prover().run_arithmetic(statement.semantics.goal, rounds=2):
        return Outcome(Verdict.PROVED, str(statement))
    outcome = decide_statement(statement) if values is None else refute_statement(statement, values)
    return replace(outcome, scope=f"{statement} ({outcome.scope})")


def _find_witness(semantics: Semantics, points: Iterable[Point], prover: Prover) -> Outcome | None:
    for point in points:
        if witness := build_witness(semantics, point, prover.is_provable):
            failure = "undefined" if "undefined" in witness else "false"
            location = f" at {_format_point(semantics, point)}" if semantics.symbols else ""
            return Outcome(Verdict.REFUTED, failure + location, witness=witness)
    return None


def _format_point(semantics: Semantics, point: Point) -> str:
    return ", ".join(
        f"{name} = [{', '.join(value)}]" if isinstance(value, list) else f"{name} = {value}"
        for name, value in serialize_point(semantics, point).items()
    )
