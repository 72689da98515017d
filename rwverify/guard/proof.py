"""The `proof` check: the goals of the target class, for every n."""

from dataclasses import replace

from rwverify.engines.scenario_runner import PRELOADED_MODULES, run_isolated
from rwverify.engines.scenarios import RandomSuffix, Scenario
from rwverify.guard.confirmation import confirm_counterexample
from rwverify.guard.failure_tests import Counterexample, GoalTest
from rwverify.runtime.discovery import LearnerFactory, find_vocabulary_part
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.protocol import WorkerError
from rwverify.verdicts import Outcome, Verdict
lazy from rwverify.engines.induction.concrete_runs import Assertion
lazy from rwverify.engines.induction.proofs import proofs_of

_MIN_STREAK = 2_000


def prove_learner(source: LearnerSource) -> Outcome:
    preload = *PRELOADED_MODULES, "rwverify.engines.induction.proofs"
    try:
        outcome, test = run_isolated(source, _prove_goals, preload=preload)
    except WorkerError as error:
        return Outcome(Verdict.UNKNOWN, f"the proof {error.cause}")
    except Exception as error:  # The learner's own, from a method that only a proof calls.
        return Outcome(Verdict.UNKNOWN, f"the proof stopped at {type(error).__name__}: {error}")
    return confirm_counterexample(Counterexample(test), source) if test else outcome


def _prove_goals(factory: LearnerFactory) -> tuple[Outcome, GoalTest | None]:
    part = find_vocabulary_part(factory)
    assert part
    proofs = proofs_of(part)
    outcome = proofs.prove_goals()
    for goal in proofs.targets.goals if outcome.verdict is Verdict.REFUTED else ():
        if violation := proofs.find_violation(Assertion(goal)):
            scenario = Scenario.from_target(violation.target, proofs.targets)
            scenario = replace(scenario, prefix=tuple(violation.walk), suffix=RandomSuffix.PROBING)
            return outcome, GoalTest.for_scenario(
                scenario, proofs.targets, _MIN_STREAK, goal=goal.name
            )
    scope = outcome.scope if part is factory else f"{part.name} only: {outcome.scope}"
    return replace(outcome, scope=scope), None
