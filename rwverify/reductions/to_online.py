"""Theorem 1 of Bentov's thesis: online learning on arbitrary points reduces to learning on walks.

The inner learner has n + 1 variables, and is trained on the override g of the target f.
"""

from collections.abc import Callable, Iterable
from typing import Protocol

from rwverify.concepts.override import Constants
from rwverify.errors import InputError
from rwverify.online import Learner
from rwverify.points import Bits, from_bits, iter_path, to_bits

ALL_CONSTANTS = (Constants(0, 0), Constants(0, 1), Constants(1, 1), Constants(1, 0))


class WalkToOnline:
    """An online learner that connects its points by walks on which g is a known constant.

    `mistakes` counts the inner learner's mistakes on both real and simulated trials.
    """

    def __init__(self, n: int, learner: Learner, constants: Constants) -> None:
        self.n, self.learner, self.constants = n, learner, constants
        self.mistakes = 0
        self._position: int | None = None
        self._prediction = 0

    def predict(self, x: Bits) -> int:
        passing, forced = self.constants
        if self._position is not None:
            path_start = self._position & ~(1 << self.n) | (1 - passing) << self.n
            path_end = from_bits((*x, 1 - passing))
            for point in (*iter_path(self._position, path_start), *iter_path(path_start, path_end)):
                bits = to_bits(point, self.n + 1)
                self._update_learner(bits, self.learner.predict(bits), forced)
        self._prediction = self.learner.predict((*x, passing))
        return self._prediction

    def update(self, x: Bits, label: int) -> None:
        self._update_learner((*x, self.constants.passing), self._prediction, label)

    def _update_learner(self, x: Bits, prediction: int, label: int) -> None:
        self.mistakes += prediction != label
        self.learner.update(x, label)
        self._position = from_bits(x)


class Expert(Learner, Protocol):
    mistakes: int


class Majority:
    """A majority vote over the `experts` that have not exceeded `mistake_bound`.

    With four experts, one of which never exceeds it, it makes at most 3 * bound + 2 mistakes.
    """

    def __init__(self, experts: Iterable[Expert], *, mistake_bound: int) -> None:
        if mistake_bound < 0:
            raise InputError(f"mistake_bound is {mistake_bound}: use a value of at least 0")
        self.experts, self.mistake_bound = list(experts), mistake_bound

    def predict(self, x: Bits) -> int:
        self.experts = [expert for expert in self.experts if self._is_active(expert)]
        votes = [(expert, expert.predict(x)) for expert in self.experts]
        # An expert may exceed the bound during the simulated trials that precede its vote.
        active_votes = [vote for expert, vote in votes if self._is_active(expert)]
        return int(2 * sum(active_votes) > len(active_votes))

    def update(self, x: Bits, label: int) -> None:
        for expert in self.experts:
            expert.update(x, label)

    def _is_active(self, expert: Expert) -> bool:
        return expert.mistakes <= self.mistake_bound


def with_unknown_constants(
    n: int, make_learner: Callable[[int], Learner], *, mistake_bound: int
) -> Majority:
    """Run one simulation per pair of constants. `mistake_bound` is the inner learner's T(n+1)."""
    simulations = (WalkToOnline(n, make_learner(n + 1), pair) for pair in ALL_CONSTANTS)
    return Majority(simulations, mistake_bound=mistake_bound)
