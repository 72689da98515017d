"""The arithmetic of ROM-DNF-L's printed mistake bound."""

from rwverify.claims import Finding, Flaw
from rwverify.engines.rules import Statement, numeric_claim, refuted_claim

_SOURCE = "Bentov 5.1.2"
_C0 = "1/log(2*(1/8)**2 + 1)"
_ROUNDS = "8*n*(2*log(n) + log(1/delta))"
_STEPS = "(n + 1)/4*log(C0*n)"


def _build_statement(conclusion: str, *given: str, **where: str) -> Statement:
    return Statement(conclusion, where=where, given=["n >= 1", *given], integers="n")


constant_c0 = numeric_claim(
    "rom-dnf.c0", _SOURCE, "32.45 <= C0 < 32.55", where={"C0": _C0}, neighbour="32.5 <= C0 < 32.55"
)

mixing_steps = refuted_claim(
    "rom-dnf.leap",
    _SOURCE,
    _build_statement(f"(n + 1)/4*log(n/(log(2/8**2) + 1)) == {_STEPS}", C0=_C0),
    witness={"n": 1},
    finding=Finding(
        Flaw.SLIP,
        "The + 1 is outside the inner logarithm, which gives the outer one a negative "
        "argument. Lemma 2 has it inside, and that gives the stated constant.",
    ),
)

repaired_mixing_steps = numeric_claim(
    "rom-dnf.leap.repaired",
    _SOURCE,
    _build_statement(f"(n + 1)/4*log(n/log(2/8**2 + 1)) == {_STEPS}", C0=_C0),
    neighbour=f"(n + 1)/4*log(n/log(1/8**2 + 1)) == {_STEPS}",
    repairs=mixing_steps.id,
)

round_count = numeric_claim(
    "rom-dnf.rounds",
    _SOURCE,
    _build_statement("(1 - 1/(8*n))**q <= delta/n**2", "0 < delta < 1", q=_ROUNDS),
    steps=["log(1 - 1/(8*n)) <= -1/(8*n)"],
    neighbour="(1 - 1/(9*n))**q <= delta/n**2",
)

_WITHOUT_LAST_TERM = f"n**2*(2*m*q + 1)*m == n**2*2*({_STEPS})**2*{_ROUNDS}"
_TOTAL = f"{_WITHOUT_LAST_TERM} + n**2*({_STEPS})"

total_mistakes = numeric_claim(
    "rom-dnf.total",
    _SOURCE,
    _build_statement(_TOTAL, "0 < delta < 1", C0=_C0, m=_STEPS, q=_ROUNDS),
    neighbour=_WITHOUT_LAST_TERM,
)
