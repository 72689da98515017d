"""`rwverify exact` as a Python call."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rwverify.concepts.compression import compress_dnf
from rwverify.concepts.concept import Concept
from rwverify.engines.exact.analysis import Analysis, check_sizes
from rwverify.engines.exact.chain import TooLargeError
from rwverify.engines.exact.learners import analyse
from rwverify.engines.structure import structure_of
from rwverify.errors import InputError
from rwverify.formats import Target
from rwverify.formats.loading import ensure_target
from rwverify.points import from_text
from rwverify.runtime.commands import open_for_command, run_command
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.global_state import UncapturableError
from rwverify.runtime.learner_sources import LearnerArgument
from rwverify.runtime.protocol import TRIAL_TIMEOUT_SECONDS
from rwverify.target_classes import get_target_class
from rwverify.walks import Walk, parse_walk_name


@dataclass(frozen=True, kw_only=True)
class ExactResult(Analysis):
    """An analysis and its inputs. `why_outside` is why the target is not in the class `learns`."""

    target: Target
    learner: str
    learns: str
    why_outside: str | None
    start: int
    walk: Walk


def exact(
    target: str | Path | Target,
    *,
    n: int | None = None,
    output: str | None = None,
    learner: LearnerArgument = "rom-dnf",
    learns: str | None = None,
    start: str | None = None,
    walk: Walk | str = Walk.UNIFORM,
    rational: bool | None = None,
    max_states: int | None = None,
    trial_timeout: float = TRIAL_TIMEOUT_SECONDS,
) -> ExactResult:
    """Compute the probability that `learner` identifies `target`, and its expected mistakes.

    `start` is a point such as "0110", with x1 first. `learns` names the class of a learner that
    declares none. The results are fractions if `rational` is true or, by default, if that is fast.
    """
    target = ensure_target(target, n=n, output=output)
    check_sizes(target.n)
    point, walk = _parse_start(start, target.n), Walk(parse_walk_name(walk))
    with open_for_command(learner, __name__, trial_timeout) as source:
        # Only a junta learner needs more than n.
        default_class = "rom-dnf" if source.accepts_parameters(0) else "junta"
        targets = get_target_class(learns or source.learns or default_class)
        structure = structure_of(target.concept, target.name)
        parameters = (max(1, structure.relevant.bit_count()),) if targets.name == "junta" else ()
        source.check_signature(len(parameters), targets.name)
        options = {"start": point, "walk": walk, "rational": rational, "max_states": max_states}
        command = partial(_analyse_learner, compress_dnf(target.concept), parameters, options)
        try:
            analysis = run_command(source, command, trial_timeout=trial_timeout)
        except UncapturableError as error:
            raise InputError(
                f"{source.name} cannot be analysed exactly, because {error}: "
                "keep its state in plain attributes, or sample it with `rwverify learn`"
            ) from error
    return ExactResult(
        **vars(analysis),
        target=target,
        learner=source.name,
        learns=targets.name,
        why_outside=targets.why_outside(structure),
        start=point,
        walk=walk,
    )


def _parse_start(text: str | None, n: int) -> int:
    if text is None:
        return 0
    bits = "".join(str(text).replace(",", " ").split())
    if len(bits) != n or set(bits) - {"0", "1"}:
        raise InputError(f"the start is {text!r}: give {n} bits with x1 first, such as {'0' * n}")
    return from_text(bits)


def _analyse_learner(
    target: Concept, parameters: tuple[int, ...], options: Any, factory: LearnerFactory, *_: object
) -> Analysis:
    try:
        return analyse(factory, target, *parameters, **options)
    except MemoryError:
        raise TooLargeError("the chain does not fit in memory: use fewer variables") from None
