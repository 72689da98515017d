"""Bentov 6: the reversed Markov inequality for Z, the lazy walk's time to cross the 9n-cube."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

lazy from flint import arb

from rwverify.claims import Finding, Flaw, claim
from rwverify.probability.hitting import crossing_law, hitting_times
from rwverify.probability.numbers import is_less, to_interval
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust
from rwverify.walks import Walk

MAX_N = 5


@dataclass(frozen=True)
class CrossingTime:
    """Statistics of Z. The thesis conditions on Z <= a, where a = `cap` = 2^(9n) + 2^(5n)."""

    n: int
    cap: int
    mean: arb
    conditional_mean: arb
    conditional_tail: arb  # Pr(Z <= 2^(5n) given Z <= cap)

    def compute_markov_bound(self, mean: arb) -> arb:
        return (to_interval(self.cap) - mean) / to_interval(self.cap - 2 ** (5 * self.n))


@cache
def compute_crossing_time(n: int) -> CrossingTime:
    k, cap = 9 * n, 2 ** (9 * n) + 2 ** (5 * n)
    times = [to_interval(time) for time in hitting_times(Walk.LAZY, k)]
    lower_tail = crossing_law(Walk.LAZY, k, 2 ** (5 * n))[0]
    at_cap = crossing_law(Walk.LAZY, k, cap)
    # A walk at distance d after `cap` steps takes cap + times[d] expected steps in total.
    overflow = sum(at_cap[d] * (cap + times[d]) for d in range(1, k + 1))
    return CrossingTime(n, cap, times[k], (times[k] - overflow) / at_cap[0], lower_tail / at_cap[0])


def check_tail_bound(bound: Callable[[CrossingTime], arb], *, name: str) -> Outcome:
    def find_witness(z: CrossingTime) -> Witness | None:
        if is_less(z.conditional_tail, bound(z)):
            return None
        return {"n": z.n, "probability": float(z.conditional_tail), name: float(bound(z))}

    # Descending n, so that a witness shows that the failure is not limited to small n.
    witnesses = (find_witness(compute_crossing_time(n)) for n in range(MAX_N, 0, -1))
    return exhaust(witnesses, scope=f"against {name}, in interval arithmetic, for n <= {MAX_N}")


def check_scaled_tail_bound(factor: Fraction) -> Outcome:
    name = "2^(-4n)" if factor == 1 else f"{factor} of 2^(-4n)"
    return check_tail_bound(lambda z: to_interval(factor / 16**z.n), name=name)


reversed_markov = claim(
    "limits.reversed-markov",
    "Bentov 6",
    "With a = 2^(9n) + 2^(5n), Pr(Z <= 2^(5n) given Z <= a) <= (a - E[Z])/(a - 2^(5n))",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.INVALID_STEP,
        "The inequality is applied to Z given Z <= a, but with the mean of Z itself, which is "
        "about 2a. The bound is negative. With the conditional mean it is only about 0.54.",
    ),
)(lambda: check_tail_bound(lambda z: z.compute_markov_bound(z.mean), name="the bound from E[Z]"))


@claim(
    "limits.reversed-markov.repaired",
    "Bentov 6",
    "With a = 2^(9n) + 2^(5n), Pr(Z <= 2^(5n) given Z <= a) <= "
    "(a - E[Z given Z <= a])/(a - 2^(5n))",
    recorded=Verdict.BOUNDED,
    repairs="limits.reversed-markov",
    neighbour=reversed_markov.check,
)
def check_repaired_reversed_markov() -> Outcome:
    name = "the bound from the conditional mean"
    return check_tail_bound(lambda z: z.compute_markov_bound(z.conditional_mean), name=name)


conditional_tail = claim(
    "limits.conditional-tail",
    "Bentov 6",
    "Pr(Z <= 2^(5n) given Z <= 2^(9n) + 2^(5n)) < 2^(-4n)",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.INVALID_STEP,
        "This comes from the misapplied reversed Markov inequality, and is too small by a factor "
        "of about 1.26. The proof needs only the unconditional bound, limits.z-tail, which holds.",
    ),
)(lambda: check_scaled_tail_bound(Fraction(1)))

repaired_conditional_tail = claim(
    "limits.conditional-tail.repaired",
    "Bentov 6",
    "Pr(Z <= 2^(5n) given Z <= 2^(9n) + 2^(5n)) < 4/3 of 2^(-4n)",
    recorded=Verdict.BOUNDED,
    repairs="limits.conditional-tail",
    neighbour=lambda: check_scaled_tail_bound(Fraction(5, 4)),
)(lambda: check_scaled_tail_bound(Fraction(4, 3)))
