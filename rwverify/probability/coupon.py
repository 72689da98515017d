"""The coupon collector, and the stopping rule that makes a walk's point exactly uniform."""

from fractions import Fraction

lazy from flint import fmpq

from rwverify.errors import InputError, require_at_least
from rwverify.probability.numbers import from_flint
from rwverify.walks import Walk


def harmonic_number(n: int) -> Fraction:
    require_at_least(0, n=n)
    return from_flint(fmpq.harmonic(n))


def collection_time(n: int) -> Fraction:
    """Return the expected number of uniform draws until each of `n` coupons has been drawn."""
    return n * harmonic_number(n)


def uniform_point_time(walk: Walk, n: int) -> Fraction:
    """Return the expected steps of `walk` until the coupon rule stops at a uniform point.

    A lazy step resamples a random variable, so the point is uniform once all `n` have been
    selected. The uniform walk is made lazy by virtual holding steps, which are not counted.
    """
    require_at_least(1, n=n)
    if walk is Walk.SIMPLE:
        raise InputError("walk is 'simple', which has no holding step: use 'uniform' or 'lazy'")
    return collection_time(n) * compute_real_step_probability(walk, n)


def compute_real_step_probability(walk: Walk, n: int) -> Fraction:
    """Return the fraction of real steps when virtual holding steps make `walk` lazy."""
    return Walk.LAZY.get_flip_probability(n) / walk.get_flip_probability(n)
