"""Online learners for an explicit list of concepts. Both update only on a mistake."""

from collections.abc import Iterable

from rwverify.concepts.concept import Concept
from rwverify.errors import InputError
from rwverify.points import Bits, from_bits


def _require_concepts(concepts: Iterable[Concept]) -> tuple[Concept, ...]:
    if not (listed := tuple(concepts)):
        raise InputError("concepts is empty: pass at least one concept")
    return listed


class Halving:
    """A majority-vote learner. Each mistake removes at least half the concepts."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        self.candidates = _require_concepts(concepts)
        self.mistake_bound = len(self.candidates).bit_length() - 1

    def predict(self, x: Bits) -> int:
        point = from_bits(x)
        return int(2 * sum(concept(point) for concept in self.candidates) > len(self.candidates))

    def update(self, x: Bits, label: int) -> None:
        if self.predict(x) != label:
            point = from_bits(x)
            self.candidates = tuple(c for c in self.candidates if c(point) == label)


class Enumeration:
    """A learner that advances to the next concept on each mistake, and stops at the last."""

    def __init__(self, concepts: Iterable[Concept]) -> None:
        self.concepts = _require_concepts(concepts)
        self.mistake_bound = len(self.concepts) - 1
        self.index = 0

    def predict(self, x: Bits) -> int:
        return int(self.concepts[self.index](from_bits(x)))

    def update(self, x: Bits, label: int) -> None:
        if self.predict(x) != label:
            self.index = min(self.index + 1, self.mistake_bound)
