"""Appendix A: the repaired reduction learns from a uniform walk."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice, product
from math import log

from rwverify.claims import claim
from rwverify.concepts.concept import Concept
from rwverify.concepts.dnf import Dnf
from rwverify.engines.sampling import get_sampling_seed
from rwverify.online import Learner, teach
from rwverify.points import Bits, from_bits
from rwverify.reductions.to_walk import UniformToWalk
from rwverify.verdicts import Outcome, Verdict, Witness, all_of
from rwverify.walks import Walk

from ..support.small_cases import Problem, has_identified, sample_problems

_MAX_TRIALS, _CHECK_INTERVAL = 50_000, 16
_FALSE_POSITIVE, _FALSE_NEGATIVE = 1e-7, 1e-3
_ERROR_RATES = (
    "each case's sequential test rejects a success rate of 1/4 with probability below "
    f"{_FALSE_POSITIVE:g}, and accepts one of 1/8 with probability below {_FALSE_NEGATIVE:g}"
)


def _count_mistakes(
    learner: Learner, target: Concept, seed: int, is_done: Callable[[], bool]
) -> int | None:
    """Count the reduction's mistakes until `is_done()`; return None after `_MAX_TRIALS` trials."""
    reduction = UniformToWalk(target.n, learner, seed=seed)
    trials = teach(reduction, target, Walk.UNIFORM.points(target.n, seed=seed))
    mistakes = 0
    for _ in range(_MAX_TRIALS // _CHECK_INTERVAL):
        if is_done():
            return mistakes
        mistakes += sum(trial.mistake for trial in islice(trials, _CHECK_INTERVAL))
    return None


def _run_wald_test(limit: float, run: Callable[[int], int | None], seed: int) -> Witness | None:
    """Run Wald's sequential test of Pr(mistakes <= `limit`) = 1/4 against 1/8, on `run(seed)`."""
    odds, run_count, successes = 1.0, 0, 0
    while _FALSE_POSITIVE < odds < 1 / _FALSE_NEGATIVE:
        if (mistakes := run(seed + run_count)) is None:
            return {"seed": seed + run_count, "not identified after": _MAX_TRIALS}
        odds *= 2 if mistakes <= limit else 6 / 7  # The likelihood ratio.
        run_count, successes = run_count + 1, successes + (mistakes <= limit)
    witness = {"seed": seed, "runs": run_count, "bound": limit, "within it": successes}
    return witness if odds < 1 else None


def compute_mistake_bound(q: int, n: int) -> float:
    return 2 * q * n * (1 + log(n))


def _check_library_learners() -> Outcome:
    def find_fault(problem: Problem, first_seed: int) -> Witness | None:
        def run_once(seed: int) -> int | None:
            learner, target = problem.create_learner(), problem.target
            return _count_mistakes(learner, target, seed, lambda: has_identified(learner, target))

        limit = compute_mistake_bound(problem.mistake_bound, problem.target.n)
        fault = _run_wald_test(limit, run_once, first_seed)
        return fault and {"lesson": str(problem), **fault}

    return sample_problems(find_fault, max_n=5, count=40)


@dataclass
class WorstCaseLearner:
    """A learner of the constant 0 that makes all its mistakes, where they cost the reduction most.

    It mispredicts the points that agree with its last mistake on the variables in `mask`.
    """

    mistakes_left: int
    mask: int
    last_mistake: int = 0

    def predict(self, x: Bits) -> int:
        return int(self.mistakes_left > 0 and not (from_bits(x) ^ self.last_mistake) & self.mask)

    def update(self, x: Bits, label: int) -> None:
        if self.predict(x) != label:
            self.mistakes_left, self.last_mistake = self.mistakes_left - 1, from_bits(x)


def _check_worst_case_learners(fraction: float) -> Outcome:
    def find_fault(n: int, width: int, q: int) -> Witness | None:
        def run_once(seed: int) -> int | None:
            learner = WorstCaseLearner(q, (1 << width) - 1)
            return _count_mistakes(learner, Dnf(n, ()), seed, lambda: not learner.mistakes_left)

        limit = fraction * compute_mistake_bound(q, n)
        fault = _run_wald_test(limit, run_once, get_sampling_seed())
        return fault and {"n": n, "q": q, "errs on a share of": f"1/{2**width}", **fault}

    scope = f"{fraction:.3g} of the bound, for learners that make all q mistakes, n <= 32"
    for (n, width), q in product(((1, 1), (2, 2), (3, 3), (8, 0), (8, 2), (32, 0)), (1, 4)):
        if witness := find_fault(n, width, q):
            return Outcome(Verdict.REFUTED, scope, witness=witness)
    return Outcome(Verdict.SAMPLED, f"{scope} (seed {get_sampling_seed()}); {_ERROR_RATES}")


@claim(
    "to-walk.identifies",
    "Bentov Appendix A",
    "From a UROnline learner with mistake bound q that, as the thesis requires, changes only on a "
    "mistake, the repaired reduction identifies the target on a uniform walk; with probability 1/4 "
    "or more, within 2 q n (1 + log n) mistakes.",
    recorded=Verdict.SAMPLED,
    depends_on=["to-walk.uniform-queries.repaired"],
    neighbour=lambda: _check_worst_case_learners(1 / 6),
)
def check_walk_identification() -> Outcome:
    return all_of([_check_library_learners(), _check_worst_case_learners(1)])
