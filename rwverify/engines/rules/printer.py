"""Text and MathML printers that preserve the order and form of the input."""

from html import escape
from typing import Any

import sympy as sp
from sympy.printing.mathml import MathMLPresentationPrinter

from .kernel import terms
from .kernel.terms import MINUS_ONE, ONE, Term, multiply_terms

_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _POWER, _ATOM = range(8)
_OPERATORS = {sp.Lt: "<", sp.Le: "<=", sp.Eq: "==", sp.Ne: "!=", sp.Ge: ">=", sp.Gt: ">"}
_MATHML_OPERATORS = _OPERATORS | {sp.Le: "≤", sp.Eq: "=", sp.Ne: "≠", sp.Ge: "≥"}


def _strip_minus(term: Term) -> Term | None:
    """Return `term` without its leading minus sign, or None if it has none."""
    if term.is_Rational:
        return -term if term.p < 0 else None
    if type(term) is sp.Mul and (first := _strip_minus(term.args[0])) is not None:
        return multiply_terms(first, *term.args[1:])
    return None


def _is_inverse(term: Term) -> bool:
    return type(term) is sp.Pow and term.args[1] is MINUS_ONE


def _get_precedence(tree: Term) -> int:
    kind = type(tree)
    if kind in _OPERATORS:
        return _COMPARISON
    if _strip_minus(tree) is not None:
        return _SUM
    if _is_inverse(tree) or (tree.is_Rational and tree.q > 1):
        return _PRODUCT
    if kind is sp.Pow:
        return _ATOM if tree.args[1] is sp.S.Half else _POWER
    connectives = {terms.Disjunction: _OR, terms.Conjunction: _AND, terms.Not: _NOT}
    return {**connectives, sp.Add: _SUM, sp.Mul: _PRODUCT}.get(kind, _ATOM)


def _to_call(tree: Term) -> tuple[str, tuple[Term, ...]]:
    kind, parts = type(tree), tree.args
    if kind is terms.SequenceEntry:
        return parts[0].name, parts[1:]
    if kind is terms.Expectation:
        return ("Pr", parts[0].args) if type(parts[0]) is terms.Indicator else ("E", parts)
    if kind is terms.ForAll and len(parts[1]) == 1:
        return "ForAll", (parts[0], parts[1][0])
    return "" if kind is sp.Tuple else kind.__name__, parts


def format_text(tree: Term, min_precedence: int = _OR) -> str:
    """Format `tree` in the input notation, in parentheses if it is below `min_precedence`."""
    kind, parts = type(tree), tree.args
    if _get_precedence(tree) < min_precedence:
        return f"({format_text(tree)})"
    if kind in (terms.Conjunction, terms.Disjunction):
        separator, empty = (" and ", "0 == 0") if kind is terms.Conjunction else (" or ", "0 != 0")
        return separator.join(format_text(part, _NOT) for part in parts) or empty
    if kind is terms.Not:
        return f"not {format_text(parts[0], _ATOM)}"
    if kind in _OPERATORS:
        return f"{format_text(parts[0])} {_OPERATORS[kind]} {format_text(parts[1])}"
    if (positive := _strip_minus(tree)) is not None:
        return f"-{format_text(positive, _PRODUCT)}"
    if not parts:
        return str(tree.name if tree.is_Symbol else tree)
    if kind is sp.Add:
        rest = ((" + ", p) if (q := _strip_minus(p)) is None else (" - ", q) for p in parts[1:])
        return format_text(parts[0]) + "".join(op + format_text(p, _PRODUCT) for op, p in rest)
    if kind is sp.Mul:
        rest = (("/", p.base) if _is_inverse(p) else ("*", p) for p in parts[1:])
        first = format_text(parts[0], _PRODUCT)
        return first + "".join(op + format_text(p, _POWER) for op, p in rest)
    if _is_inverse(tree):
        return f"1/{format_text(parts[0], _POWER)}"
    if kind is sp.Pow:
        if parts[1] is sp.S.Half:
            return f"sqrt({format_text(parts[0])})"
        return f"{format_text(parts[0], _ATOM)}**{format_text(parts[1], _ATOM)}"
    name, arguments = _to_call(tree)
    return f"{name}({', '.join(map(format_text, arguments))})"


def format_mathml(*pieces: Term | str) -> str:
    """Return one row of presentation MathML for `pieces`, which are trees and plain text."""
    printer = _MathMLPrinter()
    children = (printer.build_leaf("mtext", p) if isinstance(p, str) else p for p in pieces)
    return str(printer.build_row(*children).toxml())


class _MathMLPrinter(MathMLPresentationPrinter):  # type: ignore[misc]
    """Printer that delegates only symbols and numbers to SymPy, which would reorder operands."""

    def build_leaf(self, tag: str, content: str) -> Any:
        element = self.dom.createElement(tag)
        spaced = content.replace(" ", "\N{NO-BREAK SPACE}")
        element.appendChild(self.dom.createTextNode(escape(spaced)))  # SymPy does not escape.
        return element

    def build_row(self, *children: Any, tag: str = "mrow") -> Any:
        element = self.dom.createElement(tag)
        for child in children:
            if isinstance(child, str):
                child = self.build_leaf("mo", child)
            element.appendChild(self.render_tree(child) if isinstance(child, sp.Basic) else child)
        return element

    def render_tree(self, tree: Term, min_precedence: int = _OR) -> Any:
        kind, parts = type(tree), tree.args
        if _get_precedence(tree) < min_precedence:
            return self.build_row("(", tree, ")")
        if kind in (terms.Conjunction, terms.Disjunction):
            separator = "\N{LOGICAL AND}" if kind is terms.Conjunction else "\N{LOGICAL OR}"
            return self._join_operands(separator, [self.render_tree(part, _NOT) for part in parts])
        if kind is terms.Not:
            return self.build_row("¬", self.render_tree(parts[0], _ATOM))
        if kind in _OPERATORS:
            return self.build_row(parts[0], _MATHML_OPERATORS[kind], parts[1])
        if (positive := _strip_minus(tree)) is not None:
            return self.build_row("\N{MINUS SIGN}", self.render_tree(positive, _PRODUCT))
        if not parts:
            return self._print(sp.Symbol(tree.name) if tree.is_Symbol else tree)
        if kind is sp.Add:
            children = [parts[0]]
            for part in parts[1:]:
                is_negative = _strip_minus(part) is not None
                children += [part] if is_negative else ["+", self.render_tree(part, _PRODUCT)]
            return self.build_row(*children)
        if kind is sp.Mul or _is_inverse(tree):
            return self._render_fraction(parts if kind is sp.Mul else (tree,))
        return self._render_function(tree)

    def _render_fraction(self, factors: tuple[Term, ...]) -> Any:
        numer = [factor for factor in factors if not _is_inverse(factor)]
        if denom := [factor.args[0] for factor in factors if _is_inverse(factor)]:
            return self.build_row(multiply_terms(*numer), multiply_terms(*denom), tag="mfrac")
        return self._join_operands("·", [self.render_tree(factor, _PRODUCT) for factor in numer])

    def _render_function(self, tree: Term) -> Any:
        kind, parts = type(tree), tree.args
        brackets = {sp.Abs: "||", sp.floor: "⌊⌋", sp.ceiling: "⌈⌉"}
        if kind in brackets:
            return self.build_row(brackets[kind][0], parts[0], brackets[kind][1])
        if kind is sp.Pow and parts[1] is sp.S.Half:
            return self.build_row(parts[0], tag="msqrt")
        if kind is sp.Pow:
            return self.build_row(self.render_tree(parts[0], _ATOM), parts[1], tag="msup")
        if tree == terms.build_node(sp.exp, ONE):
            return self.build_leaf("mi", "e")
        if kind is sp.factorial:
            return self.build_row(self.render_tree(parts[0], _ATOM), "!")
        if kind is sp.harmonic:
            return self.build_row(self.build_leaf("mi", "H"), parts[0], tag="msub")
        if kind in (sp.Sum, sp.Product):
            index, first, last = parts[1]
            sign, lower = "∑" if kind is sp.Sum else "∏", self.build_row(index, "=", first)
            operator = self.build_row(sign, lower, last, tag="munderover")
            return self.build_row("(", operator, self.render_tree(parts[0], _PRODUCT), ")")
        name, arguments = _to_call(tree)
        argument_list = self.build_row("(", self._join_operands(",", arguments), ")")
        return self.build_row(self.build_leaf("mi", name), argument_list)

    def _join_operands(self, operator: str, operands: Any) -> Any:
        return self.build_row(*[piece for operand in operands for piece in (operator, operand)][1:])
