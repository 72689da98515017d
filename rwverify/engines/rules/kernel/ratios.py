"""Rational functions over the rationals, with the guards under which they are valid."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from .terms import RuleError

type Polynomial = Any

MAX_VARIABLE_COUNT = 48
MAX_MONOMIAL_COUNT = 3_000
RING: Any = fmpq_mpoly_ctx.get(("v", MAX_VARIABLE_COUNT), "degrevlex")
VARIABLES = RING.gens()


@dataclass(frozen=True)
class Ratio:
    """Rational function. Where `guards` hold, `denom` is nonzero and the value is numer/denom.

    A guard is an SMT-LIB condition. Every operation keeps the guards of its operands.
    """

    numer: Polynomial
    denom: Polynomial = field(default_factory=lambda: RING.constant(1))
    guards: frozenset[str] = frozenset()

    @property
    def constant(self) -> Any:
        """The value as a rational, or None if it depends on a variable."""
        if self.numer.is_constant() and self.denom.is_one():
            return fmpq(0) if self.numer.is_zero() else self.numer.leading_coefficient()
        return None

    def add_guards(self, *guards: str) -> Ratio:
        return Ratio(self.numer, self.denom, self.guards.union(guards))

    def __add__(self, other: Ratio) -> Ratio:
        numer = self.numer * other.denom + other.numer * self.denom
        return reduce_ratio(numer, self.denom * other.denom, self.guards | other.guards)

    def __neg__(self) -> Ratio:
        return Ratio(-self.numer, self.denom, self.guards)

    def __sub__(self, other: Ratio) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio) -> Ratio:
        guards = self.guards | other.guards
        return reduce_ratio(self.numer * other.numer, self.denom * other.denom, guards)

    def __pow__(self, exponent: int) -> Ratio:
        size = max(len(self.numer), len(self.denom))
        if math.comb(size + abs(exponent) - 1, abs(exponent)) > 20 * MAX_MONOMIAL_COUNT:
            raise RuleError(f"a power with exponent {exponent} is too large to expand")
        if exponent >= 0:
            return reduce_ratio(self.numer**exponent, self.denom**exponent, self.guards)
        if self.numer.is_zero():
            return lift_number(0).add_guards("false")
        factors = self.numer.factor()[1]
        nonzero = {format_comparison(factor, "distinct") for factor, _ in factors}
        return reduce_ratio(self.denom, self.numer, self.guards | nonzero) ** -exponent

    def format_guard(self, operator: str) -> str:
        """Return `self operator 0` in SMT-LIB. It is valid where the guards hold."""
        return format_comparison(self.numer * self.denom, operator)


def lift_number(number: Any) -> Ratio:
    return Ratio(RING.constant(number))


def reduce_ratio(numer: Polynomial, denom: Polynomial, guards: frozenset[str]) -> Ratio:
    if len(numer) + len(denom) > MAX_MONOMIAL_COUNT:
        raise RuleError(f"a ratio has more than {MAX_MONOMIAL_COUNT} monomials")
    common = numer.gcd(denom) * denom.leading_coefficient()
    return Ratio(numer / common, denom / common, guards)


def iter_monomials(polynomial: Polynomial) -> Iterator[tuple[Any, list[tuple[int, int]]]]:
    """Yield each coefficient with its list of (variable index, degree) pairs."""
    for degrees, coefficient in polynomial.terms():
        yield coefficient, [(k, int(degree)) for k, degree in enumerate(degrees) if degree]


def format_comparison(polynomial: Polynomial, operator: str) -> str:
    """Return `polynomial operator 0` in SMT-LIB, with the leading coefficient scaled to ±1."""
    if not polynomial.is_zero():
        polynomial = polynomial / abs(polynomial.leading_coefficient())
    return f"({operator} {format_polynomial(polynomial)} 0.0)"


def format_polynomial(polynomial: Polynomial) -> str:
    products = [
        _format_call("*", [format_number(number), *(f"v{k}" for k, d in powers for _ in range(d))])
        for number, powers in iter_monomials(polynomial)
    ]
    return _format_call("+", products or ["0.0"])


def format_number(number: Any) -> str:
    text = f"{abs(number.p)}.0" if number.q == 1 else f"(/ {abs(number.p)}.0 {number.q}.0)"
    return f"(- {text})" if number < 0 else text


def _format_call(operator: str, operands: list[str]) -> str:
    return operands[0] if len(operands) == 1 else f"({operator} {' '.join(operands)})"
