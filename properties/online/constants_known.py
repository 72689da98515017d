"""Theorem 1 when the two constants of the override are known, and its inner learner."""

from collections.abc import Callable, Hashable, Iterable
from copy import copy
from functools import partial
from itertools import product
from random import Random
from typing import Any

from hypothesis import strategies as st

from rwverify.claims import claim
from rwverify.concepts.concept import Concept
from rwverify.concepts.junta import Junta
from rwverify.concepts.override import Constants
from rwverify.engines.sampling import sample
from rwverify.online import teach
from rwverify.points import Bits, from_bits, to_text
from rwverify.reductions.finite_class import Halving
from rwverify.reductions.to_online import WalkToOnline
from rwverify.verdicts import Outcome, Verdict, Witness

from ..support.concept_classes import BOOLEAN_CLASSES, ConceptClass
from ..support.decorators import Faults, add_negative_control, exhaust_cases
from ..support.small_cases import build_strategy

type _Case = tuple[ConceptClass, tuple[Any, int]]

THEOREM = "Bentov Theorem 1"


class WalkOnlyHalving(Halving):
    """Halving that stops learning once two successive points differ in more than one bit."""

    previous: int | None = None
    is_walk = True

    def update(self, x: Bits, label: int) -> None:
        point = from_bits(x)
        self.is_walk &= self.previous is None or (point ^ self.previous).bit_count() <= 1
        self.previous = point
        if self.is_walk:
            super().update(x, label)


def tabulate_concepts(concepts: Iterable[Concept]) -> list[Junta]:
    """Return one truth table for each distinct function in `concepts`."""
    return list(dict.fromkeys(Junta.from_function(f.n, range(f.n), f) for f in concepts))


def build_halving_factory(concepts: ConceptClass, n: int) -> Callable[[], WalkOnlyHalving]:
    """Return a factory of learners on n + 1 variables for the overrides of the small `concepts`."""
    overrides = map(concepts.construct, concepts.iter_small(n))
    return partial(WalkOnlyHalving, tabulate_concepts(overrides))


class _RecordingLearner:
    def __init__(self) -> None:
        self.trials: list[tuple[int, int]] = []

    def predict(self, x: Bits) -> int:
        return 0

    def update(self, x: Bits, label: int) -> None:
        self.trials.append((from_bits(x), label))


@add_negative_control(forced=1)  # Replaces each class's constant c1.
@claim(
    "online.walk-legal",
    THEOREM,
    "The simulated teacher flips at most one bit per trial, and gives the labels of g.",
    recorded=Verdict.SAMPLED,
)
def check_walk_legal(*, forced: int | None = None) -> Outcome:
    def build_cases(concepts: ConceptClass) -> st.SearchStrategy[_Case]:
        return st.tuples(st.just(concepts), build_strategy(concepts.draw, max_n=24))

    def find_fault(case: _Case) -> Witness | None:
        concepts, (f, seed) = case
        g, inner, random = concepts.construct(f), _RecordingLearner(), Random(seed)
        points = [random.getrandbits(f.n) for _ in range(5)]
        c0, c1 = concepts.constants
        reduction = WalkToOnline(f.n, inner, Constants(c0, c1 if forced is None else forced))
        for trial in teach(reduction, f, points):
            if inner.trials[-1][0] & ~(1 << f.n) != trial.point:
                return {"f": str(f), "never shown": to_text(trial.point, f.n)}
        previous = inner.trials[0][0]
        for point, label in inner.trials:
            if (point ^ previous).bit_count() > 1 or label != g(point):
                step = {"from": to_text(previous, g.n), "to": to_text(point, g.n)}
                return {"f": str(f), "g": str(g), **step, "label": label}
            previous = point
        return None

    cases = st.sampled_from(BOOLEAN_CLASSES).flatmap(build_cases)
    return sample(cases, find_fault, count=70, scope="the seven classes of Lemma 1, n <= 24")


@add_negative_control(margin=1)
@claim(
    "online.known-constants",
    THEOREM,
    "With c0 and c1 known, the simulation makes at most T(n+1) mistakes.",
    recorded=Verdict.BOUNDED,
)
@exhaust_cases("the seven classes of Lemma 1, a halving learner, every sequence of points, n <= 2")
def check_known_constants(*, margin: int = 0) -> Faults:
    for n, concepts in product((1, 2), BOOLEAN_CLASSES):
        create_inner = build_halving_factory(concepts, n)
        bound = create_inner().mistake_bound - margin
        for f in tabulate_concepts(concepts.iter_small(n)):
            pending: list[tuple[Any, int, list[str]]]
            pending = [(WalkToOnline(n, create_inner(), concepts.constants), 0, [])]
            seen: set[Hashable] = set()
            for before, mistakes, points in pending:
                if mistakes > bound:
                    yield {"class": concepts.name, "f": str(f), "points": points, "bound": bound}
                    return
                for point in range(1 << n):
                    after = copy(before)
                    after.learner = inner = copy(before.learner)
                    total = mistakes + next(teach(after, f, [point])).mistake
                    if (state := (total, *vars(inner).values())) not in seen:
                        seen.add(state)
                        pending.append((after, total, [*points, to_text(point, n)]))
            yield None
