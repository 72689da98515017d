"""Appendix B: correctness and sample complexity of the repaired reduction to PAC learning."""

from collections.abc import Callable, Iterator
from itertools import product, repeat

from rwverify.claims import Finding, Flaw, claim
from rwverify.concepts.dnf import Dnf
from rwverify.reductions.finite_class import Enumeration
from rwverify.reductions.to_pac import learn_pac, run_until_streak
from rwverify.verdicts import Outcome, Verdict, Witness
from rwverify.walks import uniform_examples

from ..support.decorators import Faults, add_negative_control, exhaust_cases
from ..support.small_cases import Problem, find_error_points, sample_problems

_APPENDIX = "Bentov Appendix B"
_EPSILON, _DELTA = 0.1, 1e-6


@add_negative_control(generate_points=lambda n, seed: repeat(0))
@claim(
    "to-pac.learns",
    _APPENDIX,
    "A UROnline learner with mistake bound p, stopped after log(2(p+1)/delta)/eps consecutive "
    "correct predictions, is a PAC learner under the uniform distribution.",
    recorded=Verdict.SAMPLED,
)
def check_pac_learning(generate_points: Callable[..., Iterator[int]] = uniform_examples) -> Outcome:
    def find_fault(problem: Problem, seed: int) -> Witness | None:
        target, n = problem.target, problem.target.n
        examples = ((point, target(point)) for point in generate_points(n, seed=seed))
        learner, bound = problem.create_learner(), problem.mistake_bound
        run = learn_pac(n, learner, examples, epsilon=_EPSILON, delta=_DELTA, mistake_bound=bound)
        error = len(find_error_points(run.hypothesis, target)) / 2**n
        if error > _EPSILON or not run.accepted:
            return {"lesson": str(problem), "seed": seed, "error": error, "accepted": run.accepted}
        return None

    note = f", eps = {_EPSILON}; false-positive rate below {_DELTA} per case"
    return sample_problems(find_fault, max_n=8, count=40, note=note)


@exhaust_cases("every pattern of mistakes, for p = 1, 2 and L <= 3")
def _check_example_count(compute_limit: Callable[[int, int], int]) -> Faults:
    """Check the example count of a learner that always predicts 0, so that label 1 is a mistake."""
    for p, streak in product((1, 2), (2, 3, 1)):
        for labels in product((0, 1), repeat=compute_limit(p, streak) + 1):
            learner, examples = Enumeration([Dnf(1, ())]), ((0, label) for label in labels)
            run = run_until_streak(1, learner, examples, streak=streak, mistake_bound=p)
            witness = {"p": p, "L": streak, "mistakes": list(labels), "examples": run.example_count}
            yield witness if run.example_count > compute_limit(p, streak) else None


EXAMPLE_COUNT = claim(
    "to-pac.examples",
    _APPENDIX,
    "Stopping after L consecutive correct predictions, or more than p mistakes, takes at most L p "
    "examples.",
    recorded=Verdict.REFUTED,
    finding=Finding(Flaw.SLIP, "The last streak, after the p-th mistake, is not counted."),
)(lambda: _check_example_count(lambda p, streak: streak * p))

EXAMPLE_COUNT_REPAIR = claim(
    "to-pac.examples.repaired",
    _APPENDIX,
    "Stopping after L consecutive correct predictions, or more than p mistakes, takes at most L (p "
    "+ 1) examples.",
    recorded=Verdict.BOUNDED,
    repairs="to-pac.examples",
    neighbour=lambda: _check_example_count(lambda p, streak: streak * (p + 1) - 1),
)(lambda: _check_example_count(lambda p, streak: streak * (p + 1)))
