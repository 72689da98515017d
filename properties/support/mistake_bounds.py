"""Code shared by the two mistake bounds: the tail bound, and tests of conditions on real phases."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from rwverify.engines.rules import Statement
from rwverify.engines.rules.instances import find_violation
from rwverify.engines.rules.statement import Values
from rwverify.probability.coupon import harmonic_number
from rwverify.verdicts import Outcome, Witness, exhaust
from rwverify.vocabulary.harness import VocabularyLearner

from .phase_walks import PhaseWalk
from .phases import build_phase, find_reachable_phases

# Conditions that both bounds take from textbook theorems, or from the claim rom-dnf.crossing-time.
PHASE_CONDITIONS = (
    *("n >= 1", "H >= 1", "T >= 0", "0 <= s <= 1"),
    *("A <= n*H/2 + s*(T + n*H)/2", "T*p <= 35*n/6"),
)
# A phase has one informative mistake, and at most 2A + 1 others, since the modes alternate. Once
# every term is discovered, mode A makes no mistake, so at most one noninformative mistake
# remains. The first trial adds 1.
TOTAL_MISTAKES_CONDITION = "M <= 2 + phases*(2*A + 2)"
MEAN_EXAMPLE: Values = {"n": 1, "H": 1, "A": "19/2", "phases": 1, "M": 23}
TAIL_EXAMPLE: Values = {"n": 1, "delta": "1/3", "M": 1, "B": 3, "r": 2, "q": "1/3", "P": "1/9"}


def build_tail_bound(learner: str, *, mean: str, size: str, size_text: str) -> Statement:
    """Return Markov's inequality for successive blocks of B mistakes, where `mean` bounds M."""
    return Statement(
        f"P <= delta and r*B <= 128*{size}*log(1/delta)",
        given=[
            *("n >= 1", "0 < delta <= exp(-1)", f"0 < M <= {mean}"),
            *("exp(1)*M <= B <= exp(1)*M + 1", "log(1/delta) <= r <= log(1/delta) + 1"),
            *("0 < q <= M/B", "P <= q**r"),
        ],
        gloss=f"Under the uniform walk, from any start and for delta <= 1/e, {learner} makes at "
        f"most 128 {size_text} log(1/delta) mistakes with probability at least 1 - delta. Here M "
        "bounds the mean from every state, q is the probability of B more mistakes, and P that of "
        "r such blocks.",
    )


# The term widths, the number of discovered terms and the number of irrelevant variables.
_LARGE_PHASES = (
    ((64,), 0, 0),
    ((1,), 0, 31),
    ((8,), 0, 4),
    ((31,), 0, 1),
    ((8, 2), 1, 2),
    ((1,) * 64, 0, 0),
    ((1,) * 32, 31, 0),
    ((1,) * 15, 14, 1),
    ((1,) * 12, 6, 0),
    ((5, 5), 1, 1),
    ((12, 2), 1, 0),
    ((2, 12), 1, 0),
    ((3, 3, 3), 2, 0),
)
PHASE_SCOPE = f"every phase with n <= 4, up to renaming, and {len(_LARGE_PHASES)} up to n = 64"


@cache
def build_phase_walks(learner: VocabularyLearner) -> list[PhaseWalk]:
    large = (build_phase(learner.definition, *parameters) for parameters in _LARGE_PHASES)
    return list(map(PhaseWalk, [*find_reachable_phases(learner, 4), *large]))


def _iter_unfinished(learner: VocabularyLearner) -> Iterator[PhaseWalk]:
    return (walk for walk in build_phase_walks(learner) if walk.phase.undiscovered)


def check_phase_conditions(statement: Statement, learner: VocabularyLearner) -> Outcome:
    """Check that the conditions and conclusion of `statement` hold at the measured values."""
    symbols = {symbol.name for symbol in statement.semantics.symbols}

    @cache
    def find_unmet_condition(**measured: Fraction | int) -> Witness | None:
        return find_violation(statement, {name: measured[name] for name in sorted(symbols)})

    def find_fault(walk: PhaseWalk) -> Witness | None:
        if not walk.informative_flips:
            return walk.phase.build_witness(fault="no edge is informative both ways in both modes")
        fault = find_unmet_condition(
            n=walk.n,
            H=harmonic_number(walk.n),
            A=walk.better_mode_bound,
            T=walk.compute_mean_time(),
            s=walk.compute_fraction(walk.better_mode_points),
            p=walk.compute_fraction(walk.perfect_points),
            g=walk.compute_fraction(filter(walk.phase.is_good, walk.orbit_sizes)),
        )
        return fault and walk.phase.build_witness(**fault)

    scope = f"each condition, in {PHASE_SCOPE}"
    return exhaust(map(find_fault, _iter_unfinished(learner)), scope=scope)


def check_mode_alternation(learner: VocabularyLearner, *, slack: int = 2) -> Outcome:
    """Check that a phase has at most 2A + `slack` expected mistakes, from any point and mode."""

    def find_fault(walk: PhaseWalk) -> Witness | None:
        mistakes, bound = walk.compute_max_mistakes(), walk.better_mode_bound
        if mistakes <= 2 * bound + slack:
            return None
        return walk.phase.build_witness(mistakes=float(mistakes), A=float(bound))

    scope = f"at most 2A + {slack} expected mistakes, in {PHASE_SCOPE}"
    return exhaust(map(find_fault, _iter_unfinished(learner)), scope=scope)
