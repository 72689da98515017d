"""Chapter 6: the formulas g and R3, which replace each variable by a block of k copies."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from rwverify.claims import claim
from rwverify.concepts.dnf import Dnf
from rwverify.points import from_text, iter_set_bits, to_text
from rwverify.reductions.blocks import blocked, read_three
from rwverify.verdicts import Verdict

from ..support.concept_classes import iter_small_formulas
from ..support.decorators import Faults, add_negative_control, exhaust_cases

type _Construction = Callable[[Dnf, int], Dnf]

_SIZES = ((1, 1), (1, 2), (1, 3), (1, 6), (2, 1), (2, 2), (2, 3), (2, 4), (3, 2))
_SCOPE = "every DNF of at most min(k, 3) terms, at (n, k) up to (1, 6), (2, 4) and (3, 2)"


def _iter_cases() -> Iterator[tuple[Dnf, int]]:
    return ((f, k) for n, k in _SIZES for f in iter_small_formulas(n, max_terms=min(k, 3)))


@exhaust_cases(_SCOPE)
def _check_equivalence(construct: _Construction, count_added: Callable[[int, int], int]) -> Faults:
    """Check the values of `construct(f, k)`, and that it adds `count_added(n, k)` terms to f."""
    for f, k in _iter_cases():
        g, case = construct(f, k), {"f": str(f), "k": k}
        block_constant = {
            from_text("".join(bit * k for bit in to_text(x, f.n))): f(x) for x in range(1 << f.n)
        }
        for point in range(1 << f.n * k):
            if g(point) != block_constant.get(point, True):
                yield case | {"point": to_text(point, g.n), "value": int(g(point))}
        has_size = g.n == f.n * k and len(g.terms) == len(f.terms) + count_added(f.n, k)
        yield None if has_size else case | {"variables": g.n, "terms": len(g.terms)}


def _drop_last_term(construct: _Construction) -> _Construction:
    return lambda f, k: replace(g := construct(f, k), terms=g.terms[:-1])


G_EQUIVALENCE = claim(
    "limits.g-equivalent",
    "Bentov 6",
    "g is f on block-constant points and 1 elsewhere, and has k(k-1)n more terms than f.",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: _check_equivalence(_drop_last_term(blocked), lambda n, k: k * (k - 1) * n),
)(lambda: _check_equivalence(blocked, lambda n, k: k * (k - 1) * n))

R3_EQUIVALENCE = claim(
    "limits.r3-equivalent",
    "Bentov 6.1",
    "If f has at most k terms, R3(f, k) is f on block-constant points and 1 elsewhere, and has kn "
    "more terms than f.",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: _check_equivalence(_drop_last_term(read_three), lambda n, k: k * n - 1),
)(lambda: _check_equivalence(read_three, lambda n, k: k * n))


@add_negative_control(max_reads=2)
@claim(
    "limits.r3-read-3",
    "Bentov 6.1",
    "R3(f, k) contains each variable at most three times.",
    recorded=Verdict.BOUNDED,
)
@exhaust_cases(_SCOPE)
def check_r3_read_3(*, max_reads: int = 3) -> Faults:
    for f, k in _iter_cases():
        g = read_three(f, k)
        reads = Counter(i for term in g.terms for mask in term for i in iter_set_bits(mask))
        yield {"f": str(f), "k": k, "R3": str(g)} if max(reads.values()) > max_reads else None
