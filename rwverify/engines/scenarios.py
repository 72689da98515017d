"""Scenario: the target, walk prefix and random suffix for one learner instance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import islice
from random import Random

from rwverify.concepts.concept import Concept
from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.junta import Junta
from rwverify.points import iter_path, iter_set_bits
from rwverify.target_classes.definition import TargetClass
from rwverify.walks import Walk


class RandomSuffix(StrEnum):
    """An infinite random walk. Both kinds give every step a positive probability at every time.

    So a finite-state learner converges on one exactly if it converges on the other.
    """

    UNIFORM = "uniform"
    PROBING = "probing"  # It seeks the edges where the label changes, however rare they are.


@dataclass(frozen=True)
class Scenario:
    """The suffix begins where the prefix ends or, if the prefix is empty, at a uniform point.

    `frozen_variables` is a set of irrelevant variables that a probing suffix never flips.
    """

    target: Dnf
    parameters: tuple[int, ...] = ()
    prefix: tuple[int, ...] = ()
    suffix: RandomSuffix | None = None
    seed: int = 0
    frozen_variables: int = 0

    @classmethod
    def from_target(cls, target: Concept, target_class: TargetClass) -> Scenario:
        return cls(to_formula(target), target_class.parameters(target))

    @property
    def n(self) -> int:
        return self.target.n

    @property
    def suffix_start(self) -> int:
        return self.prefix[-1] if self.prefix else Random(self.seed).getrandbits(self.n)

    def iter_points(self) -> Iterator[int]:
        yield from self.prefix
        if self.suffix is RandomSuffix.UNIFORM:
            points = Walk.UNIFORM.points(self.n, seed=self.seed, start=self.suffix_start)
            yield from islice(points, bool(self.prefix), None)
        elif self.suffix is RandomSuffix.PROBING:
            yield from [] if self.prefix else [self.suffix_start]
            yield from self._iter_probing_points()

    def truncate_walk(self, trial_count: int) -> Scenario:
        """Return the scenario whose prefix is the first `trial_count` points, with no suffix."""
        prefix = tuple(islice(self.iter_points(), trial_count))
        return replace(self, prefix=prefix, suffix=None, frozen_variables=0)

    def list_runs(self, run_count: int) -> list[Scenario]:
        return [replace(self, seed=self.seed + run) for run in range(run_count)]

    def _iter_probing_points(self) -> Iterator[int]:
        """Make one term the only true one, flip a variable of it, then take a few uniform steps."""
        point, random = self.suffix_start, Random(self.seed)
        steps = [0, *(1 << i for i in range(self.n) if not self.frozen_variables >> i & 1)]
        flips = {
            term: [1 << i for i in iter_set_bits(term.variables)] for term in self.target.terms
        }
        choices = [(term, flip) for term in flips for flip in flips[term]]
        while True:
            if choices:
                term, flip = random.choice(choices)
                end = satisfy_term(term, point)
                others = [each for each in flips if each != term and satisfy_term(each, end) == end]
                for other in others[: -1 if random.random() < 0.2 else None]:
                    end ^= random.choice(flips[other])
                if random.random() < 0.5:
                    end ^= flip
                yield from iter_path(point, end)
                yield (point := end ^ flip)
            while random.random() < 0.65:
                yield (point := point ^ random.choice(steps))


def to_formula(target: Concept) -> Dnf:
    if isinstance(target, Dnf):
        return target
    assert isinstance(target, Junta)
    return Junta.from_function(target.n, iter_set_bits(target.relevant), target).to_dnf()


def satisfy_term(term: Term, point: int) -> int:
    """Return the point nearest to `point` at which `term` is true."""
    return (point | term.positive) & ~term.negative
