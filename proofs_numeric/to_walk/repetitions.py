"""The number of repetitions for a learner that fails with probability below 3/4."""

from rwverify.claims import Finding, Flaw
from rwverify.engines.rules import Statement, numeric_claim, refuted_claim

_SOURCE = "Bentov Appendix A"
_FAILURE_BOUND = Statement("(3/4)**r <= delta", given="0 < delta < 1")

repetition_count = refuted_claim(
    "to-walk.repetitions",
    _SOURCE,
    _FAILURE_BOUND,
    where={"r": "log(1/(3/4))/log(4/3)"},
    witness={"delta": "1/2"},
    finding=Finding(
        Flaw.SLIP, "The printed count has 3/4 instead of delta, so it equals 1 for every delta."
    ),
)

repaired_repetition_count = numeric_claim(
    "to-walk.repetitions.repaired",
    _SOURCE,
    _FAILURE_BOUND,
    where={"r": "ceiling(log(1/delta)/log(4/3))"},
    steps=["r*log(3/4) <= log(delta)"],
    neighbour="(3/4)**(r - 1) <= delta",
    repairs=repetition_count.id,
)
