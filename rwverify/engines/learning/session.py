"""Runs a learner on a walk until the target is identified, or a limit is reached."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from time import monotonic

import numpy as np

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.structure import Structure
from rwverify.engines.equivalence import Encodable
from rwverify.engines.learning.diagnosis import Diagnosis, diagnose_run
from rwverify.engines.learning.formulas import to_short_dnf
from rwverify.engines.learning.identification import IdentificationChecker
from rwverify.engines.learning.selection import MAX_TABLE_VARIABLES, format_table_limit
from rwverify.engines.learning.steered import SteeredRun
from rwverify.engines.runs.run import Run, WalkChunk
from rwverify.errors import InputError
from rwverify.runtime.adapter import LearnerAdapter
from rwverify.runtime.commands import Progress
from rwverify.runtime.discovery import LearnerFactory
from rwverify.walks import Walk

STEERED = "steered"
DEFAULT_SECONDS = 40
DEFAULT_TRIALS = 10**9
DEFAULT_TRIALS_WITH_ONE_LABEL = 10**8
# Without a proof or a hypothesis, more trials than these would tell nothing more.
DEFAULT_UNPROVED_TRIALS = 100_000


@dataclass(frozen=True, kw_only=True)
class SessionResult:
    """Either `certainty` says why the target is identified, or `diagnosis` says why it is not.

    `trials` is the trial of identification, or else the number that were run. `relevant` is the
    set of variables in the learned function.
    """

    trials: int
    mistakes: int
    hypothesis: Dnf | None
    relevant: int | None
    certainty: str | None
    diagnosis: Diagnosis | None


@dataclass(frozen=True)
class SessionPlan:
    """The picklable inputs of a session. With `max_trials` None, the default limits apply."""

    target: Encodable
    structure: Structure
    parameters: tuple[int, ...]
    walk: str
    seed: int
    max_trials: int | None
    compiled: bool | None

    def run_session(
        self, factory: LearnerFactory, progress: Progress, is_interrupted: Callable[[], bool]
    ) -> SessionResult:
        return _Session(self, factory).run_to_end(progress, is_interrupted)


class _Session:
    def __init__(self, plan: SessionPlan, factory: LearnerFactory) -> None:
        self.plan, self.deadline = plan, inf if plan.max_trials else monotonic() + DEFAULT_SECONDS
        adapter = LearnerAdapter.create_instance(factory, plan.target.n, *plan.parameters)
        if adapter.is_rvl and (count := plan.structure.relevant.bit_count()) > MAX_TABLE_VARIABLES:
            raise InputError(f"rvl cannot learn this target: {format_table_limit(count)}")
        self.run = (
            SteeredRun(factory, adapter, plan.structure)
            if plan.walk == STEERED
            else Run(
                adapter, plan.target, walk=Walk(plan.walk), seed=plan.seed, compiled=plan.compiled
            )
        )
        self.runner = self.run.runner
        self.checker = IdentificationChecker(factory, self.runner, plan.target, plan.structure)
        self.change_count, self.last_change, self.positive_count = 0, 0, int(self.runner.label)
        self.has_walk_ended = False

    @property
    def budget(self) -> int:
        is_decidable = self.checker.proofs or self.checker.has_contract
        return self.plan.max_trials or (DEFAULT_TRIALS if is_decidable else DEFAULT_UNPROVED_TRIALS)

    @property
    def constant_label_limit(self) -> int:
        return self.plan.max_trials or self.last_change + DEFAULT_TRIALS_WITH_ONE_LABEL

    def run_to_end(self, progress: Progress, is_interrupted: Callable[[], bool]) -> SessionResult:
        checker, runner, ending = self.checker, self.runner, None
        trials, certainty = 1, checker.find_certainty()
        while not (certainty or ending):
            if ending := "The run was interrupted." if is_interrupted() else self._find_ending():
                trials, certainty = checker.get_latest_trial(), checker.find_certainty()
            else:
                trials, certainty = checker.check_chunk(self._run_chunk) or (0, None)
                time_left = (self.deadline - monotonic()) / DEFAULT_SECONDS
                progress(int(1000 * max(runner.counts.trials / self.budget, 1 - time_left)), 1000)
        hypothesis, diagnosis = runner.adapter.get_hypothesis(), None
        if certainty and checker.confirm_certainty(certainty):
            formula = checker.simplify_hypothesis(hypothesis)
            relevant: int | None = self.plan.structure.relevant
        else:
            trials, certainty, formula = runner.counts.trials, None, to_short_dnf(hypothesis)
            diagnosis = self._diagnose_ending(ending or "hypothesis() is equivalent to the target.")
            relevant = formula.variables if formula else None
        return SessionResult(
            trials=trials,
            mistakes=runner.counts.mistakes,
            hypothesis=formula,
            relevant=relevant,
            certainty=certainty,
            diagnosis=diagnosis,
        )

    def _run_chunk(self) -> WalkChunk:
        """Run a chunk that ends at the next power of two at the latest."""
        previous_label, trials = self.runner.label, self.runner.counts.trials
        end = min(self.budget, self.constant_label_limit, 1 << trials.bit_length())
        chunk = self.run.run_chunk(end - trials)
        labels = np.append(previous_label, chunk.labels)
        changes = labels[1:] != labels[:-1]
        if count := int(np.count_nonzero(changes)):
            self.change_count += count
            self.last_change = trials + changes.tobytes().rindex(1) + 1
        self.positive_count += int(np.count_nonzero(chunk.labels))
        self.has_walk_ended = not len(chunk.steps)
        return chunk

    def _find_ending(self) -> str | None:
        if self.has_walk_ended:
            return "The steered walk has ended: no edge that it crosses changes the hypothesis."
        if self.runner.counts.trials >= self.budget:
            return f"The budget of {self.budget:,} trials is spent."
        if self.runner.counts.trials >= self.constant_label_limit:
            return f"The label has not changed for {DEFAULT_TRIALS_WITH_ONE_LABEL:,} trials."
        if monotonic() >= self.deadline:
            return f"The default limit of {DEFAULT_SECONDS} seconds has passed."
        return None

    def _diagnose_ending(self, ending: str) -> Diagnosis:
        diagnosis = diagnose_run(
            self.checker,
            change_count=self.change_count,
            positive_count=self.positive_count,
            is_steered=self.plan.walk == STEERED,
        )
        diagnosis.reasons.insert(0, ending)
        if not (self.has_walk_ended or self.checker.obstacle):
            diagnosis.advice.append(
                "Allow more trials with --trials, which lifts the default limits."
            )
        return diagnosis
