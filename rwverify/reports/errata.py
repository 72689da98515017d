"""Generates the errata page: `python -m rwverify.reports.errata > docs/errata.md`.

The page uses the recorded verdicts. The audit fails if a computed verdict differs from them.
"""

import re
from collections.abc import Iterator, Sequence

from rwverify.auditing.catalogue import list_built_in_claims
from rwverify.auditing.chapters import group_by_chapter
from rwverify.claims import Claim
from rwverify.verdicts import Verdict

_INTRODUCTION = """\
# Errata

The audit refutes {count} statements of the papers, each with a witness. A finding in bold leaves a
main result unproved. `rwverify audit ID` shows a claim's statement, its witness and its repair.
The papers were read in text conversions, so a typo may be due to the conversion.

`python -m rwverify.reports.errata > docs/errata.md` writes this page from the recorded verdicts.
The tests fail if the page is out of date, or if a computed verdict is not the recorded one."""


def render_errata(claims: Sequence[Claim]) -> str:
    refuted = [claim for claim in claims if claim.recorded is Verdict.REFUTED]
    lines = [_INTRODUCTION.format(count=len(refuted))]
    for title, group in group_by_chapter(refuted).items():
        lines += ["", f"## {title}", "", "| Claim | Finding | Repair |", "|---|---|---|"]
        lines += [f"| {' | '.join(_iter_cells(claim, claims))} |" for claim in group]
    return "\n".join([*lines, ""])


def _iter_cells(claim: Claim, claims: Sequence[Claim]) -> Iterator[str]:
    yield f"`{claim.id}` ({_escape_markdown(claim.source)})"
    if finding := claim.finding:
        emphasis = "**" if finding.affects_main_result else "*"
        flaw = f"{emphasis}{finding.flaw.capitalize()}.{emphasis}"
        yield f"{flaw} {_escape_markdown(finding.explanation)}"
    else:
        yield _escape_markdown(str(claim.statement))
    yield ", ".join(other.recorded for other in claims if other.repairs == claim.id) or "none"


def _escape_markdown(text: str) -> str:
    """Escape `text` for literal display in a Markdown table cell."""
    special = r"[\\`*|~$]|<(?=[a-zA-Z/!?])|(?<=\])\(|\b_|_\b"
    return re.sub(special, r"\\\g<0>", " ".join(text.split()))


if __name__ == "__main__":
    print(render_errata(list_built_in_claims()), end="")
