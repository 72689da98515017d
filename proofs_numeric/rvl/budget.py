"""The arithmetic of RVL's budget: d blocks of m mistakes each, for each of k variables."""

from fractions import Fraction
from itertools import product, starmap

from rwverify.claims import Finding, Flaw, attach_test
from rwverify.engines.rules import Statement, induction, lemma, numeric_claim, refuted_claim, use
from rwverify.engines.rules.instances import find_violation
from rwverify.verdicts import Outcome, Witness, exhaust
lazy from rwverify.learners.rvl import Rvl

from ..coupon import collector

_SOURCE = "Bentov 4.3"
_RANGES = "k >= 1 and 0 < delta < 1"
_SYMBOLS = {
    "m": "2*k*(1 + log(k))",
    "d": "k*2**k*log(k/delta)",
    "alpha": "2**(k + 1)*k**2*(1 + log(k))*log(k/delta)",
    "block": "ceiling(k*log(2*k)) + 1",
}


def _build_statement(conclusion: str, names: str, given: str = _RANGES) -> Statement:
    where = {name: _SYMBOLS[name] for name in names.split()}
    return Statement(conclusion, where=where, given=given, integers="k")


# T counts the lazy steps until each of the k bits has been selected.
selection_time_tail = numeric_claim(
    "rvl.markov",
    _SOURCE,
    _build_statement("Pr(T >= m) < 1/2", "m"),
    given=["k >= 1", "T >= 1", "E(T) == Sum(k/(k - j + 1), (j, 1, k))"],
    random="T",
    # Markov's inequality for T itself is not strict at k = 1. Applied to T - 1, it suffices.
    steps=[
        use(collector.collection_sum, n="k"),
        use(collector.weak_bound, n="k"),
        "m >= 2",
        "(m - 1)*Pr(T >= m) <= E(T) - 1",
    ],
    neighbour="Pr(T >= m) < 1/4",
    counterexample={"k": 2, "T": [1, 1, 7]},
)

_POWER_BOUND = Statement("(1 - 1/s)**(s*log(r)) <= 1/r", given="s > 1 and r > 1")

round_count = numeric_claim(
    "rvl.rounds",
    _SOURCE,
    _build_statement("(1 - 1/(k*2**k))**d <= delta/k", "d"),
    steps=["k*2**k > 1", lemma(_POWER_BOUND, s="k*2**k", r="k/delta")],
    neighbour="(1 - 1/(k*2**(k + 1)))**d <= delta/k",
)


def check_learner_budget() -> Outcome:
    statement = _build_statement("budget == Max(1, floor(alpha))", "alpha")

    def find_witness(k: int, delta: Fraction) -> Witness | None:
        budget = Rvl(k, k, delta=float(delta)).compute_budget()
        return find_violation(statement, {"k": k, "delta": delta, "budget": budget})

    deltas = (Fraction(9, 10), Fraction(1, 10), Fraction(1, 10**9))
    witnesses = starmap(find_witness, product((1, 2, 3, 5, 10, 16), deltas))
    return exhaust(witnesses, scope="RVL's budget is alpha, rounded down, for k up to 16")


_ALPHA = _build_statement("m*d == alpha", "m d alpha")

alpha_formula = numeric_claim("rvl.alpha", _SOURCE, _ALPHA, neighbour="m*d == alpha/2")
alpha_formula = attach_test(alpha_formula, check_learner_budget)

_MISTAKE_BOUND = "2**k + k*alpha <= 2**k*(1 + 2*k**3*(1 + log(k))**2)*log(1/delta)"

mistake_bound = numeric_claim(
    "rvl.mistake-bound",
    "Bentov 4.2",
    _build_statement(_MISTAKE_BOUND, "alpha", given="k >= 1 and 0 < delta <= exp(-1)"),
    steps=["log(k) >= 0", "log(1/delta) >= 1"],
    neighbour=_build_statement(_MISTAKE_BOUND, "alpha"),
)

rounding = refuted_claim(
    "rvl.rounding",
    _SOURCE,
    _build_statement("ceiling(m)*ceiling(d) <= alpha", "m d alpha"),
    witness={"k": 2, "delta": "1/10"},
    finding=Finding(
        Flaw.INVALID_STEP,
        "Block and mistake counts are integers, and once m and d are rounded up their product can "
        "exceed alpha. For k >= 2 a union bound over the bits allows shorter blocks, whose total "
        "is at most alpha. At k = 1 the first mistake identifies the variable.",
    ),
)

_UNSELECTED_BIT = Statement("k*(1 - 1/k)**t < 1/2", given="k >= 2 and t >= k*log(2*k)")
_SHORT_BLOCK = Statement("0 <= block <= 5/6*m", where=_SYMBOLS, given="k >= 2", integers="k")
_MIN_BLOCK_COUNT = _build_statement("d >= 5", "d", given="k >= 2 and 0 < delta < 1")
_ROUNDED_PRODUCT = Statement("b*ceiling(d) <= m*d", given="0 <= b <= 5/6*m and d >= 5")

# Within block - 1 steps some bit is unselected with probability < 1/2; d blocks fit in alpha.
repaired_rounding = numeric_claim(
    "rvl.rounding.repaired",
    _SOURCE,
    _build_statement(
        "k*(1 - 1/k)**(block - 1) < 1/2 and block*ceiling(d) <= alpha",
        "m d alpha block",
        given="k >= 2 and 0 < delta < 1",
    ),
    steps=[
        lemma(_UNSELECTED_BIT, steps=["log(1 - 1/k) < -1/k"], t="block - 1"),
        lemma(_SHORT_BLOCK, steps=["log(k) >= log(2)"]),
        lemma(_MIN_BLOCK_COUNT, steps=["2**k >= 4", "log(k) >= log(2)"]),
        lemma(_ROUNDED_PRODUCT, b="block", m="m", d="d"),
    ],
    neighbour="2*block*ceiling(d) <= alpha",
    repairs=rounding.id,
)

# With k unknown, the i-th attempt costs 2**i times a factor w(i) that is at most c.
total_attempt_cost = numeric_claim(
    "rvl.attempts",
    "Bentov 4.4.1",
    "Sum(2**i*w(i), (i, 1, k)) <= 2*2**k*c",
    given=["k >= 0", "c >= 0", "ForAll(w(i) <= c, i)"],
    integers="k",
    sequences="w",
    steps=[induction("k", 0)],
    neighbour="Sum(2**i*w(i), (i, 1, k)) <= 2**k*c",
    counterexample={"k": 2, "w": [1], "c": 1},
)
