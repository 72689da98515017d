"""Ring-sum expansions: parities of monotone terms."""

from dataclasses import dataclass

from rwverify.concepts.dnf import Dnf, Term


@dataclass(frozen=True)
class RingSum:
    n: int
    terms: tuple[Term, ...]

    def __call__(self, point: int) -> bool:
        true_count = sum(point & ones == ones and not point & zeros for ones, zeros in self.terms)
        return true_count % 2 == 1

    @property
    def variables(self) -> int:
        return Dnf(self.n, self.terms).variables

    def __str__(self) -> str:
        return str(Dnf(self.n, self.terms)).replace("|", "^")
