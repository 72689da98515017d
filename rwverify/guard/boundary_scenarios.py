"""Scenarios that cross a learner's thresholds: its own constants, and the limits of Python.

A threshold may bound an index or a count of variables, or it may bound a count of trials. The
source does not say which, so each is tried in both roles.
"""

from collections.abc import Iterable, Sequence
from functools import partial

from rwverify.concepts.concept import Concept
from rwverify.engines.scenarios import to_formula
from rwverify.guard.scenario_generator import (
    LONG_STREAK,
    ScenarioGenerator,
    ScenarioGroup,
    Tests,
    find_bottom_point,
    find_top_point,
)
from rwverify.guard.witness_files import MAX_N
from rwverify.points import from_text, iter_path
from rwverify.runtime.learner_sources import LearnerSource

# The range of a byte; that of cached ints, the recursion limit and the largest exponent of a float.
_DEFAULT_SIZE_THRESHOLDS = (256, 1_024)
# Past the smallest float, and twice the recursion limit. One run is made there.
_PROBED_SIZE = 2_100
_DEFAULT_LENGTH = 4_500
_MAX_SIZE_COUNT = 6
_SIZE_MARGIN = 4
# A counter may count only the flips from 0 to 1, so a threshold up to this one is run twice over.
_MAX_DOUBLED_THRESHOLD = 35_000
_MAX_DOUBLED_SIZE = 300

# Cycles on the target x2 x3 | x1, where x4 is irrelevant.
_CYCLES = (
    "0000 0100",  # A relevant variable flips, and the label stays 0.
    "0001 1001",  # One variable changes the label on every trial.
    "1110 0110",  # A relevant variable flips, and another term keeps the label at 1.
    "0011 0111",  # A variable of the wider term changes the label on every trial.
    "1011 1111",  # A term becomes true and false, and another keeps the label at 1.
    "0111 1111 1011 1111 0111 0011",  # x1 never changes the label, so mistakes can continue.
)


def list_size_groups(source: LearnerSource) -> list[ScenarioGroup]:
    """Return the groups that exceed each threshold with n, an index or a count of variables."""
    defaults = () if source.is_traceable else _DEFAULT_SIZE_THRESHOLDS
    own = [each for each in source.thresholds if each < MAX_N][-_MAX_SIZE_COUNT:]
    smaller = sorted({*defaults[:1], *own})
    groups: list[ScenarioGroup] = [
        partial(iter_sparse_points, thresholds=sorted({*defaults, *own})),
        partial(iter_large_subcubes, thresholds=smaller, is_dense=True),
        partial(iter_large_formulas, thresholds=smaller),
    ]
    return groups if defaults or own else []


def list_length_groups(source: LearnerSource) -> list[ScenarioGroup]:
    """Return the groups that exceed each threshold with a count of trials of some kind."""
    candidates = {0 if source.is_traceable else _DEFAULT_LENGTH}
    candidates |= {
        200 + (2 * each if each <= _MAX_DOUBLED_THRESHOLD else each + each // 16)
        for each in source.thresholds
    }
    lengths: list[int] = []  # A run covers the shorter ones, but a slow learner may not finish it.
    for length in sorted(filter(None, candidates), reverse=True):
        if not lengths or 4 * length < lengths[0]:
            lengths.insert(0, length)
    groups: list[ScenarioGroup] = [
        partial(iter_repeated_cycles, lengths=lengths, is_learned=is_learned)
        for is_learned in ((False, True) if lengths else ())
    ]
    if longer := [length for length in lengths if length > LONG_STREAK // 10]:
        groups.append(partial(ScenarioGenerator.iter_idle_prefixes, lengths=longer))
    return groups


def iter_large_subcubes(
    generator: ScenarioGenerator, thresholds: Iterable[int], is_dense: bool
) -> Tests:
    """Use a few variables on both sides of each threshold, with most of the others frozen.

    If `is_dense`, nearly every variable is 1. A trial there may take n^2 steps instead of n.
    """
    for threshold in thresholds:
        n = min(threshold + _SIZE_MARGIN, MAX_N)
        last, alias, everything = n - 1, n - 1 - threshold, (1 << n) - 1
        frozen = everything ^ sum(1 << i for i in {alias, 4, threshold - 1, threshold, last})
        for terms in [[last]], [[alias, last]], [[threshold - 1, threshold], [4]]:
            target = generator.plan.from_terms(n, terms, generator.random)
            relevant = to_formula(target).variables
            start = find_top_point(target) ^ (relevant if is_dense else everything)
            # The walk passes each count of ones, or of zeros, that is near the threshold.
            others = [1 << i for i in range(n - 2 * _SIZE_MARGIN, n) if not relevant >> i & 1]
            prefixes = [_sweep_weights(start, 1 << terms[0][0], others)]
            for prefix in prefixes + [[generator.random.getrandbits(n)]] * (not is_dense):
                yield generator.create_test(target, prefix, 40, frozen=frozen)


def iter_sparse_points(generator: ScenarioGenerator, thresholds: Sequence[int]) -> Tests:
    """Cross each threshold, and then `_PROBED_SIZE` if the learner has work left for it."""
    yield from iter_large_subcubes(generator, thresholds, is_dense=False)
    if not _DEFAULT_SIZE_THRESHOLDS[-1] <= thresholds[-1] < _PROBED_SIZE:
        return
    target = generator.plan.from_terms(n := _PROBED_SIZE, [[0, n - 1]], generator.random)
    everything, free = (1 << n) - 1, 1 | 1 << n // 2 | 1 << n - 1
    yield generator.create_test(target, [find_bottom_point(target)], 40, frozen=everything ^ free)


def iter_large_formulas(generator: ScenarioGenerator, thresholds: Iterable[int]) -> Tests:
    """Exceed each threshold with the number of terms, of updates, and of literals in a term."""
    for threshold in thresholds:
        is_doubled = threshold <= _MAX_DOUBLED_SIZE and threshold not in _DEFAULT_SIZE_THRESHOLDS
        n = min(2 * threshold if is_doubled else threshold + _SIZE_MARGIN, MAX_N)
        target = generator.plan.from_terms(n, [[i] for i in range(n)], generator.random)
        yield generator.create_test(target, _visit_neighbours(find_bottom_point(target), n), 40)
        target = generator.plan.from_terms(n, [range(n - 1)], generator.random)
        yield generator.create_test(target, [find_top_point(target)], 40)
        yield generator.create_many_updates_test(n, 1)


def iter_repeated_cycles(
    generator: ScenarioGenerator, lengths: Iterable[int], is_learned: bool
) -> Tests:
    """Repeat each cycle for each of `lengths` trials, before or after a walk to learn in."""
    for length in lengths:
        for cycle in _CYCLES:
            target = generator.plan.from_terms(4, [[1, 2], [0]], generator.random)
            points = [find_bottom_point(target) ^ from_text(text) for text in cycle.split()]
            prefix = _approach_point(generator, target, points[-1]) if is_learned else points[-1:]
            period = 2 if length <= LONG_STREAK // 10 else len(points)  # Count by cycles if cheap.
            yield generator.create_test(target, prefix + points * (length // period), 200)
        if is_learned:  # Most of these points are distinct, which fills a cache.
            target = generator.plan.from_terms(24, [[22, 23], [0, 9, 17]], generator.random)
            yield generator.create_test(target, generator.sample_walk(target, length), 200)


def _approach_point(generator: ScenarioGenerator, target: Concept, point: int) -> list[int]:
    walk = generator.sample_walk(target, 400)
    return [*walk, *iter_path(walk[-1], point)]


def _visit_neighbours(point: int, n: int) -> list[int]:
    return [point, *(each for i in range(n) for each in (point ^ 1 << i, point))]


def _sweep_weights(point: int, flipped: int, others: Sequence[int]) -> list[int]:
    """Flip each bit of `others` once, and before each, flip the bit `flipped` twice."""
    walk = [point]
    for other in others:
        walk += [walk[-1] ^ flipped, walk[-1], walk[-1] ^ other]
    return walk
