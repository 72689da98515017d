"""The random walks on the Boolean cube, and independent uniform examples."""

from collections.abc import Iterator
from enum import StrEnum
from fractions import Fraction
from random import Random

import numpy as np
from numpy.typing import NDArray

from rwverify.errors import InputError

type Steps = NDArray[np.uint32]

_MIN_BLOCK_SIZE, _MAX_BLOCK_SIZE = 1 << 8, 1 << 16


class Walk(StrEnum):
    """A walk type. A step is a uniform i < `count_choices(n)`, and flips variable i if i < n."""

    UNIFORM = "uniform"
    LAZY = "lazy"
    SIMPLE = "simple"

    def count_choices(self, n: int) -> int:
        return {Walk.UNIFORM: n + 1, Walk.LAZY: 2 * n, Walk.SIMPLE: n}[self]

    def get_flip_probability(self, n: int) -> Fraction:
        """Return the probability that a step flips a given one of the `n` variables."""
        return Fraction(1, self.count_choices(n))

    def iter_step_blocks(self, n: int, *, seed: int) -> Iterator[Steps]:
        """Yield blocks of steps indefinitely. Block sizes grow, so a short run draws few steps."""
        bits, size = np.random.PCG64(seed), _MIN_BLOCK_SIZE
        while True:
            yield draw_steps(bits, self.count_choices(n), size // 2)
            size = min(2 * size, _MAX_BLOCK_SIZE)

    def points(self, n: int, *, seed: int, start: int = 0) -> Iterator[int]:
        """Yield the points of the walk indefinitely, beginning with `start`."""
        point = start
        yield point
        for block in self.iter_step_blocks(n, seed=seed):
            for step in block.tolist():
                if step < n:
                    point ^= 1 << step
                yield point


def parse_walk_name(text: str, *extra_names: str) -> str:
    """Normalize `text` and check that it is the name of a `Walk` or one of `extra_names`."""
    if (name := text.strip().lower()) not in (*Walk, *extra_names):
        raise InputError(f"{text!r} is not a walk: use one of {', '.join((*Walk, *extra_names))}")
    return name


def check_variable_count(n: int) -> None:
    if n < 1:
        raise InputError(f"n is {n}, but a walk needs at least 1 variable: use --n 1 or more")


def draw_steps(bits: np.random.PCG64, choices: int, words: int) -> Steps:
    """Draw two exactly uniform steps per random 64-bit word, omitting rare rejected samples.

    Lemire's method is implemented explicitly so that compiled walks can draw identical steps.
    """
    products = bits.random_raw(words).astype("<u8", copy=False).view("<u4") * np.uint64(choices)
    steps: Steps = (products >> 32).astype(np.uint32)
    accepted = products.astype(np.uint32) >= 2**32 % choices
    return steps if accepted.all() else steps[accepted]


def uniform_examples(n: int, *, seed: int) -> Iterator[int]:
    """Yield independent uniform points on `n` variables indefinitely."""
    random = Random(seed)
    while True:
        yield random.getrandbits(n)
