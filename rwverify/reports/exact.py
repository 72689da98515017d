"""The result of `exact`, for the terminal and as JSON."""

from math import ceil, floor, log10
from textwrap import shorten
from typing import Any

from rich.console import Group, RenderableType

from rwverify.engines.exact import ExactResult, Quantity
from rwverify.points import to_text
from rwverify.probability.numbers import to_flint
from rwverify.terminal import render_fields

_MAX_FRACTION_LENGTH, _MAX_FORMULA_LENGTH = 60, 200
_DECIMALS = 6


def to_json(result: ExactResult) -> dict[str, Any]:
    return {
        "n": result.target.n,
        "learner": result.learner,
        "class": result.learns,
        "in_class": result.why_outside is None,
        "why_outside": result.why_outside,
        "start": to_text(result.start, result.target.n),
        "walk": result.walk,
        **_quantity_to_json("identification_probability", result.identification_probability),
        **_quantity_to_json("expected_mistakes", result.expected_mistakes),
        "states": result.states,
        "symmetries": result.symmetries,
    }


def render_summary(result: ExactResult) -> RenderableType:
    n, mistakes = result.target.n, result.expected_mistakes
    divided = f", after dividing out {result.symmetries:,} symmetries" * (result.symmetries > 1)
    values = {
        "target": f"{shorten(str(result.target), _MAX_FORMULA_LENGTH)}  (n = {n})",
        "learner": result.learner,
        "walk": f"{result.walk}, from {to_text(result.start, n)}",
        "states": f"{result.states:,}{divided}",
        "identification probability": _format_probability(result.identification_probability),
        "expected mistakes": "infinite" if mistakes is None else _format_number(mistakes),
    }
    if result.why_outside is None:
        return render_fields(values)
    outside = f"The target is outside the class {result.learns}, because {result.why_outside}."
    return Group(render_fields(values), "", outside)


def _quantity_to_json(name: str, quantity: Quantity | None) -> dict[str, Any]:
    return {
        name: quantity and quantity.value,
        f"{name}_fraction": quantity and _format_fraction(quantity),
        f"{name}_error": quantity and quantity.error,
    }


def _format_fraction(quantity: Quantity) -> str | None:
    # `str` raises on an integer of more than 4,300 digits.
    return None if quantity.fraction is None else str(to_flint(quantity.fraction))


def _format_probability(quantity: Quantity) -> str:
    """Format a probability so that it never rounds to 0 or 1, which are always computed exactly."""
    if quantity.fraction in (0, 1) or 1e-5 < quantity.value < 1 - 1e-5:
        return _format_number(quantity)
    is_small = quantity.value < 0.5
    nearest = quantity.value if quantity.fraction is None else quantity.fraction
    gap = float(nearest if is_small else 1 - nearest)
    error = quantity.error if quantity.fraction is None else 1e-300
    size = f"about {gap:.3g}" if gap > 1e4 * error else f"less than {2 * (gap + error):.0e}"
    return f"{'above 0' if is_small else 'below 1'}, by {size}"


def _format_number(quantity: Quantity) -> str:
    fraction = _format_fraction(quantity)
    if fraction is None:
        # The error and the rounding each take at most half a unit of the last place.
        decimals = min(_DECIMALS, max(0, floor(-log10(2 * quantity.error))))
        bound = ceil(quantity.error + 0.5) if decimals == 0 else f"1e-{decimals}"
        return f"{quantity.value:.{decimals}f} +- {bound}"
    if "/" not in fraction:
        return fraction
    if len(fraction) > _MAX_FRACTION_LENGTH:
        fraction = "a long fraction, which --json gives"
    return f"{quantity.value:.{_DECIMALS}f}  ({fraction})"
