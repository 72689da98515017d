"""Section 1.2 of Bentov's thesis: Online learners and Exact learners simulate each other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from rwverify.concepts.concept import Concept
from rwverify.online import Learner
from rwverify.points import Bits, from_bits, to_bits

# Answers an equivalence query with a counterexample, or with None if it is equivalent.
type Teacher = Callable[[Concept], int | None]


class ExactLearner(Protocol):
    def hypothesis(self) -> Concept: ...

    def refute(self, counterexample: int, /) -> None: ...


@dataclass(frozen=True)
class Predictions:
    """The current hypothesis of `learner`, whose `predict` must not modify its state."""

    n: int
    learner: Learner

    def __call__(self, point: int) -> bool:
        return bool(self.learner.predict(to_bits(point, self.n)))


def ask_until_right(learner: ExactLearner, teacher: Teacher) -> int:
    """Run `learner` until `teacher` accepts. Return the query count, including the last query."""
    query_count = 1
    while (counterexample := teacher(learner.hypothesis())) is not None:
        learner.refute(counterexample)
        query_count += 1
    return query_count


class OnlineToExact:
    """An Exact learner that queries `learner`'s hypothesis and trains it on counterexamples."""

    def __init__(self, n: int, learner: Learner) -> None:
        self.n, self.learner = n, learner

    def hypothesis(self) -> Concept:
        return Predictions(self.n, self.learner)

    def refute(self, counterexample: int) -> None:
        x = to_bits(counterexample, self.n)
        self.learner.update(x, 1 - self.learner.predict(x))


class ExactToOnline:
    """An online learner that predicts with the pending query and refutes it on each mistake."""

    def __init__(self, learner: ExactLearner) -> None:
        self.learner = learner
        self.query = learner.hypothesis()

    def predict(self, x: Bits) -> int:
        return int(self.query(from_bits(x)))

    def update(self, x: Bits, label: int) -> None:
        if self.predict(x) != label:
            self.learner.refute(from_bits(x))
            self.query = self.learner.hypothesis()
