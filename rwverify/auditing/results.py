"""Execution of one claim, and propagation of verdicts along dependencies."""

import json
import traceback
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import reduce

from rwverify.claims import Check, Claim
from rwverify.engines.smt.queries import Query
from rwverify.errors import InputError
from rwverify.runtime.protocol import describe_exception
from rwverify.verdicts import ExitCode, HasExitCode, Outcome, Verdict


@dataclass(frozen=True)
class Result(HasExitCode):
    claim: Claim
    outcome: Outcome
    queries: tuple[Query, ...] = ()

    @property
    def exit_code(self) -> ExitCode:
        if self.outcome.verdict is Verdict.UNKNOWN:
            return ExitCode.UNDECIDED
        return ExitCode.HOLDS if self.outcome.verdict is self.claim.recorded else ExitCode.FAULT


class Results(HasExitCode, list[Result]):
    """An audit's results. The list is true only if every claim has its recorded verdict."""

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.select_worst(result.exit_code for result in self)


def run_claim(claim: Claim, *reraised: type[BaseException]) -> Outcome:
    """Run the claim's check. A pass is `unknown` unless its negative control is refuted."""
    outcome = _run_check(claim.check, reraised)
    if claim.neighbour is None or outcome.exit_code is not ExitCode.HOLDS:
        return outcome
    control = _run_check(claim.neighbour, reraised)
    if control.verdict is not Verdict.REFUTED:
        scope = f"its negative control is {control.verdict}, not refuted: {control.scope}"
        return Outcome(Verdict.UNKNOWN, scope, control.steps)
    return replace(outcome, steps=(*outcome.steps, f"Negative control refuted: {control.scope}"))


def _run_check(check: Check, reraised: tuple[type[BaseException], ...]) -> Outcome:
    try:
        outcome: object = check()
        if isinstance(outcome, Outcome):
            return _to_plain_data(outcome)
    except BaseException as error:
        if isinstance(error, (InputError, KeyboardInterrupt, *reraised)):
            raise
        frame = traceback.extract_tb(error.__traceback__)[-1]
        scope = f"the check raised {describe_exception(error)}"
        step = f"Raised at {frame.filename}, line {frame.lineno}"
        return Outcome(Verdict.UNKNOWN, scope, (step,))
    return Outcome(Verdict.UNKNOWN, f"the check returned {outcome!r}, not an Outcome")


def _to_plain_data(outcome: Outcome) -> Outcome:
    """Convert each value that JSON cannot encode, such as a fraction or infinity, to a string."""
    witness = json.loads(json.dumps(outcome.witness, default=str), parse_constant=str)
    steps = tuple(map(str, outcome.steps))
    return Outcome(Verdict(outcome.verdict), str(outcome.scope), steps, witness)


def propagate_verdicts(claims: Iterable[Claim], outcomes: Mapping[str, Outcome]) -> list[Result]:
    """Weaken each verdict by those of its dependencies. `claims` must be in topological order."""
    results: dict[str, Result] = {}
    for claim in claims:
        outcome = outcomes[claim.id]
        weaker: dict[Verdict, list[str]] = {}
        for id in claim.depends_on:
            dependency = results[id].outcome.verdict
            if outcome.verdict.weaken_by(dependency) is not outcome.verdict:
                weaker.setdefault(dependency, []).append(id)
        if weaker:
            lists = (f"{', '.join(ids)} ({support})" for support, ids in weaker.items())
            verdict = reduce(Verdict.weaken_by, weaker, outcome.verdict)
            scope = f"{outcome.scope}; depends on {' and '.join(lists)}"
            outcome = replace(outcome, verdict=verdict, scope=scope)
        results[claim.id] = Result(claim, outcome)
    return list(results.values())
