"""Section 5.1.2: the fraction of informative points among those that can cause a mistake.

As in the thesis, the sets are held fixed. Points are classified by running the learner's own trial.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import product
from math import ceil, comb, log
from operator import mul

from rwverify.claims import Finding, Flaw, claim
from rwverify.concepts.dnf import Dnf
from rwverify.probability.mixing import distance_from_uniform, point_probabilities
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust
from rwverify.walks import Walk

from ..support import phases
from ..support.decorators import Faults, add_negative_control, exhaust_cases
from ..support.phase_walks import group_symmetric_variables
from ..support.phases import Phase
from .support import get_learner

EPSILON = Fraction(1, 8)
MIN_FRACTION = Fraction(1, 4)


def _build_or_phase(n: int) -> Phase:
    """Return the phase of the OR of `n` - 1 variables in which only one term is undiscovered."""
    return phases.build_phase(get_learner().definition, [1] * (n - 1), n - 2, irrelevant=1)


def _check_better_mode(
    cases: Iterable[Phase], get_weight: Callable[[int], int], *, scope: str
) -> Outcome:
    """Check the fraction in the better mode. A point's weight is `get_weight(mistake_count)`.

    A point with mistakes of both kinds counts as both, which can only lower the fraction.
    """

    def find_fault(phase: Phase) -> Witness | None:
        n, fractions = phase.target.n, {}
        for mode in "AB":
            edges = [phase.count_mistakes(point, range(n), mode == "B") for point in range(1 << n)]
            informative, others = (sum(map(get_weight, kind)) for kind in zip(*edges, strict=True))
            if informative >= MIN_FRACTION * (informative + others):
                return None
            fractions[f"share in mode {mode}"] = str(Fraction(informative, informative + others))
        return phase.build_witness(n=n, **fractions)

    return exhaust(map(find_fault, cases), scope=scope)


@claim(
    "rom-dnf.uniform-share",
    "Bentov 5.1.2",
    "For all reachable sets, in one of the two modes at least 1/4 of the points at which the "
    "learner can make a mistake are informative. (This counts points: it is false for edges.)",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: _check_better_mode([_build_or_phase(8)], int, scope="edges"),
)
def check_uniform_fraction() -> Outcome:
    cases = [*phases.find_reachable_phases(get_learner(), 5), *map(_build_or_phase, (6, 7, 8))]
    scope = "all reachable sets with n <= 5, up to renaming, and one family up to n = 8"
    return _check_better_mode(cases, bool, scope=scope)


def compute_mixing_steps(n: int) -> int:
    """Return the m of Lemma 2."""
    return ceil((n + 1) / 4 * log(n / log(2 * EPSILON**2 + 1)))


def compute_mode_b_fractions(width: int, steps: int) -> tuple[Fraction, Fraction]:
    """Return P_U and P_A in mode B, for two terms of size `width` and one irrelevant variable.

    The walk starts where the first term has just been discovered, with only its variables set.
    Renaming within a term changes neither the sets nor that point. So a point is represented by its
    number of ones in each term, and a flip by its term and its direction.
    """
    n, first, second = 2 * width + 1, range(width), range(width, 2 * width)
    target = Dnf.from_monotone_terms(n, [first, second])
    walk = phases.build_discovery_walk(target.terms[:1])[:-width]
    phase, start = phases.run_to_phase(get_learner().definition, target, walk), walk[-1]
    if group_symmetric_variables(phase) != [[*first], [*second], [n - 1]]:
        raise ValueError(f"the sets are not symmetric within the terms: {phase.rows}")
    distribution = point_probabilities(Walk.UNIFORM, n, steps)
    flips = first[0], first[-1], second[0], second[-1], n - 1
    informative, mistaken = [0] * (n + 1), [0] * (n + 1)  # Point counts by distance from start.
    for u, v, irrelevant in product(range(width + 1), range(width + 1), (0, 1)):
        point = (1 << u) - 1 | (1 << v) - 1 << width | irrelevant << n - 1
        counts = phase.count_mistakes(point, flips, mode_b=True)
        orbit_size, distance = comb(width, u) * comb(width, v), (point ^ start).bit_count()
        informative[distance] += orbit_size * (counts.informative > 0)
        mistaken[distance] += orbit_size * any(counts)

    masses = [sum(map(mul, each, distribution, strict=True)) for each in (informative, mistaken)]
    return Fraction(sum(informative), sum(mistaken)), Fraction(*masses)


@claim(
    "rom-dnf.walk-share",
    "Bentov 5.1.2",
    "Let P_U be the probability that a uniform point is informative, given that the learner can "
    "make a mistake there, and P_A the same for the walk's point after Lemma 2's m steps with eps "
    "= 1/8. In a mode with P_U >= 1/4, P_A >= P_U - eps.",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.INVALID_STEP,
        "Total variation bounds the probability of an event. P_U is a ratio of two probabilities "
        "that can both be exponentially small, so a distance of at most eps does not bound it. "
        "After 2m steps each point has nearly its uniform probability, and the inequality holds.",
    ),
)
def check_walk_fraction() -> Outcome:
    width = 30
    n = 2 * width + 1
    steps = compute_mixing_steps(n)
    uniform, after_walk = compute_mode_b_fractions(width, steps)
    witness = {
        "n": n,
        "target": f"x1 ... x{width} | x{width + 1} ... x{n - 1}",
        "walk": f"from the zero point, set x1 to x{width}, then flip each of them twice",
        "mode": "B",
        "m": steps,
        "distance from uniform": round(float(distance_from_uniform(Walk.UNIFORM, n, steps)), 4),
        "P_U": round(float(uniform), 4),
        "P_A": round(float(after_walk), 4),
    }
    is_violated = uniform >= MIN_FRACTION and after_walk < uniform - EPSILON
    return exhaust([witness if is_violated else None], scope="one reachable state, in rationals")


@add_negative_control(multiple=1)
@claim(
    "rom-dnf.walk-share.repaired",
    "Bentov 5.1.2",
    "After 2m or more steps, no point is less than 1 - eps times as likely as another. So P_A >= "
    "(1 - eps) P_U >= P_U - eps, for every target, all sets and both modes.",
    recorded=Verdict.BOUNDED,
    repairs="rom-dnf.walk-share",
)
@exhaust_cases("n <= 64, for all events at once")
def check_walk_fraction_repaired(*, multiple: int = 2) -> Faults:
    """Check the ratio r of the least to the greatest point probability, which gives P_A >= r P_U.

    A further step averages these probabilities, so it cannot lower r.
    """
    for n in range(1, 65):
        steps = multiple * compute_mixing_steps(n)
        distribution = point_probabilities(Walk.UNIFORM, n, steps)
        ratio = min(distribution) / max(distribution)
        yield None if ratio >= 1 - EPSILON else {"n": n, "steps": steps, "r": float(ratio)}
