"""Target loading for the sieves: top(...), ubox(...) and every format of `load_target`.

top(3 chi(x1 x2) - chi(x3) + 1)
ubox(b=4: x1=1..2 x3=0 | x2>=2)
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from rwverify.concepts.batched import BatchedFormula
from rwverify.concepts.top import Top, WeightedParity
from rwverify.concepts.ubox import Rectangle, Side, Ubox
from rwverify.errors import InputError
from rwverify.files import read_text
from rwverify.formats.loading import detect_grid_notation, load_target
from rwverify.formats.parsing import MAX_TOKENS, parse_integer, quote
from rwverify.formats.target import MAX_VARIABLES, build_default_names
from rwverify.grid import MAX_BASE, GridFunction

MAX_WEIGHT = 10**9
MAX_FILE_CHARACTERS = 2_000_000

_TOKEN = re.compile(r"#[^\n]*|(x[0-9]+|[a-z]+|[0-9]+(?:\.[0-9]+)?|\.\.|[<>=]=|&&|\|\||\S)", re.I)
_TOKEN_ALIASES = {"\N{MINUS SIGN}": "-", "χ": "chi", "≤": "<=", "≥": ">="}
_TOKEN_ALIASES |= {symbol * 2: symbol for symbol in "=&|"}


@dataclass(frozen=True)
class GridTarget:
    function: GridFunction
    names: tuple[str, ...]


def load_grid_target(text: str, *, n: int | None = None, output: str | None = None) -> GridTarget:
    """Load a top or ubox formula or file; pass any other `text` to `load_target`."""
    text = text.strip()
    if Path(text).suffix.lower() in (".top", ".ubox"):
        location, text = text, read_text(Path(text), limit=MAX_FILE_CHARACTERS)
    elif detect_grid_notation(text):
        location = quote(text)
    else:
        target = load_target(text, n=n, output=output)
        return GridTarget(BatchedFormula(target.concept), target.names)
    if output is not None:
        raise InputError(f"{location} has a single output: omit --output")
    function = _GridParser(text, location).parse_function()
    if n is not None:
        if not function.n <= n <= MAX_VARIABLES:
            limits = f"from the target's variable count, {function.n:,}, to {MAX_VARIABLES:,}"
            raise InputError(f"--n is {n}: give a value {limits}")
        function = replace(function, n=n)
    return GridTarget(function, build_default_names(function.n))


class _GridParser:
    def __init__(self, text: str, location: str) -> None:
        self._text, self._location = text, location
        self._matches = (match for match in _TOKEN.finditer(text) if match[1])
        self._n, self._token_count = 1, 0
        self._read_token()

    def parse_function(self) -> Top | Ubox:
        is_top = self._expect_token("top", "ubox") == "top"
        self._expect_token("(")
        function = self._parse_top() if is_top else self._parse_ubox()
        if self._token:
            raise self._build_error("nothing after the closing bracket")
        return function

    def _parse_top(self) -> Top:
        parities = []
        sign = self._accept_token("+", "-")
        while sign != ")":
            weight, variables = self._parse_weighted_parity()
            parities.append(WeightedParity(-weight if sign == "-" else weight, variables))
            sign = self._expect_token("+", "-", ")")
        return Top(self._n, tuple(parities))

    def _parse_weighted_parity(self) -> WeightedParity:
        weight, variables = 1, 0
        if self._token != "chi":
            weight = self._parse_integer("chi(...) or a weight, a whole number", 0, MAX_WEIGHT)
            if not self._accept_token("*") and self._token != "chi":
                return WeightedParity(weight, variables)
        self._expect_token("chi")
        self._expect_token("(")
        while not self._accept_token(")"):
            variables ^= 1 << self._parse_variable()
            self._accept_token(",")
        return WeightedParity(weight, variables)

    def _parse_ubox(self) -> Ubox:
        if not (self._accept_token("b") and self._accept_token("=")):
            raise self._build_error("the number of values of a variable, as in ubox(b=3: x1=0..1)")
        b = self._parse_integer("b", 2, MAX_BASE)
        self._expect_token(":", ";", ",")
        rectangles = []
        while True:
            if not self._accept_token("0"):
                rectangles.append(() if self._accept_token("1") else self._parse_rectangle(b))
            if self._expect_token("|", ")") == ")":
                return Ubox(self._n, b, tuple(rectangles))

    def _parse_rectangle(self, b: int) -> Rectangle:
        sides = [self._parse_side(b)]
        while self._accept_token("&", ",") or self._token.startswith("x"):
            sides.append(self._parse_side(b))
        return tuple(sides)

    def _parse_side(self, b: int) -> Side:
        variable = self._parse_variable()
        relation = self._expect_token("=", "<=", ">=")
        value = self._parse_integer("a value", 0, b - 1)
        if relation == "=" and self._accept_token(".."):
            return Side(variable, value, self._parse_integer("an upper end", value, b - 1))
        low, high = {"=": (value, value), "<=": (0, value), ">=": (value, b - 1)}[relation]
        return Side(variable, low, high)

    def _parse_variable(self) -> int:
        number = parse_integer(self._token[1:], 1, MAX_VARIABLES)
        if not self._token.startswith("x") or number is None:
            raise self._build_error(f"a variable from x1 to x{MAX_VARIABLES}")
        self._read_token()
        self._n = max(self._n, number)
        return number - 1

    def _parse_integer(self, description: str, minimum: int, maximum: int) -> int:
        if (number := parse_integer(self._token, minimum, maximum)) is None:
            raise self._build_error(f"{description} from {minimum} to {maximum:,}")
        self._read_token()
        return number

    def _expect_token(self, *tokens: str) -> str:
        if token := self._accept_token(*tokens):
            return token
        raise self._build_error(" or ".join(map(repr, tokens)))

    def _accept_token(self, *tokens: str) -> str:
        if token := self._token if self._token in tokens else "":
            self._read_token()
        return token

    def _read_token(self) -> None:
        match = next(self._matches, None)
        self._token = _TOKEN_ALIASES.get(match[0], match[0].lower()) if match else ""
        self._offset = match.start() if match else len(self._text.rstrip())
        self._token_count += bool(match)
        if self._token_count > MAX_TOKENS:
            raise InputError(f"{self._location} exceeds the limit of {MAX_TOKENS:,} tokens")

    def _build_error(self, expected: str) -> InputError:
        *earlier_lines, line = self._text[: self._offset].split("\n")
        found = quote(self._token) if self._token else "the end"
        return InputError(
            f"{self._location}, line {len(earlier_lines) + 1}, column {len(line) + 1}: "
            f"expected {expected}, but found {found}"
        )
