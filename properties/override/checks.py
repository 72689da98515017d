"""Checks that a class's construction is an override, by proof and by concrete runs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, product
from random import Random
from typing import Any

from rwverify.concepts.halfspace import Halfspace
from rwverify.concepts.override import Constants
from rwverify.engines.sampling import get_sampling_seed
from rwverify.engines.solver import prove
from rwverify.points import Bits, from_bits
from rwverify.verdicts import Outcome, Verdict, Witness, all_of
from rwverify.vocabulary.forking import UntraceableError

from ..support.concept_classes import ConceptClass
from .induction import Construction, InductionCase

type CaseGenerator = Callable[[Construction, Constants], Iterable[InductionCase]]

_LARGE_SIZES = (3, 4, 5, 6, 8, 16, 33, 64, 65, 130, 300)
_POINTS_PER_TARGET = 6


def confirm_with_runs(concepts: ConceptClass, outcome: Outcome) -> Outcome:
    """Return `outcome` if concrete runs on `concepts` agree with it, and a refutation otherwise."""
    if witness := _find_first_fault(concepts):
        return Outcome(Verdict.REFUTED, f"a real run on a {concepts.name}", witness=witness)
    step = f"Real runs agree: small f at n <= 2, and random f up to n = {_LARGE_SIZES[-1]}"
    return replace(outcome, steps=(*outcome.steps, step))


def prove_override(concepts: ConceptClass, induction: CaseGenerator) -> Outcome:
    """Prove every `induction` case. A failed one may be unreachable, so only a run can refute."""
    try:
        cases = list(induction(concepts.construct, concepts.constants))
    except UntraceableError as error:
        return Outcome(Verdict.UNKNOWN, f"no proof covers {concepts.construct.__name__}: {error}")
    return all_of(
        prove(
            case.conclusion,
            given=case.premises,
            name=f"{concepts.construct.__name__}, run on an opaque f: {case.name}",
            scope=f"every {concepts.name}, of any size and for all n",
            replay=lambda _: _find_first_fault(concepts),
        )
        for case in cases
    )


def _find_first_fault(concepts: ConceptClass) -> Witness | None:
    faults = chain(iter_small_faults(concepts, sizes=(1, 2, 0)), _iter_large_faults(concepts))
    return next(filter(None, faults), None)


def iter_small_faults(concepts: ConceptClass, *, sizes: Iterable[int]) -> Iterator[Witness | None]:
    for n in sizes:
        for f in concepts.iter_small(n):
            yield _find_fault(concepts, f, product(_get_domain(f), repeat=n))


def _iter_large_faults(concepts: ConceptClass) -> Iterator[Witness | None]:
    random = Random(get_sampling_seed())
    for n in _LARGE_SIZES:
        f = concepts.draw(n, random)
        points = (tuple(random.choices(_get_domain(f), k=n)) for _ in range(_POINTS_PER_TARGET))
        yield _find_fault(concepts, f, points)


def _find_fault(concepts: ConceptClass, f: Any, points: Iterable[Bits]) -> Witness | None:
    g = concepts.construct(f)
    if type(g) is not type(f) or g.n != f.n + 1 or not concepts.is_in_class(f, g):
        return {"f": str(f), "g": str(g), "fault": "g is not in the class of f, on n + 1 variables"}
    passing, forced = concepts.constants
    for x, last in product(points, _get_domain(f)):
        expected = _evaluate_concept(f, x) if last == passing else forced
        actual = _evaluate_concept(g, (*x, last))
        if actual != expected:
            point = "".join(map(str, (*x, last)))
            return {"f": str(f), "g": str(g), "point": point, "value": actual, "expected": expected}
    return None


def _get_domain(f: object) -> range:
    return range(f.max_value + 1 if isinstance(f, Halfspace) else 2)


def _evaluate_concept(f: Any, x: Bits) -> int:
    return int(f.contains(x) if isinstance(f, Halfspace) else f(from_bits(x)))
