"""Bentov 6: the bounds that the proof needs for all large n, each from its minimum valid n."""

from collections.abc import Sequence
from dataclasses import replace

from rwverify.claims import Finding, Flaw, claim
from rwverify.engines.rules import Statement, induction, lemma, numeric_claim, use
from rwverify.engines.rules.statement import Step, Values
from rwverify.verdicts import Outcome, Verdict
lazy from rwverify.engines.rules.decision import decide_statement, refute_statement

from ..coupon import collector
from ..markov import inequalities
from .recurrences import Citation, Fact, Induction, Model, declare_recurrence

_SOURCE = "Bentov 6"


def refute_for_large_n(
    printed: Statement, witness: Values, *, opposite: Statement, steps: Sequence[Step] = ()
) -> Outcome:
    """Refute `printed` at `witness` and prove `opposite` for all large n: one n is not enough."""
    proof = decide_statement(opposite, steps=steps)
    if proof.verdict is not Verdict.PROVED:
        return Outcome(Verdict.UNKNOWN, f"the opposite is not proved: {proof.scope}")
    refutation = refute_statement(printed, witness)
    scope = f"{refutation.scope}, and whenever {opposite.given}"
    return replace(refutation, scope=scope, steps=(f"The opposite holds: {opposite}", *proof.steps))


def _build_statement(min_n: int, conclusion: str, **where: str) -> Statement:
    return Statement(conclusion, where=where, given=f"n >= {min_n}", integers="m n")


_COUPON_BOUND = "9*n**2*log(9*n**2) < 2**n"

coupon_bound = numeric_claim(
    "limits.coupon-small",
    _SOURCE,
    _build_statement(14, _COUPON_BOUND),
    steps=[induction("n", 14)],
    neighbour=_build_statement(13, _COUPON_BOUND),
    counterexample={"n": 13},
)

# Y is the time to select each of the variables outside one block.
_COUPONS = {"m": "9*n*(n - 1)", "EY": "m*harmonic(m)"}
_HARMONIC = Statement("harmonic(m) >= log(m + 1) + 1/2", given="m >= 6", integers="m")


@claim(
    "limits.coupon-mean",
    _SOURCE,
    "For all large n, E[Y] = m H_m < 9n^2 log(9n^2), where m = 9n(n - 1)",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.SLIP,
        "The bound omits the 1 of H_m <= 1 + log m. It holds only up to n = 16. With the 1 "
        "restored, E[Y] is still below 2^n for n >= 14, which is all that the proof needs.",
    ),
)
def check_coupon_mean() -> Outcome:
    return refute_for_large_n(
        _build_statement(1, "EY < 9*n**2*log(9*n**2)", **_COUPONS),
        {"n": 17},
        opposite=_build_statement(20, "EY > 9*n**2*log(9*n**2)", **_COUPONS),
        steps=[
            lemma(_HARMONIC, m="m", steps=[induction("m", 6)]),
            lemma(_build_statement(20, "log(9*n**2) < (n - 3)/2")),
            lemma(_build_statement(2, "log(9*n*(n - 1) + 1) >= log(9*n**2) - 1/(n - 1)")),
        ],
    )


_REPAIRED_MEAN = "EY < 9*n**2*(1 + log(9*n**2)) < 2**n"
_PRODUCT_BOUND = Statement("m*h < s*(1 + t)", given=["0 < m < s", "0 <= h < 1 + t"])

repaired_coupon_mean = numeric_claim(
    "limits.coupon-mean.repaired",
    _SOURCE,
    _build_statement(14, _REPAIRED_MEAN, **_COUPONS),
    steps=[
        use(collector.weak_bound, n="m"),
        lemma(_build_statement(2, "log(9*n*(n - 1)) < log(9*n**2)")),
        lemma(_build_statement(14, "9*n**2*(1 + log(9*n**2)) < 2**n"), steps=[induction("n", 14)]),
        lemma(_PRODUCT_BOUND, m="m", h="harmonic(m)", s="9*n**2", t="log(9*n**2)"),
    ],
    neighbour=_build_statement(13, _REPAIRED_MEAN, **_COUPONS),
    counterexample={"n": 13},
    repairs=check_coupon_mean.id,
)


def _build_model(n: int) -> Model:
    """Return the moments, from the derivatives of g(z) = (n - (n - 1) z)^(-r) at z = 1."""
    return {
        "n": n,
        "r": range(9),
        "mean": lambda r: r * (n - 1),
        "square": lambda r: r * (r + 1) * (n - 1) ** 2 + r * (n - 1),
    }


# After the first trial r - 1 or r successes remain, which gives a recurrence for the moments.
_BASE_CASE = Fact("mean(0) == square(0) == 0")
_FIRST_TRIAL = Fact(
    "n*mean(r) == mean(r - 1) + (n - 1)*(mean(r) + 1) and "
    "n*square(r) == square(r - 1) + (n - 1)*(square(r) + 2*mean(r) + 1)",
    "r >= 1 and n >= 1",
)
_MOMENT_STEP = Statement(
    "M == r*(n - 1) and S - M**2 == r*(n - 1)*n",
    given=[
        *("m == (r - 1)*(n - 1)", "s - m**2 == (r - 1)*(n - 1)*n"),
        *("n*M == m + (n - 1)*(M + 1)", "n*S == s + (n - 1)*(S + 2*M + 1)"),
    ],
    integers="n r",
)
_MOMENTS = {"m": "mean(r - 1)", "s": "square(r - 1)", "M": "mean(r)", "S": "square(r)"}

negative_binomial_moments = declare_recurrence(
    "limits.negative-binomial",
    _SOURCE,
    "With success probability 1/n, the failures before success number r, such as 2^(5n), have "
    "mean r(n - 1) and variance r(n - 1)n.",
    Fact(
        "mean(r) == r*(n - 1) and square(r) - mean(r)**2 == r*(n - 1)*n",
        "r >= 0 and n >= 1",
        derived_from=[_BASE_CASE(), _FIRST_TRIAL(), Citation(_MOMENT_STEP)(**_MOMENTS)],
        induction=Induction("r", "0"),
    ),
    control="mean(r) == r*n",
    models=lambda: map(_build_model, range(1, 6)),
)

_CHEBYSHEV = Statement(
    "Pr(X <= r) < 1/2**(4*n)",
    where={"r": "2**(5*n)"},
    given=["n >= 3", "E(X) == r*(n - 1)", "Var(X) == r*(n - 1)*n"],
    integers="n",
    random="X",
)
_LOWER_TAIL = Statement("Pr(X <= b) <= Pr(Abs(X - E(X)) >= a)", given="b <= E(X) - a", random="X")

chebyshev_bound = numeric_claim(
    "limits.chebyshev",
    _SOURCE,
    _CHEBYSHEV,
    steps=[
        lemma(_build_statement(3, "4*n < (n - 1)*2**n")),
        lemma(_LOWER_TAIL, a="r*(n - 1)/2", b="r"),
        use(inequalities.chebyshev_inequality, a="r*(n - 1)/2"),
    ],
    depends_on=[negative_binomial_moments.id],
    example={"n": 3, "X": [2**16 + 512 * sign for sign in (-1, -1, -1, 0, 0, 1, 1, 1)]},
    neighbour=_CHEBYSHEV.with_changes(given=["n >= 2", *_CHEBYSHEV.given[1:]]),
    counterexample={"n": 2, "X": [960, 1024, 1024, 1088]},
)

_CUBE = "(1 - 1/2**(4*n))**3 > 1 - 4/2**(4*n) > 1 - 1/2**(3*n)"

cube_bound = numeric_claim(
    "limits.cube",
    _SOURCE,
    _build_statement(3, _CUBE),
    neighbour=_build_statement(2, _CUBE),
    counterexample={"n": 2},
)
