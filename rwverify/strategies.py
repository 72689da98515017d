"""Hypothesis strategies for targets and walks.

Targets shrink towards fewer variables, fewer relevant variables and no negations. Walks shrink
towards shorter walks from the all-zero point.
"""

from itertools import accumulate, chain, islice
from operator import xor

from hypothesis import strategies as st

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.junta import Junta
from rwverify.concepts.read_once import apply_negations
from rwverify.errors import InputError
from rwverify.points import iter_set_bits


def points(n: int) -> st.SearchStrategy[int]:
    """Generate points of the `n`-dimensional cube, as bitmasks."""
    # `st.integers` is biased towards small values, whose high bits are all 0.
    raw = st.binary(min_size=(n + 7) // 8, max_size=(n + 7) // 8)
    return raw.map(lambda data: int.from_bytes(data, "little") % (1 << n))


@st.composite
def walks(draw: st.DrawFn, n: int, *, max_steps: int = 200) -> list[int]:
    """Generate walks of at most `max_steps` steps, each of which flips at most one bit."""
    step = st.sampled_from([0, *(1 << i for i in range(n))])
    # A single `st.lists` averages 5 elements, too few trials to exercise a learner.
    chunks = draw(st.lists(st.lists(step, min_size=1), max_size=max_steps))
    steps = islice(chain.from_iterable(chunks), max_steps)
    return list(accumulate(steps, xor, initial=draw(points(n))))


@st.composite
def monotone_read_once_dnfs(
    draw: st.DrawFn, *, min_n: int = 1, max_n: int = 8, max_width: int | None = None
) -> Dnf:
    """Generate read-once monotone DNFs with no empty term, including constant 0."""
    n = draw(_build_size_strategy(min_n, max_n))
    relevant_count = draw(st.integers(0, n) | st.just(n))
    unused = draw(st.permutations(range(n)))[:relevant_count]
    terms = []
    max_term_width = draw(st.integers(1, max_width or n))
    while unused:
        width = draw(st.integers(1, max_term_width))
        terms.append(unused[:width])
        unused = unused[width:]
    return Dnf.from_monotone_terms(n, terms)


@st.composite
def read_once_dnfs(
    draw: st.DrawFn, *, min_n: int = 1, max_n: int = 8, max_width: int | None = None
) -> Dnf:
    """Generate read-once DNFs with no empty term."""
    target = draw(monotone_read_once_dnfs(min_n=min_n, max_n=max_n, max_width=max_width))
    variables = iter_set_bits(target.variables)
    return apply_negations(target, sum(draw(st.booleans()) << i for i in variables))


@st.composite
def juntas(draw: st.DrawFn, *, min_n: int = 1, max_n: int = 8, max_k: int = 3) -> Junta:
    """Generate functions of at most `max_k` variables."""
    n = draw(_build_size_strategy(min_n, max_n))
    k = draw(st.integers(0, min(max_k, n)))
    variables = draw(st.lists(st.integers(0, n - 1), min_size=k, max_size=k, unique=True))
    return Junta(n, tuple(sorted(variables)), draw(points(1 << k)))


def _build_size_strategy(min_n: int, max_n: int) -> st.SearchStrategy[int]:
    if not 1 <= min_n <= max_n:
        raise InputError(f"min_n is {min_n} and max_n is {max_n}: use 1 <= min_n <= max_n")
    return st.integers(min_n, max_n)
