"""Domain conditions, regularity conditions and symbolic differentiation of terms."""

import sympy as sp

from . import terms
from .terms import MINUS_ONE, ONE, TRUE, ZERO, Formula, Term, join_conjuncts, multiply_terms


def build_domain(tree: Term) -> Formula:
    """Return the condition under which `tree` has a real value or a truth value."""
    kind = type(tree)
    if kind in terms.INDEX_BINDERS:
        body, scope = tree.args
        inner = build_domain(body)
        limits = (join_conjuncts(build_domain(end), _build_is_integer(end)) for end in scope[1:])
        return join_conjuncts(*limits, TRUE if inner == TRUE else terms.ForAll(inner, scope))
    domains = [build_domain(part) for part in tree.args]
    inner = join_conjuncts(*domains)
    if kind in (terms.Conjunction, terms.Disjunction):  # One operand may decide: x == 0 or 1/x > 2.
        decisive = (part if kind is terms.Disjunction else terms.Not(part) for part in tree.args)
        return _build_or(inner, *map(join_conjuncts, domains, decisive, strict=True))
    if kind in terms.OUTCOME_BINDERS:
        return TRUE if inner == TRUE else terms.AlmostSurely(inner)
    return join_conjuncts(inner, _build_operator_domain(kind, tree.args))


def _build_operator_domain(kind: type, arguments: tuple[Term, ...]) -> Formula:
    if kind is sp.log:
        return _compare_zero(sp.Gt, arguments[0])
    if kind in (sp.factorial, sp.harmonic, sp.binomial):
        return join_conjuncts(
            _compare_zero(sp.Ge, arguments[0]), *map(_build_is_integer, arguments)
        )
    if kind is terms.SequenceEntry:
        return _build_is_integer(arguments[1])
    if kind is not sp.Pow:
        return TRUE
    base, exponent = arguments
    if exponent.is_Integer:
        return TRUE if exponent.p >= 0 else _compare_zero(sp.Ne, base)
    if exponent.is_Rational:
        return _compare_zero(sp.Ge if exponent.p > 0 else sp.Gt, base)
    return join_conjuncts(
        _build_or(_compare_zero(sp.Ge, base), _build_is_integer(exponent)),
        _build_or(_compare_zero(sp.Ne, base), _compare_zero(sp.Ge, exponent)),
    )


def _compare_zero(kind: type, term: Term) -> Formula:
    """Return `term > 0`, `term >= 0` or `term != 0`; TRUE if `term` is a positive rational."""
    return TRUE if term.is_Rational and term.p > 0 else terms.build_node(kind, term, ZERO)


def _build_is_integer(term: Term) -> Formula:
    return TRUE if terms.is_integer(term) else terms.IsInteger(term)


def _build_or(*formulas: Formula) -> Formula:
    return TRUE if TRUE in formulas else terms.Disjunction(*formulas)


def build_regularity(term: Term, x: Term, *, smooth: bool) -> Formula:
    """Return a condition under which `term` is continuous in `x` or, if `smooth`, analytic."""
    if x not in terms.get_symbols(term) or term == x:
        return TRUE
    kind = type(term)
    if kind not in (sp.Add, sp.Mul, sp.Pow, sp.exp, sp.log):
        raise terms.RuleError(f"{kind.__name__} has no derivative")
    local = _build_operator_domain(kind, term.args)
    if kind is sp.Pow and not term.args[1].is_Integer:
        base, exponent = term.args
        local = _compare_zero(sp.Gt, base)
        if not smooth:
            at_zero = join_conjuncts(_compare_zero(sp.Ge, base), _compare_zero(sp.Gt, exponent))
            local = _build_or(local, at_zero)
    return join_conjuncts(*(build_regularity(part, x, smooth=smooth) for part in term.args), local)


def differentiate_term(term: Term, x: Term) -> Term:
    """Return the derivative of `term` in `x`, which is valid where `term` is smooth."""
    if x not in terms.get_symbols(term):
        return ZERO
    if term == x:
        return ONE
    kind, parts = type(term), term.args
    partials = [differentiate_term(part, x) for part in parts]
    if kind is sp.Add:
        return terms.add_terms(*partials)
    if kind is sp.Mul:
        nonzero = ((k, d) for k, d in enumerate(partials) if d is not ZERO)
        products = (multiply_terms(*parts[:k], d, *parts[k + 1 :]) for k, d in nonzero)
        return terms.add_terms(*products)
    if kind is sp.exp:
        return multiply_terms(partials[0], term)
    if kind is sp.log:
        return terms.divide_terms(partials[0], parts[0])
    if kind is not sp.Pow:
        raise terms.RuleError(f"{kind.__name__} has no derivative")
    base, exponent = parts
    if exponent is ZERO:
        return ZERO
    if exponent.is_Rational:
        return multiply_terms(exponent, terms.build_power(base, exponent + MINUS_ONE), partials[0])
    logarithm = multiply_terms(exponent, terms.build_node(sp.log, base))
    return multiply_terms(term, differentiate_term(logarithm, x))
