"""The finite Markov chain of a learner, a target and a walk, and the type of its results."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from rwverify.errors import InputError

type IntArray = NDArray[np.integer]
type BoolArray = NDArray[np.bool_]


class TooLargeError(InputError):
    """The chain exceeds a size limit or is infinite."""

    @classmethod
    def from_state_limit(cls, limit: int) -> TooLargeError:
        return cls(
            f"the learner has more than {limit:,} states on this target: use fewer variables, "
            "sample it with `rwverify learn`, or raise --max-states"
        )


@dataclass(frozen=True, kw_only=True)
class Chain:
    """A Markov chain with equally likely steps. State 0 is the state after the first trial."""

    successors: IntArray  # For each state, the successor on each step; all have equally many.
    mistakes: IntArray  # For each state, how many of its steps are mistakes.
    is_first_mistake: bool
    # state indices -> whether the hypothesis in each state is equivalent to the target.
    are_equivalent: Callable[[IntArray], BoolArray]
    symmetries: int = 1


@dataclass(frozen=True)
class Quantity:
    """A number within `error` of `value`. `fraction` is its exact value, if known."""

    value: float
    error: float
    fraction: Fraction | None = None

    @classmethod
    def from_fraction(cls, fraction: Fraction | int) -> Quantity:
        value = float(fraction)
        error = 0.0 if value == fraction else float(np.spacing(value))
        return cls(value, error, Fraction(fraction))

    def __add__(self, count: int) -> Quantity:
        if self.fraction is not None:
            return Quantity.from_fraction(self.fraction + count)
        value = self.value + count
        return Quantity(value, self.error + 2 * float(np.spacing(abs(value) + self.error)))

    def __float__(self) -> float:
        return self.value
