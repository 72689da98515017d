"""Lemma table: the only axioms that Z3 receives about uninterpreted functions."""

from dataclasses import dataclass
from functools import cache, lru_cache

import sympy as sp

from ..parser import Scope, parse_formula
from . import terms
from .terms import ONE, ZERO, Formula, RuleError, Term, build_implication, build_node

_MONOTONIC = "a < b and {f}(a) < {f}(b) or a == b and {f}(a) == {f}(b) or a > b and {f}(a) > {f}(b)"
_IN_DOMAIN = "a >= 0 and IsInteger(a) and IsInteger(b)"
# name: (side condition, fact), for all real a and b
LEMMAS = {
    "exp is positive": ("", "exp(a) > 0"),
    "exp increases": ("", _MONOTONIC.format(f="exp")),
    "exp lies above its tangents": ("a != b", "exp(b) > exp(a)*(1 + b - a)"),
    "power of exp": ("", "exp(a)**b == exp(a*b)"),
    "log increases": ("a > 0 and b > 0", _MONOTONIC.format(f="log")),
    "log lies below its tangents": ("a > 0 and b > 0 and a != b", "log(b) < log(a) + (b - a)/a"),
    "root": ("a >= 0 and b > 0", "a**(1/b) >= 0 and (a**(1/b))**b == a"),
    "power of a positive base": ("a > 0", "a**b > 0"),
    "power of a negative base": (
        "a < 0 and IsInteger(b)",
        "a**b == (-a)**b and not IsInteger((b + 1)/2) or a**b == -(-a)**b and not IsInteger(b/2)",
    ),
    "power of zero": ("a == 0 and b > 0", "a**b == 0"),
    "zeroth power": ("b == 0", "a**b == 1"),
    "next power": ("b >= 0 and (a >= 0 or IsInteger(b))", "a**(b + 1) == a*a**b"),
    "integer power": ("IsInteger(a) and IsInteger(b) and b >= 0", "IsInteger(a**b)"),
    "absolute value": ("", "Abs(a) >= 0 and (Abs(a) == a or Abs(a) == -a)"),
    "maximum": ("", "a >= b and Max(a, b) == a or a <= b and Max(a, b) == b"),
    "minimum": ("", "a <= b and Min(a, b) == a or a >= b and Min(a, b) == b"),
    "floor": ("", "a - 1 < floor(a) <= a"),
    "ceiling": ("", "a <= ceiling(a) < a + 1"),
    "factorial is positive": ("a >= 0 and IsInteger(a)", "factorial(a) >= 1"),
    "harmonic is not negative": ("a >= 0 and IsInteger(a)", "harmonic(a) >= 0"),
    "range of a binomial": (
        _IN_DOMAIN,
        "(b < 0 or b > a) and binomial(a, b) == 0 or (b == 0 or b == a) and binomial(a, b) == 1"
        " or 0 < b < a and binomial(a, b) >= a",
    ),
    "Pascal's rule": (_IN_DOMAIN, "binomial(a + 1, b) == binomial(a, b) + binomial(a, b - 1)"),
}
INDICATOR = "indicator"
SPECIAL_CASE = "special case"
_PLACEHOLDERS = tuple(map(terms.create_symbol, "ab"))


@dataclass(frozen=True)
class LemmaInstance:
    """The name of a lemma, and the terms to substitute for its placeholders."""

    lemma: str
    arguments: tuple[Term, ...]

    def to_formula(self) -> Formula:
        return _instantiate_lemma(self.lemma, self.arguments)


@lru_cache(maxsize=4096)
def _instantiate_lemma(lemma: str, arguments: tuple[Term, ...]) -> Formula:
    if lemma == INDICATOR:
        (event,) = arguments
        return terms.Disjunction(
            terms.Conjunction(event, build_node(sp.Eq, terms.Indicator(event), ONE)),
            terms.Conjunction(terms.Not(event), build_node(sp.Eq, terms.Indicator(event), ZERO)),
        )
    if lemma == SPECIAL_CASE:
        quantified, value = arguments
        if type(quantified) is not terms.ForAll:
            raise RuleError("only a ForAll formula has special cases")
        body, (index, *limits) = quantified.args
        in_range = terms.build_range_check(value, tuple(limits))
        premise = terms.join_conjuncts(quantified, terms.IsInteger(value), in_range)
        return build_implication(premise, terms.replace_symbols(body, {index: value}))
    values = dict(zip(_PLACEHOLDERS, arguments, strict=False))
    return terms.replace_symbols(_parse_lemma(lemma), values)


@cache
def _parse_lemma(name: str) -> Formula:
    side_condition, fact = LEMMAS[name]
    scope = Scope(check_integers=False)
    premise = parse_formula(side_condition, scope) if side_condition else terms.TRUE
    return build_implication(premise, parse_formula(fact, scope))
