"""The result of an exact learner, for the terminal and as JSON."""

from typing import Any

from rich.console import RenderableType
from rich.text import Text

from rwverify.engines.learning import Learning
from rwverify.points import iter_set_bits
from rwverify.terminal import render_fields, truncate_text

_MAX_IDENTIFIED_LENGTH = 2_000
_MAX_PARTIAL_LENGTH = 300


def to_json(run: Learning) -> dict[str, Any]:
    hypothesis, diagnosis, name = run.hypothesis, run.diagnosis, run.target.name

    def list_names(variables: int | None) -> list[str] | None:
        return None if variables is None else list(map(name, iter_set_bits(variables)))

    return {
        "learner": run.learner,
        "why_chosen": run.why_chosen,
        "walk": run.walk,
        "seed": run.seed,
        "n": run.target.n,
        "trials": run.trials,
        "mistakes": run.mistakes,
        "identified": run.identified,
        "certainty": run.certainty,
        "hypothesis": hypothesis and hypothesis.formula(name),
        "terms": hypothesis and [term.format_literals(name) for term in hypothesis.terms],
        "relevant": list_names(run.relevant),
        "undecided": list_names(diagnosis.undecided if diagnosis else 0),
        "reasons": diagnosis.reasons if diagnosis else [],
        "advice": diagnosis.advice if diagnosis else [],
    }


def render_summary(run: Learning) -> RenderableType:
    data = to_json(run)
    identified = Text.assemble(("identified", "green"), f": {run.certainty}")
    max_length = _MAX_IDENTIFIED_LENGTH if run.identified else _MAX_PARTIAL_LENGTH
    seed = "" if run.walk == "steered" else f", seed {run.seed}"
    lines: dict[str, RenderableType] = {
        "learner": run.learner + (f", because {run.why_chosen}" if run.why_chosen else ""),
        "walk": f"{run.walk}, n = {run.target.n:,}{seed}",
        "result": identified if run.identified else Text("not identified", "yellow"),
        "trials": f"{run.trials:,}",
        "mistakes": f"{run.mistakes:,}",
    }
    if run.identified:
        lines["relevant"] = truncate_text(" ".join(data["relevant"]) or "none", max_length)
    formula = data["hypothesis"] or "the learner reports none, or one too long to write down"
    lines["hypothesis" if run.identified else "so far"] = truncate_text(formula, max_length)
    if run.diagnosis:
        lines |= {"why": "\n".join(data["reasons"]), "what helps": "\n".join(data["advice"])}
    return render_fields(lines)
