"""Semantics of a statement: the SymPy trees that are both printed and checked."""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import sympy as sp

from rwverify.errors import InputError

from .kernel import terms
from .kernel.domains import build_domain
from .kernel.goals import Goal
from .kernel.terms import Formula, Term
from .parser import Scope, parse_formula, parse_name, parse_term
from .preprocessing import check_name_collisions
from .printer import format_mathml, format_text


class Semantics:
    def __init__(
        self, conclusion: str, given: Sequence[str], where: Mapping[str, str], scope: Scope
    ) -> None:
        self._scope = scope
        self._raw_conclusion = parse_formula(conclusion, scope)
        self._raw_conditions = [parse_formula(text, scope) for text in given]
        check_name_collisions([conclusion, *given, *(f"{k} {v}" for k, v in where.items())])
        self._raw_definitions = []
        self._abbreviations: dict[Term, Term] = {}
        for name, text in where.items():
            symbol, term = parse_term(parse_name(name), scope), parse_term(str(text), scope)
            earlier = *self._abbreviations.values(), term
            if not symbol.is_Symbol or any(symbol in terms.get_symbols(tree) for tree in earlier):
                raise InputError(f"{name} is used before it is defined: give it another name")
            self._raw_definitions.append(terms.build_node(sp.Eq, symbol, term))
            self._abbreviations[symbol] = self._expand_tree(term)

        self.conclusion = _quantify_outcomes(self._expand_tree(self._raw_conclusion))
        self.conditions = list(map(self._expand_tree, self._raw_conditions))
        for condition, text in zip(self._raw_conditions, given, strict=True):
            if not terms.get_symbols(condition):
                raise InputError(f"the condition {text!r} has no symbol (e and pi are constants)")
        combined = terms.join_conjuncts(self.conclusion, *self.conditions)
        self.symbols = sorted(terms.get_symbols(combined), key=lambda x: x.name)
        premises = map(_quantify_outcomes, self.conditions)
        integrands = (mean.args[0] for mean in terms.find_subterms(combined, terms.Expectation))
        self.hypotheses = terms.get_conjuncts(
            *(fact for premise in premises for fact in (_join_domains(premise), premise)),
            *(terms.Integrable(term) for term in integrands if type(term) is not terms.Indicator),
        )
        self.domain = _join_domains(self.conclusion)
        self.goal = Goal(self.hypotheses, terms.join_conjuncts(self.domain, self.conclusion))

    def parse_formula(self, text: str) -> Formula:
        """Parse `text` in the statement's scope, and expand its abbreviations."""
        return _quantify_outcomes(self._expand_tree(parse_formula(text, self._scope)))

    def parse_term(self, text: str | int | Fraction) -> Term:
        return self._expand_tree(parse_term(str(text), self._scope))

    def get_symbol(self, name: str) -> Term:
        for symbol in self.symbols:
            if symbol.name == parse_name(name):
                return symbol
        names = ", ".join(symbol.name for symbol in self.symbols) or "none"
        raise InputError(f"{name} is not a symbol of the statement, whose symbols are: {names}")

    def is_scalar(self, name: str) -> bool:
        return name not in self._scope.sequences | self._scope.random

    def check_integers_used(self) -> None:
        """Raise `InputError` for a declared integer that does not occur: it is probably a typo."""
        parts = terms.iter_subterms(terms.join_conjuncts(self.conclusion, *self.conditions))
        for name in sorted(self._scope.integers - {x.name for x in parts if x.is_Symbol}):
            self.get_symbol(name)

    def _expand_tree(self, tree: Term) -> Term:
        """Expand the abbreviations in `tree` like macros, so that they can refer to an index."""
        for binder in terms.find_subterms(tree, *terms.INDEX_BINDERS):
            if (index := binder.args[1][0]) in self._abbreviations:
                raise InputError(f"{index} is both an index and an abbreviation: rename one")
        expanded = terms.replace_subterms(tree, self._abbreviations)
        for binder in terms.find_subterms(expanded, *terms.INDEX_BINDERS):
            body, (index, *_) = binder.args
            if terms.create_symbol(index.name) in terms.get_symbols(body):
                raise InputError(
                    f"an abbreviation has a real {index} inside a range over {index}: "
                    f"name {index} in integers if it is that index, or else rename it"
                )
        return expanded

    def format_text(self) -> str:
        return "".join(p if isinstance(p, str) else format_text(p) for p in self._to_parts())

    def format_mathml(self) -> str:
        return format_mathml(*self._to_parts())

    def _to_parts(self) -> list[Term | str]:
        pieces = [self._raw_conclusion]
        for word, formulas in (("where", self._raw_definitions), ("given", self._raw_conditions)):
            for index, formula in enumerate(formulas):
                pieces += [", " if index else f", {word} ", formula]
        if quantifiers := self.format_quantifiers(reals=False):
            pieces.append(f", for {quantifiers}")
        return pieces

    def format_quantifiers(self, *, reals: bool = True) -> str:
        """Return the quantifiers as text, such as 'every integer n and every real x, y'."""
        kinds = {terms.SequenceName: "sequence", terms.RandomVariable: "distribution of"}
        groups: dict[str, list[str]] = {}
        for x in self.symbols:
            kind = kinds.get(type(x), "integer" if terms.is_integer(x) else "real")
            if reals or kind != "real":
                groups.setdefault(kind, []).append(x.name)
        return " and ".join(f"every {kind} {', '.join(names)}" for kind, names in groups.items())


def _join_domains(formula: Formula) -> Formula:
    """Return the condition that every conjunct of `formula` is defined."""
    return terms.join_conjuncts(*map(build_domain, terms.get_conjuncts(formula)))


def _quantify_outcomes(formula: Formula) -> Formula:
    return terms.AlmostSurely(formula) if terms.is_random(formula) else formula


def build_scope(*declared: str | Sequence[str]) -> Scope:
    """Return the scope for the names of the integers, the sequences and the random variables."""
    integers, sequences, random = map(_parse_names, declared)
    if duplicates := integers & sequences | integers & random | sequences & random:
        raise InputError(f"{min(duplicates)} is in two of integers, sequences, random: keep one")
    return Scope(integers, sequences, random)


def _parse_names(names: str | Sequence[str]) -> frozenset[str]:
    text = names if isinstance(names, str) else " ".join(names)
    return frozenset(map(parse_name, text.replace(",", " ").split()))
