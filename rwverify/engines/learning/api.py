"""`rwverify learn` as a Python call."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from rwverify.concepts.compression import compress_dnf
from rwverify.concepts.dnf import Dnf
from rwverify.engines.equivalence import Encodable
from rwverify.engines.learning.selection import check_class, select_learner, select_parameters
from rwverify.engines.learning.session import STEERED, SessionPlan, SessionResult
from rwverify.engines.structure import structure_of
from rwverify.errors import InputError
from rwverify.formats import Target
from rwverify.formats.loading import ensure_target
from rwverify.formats.target import build_default_names
from rwverify.runtime.commands import open_for_command, run_command
from rwverify.runtime.learner_sources import LearnerArgument
from rwverify.runtime.protocol import TRIAL_TIMEOUT_SECONDS
from rwverify.verdicts import ExitCode, HasExitCode
from rwverify.walks import Walk, check_variable_count, parse_walk_name


@dataclass(frozen=True)
class Learning(SessionResult, HasExitCode):
    """The result of `learn`. `why_chosen` is None if the caller named the learner."""

    target: Target
    learner: str
    why_chosen: str | None
    walk: str
    seed: int

    @property
    def identified(self) -> bool:
        return self.certainty is not None

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.HOLDS if self.identified else ExitCode.UNDECIDED


def learn(
    target: str | Path | Target | Encodable,
    *,
    n: int | None = None,
    output: str | None = None,
    learner: LearnerArgument | None = None,
    walk: str = Walk.UNIFORM,
    trials: int | None = None,
    seed: int = 0,
    k: int | None = None,
    compiled: bool | None = None,
    trial_timeout: float = TRIAL_TIMEOUT_SECONDS,
    progress: Callable[[int, int], None] = lambda done, total: None,
    is_interrupted: Callable[[], bool] = lambda: False,
) -> Learning:
    """Walk from the all-zero point until the target is identified, or the budget is spent.

    The budget is `trials` or, by default, one that ends within a minute. `k` is passed to a junta
    learner. Raises UndecidedError if Z3 cannot determine the target's structure.
    """
    walk = parse_walk_name(walk, STEERED)
    if not isinstance(target, str | Path | Target):
        target = Target(cast(Dnf, target), build_default_names(target.n))
    target = ensure_target(target, n=n, output=output)
    check_variable_count(target.n)
    if trials is not None and trials < 1:
        raise InputError(f"the budget is {trials} trials: allow at least one")
    structure, why_chosen = structure_of(target.concept, target.name), None
    if learner is None:
        learner, why_chosen = select_learner(structure, target.n, k)
    with open_for_command(learner, __name__, trial_timeout) as source:
        check_class(source, structure, target.n, k)
        parameters = select_parameters(source, k, structure.relevant.bit_count())
        concept = compress_dnf(target.concept)
        plan = SessionPlan(concept, structure, parameters, walk, seed, trials, compiled)
        result = run_command(
            source,
            plan.run_session,
            trial_timeout=trial_timeout,
            seed=seed,
            progress=progress,
            is_interrupted=is_interrupted,
        )
    return Learning(target, source.name, why_chosen, walk, seed, **vars(result))
