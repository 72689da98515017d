"""The results of `compare`, for the terminal and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from math import isfinite
from typing import Any

from rich.console import RenderableType, group
from rich.text import Text

from rwverify.comparison.api import Comparison, LearnerResult, Measurement
from rwverify.comparison.estimates import CONFIDENCE, Estimate
from rwverify.comparison.exact_costs import Difference, format_differences
from rwverify.terminal import create_table

_COLUMNS = "against", "difference"


def to_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "class": comparison.class_name,
        "runs": comparison.runs,
        "seed": comparison.seed,
        "confidence": CONFIDENCE,
        "results": list(map(_result_to_json, comparison.standings)),
    }


def _result_to_json(result: LearnerResult) -> dict[str, Any]:
    return {
        "learner": result.learner,
        "exact": list(map(_difference_to_json, result.differences)),
        "exact_obstacle": result.incomplete_reason,
        "sampled": list(map(_measurement_to_json, result.measurements)),
        "mean_ratio": result.mean_ratio,
        "worst": _measurement_to_json(result.worst),
        "warnings": list(result.iter_reversals()),
    }


def _difference_to_json(difference: Difference) -> dict[str, Any]:
    mistakes, amount = difference.mistakes, difference.amount
    return {
        "n": difference.target.n,
        "target": str(difference.target),
        "expected_mistakes": mistakes.value if isfinite(mistakes.value) else None,
        "expected_mistakes_fraction": None if mistakes.fraction is None else str(mistakes.fraction),
        "extra_mistakes": amount if isfinite(amount) else None,
    }


def _measurement_to_json(measurement: Measurement) -> dict[str, Any]:
    workload = measurement.workload
    estimates = "mistakes", "trials", "extra_mistakes", "extra_trials"
    return {
        "family": workload.family,
        "n": workload.n,
        "target": str(workload.scenario.target),
        "walk_length": workload.trial_count,
        **{name: asdict(getattr(measurement, name)) for name in estimates},
        "ratio": measurement.ratio,
        "unsettled": measurement.unsettled_count,
        "bound": workload.bound,
    }


@group()
def render_summary(comparison: Comparison) -> Iterator[RenderableType]:
    first, *others = comparison.standings
    for result in others:
        yield Text(f"{result.learner} against {first.learner}", "bold")
        if result.differences:
            yield format_differences(result.differences, first.learner)
        for each in (result, first):
            if reason := each.incomplete_reason:
                yield f"Exact expected mistakes of {each.learner} are incomplete: {reason}."
        rows = create_table("family", "n", "mistakes", *_COLUMNS, "trials", *_COLUMNS)
        for own, baseline in zip(result.measurements, first.measurements, strict=True):
            rows.add_row(
                own.workload.family,
                str(own.workload.n),
                *(f"{m.mistakes.mean:.1f}{'*' * bool(m.unsettled_count)}" for m in (own, baseline)),
                _render_interval(own.extra_mistakes, digits=1),
                *(f"{m.trials.mean:.0f}" for m in (own, baseline)),
                _render_interval(own.extra_trials, digits=0),
            )
        worst = result.worst
        yield from ("", rows, "")
        yield (
            f"Mistakes, as a ratio: {result.mean_ratio:.2f} on average, and at worst "
            f"{worst.ratio:.2f}, on '{worst.workload.family}' at n = {worst.workload.n}."
        )
        for reversal in result.iter_reversals():
            yield Text(f"Warning: the ranking reverses with n. {reversal}", "yellow")
        yield ""
    yield (
        f"Means of {comparison.runs} walks (seed {comparison.seed}), with {CONFIDENCE:.0%} "
        "intervals of the paired differences. Trials count up to the last mistake. * Some walk "
        "had a mistake in its last quarter, so the true figure may be higher."
    )


def _render_interval(estimate: Estimate, *, digits: int) -> Text:
    text = f"{estimate.mean:+.{digits}f} +- {estimate.high - estimate.mean:.{digits}f}"
    return Text(text, {-1: "green", 0: "", 1: "red"}[estimate.sign])
