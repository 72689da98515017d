"""Bentov 4.3: Definition 2 and Lemma 2, on total variation distance and the mixing time."""

from collections.abc import Callable, Iterator
from fractions import Fraction

lazy from flint import arb

from rwverify.claims import Finding, Flaw, claim
from rwverify.engines.rules import Statement, induction, lemma, numeric_claim
from rwverify.engines.rules.statement import Values
from rwverify.points import to_text
from rwverify.probability.mixing import distances_from_uniform, point_probabilities
from rwverify.probability.numbers import is_less, to_interval
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust
from rwverify.walks import Walk

SIZES = (*range(1, 33), 64, 128)
MIN_EPSILON = Fraction(1, 10_000)

_format_sum = "Sum({}, (i, 1, m))".format
_EVENT = "ForAll(a(i) == 0 or a(i) == 1, i)"
_EXCESS = f"({_format_sum('p(i)')} - {_format_sum('q(i)')})"
_MAX_DIFFERENCE = Statement(
    "Abs(gap) <= best == L/2",
    where={
        "gap": _format_sum("a(i)*(p(i) - q(i))"),
        "best": _format_sum("Indicator(p(i) > q(i))*(p(i) - q(i))"),
        "L": _format_sum("Abs(p(i) - q(i))"),
    },
    given=["m >= 1", f"{_format_sum('p(i)')} == {_format_sum('q(i)')} == 1", _EVENT],
    integers="m",
    sequences="a p q",
    gloss="The maximum difference between two distributions p and q on an event is half their L1 "
    "distance L. There are m points, and a is the indicator of any event.",
)
_PARTIAL_SUMS = _MAX_DIFFERENCE.with_changes(
    f"2*best == L + {_EXCESS} and {_EXCESS} - L <= 2*gap <= 2*best", given=["m >= 0", _EVENT]
)
_TWO_POINTS: Values = {"m": 2, "p": [1, 0], "q": ["1/2"], "a": [1, 0]}

tv_identity = numeric_claim(
    "mixing.tv-identity",
    "Bentov Definition 2",
    _MAX_DIFFERENCE,
    steps=[lemma(_PARTIAL_SUMS, steps=[induction("m", 0)])],
    example=_TWO_POINTS,
    neighbour="Abs(gap) <= L/3",
    counterexample=_TWO_POINTS,
)


def compute_step_bound(n: int, epsilon: Fraction) -> arb:
    """Return the step count m of Lemma 2."""
    return (n / to_interval(2 * epsilon**2).log1p()).log() * (n + 1) / 4


def check_mixing_time(walk: Walk) -> Outcome:
    """Check that t < m(distance after t steps), which suffices as m decreases in epsilon."""

    def iter_witnesses() -> Iterator[Witness | None]:
        for n in SIZES:
            for t, distance in enumerate(distances_from_uniform(walk, n)):
                # No step increases the distance, so this also covers every later t.
                if distance <= MIN_EPSILON:
                    break
                is_bounded = is_less(to_interval(t), compute_step_bound(n, distance))
                yield None if is_bounded else {"n": n, "steps": t, "distance": str(distance)}

    sizes = f"n <= {SIZES[-3]}, n = {SIZES[-2]} and {SIZES[-1]}"
    scope = f"the {walk} walk's exact distribution, for {sizes}, every epsilon >= {MIN_EPSILON}"
    return exhaust(iter_witnesses(), scope=scope)


mixing_bound = claim(
    "mixing.bound",
    "Bentov Lemma 2",
    "After at least (n+1)/4 log(n/log(2 eps^2+1)) steps the uniform walk is eps-close to uniform",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: check_mixing_time(Walk.LAZY),
)(lambda: check_mixing_time(Walk.UNIFORM))


def check_full_support(get_gap: Callable[[int, int], int], *, scope: str) -> Outcome:
    """Check that every point has positive probability `get_gap(n, ceil(m))` steps after another."""

    def find_witness(n: int, epsilon: Fraction) -> Witness | None:
        m = int(float(compute_step_bound(n, epsilon).upper().ceil()))
        steps = get_gap(n, max(m, 1))
        distribution = point_probabilities(Walk.UNIFORM, n, steps)
        if all(distribution):
            return None
        history = [to_text(0, n), to_text((1 << distribution.index(Fraction(0))) - 1, n)]
        return {"n": n, "epsilon": str(epsilon), "gap": steps, "impossible history": history}

    witnesses = (find_witness(n, Fraction(k, 10)) for n in range(1, 13) for k in range(1, 10))
    return exhaust(witnesses, scope=f"{scope}, for n <= 12 and epsilon = 1/10, ..., 9/10")


histories = claim(
    "mixing.histories",
    "Bentov Definition 2",
    "For the walk sampled as in Lemma 2, the next sample's distribution is defined after every "
    "history",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.SIDE_CONDITION,
        "Lemma 2 allows gaps below n, after which some histories have probability 0 and cannot "
        "be conditioned on. The definition should range over the histories that can occur.",
    ),
)(lambda: check_full_support(lambda _, m: m, scope="gaps of ceil(m) steps"))

repaired_histories = claim(
    "mixing.histories.repaired",
    "Bentov Definition 2",
    "With gaps of at least n steps, every history from the first sample has positive probability",
    recorded=Verdict.BOUNDED,
    repairs="mixing.histories",
    neighbour=lambda: check_full_support(lambda n, m: max(n - 1, m), scope="gaps of n - 1"),
)(lambda: check_full_support(max, scope="gaps of max(n, ceil(m)) steps"))
