"""A sequential probability ratio test of whether an event is likelier than allowed."""

from dataclasses import dataclass
from statistics import fmean

# For a whole run of `check`: half for the cost, and half for a failure rate.
FALSE_POSITIVE_RATE = 1 / 1_000
FALSE_POSITIVE_NOTE = f"; false-positive rate at most 1 in {1 / FALSE_POSITIVE_RATE:,.0f}"
_ACCEPTANCE_RATIO = 1 / 20


@dataclass
class SequentialTest:
    """The likelihood ratio of some `alternatives` against the `allowed` probability.

    If the true probability is at most `allowed`, then by Ville's inequality the ratio ever reaches
    r with probability at most 1/r. `test_count` is the number of such tests that a run may make.
    """

    allowed: float
    alternatives: tuple[float, ...]
    test_count: int
    sample_count: int = 0
    event_count: int = 0

    def add_sample(self, is_event: bool) -> None:
        self.sample_count += 1
        self.event_count += is_event

    @property
    def ratio(self) -> float:
        allowed, events = self.allowed, self.event_count
        others = self.sample_count - events
        return fmean(
            (p / allowed) ** events * ((1 - p) / (1 - allowed)) ** others for p in self.alternatives
        )

    @property
    def is_rejected(self) -> bool:
        return self.ratio >= 2 * self.test_count / FALSE_POSITIVE_RATE

    @property
    def is_accepted(self) -> bool:
        return self.ratio <= _ACCEPTANCE_RATIO
