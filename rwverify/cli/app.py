"""The Typer application. Each module of `commands` is registered under its name."""

import pkgutil
from importlib import import_module
from typing import Annotated
lazy from importlib.metadata import version

import typer

from rwverify.cli import commands

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print("rwverify", version("rwverify"))
        raise typer.Exit


_VERSION = typer.Option("--version", callback=_print_version, help="Show the version and exit.")


@app.callback()
def _parse_global_options(version: Annotated[bool, _VERSION] = False) -> None:
    """Formal checks and property tests for learning Boolean functions from random walks.

    Exit codes: 0 everything holds, 1 a fault, 2 bad input, 3 undecided.
    """


for _module in pkgutil.iter_modules(commands.__path__):
    app.command(_module.name)(import_module(f"{commands.__name__}.{_module.name}").run_command)
