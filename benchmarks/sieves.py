"""Roch's learners on random targets: error on fresh points, examples used and CPU time"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from statistics import median
from time import process_time

from rwverify.concepts.top import Top, sample_top
from rwverify.concepts.ubox import hidden_sum, sample_ubox
from rwverify.grid import GridFunction
from rwverify.oracles.examples import UniformExamples
from rwverify.sieves.certificate import Approximation, estimate_error
from rwverify.sieves.learners import sieve
from rwverify.sieves.learning import TEST_POINT_COUNT, create_oracle
from rwverify.sieves.low_noise import learn_parity_from_pairs

SEEDS = range(1000, 1010)

type TargetSampler = Callable[[Random], GridFunction]


@dataclass(frozen=True)
class Case:
    """A benchmark case. A run passes if it is certified within `budget` and `max_error`."""

    learner: str
    target: tuple[str, TargetSampler]
    budget: float
    max_error: float = 0.01
    neighbours: bool = True

    def run_seed(self, seed: int) -> tuple[Approximation, float, float, float]:
        """Return the result, its error, the error of the best constant, and the CPU seconds."""
        target = self.target[1](Random(seed))
        start_time = process_time()
        oracle = create_oracle(self.learner, target, seed=seed, budget=int(self.budget))
        if self.learner == "low-noise-parity":
            result = learn_parity_from_pairs(oracle, epsilon=0.01, delta=0.05)
        else:
            result = sieve(oracle, epsilon=0.01, delta=0.05, neighbours=self.neighbours, seed=seed)
        seconds = process_time() - start_time
        fresh = UniformExamples(target, seed=seed + 10**6)
        estimate = estimate_error(result.hypothesis, fresh, point_count=TEST_POINT_COUNT, risk=0.05)
        positive = fresh.independent_examples(TEST_POINT_COUNT // 10).labels.mean()
        return result, estimate.rate, min(positive, 1 - positive), seconds

    def build_row(self, seeds: Sequence[int]) -> dict[str, str]:
        results, errors, baselines, seconds = zip(*map(self.run_seed, seeds), strict=True)
        runs = zip(results, errors, strict=True)
        pass_count = sum(bool(run.certificate) and error <= self.max_error for run, error in runs)
        return {
            "Learner": self.learner + ("" if self.neighbours else ", sieve only"),
            "Target": self.target[0],
            "Goal: error, examples": f"{self.max_error:g}, {self.budget:.0e}",
            "Seeds that meet it": f"{pass_count} of {len(seeds)}",
            "Error: median, worst": f"{median(errors):.4f}, {max(errors):.4f}",
            "Best constant": f"{median(baselines):.2f}",
            "Most examples": f"{max(result.examples for result in results):.1e}",
            "CPU s: median, worst": f"{median(seconds):.1f}, {max(seconds):.1f}",
        }


def define_top(n: int, parities: int, max_weight: int) -> tuple[str, TargetSampler]:
    name = f"TOP, n={n}, {parities} parities, weights to {max_weight}"
    return name, lambda random: sample_top(n, random, parity_count=parities, max_weight=max_weight)


def define_ubox(n: int, b: int, rectangles: int, width: int) -> tuple[str, TargetSampler]:
    name = f"{'DNF' if b == 2 else f'UBOX, b={b}'}, n={n}, s={rectangles}, k={width}"
    return name, lambda random: sample_ubox(n, b, random, rectangle_count=rectangles, width=width)


def define_hidden_sum(n: int, b: int, k: int) -> tuple[str, TargetSampler]:
    name = f"hidden sum, b={b}, n={n}, k={k}"
    return name, lambda random: hidden_sum(n, b, random.sample(range(n), k))


DNF = define_ubox(64, 2, 24, 5)
HIDDEN_SUMS = define_hidden_sum(64, 2, 6), define_hidden_sum(48, 3, 4), define_hidden_sum(48, 4, 4)
PARITY = "parity, n=1024", lambda random: Top.parity(1024, random.getrandbits(1024))
CASES = (
    Case("harmonic-queries", define_top(64, 101, 9), 1e7, neighbours=False),
    Case("harmonic-queries", DNF, 1e7, neighbours=False),
    Case("harmonic-cyclic", define_top(64, 31, 5), 2e7, neighbours=False),
    Case("harmonic-cyclic", define_top(64, 101, 1), 6e7, neighbours=False),
    Case("harmonic-cyclic", DNF, 2e7),
    Case("bounded-noise", DNF, 4e5),
    Case("bounded-walk", DNF, 5e6),
    *(Case("bounded-noise", define_ubox(48, b, 10, 4), 5e5) for b in (3, 4)),
    *(Case("bounded-walk", define_ubox(48, b, 10, 4), 6e6) for b in (3, 4)),
    *(Case("bounded-walk", target, 1e6, max_error=0, neighbours=False) for target in HIDDEN_SUMS),
    # The baseline uses independent examples, and must not beat the best constant.
    *(Case("uniform-greedy", target, 1e6) for target in HIDDEN_SUMS),
    Case("low-noise-parity", PARITY, 2e5, max_error=0),
    Case("harmonic-queries", define_ubox(48, 3, 10, 4), 1e7, neighbours=False),
    Case("harmonic-cyclic", define_ubox(48, 3, 10, 4), 2e7),
    Case("harmonic-cyclic", define_hidden_sum(48, 4, 4), 1e6, max_error=0, neighbours=False),
    Case("harmonic-cyclic", define_top(256, 15, 3), 4e7, neighbours=False),
    Case("bounded-walk", define_ubox(256, 2, 12, 4), 2e7),
)


def iter_rows() -> Iterator[dict[str, str]]:
    return (case.build_row(SEEDS) for case in CASES)
