"""Chapter 6 of Bentov's thesis: a DNF in which each variable becomes a block of k copies.

Copy j of variable i is variable i * k + j. A point is block-constant if each block is constant.
"""

from dataclasses import dataclass
from itertools import permutations

from rwverify.concepts.dnf import Dnf, Term
from rwverify.errors import InputError
from rwverify.points import iter_set_bits


@dataclass(frozen=True)
class Blocks:
    n: int
    k: int

    def __post_init__(self) -> None:
        if min(self.n, self.k) < 1:
            raise InputError(f"n is {self.n} and k is {self.k}: both must be at least 1")

    @property
    def size(self) -> int:
        return self.n * self.k

    def copy_variables(self, variables: int, j: int) -> int:
        """Return the bitmask of copy `j` of each variable in the bitmask `variables`."""
        return sum(1 << variable * self.k + j for variable in iter_set_bits(variables))

    def expand_point(self, point: int) -> int:
        """Return the block-constant point that encodes `point`."""
        return self.copy_variables(point, 0) * ((1 << self.k) - 1)

    def build_pair_terms(self) -> tuple[Term, ...]:
        """Return k(k-1) terms per block, of which one is true unless the block is constant."""
        return self._build_terms(list(permutations(range(self.k), 2)))

    def build_cycle_terms(self) -> tuple[Term, ...]:
        """Return k terms per block, equivalent to the pair terms: a 1 cyclically precedes a 0."""
        return self._build_terms([(j, (j + 1) % self.k) for j in range(self.k)])

    def _build_terms(self, pairs: list[tuple[int, int]]) -> tuple[Term, ...]:
        starts = range(0, self.size, self.k)
        return tuple(Term(1 << start + i, 1 << start + j) for start in starts for i, j in pairs)

    def copy_term(self, term: Term, j: int) -> Term:
        return Term(self.copy_variables(term.positive, j), self.copy_variables(term.negative, j))


def blocked(f: Dnf, k: int) -> Dnf:
    """Return the thesis's g, which equals `f` on block-constant points and 1 elsewhere."""
    blocks = Blocks(f.n, k)
    terms = (blocks.copy_term(term, 0) for term in f.terms)
    return Dnf(blocks.size, (*terms, *blocks.build_pair_terms()))


def read_three(f: Dnf, k: int) -> Dnf:
    """Return the thesis's R3(f, k): equivalent to g, with each variable read at most 3 times."""
    if k < len(f.terms):
        raise InputError(f"k is {k}, but each term needs its own copy: use at least {len(f.terms)}")
    blocks = Blocks(f.n, k)
    terms = (blocks.copy_term(term, j) for j, term in enumerate(f.terms))
    return Dnf(blocks.size, (*terms, *blocks.build_cycle_terms()))
