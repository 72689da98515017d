"""The textbook theorems that the mistake bounds assume. Each is also tested on small cases."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, product
from math import prod
from statistics import mean, pvariance
from typing import NamedTuple

from rwverify.claims import Claim, assumed, attach_test
from rwverify.concepts.read_once import iter_monotone_targets
from rwverify.probability.absorption import absorb
from rwverify.probability.coupon import collection_time
from rwverify.probability.crossing import Crossing, iter_lazy_steps
from rwverify.verdicts import Witness, exhaust

type Witnesses = Iterator[Witness | None]

_LEVIN = "Levin, Peres and Wilmer, Markov Chains and Mixing Times"


def declare_theorem(
    id: str, statement: str, *, citation: str, scope: str
) -> Callable[[Callable[[], Witnesses]], Claim]:
    """Declare an assumed theorem. The decorated generator tests the small cases in `scope`."""
    theorem = assumed(id, "textbook", statement, citation=citation)
    return lambda generate: attach_test(theorem, lambda: exhaust(generate(), scope=scope))


def iter_small_crossings() -> Iterator[Crossing]:
    """Yield every nonempty edge set for n <= 2, and for n = 3 an edge at 0 plus at most one."""
    for n in (1, 2, 3):
        edges = [frozenset((x, x | 1 << i)) for x in range(1 << n) for i in range(n) if ~x >> i & 1]
        if n <= 2:
            subsets = [subset for k in range(len(edges)) for subset in combinations(edges, k + 1)]
        else:
            subsets = [(edges[0], other) for other in edges]
        yield from (Crossing(n, frozenset(subset)) for subset in subsets)


def _to_witness(crossing: Crossing) -> Witness:
    return {"n": crossing.n, "edges": sorted(map(sorted, crossing.edges))}


@declare_theorem(
    "textbook.product-rule",
    "Conditions on disjoint sets of variables have as many solutions together as the product "
    "of their numbers of solutions; disjoint cases add; and a map that is at most two to one "
    "has an image at least half the size of its domain.",
    citation="the rules of sum and product: Stanley, Enumerative Combinatorics, volume 1",
    scope="the zeros of each target at n = 4",
)
def check_product_rule() -> Witnesses:
    for target in iter_monotone_targets(4):
        zero_count = sum(not target(x) for x in range(1 << target.n))
        term_product = prod(2 ** term.variables.bit_count() - 1 for term in target.terms)
        free_count = 2 ** (target.n - target.variables.bit_count())
        is_equal = zero_count == term_product * free_count
        yield None if is_equal else {"n": target.n, "target": str(target)}


def _compute_step_mean(crossing: Crossing, x: int, values: list[Fraction]) -> Fraction:
    steps = iter_lazy_steps(crossing.n, x)
    return mean(values[y] * (not crossing.has_edge(x, y)) for _, y in steps)


@declare_theorem(
    "textbook.markov-property",
    "After one step, or at any stopping time, a Markov chain continues as a new chain "
    "started at its state. So expected times satisfy the first-step equations, and bounds that "
    "hold from every state add over stages, or multiply if they are probabilities.",
    citation="the strong Markov property: Norris, Markov Chains",
    scope="the maximum 6-step survival probability is at most the 3-step one squared, n <= 3",
)
def check_markov_property() -> Witnesses:
    for crossing in iter_small_crossings():
        points = range(1 << crossing.n)
        survival = [[Fraction(1) for _ in points]]
        for _ in range(6):
            survival.append([_compute_step_mean(crossing, x, survival[-1]) for x in points])
        yield None if max(survival[6]) <= max(survival[3]) ** 2 else _to_witness(crossing)


@declare_theorem(
    "textbook.poincare",
    "Let X be uniform on the cube and Y one lazy step from it. Then (X, Y) and (Y, X) have the "
    "same distribution, and Var g(X) <= n E[(g(X) - g(Y))^2]/2 for every real function g.",
    citation=f"reversibility, and the spectral gap 1/n of the lazy walk on the cube: {_LEVIN}",
    scope="functions into 0..3 with n <= 2, and into 0..1 with n = 3",
)
def check_poincare_inequality() -> Witnesses:
    for n, value_count in ((1, 4), (2, 4), (3, 2)):
        steps = [(x, y) for x in range(1 << n) for _, y in iter_lazy_steps(n, x)]
        for values in product(range(value_count), repeat=2**n):
            energy = mean(Fraction(values[x] - values[y]) ** 2 for x, y in steps) / 2
            is_bounded = pvariance(map(Fraction, values)) <= n * energy
            yield None if is_bounded else {"n": n, "values": list(values)}


class CycleState(NamedTuple):
    """A point, and the bitmask of variables resampled since the crossing (None before it)."""

    point: int
    resampled: int | None


def solve_cycle(crossing: Crossing, start: CycleState | None) -> list[list[Fraction]]:
    """Return each point's expected visits and final probability. `start=None` is uniform."""
    n, points = crossing.n, range(1 << crossing.n)

    def iter_transitions(state: CycleState | None) -> Iterator[tuple[CycleState | None, Fraction]]:
        if state is None:
            yield from ((CycleState(x, None), Fraction(1, 2**n)) for x in points)
            return
        for i, y in iter_lazy_steps(n, state.point):
            initial_mask = 0 if crossing.has_edge(state.point, y) else None
            resampled = initial_mask if state.resampled is None else state.resampled | 1 << i
            yield CycleState(y, resampled), Fraction(1, 2 * n)

    result = absorb(start, iter_transitions, lambda s: s is not None and s.resampled == points[-1])
    return [
        [sum((w for s, w in weights.items() if s and s.point == x), Fraction()) for x in points]
        for weights in (result.visits, result.distribution)
    ]


@declare_theorem(
    "textbook.redrawing",
    "A lazy step resamples one uniformly chosen variable. Once every variable has been "
    "resampled the point is exactly uniform, and that takes n H_n expected steps.",
    citation=f"the strong stationary time of the cube, and the coupon collector: {_LEVIN}",
    scope="n <= 4",
)
def check_strong_stationary_time() -> Witnesses:
    for n in range(1, 5):
        visits, final = solve_cycle(Crossing(n, frozenset()), CycleState(0, 0))
        yield None if sum(visits) == collection_time(n) and len(set(final)) == 1 else {"n": n}


@declare_theorem(
    "textbook.occupation",
    "If a finite irreducible chain has the same distribution at the start and at a stopping "
    "time of finite mean, the expected number of visits to each state before that time is the "
    "state's stationary probability times the mean.",
    citation="the occupation measure identity: Aldous and Fill, Reversible Markov Chains and "
    "Random Walks on Graphs",
    scope="crossing an edge and then resampling every variable, n <= 3",
)
def check_occupation_identity() -> Witnesses:
    for crossing in iter_small_crossings():
        visits, _ = solve_cycle(crossing, None)
        length = mean(crossing.times) + collection_time(crossing.n)
        yield None if set(visits) == {length / 2**crossing.n} else _to_witness(crossing)
