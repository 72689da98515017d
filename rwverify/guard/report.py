"""The result of `check` or `replay`, and its table."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

lazy from rich.console import Group, RenderableType
lazy from rich.text import Text

from rwverify.errors import InputError
from rwverify.files import translate_os_errors, write_atomically
from rwverify.guard.witness_files import read_witness
from rwverify.verdicts import ExitCode, HasExitCode, Outcome, Verdict, Witness
lazy from rwverify import terminal

_PART_LABELS = {"stem": "prefix", "tour": "suffix"}
_CONCLUSIONS = {
    ExitCode.HOLDS: "passes",
    ExitCode.FAULT: "is faulty",
    ExitCode.UNDECIDED: "is undecided",
}


@dataclass(frozen=True)
class Report(HasExitCode):
    """The outcome of each check of one learner. It is true only if every check passed."""

    learner: str
    class_name: str
    checks: Mapping[str, Outcome]

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.select_worst(outcome.exit_code for outcome in self.checks.values())

    @property
    def passed(self) -> bool:
        return bool(self)

    @property
    def witness(self) -> Witness | None:
        """The last refuted check's witness: unlike a violated goal, it applies to any learner."""
        refuted = [each for each in self.checks.values() if each.verdict is Verdict.REFUTED]
        return refuted[-1].witness if refuted else None

    @property
    def conclusion(self) -> str:
        return f"{self.learner} {_CONCLUSIONS[self.exit_code]}."

    def save_witness(self, path: str | PathLike[str]) -> Path | None:
        """Write the witness to `path`.

        If there is none, rename an earlier run's witness at `path`, and return its new path.
        """
        path = Path(path)
        if self.witness:
            write_atomically(path, json.dumps(self.witness, indent=2) + "\n")
        elif _is_witness_file(path):
            names = (path.with_name(f"{path.name}.old{k if k > 1 else ''}") for k in count(1))
            with translate_os_errors(f"rename the old {path}"):
                return path.rename(next(name for name in names if not name.exists()))
        return None

    def render_details(self) -> Iterator[RenderableType]:
        """Yield the table of checks, and then each distinct witness."""
        rows = terminal.create_table("check", "verdict", "scope")
        rows.columns[0].no_wrap = rows.columns[1].no_wrap = True
        for name, outcome in self.checks.items():
            steps = () if outcome.verdict is Verdict.PROVED else outcome.steps
            verdict = terminal.render_verdict(outcome.verdict)
            rows.add_row(name, verdict, Group(outcome.scope, *steps))
        yield rows
        shown = []
        for name, outcome in self.checks.items():
            if (witness := outcome.witness) and witness not in shown:
                shown.append(witness)
                if outcome.verdict is Verdict.REFUTED:
                    title, parts = f"The witness for {name}", list(_render_witness(witness))
                else:
                    title, parts = f"Where {name} stopped", [terminal.render_data(witness)]
                yield from ("", Text(title, "bold"), *parts)

    def render_summary(self) -> RenderableType:
        return Group(*self.render_details(), "", self.conclusion)

    def __str__(self) -> str:
        return terminal.render_text(self.render_summary())


def _is_witness_file(path: Path) -> bool:
    with suppress(InputError):
        return path.is_file() and read_witness(path) is not None
    return False


def _render_witness(witness: Witness) -> Iterator[RenderableType]:
    parameters = "".join(f", k = {k}" for k in witness.get("parameters", ()))
    facts = {"target": f"{witness['target']}, with n = {witness['n']}{parameters}"}
    if len(others := witness.get("others", ())) > 3:
        facts["others"] = f"{len(others)} instances"
    for k, other in enumerate(others if len(others) <= 3 else (), 1):
        facts[f"other {k}"] = f"learns {other['target']} on {other['stem'][:120] or 'no point'}"
    if "cycle" in witness:
        facts["walk"] = "the prefix, then the cycle repeated; random suffixes fail too"
    elif "tour" in witness and "goal" not in witness:
        prefix = "the prefix, then " if witness["stem"] else ""
        facts["walk"] = f"{prefix}a {witness['tour']} random suffix; its last mistakes are shown"
    yield terminal.render_fields(facts)
    if witness["trials"]:
        yield from ("", _render_trials(witness["trials"]))
    if witness["lines"]:
        lines = {f"{witness['file']}:{line}": text for line, text in witness["lines"].items()}
        yield from ("", terminal.render_fields(lines))


def _render_trials(trials: list[Mapping[str, Any]]) -> RenderableType:
    keys = "trial", "part", "point", "prediction", "label"
    rows = terminal.create_table(*keys, "", "line", "then")
    for previous, row in zip([None, *trials], trials, strict=False):
        if row["trial"] > (previous["trial"] if previous else 0) + 1:
            rows.add_row("...")
        is_wrong = row["prediction"] not in (None, row["label"])
        mark = "fails" if row["prediction"] is None else "wrong" if is_wrong else ""
        cells = {**row, "part": _PART_LABELS.get(row["part"], row["part"])}
        *first, line, update = (terminal.render_data(cells[k]) for k in (*keys, "line", "update"))
        rows.add_row(*first, Text(mark, "red"), line, update)
    return rows
