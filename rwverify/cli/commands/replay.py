from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from rwverify.cli import options
from rwverify.cli.shared import print_result, start_guard_supervisor
lazy from rwverify.guard import Report, replay
lazy from rwverify.reports.guard import to_json


def run_command(
    witness: Annotated[Path, Argument(metavar="WITNESS", help="A file from `check --witness`.")],
    learner: options.Learner,
    json: options.Json = False,
) -> None:
    """Run the test in a saved witness on any learner."""
    start_guard_supervisor()
    report = replay(witness, learner)
    print_result(report, to_json, Report.render_summary, json)
    raise Exit(report.exit_code)
