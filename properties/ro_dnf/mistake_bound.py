"""A mistake bound of O(n^5 log(1/delta)) for the completed learner.

The argument is that of `rom_dnf.mistake_bound`, with two changes. A good point may be two flips
from an informative edge, so the fraction p of points on such an edge is smaller by up to the size
of a Hamming ball of radius 2. And there are up to n^2 phases.
"""

from fractions import Fraction

from rwverify.claims import attach_test
from rwverify.engines.rules import Statement, numeric_claim, use
from rwverify.engines.rules.instances import find_violation
from rwverify.engines.rules.statement import Values
from rwverify.probability.coupon import harmonic_number
from rwverify.verdicts import Verdict, all_of

from ..rom_dnf import mistake_bound as rom_dnf_bound
from ..support import mistake_bounds as shared
from ..support.decorators import Faults, exhaust_cases
from .support import SECTION, SMALL_SCOPE, SMALL_TARGETS, analyse_target, get_learner

_SOURCE = "Bentov 5.2, another argument"
_BALL_SIZE = "(1 + n*(n + 1)/2)"
_MEAN_BOUND = "23*n**5"

# A, s, T and H are as in rom-dnf.phase, and g is the fraction of good points. With N = g/2,
# rom-dnf.few-noninformative bounds s; and each good point is in a ball around a point counted by p.
_PHASE = Statement(
    f"A <= n*H + 17*n*{_BALL_SIZE}/4",
    given=[*shared.PHASE_CONDITIONS, "s <= g/log(2)", f"g <= {_BALL_SIZE}*p"],
    gloss="Between two informative mistakes of the completed learner, the better mode makes at "
    "most A mistakes on average. Here s is the fraction of points at which it can make one, p the "
    "fraction of points on an informative edge, g that of good points, T the mean time to cross an "
    "informative edge from a uniform point, and H = H_n.",
)
_PHASE_EXAMPLE: Values = {"n": 1, "H": 1, "T": 16, "s": 1, "g": "7/10", "p": "7/20", "A": 9}

PHASE = numeric_claim(
    "ro-dnf.phase",
    _SOURCE,
    _PHASE,
    steps=["1/log(2) <= 1.45", "g >= 0", "s <= 1.45*g", f"T*g <= {_BALL_SIZE}*35*n/6"],
    example=_PHASE_EXAMPLE,
    neighbour=f"A <= n*H + 3*n*{_BALL_SIZE}",
    counterexample=_PHASE_EXAMPLE,
    depends_on=[
        *("ro-dnf.noninformative", "ro-dnf.near-informative", "ro-dnf.two-way"),
        *("rom-dnf.count-formulas", "rom-dnf.few-noninformative", "rom-dnf.crossing-time"),
        *("textbook.product-rule", "textbook.redrawing"),
        *("textbook.occupation", "textbook.markov-property"),
    ],
    recorded=Verdict.CONDITIONAL,
)
PHASE = attach_test(PHASE, lambda: shared.check_phase_conditions(_PHASE, get_learner()))

_MEAN = Statement(
    f"M <= {_MEAN_BOUND}",
    given=[
        *("n >= 1", "1 <= H <= n", f"0 <= {_PHASE.conclusion}"),
        *("0 <= phases <= n**2", shared.TOTAL_MISTAKES_CONDITION),
    ],
    gloss="From any reachable state, the completed learner makes M = O(n^5) mistakes on average, "
    "counted as in rom-dnf.mean-mistakes. Here H = H_n, and A is as in ro-dnf.phase.",
)


@exhaust_cases(SMALL_SCOPE)
def _check_exact_means() -> Faults:
    for target in SMALL_TARGETS:
        n, mistakes = target.n, analyse_target(get_learner(), target).expected_mistakes
        if mistakes is None:
            yield {"n": n, "target": str(target), "expected mistakes": "infinite"}
            return
        upper = Fraction(mistakes.value) + Fraction(mistakes.error)
        # At these sizes the inequality holds even with A = 0, which is a much stricter test.
        values: Values = {"n": n, "H": harmonic_number(n), "A": 0, "phases": n**2, "M": upper}
        yield find_violation(_MEAN, values)


MEAN = numeric_claim(
    "ro-dnf.mean-mistakes",
    _SOURCE,
    _MEAN,
    example=shared.MEAN_EXAMPLE,
    neighbour=f"M < {_MEAN_BOUND}",
    counterexample=shared.MEAN_EXAMPLE,
    depends_on=[
        *(PHASE.id, "ro-dnf.update-count.repaired", "ro-dnf.informative"),
        *("coupon.weak", "walk.same-jumps"),
    ],
    recorded=Verdict.CONDITIONAL,
)
MEAN = attach_test(
    MEAN, lambda: all_of([shared.check_mode_alternation(get_learner()), _check_exact_means()])
)

# The blocks of rom-dnf.mistake-bound. In units of n^5, this is that claim's inequality at n = 1.
MISTAKE_BOUND = numeric_claim(
    "ro-dnf.mistake-bound",
    SECTION,
    shared.build_tail_bound(
        "the completed learner", mean=_MEAN_BOUND, size="n**5", size_text="n^5"
    ),
    steps=[use(rom_dnf_bound.MISTAKE_BOUND, n="1", M="M/n**5", B="B/n**5")],
    example=shared.TAIL_EXAMPLE,
    neighbour="P <= delta**3",
    counterexample=shared.TAIL_EXAMPLE,
    depends_on=[MEAN.id, "markov.plain", "textbook.markov-property"],
    recorded=Verdict.CONDITIONAL,
)
