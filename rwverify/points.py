"""Points, paths and edges of the Boolean cube.

Internally a point, like any set of variables, is an int whose bit i is variable x(i+1). Learners
receive tuples of bits, and reports print strings with x1 first.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

type Bits = tuple[int, ...]

_DIGITS_TO_BITS = bytes.maketrans(b"01", b"\0\1")
_BITS_TO_DIGITS = bytes.maketrans(b"\0\1", b"01")


def iter_set_bits(mask: int) -> Iterator[int]:
    """Yield the indices of the set bits of `mask` in ascending order."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def to_mask(indices: Iterable[int]) -> int:
    """Return the bitmask whose set bits are `indices`, which may repeat."""
    return sum(1 << index for index in set(indices))


def to_text(point: int, n: int) -> str:
    return bin(point | 1 << n)[:2:-1]


def from_text(text: str) -> int:
    return int(text[::-1] or "0", 2)


def to_bits(point: int, n: int) -> Bits:
    return tuple(to_text(point, n).encode().translate(_DIGITS_TO_BITS))


def from_bits(bits: Sequence[int]) -> int:
    return from_text(bytes(tuple(bits)).translate(_BITS_TO_DIGITS).decode())


def format_variable(index: int) -> str:
    return f"x{index + 1}"


def iter_path(start: int, end: int) -> Iterator[int]:
    """Yield the points of a shortest path from `start` to `end`, excluding `start`."""
    for variable in iter_set_bits(start ^ end):
        start ^= 1 << variable
        yield start


class Edge(NamedTuple):
    """An edge where the function is 0 at `point` and 1 at `point` with `variable` flipped."""

    point: int
    variable: int

    @property
    def is_decreasing(self) -> bool:
        """Whether the function changes from 1 to 0 when `variable` changes from 0 to 1."""
        return bool(self.point >> self.variable & 1)


def find_edge_between(function: Callable[[int], bool], false_point: int, true_point: int) -> Edge:
    """Find an `Edge` on a shortest path from `false_point` to `true_point`, by bisection."""
    variables = list(iter_set_bits(false_point ^ true_point))
    while len(variables) > 1:
        half = len(variables) // 2
        middle = false_point ^ to_mask(variables[:half])
        if function(middle):
            del variables[half:]
        else:
            false_point = middle
            del variables[:half]
    return Edge(false_point, variables[0])
