"""Cross-check of SMT-LIB queries with cvc5, in a worker process with a timeout."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import batched
from typing import NamedTuple

lazy import cvc5

from rwverify.engines.smt.smtlib import UNINTERPRETED_POWER
from rwverify.errors import require_extra
from rwverify.runtime.client import run_in_worker
from rwverify.runtime.protocol import WorkerError, WorkerOptions
from rwverify.runtime.scheduling import Scheduler

# For each strategy, in cvc5's resource units, which are the same on every machine.
BUDGET = 300_000
TIMEOUT_SECONDS = 10.0
_QUERIES_PER_TASK = 40

# Z3's answer only chooses what to try first: every strategy is sound for both answers.
_FINITE_MODELS = {"finite-model-find": "true"}
# Z3 decides polynomials over the reals by cylindrical decomposition. This is cvc5's equivalent.
_COVERINGS = {"nl-cov": "true", "nl-cov-force": "true", "nl-ext": "none"}
_STRATEGIES: dict[str, list[dict[str, str]]] = {
    "unsat": [{}, {"enum-inst": "true"}, _FINITE_MODELS],
    "sat": [_FINITE_MODELS, {"mbqi": "true"}],
}


class SecondAnswer(NamedTuple):
    """`second_answer` is "sat", "unsat", or the reason why cvc5 says neither."""

    second_answer: str
    is_unreadable: bool = False


class _ParseError(Exception):
    """cvc5 rejects a command of the script."""


def require_cvc5() -> None:
    require_extra("cross-check", module="cvc5", option="--cross-check")


def cross_check_queries(
    queries: Mapping[str, str], scheduler: Scheduler
) -> dict[str, SecondAnswer]:
    """Return cvc5's answer to each script in `queries`, which maps it to Z3's answer."""
    batches = batched(queries.items(), _QUERIES_PER_TASK, strict=False)
    parts = scheduler.run_tasks(partial(_decide_batch, k, BUDGET, TIMEOUT_SECONDS) for k in batches)
    return dict(zip(queries, (answer for part in parts for answer in part), strict=True))


def _decide_batch(
    queries: Sequence[tuple[str, str]], budget: int, timeout: float
) -> list[SecondAnswer]:
    require_cvc5()
    answers, options = [], WorkerOptions(timeout=timeout, key="cvc5", preload=(__name__,))
    for query in queries:
        try:
            answers.append(run_in_worker(partial(_try_strategies, *query, budget), options))
        except WorkerError as error:
            answers.append(SecondAnswer(error.cause))
    return answers


def _try_strategies(smtlib: str, first_answer: str, budget: int) -> SecondAnswer:
    is_polynomial = " Real)" in smtlib and not re.search(r"\b(Int|forall|exists)\b", smtlib)
    for options in [_COVERINGS] * is_polynomial + _STRATEGIES[first_answer]:
        try:
            answer = _decide_script(smtlib, {"rlimit-per": str(budget), **options})
        except _ParseError as error:
            return SecondAnswer(f"cannot parse it ({str(error).strip().splitlines()[0]})", True)
        except RuntimeError as error:
            answer = f"refused: {str(error).strip().splitlines()[0]}"
        if answer in _STRATEGIES:
            break
    if answer == "sat" and UNINTERPRETED_POWER in smtlib:
        answer = "unknown: SMT-LIB cannot express a power in this query"
    return SecondAnswer(answer)


def _decide_script(smtlib: str, options: Mapping[str, str]) -> str:
    terms = cvc5.TermManager()
    solver, symbols = cvc5.Solver(terms), cvc5.SymbolManager(terms)
    # Without fresh binders, cvc5 can refuse a bound name that is used again inside a `let`.
    for name, value in {"incremental": "false", "fresh-binders": "true", **options}.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver, symbols)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, smtlib, "query")
    try:
        while not (command := parser.nextCommand()).isNull():
            # cvc5 is not told the status that Z3 found.
            if command.getCommandName() in ("set-info", "check-sat"):
                continue
            if "(error" in (response := command.invoke(solver, symbols)):
                raise _ParseError(response)
    except RuntimeError as error:
        raise _ParseError(error) from error
    result = solver.checkSat()
    return "sat" if result.isSat() else "unsat" if result.isUnsat() else "unknown"
