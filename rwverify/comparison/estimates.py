"""Means with confidence intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev

lazy from scipy.special import stdtrit

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float

    @classmethod
    def from_sample(cls, sample: Sequence[float]) -> Estimate:
        """Return the mean of `sample`, with Student's t interval."""
        mean, size = fmean(sample), len(sample)
        radius = float(stdtrit(size - 1, (1 + CONFIDENCE) / 2)) * stdev(sample) / sqrt(size)
        return cls(mean, mean - radius, mean + radius)

    @property
    def sign(self) -> int:
        """0 unless the whole interval lies on one side of zero."""
        return (self.low > 0) - (self.high < 0)
