"""Renders the audit as one self-contained HTML page."""

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from rwverify.auditing.results import Result
from rwverify.reports import audit, audit_queries, graph
from rwverify.reports.typesetting import format_prose, format_statement
from rwverify.verdicts import Verdict

_VERDICT_DESCRIPTIONS = {
    Verdict.PROVED: "machine-checked for every value of every parameter",
    Verdict.CONDITIONAL: "machine-checked for every value, given named assumed claims",
    Verdict.BOUNDED: "checked exhaustively or exactly, up to a stated size",
    Verdict.SAMPLED: "tested on random cases",
    Verdict.ASSUMED: "cited, or beyond machine checking",
    Verdict.REFUTED: "false, with a witness",
    Verdict.UNKNOWN: "undecided, which fails the run",
}


def render_page(results: Sequence[Result], *, seed: int = 0, cross_check: bool = False) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(format_prose=format_prose, format_statement=format_statement)
    dependents, repairs = defaultdict(list), defaultdict(list)
    for result in results:
        repairs[result.claim.repairs].append(result)
        for claim_id in result.claim.depends_on:
            dependents[claim_id].append(result.claim.id)
    script = _read_resource("audit.js")
    return environment.from_string(_read_resource("audit.html.jinja")).render(
        results={result.claim.id: result for result in results},
        changed=[result for result in results if result.exit_code],
        findings=audit.list_findings(results),
        chapters=audit.group_results(results),
        dependents=dependents,
        repairs=repairs,
        layouts=graph.build_layouts(results),
        node_height=graph.NODE_HEIGHT,
        counts=Counter(result.outcome.verdict for result in results),
        descriptions=_VERDICT_DESCRIPTIONS,
        summary=audit.format_summary(results),
        cross_check=cross_check and audit_queries.cross_check_to_json(results),
        cross_check_summary=audit_queries.format_cross_check(results),
        versions=audit.get_versions(cross_check=cross_check) | {"seed": seed},
        style=Markup(_read_resource("audit.css")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _read_resource(name: str) -> str:
    return files("rwverify.reports").joinpath(name).read_text(encoding="utf-8")
