"""Terminal rendering that the commands share."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.table import Column, Table
from rich.text import Text
lazy from rich.progress import Progress

from rwverify.errors import escape_controls
from rwverify.verdicts import Outcome, Verdict

_COLOURS = {
    Verdict.PROVED: "green",
    Verdict.CONDITIONAL: "cyan",
    Verdict.BOUNDED: "blue",
    Verdict.SAMPLED: "blue",
    Verdict.ASSUMED: "magenta",
    Verdict.REFUTED: "red",
    Verdict.UNKNOWN: "yellow",
}
_PLAIN_WIDTH = 100


def render_text(*parts: RenderableType, colour: bool = False, encoding: str = "utf-8") -> str:
    """Render `parts` to a string, with markup disabled and control characters escaped."""
    buffer = TextIOWrapper(BytesIO(), encoding, errors="backslashreplace")
    console = Console(
        file=buffer,
        width=Console().width if colour else _PLAIN_WIDTH,
        force_terminal=colour,
        markup=False,
        emoji=False,
        highlight=False,
    )
    segments = console.render(Group(*parts))
    console.print(Segments(Segment(escape_controls(s.text), s.style) for s in segments), crop=False)
    buffer.seek(0)
    return "\n".join(line.rstrip() for line in buffer)


def print_renderables(*parts: RenderableType) -> None:
    print(render_text(*parts, colour=sys.stdout.isatty(), encoding=sys.stdout.encoding or "utf-8"))


@contextmanager
def show_progress(title: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a callback (done, total) for a progress bar on standard error, if that is a TTY."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def render_verdict(verdict: Verdict) -> Text:
    return Text(verdict, style=_COLOURS[verdict])


def create_table(*headings: str) -> Table:
    columns = (Column(heading, overflow="fold") for heading in headings)
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def render_fields(values: Mapping[str, RenderableType]) -> Table:
    """Render `values` as a two-column grid of names and values."""
    columns = Column(style="bold", no_wrap=True), Column(overflow="fold")
    grid = Table.grid(*columns, padding=(0, 2))
    for name, value in values.items():
        grid.add_row(name, value)
    return grid


def list_outcome_fields(outcome: Outcome) -> dict[str, RenderableType]:
    verdict = render_verdict(outcome.verdict)
    values: dict[str, RenderableType] = {"verdict": verdict, "scope": outcome.scope}
    if outcome.steps:
        values["steps"] = render_fields({f"{k}.": step for k, step in enumerate(outcome.steps, 1)})
    if outcome.witness:
        values["witness"] = render_data(outcome.witness)
    return values


def render_data(data: Any) -> RenderableType:
    """Render JSON `data`, such as a witness: mappings as fields, lists of mappings as tables."""
    if isinstance(data, Mapping):
        return render_fields({str(name): render_data(value) for name, value in data.items()})
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        headings = list(dict.fromkeys(name for row in data for name in row))
        rows = create_table(*headings)
        for row in data:
            rows.add_row(*(render_data(row.get(name)) for name in headings))
        return Padding(rows, 0, expand=False)
    if isinstance(data, list | tuple):
        return ", ".join(map(str, data))
    return "" if data is None else str(data)


def truncate_text(text: str, max_length: int) -> str:
    if len(text) <= max_length:
        return text
    return f"{text[:max_length].rpartition(' ')[0]} ... (--json gives all {len(text):,} characters)"
