"""Bentov 6: the expected time to cross the k-cube, from the walk's first-step equations."""

from collections.abc import Iterator

from rwverify.engines.rules import Statement, induction, lemma, numeric_claim, use
from rwverify.probability.hitting import hitting_times
from rwverify.walks import Walk

from .recurrences import Citation, Fact, Induction, Model, declare_recurrence

_SOURCE = "Bentov 6"
_PASCAL = Statement(
    "Sum(binomial(k + 1, j), (j, 0, m + 1))"
    " == Sum(binomial(k, j), (j, 0, m + 1)) + Sum(binomial(k, j), (j, 0, m))",
    given="0 <= m < k",
    integers="k m",
)

subset_count = numeric_claim(
    "limits.subsets",
    _SOURCE,
    "Sum(binomial(k, j), (j, 0, k)) == 2**k",
    given="k >= 1",
    integers="k",
    steps=[induction("k", 1), lemma(_PASCAL, m="k - 1", steps=[induction("m", 0)])],
    neighbour="Sum(binomial(k, j), (j, 1, k)) == 2**k",
)


def format_increment(d: str) -> str:
    """Return the formula that `hitting_times` uses for hit(d + 1) - hit(d)."""
    return f"(2**k - Sum(binomial(k, j), (j, 0, {d})))/binomial(k - 1, {d})"


# The simple walk's expected times to reach a point from distances i - 1, i and i + 1.
_FIRST_STEP = "here == 1 + i/k*nearer + (k - i)/k*further"

# The base case and the step of a descending induction from i = k.
increment_base = numeric_claim(
    "limits.hitting-base",
    _SOURCE,
    f"here - nearer == {format_increment('k - 1')} > 0",
    where={"i": "k"},
    given=["k >= 1", _FIRST_STEP],
    integers="k",
    steps=[use(subset_count)],
    neighbour="here - nearer == 2",
)

_NEXT_INCREMENT = f"further - here == {format_increment('i')}"
_EXAMPLE = {"k": 2, "i": 1, "nearer": 0, "here": 3, "further": 4}

increment_step = numeric_claim(
    "limits.hitting-step",
    _SOURCE,
    f"here - nearer == {format_increment('i - 1')} and here > nearer",
    given=["1 <= i < k", _FIRST_STEP, _NEXT_INCREMENT, "further > here"],
    integers="i k",
    example=_EXAMPLE,
    neighbour="here - nearer == 2**k",
    counterexample=_EXAMPLE,
)

_SIMPLE_BOUNDARY = Fact("hit(0) == 0")
_SIMPLE_STEP = Fact("hit(d) == 1 + d/k*hit(d - 1) + (k - d)/k*hit(d + 1)", "1 <= d <= k")
_LAZY_BOUNDARY = Fact("lazy(0) == 0")
_LAZY_STEP = Fact(
    "lazy(d) == 1 + lazy(d)/2 + d/(2*k)*lazy(d - 1) + (k - d)/(2*k)*lazy(d + 1)", "1 <= d <= k"
)


def _iter_models() -> Iterator[Model]:
    for k in (*range(1, 10), 18):
        # The distance k + 1 does not occur. It has weight 0, so its value is arbitrary.
        hit, lazy = ([*hitting_times(walk, k), 0] for walk in (Walk.SIMPLE, Walk.LAZY))
        times = {"hit": hit.__getitem__, "lazy": lazy.__getitem__}
        yield {"k": k, "n": k // 9, "d": range(k + 1), **times}


_ADJACENT_TIMES = {"nearer": "hit(d - 1)", "here": "hit(d)", "further": "hit(d + 1)"}
_INCREMENTS = Fact(
    f"hit(d) - hit(d - 1) == {format_increment('d - 1')} > 0",
    "1 <= d <= k",
    derived_from=[
        _SIMPLE_STEP(),
        Citation(increment_base)(**_ADJACENT_TIMES),
        Citation(increment_step)(i="d", **_ADJACENT_TIMES),
    ],
    induction=Induction("d", "k", descending=True),
)
_FIRST_INCREMENT = Citation(
    Statement(f"{format_increment('0')} == 2**k - 1", given="k >= 1", integers="k")
)
_HITTING_TIMES = Fact(
    "hit(1) == 2**k - 1 and hit(d) > hit(d - 1)",
    "1 <= d <= k",
    derived_from=[_SIMPLE_BOUNDARY(), _INCREMENTS(), _INCREMENTS(d="1"), _FIRST_INCREMENT()],
)

hitting_time = declare_recurrence(
    "limits.hitting-time",
    _SOURCE,
    "hit_k(1) = 2^k - 1, and hit_k(i) increases in i.",
    _HITTING_TIMES,
    control="hit(1) == 2**k",
    models=_iter_models,
)

_DOUBLING_STEP = Statement(
    "b - a == 2*(here - nearer)",
    given=[
        *("1 <= i <= k", _FIRST_STEP, "b == 1 + b/2 + i/(2*k)*a + (k - i)/(2*k)*c"),
        "(k - i)*(c - b - 2*(further - here)) == 0",
    ],
    integers="i k",
)
_STEP_TERMS = {"a": "lazy(d - 1)", "b": "lazy(d)", "c": "lazy(d + 1)", **_ADJACENT_TIMES}
_LAZY_INCREMENTS = Fact(
    "lazy(d) - lazy(d - 1) == 2*(hit(d) - hit(d - 1))",
    "1 <= d <= k",
    derived_from=[_SIMPLE_STEP(), _LAZY_STEP(), Citation(_DOUBLING_STEP)(i="d", **_STEP_TERMS)],
    induction=Induction("d", "k", descending=True),
)
_LAZY_TIMES = Fact(
    "lazy(d) == 2*hit(d) >= 2*(2**k - 1)",
    "1 <= d <= k",
    derived_from=[_SIMPLE_BOUNDARY(), _LAZY_BOUNDARY(), _LAZY_INCREMENTS(), _HITTING_TIMES()],
    induction=Induction("d", "1"),
)
_POWER_BOUND = Citation(Statement("2**k > 2", given="k >= 2", integers="k"))
_CROSSING_TIME = Fact(
    "lazy(k) == 2*hit(k) > 2**k",
    "k == 9*n and n >= 1",
    derived_from=[_LAZY_TIMES(d="k"), _POWER_BOUND()],
)

z_mean = declare_recurrence(
    "limits.z-mean",
    _SOURCE,
    "The lazy walk's time Z to cross the cube has E[Z] = 2 hit_k(k) > 2^k at k = 9n.",
    _CROSSING_TIME,
    control="lazy(k) > 4*2**k",
    models=_iter_models,
    depends_on=[hitting_time.id],
)
