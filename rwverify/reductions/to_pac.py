"""Appendix B of Bentov's thesis, repaired: PAC learning from a learner for uniform examples."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, log

from rwverify.concepts.concept import Concept
from rwverify.errors import InputError
from rwverify.online import Learner
from rwverify.points import to_bits
from rwverify.reductions.queries import Predictions

type Sample = Iterable[tuple[int, int]]


@dataclass(frozen=True)
class PacResult:
    """A PAC result. `accepted` is False if the mistake bound was exceeded or input ended."""

    hypothesis: Concept
    accepted: bool
    example_count: int


def compute_streak_length(*, epsilon: float, delta: float, mistake_bound: int) -> int:
    """Return the streak length, splitting `delta` among up to `mistake_bound` + 1 hypotheses."""
    for name, value in (("epsilon", epsilon), ("delta", delta)):
        if not 0 < value < 1:
            raise InputError(f"{name} is {value}: use a value strictly between 0 and 1")
    if mistake_bound < 0:
        raise InputError(f"mistake_bound is {mistake_bound}: use a value of at least 0")
    return ceil(log(2 * (mistake_bound + 1) / delta) / epsilon)


def learn_pac(
    n: int, learner: Learner, examples: Sample, *, epsilon: float, delta: float, mistake_bound: int
) -> PacResult:
    """Return a hypothesis with error at most `epsilon`, with probability 1 - `delta`.

    `examples` are independent uniform points with their labels. `learner` must stay within
    `mistake_bound` with probability 1 - delta/2, and must learn from its mistakes alone.
    """
    streak = compute_streak_length(epsilon=epsilon, delta=delta, mistake_bound=mistake_bound)
    return run_until_streak(n, learner, examples, streak=streak, mistake_bound=mistake_bound)


def run_until_streak(
    n: int, learner: Learner, examples: Sample, *, streak: int, mistake_bound: int
) -> PacResult:
    """Run until `streak` consecutive correct predictions, updating `learner` only on mistakes."""
    example_count = mistakes = correct = 0
    for point, label in examples:
        example_count += 1
        x = to_bits(point, n)
        if learner.predict(x) == label:
            correct += 1
        else:
            learner.update(x, int(label))
            mistakes, correct = mistakes + 1, 0
        if correct == streak or mistakes > mistake_bound:
            break
    return PacResult(Predictions(n, learner), correct == streak, example_count)
