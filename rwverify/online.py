"""The online model: a teacher shows a point, the learner predicts, the teacher gives the label."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

from rwverify.concepts.concept import Concept
from rwverify.points import Bits, to_bits, to_text
from rwverify.verdicts import Witness


class Learner(Protocol):
    def predict(self, x: Bits, /) -> int: ...

    def update(self, x: Bits, label: int, /) -> None: ...


class Trial(NamedTuple):
    point: int
    prediction: int
    label: int

    @property
    def mistake(self) -> bool:
        return self.prediction != self.label

    def to_row(self, n: int) -> Witness:
        return {"point": to_text(self.point, n), "prediction": self.prediction, "label": self.label}


def teach(learner: Learner, target: Concept, points: Iterable[int]) -> Iterator[Trial]:
    """Run one trial for each of `points`. `learner` gets points and labels, never `target`."""
    for point in points:
        x, label = to_bits(point, target.n), int(target(point))
        prediction = learner.predict(x)
        learner.update(x, label)
        yield Trial(point, prediction, label)
