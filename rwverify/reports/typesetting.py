"""Converts statements to sanitised HTML: formulas to MathML, and prose to formatted text."""

import re
from html.parser import HTMLParser

from markupsafe import Markup, escape

from rwverify.claims import Formula

_ALLOWED_ELEMENTS = re.compile(
    r"m(i|n|o|s|text|space|row|frac|sqrt|root|style|sub|sup|subsup|under|over|underover|table|tr|td)"
)
_ALLOWED_ATTRS = {"accent", "fence", "form", "linethickness", "mathvariant", "stretchy", "width"}

_RELATIONS = {"<=": "\N{LESS-THAN OR EQUAL TO}", ">=": "\N{GREATER-THAN OR EQUAL TO}", "!=": "≠"}
_GREEK = {"alpha": "\N{GREEK SMALL LETTER ALPHA}", "beta": "β", "delta": "δ", "eps": "ε"}
_GREEK |= {"epsilon": "ε", "theta": "θ", "rho": "\N{GREEK SMALL LETTER RHO}"}
_SYMBOL = re.compile(
    rf"(?<![<=>])(?:<=|>=|!=)(?![<=>])|(?<![\w.-])(?:{'|'.join(_GREEK)})(?![a-z-])"
)
_GROUP = r"\((?P<round>(?:[^()]|\([^()]*\))*)\)|\{(?P<curly>[^{}]*)\}"
_SCRIPT = re.compile(
    rf"(?<=[\w)\]}}|])(?P<mark>\^|\*\*|_)(?:{_GROUP}|(?P<word>-?(?:\d+(?:\.\d+)?|[^\W\d_])(?!\w)))"
)


def format_statement(statement: str | Formula) -> Markup:
    if not hasattr(statement, "to_mathml"):
        return format_prose(str(statement))
    sanitiser = _MathMLSanitiser()
    sanitiser.feed(statement.to_mathml())
    sanitiser.close()
    formula = Markup(f"<math>{''.join(sanitiser.parts)}</math>")
    gloss = getattr(statement, "gloss", "")
    return format_prose(f"{gloss} Checked as: ") + formula if gloss else formula


def format_prose(text: str) -> Markup:
    """Return `text` as HTML with relation symbols, Greek letters, superscripts and subscripts."""
    text = _SYMBOL.sub(lambda match: (_RELATIONS | _GREEK)[match[0]], text)
    parts, offset = [], 0
    for script in _SCRIPT.finditer(text):
        content = format_prose(script["round"] or script["curly"] or script["word"] or "")
        template = Markup("<sub>{}</sub>" if script["mark"] == "_" else "<sup>{}</sup>")
        parts += [escape(text[offset : script.start()]), template.format(content)]
        offset = script.end()
    return Markup().join([*parts, escape(text[offset:])])


class _MathMLSanitiser(HTMLParser):
    """HTML parser that keeps only MathML layout elements and attributes, and escapes all text."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if _ALLOWED_ELEMENTS.fullmatch(tag):
            allowed = (f' {key}="{escape(value)}"' for key, value in attrs if key in _ALLOWED_ATTRS)
            self.parts.append(f"<{tag}{''.join(allowed)}>")

    def handle_endtag(self, tag: str) -> None:
        if _ALLOWED_ELEMENTS.fullmatch(tag):
            self.parts.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        self.parts.append(escape(data))
