"""Decides whether a target is identified. Consecutive correct predictions never decide it.

Identified means that no walk can cause another mistake, and that any hypothesis which the learner
offers is the target. Once that is true it stays true.
"""

from collections.abc import Callable, Hashable
from copy import copy
from functools import cache
from itertools import islice
from typing import cast

from rwverify.concepts.concept import Concept
from rwverify.concepts.dnf import Dnf
from rwverify.concepts.junta import Junta
from rwverify.concepts.structure import Structure
from rwverify.engines.equivalence import Encodable, find_differing_point
from rwverify.engines.induction.proofs import Proofs, proofs_of
from rwverify.engines.learning.formulas import to_short_dnf
from rwverify.engines.learning.selection import MAX_TABLE_VARIABLES
from rwverify.engines.runs.chunks import compute_truth_table
from rwverify.engines.runs.learner_runner import LearnerRunner
from rwverify.engines.runs.run import WalkChunk, select_labeller
from rwverify.engines.scenarios import RandomSuffix, Scenario
from rwverify.engines.state_search import LearnerMachine, StateSearch
from rwverify.grid import pack_bits
from rwverify.points import iter_set_bits
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.global_state import UncapturableError
from rwverify.vocabulary.forking import UntraceableError
from rwverify.vocabulary.harness import VocabularyLearner

MAX_EXPLORED_N, MAX_STATES_PER_POINT = 10, 8
CONTRACT_TRIAL_COUNT = 2_000
_MAX_PROBED_TERM_COUNT = 1_000
_MAX_INTERPRETED_TABLE_VARIABLES = 13

_BY_PROOF = "the hypothesis is the target, and Z3 proves that no walk can cause a mistake"
_BY_SEARCH = "no state that any walk can reach from here holds a mistake"
_BY_TABLE = "the hypothesis is the target, and only a mistake could change it"
_BY_CONTRACT = (
    "hypothesis() is equivalent to the target; that the learner keeps to it is assumed, and was "
    f"tested on {CONTRACT_TRIAL_COUNT:,} more trials"
)


class IdentificationChecker:
    """Decides for one run. `obstacle` says why it cannot, once that is known."""

    def __init__(
        self,
        factory: LearnerFactory,
        runner: LearnerRunner,
        target: Encodable,
        structure: Structure,
    ) -> None:
        self.runner, self.adapter = runner, runner.adapter
        self.target, self.structure = target, structure
        self.proofs: Proofs | None = None
        unproved = "it has no proof and no hypothesis() method"
        if isinstance(factory, VocabularyLearner):
            try:
                if proofs_of(factory).targets.convergence and proofs_of(factory).trace:
                    self.proofs = proofs_of(factory)
            except UntraceableError as error:
                unproved = f"it leaves the vocabulary ({error})"
        self.has_contract = self.adapter.has_hypothesis_method
        limit = f"state exploration supports n <= {MAX_EXPLORED_N}; got n = {target.n:,}"
        self._search_obstacle = f"{unproved}, and {limit}" if target.n > MAX_EXPLORED_N else None
        self._differing_points: list[int] = []
        self._checked_mistakes = 0
        self._tabulate_target = cache(self._tabulate_target_uncached)

    @property
    def obstacle(self) -> str | None:
        return None if self.proofs or self.has_contract else self._search_obstacle

    def find_certainty(self) -> str | None:
        """Return why the target is identified in the present state, or None if it is not."""
        adapter, read_once = self.adapter, self.structure.read_once
        if self.proofs and read_once and self.proofs.is_identified(adapter.learner, read_once):
            return _BY_PROOF
        if adapter.is_rvl:
            return _BY_TABLE if self._is_target(adapter.get_hypothesis()) else None
        if not self._search_obstacle and self._has_no_reachable_mistake():
            hypothesis = adapter.get_hypothesis()
            return _BY_SEARCH if hypothesis is None or self._is_target(hypothesis) else None
        if self._search_obstacle and self.has_contract:
            return _BY_CONTRACT if self._is_target(adapter.get_hypothesis()) else None
        return None

    def check_chunk(self, run_chunk: Callable[[], WalkChunk]) -> tuple[int, str] | None:
        """Run a chunk. If the target is then identified, return the first such trial, and why."""
        before, state = copy(self.runner), self._save_state()
        chunk = run_chunk()
        trials, mistakes, last_mistake = self.runner.counts
        if self.obstacle or (state is not None and state == self._save_state()):
            return None
        if self.adapter.is_rvl:  # Its table is slow to read, and changes only on a mistake.
            has_long_streak = 8 * (trials - last_mistake) > last_mistake
            is_due = has_long_streak and mistakes > self._checked_mistakes
        else:  # Without a snapshot there is no bisection, and the result must not depend on timing.
            is_due = state is not None or trials.bit_count() == 1
        if not is_due:
            return None
        self._checked_mistakes = mistakes
        if (certainty := self.find_certainty()) is None:
            return None
        if state is None:
            return self.get_latest_trial(), certainty
        return self._bisect_chunk(before, state, chunk), certainty

    def get_latest_trial(self) -> int:
        """Return the latest trial that can have been the one of identification."""
        counts = self.runner.counts
        return max(counts.last_mistake, 1) if self.adapter.is_rvl else counts.trials

    def confirm_certainty(self, certainty: str) -> bool:
        """Test an assumed `hypothesis()` on further trials. If it fails, rely on it no longer."""
        if certainty is not _BY_CONTRACT:
            return True
        formula = self.structure.read_once or to_short_dnf(self.adapter.get_hypothesis())
        terms = formula.terms[:_MAX_PROBED_TERM_COUNT] if formula else ()
        scenario = Scenario(
            Dnf(self.target.n, terms), (), (self.runner.point,), RandomSuffix.PROBING
        )
        for point in islice(scenario.iter_points(), CONTRACT_TRIAL_COUNT):
            if self.adapter.run_trial(point, label := self.target(point)) != label:
                self.has_contract = False
                self._search_obstacle = "it makes a mistake after hypothesis() equals the target"
                return False
        return True

    def simplify_hypothesis(self, hypothesis: Concept | None) -> Dnf | None:
        """Return an identified learner's formula, without redundant terms.

        If it offers none, return the function that all its predictions now follow.
        """
        formula, read_once = to_short_dnf(hypothesis), self.structure.read_once
        if formula and read_once and set(read_once.terms) <= set(formula.terms):
            return read_once
        variables = tuple(iter_set_bits(self.structure.relevant))
        if isinstance(hypothesis, Dnf | Junta) or len(variables) > MAX_TABLE_VARIABLES:
            return formula
        return to_short_dnf(self._tabulate_target(variables))

    def _save_state(self) -> Hashable | None:
        try:
            return None if self.obstacle or self.adapter.is_rvl else self.adapter.save_state()
        except UncapturableError as error:
            self._search_obstacle = self._search_obstacle or str(error)
            return None

    def _bisect_chunk(self, before: LearnerRunner, state: Hashable, chunk: WalkChunk) -> int:
        """Return the trial of identification. `before` and `state` are from the chunk's start."""
        offset, runner = before.counts.trials, self.runner
        # No trial up to `low` is the one, and that of the last mistake nearly always is.
        low, high = max(offset, runner.counts.last_mistake - 1), runner.counts.trials
        middle = low + 1
        with self.adapter.preserve_state():
            while high - low > 1:
                part = slice(before.counts.trials - offset, middle - offset)
                self.runner = copy(before)
                self.adapter.restore_state(state)
                self.runner.run_steps(chunk.steps[part], chunk.labels[part])
                if self.find_certainty():
                    high = middle
                else:
                    low, before, state = middle, self.runner, self.adapter.save_state()
                middle = (low + high) // 2
        self.runner = runner
        return high

    def _has_no_reachable_mistake(self) -> bool:
        n, point = self.target.n, self.runner.point
        try:
            with self.adapter.preserve_state():
                starts = [point, *(point ^ 1 << i for i in range(n))]
                search = StateSearch(LearnerMachine(self.adapter), self.target, starts)
                for transition in search:
                    if transition.prediction != transition.label:
                        return False
                    if len(search.parents) > MAX_STATES_PER_POINT << max(n, 6):
                        raise UncapturableError(
                            "its state keeps changing, as a counter or a log would"
                        )
        except UncapturableError as error:
            self._search_obstacle = str(error)
            return False
        return True

    def _is_target(self, hypothesis: Concept | None) -> bool:
        if hypothesis is None:
            self.has_contract = False
            return False
        if isinstance(hypothesis, Junta):
            if set(iter_set_bits(self.structure.relevant)) - set(hypothesis.variables):
                return False
            return hypothesis.table == self._tabulate_target(hypothesis.variables).table
        formula = self.structure.read_once
        if formula and isinstance(hypothesis, Dnf) and set(hypothesis.terms) == set(formula.terms):
            return True
        if any(hypothesis(point) != self.target(point) for point in self._differing_points):
            return False
        point = find_differing_point(cast(Encodable, hypothesis), self.target)
        self._differing_points += [] if point is None else [point]
        return point is None

    def _tabulate_target_uncached(self, variables: tuple[int, ...]) -> Junta:
        compiled = self.runner.is_compiled or len(variables) > _MAX_INTERPRETED_TABLE_VARIABLES
        labeller = select_labeller(self.target, compiled=compiled)
        rows = compute_truth_table(self.target, variables, labeller)
        return Junta(self.target.n, variables, pack_bits(rows))
