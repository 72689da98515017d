"""Hitting times on the cube, and the distribution of a walk's next block-constant point."""

from fractions import Fraction
from math import comb

lazy from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, fmpq_poly, fmpz_poly

from rwverify.errors import require_at_least
from rwverify.probability.numbers import from_flint, to_interval
from rwverify.walks import Walk

_GUARD_BITS = 128


def hitting_times(walk: Walk, n: int) -> list[Fraction]:
    """Return, at index d, the expected number of steps to reach a given point from distance d."""
    require_at_least(1, n=n)
    times, tail_count = [Fraction()], 2**n
    for d in range(1, n + 1):
        tail_count -= comb(n, d - 1)
        increment = Fraction(tail_count * walk.count_choices(n), n * comb(n - 1, d - 1))
        times.append(times[-1] + increment)
    return times


def list_distance_transitions(walk: Walk, n: int, distance: int) -> list[tuple[int, Fraction]]:
    """Return the (next distance, probability) pairs of one step at `distance` from a point."""
    flip = walk.get_flip_probability(n)
    probabilities = (distance * flip, 1 - n * flip, (n - distance) * flip)
    return [(successor, p) for successor, p in enumerate(probabilities, distance - 1) if p]


def crossing_law(walk: Walk, n: int, steps: int) -> list[arb]:
    """Return the distribution of the remaining distance, with absorption at the antipodal point.

    Entry 0 encloses the probability of absorption within `steps` steps, which may be very large.
    """
    require_at_least(1, n=n)
    require_at_least(0, steps=steps)
    with ctx.workprec(_GUARD_BITS + 2 * steps.bit_length()):
        transition = arb_mat(n + 1, n + 1)
        transition[0, 0] = 1
        for distance in range(1, n + 1):
            for successor, probability in list_distance_transitions(walk, n, distance):
                transition[distance, successor] = to_interval(probability)
        distribution = arb_mat([[0] * n + [1]])
        for digit in reversed(f"{steps:b}"):
            if digit == "1":
                distribution *= transition
            transition *= transition
        return list(distribution.entries())


def next_block_constant_law(walk: Walk, blocks: int, width: int) -> list[Fraction]:
    """Return the distribution of the next point whose `blocks` blocks of `width` bits are constant.

    The walk starts at such a point. Entry d is the probability that the next one is a given point
    with d blocks changed, so entry 0 is the probability of returning to the start.
    """
    require_at_least(1, blocks=blocks, width=width)
    eigenvalues = [_compute_eigenvalue(walk, blocks, width, d) for d in range(1, blocks + 1)]
    plus, minus = fmpz_poly([1, 1]), fmpz_poly([1, -1])
    krawtchouk = fmpq_mat([(minus**d * plus ** (blocks - d)).coeffs() for d in range(blocks + 1)])
    distribution = krawtchouk * fmpq_mat(blocks + 1, 1, [1, *eigenvalues]) / 2**blocks
    return [from_flint(probability) for probability in distribution.entries()]


def _compute_eigenvalue(walk: Walk, blocks: int, width: int, degree: int) -> fmpq:
    """Return the eigenvalue of a parity of `degree` blocks, for `walk` censored to constant blocks.

    Both chains have the same Green's function on block-constant points. So 1/(1 - eigenvalue) is
    the mean of that quantity, choices/2j for j bits, over the bit parities equal to this one there.
    """
    even_sets = fmpz_poly([0 if j % 2 else comb(width, j) for j in range(width + 1)])
    odd_sets = fmpz_poly([1, 1]) ** width - even_sets
    size_counts = odd_sets**degree * even_sets ** (blocks - degree)
    # The integral from 0 to 1 of z^(j - 1) is 1/j.
    reciprocal_sum = fmpq_poly(size_counts.coeffs()[1:]).integral()(1)
    return 1 - 2 * size_counts(1) / (reciprocal_sum * walk.count_choices(blocks * width))
