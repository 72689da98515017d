"""Normalization of a statement's text, and its parsing into a Python AST that is never run."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterable
from itertools import groupby

from rwverify.errors import InputError

MAX_TEXT_LENGTH = 4_000
MAX_NESTING_DEPTH = 60
NESTING_MESSAGE = f"it is nested more than {MAX_NESTING_DEPTH} levels deep"
_REPLACEMENTS = str.maketrans(
    {"≤": "<=", "≥": ">=", "≠": "!=", "^": "**", "\ufeff": ""}
    | {"\N{MINUS SIGN}": "-", "\N{EN DASH}": "-", "\N{MULTIPLICATION SIGN}": "*", "·": "*"}
    | {"⩽": "<=", "⩾": ">=", "≦": "<=", "≧": ">=", "⋅": "*", "÷": "/", "∞": "oo"}
)
_HINTS = (
    (r"\\", "write log(x) and a/b, without LaTeX's backslashes"),
    (r"=>|=<|<>", "the comparisons are <, <=, ==, !=, >= and >"),
    (r"!(?!=)", "write factorial(...) for the factorial of an expression"),
    (r"√", "write sqrt(x) for a square root"),
    (r"\bfor\b|∀", "omit 'for all': every symbol is universally quantified"),
    (r"\|", "write Abs(x) for an absolute value"),
    (
        r"\b[\d.]+\s*[^\W\d]|[\w)]\s+\w|\)\w",
        "write every product with *, and f(x) with parentheses",
    ),
)


class ParsedText:
    """The `original` text, its `source` normalized to Python syntax, and the AST `tree` of that."""

    def __init__(self, text: str) -> None:
        self.original = " ".join(text.split())
        if len(self.original) > MAX_TEXT_LENGTH:
            raise self.build_error(f"it is longer than {MAX_TEXT_LENGTH:,} characters")
        self.source = self._normalize_source()
        try:
            with warnings.catch_warnings(action="ignore"):
                self.tree = ast.parse(self.source, mode="eval").body
        except RecursionError, MemoryError:
            raise self.build_error(NESTING_MESSAGE) from None
        except (SyntaxError, ValueError) as error:
            hints = (hint for pattern, hint in _HINTS if re.search(pattern, self.source))
            reason = str(getattr(error, "msg", error)) if self.source else "it is empty"
            is_unbalanced = "parenthes" in reason or "'('" in reason
            raise self.build_error(reason if is_unbalanced else next(hints, reason)) from None

    def _normalize_source(self) -> str:
        text = ""
        for is_superscript, characters in groupby(
            self.original.replace("ϖ", "varpi"), _is_superscript
        ):
            run = unicodedata.normalize("NFKC", "".join(characters))
            # An implicit product would be parsed as one name, and n²! as n**(2!).
            if text and re.search(r"[^\W\d]\w" if is_superscript else r"^!(?!=)", run):
                raise self.build_error("a superscript is ambiguous here: write the power with **")
            text += f"**({run})" if is_superscript else run
        text = text.translate(_REPLACEMENTS)
        if "#" in text:
            raise self.build_error("# is not part of the notation")
        # n!=m is 'not equal', unless its spacing or another factorial suggests n! = m.
        is_mixed = re.search(r"[\w)]!=", text) and re.search(r"!(?!=)", text)
        if is_mixed or re.search(r"!!|[\w)]!=[= ]", text):
            raise self.build_error("write factorial(n) == m for a factorial, or n != m otherwise")
        text = re.sub(r"(?<![\w.])(\w+)!(?!=)", r"factorial(\1)", text)
        text = re.sub(r"(?<![\w)])(\([^()]*\))!(?!=)", r"factorial\1", text)
        text = re.sub(r"(?<![<>=!])=(?![<>=])", "==", text)
        return re.sub(r"\bπ\b", "pi", re.sub(r"\blambda\b", "λ", text)).strip()

    def build_error(self, reason: str) -> InputError:
        excerpt = self.original if len(self.original) <= 80 else f"{self.original[:77]}..."
        return InputError(f"cannot parse {excerpt!r}: {reason}")

    def get_text(self, tree: ast.expr) -> str:
        return str(ast.get_source_segment(self.source, tree))


def check_name_collisions(texts: Iterable[str]) -> None:
    """Raise `InputError` if two distinct names in `texts` have the same NFKC normal form."""
    variants: dict[str, str] = {}
    baseline = "".join(" " if _is_superscript(char) else char for char in " ".join(texts))
    for name in re.findall(r"[^\W\d]\w*", baseline):
        first = variants.setdefault(unicodedata.normalize("NFKC", name), name)
        if first[0] != name[0]:
            raise InputError(f"{first} and {name} would be one symbol: use one, or rename one")


def _is_superscript(char: str) -> bool:
    return unicodedata.decomposition(char).startswith("<super>")
