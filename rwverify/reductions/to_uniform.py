"""UDNF-L, from chapter 6 of Bentov's thesis: a DNF learner for walks, run on uniform examples."""

from collections.abc import Callable
from math import ceil, log
from random import Random

from rwverify.concepts.dnf import Term
from rwverify.errors import InputError
from rwverify.online import Learner
from rwverify.points import Bits, from_bits, to_bits
from rwverify.reductions.blocks import Blocks

# A learner factory that takes the variable count and known terms of the target. The learner
# must predict 1 wherever a known term is true, and must update only on a mistake.
type WhiteBox = Callable[[int, tuple[Term, ...]], Learner]

COPIES_PER_VARIABLE = 9


class WalkToUniform:
    """An adapter that maps each example to the next block-constant point of a walk on g or R3.

    On other points the white box predicts correctly and does not update, so those trials are
    skipped, except the one just before the example. A real walk often returns to the example before
    it mixes. The thesis omits these returns; this class simulates and presents them.
    """

    def __init__(
        self,
        n: int,
        white_box: WhiteBox,
        *,
        k: int | None = None,
        read_three: bool = False,
        seed: int = 0,
    ) -> None:
        self.blocks = blocks = Blocks(n, COPIES_PER_VARIABLE * n if k is None else k)
        size = blocks.size
        known_terms = blocks.build_cycle_terms() if read_three else blocks.build_pair_terms()
        if blocks.k < 2:
            raise InputError("k is 1, so no point lies between two examples: use at least 2")
        self.learner = white_box(size, known_terms)
        # The string seed keeps this stream independent of a teacher with the same `seed`.
        self.random = Random(f"simulated walk {seed}")
        # By Lemma 2, after this many steps the walk is within 2^(-3n) of uniform.
        self.mixing_steps = ceil((size + 1) / 4 * (log(size) + 6 * n * log(2)))

    def predict(self, x: Bits) -> int:
        point = self.blocks.expand_point(from_bits(x))
        self._run_trial(point ^ 1 << self.random.randrange(self.blocks.size), 1)
        return self.learner.predict(to_bits(point, self.blocks.size))

    def update(self, x: Bits, label: int) -> None:
        point, size = self.blocks.expand_point(from_bits(x)), self.blocks.size
        self.learner.update(to_bits(point, size), label)
        offset = 0
        for step in self.random.choices(range(size + 1), k=self.mixing_steps):
            flip = 1 << step if step < size else 0
            offset ^= flip
            if not offset:
                if flip:
                    self._run_trial(point ^ flip, 1)
                self._run_trial(point, label)

    def _run_trial(self, point: int, label: int) -> None:
        x = to_bits(point, self.blocks.size)
        self.learner.predict(x)
        self.learner.update(x, label)


class Doubling:
    """Section 6.1: UDNF-L over a read-3 learner, which doubles k until R3(f, k) exists.

    `mistake_bound` maps a variable count to the mistake bound of the white box.
    """

    def __init__(
        self, n: int, white_box: WhiteBox, *, mistake_bound: Callable[[int], int], seed: int = 0
    ) -> None:
        self.n, self.white_box, self.mistake_bound, self.seed = n, white_box, mistake_bound, seed
        self._prediction = 0
        self._restart_simulation(COPIES_PER_VARIABLE * n)

    def predict(self, x: Bits) -> int:
        self._prediction = self.simulation.predict(x)
        return self._prediction

    def update(self, x: Bits, label: int) -> None:
        self.simulation.update(x, label)
        self._mistakes += self._prediction != label
        if self._mistakes > self.mistake_bound(self.simulation.blocks.size):
            self._restart_simulation(2 * self.simulation.blocks.k)

    def _restart_simulation(self, k: int) -> None:
        self._mistakes = 0
        self.simulation = WalkToUniform(
            self.n, self.white_box, k=k, read_three=True, seed=self.seed + k
        )
