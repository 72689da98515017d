"""Verdicts about a vocabulary learner: proved for all n, refuted by a walk, or undecided."""

from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from rwverify.concepts.concept import Concept
from rwverify.engines.induction import concrete_runs
from rwverify.engines.induction.concrete_runs import Assertion, ConcreteRuns, SampledRun, Violation
from rwverify.engines.induction.convergence import TerminalStateGraph
from rwverify.engines.induction.countermodels import describe_countermodel
from rwverify.engines.induction.invariants import Failure, Induction
from rwverify.engines.induction.queries import QuerySolver
from rwverify.engines.induction.validation import build_predicate_tree, build_validated_trace
from rwverify.target_classes import get_target_class
from rwverify.verdicts import Outcome, Verdict, all_of
from rwverify.vocabulary.allow_list import settings_of
from rwverify.vocabulary.expressions import iter_paths
from rwverify.vocabulary.forking import UntraceableError
from rwverify.vocabulary.harness import RunningLearner, VocabularyLearner
from rwverify.vocabulary.predicates import Predicate
from rwverify.vocabulary.tracing import Trace
from rwverify.vocabulary.values import create_full_set

UNIVERSAL_SCOPE = "every n, target and walk"
_COMPARED_SIZES = (1, 2, 3, 4, 5, 7)
_UNKNOWN_ADVICE = (
    "It helps to compute each update from the state as it was before the trial, rather than from "
    "an earlier update, and to state what the update relies on as an @invariant."
)


class Proofs:
    """The proofs about one learner. Use `proofs_of`, which caches the shared work."""

    def __init__(self, learner: VocabularyLearner) -> None:
        self.learner, self.targets = learner, get_target_class(learner.learns)
        self._runs = ConcreteRuns(learner)
        self._violations: dict[Assertion, Violation | None] = {}

    def prove(self, predicate: Predicate, *, given: tuple[Predicate, ...] = ()) -> Outcome:
        """Prove or refute `predicate` on every reachable state or trial that satisfies `given`."""
        assertion = Assertion(predicate, given)
        try:
            failure = self._induction.find_failure(assertion)
        except UntraceableError as error:
            if violation := self.find_violation(assertion):
                return _build_refutation(violation)
            max_n = concrete_runs.SAMPLED_SIZES[-1]
            step = f"Sampled runs up to n = {max_n} did not violate {predicate.name}."
            return Outcome(Verdict.UNKNOWN, f"not proved for all n: {error}", (step,))
        runs = self._compared_runs
        if failure or any(self._runs.find_first_violation(assertion, *run) for run in runs):
            if violation := self.find_violation(assertion):
                return _build_refutation(violation)
            return self._describe_unknown(assertion, failure)
        if self._induction.is_vacuous(assertion):
            return Outcome(Verdict.UNKNOWN, f"no small case meets the premises of {predicate.name}")
        steps = (*self._common_steps, _format_step(predicate, self._induction.established, *given))
        return Outcome(Verdict.PROVED, UNIVERSAL_SCOPE, tuple(dict.fromkeys(steps)))

    def prove_goals(self) -> Outcome:
        """Prove the goals of the learner's target class, its lemmas, and then convergence.

        Only a goal can be refuted. A lemma or a step towards convergence that fails leaves the
        proof undecided, because the learner may be correct for another reason.
        """
        goals = all_of(map(self.prove, self.targets.goals))
        if goals.verdict is not Verdict.PROVED:
            return goals
        lemmas = (_to_lemma_outcome(self.prove(lemma), lemma) for lemma in self.learner.lemmas)
        return all_of([goals, *lemmas, *([self.convergence()] if self.targets.convergence else [])])

    def convergence(self) -> Outcome:
        """Prove that identification is reachable from every reachable state. Never refutes."""
        argument = self.targets.convergence
        if argument is None:
            return Outcome(Verdict.UNKNOWN, f"{self.targets.name} has no proof of convergence")
        for predicate, given in (
            (argument.never_grows, ()),
            (argument.progress, ()),
            (argument.equivalent, (argument.finished,)),
        ):
            outcome = self.prove(predicate, given=given)
            if outcome.verdict is not Verdict.PROVED:
                scope = f"convergence is not proved; it needs {predicate.name}: {outcome.scope}"
                return replace(outcome, verdict=Verdict.UNKNOWN, scope=scope)
        if (flags := self._terminal_graph.find_recurring_mistake()) is not None:
            when = f" when {self._terminal_graph.format_valuation(flags)}" if flags else ""
            scope = f"convergence is not proved: with every row finished, mistakes may recur{when}"
            return Outcome(Verdict.UNKNOWN, scope)
        steps = (
            "Z3: the hypothesis never grows, and an edge shrinks it until every row is finished.",
            "Z3: it is then equivalent to the target, and no cycle of the flags has a mistake.",
            "So identification can be reached from every reachable state.",
        )
        return Outcome(Verdict.PROVED, UNIVERSAL_SCOPE, (*self._common_steps, *steps))

    def is_identified(self, learner: RunningLearner, target: Concept) -> bool:
        """Return whether the hypothesis provably equals `target` and no walk can cause a mistake.

        The target must be in the learner's class. Raises UntraceableError outside the vocabulary.
        """
        argument = self.targets.convergence
        if argument is None or learner.point is None:
            return False
        roles = {"state": learner.state, "target": self.targets.to_record(target)}
        roles["variables"] = create_full_set(target.n)
        if argument.finished.find_violation(roles) is not None or not self._is_equivalence_proved:
            return False
        graph = self._terminal_graph
        return graph.get_valuation(learner.state) in graph.stable_valuations

    def find_violation(self, assertion: Assertion) -> Violation | None:
        """Return the smallest concrete walk found that violates `assertion`, or None."""
        if assertion not in self._violations:
            runs = self._runs
            found = runs.search_exhaustively(assertion) if self._is_traceable() else None
            self._violations[assertion] = found or runs.search_samples(assertion)
        return self._violations[assertion]

    @cached_property
    def trace(self) -> Trace:
        """The learner's trace, validated on a model of each path and on sampled runs."""
        traced = build_validated_trace(self.learner)
        for target, records in self._compared_runs:
            if not self._runs.matches_trace(traced, target, records):
                raise UntraceableError(f"the source and its trace disagree on the target {target}")
        return traced

    def _is_traceable(self, *predicates: Predicate) -> bool:
        try:
            shape = self.trace.shape
            for predicate in predicates:
                build_predicate_tree(predicate, state=shape, target=self.targets.shape)
        except UntraceableError:
            return False
        return True

    @cached_property
    def _compared_runs(self) -> list[SampledRun]:
        return list(self._runs.iter_samples(_COMPARED_SIZES, run_count=2))

    @cached_property
    def _induction(self) -> Induction:
        queries = QuerySolver(self.trace, self.targets)
        lemmas = [lemma for lemma in self.learner.lemmas if self._is_traceable(lemma)]
        candidates = dict.fromkeys([*self.targets.goals, *lemmas])
        return Induction(queries, (each for each in candidates if not each.is_step_predicate))

    @cached_property
    def _terminal_graph(self) -> TerminalStateGraph:
        assert self.targets.convergence
        return TerminalStateGraph(self.trace, self.targets.convergence, self._induction)

    @cached_property
    def _is_equivalence_proved(self) -> bool:
        argument = self.targets.convergence
        assert argument
        assertion = Assertion(argument.equivalent, (argument.finished,))
        return not self._induction.find_failure(assertion)

    @cached_property
    def _common_steps(self) -> tuple[str, ...]:
        count = sum(1 for _ in iter_paths(self.trace.trial))
        trials = sum(len(records) for _, records in self._compared_runs)
        established = self._induction.established
        return (
            f"The source of {self.learner.name} passes the allow-list. Its trial traces to "
            f"{count} paths. Each reachable one agrees with the source on a model of its "
            f"condition, and on {trials} concrete trials in all.",
            *(_format_step(each, established) for each in established),
        )

    def _describe_unknown(self, assertion: Assertion, failure: Failure | None) -> Outcome:
        name = assertion.predicate.name
        if not (view := failure and describe_countermodel(assertion, failure)):
            scope = f"Z3 returned unknown on {name}, and no concrete walk violated it"
            return Outcome(Verdict.UNKNOWN, scope, (_UNKNOWN_ADVICE,))
        failed = [each.name for each in self._induction.failures if each != assertion.predicate]
        advice = ["No walk to this state was found. If none exists, exclude it with an @invariant."]
        if failed:
            advice.append(f"The proof could not use {', '.join(failed)}, which failed too.")
        scope = f"{name} fails in a state that may be unreachable"
        return Outcome(Verdict.UNKNOWN, scope, tuple(advice), witness=view)


def proofs_of(learner: Any) -> Proofs:  # Type checkers see a decorated learner as a class.
    """Return the proofs about `learner`, cached until one of its constants is reassigned."""
    lemmas = (lemma.function for lemma in learner.lemmas)
    return _create_proofs(settings_of(learner.definition, lemmas), learner)


@cache
def _create_proofs(settings: tuple[object, ...], learner: VocabularyLearner) -> Proofs:
    return Proofs(learner)


def _build_refutation(violation: Violation) -> Outcome:
    scope = f"{violation.predicate.name} fails on a concrete walk at n = {violation.target.n}"
    return Outcome(Verdict.REFUTED, scope, witness=violation.to_witness())


def _format_step(predicate: Predicate, established: list[Predicate], *given: Predicate) -> str:
    if predicate in established:
        return f"Z3, by induction on trials: {predicate.description}"
    premises = "".join(f" Given: {each.description}" for each in given)
    return f"Z3, from the invariants: {predicate.description}{premises}"


def _to_lemma_outcome(outcome: Outcome, lemma: Predicate) -> Outcome:
    if outcome.verdict is not Verdict.REFUTED:
        return outcome
    advice = f"If your edit is meant to break the lemma {lemma.name}, delete it or restate it."
    return Outcome(Verdict.UNKNOWN, f"the lemma {outcome.scope}", (advice,), outcome.witness)
