"""Terminal and JSON reports of an approximate learner's result."""

from typing import Any

from rich.console import RenderableType

from rwverify.points import iter_set_bits
from rwverify.sieves.certificate import ErrorEstimate
from rwverify.sieves.learning import ApproximateRun
from rwverify.terminal import render_fields, truncate_text

_MAX_HYPOTHESIS_LENGTH = 600


def to_json(run: ApproximateRun) -> dict[str, Any]:
    hypothesis, certificate = run.result.hypothesis, run.result.certificate
    return {
        "learner": run.learner,
        "n": hypothesis.n,
        "b": hypothesis.b,
        "seed": run.seed,
        "epsilon": run.epsilon,
        "delta": run.delta,
        "examples": run.result.examples,
        "trials": run.result.examples,
        "mistakes": None,  # A sieve makes no online predictions.
        "identified": False,  # A certificate only bounds the error.
        "certified": certificate is not None,
        "certificate": certificate and _estimate_to_json(certificate),
        "stopped": run.result.stop_reason,
        **_estimate_to_json(run.error),
        "hypothesis": hypothesis.formula(run.names.__getitem__),
        "relevant": [run.names[variable] for variable in iter_set_bits(hypothesis.variables)],
    }


def _estimate_to_json(estimate: ErrorEstimate) -> dict[str, Any]:
    return {
        "error": estimate.rate,
        "error_interval": list(estimate.interval),
        "confidence": 1 - estimate.risk,
        "fresh_points": estimate.point_count,
    }


def render_summary(run: ApproximateRun) -> RenderableType:
    data, certificate = to_json(run), run.result.certificate
    low, high = run.error.interval
    verdict = f"not certified: {run.result.stop_reason}"
    if certificate:
        verdict = (
            f"certified: error at most {run.epsilon:g}, with probability at least "
            f"{1 - run.delta:.15g} ({certificate.mistake_count:,} mistakes in "
            f"{certificate.point_count:,} fresh examples)"
        )
    fields = {
        "learner": f"{run.learner}, n = {data['n']:,}, b = {data['b']}, seed {run.seed}",
        "result": verdict,
        "examples": f"{run.result.examples:,}",
        "error": f"{run.error.rate:.3g} on {run.error.point_count:,} other fresh points "
        f"({100 * (1 - run.delta):.13g}% interval {low:.3g} to {high:.3g})",
        "relevant": " ".join(data["relevant"]) or "none",
        "hypothesis": truncate_text(data["hypothesis"], _MAX_HYPOTHESIS_LENGTH),
    }
    return render_fields(fields)
