"""Juntas: functions that depend on at most k of their n variables."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from random import Random

import numpy as np

from rwverify.concepts.dnf import Dnf, Term
from rwverify.grid import pack_bits
from rwverify.points import to_mask


@dataclass(frozen=True)
class Junta:
    """A truth table. Bit r of `table` is the value where each `variables[j]` equals bit j of r."""

    n: int
    variables: tuple[int, ...]
    table: int

    @classmethod
    def from_function(cls, n: int, variables: Iterable[int], f: Callable[[int], bool]) -> Junta:
        """Build the junta that equals `f` where all variables outside `variables` are 0."""
        empty = cls(n, tuple(variables), 0)
        table = sum(f(empty.row_to_point(row)) << row for row in empty.rows)
        return cls(n, empty.variables, table)

    @classmethod
    def from_points(cls, n: int, variables: Iterable[int], ones: Iterable[int]) -> Junta:
        """Build the junta that is true exactly where `variables` agree with a point of `ones`."""
        variables = tuple(variables)
        points = np.array(list(ones), np.uint64 if max(variables, default=0) < 64 else object)
        rows, table = np.zeros(len(points), np.int64), np.zeros(1 << len(variables), np.bool_)
        for j, variable in enumerate(variables):
            rows |= (points & 1 << variable).astype(bool).astype(np.int64) << j
        table[rows] = True
        return cls(n, variables, pack_bits(table))

    def __call__(self, point: int) -> bool:
        return bool(self.table >> self.point_to_row(point) & 1)

    @property
    def rows(self) -> range:
        return range(1 << len(self.variables))

    def point_to_row(self, point: int) -> int:
        return sum((point >> variable & 1) << j for j, variable in enumerate(self.variables))

    def row_to_point(self, row: int) -> int:
        return sum((row >> j & 1) << variable for j, variable in enumerate(self.variables))

    @property
    def relevant(self) -> int:
        """The bitmask of the variables on which the value depends."""
        return sum(
            1 << variable
            for j, variable in enumerate(self.variables)
            if any((self.table >> row ^ self.table >> (row ^ 1 << j)) & 1 for row in self.rows)
        )

    def to_dnf(self) -> Dnf:
        """Return the DNF with one minterm for each true row of `table`."""
        variable_mask = to_mask(self.variables)
        ones = (self.row_to_point(row) for row in self.rows if self.table >> row & 1)
        return Dnf(self.n, tuple(Term(point, variable_mask & ~point) for point in ones))

    def __str__(self) -> str:
        return str(self.to_dnf())


def iter_juntas(n: int, k: int) -> Iterator[Junta]:
    """Yield each function of at most `k` of `n` variables once, by increasing variable count."""
    for size in range(min(k, n) + 1):
        for variables in combinations(range(n), size):
            juntas = (Junta(n, variables, table) for table in range(1 << (1 << size)))
            yield from (junta for junta in juntas if junta.relevant.bit_count() == size)


def sample_junta(n: int, k: int, random: Random) -> Junta:
    """Sample a uniform truth table on `k` uniform variables, which need not all be relevant."""
    return Junta(n, tuple(sorted(random.sample(range(n), k))), random.getrandbits(1 << k))
