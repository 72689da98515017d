"""The hypothesis class of the sieves: the sign of a sum of lookup tables.

A table is indexed by a few variables, or by a.x mod b for one frequency a. Both are sums of
characters, so the hypothesis is a threshold of characters with only real arithmetic.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rwverify import grid
from rwverify.concepts.top import Top, WeightedParity
from rwverify.fourier import spectrum
from rwverify.grid import Frequency, Indices, Labels, Points, Reals
from rwverify.oracles.examples import Examples
from rwverify.points import format_variable, from_bits, iter_set_bits, to_mask


@dataclass(frozen=True)
class Support:
    """A feature that indexes a table by `variables` (ascending), spanning all their characters."""

    variables: tuple[int, ...]

    @property
    def axes(self) -> int:
        return len(self.variables)

    def format_index(self, name: Callable[[int], str]) -> str:
        return ", ".join(map(name, self.variables))


@dataclass(frozen=True)
class Character:
    """A feature that indexes a table by a.x mod b, spanning the powers of one character."""

    frequency: Frequency
    axes = 1

    @property
    def variables(self) -> tuple[int, ...]:
        return tuple(variable for variable, entry in enumerate(self.frequency) if entry)

    def format_index(self, name: Callable[[int], str]) -> str:
        return " + ".join(f"{self.frequency[i]} {name(i)}" for i in self.variables)


type Feature = Support | Character
CONSTANT = Support(())


def iter_cell_indices(features: Sequence[Feature], points: Points, b: int) -> Iterator[Indices]:
    """Yield, for each of `features`, the table index of each of `points`."""
    frequencies = [feature.frequency for feature in features if isinstance(feature, Character)]
    products = grid.iter_dot_products(frequencies, points, b)
    for feature in features:
        is_character = isinstance(feature, Character)
        yield next(products) if is_character else grid.to_indices(points, b, feature.variables)


@dataclass(frozen=True, eq=False)
class TableSum:
    """A function that is true where the score, the sum of one entry per table, is positive."""

    n: int
    b: int
    tables: Mapping[Feature, Reals]

    @property
    def entry_count(self) -> int:
        return sum(map(len, self.tables.values()))

    def compute_scores(self, points: Points) -> Reals:
        total = np.zeros(points.shape[1], np.float32)
        indices = iter_cell_indices(list(self.tables), points, self.b)
        for table, cell in zip(self.tables.values(), indices, strict=True):
            entries = table.astype(np.float32)
            if len(entries) == 2:  # Arithmetic is several times faster than a table lookup.
                total += cell * (entries[1] - entries[0]) + entries[0]
            else:
                total += entries.take(cell)
        return total

    def labels(self, points: Points) -> Labels:
        return self.compute_scores(points) > 0

    def compute_residuals(self, examples: Examples) -> Reals:
        """Return the label sign of each of `examples` times its logistic boosting weight."""
        return grid.to_signs(examples.labels) - np.tanh(self.compute_scores(examples.points) / 2)

    def round_weights(self, scale: float) -> Hypothesis:
        """Multiply the weights by `scale` and round them to integers. For b = 2, return a `Top`."""
        if self.b > 2:
            tables = {feature: np.rint(scale * table) for feature, table in self.tables.items()}
            return TableSum(self.n, self.b, {f: t for f, t in tables.items() if t.any()})
        weights: Counter[int] = Counter()
        for feature, table in self.tables.items():
            if isinstance(feature, Character):
                masks = [from_bits(feature.frequency)]
            else:
                masks = [1 << variable for variable in feature.variables]
            for subset, coefficient in enumerate(spectrum(table)):
                weights[sum(masks[axis] for axis in iter_set_bits(subset))] += scale * coefficient
        parities = (WeightedParity(round(weight), mask) for mask, weight in sorted(weights.items()))
        return Top(self.n, tuple(parity for parity in parities if parity.weight))

    @property
    def variables(self) -> int:
        return to_mask(i for feature in self.tables for i in feature.variables)

    def formula(self, name: Callable[[int], str] = format_variable) -> str:
        lookups = (
            f"[{' '.join(str(int(entry)) for entry in table)}]({feature.format_index(name)})"
            for feature, table in self.tables.items()
        )
        return f"{' + '.join(lookups) or 0} > 0"


type Hypothesis = Top | TableSum
