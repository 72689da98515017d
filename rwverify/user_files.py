"""Distinguishes the user's files and modules from installed libraries."""

import os
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

_LIBRARY_DIRECTORIES = Path(os.__file__).parent, Path(__file__).parent


def is_file_name(name: str) -> bool:
    return name.lower().endswith(".py")


@cache
def is_user_path(name: str) -> bool:
    """Whether a file or directory is outside rwverify, the standard library and site-packages."""
    path = Path(name)
    if name.startswith("<") or {"site-packages", "dist-packages"}.intersection(path.parts):
        return False
    if any(map(path.is_relative_to, _LIBRARY_DIRECTORIES)):
        return False
    return not any(part.name in _list_installed(part.parent) for part in (path, *path.parents))


def is_user_namespace(namespace: Mapping[str, Any]) -> bool:
    """Whether these are the globals of one of the user's modules, or of an interactive session."""
    if str(namespace.get("__name__")).partition(".")[0] == __package__:
        return False
    if file := namespace.get("__file__"):
        return is_user_path(file)
    if directories := list(namespace.get("__path__") or ()):
        return all(map(is_user_path, directories))
    return namespace.get("__spec__") is None


@cache
def _list_installed(directory: Path) -> set[str]:
    """Return the top-level names that `pip install --target` has put in `directory`."""
    records = (each.read_text(errors="replace") for each in directory.glob("*.dist-info/RECORD"))
    return {name for record in records for name in re.findall(r"^[^/,]+", record, re.MULTILINE)}
