"""Line splitting, error locations and output selection, shared by the format parsers."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from rwverify.errors import InputError

MAX_LINES = 500_000
MAX_TOKENS = 200_000
_MAX_LISTED_OUTPUTS = 200


class Line(NamedTuple):
    file: str
    number: int
    text: str  # Without the comment and the surrounding whitespace.
    raw_text: str

    def build_error(self, cause: str) -> InputError:
        return InputError(f"{self.file}, line {self.number}: {cause}")

    def parse_count(self, word: str, noun: str, *, minimum: int, maximum: int) -> int:
        """Parse `word` as the number of `noun`, which must be from `minimum` to `maximum`."""
        if (count := parse_integer(word, minimum, maximum)) is None:
            expected = f"an integer from {minimum} to {maximum:,}"
            raise self.build_error(f"the number of {noun} is {quote(word)}: expected {expected}")
        return count


def parse_integer(word: str, minimum: int, maximum: int) -> int | None:
    """Return the value of the digits `word` if it is from `minimum` to `maximum`, else None."""
    # `int` raises on more than 4,300 digits, and `float` does not.
    is_valid = re.fullmatch("[0-9]+", word) and minimum <= float(word) <= maximum
    return int(float(word)) if is_valid else None


def iter_lines(text: str, file: str) -> Iterator[Line]:
    """Yield the lines of `text` that are not blank once their `#` comment is removed."""
    if text.count("\n") > MAX_LINES:
        raise InputError(f"{file} exceeds the limit of {MAX_LINES:,} lines")
    for number, line in enumerate(text.split("\n"), start=1):
        if content := line.partition("#")[0].strip():
            yield Line(file, number, content, line)


def quote(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def find_output_index(file: str, names: Sequence[str], output: str | None) -> int:
    """Return the index of `output` in `names`, or of its only case-insensitive match."""
    listing = ", ".join(s if s.isprintable() else repr(s) for s in names[:_MAX_LISTED_OUTPUTS])
    if len(names) > _MAX_LISTED_OUTPUTS:
        listing += f" and {len(names) - _MAX_LISTED_OUTPUTS:,} more"
    if output is None:
        if len(names) == 1:
            return 0
        raise InputError(f"{file} has {len(names):,} outputs: choose with --output from {listing}")
    if output in names:
        return names.index(output)
    matches = [index for index, name in enumerate(names) if name.casefold() == output.casefold()]
    if len(matches) == 1:
        return matches[0]
    suggestions = get_close_matches(output, names, n=1)
    hint = f"did you mean {quote(suggestions[0])}? Its" if suggestions else "its"
    raise InputError(f"{file} has no output {quote(output)}: {hint} outputs are {listing}")
