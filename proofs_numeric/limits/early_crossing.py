"""Bentov 6: a lower tail bound for the lazy walk's hitting time of the antipodal point."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from math import comb

from rwverify.claims import assumed
from rwverify.engines.rules import Statement, numeric_claim
from rwverify.probability.hitting import list_distance_transitions
from rwverify.probability.mixing import point_probabilities
from rwverify.verdicts import Verdict
from rwverify.walks import Walk

from . import hitting
from .recurrences import Citation, Fact, Induction, Model, declare_recurrence

_SOURCE = "Bentov 6"

# p0 to p3 are the probabilities of a given point at distances d - 1 to d + 2 from the start.
# Where such a distance does not exist, its weight is 0 and its value is arbitrary.
monotonicity_step = numeric_claim(
    "limits.nearer-is-likelier",
    _SOURCE,
    "p1*stay + d*p0*flip + (k - d)*p2*flip >= p2*stay + (d + 1)*p1*flip + (k - d - 1)*p3*flip",
    where={"stay": "1/2", "flip": "1/(2*k)"},
    given=["0 <= d < k", "p0 >= p1 >= p2 >= p3"],
    integers="d k",
    neighbour="d*p0 + (k - d)*p2 >= (d + 1)*p1 + (k - d - 1)*p3",
)

union_bound = assumed(
    "limits.union-bound",
    _SOURCE,
    "The probability that one of several events occurs is at most the sum of their probabilities",
    citation="Boole's inequality",
)

_START = Fact("p(0, 0) == 1")
_INITIAL_ZERO = Fact("p(0, d) == 0", "1 <= d <= k")
_LAST_STEP = Fact(
    "p(t, d) == p(t - 1, d)/2 + d*p(t - 1, Max(d - 1, 0))*(1/(2*k))"
    " + (k - d)*p(t - 1, Min(d + 1, k))*(1/(2*k))",
    "t >= 1 and 0 <= d <= k and k >= 1",
)
_CENTRE = Fact("ball(t, 0) == p(t, 0) and ball(t, k) == 1", "t >= 0")
_SPHERES = Fact("ball(t, d) == ball(t, d - 1) + binomial(k, d)*p(t, d)", "t >= 0 and 1 <= d <= k")
_INITIAL_CROSSING = Fact("crossed(0) == 0")
_UNION = Fact("crossed(t) <= crossed(t - 1) + p(t, k)", "t >= 1")
_NOTATION = (
    "After t lazy steps, p(t, d) is the probability of a given point at distance d from the start, "
    "and ball(t, d) that of any point within distance d."
)


def _build_model(k: int, steps: int) -> Model:
    distributions = [point_probabilities(Walk.LAZY, k, t) for t in range(steps + 1)]

    @cache
    def compute_hit_probability(t: int, distance: int) -> Fraction:
        if not t or not distance:
            return Fraction(not distance)
        transitions = list_distance_transitions(Walk.LAZY, k, distance)
        return sum((p * compute_hit_probability(t - 1, d) for d, p in transitions), Fraction())

    return {
        "k": k,
        "n": k // 9,
        "d": range(k + 1),
        "t": range(steps + 1),
        "p": lambda t, d: distributions[t][d],
        "ball": lambda t, d: sum(comb(k, j) * distributions[t][j] for j in range(d + 1)),
        "crossed": lambda t: compute_hit_probability(t, k),
    }


def _iter_models() -> Iterator[Model]:
    return (_build_model(k, steps) for k, steps in ((1, 4), (2, 8), (9, 32)))


_PREVIOUS_PROBABILITIES = {
    "p0": "p(t - 1, Max(d - 1, 0))",
    "p1": "p(t - 1, d)",
    "p2": "p(t - 1, d + 1)",
    "p3": "p(t - 1, Min(d + 2, k))",
}
_MONOTONICITY = Fact(
    "p(t, d) >= p(t, d + 1)",
    "t >= 0 and 0 <= d < k",
    derived_from=[
        *(_START(), _INITIAL_ZERO(), _INITIAL_ZERO(d="d + 1"), _LAST_STEP(), _LAST_STEP(d="d + 1")),
        Citation(monotonicity_step)(**_PREVIOUS_PROBABILITIES),
    ],
    induction=Induction("t", "0", substitutions=[{"d": "d - 1"}, {"d": "d + 1"}]),
)
_ANTIPODE_MINIMUM = Fact(
    "p(t, d) >= p(t, k)",
    "t >= 0 and 0 <= d <= k",
    derived_from=[_MONOTONICITY()],
    induction=Induction("d", "k", descending=True),
)
_format_ball_size = "Sum(binomial(k, j), (j, 0, {}))".format
_BALL_SIZES = Statement(
    f"{_format_ball_size(0)} == 1 and {_format_ball_size('d')} == {_format_ball_size('d - 1')}"
    " + binomial(k, d) and binomial(k, d) >= 0",
    given="0 <= d <= k",
    integers="d k",
)
_BALLS = Fact(
    f"{_format_ball_size('d')}*p(t, k) <= ball(t, d)",
    "t >= 0 and 0 <= d <= k",
    derived_from=[_CENTRE(), _SPHERES(), _ANTIPODE_MINIMUM(), Citation(_BALL_SIZES)()],
    induction=Induction("d", "0"),
)
_ANTIPODE_BOUND = Fact(
    "2**k*p(t, k) <= 1",
    "t >= 0 and k >= 1",
    derived_from=[_BALLS(d="k"), _CENTRE(), Citation(hitting.subset_count)()],
)

antipode_bound = declare_recurrence(
    "limits.least-likely",
    _SOURCE,
    f"At every time, the antipodal point has at most the mean probability. {_NOTATION}",
    _ANTIPODE_BOUND,
    control="2**k*p(t, k) < 1",
    models=_iter_models,
)

# One step cannot reach the antipodal point, so the union bound has t - 1 terms.
_CROSSING_BOUND = Fact(
    "2**k*crossed(t) <= t - 1",
    "t >= 1 and k >= 2",
    derived_from=[
        *(_INITIAL_CROSSING(), _UNION(), _ANTIPODE_BOUND()),
        *(_LAST_STEP(d="k"), _INITIAL_ZERO(d="k"), _INITIAL_ZERO(d="k - 1")),
        Citation(Statement("2**k > 0", integers="k"))(),
    ],
    induction=Induction("t", "1"),
)
_IN_TERMS_OF_N = Statement(
    "P < 1/2**(4*n)", given=["n >= 1", "2**(9*n)*P <= 2**(5*n) - 1"], integers="n"
)

z_tail = declare_recurrence(
    "limits.z-tail",
    _SOURCE,
    f"Pr(Z <= 2^(5n)) < 2^(-4n). {_NOTATION} Pr(Z <= t) is crossed(t).",
    Fact(
        "crossed(t) < 1/2**(4*n)",
        "k == 9*n and n >= 1 and 1 <= t <= 2**(5*n)",
        derived_from=[_CROSSING_BOUND(), Citation(_IN_TERMS_OF_N)(P="crossed(t)")],
    ),
    control="crossed(t) < 1/2**(8*n)",
    models=_iter_models,
    depends_on=[antipode_bound.id, union_bound.id],
    recorded=Verdict.CONDITIONAL,
)
