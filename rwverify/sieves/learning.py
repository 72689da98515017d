"""Execution of an approximate learner, selected by name, on a target formula or file."""

from dataclasses import dataclass
from math import ceil

from rwverify.errors import InputError
from rwverify.formats.grid_targets import load_grid_target
from rwverify.grid import GridFunction
from rwverify.oracles.cyclic import CyclicWalk
from rwverify.oracles.examples import MembershipQueries, Oracle, UniformExamples
from rwverify.oracles.noise import NoiseSensitivity, compute_balanced_rho
from rwverify.oracles.walk import RandomWalk
from rwverify.sieves.boosting import Progress
from rwverify.sieves.certificate import Approximation, ErrorEstimate, estimate_error
from rwverify.sieves.learners import sieve
from rwverify.sieves.low_noise import compute_low_noise_rho, learn_parity_from_pairs
from rwverify.sieves.names import DEFAULT_DELTA, DEFAULT_EPSILON, SIEVES
from rwverify.verdicts import ExitCode, HasExitCode

TEST_POINT_COUNT = 100_000


@dataclass(frozen=True)
class ApproximateRun(HasExitCode):
    """A finished run. `error` is measured afterwards, on fresh points outside the budget."""

    learner: str
    names: tuple[str, ...]
    epsilon: float
    delta: float
    seed: int
    result: Approximation
    error: ErrorEstimate

    @property
    def exit_code(self) -> ExitCode:
        return ExitCode.HOLDS if self.result.certificate else ExitCode.UNDECIDED


def learn_approximately(
    target_text: str,
    *,
    learner: str,
    n: int | None = None,
    output: str | None = None,
    epsilon: float = DEFAULT_EPSILON,
    delta: float = DEFAULT_DELTA,
    seed: int = 0,
    budget: int | None = None,
    progress: Progress | None = None,
) -> ApproximateRun:
    """Run `learner` until it certifies error at most `epsilon` or exhausts `budget` examples."""
    target = load_grid_target(target_text, n=n, output=output)
    oracle = create_oracle(learner, target.function, seed=2 * seed, budget=budget)
    if learner == "low-noise-parity" and isinstance(oracle, NoiseSensitivity):
        result = learn_parity_from_pairs(oracle, epsilon=epsilon, delta=delta, progress=progress)
    else:
        result = sieve(oracle, epsilon=epsilon, delta=delta, seed=seed, progress=progress)
    fresh = UniformExamples(target.function, seed=2 * seed + 1)
    error = estimate_error(result.hypothesis, fresh, point_count=TEST_POINT_COUNT, risk=delta)
    return ApproximateRun(learner, target.names, epsilon, delta, seed, result, error)


def create_oracle(learner: str, target: GridFunction, *, seed: int, budget: int | None) -> Oracle:
    """Create the oracle for `learner`. The default `budget` allows about 10^6 sample points."""
    if budget is not None and budget < 1:
        raise InputError(f"budget is {budget}: allow at least 1 example")
    n = max(target.n, 16)
    match learner:
        case "harmonic-cyclic":
            return CyclicWalk(target, seed=seed, budget=budget or 1_000_000 * n)
        case "harmonic-queries":
            return MembershipQueries(target, seed=seed, budget=budget or 300_000 * n)
        case "bounded-walk":
            return RandomWalk(target, seed=seed, budget=budget or 200_000 * n)
        case "bounded-noise":
            rho = compute_balanced_rho(target.b)
            return NoiseSensitivity(target, rho=rho, seed=seed, budget=budget or 1_000_000)
        case "low-noise-parity":
            rho, budget = compute_low_noise_rho(target.n), budget or 1_000_000 + ceil(10 * n**1.5)
            return NoiseSensitivity(target, rho=rho, seed=seed, budget=budget)
        case "uniform-greedy":
            return UniformExamples(target, seed=seed, budget=budget or 1_000_000)
    raise InputError(f"learner is {learner!r}: use an approximate learner ({', '.join(SIEVES)})")
