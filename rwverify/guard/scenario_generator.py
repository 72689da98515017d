"""Generates the scenarios of the sampled search, in groups that each aim at one kind of fault."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from random import Random

from rwverify.concepts.concept import Concept
from rwverify.engines.scenarios import RandomSuffix, Scenario, satisfy_term, to_formula
from rwverify.guard.failure_tests import ConvergenceTest
from rwverify.target_classes.definition import TargetClass
from rwverify.walks import Walk

# Values of n just above the usual integer widths.
WORD_BOUNDARY_SIZES = (9, 17, 33, 65, 130, 260)
LONG_STREAK = 110_000

type Tests = Iterator[ConvergenceTest]
type ScenarioGroup = Callable[[ScenarioGenerator], Tests]


class ScenarioGenerator:
    """Each `iter_` method yields the tests of one group, the smallest first."""

    def __init__(self, target_class: TargetClass, random: Random) -> None:
        self.target_class, self.plan, self.random = target_class, target_class.test_plan, random

    def iter_small(self) -> Tests:
        for n in (1, 2, 3):
            targets = list(self.target_class.all_targets(n))
            for target in targets if len(targets) < 100 else self.random.sample(targets, 30):
                for _ in range(2 if len(targets) > 20 else 6):
                    prefix = self.sample_walk(target, self.random.randint(1, 4 * n))
                    yield self.create_test(target, prefix, 15 << n, RandomSuffix.UNIFORM)

    def iter_random(self, sizes: Iterable[int], count: int) -> Tests:
        for n in sizes:
            for _ in range(count):
                target = self.target_class.random_target(n, self.random)
                prefix = self.sample_walk(target, self.random.choice([1, n, 10 * n]))
                is_uniform = n < 7 and self.random.random() < 0.3
                suffix = RandomSuffix.UNIFORM if is_uniform else RandomSuffix.PROBING
                yield self.create_test(target, prefix, 20 * n, suffix)

    def iter_subcubes(self, sizes: Iterable[int]) -> Tests:
        """Make each variable relevant in some small target, with most of the others frozen."""
        for n in sizes:
            order = [*self.random.sample(range(n), n), 0, n // 2, n - 2, n - 1]
            for index in [n, *range(0, n, 4)]:
                a, b, c, d = group = order[index : index + 4]
                shape = self.random.choice([[[a, b], [c, d]], [[a], [b, c, d]], [[a], [b], [c, d]]])
                terms = shape if len(set(group)) == 4 else [[i] for i in set(group)]
                target = self.plan.from_terms(n, terms, self.random)
                free = sum(1 << i for i in {*group, *self.random.sample(range(n), 2)})
                start = self._sample_start(target) if n < 100 else self.random.getrandbits(n)
                yield self.create_test(target, [start], 40, frozen=(1 << n) - 1 & ~free)

    def iter_wide_terms(self, sizes: Iterable[int]) -> Tests:
        """Use terms so wide, or so many, that a uniform walk would never see the label change."""
        for n in sizes:
            for width in (1, n) if n > 50 else (1, 2, 3, n // 2, n):
                terms = [range(first, min(first + width, n)) for first in range(0, n, width)]
                target = self.plan.from_terms(n, terms, self.random)
                bottom = find_bottom_point(target)
                yield self.create_test(
                    target, [bottom if n > 50 else self._sample_start(target)], 12 * n
                )

    def iter_many_updates(self) -> Tests:
        for n, width in ((6, 1), (6, 3), (12, 1), (12, 6), (24, 12), (40, 1), (70, 35), (270, 1)):
            yield self.create_many_updates_test(n, width)

    def create_many_updates_test(self, n: int, width: int) -> ConvergenceTest:
        """Reveal the irrelevant variables one at a time, which takes the most updates."""
        target = self.plan.from_terms(n, [range(n - width, n)], self.random)
        prefix = [find_top_point(target)]
        for irrelevant in range(n - width):
            point = prefix[-1]
            for i in range(n - width, n):
                prefix += [point ^ 1 << i, point]
            prefix.append(point ^ 1 << irrelevant)
        return self.create_test(target, prefix, 100 + 6 * width)

    def iter_idle_prefixes(self, lengths: Iterable[int], variant_count: int = 4) -> Tests:
        """Keep the label constant for each of `lengths` trials, before or after a first change."""
        for length in lengths:
            for has_change, is_moving in ((0, 0), (1, 1), (0, 1), (1, 0))[:variant_count]:
                target = self.plan.from_terms(4, [[0], [1, 2]], self.random)
                prefix = [first := find_bottom_point(target)]
                if has_change:
                    prefix += [first ^ 1, first] * 2 + [first ^ 1] * self.random.randrange(2)
                prefix += [prefix[-1] ^ is_moving << 3, prefix[-1]] * (length // 2)
                yield self.create_test(target, prefix, 200)

    def iter_long_streaks(self) -> Tests:
        """Require a long streak of correct predictions, after 3,000 trials to learn in."""
        for n, terms, streak in (
            (6, [[0], [1, 2], [3, 4]], LONG_STREAK // 10),
            (4, [[0], [1, 2]], LONG_STREAK),
        ):
            target = self.plan.from_terms(n, terms, self.random)
            prefix = self.sample_walk(target, 3_000)
            test = self.create_test(target, prefix, streak, RandomSuffix.UNIFORM)
            yield test if self.plan.failure_rate else replace(test, mistake_limit=10 * n)

    def iter_uniform_small(self) -> Tests:
        target_class = self.target_class
        yield from self._iter_uniform(chain.from_iterable(map(target_class.all_targets, (1, 2))), 4)
        yield from self._iter_uniform(
            target_class.random_target(n, self.random) for n in range(3, 9) for _ in range(8)
        )

    def iter_uniform_variables(self) -> Tests:
        """Use each variable alone or, past n = 33, each whose index is next to a power of two."""
        for n in WORD_BOUNDARY_SIZES:
            indices = [i for i in range(n) if n < 40 or i.bit_count() < 2 or not i & i + 1]
            shapes = [[[i]] for i in {*indices, n - 1}] + [[[0, n - 1]], [[n - 2, n - 1]]] * (
                n < 70
            )
            yield from self._iter_uniform(self.plan.from_terms(n, k, self.random) for k in shapes)

    def iter_worst_cases(self, share: slice, run_count: int) -> Tests:
        return self._iter_uniform(self.plan.worst_case_targets[share], run_count)

    def _iter_uniform(self, targets: Iterable[Concept], run_count: int = 1) -> Tests:
        """Use only the uniform walk, since a failure rate is promised for no other."""
        for target in targets:
            k = min(3, *self.target_class.parameters(target))
            for _ in range(run_count):
                yield self.create_test(target, [], 4 * target.n << k, RandomSuffix.UNIFORM)

    def create_test(
        self,
        target: Concept,
        prefix: Sequence[int],
        min_streak: int,
        suffix: RandomSuffix = RandomSuffix.PROBING,
        frozen: int = 0,
    ) -> ConvergenceTest:
        parameters, seed = self.target_class.parameters(target), self.random.getrandbits(31)
        scenario = Scenario(to_formula(target), parameters, tuple(prefix), suffix, seed, frozen)
        return ConvergenceTest.for_scenario(scenario, self.target_class, min_streak)

    def _sample_start(self, target: Concept) -> int:
        top, uniform = find_top_point(target), self.random.getrandbits(target.n)
        return self.random.choice([top, find_bottom_point(target), uniform, uniform])

    def sample_walk(self, target: Concept, length: int) -> list[int]:
        walk, seed = self.random.choice(list(Walk)), self.random.getrandbits(31)
        return list(
            islice(walk.points(target.n, seed=seed, start=self._sample_start(target)), length)
        )


def find_top_point(target: Concept) -> int:
    """Return the point at which every term is true, and every irrelevant variable is 1."""
    point = (1 << target.n) - 1
    for term in to_formula(target).terms:
        point = satisfy_term(term, point)
    return point


def find_bottom_point(target: Concept) -> int:
    """Return the point at which every literal is false, and every irrelevant variable is 0."""
    return find_top_point(target) ^ (1 << target.n) - 1


def list_groups(target_class: TargetClass) -> list[ScenarioGroup]:
    """Return the groups that follow `iter_small`. Each takes about as long as the next."""
    adversarial: list[ScenarioGroup] = [
        partial(ScenarioGenerator.iter_random, sizes=(4, 5, 6), count=60),
        partial(ScenarioGenerator.iter_subcubes, sizes=WORD_BOUNDARY_SIZES[:-1]),
        partial(ScenarioGenerator.iter_random, sizes=(7, 8, 9, 10, 12), count=15),
        partial(ScenarioGenerator.iter_idle_prefixes, lengths=(100, 1_200, 12_000)),
        partial(ScenarioGenerator.iter_subcubes, sizes=WORD_BOUNDARY_SIZES[-1:]),
        ScenarioGenerator.iter_many_updates,
        partial(ScenarioGenerator.iter_wide_terms, sizes=(12, 20, 36, 70)),
        ScenarioGenerator.iter_long_streaks,
        partial(ScenarioGenerator.iter_idle_prefixes, lengths=[LONG_STREAK], variant_count=2),
    ]
    uniform: list[ScenarioGroup] = [
        ScenarioGenerator.iter_uniform_small,
        partial(ScenarioGenerator.iter_worst_cases, share=slice(3), run_count=120),
        ScenarioGenerator.iter_uniform_variables,
        partial(ScenarioGenerator.iter_worst_cases, share=slice(3, None), run_count=3),
    ]
    return uniform + adversarial if target_class.test_plan.failure_rate else adversarial
