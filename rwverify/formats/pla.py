"""Parser for Espresso PLA: directives, then rows of an input cube and one character per output."""

import re
from collections import Counter
from itertools import takewhile

lazy import numpy as np

from rwverify.concepts.dnf import Dnf, Term
from rwverify.errors import InputError
from rwverify.formats.parsing import Line, find_output_index, iter_lines, quote
from rwverify.formats.target import MAX_TERMS, MAX_VARIABLES, Target, build_default_names
from rwverify.points import from_text

MAX_OUTPUTS = 10_000
MAX_INPUTS_WITH_OFF_SET = 20

_SYNONYMS = str.maketrans("234", "-~1")
_SIGN_TABLES = str.maketrans("-", "0"), str.maketrans("01-", "100")  # Positive, negative literals.
# The row count and the minimiser hints, none of which changes the function.
_IGNORED_DIRECTIVES = (".p", ".phase", ".pair")
_TYPE_F_HINT = "or declare '.type f' to take the output as 0 outside its 1 rows"

type _Row = tuple[Line, str, str]  # The first line, the input cube and the outputs.


class _PlaFile:
    """The lines of a PLA file, split into `directives` by keyword and the `body` of rows."""

    def __init__(self, text: str, file: str) -> None:
        self.file, self.directives, self.body = file, dict[str, Line](), list[Line]()
        for line in iter_lines(text, file):
            if not line.text.startswith("."):
                self.body.append(line)
            elif (keyword := line.text.split()[0].lower()) in (".e", ".end"):
                break
            elif keyword in (".i", ".o", ".ilb", ".ob", ".type"):
                if (first := self.directives.setdefault(keyword, line)) is not line:
                    raise line.build_error(f"{keyword} was already given, on line {first.number}")
            elif keyword not in _IGNORED_DIRECTIVES:
                raise line.build_error(f"{quote(keyword)} is unsupported: use .i .o .ilb .ob .type")

    def parse_count(self, keyword: str, noun: str, maximum: int) -> int:
        if not (line := self.directives.get(keyword)):
            raise InputError(f"{self.file} has no {keyword} line: give the number of {noun} there")
        return line.parse_count(_get_argument(line), noun, minimum=1, maximum=maximum)

    def parse_names(self, keyword: str, default: tuple[str, ...]) -> tuple[str, ...]:
        if not (line := self.directives.get(keyword)):
            return default
        names = _split_names(line, keyword, len(default))
        if duplicates := [name for name, count in Counter(names).items() if count > 1]:
            raise line.build_error(f"{keyword} lists {quote(duplicates[0])} more than once")
        if not "".join(names).isprintable():
            raise line.build_error(f"a name in {keyword} contains a control character")
        return names

    def parse_type(self) -> str:
        if not (line := self.directives.get(".type")):
            return "fd"
        if (pla_type := _get_argument(line).lower()) not in ("f", "fd", "fr", "fdr"):
            raise line.build_error(f"type {quote(pla_type)} is unsupported: use f, fd, fr or fdr")
        return pla_type


def parse_pla(text: str, file: str, output: str | None) -> Target:
    pla = _PlaFile(text, file)
    n = pla.parse_count(".i", "inputs", MAX_VARIABLES)
    output_count = pla.parse_count(".o", "outputs", MAX_OUTPUTS)
    names = pla.parse_names(".ilb", build_default_names(n))
    indices = tuple(map(str, range(output_count)))
    outputs = pla.parse_names(".ob", indices)
    pla_type, rows = pla.parse_type(), _parse_rows(pla.body, n, output_count)
    by_index = output in indices and output not in outputs
    column = find_output_index(file, indices if by_index else outputs, output)
    label = f"output {outputs[column]}"
    rows = [(line, cube, values[column]) for line, cube, values in rows]
    if "d" in pla_type and (dont_cares := [line for line, _, value in rows if value == "-"]):
        raise dont_cares[0].build_error(
            f"{label} is don't-care here, so it is a partial function: use 0 or 1, {_TYPE_F_HINT}"
        )
    if "r" in pla_type:
        _check_partition(rows, n, label, pla.directives[".type"])
    cubes = (cube for _, cube, value in rows if value == "1")
    terms = (Term(*(from_text(cube.translate(sign)) for sign in _SIGN_TABLES)) for cube in cubes)
    return Target(Dnf(n, tuple(terms)), names)


def _get_argument(line: Line) -> str:
    return " ".join(line.text.split()[1:])


def _split_names(line: Line, keyword: str, count: int) -> tuple[str, ...]:
    """Return the first `count` words after `keyword`. Only a comment may follow them.

    A name may contain `#`, as active-low signals do (`WE#`, `#CS`), but not consist of it.
    """
    directive, *words = line.raw_text.split()
    words = [] if "#" in directive else words
    names, rest = words[:count], words[count:]
    if sum(bool(name.strip("#")) for name in names) == count and (not rest or rest[0][0] == "#"):
        return tuple(names)
    names = list(takewhile(lambda word: word[0] != "#", words))
    cause = f"{keyword} needs {count:,} names, but has {len(names):,}"
    if len(names) > count and (name := next((name for name in names if "#" in name), None)):
        cause += f": the '#' in {quote(name)} is part of the name; put a space before a comment"
    elif len(names) < min(count, len(words)):
        cause += f": the text from {quote(words[len(names)])} is read as a comment"
    raise line.build_error(cause)


def _parse_rows(body: list[Line], n: int, output_count: int) -> list[_Row]:
    """Parse `body` into rows. A row may span several lines, but must end at the end of a line."""
    rows: list[_Row] = []
    expected = f"a row needs {n:,} for the inputs and {output_count:,} for the outputs"
    pending = ""
    for line in body:
        if not pending:
            first_line = line
        groups = line.text.replace("|", " ").translate(_SYNONYMS).split()
        if invalid := re.search("[^-01~]", characters := "".join(groups)):
            raise line.build_error(f"{quote(invalid[0])} is not valid in a row: use 0, 1 or -")
        pending += characters
        if len(pending) < n + output_count:
            continue
        if len(pending) > n + output_count:
            length = len(characters if line is first_line else pending[: -len(characters)])
            raise first_line.build_error(f"this row has {length:,} characters, but {expected}")
        if line is first_line and len(groups) == 2 and (length := len(groups[0])) != n:
            raise line.build_error(f"this row splits after {length:,} characters, but {expected}")
        if "~" in pending[:n]:
            raise first_line.build_error("an input is '~' or '3', which only an output can be")
        if len(rows) == MAX_TERMS:
            raise line.build_error(f"the row count exceeds the limit of {MAX_TERMS:,}")
        rows.append((first_line, pending[:n], pending[n:]))
        pending = ""
    if pending:
        raise first_line.build_error(f"this row has {len(pending):,} characters, but {expected}")
    return rows


def _check_partition(rows: list[_Row], n: int, label: str, declaration: Line) -> None:
    """Check that each point is in the ON-set or the OFF-set of `rows`, and not in both."""
    if n > MAX_INPUTS_WITH_OFF_SET:
        raise declaration.build_error(
            f"this type is checked for don't-cares only up to {MAX_INPUTS_WITH_OFF_SET} inputs: "
            f"use fewer, {_TYPE_F_HINT}"
        )
    covered = {value: np.zeros((2,) * n, dtype=bool) for value in "01"}
    for line, cube, value in rows:
        if value in covered:
            subcube = tuple(slice(None) if bit == "-" else int(bit) for bit in cube)
            if covered["1" if value == "0" else "0"][subcube].any():
                raise line.build_error(f"{label} is {value} here, which contradicts an earlier row")
            covered[value][subcube] = True
    is_defined = covered["0"] | covered["1"]
    if not is_defined.all():
        raise declaration.build_error(
            f"no row gives {label} at {is_defined.argmin():0{n}b}, which this type makes a "
            f"don't-care: add the row, {_TYPE_F_HINT}"
        )
