"""Elimination for conjunctions: at most n + 1 mistakes, in whatever order the points come."""

from rwverify.concepts.dnf import Dnf, Term
from rwverify.points import Bits, from_bits


class Elimination:
    """Predicts the conjunction of every literal that no positive example has made false."""

    learns = "conjunction"

    def __init__(self, n: int) -> None:
        self.n = n
        self.ones = self.zeros = (1 << n) - 1

    def predict(self, x: Bits) -> int:
        point = from_bits(x)
        return int(point & self.ones == self.ones and not point & self.zeros)

    def update(self, x: Bits, label: int) -> None:
        if label:
            point = from_bits(x)
            self.ones &= point
            self.zeros &= ~point

    def hypothesis(self) -> Dnf:
        return Dnf(self.n, () if self.ones & self.zeros else (Term(self.ones, self.zeros),))
