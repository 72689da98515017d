"""Parser for DIMACS DNF: `p dnf VARIABLES TERMS`, then terms as signed integers that end in 0."""

import re
from collections.abc import Iterator

from rwverify.concepts.dnf import Dnf, Term
from rwverify.errors import InputError
from rwverify.formats.parsing import Line, iter_lines, quote
from rwverify.formats.target import MAX_TERMS, MAX_VARIABLES, Target, build_default_names

_HEADER_SYNTAX = "'p dnf VARIABLES TERMS'"
_LITERAL = re.compile("[-+]?[0-9]{1,18}")


def parse_dimacs(text: str, file: str) -> Target:
    lines = (line for line in iter_lines(text, file) if line.text[0] not in "cC")
    if (header := next(lines, None)) is None:
        raise InputError(f"{file} has no header: begin it with {_HEADER_SYNTAX}")
    match header.text.lower().split():
        # Some DNF counters keep the header of DIMACS CNF; the .dnf suffix takes precedence.
        case ["p", "dnf" | "cnf", variable_field, term_field]:
            n = header.parse_count(variable_field, "variables", minimum=1, maximum=MAX_VARIABLES)
            count = header.parse_count(term_field, "terms", minimum=0, maximum=MAX_TERMS)
        case _:
            raise header.build_error(f"expected {_HEADER_SYNTAX}, not {quote(header.text)}")
    terms: list[Term] = []
    for line, term in _iter_terms(lines, n):
        if len(terms) == count:
            raise line.build_error(f"more terms than the {count:,} that the header declares")
        terms.append(term)
    if len(terms) < count:
        raise header.build_error(f"the header declares {count:,} terms, but {len(terms):,} follow")
    return Target(Dnf(n, tuple(terms)), build_default_names(n))


def _iter_terms(lines: Iterator[Line], n: int) -> Iterator[tuple[Line, Term]]:
    positive = negative = 0
    for line in lines:
        words = line.text.split()
        if words[0].lower() == "w":
            raise line.build_error(
                "weights change the distribution of points, but random walks are unweighted: "
                "delete the w lines to learn the formula itself"
            )
        for word in words:
            if not _LITERAL.fullmatch(word) or abs(literal := int(word)) > n:
                raise line.build_error(f"{quote(word)} is not a literal from -{n} to {n}")
            if literal > 0:
                positive |= 1 << literal - 1
            elif literal < 0:
                negative |= 1 << -literal - 1
            else:
                yield line, Term(positive, negative)
                positive = negative = 0
    if positive or negative:
        raise line.build_error("the last term does not end in 0")
