"""A Hypothesis state machine that runs a vocabulary learner and checks predicates at each step."""

from collections.abc import Iterable

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from rwverify.concepts.concept import Concept
from rwverify.engines.induction.concrete_runs import Assertion, ConcreteRuns, record_trial
from rwverify.points import iter_path
from rwverify.strategies import points
from rwverify.vocabulary.harness import VocabularyLearner
from rwverify.vocabulary.predicates import Predicate

# Steps are drawn independently of n and then reduced, so they stay valid as the target shrinks.
_MAX_VARIABLES = 256
_ANY_BITS = points(_MAX_VARIABLES)


def walk_machine(
    learner: VocabularyLearner,
    targets: st.SearchStrategy[Concept],
    *,
    also: Iterable[Predicate] = (),
) -> type[RuleBasedStateMachine]:
    """Build a state machine that checks the goals of the learner's class, its lemmas and `also`.

    It only runs the source, so the learner need not be traceable.
    """
    runs = ConcreteRuns(learner)
    assertions = [Assertion(each) for each in (*runs.targets.goals, *learner.lemmas, *also)]

    class WalkMachine(RuleBasedStateMachine):
        @initialize(concept=targets, start=_ANY_BITS)
        def start_walk(self, concept: Concept, start: int) -> None:
            self.concept, self.learner = concept, runs.create_learner(concept)
            self.target_record = runs.targets.to_record(concept)
            self.visit_point(start % (1 << concept.n))

        @rule()
        def repeat_point(self) -> None:
            self.visit_point(self.point)

        @rule(variable=st.integers(0, _MAX_VARIABLES - 1))
        def flip_variable(self, variable: int) -> None:
            self.visit_point(self.point ^ 1 << variable % self.concept.n)

        @rule(to=_ANY_BITS)
        def walk_to_point(self, to: int) -> None:
            for point in iter_path(self.point, to % (1 << self.concept.n)):
                self.visit_point(point)

        def visit_point(self, point: int) -> None:
            self.point = point
            record = record_trial(self.learner, point, self.concept(point))
            for assertion in assertions:
                variables = assertion.find_violation(record, self.target_record, self.concept.n)
                if variables is not None:
                    raise AssertionError(record.describe_failure(assertion.predicate, variables))

    return WalkMachine
