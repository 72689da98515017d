from typing import Annotated

from typer import Argument, Exit, Option

from rwverify.cli import options
from rwverify.cli.shared import print_result
lazy from rwverify.engines.rules import prove
lazy from rwverify.terminal import list_outcome_fields, render_fields


def run_command(
    statement: Annotated[
        str, Argument(metavar="STATEMENT", help="In SymPy's notation, as in 'log(1 + x) <= x'.")
    ],
    given: Annotated[
        list[str] | None, Option(metavar="CONDITION", help="A condition, as in 'x > -1'.")
    ] = None,
    integer: Annotated[
        list[str] | None, Option(metavar="SYMBOL", help="A symbol that is an integer.")
    ] = None,
    seconds: Annotated[float, Option(help="The time limit.")] = 20,
    json: options.Json = False,
) -> None:
    """Prove or refute an inequality or an identity."""
    outcome = prove(statement, given=given or (), integers=integer or (), seconds=seconds)
    print_result(outcome, vars, lambda each: render_fields(list_outcome_fields(each)), json)
    raise Exit(outcome.exit_code)
