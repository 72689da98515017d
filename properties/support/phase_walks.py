"""Exact rational analysis of the lazy walk during one phase.

Variables that can be swapped without changing the target or the rows form a group. The learners are
symmetric within a group, so a point is represented by its number of ones in each group. This makes
large n tractable.
"""

from collections.abc import Collection, Iterable
from fractions import Fraction
from functools import cache, cached_property
from itertools import product, starmap
from math import comb, prod
from typing import Any, NamedTuple

lazy from flint import fmpz_mat

from rwverify.concepts.dnf import Term
from rwverify.probability.numbers import from_flint
from rwverify.vocabulary import Variable
from rwverify.walks import Walk

from .phases import MODES, Phase


def group_symmetric_variables(phase: Phase) -> list[list[Variable]]:
    """Return the groups in which swapping two variables preserves the target and the rows."""
    rows, terms = list(map(phase.get_row, range(phase.target.n))), set(phase.target.terms)

    def can_swap(i: Variable, j: Variable) -> bool:
        def swap_bits(term: Term) -> Term:
            return Term(*(m ^ ((m >> i ^ m >> j) & 1) * (1 << i | 1 << j) for m in term))

        renamed = (rows[{i: j, j: i}.get(k, k)] for k in range(len(rows)))
        return set(map(swap_bits, terms)) == terms and list(map(swap_bits, renamed)) == rows

    groups: list[list[Variable]] = []
    for i in range(phase.target.n):
        if group := next((group for group in groups if can_swap(group[0], i)), None):
            group.append(i)
        else:
            groups.append([i])
    return groups


class Flip(NamedTuple):
    """One of `multiplicity` equivalent flips at `start`. `end` represents their end points."""

    start: int
    variable: Variable
    end: int
    multiplicity: int


class PhaseWalk:
    """The walk, stopped at the first edge that is informative in both directions and modes."""

    def __init__(self, phase: Phase) -> None:
        self.phase, self.n = phase, phase.target.n
        self.run_trial, groups = cache(phase.run_trial), group_symmetric_variables(phase)
        self.orbit_sizes: dict[int, int] = {}  # The number of points that each key represents.
        self.flips: list[Flip] = []
        for counts in product(*(range(len(group) + 1) for group in groups)):
            split = [(group[:k], group[k:]) for group, k in zip(groups, counts, strict=True)]
            x = sum(1 << i for on, _ in split for i in on)
            self.orbit_sizes[x] = prod(map(comb, map(len, groups), counts, strict=True))
            for on, off in split:
                self.flips += [Flip(x, i, x ^ 1 << i, len(on)) for i in on[-1:]]
                self.flips += [Flip(x, i, x ^ 1 << i, len(off)) for i in off[:1]]

    def count_points(self, points: Iterable[int]) -> int:
        return sum(self.orbit_sizes[x] for x in points)

    def compute_fraction(self, points: Iterable[int]) -> Fraction:
        return Fraction(self.count_points(points), 2**self.n)

    def find_mistake_points(self, *, mode_b: bool) -> set[int]:
        """Return the points at which a noninformative mistake is possible in the given mode."""
        return {end for x, i, end, _ in self.flips if self.run_trial(x, i, mode_b).noninformative}

    @cached_property
    def informative_flips(self) -> set[Flip]:
        def is_informative(flip: Flip) -> bool:
            trials = product((flip.start, flip.end), [flip.variable], MODES)
            return all(self.run_trial(*trial).informative for trial in trials)

        return set(filter(is_informative, self.flips))

    @property
    def perfect_points(self) -> set[int]:
        """The positive endpoints of `informative_flips`."""
        return {flip.end for flip in self.informative_flips if self.phase.target(flip.end)}

    def compute_mean_time(self) -> Fraction:
        """Return the expected number of steps until the walk stops, from a uniform point."""
        flips = self.compute_mean_visits(self.orbit_sizes)
        mean_flips = sum(flips[x] * self.compute_fraction([x]) for x in self.orbit_sizes)
        return mean_flips / (self.n * Walk.LAZY.get_flip_probability(self.n))

    def compute_mean_visits(self, points: Collection[int]) -> dict[int, Fraction]:
        """Return, for each start point, the expected number of flips that end in `points`."""
        ends = {flip: None if flip in self.informative_flips else flip.end for flip in self.flips}
        return _compute_mean_rewards(
            _Transition(flip.start, ends[flip], flip.multiplicity, flip.end in points)
            for flip in self.flips
        )

    def compute_max_mistakes(self) -> Fraction:
        """Return the expected mistakes until the rows change, from the worst point and mode."""

        def build_transition(flip: Flip, mode_b: bool) -> _Transition:
            mistake, rows, next_mode = self.run_trial(flip.start, flip.variable, mode_b)
            end = None if rows else (flip.end, next_mode)
            return _Transition((flip.start, mode_b), end, flip.multiplicity, mistake)

        transitions = starmap(build_transition, product(self.flips, MODES))
        return max(_compute_mean_rewards(transitions).values())

    @cached_property
    def better_mode_points(self) -> set[int]:
        return min((self.find_mistake_points(mode_b=b) for b in MODES), key=self.count_points)

    @cached_property
    def better_mode_bound(self) -> Fraction:
        """A bound on the better mode's expected noninformative mistakes, from the worst point."""
        return max(self.compute_mean_visits(self.better_mode_points).values())


class _Transition(NamedTuple):
    """A weighted transition of a Markov chain. The chain stops after one whose `end` is None."""

    start: Any
    end: Any
    weight: int
    reward: bool


def _compute_mean_rewards(chain: Iterable[_Transition]) -> dict[Any, Fraction]:
    transitions = list(chain)
    index = {state: k for k, state in enumerate(dict.fromkeys(t.start for t in transitions))}
    equations, rewards = fmpz_mat(len(index), len(index)), fmpz_mat(len(index), 1)
    for start, end, weight, reward in transitions:
        equations[index[start], index[start]] += weight
        rewards[index[start], 0] += weight * reward
        if end is not None:
            equations[index[start], index[end]] -= weight
    return dict(zip(index, map(from_flint, equations.solve(rewards).entries()), strict=True))
