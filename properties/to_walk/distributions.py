"""Appendix A: the exact distribution of the inner learner's points, computed from `MixingClock`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache, partial
from random import Random
from typing import Any, override

from rwverify.claims import Finding, Flaw, claim
from rwverify.points import iter_set_bits, to_text
from rwverify.probability.absorption import absorb
from rwverify.reductions.to_walk import MixingClock
from rwverify.verdicts import Verdict, Witness

from ..support.decorators import Faults, exhaust_cases

type Distribution = dict[Any, Fraction]
# A point and the unmarked variables; the point is None before the first trial.
type _ClockState = tuple[int | None, int]
type _ClockFactory = Callable[[int, Random], MixingClock]

_APPENDIX = "Bentov Appendix A"
_SIZES = (1, 2, 3)


class _PrintedClock(MixingClock):
    @override
    def sample_virtual_hold(self) -> int:
        return 0


class _ScriptedRandom:
    """A `Random` stub: `randrange` replays `draws`, then returns 0 and records the alternatives."""

    def __init__(self, draws: tuple[int, ...]) -> None:
        self.draws, self.index, self.outcome_count = draws, 0, 1
        self.untried: list[tuple[int, ...]] = []

    def randrange(self, stop: int) -> int:
        if self.index == len(self.draws):
            self.untried += ((*self.draws, other) for other in range(1, stop))
            self.draws = (*self.draws, 0)
        self.index, self.outcome_count = self.index + 1, self.outcome_count * stop
        return self.draws[self.index - 1]


def _iter_outcomes[Result](action: Callable[[Random], Result]) -> Iterator[tuple[Result, Fraction]]:
    """Run `action` on every sequence of `randrange` results; yield each result and probability."""
    pending: list[tuple[int, ...]] = [()]
    while pending:
        stub: Any = _ScriptedRandom(pending.pop())
        yield action(stub), Fraction(1, stub.outcome_count)
        pending += stub.untried


def _compute_step(point: int, n: int) -> Distribution:
    return {point ^ flip: Fraction(1, n + 1) for flip in (0, *(1 << i for i in range(n)))}


@cache
def _compute_first_selection(create_clock: _ClockFactory, n: int) -> Distribution:
    """Return the distribution of the first point that a clock selects, on a uniform walk from 0."""

    def observe_point(state: _ClockState, point: int, random: Random) -> int | _ClockState:
        clock = create_clock(n, random)
        clock.previous, clock.unmarked = state
        selected = next(clock.observe_point(point), None)
        return (clock.previous, clock.unmarked) if selected is None else selected

    def compute_transitions(state: Any) -> Iterable[tuple[Any, Fraction]]:
        points = {0: Fraction(1)} if state[0] is None else _compute_step(state[0], n)
        distribution: Distribution = defaultdict(Fraction)
        for point, probability in points.items():
            for result, draw_probability in _iter_outcomes(partial(observe_point, state, point)):
                distribution[result] += probability * draw_probability
        return distribution.items()

    start = None, (1 << n) - 1
    return absorb(start, compute_transitions, lambda state: isinstance(state, int)).distribution


def _find_nonuniformity(distribution: Distribution, points: list[int], n: int) -> Witness | None:
    if all(distribution.get(point) == Fraction(1, len(points)) for point in points):
        return None
    rows = [{"point": to_text(x, n), "probability": str(distribution.get(x, 0))} for x in points]
    return {"n": n, "law": rows}


@exhaust_cases(f"the exact distribution from the zero point, n <= {_SIZES[-1]}")
def _check_uniform_selection(create_clock: _ClockFactory) -> Faults:
    for n in _SIZES:
        yield _find_nonuniformity(_compute_first_selection(create_clock, n), list(range(1 << n)), n)


STOP_RULE = claim(
    "to-walk.stop-rule",
    _APPENDIX,
    "Mark each flipped index, and a random index at each repeated point. Once every index is "
    "marked, the uniform walk's point is exactly uniform.",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.INVALID_STEP,
        "The rule is correct for the lazy walk, where a marked bit is as likely kept as flipped. "
        "The uniform walk flips it n times as often. Simulating the missing hold steps repairs it.",
    ),
)(lambda: _check_uniform_selection(_PrintedClock))

STOP_RULE_REPAIR = claim(
    "to-walk.stop-rule.repaired",
    _APPENDIX,
    "The rule holds if, before each step, additional hold steps are simulated, each with "
    "probability (n-1)/(2n).",
    recorded=Verdict.BOUNDED,
    repairs="to-walk.stop-rule",
    neighbour=STOP_RULE.check,
)(lambda: _check_uniform_selection(MixingClock))


@exhaust_cases(f"the exact distribution, for every set of errors, n <= {_SIZES[-1]}")
def _check_uniform_mistakes(get_next: Callable[[int, int], Distribution]) -> Faults:
    """Check that the next mistake is uniform. The first point passed to the learner is uniform.

    `get_next(point, n)` returns the distribution of the point that is passed after `point`.
    """
    for n in _SIZES:
        points = range(1 << n)
        successors: dict[int | None, Any] = {point: get_next(point, n).items() for point in points}
        successors[None] = [(x, Fraction(1, 1 << n)) for x in points]  # Before the first point.
        for error_mask in range(1, 1 << (1 << n)):
            error_points = list(iter_set_bits(error_mask))
            end = absorb(None, successors.__getitem__, error_points.__contains__)
            yield _find_nonuniformity(end.distribution, error_points, n)


def _compute_next_selection(create_clock: _ClockFactory, point: int, n: int) -> Distribution:
    offsets = _compute_first_selection(create_clock, n)
    return {point ^ offset: probability for offset, probability in offsets.items()}


UNIFORM_QUERIES = claim(
    "to-walk.uniform-queries",
    _APPENDIX,
    "If the inner learner receives the walk from a uniform point until its next mistake, that "
    "mistake is uniform on the points that it misclassifies.",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.INVALID_STEP,
        "A walk reaches the boundary of the error set before its interior. Passing one point each "
        "time the walk has mixed repairs it, and the implication between the models still holds.",
    ),
)(lambda: _check_uniform_mistakes(_compute_step))

UNIFORM_QUERIES_REPAIR = claim(
    "to-walk.uniform-queries.repaired",
    _APPENDIX,
    "If the inner learner receives only the points at which the repaired rule stops, its next "
    "mistake is uniform on the points that it misclassifies.",
    recorded=Verdict.BOUNDED,
    repairs="to-walk.uniform-queries",
    depends_on=["to-walk.stop-rule.repaired"],
    neighbour=lambda: _check_uniform_mistakes(partial(_compute_next_selection, _PrintedClock)),
)(lambda: _check_uniform_mistakes(partial(_compute_next_selection, MixingClock)))
