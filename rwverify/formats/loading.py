"""Target loading: selects the parser for a formula or a file path."""

import re
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

from rwverify.errors import InputError
from rwverify.files import read_text
from rwverify.formats.bnet import parse_bnet
from rwverify.formats.dimacs import parse_dimacs
from rwverify.formats.formula import parse_formula
from rwverify.formats.parsing import quote
from rwverify.formats.pla import parse_pla
from rwverify.formats.target import MAX_VARIABLES, Target
from rwverify.points import format_variable

MAX_CHARACTERS = 20_000_000
_MULTI_OUTPUT_PARSERS = {".pla": parse_pla, ".bnet": parse_bnet}


def load_target(text: str | Path, *, n: int | None = None, output: str | None = None) -> Target:
    """Load the target `text`: a formula, or the path of a .pla, .dnf or .bnet file.

    `n` adds irrelevant variables, up to that total. `output` selects one of a file's outputs by
    name or, in a PLA, by 0-based index.
    """
    if n is not None and not 1 <= n <= MAX_VARIABLES:
        raise InputError(f"--n is {n}: give a number of variables from 1 to {MAX_VARIABLES:,}")
    target = _parse_target(str(text), None if output is None else str(output).strip())
    if n is None:
        return target
    if n < target.n:
        raise InputError(f"--n is {n}, but the target has {target.n:,} variables: increase --n")
    used_names = set(target.names)
    new_names = (name for name in map(format_variable, count(target.n)) if name not in used_names)
    return Target(replace(target.concept, n=n), (*target.names, *islice(new_names, n - target.n)))


def ensure_target(target: str | Path | Target, *, n: int | None, output: str | None) -> Target:
    """Return `target` if it is already a `Target`; otherwise load it with `load_target`."""
    if not isinstance(target, Target):
        return load_target(target, n=n, output=output)
    if n is not None or output is not None:
        raise InputError("target is already loaded: pass n and output to load_target instead")
    return target


def detect_grid_notation(text: str) -> str | None:
    """Return "top" or "ubox" if `text` is a formula or a path in that notation, else None."""
    match = re.fullmatch(r".*\.(top|ubox)|(top|ubox)(?:\s*\(.*)?", text.strip(), re.I | re.S)
    return (match[1] or match[2]).lower() if match else None


def _parse_target(text: str, output: str | None) -> Target:
    file = text.strip()
    if notation := detect_grid_notation(file):
        raise InputError(
            f"{quote(file)} is a {notation} target, which only the approximate learners take: "
            "give it to `rwverify learn` without --learner"
        )
    path = Path(file)
    suffix = path.suffix.lower()
    if parse := _MULTI_OUTPUT_PARSERS.get(suffix):
        return parse(read_text(path, limit=MAX_CHARACTERS), file, output)
    if suffix == ".dnf":
        target = parse_dimacs(read_text(path, limit=MAX_CHARACTERS), file)
    elif not file or "/" in file or suffix[1:].isalpha():
        raise InputError(
            f"{quote(file)} is not a target: give a formula such as 'x1 x2 | ~x3', "
            "or a file whose name ends in .pla, .dnf or .bnet"
        )
    else:
        target = parse_formula(text)
    if output is not None:
        raise InputError(f"{quote(file)} has a single output: omit --output")
    return target
