"""The four checks of one learner, which stop at the first fault."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from rwverify.guard.confirmation import confirm_counterexample
from rwverify.guard.cost import CostComparison
from rwverify.guard.failure_tests import ConvergenceTest, Counterexample
from rwverify.guard.fault_search import MAX_FAST_N, FaultSearch
from rwverify.guard.proof import prove_learner
from rwverify.guard.sequential_test import FALSE_POSITIVE_NOTE
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.target_classes.definition import TargetClass
from rwverify.verdicts import Outcome, Verdict

CHECKS = ("proof", "protocol", "convergence", "cost")


@dataclass
class Guard:
    search: FaultSearch
    cost: CostComparison
    _outcomes: dict[Counterexample, Outcome] = field(default_factory=dict)

    def run_checks(self, names: Iterable[str]) -> Iterator[tuple[str, Outcome]]:
        checks = self.check_proof, self.check_protocol, self.check_convergence, self.check_cost
        failed = None
        for name in names:
            if failed and (name == "cost" or failed == "protocol"):
                yield name, Outcome(Verdict.UNKNOWN, f"not run, since {failed} failed")
                continue
            outcome = checks[CHECKS.index(name)]()
            failed = name if outcome.verdict is Verdict.REFUTED else failed
            yield name, outcome

    def check_proof(self) -> Outcome:
        """Prove the learner. If that is undecided, a search at small n may still show a fault."""
        if found := self.search.find_small_violation():
            return self._confirm_fault(found)
        outcome = prove_learner(self.search.source)
        if outcome.verdict is Verdict.UNKNOWN and (found := self.search.find_small_fault()):
            return self._confirm_fault(found)
        return outcome

    def check_protocol(self) -> Outcome:
        if found := self.search.shared_state:
            return self._confirm_fault(found)
        found = self.search.first_counterexample
        if found and not isinstance(found.test, ConvergenceTest):
            return self._confirm_fault(found)
        finding = "no exception, invalid prediction, timeout or shared state in"
        return self._describe_coverage(finding)

    def check_convergence(self) -> Outcome:
        if found := self.search.first_counterexample:
            return self._confirm_fault(found)
        for coverage in self.search.list_coverage():
            if coverage.abandoned_run:
                scope = f"a run reached its work limit without converging: {coverage.abandoned_run}"
                return Outcome(Verdict.UNKNOWN, scope)
        if rate := self.search.target_class.test_plan.failure_rate:
            outcome = self._describe_coverage(f"no failure rate above {rate:g} in")
            return replace(outcome, scope=outcome.scope + FALSE_POSITIVE_NOTE)
        outcome = self._describe_coverage("it converged in all of")
        results, steps = list(self.search.iter_exhaustive()), outcome.steps
        if blocked := next((each for each in results if each.obstacle), None):
            results = [each for each in results if each.n < blocked.n]
            steps = (f"Not exhaustive from n = {blocked.n}, since {blocked.obstacle}.", *steps)
        if not results or results[-1].n < MAX_FAST_N:
            return replace(outcome, steps=steps)
        scope = (
            f"all {sum(each.target_count for each in results)} targets with n <= {results[-1].n}, "
            f"from every start ({sum(each.state_count for each in results):,} states); "
            f"beyond that, {outcome.scope}"
        )
        return Outcome(Verdict.BOUNDED, scope, steps)

    def check_cost(self) -> Outcome:
        return self.cost.compare_costs(self.search.scheduler, self.search.seed)

    def _describe_coverage(self, finding: str) -> Outcome:
        groups = self.search.list_coverage()
        scope = (
            f"{finding} {sum(each.run_count for each in groups):,} runs up to n = "
            f"{max(each.max_n for each in groups)} ({sum(each.trial_count for each in groups):,} "
            f"trials, seed {self.search.seed})"
        )
        count = sum(each.is_truncated for each in groups)
        note = (
            f"The learner is slow: {count} of {len(groups)} scenario groups reached the work limit."
        )
        return Outcome(Verdict.SAMPLED, scope, (note,) if count else ())

    def _confirm_fault(self, found: Counterexample) -> Outcome:
        if found not in self._outcomes:
            self._outcomes[found] = confirm_counterexample(found, self.search.source)
        return self._outcomes[found]


def list_applicable_checks(source: LearnerSource, target_class: TargetClass) -> list[str]:
    return [name for name in CHECKS if name != "proof" or source.proved_class == target_class.name]
