"""`rwverify audit` as a Python call."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import isfinite

from rwverify.auditing.catalogue import Selection, add_dependencies, select_claims
from rwverify.auditing.results import Results, propagate_verdicts
from rwverify.auditing.user_claims import CLAIM_TIMEOUT_SECONDS, ClaimModule, ClaimResults
from rwverify.claims import Claim
from rwverify.engines.smt.queries import Query
from rwverify.errors import InputError
from rwverify.runtime.client import LIBRARY_KEY, release_workers
from rwverify.runtime.scheduling import Scheduler
from rwverify.verdicts import Outcome, Verdict
lazy from rwverify.engines.smt.second_solver import cross_check_queries, require_cvc5

# A worker takes about as long to start as this many claims take to check.
MAX_SERIAL_CLAIM_COUNT = 12


def audit(
    selectors: str | Sequence[str] | Selection = (),
    *,
    jobs: int | None = 1,
    scheduler: str | None = None,
    keep_queries: bool = False,
    cross_check: bool = False,
    timeout: float = CLAIM_TIMEOUT_SECONDS,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Results:
    """Check the selected claims, their repairs and their dependencies.

    `jobs=None` uses every core for more than 12 claims. `keep_queries` puts Z3's queries in the
    results, and `cross_check` has cvc5 decide them again. `timeout` is in CPU seconds per claim.
    """
    if not (isfinite(timeout) and timeout > 0):
        raise InputError(f"the timeout is {timeout}: give a number of seconds above 0")
    if cross_check:
        require_cvc5()
    if not isinstance(selectors, Selection):
        selectors = select_claims([selectors] if isinstance(selectors, str) else selectors)
    claims = add_dependencies(selectors)
    jobs = 1 if jobs is None and len(claims) <= MAX_SERIAL_CLAIM_COUNT else jobs
    task_scheduler = Scheduler(jobs, scheduler, progress)
    results = _run_claims(claims, selectors, task_scheduler, keep_queries or cross_check, timeout)
    if cross_check:
        results = _cross_check_results(results, task_scheduler)
    # Each query is listed under the first claim that made it, as if all claims shared one cache.
    seen: dict[str, Query] = {}
    distinct = {
        id: tuple(query for query in queries if seen.setdefault(query.smtlib, query) is query)
        for id, (_, queries) in results.items()
    }
    weakened = propagate_verdicts(claims, {id: outcome for id, (outcome, _) in results.items()})
    return Results(replace(result, queries=distinct[result.claim.id]) for result in weakened)


def _run_claims(
    claims: list[Claim], selection: Selection, scheduler: Scheduler, record: bool, timeout: float
) -> ClaimResults:
    """Run each module's claims as one task that shares its caches, the largest module first."""
    batches: dict[ClaimModule, dict[str, str]] = defaultdict(dict)
    for claim in claims:
        for module in selection.find_modules(claim):
            batches[module][claim.id] = str(claim.statement)
    results: ClaimResults = {}
    tasks: list[Callable[[], ClaimResults | None]] = []
    for module, statements in sorted(batches.items(), key=lambda batch: -len(batch[1])):
        if module.key == LIBRARY_KEY and scheduler.jobs == 1 and scheduler.address is None:
            singles = ({id: text} for id, text in statements.items())
            tasks += [partial(module.run_in_process, s, record, results.update) for s in singles]
        else:
            tasks.append(partial(module.run_claims, statements, record, timeout))
    try:
        for part in scheduler.run_tasks(tasks):
            for id, (outcome, queries) in (part or {}).items():
                first, _ = results.setdefault(id, (outcome, queries))
                if first.verdict != outcome.verdict:
                    scope = f"it is {first.verdict} in one file and {outcome.verdict} in another"
                    results[id] = Outcome(Verdict.UNKNOWN, f"{scope}: audit them separately"), []
    finally:
        for key in {module.key for module in batches} - {LIBRARY_KEY}:
            release_workers(key)
    return {id: results[id] for statements in batches.values() for id in statements}


def _cross_check_results(results: ClaimResults, scheduler: Scheduler) -> ClaimResults:
    scripts = {query.smtlib: query.answer for _, queries in results.values() for query in queries}
    answers, checked = cross_check_queries(scripts, scheduler), {}
    for id, (outcome, queries) in results.items():
        queries = [replace(query, **answers[query.smtlib]._asdict()) for query in queries]
        checked[id] = _apply_cross_check(outcome, queries), queries
    return checked


def _apply_cross_check(outcome: Outcome, queries: Sequence[Query]) -> Outcome:
    for query in queries:
        if query.is_disputed:
            scope = f"Z3 says {query.answer} and cvc5 says {query.second_answer} on: {query.name}"
            return Outcome(Verdict.UNKNOWN, scope, outcome.steps)
        if query.is_unreadable:
            scope = f"cvc5 {query.second_answer}, in the query: {query.name}"
            return Outcome(Verdict.UNKNOWN, scope, outcome.steps)
    return outcome
