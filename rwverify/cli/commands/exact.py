from typing import Annotated

from typer import Argument, Option

from rwverify.cli import options
from rwverify.cli.shared import print_result
lazy from rwverify.engines.exact import exact
lazy from rwverify.reports import exact as view
lazy from rwverify.terminal import show_progress


def run_command(
    target: Annotated[str, Argument(metavar="TARGET", help=f"{options.TARGET_HELP}.")],
    n: options.VariableCount = None,
    output: options.Output = None,
    learner: Annotated[
        str, Option("--learner", metavar="LEARNER", help=options.LEARNER_HELP)
    ] = "rom-dnf",
    learns: Annotated[
        str | None, Option("--class", metavar="CLASS", help="The target class of a plain learner.")
    ] = None,
    start: Annotated[
        str | None,
        Option(metavar="BITS", help="The first point, x1 first.", show_default="all zero"),
    ] = None,
    walk: Annotated[str, Option(metavar="KIND", help="uniform, lazy or simple.")] = "uniform",
    fraction: Annotated[
        bool | None,
        Option("--fraction/--no-fraction", help="Solve in rationals.", show_default="if fast"),
    ] = None,
    max_states: Annotated[
        int | None, Option(metavar="N", help="Refuse a chain with more states than this.")
    ] = None,
    trial_timeout: options.TrialTimeout = 5.0,
    json: options.Json = False,
) -> None:
    """Compute the probability of identification and the expected number of mistakes."""
    with show_progress("Solving the chain"):
        result = exact(
            target,
            n=n,
            output=output,
            learner=learner,
            learns=learns,
            start=start,
            walk=walk,
            rational=fraction,
            max_states=max_states,
            trial_timeout=trial_timeout,
        )
    print_result(result, view.to_json, view.render_summary, json)
