"""The rule that stops an online learner after L consecutive correct predictions."""

from dataclasses import replace
from fractions import Fraction
from itertools import product, starmap
from math import ceil, log

from rwverify.claims import Finding, Flaw, attach_test, claim
from rwverify.engines.rules import Statement, lemma, numeric_claim, use
from rwverify.engines.rules.instances import find_violation
from rwverify.engines.rules.statement import Values
from rwverify.reductions.to_pac import compute_streak_length
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust
lazy from rwverify.engines.rules.decision import refute_statement

_SOURCE = "Bentov Appendix B"
_RANGES = ["0 < epsilon < 1", "0 < delta < 1"]

survival_bound = numeric_claim(
    "to-pac.survival",
    _SOURCE,
    "(1 - epsilon)**(log(2/delta)/epsilon) <= delta/2",
    given=_RANGES,
    steps=["log(2/delta) > 0", "log(1 - epsilon)*log(2/delta)/epsilon <= -log(2/delta)"],
    neighbour="(1 - epsilon)**(log(1/delta)/epsilon) <= delta/2",
)

_FAILURE_BOUND = Statement(
    "1 - (1 - 1/2**L)**(n - 1) < delta",
    where={"L": "ceiling(log(2/delta)/epsilon)"},
    given=["n >= 1", "0 < epsilon < 1/2", "0 < delta < 1"],
    integers="n",
)


def compute_failure_probability(n: int, run_length: int) -> Fraction:
    """Return the probability that a learner that tries x1, x2, ... stops before the target xn."""
    continue_probability = Fraction(1)
    for guess in range(n - 1):
        agreement_count = sum((x >> guess ^ x >> (n - 1)) & 1 == 0 for x in range(2**n))
        continue_probability *= 1 - Fraction(agreement_count, 2**n) ** run_length
    return 1 - continue_probability


@claim(
    "to-pac.failure",
    _SOURCE,
    "For every online learner, stopping after log(2/delta)/epsilon consecutive correct "
    "predictions leaves an error above epsilon with probability below delta",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.INVALID_STEP,
        "The bound covers one wrong hypothesis, but a learner with p mistakes holds up to p + 1, "
        "and each can pass the stopping rule. Requiring log(2(p + 1)/delta)/epsilon consecutive "
        "correct predictions repairs it, for a learner that updates only on mistakes.",
    ),
)
def check_failure_probability() -> Outcome:
    n, epsilon, delta = 7, Fraction(7, 15), Fraction(1, 2)
    run_length = ceil(log(2 / delta) / epsilon)
    exact = compute_failure_probability(n, run_length)
    outcome = refute_statement(_FAILURE_BOUND, {"n": n, "epsilon": epsilon, "delta": delta})
    if outcome.witness is None or outcome.witness["left"] != str(exact):
        return Outcome(Verdict.UNKNOWN, f"the failure probability {exact} differs from the formula")
    witness = {
        "learner": f"tries x1, x2, ... in turn against x{n}; a wrong guess has error 1/2",
        "at": outcome.witness["at"],
        "streak": run_length,
        "failure": str(exact),
    }
    return replace(outcome, witness=witness)


_RUN_LENGTH = "ceiling(log(2*(p + 1)/delta)/epsilon)"
_POWER_DECAY = Statement("b**t <= b**s", given="0 < b < 1 and t >= s")


def check_reduction_run_length() -> Outcome:
    statement = Statement(f"streak == {_RUN_LENGTH}")

    def find_witness(p: int, epsilon: Fraction, delta: Fraction) -> Witness | None:
        length = compute_streak_length(epsilon=float(epsilon), delta=float(delta), mistake_bound=p)
        values: Values = {"p": p, "epsilon": epsilon, "delta": delta, "streak": length}
        return find_violation(statement, values)

    levels = (Fraction(1, 2), Fraction(1, 1000))
    witnesses = starmap(find_witness, product((0, 1, 1000), levels, levels))
    return exhaust(witnesses, scope="`learn_pac` waits for L correct predictions")


# The inner learner exceeds p mistakes with probability a. Else it holds at most p + 1 hypotheses.
repaired_failure_bound = numeric_claim(
    "to-pac.failure.repaired",
    _SOURCE,
    "a + (p + 1)*(1 - epsilon)**L < delta",
    where={"L": _RUN_LENGTH},
    given=[*_RANGES, "p >= 0", "0 <= a < delta/2"],
    integers="p",
    steps=[
        use(survival_bound, delta="delta/(p + 1)"),
        lemma(_POWER_DECAY, b="1 - epsilon", s="log(2*(p + 1)/delta)/epsilon", t="L"),
    ],
    neighbour="a + (p + 1)*(1 - epsilon)**ceiling(log(2/delta)/epsilon) < delta",
    repairs=check_failure_probability.id,
)
repaired_failure_bound = attach_test(repaired_failure_bound, check_reduction_run_length)
