"""The inequalities of Markov and Chebyshev, for every distribution whose moments exist."""

from rwverify.claims import Finding, Flaw
from rwverify.engines.rules import Statement, numeric_claim, refuted_claim

markov_inequality = numeric_claim(
    "markov.plain",
    "Bentov 4.3, 6",
    "Pr(X >= a) <= E(X)/a",
    given=["X >= 0", "a > 0"],
    random="X",
    neighbour="Pr(X >= a) < E(X)/a",
)

chebyshev_inequality = numeric_claim(
    "markov.chebyshev",
    "Bentov 6",
    "Pr(Abs(X - E(X)) >= a) <= Var(X)/a**2",
    given="a > 0",
    random="X",
    neighbour="Pr(Abs(X - E(X)) >= a) <= Var(X)/(2*a**2)",
    counterexample={"X": [0, 2], "a": 1},
)

reversed_markov_inequality = numeric_claim(
    "markov.reversed",
    "Bentov Appendix C",
    "Pr(X <= b) <= (a0 - E(X))/(a0 - b)",
    given=["X <= a0", "b < a0"],
    random="X",
    neighbour="Pr(X <= b) < (a0 - E(X))/(a0 - b)",
)

_STEP = Statement(
    "Y <= (a0 - X)/b",
    where={"Y": "(a0 - b)/b*Indicator(X <= b)"},
    given=["X <= a0", "b < a0"],
)

reversed_step = refuted_claim(
    "markov.reversed-step",
    "Bentov Appendix C",
    _STEP,
    witness={"a0": 1, "b": -1, "X": 0},
    finding=Finding(
        Flaw.INVALID_STEP,
        "The step divides by b. At b = 0 it is undefined, and for b < 0 the inequality is "
        "reversed, which the later multiplication by b undoes. Omitting b repairs the step.",
    ),
)

repaired_reversed_step = numeric_claim(
    "markov.reversed-step.repaired",
    "Bentov Appendix C",
    _STEP.with_changes("Y <= a0 - X", where={"Y": "(a0 - b)*Indicator(X <= b)"}),
    neighbour="Y < a0 - X",
    repairs=reversed_step.id,
)
