"""Constructors of claims from numeric statements."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypedDict, Unpack

from rwverify.claims import Claim, Finding, claim
from rwverify.verdicts import Outcome, Verdict

from .statement import Statement, Step, Values, iter_citations
lazy from .decision import decide_statement, refute_statement, run_negative_control


class StatementOptions(TypedDict, total=False):
    """The keyword arguments of `Statement`."""

    given: str | Sequence[str]
    where: Mapping[str, str]
    integers: str | Sequence[str]
    sequences: str | Sequence[str]
    random: str | Sequence[str]
    gloss: str


def numeric_claim(
    id: str,
    source: str,
    statement: str | Statement,
    *,
    neighbour: str | Statement,
    steps: Sequence[Step] = (),
    example: Values | None = None,
    counterexample: Values | None = None,
    depends_on: Iterable[str] = (),
    repairs: str | None = None,
    recorded: Verdict = Verdict.PROVED,
    **options: Unpack[StatementOptions],
) -> Claim:
    """Declare a claim that the proof rules must prove, guided by the optional `steps`.

    `neighbour` is the negative control: a false conclusion under the same conditions, or a false
    `Statement`. If the search finds no values that meet the conditions, pass `example`; if it finds
    none that refute the negative control, pass `counterexample`.
    """
    main = _build_statement(statement, options)
    control = main.with_changes(neighbour) if isinstance(neighbour, str) else neighbour

    def check_statement() -> Outcome:
        outcome = decide_statement(main, steps=steps, example=example)
        if main.gloss and outcome.verdict is Verdict.PROVED:
            return replace(outcome, scope=f"{outcome.scope}; only the formula is checked")
        return outcome

    return claim(
        id,
        source,
        main,
        recorded=recorded,
        depends_on=dict.fromkeys([*(id for id, _ in iter_citations(steps)), *depends_on]),
        neighbour=lambda: run_negative_control(control, counterexample),
        repairs=repairs,
    )(check_statement)


def refuted_claim(
    id: str,
    source: str,
    statement: str | Statement,
    *,
    witness: Values,
    finding: Finding,
    **options: Unpack[StatementOptions],
) -> Claim:
    """Declare a claim that is false or undefined at `witness`, such as an erratum of a paper."""
    main = _build_statement(statement, options)
    declare = claim(id, source, main, recorded=Verdict.REFUTED, finding=finding)
    return declare(lambda: refute_statement(main, witness))


def _build_statement(statement: str | Statement, options: StatementOptions) -> Statement:
    if isinstance(statement, str):
        return Statement(statement, **options)
    return replace(statement, **options)
