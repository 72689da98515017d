"""Encoding of formulas in real arithmetic for Z3, with one variable for each atom."""

import re
from collections.abc import Iterable
from functools import lru_cache

import sympy as sp
import z3
from flint import ctx, fmpq

from . import terms
from .evaluation import NoValueError, Value, evaluate_term, get_endpoints
from .normal_form import NormalForm
from .ratios import format_comparison, format_number, format_polynomial
from .terms import Formula, RuleError

type Model = dict[terms.Term, Value]
type _EncodedRelation = tuple[frozenset[str], str, str | None]

CONSTANT_BITS = 24
_OPERATORS = {sp.Lt: "<", sp.Le: "<=", sp.Eq: "=", sp.Ne: "distinct", sp.Ge: ">=", sp.Gt: ">"}


class Encoding:
    """Over-approximation of `formulas`: its constraints hold wherever the formulas do."""

    def __init__(self, normal: NormalForm, formulas: Iterable[Formula]) -> None:
        self._normal = normal
        self._flags: dict[Formula, str] = {}
        self._integrality: dict[str, None] = {}
        self._assertions = [self._encode_formula(formula, True) for formula in formulas]
        indices = sorted(set(map(int, re.findall(r"v(\d+)", " ".join(self._assertions)))))
        self.atoms = {f"v{k}": normal.atoms[k] for k in indices}
        for name, atom in self.atoms.items():
            if terms.is_integer(atom):
                self._assert_integer(name)
            if not terms.get_symbols(atom):
                self._assert_enclosure(name, atom)

    def build_constraints(self) -> list[z3.BoolRef]:
        lines = [f"(declare-const {name} Bool)" for name in self._flags.values()]
        lines += [f"(declare-const {name} Real)" for name in self.atoms]
        lines.append(f"(assert (and true {' '.join([*self._assertions, *self._integrality])}))")
        return list(z3.parse_smt2_string("\n".join(lines)))

    def decode_model(self, model: z3.ModelRef) -> Model:
        """Return a rational approximation of each atom's value in `model`."""
        values = {}
        for name, atom in self.atoms.items():
            number = model.eval(z3.Real(name), model_completion=True)
            values[atom] = fmpq(
                (number.approx(40) if z3.is_algebraic_value(number) else number).as_string()
            )
        return values

    def _encode_formula(self, formula: Formula, polarity: bool) -> str:
        kind = type(formula)
        if kind is terms.Not:
            return self._encode_formula(formula.args[0], not polarity)
        if kind in (terms.Conjunction, terms.Disjunction):
            parts = " ".join(self._encode_formula(part, polarity) for part in formula.args)
            is_conjunction = (kind is terms.Conjunction) == polarity
            return f"(and true {parts})" if is_conjunction else f"(or false {parts})"
        if kind in _OPERATORS:
            guards, literal, integer = _encode_relation(self._normal, formula)
            if integer:
                self._assert_integer(integer)
        elif kind is terms.IsInteger:
            number = self._normal.to_ratio(formula.args[0])
            term = self._normal.to_term(number)
            guards = number.guards
            literal = "true" if terms.is_integer(term) else self._get_flag(terms.IsInteger(term))
        elif kind in (terms.ForAll, terms.AlmostSurely, terms.Integrable):
            guards, literal = frozenset(), self._get_flag(formula)
        else:
            raise RuleError(f"{kind.__name__} is not a formula")
        literal = literal if polarity else f"(not {literal})"
        return f"(=> (and true {' '.join(sorted(guards))}) {literal})" if guards else literal

    def _get_flag(self, formula: Formula) -> str:
        return self._flags.setdefault(formula, f"p{len(self._flags)}")

    def _assert_integer(self, number: str) -> None:
        """Assert that `number` is 0 or has magnitude >= 1, as Z3 is given real arithmetic only."""
        self._integrality[f"(or (<= {number} (- 1.0)) (= {number} 0.0) (>= {number} 1.0))"] = None

    def _assert_enclosure(self, name: str, constant: terms.Term) -> None:
        try:
            with ctx.workprec(CONSTANT_BITS):
                low, high = map(format_number, get_endpoints(evaluate_term(constant, {})))
        except NoValueError:
            return
        self._assertions.append(f"(<= {low} {name} {high})")


@lru_cache(maxsize=4096)
def _encode_relation(normal: NormalForm, formula: Formula) -> _EncodedRelation:
    """Return the guards, the denominator-free literal, and its left side if that is an integer."""
    difference = normal.to_ratio(formula.args[0]) - normal.to_ratio(formula.args[1])
    guards, numer = set(difference.guards), difference.numer
    if type(formula) not in (sp.Eq, sp.Ne):
        number, factors = difference.denom.factor()
        numer = numer * number
        for factor in (factor for factor, multiplicity in factors if multiplicity % 2):
            signs = normal.get_signs(normal.polynomial_to_term(factor))
            if signs in ({1}, {-1}):
                guards.add(format_comparison(factor * min(signs), ">"))
                numer = numer * min(signs)
            else:
                numer = numer * factor
    is_integer = not numer.is_constant() and terms.is_integer(normal.polynomial_to_term(numer))
    literal = format_comparison(numer, _OPERATORS[type(formula)])
    return frozenset(guards), literal, format_polynomial(numer) if is_integer else None
