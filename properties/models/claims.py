"""Chapter 1: the relations between the learning models."""

from random import Random

from rwverify.claims import assumed, claim
from rwverify.concepts.concept import Concept
from rwverify.online import teach
from rwverify.reductions.queries import ExactToOnline, OnlineToExact, ask_until_right
from rwverify.verdicts import Outcome, Verdict, Witness

from ..support.decorators import add_negative_control
from ..support.small_cases import Problem, find_error_points, has_identified, sample_problems


@add_negative_control(extra_queries=0)
@claim(
    "models.online-exact",
    "Bentov 1.2",
    "Online and Exact learners simulate each other, with one more query than there are mistakes.",
    recorded=Verdict.SAMPLED,
)
def check_online_exact(*, extra_queries: int = 1) -> Outcome:
    def find_fault(problem: Problem, seed: int) -> Witness | None:
        target, n, random = problem.target, problem.target.n, Random(seed)
        points: list[int] = []

        def find_counterexample(hypothesis: Concept) -> int | None:
            error_points = find_error_points(hypothesis, target)
            if not error_points or len(points) > problem.mistake_bound:
                return None
            points.append(random.choice(error_points))
            return points[-1]

        queries = ask_until_right(OnlineToExact(n, problem.create_learner()), find_counterexample)
        # Repeating each counterexample adds trials that must not add a query.
        trials = [point for point in points for _ in range(2)]
        round_trip = ExactToOnline(OnlineToExact(n, problem.create_learner()))
        for learner in (problem.create_learner(), round_trip):
            mistakes = sum(trial.mistake for trial in teach(learner, target, trials))
            identified = has_identified(learner, target)
            is_within_bound = mistakes <= problem.mistake_bound
            if not (identified and is_within_bound and queries == mistakes + extra_queries):
                details = {"queries": queries, "mistakes": mistakes, "identified": identified}
                return {"lesson": str(problem), **details}
        return None

    return sample_problems(find_fault, max_n=6, count=50, note=", random counterexamples")


HARDNESS = assumed(
    "models.hardness",
    "Bentov 1.3-1.4",
    "DNF is not Online learnable, O(log n)-juntas are not UROnline learnable, and an Online "
    "learner for read-once DNF would give one for DNF. The separations of models depend on these.",
    citation="the first two are open conjectures; for the third the thesis cites [KLPV87, PW90]",
)
