"""Vectorized evaluation of Boolean formulas on batches of points."""

from collections import defaultdict

import numpy as np

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.expression import Expression
from rwverify.grid import Indices, Labels, Points
from rwverify.points import iter_set_bits

_CACHE_BLOCK_BYTES = 1 << 17


class BatchedFormula:
    """`formula` as a `GridFunction`, evaluated on 8 points per byte."""

    b = 2

    def __init__(self, formula: Dnf | Expression) -> None:
        self.n, self._formula = formula.n, formula
        self._term_groups = _group_terms(formula) if isinstance(formula, Dnf) else []

    def labels(self, points: Points) -> Labels:
        packed = np.packbits(points, axis=1)
        if isinstance(self._formula, Dnf):
            result = self._evaluate_terms(packed)
        else:
            zeros = np.zeros(packed.shape[1], np.uint8)
            result = self._formula.evaluate_bitwise(packed.__getitem__, zeros)
        return np.unpackbits(result, count=points.shape[1]).astype(bool)

    def _evaluate_terms(self, packed: Points) -> Points:
        """Evaluate terms of equal width together, to minimize numpy calls."""
        literals, byte_count = np.concatenate([packed, ~packed]), packed.shape[1]
        result = np.zeros(byte_count, np.uint8)
        chunk_size = 1 + _CACHE_BLOCK_BYTES // (byte_count + 1)
        for group in self._term_groups:
            for start in range(0, len(group), chunk_size):
                terms = group[start : start + chunk_size]
                satisfied = np.full((len(terms), byte_count), 0xFF, np.uint8)
                for column in terms.T:
                    satisfied &= literals[column]
                result |= np.bitwise_or.reduce(satisfied)
        return result


def _group_terms(dnf: Dnf) -> list[Indices]:
    """Return one array per term width, with a row of literals per term. Literal n + i is ~i."""
    by_width = defaultdict(list)
    for ones, zeros in dnf.terms:
        literals = [*iter_set_bits(ones), *(dnf.n + i for i in iter_set_bits(zeros))]
        by_width[len(literals)].append(literals)
    return [np.array(terms, np.intp) for terms in by_width.values()]
