"""Concrete sets and tables: immutable values stored as bitmasks."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from rwverify.points import format_variable, iter_set_bits

type Variable = int


class VariableSet:
    """A set of variables. A point is the set of its variables that are 1."""

    __slots__ = ("mask",)

    def __init__(self, mask: int) -> None:
        self.mask = mask

    def __contains__(self, i: Variable) -> bool:
        return self.mask >> i & 1 == 1

    def __bool__(self) -> bool:
        return self.mask != 0

    def __or__(self, other: VariableSet) -> VariableSet:
        return VariableSet(self.mask | other.mask)

    def __and__(self, other: VariableSet) -> VariableSet:
        return VariableSet(self.mask & other.mask)

    def __xor__(self, other: VariableSet) -> VariableSet:
        return VariableSet(self.mask ^ other.mask)

    def __sub__(self, other: VariableSet) -> VariableSet:
        return VariableSet(self.mask & ~other.mask)

    def __le__(self, other: VariableSet) -> bool:
        return self.mask & other.mask == self.mask

    def __lt__(self, other: VariableSet) -> bool:
        return self <= other and self != other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, VariableSet) and self.mask == other.mask

    # The methods below are concrete only: they cannot be traced.

    def __iter__(self) -> Iterator[Variable]:
        return iter_set_bits(self.mask)

    def __len__(self) -> int:
        return self.mask.bit_count()

    def __hash__(self) -> int:
        return hash(self.mask)

    def __repr__(self) -> str:
        return "{" + " ".join(map(format_variable, self)) + "}"


class Table:
    """One set for each variable, its row."""

    __slots__ = ("masks",)

    def __init__(self, masks: Iterable[int]) -> None:
        rows = list(masks)
        while rows and not rows[-1]:  # Rows past the end are empty, so equal tables store the same.
            rows.pop()
        self.masks = tuple(rows)

    def __getitem__(self, i: Variable) -> VariableSet:
        return VariableSet(self.masks[i] if i < len(self.masks) else 0)

    def without(self, variables: VariableSet, *, rows: VariableSet | None = None) -> Table:
        """Return a copy with `variables` removed from `rows`; by default, from every row."""
        kept = ~variables.mask
        if rows is None:
            return Table([mask & kept for mask in self.masks])
        masks = list(self.masks)
        for row in iter_set_bits(rows.mask & (1 << len(masks)) - 1):
            masks[row] &= kept
        return Table(masks)

    def without_rows(self, rows: VariableSet) -> Table:
        """Return a copy with `rows` emptied."""
        return Table([0 if k in rows else mask for k, mask in enumerate(self.masks)])

    def including(self, variables: VariableSet, *, rows: VariableSet) -> Table:
        """Return a copy with `variables` added to `rows`."""
        masks = [*self.masks, *[0] * (rows.mask.bit_length() - len(self.masks))]
        for row in rows:
            masks[row] |= variables.mask
        return Table(masks)

    def rows_meeting(self, variables: VariableSet) -> VariableSet:
        """Return the variables whose row intersects `variables`."""
        return VariableSet(sum(1 << k for k, row in enumerate(self.masks) if row & variables.mask))

    def satisfied_by(self, point: VariableSet, *, negated: Table | None = None) -> VariableSet:
        """Return the variables whose row is a non-empty term that is true at `point`.

        Row k of `negated`, if given, contains the negative literals of term k.
        """
        ones, zeros = point.mask, ~point.mask
        if negated is None:
            rows = [k for k, row in enumerate(self.masks) if row and not row & zeros]
        else:
            terms = enumerate(zip_longest(self.masks, negated.masks, fillvalue=0))
            rows = [k for k, (up, down) in terms if not (up & zeros or down & ones) and up | down]
        return VariableSet(sum(1 << k for k in rows))

    def __le__(self, other: Table) -> bool:
        pairs = zip_longest(self.masks, other.masks, fillvalue=0)
        return all(left & right == left for left, right in pairs)

    def __lt__(self, other: Table) -> bool:
        return self <= other and self != other

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self.masks == other.masks

    # The methods below are concrete only: they cannot be traced.

    def __iter__(self) -> Iterator[VariableSet]:
        return map(VariableSet, self.masks)

    def __hash__(self) -> int:
        return hash(self.masks)

    def __repr__(self) -> str:
        rows = (f"{format_variable(k)}: {row}" for k, row in enumerate(self) if row)
        return ", ".join(rows) or "{}"


def create_full_set(n: int) -> VariableSet:
    return VariableSet((1 << n) - 1)


def create_singleton(i: Variable) -> VariableSet:
    return VariableSet(1 << i)


def create_square_table(variables: VariableSet) -> Table:
    return Table(()).including(variables, rows=variables)
