from typing import Annotated
lazy from importlib import import_module
lazy from inspect import getsource

from typer import Argument

lazy from rwverify.runtime.learner_sources import get_built_in_module


def run_command(name: Annotated[str, Argument(metavar="LEARNER", help="A built-in name.")]) -> None:
    """Print a built-in learner, with its invariants, as a file to edit."""
    module = get_built_in_module(name.strip().lower().replace("_", "-"))
    print(getsource(import_module(module)), end="")
