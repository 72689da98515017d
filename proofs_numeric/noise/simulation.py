"""Roch, Theorem 4: simulating noisy pairs from a walk whose updated variables are hidden."""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import product, starmap
from math import comb, exp

import numpy as np

from rwverify.claims import claim
from rwverify.concepts.ubox import Ubox
from rwverify.fourier import compute_degrees
from rwverify.grid import Indices, list_points
from rwverify.oracles.walk import Segment
from rwverify.probability.absorption import absorb
from rwverify.verdicts import Outcome, Verdict, Witness, all_of, exhaust
lazy from rwverify.sieves.support_search import compute_snapshot_gap

from ..support import characters
from ..support.characters import GRID_SCOPE, GRIDS, RECONSTRUCTED

type Attribution = Callable[[Segment, Indices], Indices]
type State = tuple[int | None, ...]  # The total shift of each variable, or None if not updated.


def build_segment(draws: Indices, n: int, b: int) -> Segment:
    return Segment.from_draws(draws, np.zeros((n, 1), np.uint8), b, Ubox(n, b, ()).labels)


def iter_stopping_witnesses(n: int, b: int, attribute: Attribution) -> Iterator[Witness | None]:
    """Test that after r distinct updates, the updated set and its shifts are both uniform.

    A binomial r then gives the noisy pair at any rho, and r = n an independent uniform point.
    """
    draws, guesses = np.divmod(np.arange(b * n * n), n)
    segment = build_segment(draws, n, b)
    variables = attribute(segment, guesses).tolist()
    update_counts = Counter(zip(variables, segment.shifts.tolist(), strict=True))

    def iter_transitions(state: State) -> Iterator[tuple[State, Fraction]]:
        for (variable, shift), count in update_counts.items():
            total = ((state[variable] or 0) + shift) % b
            yield (*state[:variable], total, *state[variable + 1 :]), Fraction(count, len(draws))

    states: list[State] = list(product([None, *range(b)], repeat=n))
    for r in range(1, n + 1):
        final_states = [state for state in states if n - state.count(None) == r]
        result = absorb(states[0], iter_transitions, set(final_states).__contains__)
        for state in final_states:
            probability = result.distribution.get(state, 0)
            is_uniform = probability == Fraction(1, comb(n, r) * b**r)
            yield None if is_uniform else {"b": b, "added": state, "probability": str(probability)}


def check_attribution(attribute: Attribution) -> Outcome:
    grids = [(n, b) for n in range(1, 5) for b in range(2, 6) if (b + 1) ** n <= 125]
    scope = "the implemented walk, as an exact chain, at any rho, for b <= 5, (b + 1)^n <= 125"
    return exhaust((*iter_stopping_witnesses(n, b, attribute) for n, b in grids), scope=scope)


pairs_from_walk = claim(
    "noise.from-walk",
    "Roch Theorem 4",
    "Attribute each step that changes nothing to a uniform variable. Then walking until a binomial "
    f"number of distinct variables is updated gives exactly a noisy pair {RECONSTRUCTED}",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: check_attribution(lambda segment, _: segment.changed),  # Not randomized.
)(lambda: check_attribution(Segment.infer_updated_variables))


def find_one_step_witness(n: int, b: int) -> Witness | None:
    segments = (build_segment(draw, n, b) for draw in np.c_[: b * n])
    shifts = np.hstack([segment.get_points(np.array([1])) for segment in segments])
    x = np.repeat(list_points(n, b), b * n, axis=1)
    y = (x + np.tile(shifts, b**n)) % b
    matrix = characters.build_pair_matrix(x, y, np.full(x.shape[1], Fraction(1, x.shape[1])), b)
    eigenvalues = [1 - Fraction(d, n) for d in compute_degrees(n, b).tolist()]
    return characters.find_weight_mismatch(matrix, eigenvalues, n, b)


def check_gap_distribution(generating_function: Callable[[float, float], float]) -> Outcome:
    """Check a random gap of L steps, where `generating_function(E[L], z)` returns E[z^L]."""

    def find_witness(n: int, degree: int, rho: float) -> Witness | None:
        multiplier = generating_function(2 * compute_snapshot_gap(n, rho), 1 - degree / n)
        is_close = abs(multiplier - rho**degree) < 1e-12
        return None if is_close else {"n": n, "degree": degree, "rho": rho, "found": multiplier}

    cases = ((n, d, rho) for n in range(1, 33) for d in range(n + 1) for rho in (0.25, 0.5, 0.8))
    one_step = exhaust(starmap(find_one_step_witness, GRIDS), scope=f"one step, with {GRID_SCOPE}")
    gap = exhaust(starmap(find_witness, cases), scope="the gap, to 1e-12, for n <= 32")
    return all_of([one_step, gap])


poisson_gap = claim(
    "noise.poisson-gap",
    "Roch Theorem 4",
    "A step multiplies the character of a by 1 - |a|/n, so the endpoints of a Poisson number of "
    "steps, of mean n ln(1/rho), are distributed as a noisy pair (not in the paper)",
    recorded=Verdict.BOUNDED,
    depends_on=["noise.operator"],
    neighbour=lambda: check_gap_distribution(lambda mean, z: z ** round(mean)),  # A fixed gap.
)(lambda: check_gap_distribution(lambda mean, z: exp(mean * (z - 1))))
