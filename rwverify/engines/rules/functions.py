"""The functions that a statement may call, each expressed in the kernel's term types."""

from collections.abc import Callable
from functools import partial, reduce

import sympy as sp

from .kernel import terms
from .kernel.terms import ONE, Term, build_node, build_power, divide_terms

_TWO = sp.Integer(2)
_UNARY, _BINARY = range(1, 2), range(2, 3)
build_exp = partial(build_node, sp.exp)


def _build_log(x: Term, base: Term = None) -> Term:
    return build_node(sp.log, x) if base is None else divide_terms(_build_log(x), _build_log(base))


def _build_cosh(x: Term) -> Term:
    return divide_terms(terms.add_terms(build_exp(x), build_exp(terms.negate_term(x))), _TWO)


def _build_sinh(x: Term) -> Term:
    return divide_terms(terms.subtract_terms(build_exp(x), build_exp(terms.negate_term(x))), _TWO)


def _build_variance(x: Term) -> Term:
    return terms.Expectation(build_power(terms.subtract_terms(x, terms.Expectation(x)), _TWO))


def build_quotient(numerator: Term, denominator: Term) -> Term:
    if numerator.is_Integer and denominator.is_Integer and denominator.p:
        return sp.Rational(numerator.p, denominator.p)
    return divide_terms(numerator, denominator)


# name: (allowed argument counts, term builder)
FUNCTIONS: dict[str, tuple[range, Callable[..., Term]]] = {
    "exp": (_UNARY, build_exp),
    "log": (range(1, 3), _build_log),
    "log2": (_UNARY, lambda x: _build_log(x, _TWO)),
    "log10": (_UNARY, lambda x: _build_log(x, sp.Integer(10))),
    "sqrt": (_UNARY, lambda x: build_power(x, sp.S.Half)),
    "root": (_BINARY, lambda x, n: build_power(x, build_quotient(ONE, n))),
    "pow": (_BINARY, partial(build_node, sp.Pow)),
    "rational": (_BINARY, build_quotient),
    "cosh": (_UNARY, _build_cosh),
    "sinh": (_UNARY, _build_sinh),
    "tanh": (_UNARY, lambda x: divide_terms(_build_sinh(x), _build_cosh(x))),
    "abs": (_UNARY, partial(build_node, sp.Abs)),
    "min": (range(2, 9), lambda *operands: reduce(partial(build_node, sp.Min), operands)),
    "max": (range(2, 9), lambda *operands: reduce(partial(build_node, sp.Max), operands)),
    "floor": (_UNARY, partial(build_node, sp.floor)),
    "ceiling": (_UNARY, partial(build_node, sp.ceiling)),
    "factorial": (_UNARY, partial(build_node, sp.factorial)),
    "harmonic": (_UNARY, partial(build_node, sp.harmonic)),
    "binomial": (_BINARY, partial(build_node, sp.binomial)),
}
MOMENT_FUNCTIONS = {"E": terms.Expectation, "Var": _build_variance}
ALIASES = {"ln": "log", "ceil": "ceiling", "comb": "binomial"}
CONSTANTS = {"E": build_exp(ONE), "e": build_exp(ONE), "pi": sp.pi}
