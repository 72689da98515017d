"""Conversions between fractions and python-flint rationals and intervals."""

from fractions import Fraction

lazy from flint import arb, fmpq


def to_flint(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def from_flint(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def to_interval(value: Fraction | int) -> arb:
    return arb(to_flint(value))


def is_less(left: arb, right: arb) -> bool:
    """Return whether `left < right`. Raise on overlapping intervals, where `<` returns False."""
    if left < right:
        return True
    if left >= right:
        return False
    raise ArithmeticError(f"the intervals left = {left} and right = {right} overlap: add precision")
