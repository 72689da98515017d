"""Certification of a hypothesis on fresh examples: the sole basis of each learner's guarantee."""

from dataclasses import dataclass
from math import ceil, log

lazy from scipy.special import betaincinv, rel_entr

from rwverify.grid import GridFunction, plan_batches
from rwverify.oracles.examples import Oracle
from rwverify.oracles.statistical import allocate_risk, validate_probability
from rwverify.sieves.hypothesis import Hypothesis


@dataclass(frozen=True)
class ErrorEstimate:
    """A mistake count on independent uniform points. `interval` has confidence 1 - `risk`."""

    mistake_count: int
    point_count: int
    risk: float

    @property
    def rate(self) -> float:
        return self.mistake_count / self.point_count

    @property
    def interval(self) -> tuple[float, float]:
        """The Clopper-Pearson interval."""
        incorrect, correct = self.mistake_count, self.point_count - self.mistake_count
        low = betaincinv(incorrect, correct + 1, self.risk / 2) if incorrect else 0
        high = 1 - betaincinv(correct, incorrect + 1, self.risk / 2) if correct else 1
        return float(low), float(high)


@dataclass(frozen=True)
class Approximation:
    """A learner's hypothesis, with a certificate or the reason that it stopped without one."""

    hypothesis: Hypothesis
    examples: int
    certificate: ErrorEstimate | None = None
    stop_reason: str | None = None


def estimate_error(
    hypothesis: GridFunction, oracle: Oracle, *, point_count: int, risk: float
) -> ErrorEstimate:
    batches = map(oracle.independent_examples, plan_batches(oracle.n, point_count))
    mistakes = sum(int((hypothesis.labels(x) != labels).sum()) for x, labels in batches)
    return ErrorEstimate(mistakes, point_count, risk)


class Certifier:
    """A hypothesis tester. Over all tests, P(accepting an error above `epsilon`) <= `delta`."""

    def __init__(self, oracle: Oracle, *, epsilon: float, delta: float) -> None:
        self._oracle = oracle
        self._epsilon = validate_probability("epsilon", epsilon)
        self._delta = validate_probability("delta", delta)
        self._test_count = 0

    def compute_test_size(self, error: float) -> int:
        """Return a sample size at which the next test likely passes, for true `error` < epsilon."""
        divergence = rel_entr(error, self._epsilon) + rel_entr(1 - error, 1 - self._epsilon)
        risk = allocate_risk(self._delta, self._test_count + 1)
        return ceil(1.5 * log(2 / risk) / float(divergence))

    def certify(
        self, hypothesis: GridFunction, *, expected_error: float = 0
    ) -> ErrorEstimate | None:
        """Return a certificate for `hypothesis`, or None. `expected_error` only sizes the test."""
        point_count = self.compute_test_size(expected_error)
        self._test_count += 1
        risk = allocate_risk(self._delta, self._test_count)
        estimate = estimate_error(hypothesis, self._oracle, point_count=point_count, risk=risk)
        return estimate if estimate.interval[1] <= self._epsilon else None
