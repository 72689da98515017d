"""Appendix A of Bentov's thesis, repaired: a learner for uniform examples, run on a walk."""

from collections.abc import Iterator
from random import Random

from rwverify.errors import InputError
from rwverify.online import Learner
from rwverify.points import Bits, from_bits, iter_set_bits, to_text


class MixingClock:
    """A stopping rule that selects independent, exactly uniform points from a uniform walk.

    A lazy walk is uniform once every variable is marked, where a flip marks its variable and a hold
    (a step with no flip) marks a random one. The uniform walk holds too rarely, so the clock
    inserts n - 1 virtual holds per n + 1 real steps.
    """

    def __init__(self, n: int, random: Random) -> None:
        self.n, self.random = n, random
        self.previous: int | None = None
        self.unmarked = (1 << n) - 1

    def observe_point(self, point: int) -> Iterator[int]:
        """Consume the next `point` of the walk, and yield it once per selection."""
        if self.previous is None:
            marked = self.sample_virtual_hold()
        else:
            marked = point ^ self.previous or 1 << self.random.randrange(self.n)
            if marked.bit_count() > 1:
                before, after = to_text(self.previous, self.n), to_text(point, self.n)
                raise InputError(f"{before} to {after} is not a walk step: flip at most one bit")
        self.previous = point
        while marked:
            self.unmarked &= ~marked
            if not self.unmarked:
                self.unmarked = (1 << self.n) - 1
                yield point
            marked = self.sample_virtual_hold()

    def sample_virtual_hold(self) -> int:
        """Return the bit of the variable that the next virtual hold marks, or 0 for a real step.

        Holds on marked variables have no effect, so they are excluded from the probabilities.
        """
        unmarked_count = self.unmarked.bit_count()
        holds, steps = (self.n - 1) * unmarked_count, (self.n + 1) * self.n
        draw = self.random.randrange(holds + steps)
        return 1 << list(iter_set_bits(self.unmarked))[draw % unmarked_count] if draw < holds else 0


class UniformToWalk:
    """An adapter that trains `learner` only on selected points, and predicts with it on all.

    `learner.predict` must not mutate state. The mistake bound requires updates on mistakes only.
    """

    def __init__(self, n: int, learner: Learner, *, seed: int = 0) -> None:
        self.learner = learner
        # The string seed keeps this stream independent of a teacher with the same `seed`.
        self.clock = MixingClock(n, Random(f"mixing clock {seed}"))

    def predict(self, x: Bits) -> int:
        return self.learner.predict(x)

    def update(self, x: Bits, label: int) -> None:
        for _ in self.clock.observe_point(from_bits(x)):
            self.learner.predict(x)
            self.learner.update(x, label)
