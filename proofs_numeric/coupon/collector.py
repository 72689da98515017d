"""Bentov Lemma 3: the coupon collector's sum, and a strong stationary time of the uniform walk."""

from collections.abc import Iterator
from fractions import Fraction
from math import comb
from typing import NamedTuple

from rwverify.claims import Finding, Flaw, claim
from rwverify.engines.rules import Statement, induction, lemma, numeric_claim, refuted_claim
from rwverify.probability.absorption import absorb
from rwverify.probability.coupon import compute_real_step_probability, uniform_point_time
from rwverify.probability.numbers import is_less, to_interval
from rwverify.verdicts import Outcome, Verdict, Witness, all_of, exhaust
from rwverify.walks import Walk

MAX_CHAIN_N, MAX_N = 12, 1000

_SOURCE = "Bentov Lemma 3"
_PARTIAL_SUM = Statement(
    "Sum(n/(n - j + 1), (j, 1, m)) == n*(harmonic(n) - harmonic(n - m))",
    given="0 <= m <= n",
    integers="m n",
)
_STRICT = Statement("n*harmonic(n) < n*(1 + log(n))", given="n >= 1", integers="n")
_STRICT_HARMONIC = _STRICT.with_changes("harmonic(n) < 1 + log(n)", given="n >= 2")

collection_sum = numeric_claim(
    "coupon.sum",
    _SOURCE,
    "Sum(n/(n - j + 1), (j, 1, n)) == n*harmonic(n)",
    given="n >= 1",
    integers="n",
    steps=[lemma(_PARTIAL_SUM, m="n", steps=[induction("m", 0)])],
    neighbour="Sum(n/(n - j + 1), (j, 1, n)) == n*harmonic(n + 1)",
)

strict_bound = refuted_claim(
    "coupon.strict",
    _SOURCE,
    _STRICT,
    witness={"n": 1},
    finding=Finding(Flaw.SIDE_CONDITION, "The sides are equal at n = 1. It holds for n >= 2."),
)

repaired_strict_bound = numeric_claim(
    "coupon.strict.repaired",
    _SOURCE,
    _STRICT.with_changes(given="n >= 2"),
    steps=[lemma(_STRICT_HARMONIC, steps=[induction("n", 2)])],
    neighbour=_STRICT,
    repairs=strict_bound.id,
)

weak_bound = numeric_claim(
    "coupon.weak",
    _SOURCE,
    _STRICT.with_changes("harmonic(n) <= 1 + log(n)"),
    steps=[induction("n", 1)],
    neighbour="harmonic(n) <= 1/2 + log(n)",
)


class Selection(NamedTuple):
    """The number of selected variables, and the number of those that differ from the start."""

    selected: int
    changed: int


def find_stopping_rule_witness(n: int) -> Witness | None:
    """Test the rule: a flip selects its variable, and a real or virtual hold a random one."""
    real_probability = compute_real_step_probability(Walk.UNIFORM, n)
    flip = real_probability * Walk.UNIFORM.get_flip_probability(n)
    hold = (1 - n * flip) / n

    def iter_transitions(state: Selection) -> Iterator[tuple[Selection, Fraction]]:
        selected, changed = state
        yield Selection(selected + 1, changed + 1), (n - selected) * flip
        yield Selection(selected + 1, changed), (n - selected) * hold
        yield Selection(selected, changed + 1), (selected - changed) * flip
        yield Selection(selected, changed - 1), changed * flip
        yield state, selected * hold

    result = absorb(Selection(0, 0), iter_transitions, lambda state: state.selected == n)
    uniform = {Selection(n, d): Fraction(comb(n, d), 2**n) for d in range(n + 1)}
    is_uniform = result.distribution == uniform
    steps = real_probability * result.steps
    is_correct = is_uniform and steps == uniform_point_time(Walk.UNIFORM, n)
    return None if is_correct else {"n": n, "steps": str(steps), "uniform": is_uniform}


def check_stopping_time_bound(*, min_n: int) -> Outcome:
    def find_witness(n: int) -> Witness | None:
        steps = uniform_point_time(Walk.UNIFORM, n)
        is_bounded = is_less(to_interval(steps), n * (1 + to_interval(n).log()))
        return None if is_bounded else {"n": n, "expected steps": str(steps)}

    scope = f"(n+1) H_n/2 < n(1 + log n) for {min_n} <= n <= {MAX_N}"
    return exhaust(map(find_witness, range(min_n, MAX_N + 1)), scope=scope)


@claim(
    "coupon.uniform-walk",
    _SOURCE,
    "The uniform walk reaches an exactly uniform point in fewer than n(1 + log n) expected steps, "
    "for n >= 2",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: check_stopping_time_bound(min_n=1),
)
def check_uniform_walk() -> Outcome:
    scope = f"the rule stops at a uniform point in (n+1) H_n/2 steps, for n <= {MAX_CHAIN_N}"
    rule_outcome = exhaust(map(find_stopping_rule_witness, range(1, MAX_CHAIN_N + 1)), scope=scope)
    return all_of([rule_outcome, check_stopping_time_bound(min_n=2)])
