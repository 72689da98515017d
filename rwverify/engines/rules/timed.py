"""Decides a statement in a worker process, so that there is always an answer in time."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from rwverify.errors import InputError
from rwverify.runtime.protocol import FailureKind, WorkerError, WorkerOptions
from rwverify.verdicts import Outcome, Verdict
lazy from rwverify.engines import solver
lazy from rwverify.runtime.client import run_in_worker

from .statement import Statement
lazy from .decision import decide_statement

DEFAULT_SECONDS = 20.0
_SPARE_SECONDS = 2  # For the processes to start and stop.
MAX_CONDITIONS = 100


def prove(
    statement: str,
    *,
    given: str | Sequence[str] = (),
    integers: str | Sequence[str] = (),
    seconds: float = DEFAULT_SECONDS,
) -> Outcome:
    """Prove or refute an inequality or identity, or answer `unknown`, within so many seconds."""
    conditions, names = ([x] if isinstance(x, str) else list(x) for x in (given, integers))
    for text in (statement, *conditions, *names):
        if not isinstance(text, str):
            raise InputError(f"{text!r} is not a string: SymPy has already simplified its objects")
    if (count := len(conditions)) > MAX_CONDITIONS:
        raise InputError(f"{count} conditions are too many: give at most {MAX_CONDITIONS}")
    if not 3 <= seconds <= 86_400:
        raise InputError(f"{seconds} seconds is no time limit: give from 3 to 86400")
    options = WorkerOptions(deadline=seconds - _SPARE_SECONDS, preload=(f"{__package__}.decision",))
    try:
        return run_in_worker(partial(_decide_text, statement, conditions, names), options)
    except WorkerError as error:
        if error.kind is FailureKind.TIMEOUT:
            scope = f"neither a proof nor a witness in {seconds:g} seconds"
            return Outcome(Verdict.UNKNOWN, scope)
        return Outcome(Verdict.UNKNOWN, f"the search stopped early: it {error.cause}")


def _decide_text(text: str, conditions: list[str], integers: list[str]) -> Outcome:
    solver.TIMEOUT_SECONDS = 2  # One query that overruns its budget must not take all the time.
    try:
        statement = Statement(text, given=conditions, integers=integers)
        statement.semantics.check_integers_used()
        outcome = decide_statement(statement)
    except InputError as error:
        raise InputError(str(error)) from None
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        return Outcome(Verdict.UNKNOWN, f"the search stopped early: {cause}")
    return replace(outcome, steps=(f"Read as: {statement}", *outcome.steps))
