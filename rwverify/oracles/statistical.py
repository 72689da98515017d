"""Statistical queries: the mean of a function of an example or a noisy pair, within a tolerance.

A query takes a batch and returns a value from -1 to 1 for each of its examples.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import product
from math import ceil, log

import numpy as np
from numpy.typing import ArrayLike

from rwverify.errors import InputError
from rwverify.grid import GridFunction, Reals, plan_batches
from rwverify.oracles.examples import Examples
from rwverify.oracles.noise import NoiseSensitivity, NoisyPairs, enumerate_pairs

type FirstOrderQuery = Callable[[Examples], ArrayLike]
type SecondOrderQuery = Callable[[NoisyPairs], ArrayLike]
type _ValidatedQuery = Callable[[NoisyPairs], Reals]


class StatisticalQueries(ABC):
    def __init__(self, n: int, rho: float) -> None:
        self.n, self.rho = n, rho
        self.query_count = 0

    def first_order(self, query: FirstOrderQuery, *, tolerance: float) -> float:
        return self.second_order(lambda pairs: query(pairs.x), tolerance=tolerance)

    def second_order(self, query: SecondOrderQuery, *, tolerance: float) -> float:
        if not tolerance > 0:
            raise InputError(f"tolerance is {tolerance}: use a positive number")

        def evaluate_query(pairs: NoisyPairs) -> Reals:
            result = np.broadcast_to(np.asarray(query(pairs), float), pairs.x.labels.shape)
            if not (magnitude := np.abs(result).max()) <= 1:
                raise InputError(f"query returned magnitude {magnitude}: scale it to [-1, 1]")
            return result

        self.query_count += 1
        return self._answer_query(evaluate_query, tolerance)

    @abstractmethod
    def _answer_query(self, evaluate_query: _ValidatedQuery, tolerance: float) -> float: ...


class AdversarialStatistics(StatisticalQueries):
    """The lower-bound oracle, for small n, which sums over all pairs.

    Within the tolerance, it returns the answer closest to the mean under uniform random labels.
    """

    def __init__(self, target: GridFunction, *, rho: float) -> None:
        super().__init__(target.n, rho)
        self._pairs, self._probabilities = enumerate_pairs(target, rho=rho)

    def _answer_query(self, evaluate_query: _ValidatedQuery, tolerance: float) -> float:
        x, y, updated = self._pairs
        baseline = np.zeros(len(x.labels))
        constants = np.zeros_like(x.labels), np.ones_like(x.labels)
        for x_labels, y_labels in product(constants, repeat=2):
            pairs = NoisyPairs(Examples(x.points, x_labels), Examples(y.points, y_labels), updated)
            baseline += evaluate_query(pairs) / 4
        mean = evaluate_query(self._pairs) @ self._probabilities
        return float(np.clip(baseline @ self._probabilities, mean - tolerance, mean + tolerance))


class SampledStatistics(StatisticalQueries):
    """A sampling oracle for any n. All answers are within tolerance with probability 1 - delta."""

    def __init__(self, pairs: NoiseSensitivity, *, delta: float) -> None:
        super().__init__(pairs.n, pairs.rho)
        self._oracle = pairs
        self._delta = validate_probability("delta", delta)

    def _answer_query(self, evaluate_query: _ValidatedQuery, tolerance: float) -> float:
        sample_size = ceil(2 * log(2 / allocate_risk(self._delta, self.query_count)) / tolerance**2)
        batches = map(self._oracle.pairs, plan_batches(self.n, sample_size))
        return sum(float(evaluate_query(pairs).sum()) for pairs in batches) / sample_size


def allocate_risk(delta: float, attempt: int) -> float:
    """Return the failure probability allowed for `attempt` (1, 2, ...). These sum to `delta`."""
    return delta / (attempt * (attempt + 1))


def validate_probability(name: str, value: float) -> float:
    if not 1e-15 <= value < 1:
        raise InputError(f"{name} is {value}: use a value of at least 1e-15 and below 1")
    return value
