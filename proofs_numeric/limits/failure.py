"""Bentov 6: the total failure probability of the simulation."""

from rwverify.claims import Finding, Flaw, claim
from rwverify.engines.rules import Statement, numeric_claim, refuted_claim
from rwverify.verdicts import Outcome, Verdict

from .bounds import refute_for_large_n

_SOURCE = "Bentov 6"

# Indicators of three events: the simulated run fails, the real run fails, and the runs diverge.
_COUPLED = Statement(
    "Pr(simulated == 1 and bad != 1)/Pr(bad != 1) == Pr(real == 1)",
    given="bad == 1 or simulated == real",
    random="bad real simulated",
)

conditioning = refuted_claim(
    "limits.conditioning",
    _SOURCE,
    _COUPLED,
    witness={"bad": [1, 0], "real": [0, 1], "simulated": [0, 1]},
    finding=Finding(
        Flaw.INVALID_STEP,
        "The simulation's failure probability, given that no point is badly distributed, is "
        "equated with the real run's unconditional one. Coupling the runs gives the same total.",
    ),
)

# This holds at every outcome, so Pr(simulated fails) <= Pr(bad) + Pr(real fails).
repaired_conditioning = numeric_claim(
    "limits.conditioning.repaired",
    _SOURCE,
    _COUPLED.with_changes(
        "Indicator(simulated == 1) <= Indicator(bad == 1) + Indicator(real == 1)", random=()
    ),
    neighbour="Indicator(simulated == 1) <= Indicator(real == 1)",
    counterexample={"bad": 1, "real": 0, "simulated": 1},
    repairs=conditioning.id,
)

_CUBIC_BOUND = Statement(
    "p/2**(3*n) < 1/2**(2*n)",
    where={"delta": "1/2**(n/2)", "p": "(2/delta)**3"},
    given="n >= 1",
    integers="n",
)


@claim(
    "limits.few-mistakes",
    _SOURCE,
    "If 1/delta = o(2^n) and the mistake bound p is polynomial in n and 2/delta, then "
    "p/2^(3n) < 2^(-2n) for all large n",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.SIDE_CONDITION,
        "The step needs p < 2^n, which fails for p = (2/delta)^3 and delta = 2^(-n/2). The "
        "thesis itself remarks that a larger k handles a smaller delta.",
    ),
)
def check_mistake_bound_step() -> Outcome:
    opposite = _CUBIC_BOUND.with_changes("p/2**(3*n) > 1/2**(2*n)")
    return refute_for_large_n(_CUBIC_BOUND, {"n": 20}, opposite=opposite)


repaired_mistake_bound_step = numeric_claim(
    "limits.few-mistakes.repaired",
    _SOURCE,
    "p/2**(3*n) + delta/2 < delta",
    given=["n >= 1", "p < 2**n", "delta >= 2/2**(2*n)"],
    integers="n",
    neighbour="p/2**(3*n) < delta/4",
    counterexample={"n": 2, "p": 3, "delta": "1/8"},
    repairs=check_mistake_bound_step.id,
)
