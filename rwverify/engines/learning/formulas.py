"""Converts a hypothesis to a short DNF."""

from rwverify.concepts.concept import Concept
from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.junta import Junta

MAX_LITERAL_COUNT, MAX_COVER_TERM_COUNT = 1_000_000, 40_000


class _TooLongError(Exception):
    pass


def to_short_dnf(hypothesis: Concept | None) -> Dnf | None:
    """Return None if `hypothesis` has no DNF form, or only one that is too long to print."""
    formula = compute_cover(hypothesis) if isinstance(hypothesis, Junta) else hypothesis
    is_short = isinstance(formula, Dnf) and formula.literal_count <= MAX_LITERAL_COUNT
    return formula if is_short and isinstance(formula, Dnf) else None


def compute_cover(junta: Junta) -> Dnf | None:
    """Return an irredundant DNF of prime implicants, by the method of Minato and Morreale."""
    terms: list[Term] = []

    def cover_interval(lower: int, upper: int, size: int, ones: int, zeros: int) -> int:
        """Add terms that cover `lower` within `upper`, and return the rows that they cover."""
        if not lower:
            return 0
        if upper.bit_count() == 1 << size:
            terms.append(Term(ones, zeros))
            if len(terms) > MAX_COVER_TERM_COUNT:
                raise _TooLongError
            return upper
        half, bit = 1 << size - 1, 1 << junta.variables[size - 1]
        lower1, upper1 = lower >> half, upper >> half
        lower0, upper0 = lower ^ lower1 << half, upper ^ upper1 << half
        covered0 = cover_interval(lower0 & ~upper1, upper0, size - 1, ones, zeros | bit)
        covered1 = cover_interval(lower1 & ~upper0, upper1, size - 1, ones | bit, zeros)
        rest = lower0 & ~covered0 | lower1 & ~covered1
        both = cover_interval(rest, upper0 & upper1, size - 1, ones, zeros)
        return covered0 | both | (covered1 | both) << half

    try:
        cover_interval(junta.table, junta.table, len(junta.variables), 0, 0)
    except _TooLongError:
        return None
    return Dnf(junta.n, tuple(sorted(terms, key=lambda term: term.variables & -term.variables)))
