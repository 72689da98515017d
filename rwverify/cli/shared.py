"""Start-up and output that the commands share."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from rwverify.errors import InputError
lazy from rwverify.files import translate_os_errors
lazy from rwverify.runtime.client import start_supervisors
lazy from rwverify.terminal import print_renderables

JSON_FORMAT = 1
_INPUT_SUFFIXES = (".py", ".pla", ".dnf", ".bnet", ".top", ".ubox")


def start_guard_supervisor() -> None:
    """Start a supervisor now, so that it imports the guard while this process does."""
    start_supervisors(1, ("rwverify.guard",))


def print_json(fields: Mapping[str, Any]) -> None:
    print(json.dumps({"format": JSON_FORMAT, **fields}, indent=2, allow_nan=False))


def print_result[T](
    result: T, to_json: Callable[[T], Mapping[str, Any]], render: Callable[[T], Any], json: bool
) -> None:
    if json:
        print_json(to_json(result))
    else:
        print_renderables(render(result))


def check_destination(path: Path | None) -> None:
    """Raise InputError, before the work starts, if the output file `path` cannot be written."""
    if path is None:
        return
    if any(name.lower().endswith(_INPUT_SUFFIXES) for name in (path.name, os.path.realpath(path))):
        raise InputError(f"{path} would overwrite source code or a target: choose another name")
    if os.path.isdir(path) or not os.path.isdir(path.parent):
        raise InputError(f"cannot write {path}: name a file in a directory that exists")
    if path.is_file() or not path.exists():
        with translate_os_errors(f"write {path}"):
            TemporaryFile(dir=path.resolve().parent).close()
