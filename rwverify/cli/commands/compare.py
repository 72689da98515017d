from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rwverify.cli import options
from rwverify.cli.options import LEARNER_HELP
from rwverify.cli.shared import check_destination, print_result, start_guard_supervisor
lazy from rwverify.comparison import compare
lazy from rwverify.reports import comparison as view
lazy from rwverify.reports import comparison_plot
lazy from rwverify.terminal import show_progress


def run_command(
    learners: Annotated[list[str], Argument(metavar="LEARNER LEARNER...", help=LEARNER_HELP)],
    class_name: options.ClassName = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Plot mistakes against n: .png, .svg or .pdf.")
    ] = None,
    runs: Annotated[int, Option(min=2, max=100_000, help="Walks for each target.")] = 16,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    json: options.Json = False,
) -> None:
    """Measure learners against the first: exactly at small n, and on the same walks as n grows."""
    start_guard_supervisor()
    if plot:
        check_destination(plot)
        comparison_plot.check_plot_format(plot)
    with show_progress("Comparing") as progress:
        comparison = compare(
            *learners,
            class_name=class_name,
            runs=runs,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    if plot:
        comparison_plot.write_plot(comparison, plot)
    print_result(comparison, view.to_json, view.render_summary, json)
