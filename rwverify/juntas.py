"""The extensions of RVL in sections 4.4.2 and 4.4.3 of Bentov's thesis."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import compress, cycle
from math import floor

from rwverify.concepts.junta import Junta
from rwverify.errors import InputError, require_at_least
from rwverify.learners.rvl import LookupTable, Rvl, alpha
from rwverify.online import Learner
from rwverify.points import Bits
from rwverify.vocabulary import VariableSet
from rwverify.vocabulary.harness import RunningLearner
from rwverify.walks import Walk

MAX_K = 900  # `alpha` overflows a float at slightly larger k.


def observed_pairs(n: int, *, gap: int, seed: int, start: int = 0) -> Iterator[int]:
    """Iterate over pairs of consecutive uniform-walk points, with `gap` steps between pairs."""
    require_at_least(1, n=n, gap=gap)
    is_observed = [True, True, *[False] * (gap - 1)]
    return compress(Walk.UNIFORM.points(n, seed=seed, start=start), cycle(is_observed))


class PartialRvl(Rvl):
    """RVL for points that arrive in pairs. Phase 1 learns only from the step within a pair.

    A misprediction on the first point of a pair does not count against the budget. Only about k in
    n pairs flip a relevant variable, so it makes up to n/k times as many mistakes as RVL.
    """

    is_within_pair = False

    def observe(self, point: int, label: bool) -> bool:
        prediction = super().observe(point, label)
        self.is_within_pair = not self.is_within_pair
        if not self.is_within_pair and isinstance(self.phase, RunningLearner):
            self.phase.point = None
        return prediction


def compute_influences(junta: Junta) -> list[Fraction]:
    """Return, for each variable of `junta`, the fraction of points where it flips the value."""
    k, table = len(junta.variables), junta.table
    edges = (((table ^ table >> (1 << j)) & _build_zero_mask(j, k)).bit_count() for j in range(k))
    return [Fraction(2 * count, 1 << k) for count in edges]


@cache
def _build_zero_mask(j: int, k: int) -> int:
    """Return the truth table over `k` variables of the condition that variable `j` is 0."""
    return int(("0" * (1 << j) + "1" * (1 << j)) * (1 << k - j - 1), 2)


def compute_min_sensitivity(junta: Junta) -> Fraction:
    """Return the minimum influence of a relevant variable of `junta`, or 1 for a constant."""
    return min(filter(None, compute_influences(junta)), default=Fraction(1))


class SensitiveRvl(Rvl):
    """RVL with a reduced budget, for targets of minimal sensitivity at least `sensitivity`.

    `second_learner`, if given, is a factory for a learner that replaces the lookup table. It is
    called with the number of variables found, and the learner receives only those variables.
    """

    def __init__(
        self,
        n: int,
        k: int,
        *,
        sensitivity: Fraction | float,
        delta: float = 0.01,
        second_learner: Callable[[int], Learner] | None = None,
    ) -> None:
        if not 0 < sensitivity <= 1:
            raise InputError(f"sensitivity is {sensitivity}: use a value above 0 and at most 1")
        if k > MAX_K:
            raise InputError(f"k is {k}: use a value of at most {MAX_K}")
        self.sensitivity, self.second_learner = sensitivity, second_learner
        super().__init__(n, k, delta=delta)

    def compute_budget(self) -> int:
        """Return alpha, which assumes the worst-case influence 2/2^k, scaled to `sensitivity`."""
        scale = min(1, 2.0 ** (1 - self.k) / self.sensitivity)
        return max(1, floor(scale * alpha(self.k, self.delta)))

    def create_table(self, found: VariableSet) -> LookupTable:
        if self.second_learner is None:
            return super().create_table(found)
        return _LearnedTable(found, self.second_learner(len(found)))


class _LearnedTable(LookupTable):
    """A lookup table whose entries are the predictions of an online learner."""

    def __init__(self, variables: VariableSet, learner: Learner) -> None:
        super().__init__(variables)
        self.learner = learner

    def get_entry(self, point: int) -> bool:
        return bool(self.learner.predict(self._project_point(point)))

    def observe(self, point: int, label: bool) -> bool:
        prediction = self.get_entry(point)
        self.learner.update(self._project_point(point), int(label))
        return prediction

    def to_junta(self, n: int) -> Junta:
        return Junta.from_function(n, self.variables, self.get_entry)

    def _project_point(self, point: int) -> Bits:
        return tuple(point >> i & 1 for i in self.variables)


class ParityRvl(SensitiveRvl):
    """RVL for a parity of at most `k` variables, which its relevant variables determine."""

    def __init__(self, n: int, k: int, *, delta: float = 0.01) -> None:
        super().__init__(n, k, sensitivity=1, delta=delta, second_learner=lambda _: _Parity())


class _Parity:
    def predict(self, x: Bits) -> int:
        return sum(x) % 2

    def update(self, x: Bits, label: int) -> None:
        """Ignore the example, because the hypothesis is fixed."""
