"""The product formulas of section 5.1.1, and the ratio below 3 that they give in one mode.

With k undiscovered terms, count the assignments to their variables: all of them, those that
satisfy none, and those that satisfy exactly one. A further term has one satisfying assignment and
w(k + 1) others, so the rules of sum and product give a recurrence for each count. The thesis
has w(i) = 2**b(i) - 1; the algebra holds for any positive weights.
"""

from typing import Any

from rwverify.claims import Finding, Flaw
from rwverify.engines.rules import Statement, induction, lemma, numeric_claim, refuted_claim, use
from rwverify.engines.rules.statement import Step, UseStep, Values

_SOURCE = "Bentov 5.1.1"
_format_all_but_j = "Product(w(i), (i, 1, j - 1))*Product(w(i), (i, j + 1, {}))".format


def _format_counts(k: str) -> tuple[str, str, str]:
    one = f"Sum({_format_all_but_j(k)}, (j, 1, {k}))"
    return f"Product(w(i) + 1, (i, 1, {k}))", f"Product(w(i), (i, 1, {k}))", one


_ALL, _NONE, _ONE = _format_counts("k")
_NEXT_ALL, _NEXT_NONE, _NEXT_ONE = _format_counts("k + 1")
_FIRST_ALL, _FIRST_NONE, _FIRST_ONE = _format_counts("1")
_POSITIVE = "ForAll(w(i) > 0, i)"
_RATIOS = {"alpha": f"({_ALL} - {_NONE})/{_ONE}", "beta": f"{_NONE}/{_ONE}"}


def _build_statement(conclusion: str, ranges: str = "k >= 1", **where: str) -> Statement:
    return Statement(
        conclusion, given=[ranges, _POSITIVE], where=where, integers="j k m", sequences="w"
    )


_RECIPROCAL_SUM, _RECIPROCAL_PRODUCT = "Sum(1/w(i), (i, 1, k))", "Product(1 + 1/w(i), (i, 1, k))"
_SPLIT = _build_statement(
    f"Product(w(i), (i, 1, j))*Product(w(i), (i, j + 1, k)) == {_NONE}", "0 <= j <= k"
)
_PARTIAL_SUMS = _build_statement(
    f"Sum({_format_all_but_j('k')}, (j, 1, m)) == {_NONE}*Sum(1/w(i), (i, 1, m))", "0 <= m <= k"
)
_FACTORED = _build_statement(f"{_ALL} == {_NONE}*{_RECIPROCAL_PRODUCT} and {_NONE} > 0")
_POSITIVE_SUM_LEMMA = lemma(_build_statement(f"{_RECIPROCAL_SUM} > 0"), steps=[induction("k", 1)])
_FACTORING_LEMMA = lemma(_FACTORED, steps=[induction("k", 1)])


def _build_partial_sum_lemma(*instances: dict[str, str]) -> UseStep:
    steps: list[Step] = [induction("m", 0), lemma(_SPLIT, j="m + 1", steps=[induction("k", "j")])]
    return lemma(_PARTIAL_SUMS, *instances, steps=steps)


beta_form = numeric_claim(
    "rom-dnf.beta-form",
    _SOURCE,
    _build_statement(
        f"beta == 1/{_RECIPROCAL_SUM} and alpha == beta*({_RECIPROCAL_PRODUCT} - 1)", **_RATIOS
    ),
    steps=[_POSITIVE_SUM_LEMMA, _FACTORING_LEMMA, _build_partial_sum_lemma({"m": "k"})],
    neighbour=f"alpha == beta*{_RECIPROCAL_PRODUCT}",
)

_ALPHA_LIMIT = "beta*(exp(1/beta) - 1)"
_ALPHA_BOUND = f"beta > 0 and alpha <= {_ALPHA_LIMIT}"
_EXPONENTIAL_BOUND = _build_statement(f"{_RECIPROCAL_PRODUCT} <= exp({_RECIPROCAL_SUM})")
_ALPHA_STEP = Statement(
    _ALPHA_BOUND, given=["s > 0", "beta == 1/s", "alpha == beta*(p - 1)", "p <= exp(s)"]
)

alpha_bound = numeric_claim(
    "rom-dnf.alpha-bound",
    _SOURCE,
    _build_statement(_ALPHA_BOUND, **_RATIOS),
    steps=[
        use(beta_form),
        _POSITIVE_SUM_LEMMA,
        lemma(_EXPONENTIAL_BOUND, steps=[induction("k", 1)]),
        lemma(_ALPHA_STEP, s=_RECIPROCAL_SUM, p=_RECIPROCAL_PRODUCT, alpha="alpha", beta="beta"),
    ],
    neighbour="alpha <= beta*(exp(1/(2*beta)) - 1)",
)

_MIN_RATIO = f"2*Min({_ALPHA_LIMIT}, beta)"

min_bound = numeric_claim(
    "rom-dnf.min-below-3",
    _SOURCE,
    f"{_MIN_RATIO} <= 2/log(2) < 3",
    given="beta > 0",
    steps=[lemma(Statement("exp(s) - 1 <= s/log(2)", given="0 <= s <= log(2)"), s="1/beta")],
    neighbour=f"{_MIN_RATIO} <= 2.885",
    counterexample={"beta": "1.4427"},
)

_RATIO_STEP = Statement(
    "2*Min(alpha, beta) < 3", given=["alpha <= c", "2*Min(c, beta) <= 2/log(2)"]
)

ratio_bound = numeric_claim(
    "rom-dnf.ratio-below-3",
    _SOURCE,
    _build_statement("2*Min(alpha, beta) < 3", **_RATIOS),
    steps=[
        use(alpha_bound),
        use(min_bound, beta="beta"),
        lemma(_RATIO_STEP, alpha="alpha", beta="beta", c=_ALPHA_LIMIT),
    ],
    neighbour="2*Min(alpha, beta) <= 2",
    counterexample={"k": 2, "w": [3]},
)

min_value = refuted_claim(
    "rom-dnf.min-value",
    _SOURCE,
    f"{_MIN_RATIO} == 2/log(2)",
    given="beta > 0",
    witness={"beta": 1},
    finding=Finding(
        Flaw.SLIP,
        "The last line has = where <= is meant. The two sides are equal at beta = 1/log 2, and the "
        "argument needs only the inequality, which is rom-dnf.min-below-3.",
    ),
)

repaired_min_value = numeric_claim(
    "rom-dnf.min-value.repaired",
    _SOURCE,
    f"{_MIN_RATIO} == 2/log(2)",
    where={"beta": "1/log(2)"},
    neighbour=f"{_MIN_RATIO} < 2/log(2)",
    repairs=min_value.id,
)

count_formulas = numeric_claim(
    "rom-dnf.count-formulas",
    _SOURCE,
    f"{_FIRST_ALL} == w(1) + 1 and {_FIRST_NONE} == w(1) and {_FIRST_ONE} == 1"
    f" and {_NEXT_ALL} == {_ALL}*(w(k + 1) + 1) and {_NEXT_NONE} == {_NONE}*w(k + 1)"
    f" and {_NEXT_ONE} == {_ONE}*w(k + 1) + {_NONE}",
    given=["k >= 1", _POSITIVE],
    integers="j k",
    sequences="w",
    steps=[_build_partial_sum_lemma({"m": "k"}, {"m": "k + 1", "k": "k + 1"})],
    neighbour=f"{_NEXT_ONE} == {_ONE}*w(k + 1)",
    gloss="The formulas for all assignments, those that satisfy no term and those that satisfy "
    "exactly one obey the recurrences of those counts.",
)

_COUNT_STEP = Statement(
    "Min(N_A, N_B) <= 2/log(2)*N",
    given=[
        *("c > 0", "none > 0", "beta > 0", "beta*one == none", "alpha*one == every - none"),
        *("alpha <= bound", "2*Min(bound, beta) <= 2/log(2)"),
        *("N_A <= c*(every - none)", "N_B <= c*none", "N >= c*one/2"),
    ],
)
_COUNTS: dict[str, Any] = {"every": _ALL, "none": _NONE, "one": _ONE}
_ONE_TERM: Values = {"k": 1, "w": [1], "c": 2, "N_A": 2, "N_B": 2, "N": 1}

noninformative_bound = numeric_claim(
    "rom-dnf.few-noninformative",
    _SOURCE,
    "Min(N_A, N_B) <= 2/log(2)*N",
    where=_RATIOS,
    given=[
        *("k >= 1", _POSITIVE, "c > 0"),
        *(f"N_A <= c*({_ALL} - {_NONE})", f"N_B <= c*{_NONE}", f"N >= c*{_ONE}/2"),
    ],
    integers="j k",
    sequences="w",
    steps=[
        use(alpha_bound),
        use(min_bound, beta="beta"),
        _FACTORING_LEMMA,
        lemma(_COUNT_STEP, **_COUNTS, alpha="alpha", beta="beta", bound=_ALPHA_LIMIT),
    ],
    example=_ONE_TERM,
    neighbour="Min(N_A, N_B) < 2*N",
    counterexample=_ONE_TERM,
    gloss="In one mode, the noninformative points (N_A or N_B) are at most 2/log 2 times the N "
    "informative ones.",
)
