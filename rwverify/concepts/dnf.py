"""Formulas in disjunctive normal form."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

from rwverify.points import format_variable, iter_set_bits, to_mask


class Term(NamedTuple):
    """A conjunction, as bitmasks of the variables that must be 1 and of those that must be 0."""

    positive: int
    negative: int = 0

    @property
    def variables(self) -> int:
        return self.positive | self.negative

    def format_literals(self, name: Callable[[int], str] = format_variable) -> list[str]:
        signs = (("", self.positive), ("~", self.negative))
        return [
            sign + name(variable)
            for variable in iter_set_bits(self.variables)
            for sign, mask in signs
            if mask >> variable & 1
        ]


@dataclass(frozen=True)
class Dnf:
    n: int
    terms: tuple[Term, ...]

    @classmethod
    def from_monotone_terms(cls, n: int, terms: Iterable[Iterable[int]]) -> Dnf:
        """Build a monotone DNF from `terms`, each an iterable of 0-based variable indices."""
        return cls(n, tuple(Term(to_mask(term)) for term in terms))

    def __call__(self, point: int) -> bool:
        for ones, zeros in self.terms:  # noqa: SIM110 - `any` takes twice as long.
            if point & ones == ones and not point & zeros:
                return True
        return False

    @property
    def variables(self) -> int:
        return reduce(or_, (term.variables for term in self.terms), 0)

    @property
    def literal_count(self) -> int:
        """The number of literal occurrences in all terms."""
        return sum(ones.bit_count() + zeros.bit_count() for ones, zeros in self.terms)

    @property
    def is_monotone(self) -> bool:
        return not any(term.negative for term in self.terms)

    @property
    def is_read_once(self) -> bool:
        """Whether, syntactically, no variable occurs twice and no term is empty."""
        return self.literal_count == self.variables.bit_count() and Term(0) not in self.terms

    def formula(self, name: Callable[[int], str] = format_variable) -> str:
        return " | ".join(" ".join(term.format_literals(name)) or "1" for term in self.terms) or "0"

    __str__ = formula
