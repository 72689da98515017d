"""Compression of a long DNF on few variables, such as a list of minterms, to a truth table."""

from functools import lru_cache
from itertools import compress

import numpy as np

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.junta import Junta
from rwverify.grid import pack_bits
from rwverify.points import iter_set_bits

MIN_TERM_COUNT, MAX_VARIABLE_COUNT = 200, 22
_MAX_TABLE_WRITES = 1 << 28


def compress_dnf[Other](concept: Dnf | Other) -> Dnf | Other | Junta:
    """Return a long DNF as a `Junta` on its relevant variables if it fits, else `concept`."""
    is_long = isinstance(concept, Dnf) and len(concept.terms) >= MIN_TERM_COUNT
    return (is_long and _to_junta(concept)) or concept


@lru_cache(2)
def _to_junta(dnf: Dnf) -> Junta | None:
    variables = list(iter_set_bits(dnf.variables))
    if len(variables) > MAX_VARIABLE_COUNT:
        return None
    terms = [term for term in dnf.terms if not term.positive & term.negative]
    if sum(1 << len(variables) - term.variables.bit_count() for term in terms) > _MAX_TABLE_WRITES:
        return None
    table, bits = np.zeros((2,) * len(variables), np.bool_), [1 << each for each in variables]
    for ones, zeros in terms:
        table[tuple(1 if ones & bit else 0 if zeros & bit else slice(None) for bit in bits)] = True
    is_relevant = [(table.take(0, j) != table.take(1, j)).any() for j in range(table.ndim)]
    rows = np.ravel(table[tuple(slice(None) if each else 0 for each in is_relevant)], order="F")
    return Junta(dnf.n, tuple(compress(variables, is_relevant)), pack_bits(rows))
