"""Evaluation at a point or over a box, in exact rationals if possible, else in Arb intervals."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, reduce
from operator import add, mul
from typing import Any

import sympy as sp
from flint import arb, ctx, fmpq

from . import terms
from .terms import Formula, Term, get_symbols

# An fmpq or an arb. A sequence is a tuple of one period, from w(1). A random variable is a tuple
# of equally likely outcomes.
type Value = Any
type Point = Mapping[Term, Value]

MAX_EXACT_BITS = 40_000
MAX_TERM_COUNT = 2_000
_OUTCOME = object()


class NoValueError(Exception):
    """The term is undefined at the point, exceeds a size limit, or needs more precision."""


def get_signs(number: Value) -> set[int]:
    """Return the possible signs of `number`. An Arb comparison is true only if it is certain."""
    excluded = {-1: number >= 0, 0: number > 0 or number < 0, 1: number <= 0}
    return {sign for sign, is_excluded in excluded.items() if not is_excluded}


def evaluate_term(term: Term, point: Point) -> Value:
    kind = type(term)
    if kind in _FUNCTIONS:
        result = _FUNCTIONS[kind](*[evaluate_term(argument, point) for argument in term.args])
        _require_value(type(result) is fmpq or result.is_finite())
        return result
    if term.is_Rational:
        return fmpq(term.p, term.q)
    if kind is terms.RandomVariable:
        return point[term][point[_OUTCOME] % len(point[term])]
    if term.is_Symbol:
        return point[term]
    if kind is terms.SequenceEntry:
        entries = point[term.args[0]]
        return entries[(_to_integer(evaluate_term(term.args[1], point)) - 1) % len(entries)]
    if kind is terms.Indicator:
        truth = evaluate_formula(term.args[0], point)
        _require_value(truth is not None)
        return fmpq(1 if truth else 0)
    _require_value(kind in (sp.Sum, sp.Product, terms.Expectation))
    symbols = get_symbols(term)
    if any(type(x) is terms.RandomVariable or type(point[x]) is arb for x in symbols):
        return _evaluate_aggregate(term, point)
    return _evaluate_cached(term, frozenset((x, point[x]) for x in symbols), ctx.prec)


def evaluate_rational(term: Term) -> fmpq | None:
    """Return the value of `term` if it has no symbols and evaluates to an exact rational."""
    try:
        number = None if get_symbols(term) else evaluate_term(term, {})
    except NoValueError:
        return None
    return number if type(number) is fmpq else None


@lru_cache(maxsize=4096)
def _evaluate_cached(term: Term, values: frozenset[tuple[Term, Value]], bits: int) -> Value:
    """Memoize the inner sums of nested sums. `bits` is used only as part of the cache key."""
    return _evaluate_aggregate(term, dict(values))


def _evaluate_aggregate(term: Term, point: Point) -> Value:
    kind = type(term)
    values = [evaluate_term(term.args[0], case) for case in _iter_bindings(term, point)]
    if kind is sp.Product:
        return reduce(mul, values, fmpq(1))
    return sum(values, fmpq(0)) / (len(values) if kind is terms.Expectation else 1)


def evaluate_formula(formula: Formula, point: Point) -> bool | None:
    """Return the truth value of `formula` at `point`, or None if it is undetermined."""
    kind, parts = type(formula), formula.args
    try:
        if kind in terms.SIGNS:
            signs = get_signs(evaluate_term(parts[0], point) - evaluate_term(parts[1], point))
            allowed = terms.SIGNS[kind]
            return True if signs <= allowed else None if signs & allowed else False
        if kind is terms.IsInteger:
            number = evaluate_term(parts[0], point)
            if type(number) is fmpq:
                return bool(number.q == 1)
            return None if number.contains_integer() else False
        if kind in (terms.ForAll, terms.AlmostSurely):
            return _fold_and(
                evaluate_formula(parts[0], case) for case in _iter_bindings(formula, point)
            )
    except NoValueError:
        return None
    if kind is terms.Conjunction:
        return _fold_and(evaluate_formula(part, point) for part in parts)
    if kind is terms.Disjunction:
        return _apply_not(_fold_and(_apply_not(evaluate_formula(part, point)) for part in parts))
    if kind is terms.Not:
        return _apply_not(evaluate_formula(parts[0], point))
    return True if kind is terms.Integrable else None


def _fold_and(truths: Iterable[bool | None]) -> bool | None:
    result: bool | None = True
    for truth in truths:
        if truth is False:
            return False
        result = result and truth
    return result


def _apply_not(truth: bool | None) -> bool | None:
    return None if truth is None else not truth


def _iter_bindings(binder: Term, point: Point) -> Iterator[Point]:
    """Yield `point`, extended by each index value or outcome that `binder` ranges over."""
    body = binder.args[0]
    period = math.lcm(*(len(point[s]) for s in get_symbols(binder) if type(point[s]) is tuple))
    if type(binder) in terms.OUTCOME_BINDERS:
        return ({**point, _OUTCOME: outcome} for outcome in range(period))
    index, *limits = binder.args[1]
    first, last = [_to_integer(evaluate_term(limit, point)) for limit in limits] or (1, period)
    if not limits:  # One period covers all integers if the index occurs only as a subscript.
        parts = list(terms.iter_subterms(body))
        subscripts = sum(type(p) is terms.SequenceEntry and p.args[1] == index for p in parts)
        _require_value(subscripts == parts.count(index))
    _require_value(last - first < MAX_TERM_COUNT)
    return ({**point, index: fmpq(k)} for k in range(first, last + 1))


def _require_value(condition: object) -> None:
    if not condition:
        raise NoValueError


def _to_integer(number: Value) -> int:
    _require_value(type(number) is fmpq and number.q == 1)
    return int(number.p)


def _compute_power(base: Value, exponent: Value) -> Value:
    exact = type(base) is fmpq
    if type(exponent) is fmpq and exponent.q == 1:
        _require_value(exponent >= 0 or 0 not in get_signs(base))
        if exact and base in (0, 1, -1):
            return base ** (2 - int(exponent.p % 2)) if exponent else fmpq(1)
        if exact and base.height_bits() * abs(exponent) <= MAX_EXACT_BITS:
            return base ** int(exponent.p)
        _require_value(exponent.height_bits() <= 4096)
        return arb(base) ** exponent.p
    if exact and (base == 1 or (base == 0 and exponent > 0)):
        return base
    _require_value(base > 0)
    if exact and type(exponent) is fmpq and exponent.q <= 64:
        degree = int(exponent.q)
        root = fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return _compute_power(root, fmpq(exponent.p))
    return (arb(base).log() * exponent).exp()


def _compute_log(number: Value) -> Value:
    _require_value(number > 0)
    return fmpq(0) if number == 1 else arb(number).log()


def _compute_factorial(number: Value) -> Value:
    _require_value((n := _to_integer(number)) >= 0)
    return fmpq(math.factorial(n)) if n <= MAX_TERM_COUNT else arb(n + 1).gamma()


def _compute_harmonic(number: Value) -> Value:
    _require_value((n := _to_integer(number)) >= 0)
    return fmpq.harmonic(n) if n <= MAX_TERM_COUNT else arb(n + 1).digamma() + arb.const_euler()


def _compute_binomial(upper: Value, lower: Value) -> Value:
    n, k = _to_integer(upper), _to_integer(lower)
    _require_value(n >= 0)
    if min(k, n - k) * n.bit_length() <= MAX_EXACT_BITS:
        return fmpq(math.comb(n, k) if k >= 0 else 0)
    return _compute_factorial(upper) / _compute_factorial(lower) / _compute_factorial(upper - lower)


def _compute_floor(number: Value) -> Value:
    if type(number) is fmpq:
        return fmpq(number.floor())
    _require_value(abs(number) < arb(2) ** MAX_EXACT_BITS)
    unique = number.floor().unique_fmpz()
    return number.floor() if unique is None else fmpq(unique)


def _compute_max(a: Value, b: Value) -> Value:
    return a if a - b >= 0 else b if a - b <= 0 else arb(a).max(arb(b))


_FUNCTIONS: dict[type, Callable[..., Value]] = {
    sp.Add: lambda *values: reduce(add, values),
    sp.Mul: lambda *values: reduce(mul, values),
    sp.Pow: _compute_power,
    sp.exp: lambda x: fmpq(1) if x == 0 else arb(x).exp(),
    sp.log: _compute_log,
    sp.Abs: abs,
    sp.Max: _compute_max,
    sp.Min: lambda a, b: -_compute_max(-a, -b),
    sp.floor: _compute_floor,
    sp.ceiling: lambda x: -_compute_floor(-x),
    sp.factorial: _compute_factorial,
    sp.harmonic: _compute_harmonic,
    sp.binomial: _compute_binomial,
    type(sp.pi): arb.pi,
}


def get_endpoints(number: Value) -> tuple[Value, Value]:
    """Return a rational lower bound and a rational upper bound on `number`."""
    if type(number) is fmpq:
        return number, number
    parts = [end.man_exp() for end in (number.lower(), number.upper())]
    _require_value(all(abs(exponent) <= MAX_EXACT_BITS for _, exponent in parts))
    low, high = (fmpq(mantissa) * fmpq(2) ** int(exponent) for mantissa, exponent in parts)
    return low, high


def to_rational(number: Value) -> Term:
    return sp.Rational(int(number.p), int(number.q))
