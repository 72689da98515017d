"""A mistake bound of O(n^3 log n log(1/delta)) for ROM-DNF-L, by an argument not in the thesis.

A phase is the interval between two informative mistakes. In it, a fraction p of the points is
perfect, so the lazy walk crosses an informative edge within about n/p steps. One mode can make a
mistake at a fraction of at most 3p of the points, so p cancels. The modes alternate, which bounds
the other mode too.
"""

from typing import Any

from rwverify.claims import attach_test, claim
from rwverify.engines.exact import analyse
from rwverify.engines.rules import Statement, induction, lemma, numeric_claim
from rwverify.engines.rules.instances import find_violation
from rwverify.engines.rules.statement import Values
from rwverify.probability.coupon import harmonic_number
from rwverify.verdicts import Verdict, all_of
from rwverify.vocabulary import Variable, assume, invariant

from ..support import mistake_bounds as shared
from ..support.decorators import Faults, exhaust_cases
from ..support.small_cases import iter_canonical_targets
from .support import build_check, get_learner

_SOURCE = "Bentov 5.1.2, another argument"


@invariant
def pair_removal_is_symmetric(state: Any, after: Any, i: Variable, j: Variable) -> bool:
    """When j leaves row i, i leaves row j."""
    assume(j in state.terms[i] and j not in after.terms[i])
    return i in state.terms[j] and i not in after.terms[j]


@invariant
def rows_keep_their_own_variable(state: Any, after: Any, i: Variable) -> bool:
    """A variable never leaves its own row."""
    assume(i in state.terms[i])
    return i in after.terms[i]


PAIRS = claim(
    "rom-dnf.pairs",
    _SOURCE,
    "Each informative mistake permanently removes a pair {i, j} of variables, perhaps with i = j, "
    "from each other's sets. So there are at most as many such mistakes as pairs.",
    depends_on=["rom-dnf.informative", "rom-dnf.read-once"],
    neighbour=build_check(rows_keep_their_own_variable),
)(build_check(pair_removal_is_symmetric))

_PHASE = Statement(
    "A <= n*H + 17*n/2",
    given=[*shared.PHASE_CONDITIONS, "s <= 2/log(2)*p"],
    gloss="Between two informative mistakes of ROM-DNF-L, the better mode makes at most A mistakes "
    "on average. Here s is the fraction of points at which it can make one, p the fraction of "
    "perfect points, T the mean time to cross an informative edge from a uniform point, and H = "
    "H_n.",
)
_PHASE_EXAMPLE: Values = {"n": 1, "H": 1, "T": 14, "s": 1, "p": "5/12", "A": 8}

PHASE = numeric_claim(
    "rom-dnf.phase",
    _SOURCE,
    _PHASE,
    steps=["2/log(2) <= 2.89", "p >= 0", "s <= 2.89*p"],
    example=_PHASE_EXAMPLE,
    neighbour="A <= n*H + 6*n",
    counterexample=_PHASE_EXAMPLE,
    depends_on=[
        *("rom-dnf.count-a", "rom-dnf.count-b", "rom-dnf.count-informative"),
        *("rom-dnf.few-noninformative", "rom-dnf.crossing-time"),
        *("textbook.redrawing", "textbook.occupation", "textbook.markov-property"),
    ],
    recorded=Verdict.CONDITIONAL,
)
PHASE = attach_test(PHASE, lambda: shared.check_phase_conditions(_PHASE, get_learner()))

_SIZE = "n**3*(1 + log(n))"
_MEAN_BOUND = f"23*{_SIZE}"
_PAIR_COUNT = Statement("Sum(j, (j, 1, n)) == n*(n + 1)/2", given="n >= 1", integers="n")
_MEAN = Statement(
    f"M <= 2 + n*(n + 1)/2*(2*n*H + 17*n + 2) <= {_MEAN_BOUND}",
    given=[
        *("n >= 1", "1 <= H <= 1 + log(n)", f"0 <= {_PHASE.conclusion}"),
        *("0 <= phases <= Sum(j, (j, 1, n))", shared.TOTAL_MISTAKES_CONDITION),
    ],
    integers="n",
    gloss="From any reachable state, ROM-DNF-L makes M = O(n^3 log n) mistakes on average. Here H "
    "= H_n, and A is as in rom-dnf.phase.",
)


@exhaust_cases("exact expected mistakes, n <= 4")
def _check_exact_means() -> Faults:
    for target in iter_canonical_targets(4):
        n, mistakes = target.n, analyse(get_learner(), target).expected_mistakes
        if mistakes is None or mistakes.fraction is None:
            yield {"n": n, "target": str(target), "expected mistakes": str(mistakes)}
            return
        harmonic = harmonic_number(n)
        bounds: Values = {"A": n * harmonic + 17 * n // 2, "phases": n * (n + 1) // 2}
        yield find_violation(_MEAN, {"n": n, "H": harmonic, "M": mistakes.fraction, **bounds})


MEAN = numeric_claim(
    "rom-dnf.mean-mistakes",
    _SOURCE,
    _MEAN,
    steps=[lemma(_PAIR_COUNT, steps=[induction("n", 1)])],
    example=shared.MEAN_EXAMPLE,
    neighbour=f"M < {_MEAN_BOUND}",
    counterexample=shared.MEAN_EXAMPLE,
    depends_on=[PHASE.id, PAIRS.id, "rom-dnf.mode", "coupon.weak", "walk.same-jumps"],
    recorded=Verdict.CONDITIONAL,
)
MEAN = attach_test(
    MEAN, lambda: all_of([shared.check_mode_alternation(get_learner()), _check_exact_means()])
)

_FAILURE_BOUND = Statement(
    "q**r <= delta", given=["0 < q <= exp(-1)", "0 < delta < 1", "r >= log(1/delta)"]
)
_TOTAL_BOUND = Statement(
    "r*B <= 128*size*L",
    given=["size >= 1", "L >= 1", "0 < M <= 23*size", "0 <= B <= exp(1)*M + 1", "0 <= r <= L + 1"],
)

MISTAKE_BOUND = numeric_claim(
    "rom-dnf.mistake-bound",
    "Bentov 5.1.2",
    shared.build_tail_bound("ROM-DNF-L", mean=_MEAN_BOUND, size=_SIZE, size_text="n^3 (1 + log n)"),
    steps=[
        lemma(_FAILURE_BOUND, steps=["log(q) <= log(exp(-1))", "r > 0", "r*log(q) <= log(delta)"]),
        lemma(_TOTAL_BOUND, size=_SIZE, L="log(1/delta)", steps=["exp(1) <= 2.72", "B <= 64*size"]),
        "log(delta) <= log(exp(-1))",
        f"{_SIZE} >= 1",
        "q <= exp(-1)",
    ],
    example=shared.TAIL_EXAMPLE,
    neighbour="P <= delta**3",
    counterexample=shared.TAIL_EXAMPLE,
    depends_on=[MEAN.id, "markov.plain", "textbook.markov-property"],
    recorded=Verdict.CONDITIONAL,
)
