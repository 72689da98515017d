"""The audit's results, for the terminal and as JSON."""

import platform
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from rwverify.auditing.chapters import group_by_chapter
from rwverify.auditing.results import Result
from rwverify.reports.audit_queries import cross_check_to_json
from rwverify.terminal import list_outcome_fields, render_fields, render_verdict
from rwverify.verdicts import ExitCode, Verdict

_LIBRARIES = ("rwverify", "z3-solver", "sympy", "python-flint", "hypothesis", "numpy", "numba")
_VERDICT_WIDTH = len("conditional !")


def to_json(results: Sequence[Result], *, seed: int, cross_check: bool) -> dict[str, Any]:
    return {
        "seed": seed,
        "versions": get_versions(cross_check=cross_check),
        "claims": list(map(_result_to_json, results)),
        "cross_check": cross_check_to_json(results) if cross_check else None,
    }


def _result_to_json(result: Result) -> dict[str, Any]:
    claim, outcome = result.claim, result.outcome
    return {
        "id": claim.id,
        "source": claim.source,
        "statement": str(claim.statement),
        "verdict": outcome.verdict,
        "recorded": claim.recorded,
        "scope": outcome.scope,
        "steps": outcome.steps,
        "depends_on": claim.depends_on,
        "witness": outcome.witness,
        "repairs": claim.repairs,
        "finding": claim.finding and asdict(claim.finding),
    }


def get_versions(*, cross_check: bool) -> dict[str, str]:
    libraries = (*_LIBRARIES, "cvc5") if cross_check else _LIBRARIES
    return {name: version(name) for name in libraries} | {"Python": platform.python_version()}


def group_results(results: Iterable[Result]) -> dict[str, list[Result]]:
    by_claim = {result.claim: result for result in results}
    chapters = group_by_chapter(by_claim).items()
    return {title: [by_claim[claim] for claim in claims] for title, claims in chapters}


def list_findings(results: Iterable[Result]) -> list[Result]:
    """List refuted claims in reading order, unexpected ones first, then those of main results."""

    def get_sort_key(result: Result) -> tuple[bool, bool]:
        finding = result.claim.finding
        return not result.exit_code, not (finding and finding.affects_main_result)

    in_order = (result for chapter in group_results(results).values() for result in chapter)
    return sorted((r for r in in_order if r.outcome.verdict is Verdict.REFUTED), key=get_sort_key)


def render_overview(results: Sequence[Result], *, scopes: bool = False) -> RenderableType:
    """Render one line per claim, by chapter, with each verdict's scope if `scopes` is true."""
    id_width = max(len(result.claim.id) for result in results)
    lines: list[RenderableType] = []
    for title, chapter in group_results(results).items():
        lines += ["", Text(title, style="bold")]
        for result in chapter:
            verdict = render_verdict(result.outcome.verdict)
            if result.exit_code is not ExitCode.HOLDS:
                verdict.append(" !", style="bold red")
            verdict.pad_right(_VERDICT_WIDTH - len(verdict))
            id = result.claim.id.ljust(id_width)
            lines.append(Text.assemble("  ", id, "  ", verdict, " ", result.claim.source))
            if scopes:
                lines.append(Padding(Text(result.outcome.scope, style="dim"), (0, 0, 0, 6)))
    return Group(*lines[1:])


def render_details(result: Result) -> RenderableType:
    claim = result.claim
    values: dict[str, RenderableType] = {"claim": claim.id, "source": claim.source}
    values["statement"] = str(claim.statement)
    links = {"repairs": claim.repairs, "depends on": ", ".join(claim.depends_on)}
    values |= {name: ids for name, ids in links.items() if ids}
    if result.exit_code is not ExitCode.HOLDS:
        values["recorded"] = render_verdict(claim.recorded)
    values |= list_outcome_fields(result.outcome)
    if (finding := claim.finding) and result.outcome.verdict is Verdict.REFUTED:
        effect = f"{'A' if finding.affects_main_result else 'No'} main result is affected."
        values["finding"] = f"{finding.flaw.capitalize()}. {finding.explanation} {effect}"
    return render_fields(values)


def format_summary(results: Sequence[Result]) -> str:
    counts = Counter(result.outcome.verdict for result in results)
    totals = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    changed = [result.claim.id for result in results if result.exit_code is not ExitCode.HOLDS]
    if changed:
        return f"{totals}. Not as recorded: {', '.join(changed)}."
    return f"{totals}. Every verdict is the one on record."
