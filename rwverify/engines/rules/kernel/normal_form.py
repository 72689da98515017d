"""Normal form: a term as a rational function of atoms such as x, exp(x) and log(1 + x).

Conditional rewrites, such as splitting log(x*y), are chosen by an untrusted sign oracle. Each
choice becomes a guard of the result, so a wrong sign costs completeness but not soundness.
"""

from collections.abc import Callable, Set
from functools import reduce
from operator import add, mul
from typing import Any

import sympy as sp
from flint import fmpq, fmpz

from . import ratios, terms
from .evaluation import evaluate_rational, to_rational
from .ratios import MAX_VARIABLE_COUNT, RING, VARIABLES, Polynomial, Ratio, lift_number
from .terms import RuleError, Term, build_node, is_integer

type SignOracle = Callable[[Term], Set[int]]

MAX_DEGREE = 128
MAX_ROOT_DEGREE = 24
MAX_UNROLL_COUNT = 32
_BOUND_INDEX = terms.create_symbol("#", integer=True)


class NormalForm:
    def __init__(self, get_signs: SignOracle) -> None:
        self.get_signs = get_signs
        self.atoms: list[Term] = []
        self._atom_indices: dict[Any, int] = {}
        self._cache: dict[Term, Ratio] = {}

    def to_ratio(self, term: Term) -> Ratio:
        if term not in self._cache:
            self._cache[term] = self._rewrite_term(term)
        return self._cache[term]

    def to_term(self, ratio: Ratio) -> Term:
        return terms.divide_terms(*map(self.polynomial_to_term, (ratio.numer, ratio.denom)))

    def polynomial_to_term(self, polynomial: Polynomial) -> Term:
        products = []
        for number, powers in ratios.iter_monomials(polynomial):
            factors = (terms.build_power(self.atoms[k], sp.Integer(d)) for k, d in powers)
            products.append(terms.multiply_terms(to_rational(number), *factors))
        return terms.add_terms(*products)

    def _intern_atom(self, term: Term, key: Any = None) -> Ratio:
        index = self._atom_indices.setdefault(term if key is None else key, len(self.atoms))
        if index >= MAX_VARIABLE_COUNT:
            raise RuleError(f"the goal has more than {MAX_VARIABLE_COUNT} distinct atoms")
        if index == len(self.atoms):
            self.atoms.append(term)
        return Ratio(VARIABLES[index])

    def _to_atom(self, kind: type, *arguments: Ratio) -> Ratio:
        term = build_node(kind, *map(self.to_term, arguments))
        guards = (guard for argument in arguments for guard in argument.guards)
        return (_fold_constant(term) or self._intern_atom(term)).add_guards(*guards)

    def _find_atom(self, ratio: Ratio) -> Term:
        """Return the atom that `ratio` equals, or None."""
        if ratio.denom.is_one() and ratio.numer in VARIABLES:
            return self.atoms[VARIABLES.index(ratio.numer)]
        return None

    def _rewrite_term(self, term: Term) -> Ratio:
        kind = type(term)
        if term.is_Rational:
            return lift_number(fmpq(term.p, term.q))
        if not term.args or kind in (terms.Indicator, terms.Expectation):
            return self._intern_atom(term)
        if kind in (sp.Sum, sp.Product):
            body, (index, first, last) = term.args
            return self._rewrite_range(kind, body, index, self.to_ratio(first), self.to_ratio(last))
        parts = [self.to_ratio(argument) for argument in term.args]
        if kind in (sp.Add, sp.Mul):
            return reduce(add if kind is sp.Add else mul, parts)
        if kind in (sp.factorial, sp.harmonic):
            return self._rewrite_recursive(kind, *parts)
        if kind in (sp.Abs, sp.Max, sp.Min):
            return self._rewrite_piecewise(kind, *parts)
        rules: dict[type, Callable[..., Ratio]] = {
            sp.Pow: self._rewrite_power,
            sp.exp: self._rewrite_exp,
            sp.log: self._rewrite_log,
            sp.binomial: self._rewrite_binomial,
        }
        return rules[kind](*parts) if kind in rules else self._to_atom(kind, *parts)

    def _rewrite_power(self, base: Ratio, exponent: Ratio) -> Ratio:
        """Rewrite b**(p/q) as the p-th power of a root, and any other b**e as exp(e log b)."""
        e = exponent.constant
        if e is not None and abs(e.p) <= MAX_DEGREE and e.q <= MAX_ROOT_DEGREE:
            if e.q > 1:
                root = self._to_atom(sp.Pow, base, lift_number(1 / fmpq(e.q)))
                base = root.add_guards(base.format_guard(">="))
            return (base ** int(e.p)).add_guards(*exponent.guards)
        if exact := _fold_constant(build_node(sp.Pow, self.to_term(base), self.to_term(exponent))):
            return exact.add_guards(*base.guards, *exponent.guards)
        if self.get_signs(self.to_term(base)) == {1}:
            return self._rewrite_exp(exponent * self._rewrite_log(base))
        return self._to_atom(sp.Pow, base, exponent)

    def _rewrite_exp(self, exponent: Ratio) -> Ratio:
        """Apply exp(a + b) = exp(a) exp(b), exp(p a) = exp(a)**p and exp(log a) = a."""
        result = lift_number(1).add_guards(*exponent.guards)
        quotient, rest = divmod(exponent.numer, exponent.denom)
        for numer, denom in ((quotient, RING.constant(1)), (rest, exponent.denom)):
            for degrees, c in numer.terms():
                unit = ratios.reduce_ratio(RING.term(exp_vec=degrees), denom, frozenset())
                atom = self._find_atom(unit)
                if max(abs(c.p), c.q) > MAX_ROOT_DEGREE:
                    factor = self._to_atom(sp.exp, unit * lift_number(abs(c)))
                    result *= factor ** (1 if c > 0 else -1)
                elif type(atom) is sp.log:
                    base = self.to_ratio(atom.args[0])
                    power = self._rewrite_power(base, lift_number(c))
                    result *= power.add_guards(base.format_guard(">"))
                else:
                    result *= self._to_atom(sp.exp, unit * lift_number(1 / fmpq(c.q))) ** int(c.p)
        return result

    def _rewrite_log(self, argument: Ratio) -> Ratio:
        """Apply log(a b) = log a + log b to the factors of `argument` that have constant sign."""
        result, rest = lift_number(0).add_guards(*argument.guards), lift_number(1)
        for polynomial, sign in ((argument.numer, 1), (argument.denom, -1)):
            number, factors = polynomial.factor()
            rest *= lift_number(number) ** sign
            for factor, power in factors:
                signs, count = self.get_signs(self.polynomial_to_term(factor)), sign * int(power)
                if signs in ({1}, {-1}):
                    result += lift_number(count) * self._expand_log(factor * min(signs))
                    rest *= lift_number(min(signs)) ** count
                else:
                    rest *= Ratio(factor) ** count
        number = rest.constant
        if number is None or number <= 0 or number.height_bits() > 64:
            return (result + self._to_atom(sp.log, rest)).add_guards(rest.format_guard(">"))
        for integer, sign in ((number.p, 1), (number.q, -1)):
            for prime, power in fmpz(integer).factor():
                result += lift_number(sign * power) * self._to_atom(sp.log, lift_number(prime))
        return result.add_guards(*rest.guards)

    def _expand_log(self, factor: Polynomial) -> Ratio:
        """Return log(factor), applying log(exp a) = a and log(b**e) = e log b."""
        atom = self._find_atom(Ratio(factor))
        if type(atom) is sp.exp:
            return self.to_ratio(atom.args[0])
        if type(atom) is sp.Pow and atom.args[1].is_Rational:
            return self.to_ratio(atom.args[1]) * self._rewrite_log(self.to_ratio(atom.args[0]))
        is_positive = ratios.format_comparison(factor, ">")
        return self._to_atom(sp.log, Ratio(factor)).add_guards(is_positive)

    def _rewrite_piecewise(self, kind: type, *parts: Ratio) -> Ratio:
        first, second = parts if len(parts) == 2 else (parts[0], -parts[0])
        difference = second - first if kind is sp.Min else first - second
        signs = self.get_signs(self.to_term(difference))
        if -1 not in signs:
            return first.add_guards(*difference.guards, difference.format_guard(">="))
        if 1 not in signs:
            return second.add_guards(*difference.guards, difference.format_guard("<="))
        return self._to_atom(kind, *parts)

    def _rewrite_binomial(self, n: Ratio, k: Ratio) -> Ratio:
        count, atom = k.constant, self._to_atom(sp.binomial, n, k)
        if atom.constant is not None or not self._are_integers(n, k):
            return atom
        if count is not None and 0 <= count <= MAX_UNROLL_COUNT:
            parts = ((n - lift_number(j)) * lift_number(fmpq(1, j + 1)) for j in range(int(count)))
            return reduce(mul, parts, lift_number(1)).add_guards(*atom.guards, n.format_guard(">="))
        if any(-1 in self.get_signs(self.to_term(part)) for part in (k, n - k)):
            return atom
        numer, left, right = (self._rewrite_recursive(sp.factorial, part) for part in (n, k, n - k))
        guards = k.format_guard(">="), (n - k).format_guard(">=")
        return (numer * (left * right) ** -1).add_guards(*guards)

    def _rewrite_recursive(self, kind: type, last: Ratio) -> Ratio:
        """Rewrite factorial(last) as a product, or harmonic(last) as a sum, over 1..last."""
        if last.constant is not None:
            return self._to_atom(kind, last)
        return self._unroll_series(
            sp.Product if kind is sp.factorial else sp.Sum,
            lambda k: k if kind is sp.factorial else k**-1,
            lambda end: self._to_atom(kind, end),
            lift_number(1),
            last,
        )

    def _rewrite_range(
        self, kind: type, body: Term, index: Term, first: Ratio, last: Ratio
    ) -> Ratio:
        empty = lift_number(0 if kind is sp.Sum else 1).add_guards(*first.guards, *last.guards)

        def rewrite_entry(k: Ratio) -> Ratio:
            entry = terms.replace_symbols(body, {index: self.to_term(k)})
            return self.to_ratio(entry).add_guards(*k.guards)

        def build_prefix(end: Ratio) -> Ratio:
            extent = end - first
            if self._are_integers(first, end) and self.get_signs(self.to_term(extent)) == {-1}:
                return empty.add_guards(extent.format_guard("<"))
            limits = self.to_term(first), self.to_term(end)
            key = kind, terms.replace_symbols(body, {index: _BOUND_INDEX}), limits
            atom = self._intern_atom(build_node(kind, body, sp.Tuple(index, *limits)), key)
            return atom.add_guards(*first.guards, *last.guards)

        span = (last - first).constant
        if span is None or span >= MAX_UNROLL_COUNT or span.q > 1 or not self._are_integers(first):
            return self._unroll_series(kind, rewrite_entry, build_prefix, first, last)
        entries = (rewrite_entry(first + lift_number(k)) for k in range(int(span) + 1))
        return reduce(add if kind is sp.Sum else mul, entries, empty)

    def _unroll_series(
        self,
        kind: type,
        rewrite_entry: Callable[[Ratio], Ratio],
        build_prefix: Callable[[Ratio], Ratio],
        first: Ratio,
        last: Ratio,
    ) -> Ratio:
        """Express a sum or product with `last` = n + c through the one with upper limit n."""
        shift = sum(number for number, powers in ratios.iter_monomials(last.numer) if not powers)
        if not (0 < abs(shift) <= MAX_UNROLL_COUNT and self._are_integers(first, last)):
            return build_prefix(last)
        end = last - lift_number(shift)
        shorter = end if shift > 0 else last
        length = shorter - first + lift_number(1)
        if -1 in self.get_signs(self.to_term(length)):
            return build_prefix(last)
        entries = [rewrite_entry(shorter + lift_number(k + 1)) for k in range(abs(int(shift)))]
        if shift < 0:
            entries = [-part if kind is sp.Sum else part**-1 for part in entries]
        result = reduce(add if kind is sp.Sum else mul, entries, build_prefix(end))
        return result.add_guards(*length.guards, length.format_guard(">="))

    def _are_integers(self, *values: Ratio) -> bool:
        return all(is_integer(self.to_term(value)) for value in values)


def _fold_constant(term: Term) -> Ratio | None:
    number = evaluate_rational(term)
    return None if number is None else lift_number(number)
