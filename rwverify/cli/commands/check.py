from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from rwverify.cli import options
from rwverify.cli.shared import check_destination, print_json, start_guard_supervisor
from rwverify.errors import escape_controls, print_message
lazy from rwverify.guard import check
lazy from rwverify.reports import guard as view
lazy from rwverify.terminal import print_renderables, show_progress


def run_command(
    learner: options.Learner,
    class_name: options.ClassName = None,
    only: Annotated[
        list[str] | None,
        Option(metavar="CHECK", help="proof, protocol, convergence or cost. Repeatable."),
    ] = None,
    baseline: Annotated[
        str | None,
        Option(metavar="LEARNER", help="The baseline for cost.", show_default="the built-in"),
    ] = None,
    tolerance: Annotated[
        float, Option(metavar="X", help="The maximum mistakes, as a multiple of the baseline's.")
    ] = 3.0,
    witness: Annotated[
        Path | None, Option(metavar="FILE", help="Save the witness of a fault, for `replay`.")
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Check that a learner is correct, and show the fault if it is not."""
    start_guard_supervisor()
    check_destination(witness)
    with show_progress("Checking") as progress:
        report = check(
            learner,
            class_name=class_name,
            only=only or (),
            baseline=baseline,
            tolerance=tolerance,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if witness and (moved := report.save_witness(witness)):
        print_message(f"this run has no witness, so the earlier {witness} is now {moved}")
    if json:
        print_json(view.to_json(report))
    else:
        print_renderables(*report.render_details(), "")
        if report.witness:
            print(view.format_regression_test(report, witness), end="\n\n")
        print(escape_controls(report.conclusion))
    raise Exit(report.exit_code)
