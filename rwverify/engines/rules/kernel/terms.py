"""Terms and formulas, represented as unevaluated SymPy trees."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import sympy as sp

type Term = Any
type Formula = Any

ZERO, ONE, MINUS_ONE = sp.S.Zero, sp.S.One, sp.S.NegativeOne
# The signs of left - right at which each comparison holds.
SIGNS = {sp.Lt: {-1}, sp.Le: {-1, 0}, sp.Eq: {0}, sp.Ne: {-1, 1}, sp.Ge: {0, 1}, sp.Gt: {1}}


class RuleError(Exception):
    """A rule does not apply, or a term exceeds a size limit. The goal stays undecided."""


class _Formula(sp.Basic):  # type: ignore[misc]
    """Base of the kernel's own connectives. SymPy's would simplify their arguments."""


class _Term(sp.Expr):  # type: ignore[misc]
    is_commutative = True


class Conjunction(_Formula): ...


class Disjunction(_Formula): ...


class Not(_Formula): ...


class IsInteger(_Formula): ...


class ForAll(_Formula):
    """Quantifier: (formula, (i,)) over all integers, (formula, (i, first, last)) over a range."""


class AlmostSurely(_Formula):
    """Formula stating that its argument holds at every outcome of the random variables."""


class Integrable(_Formula):
    """Formula stating that its argument has a finite expectation."""


class Expectation(_Term): ...


class Indicator(_Term): ...


class SequenceEntry(_Term):
    """The entry w(i) of a sequence, with arguments (w, i)."""


class SequenceName(sp.Symbol): ...  # type: ignore[misc]


class RandomVariable(sp.Symbol): ...  # type: ignore[misc]


TRUE, FALSE = Conjunction(), Disjunction()
INDEX_BINDERS = (sp.Sum, sp.Product, ForAll)
OUTCOME_BINDERS = (Expectation, AlmostSurely, Integrable)


def build_node(kind: Any, *arguments: Term) -> Term:
    """Return `kind(*arguments)`, bypassing the constructor that simplifies x/x to 1."""
    tree = sp.Basic.__new__(kind, *arguments)
    if kind in (sp.Add, sp.Mul, sp.Pow, sp.Sum, sp.Product):
        tree.is_commutative = True
    return tree


def add_terms(*terms: Term) -> Term:
    terms = tuple(term for term in terms if term is not ZERO)
    return build_node(sp.Add, *terms) if len(terms) > 1 else (*terms, ZERO)[0]


def multiply_terms(*terms: Term) -> Term:
    terms = tuple(term for term in terms if term is not ONE)
    return build_node(sp.Mul, *terms) if len(terms) > 1 else (*terms, ONE)[0]


def negate_term(term: Term) -> Term:
    return -term if term.is_Rational else build_node(sp.Mul, MINUS_ONE, term)


def subtract_terms(left: Term, right: Term) -> Term:
    return add_terms(left, negate_term(right))


def build_power(base: Term, exponent: Term) -> Term:
    return base if exponent is ONE else build_node(sp.Pow, base, exponent)


def divide_terms(numer: Term, denom: Term) -> Term:
    return numer if denom is ONE else multiply_terms(numer, build_power(denom, MINUS_ONE))


def get_conjuncts(*formulas: Formula) -> tuple[Formula, ...]:
    groups = (get_conjuncts(*f.args) if type(f) is Conjunction else (f,) for f in formulas)
    return tuple(dict.fromkeys(formula for group in groups for formula in group))


def join_conjuncts(*formulas: Formula) -> Formula:
    parts = get_conjuncts(*formulas)
    return parts[0] if len(parts) == 1 else Conjunction(*parts)


def build_implication(premise: Formula, conclusion: Formula) -> Formula:
    return conclusion if premise == TRUE else Disjunction(Not(premise), conclusion)


def negate_formula(formula: Formula) -> Formula:
    for kind, signs in SIGNS.items():
        if SIGNS.get(type(formula)) == {-1, 0, 1} - signs:
            return build_node(kind, *formula.args)
    return Not(formula)


def build_range_check(index: Term, limits: tuple[Term, ...]) -> Formula:
    """Return first <= index <= last for `limits` (first, last), or TRUE if `limits` is empty."""
    if not limits:
        return TRUE
    return Conjunction(build_node(sp.Le, limits[0], index), build_node(sp.Le, index, limits[1]))


def iter_subterms(tree: Term) -> Iterator[Term]:
    yield tree
    for argument in tree.args:
        yield from iter_subterms(argument)


def find_subterms(tree: Term, *kinds: type) -> list[Term]:
    return [part for part in iter_subterms(tree) if type(part) in kinds]


@lru_cache(maxsize=1 << 16)
def count_nodes(tree: Term) -> int:
    return 1 + sum(map(count_nodes, tree.args))


@lru_cache(maxsize=1 << 16)
def get_symbols(tree: Term) -> frozenset[Term]:
    """Return the free symbols of `tree`, including random variables under an expectation."""
    if tree.is_Symbol:
        return frozenset([tree])
    if type(tree) in INDEX_BINDERS:
        body, (index, *limits) = tree.args
        return (get_symbols(body) - {index}).union(*map(get_symbols, limits))
    return frozenset().union(*map(get_symbols, tree.args))


def replace_symbols(tree: Term, values: Mapping[Term, Term]) -> Term:
    """Substitute `values` for free symbols simultaneously, renaming indices to avoid capture."""
    if tree.is_Symbol:
        return values.get(tree, tree)
    if get_symbols(tree).isdisjoint(values):
        return tree
    if type(tree) in OUTCOME_BINDERS:
        values = {old: new for old, new in values.items() if type(old) is not RandomVariable}
    if type(tree) in INDEX_BINDERS:
        body, (index, *limits) = tree.args
        body_values = {
            old: new for old, new in values.items() if old in get_symbols(body) - {index}
        }
        if any(index in get_symbols(new) for new in body_values.values()):
            renamed = create_fresh_symbol(index.name, body, *body_values.values(), integer=True)
            body_values[index], index = renamed, renamed
        limits = [replace_symbols(limit, values) for limit in limits]
        return build_node(type(tree), replace_symbols(body, body_values), sp.Tuple(index, *limits))
    return build_node(type(tree), *(replace_symbols(argument, values) for argument in tree.args))


def replace_subterms(tree: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace the subtrees that are keys of `replacements`, ignoring index binding."""
    if tree in replacements or not tree.args:
        return replacements.get(tree, tree)
    return build_node(
        type(tree), *(replace_subterms(argument, replacements) for argument in tree.args)
    )


def create_symbol(name: str, *, integer: bool = False) -> Term:
    return sp.Symbol(name, integer=True) if integer else sp.Symbol(name)


def create_fresh_symbol(name: str, *trees: Term, integer: bool = False) -> Term:
    """Return a symbol called `name`, with primes appended until it is free in none of `trees`."""
    used_names = {free.name for tree in trees for free in get_symbols(tree)}
    while name in used_names:
        name += "'"
    return create_symbol(name, integer=integer)


def is_root(term: Term) -> bool:
    return type(term) is sp.Pow and term.exp.is_Rational and term.exp.p == 1


def is_random(tree: Term) -> bool:
    """Return whether `tree` depends on the outcome: true for X, false for E(X)."""
    if type(tree) in OUTCOME_BINDERS:
        return False
    return type(tree) is RandomVariable or any(map(is_random, tree.args))


def is_integer(term: Term) -> bool:
    """Return whether `term` is syntactically integer-valued."""
    kind = type(term)
    if term.is_Symbol or term.is_Rational:
        return bool(term.is_integer)
    if kind is sp.Pow:
        base, exponent = term.args
        return is_integer(base) and exponent.is_Integer and exponent.p >= 0
    if kind in (sp.Add, sp.Mul, sp.Abs, sp.Min, sp.Max):
        return all(map(is_integer, term.args))
    return kind in (sp.floor, sp.ceiling, sp.factorial, sp.binomial, Indicator)
