"""Bentov 2.4: the transition kernels, derived by running `Walk.count_choices` on a symbol."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, pairwise, product
from math import log, sqrt

import z3

from rwverify.claims import Finding, Flaw, claim
from rwverify.engines.rules import Statement, numeric_claim, refuted_claim
from rwverify.engines.sampling import get_sampling_depth, get_sampling_seed
from rwverify.probability.mixing import distances_from_uniform
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust
from rwverify.walks import Walk

MAX_N, MAX_STEPS = 24, 200

_SOURCE = "Bentov 2.4"
_CHOICES = {walk: f"({walk.count_choices(z3.Int('n'))})" for walk in Walk}
_FLIP = {walk: f"1/{choices}" for walk, choices in _CHOICES.items()}
_STAY = {walk: f"1 - n/{choices}" for walk, choices in _CHOICES.items()}


def _build_statement(walk: Walk, conclusion: str) -> Statement:
    kernel = {"flip": _FLIP[walk], "stay": _STAY[walk]}
    return Statement(conclusion, where=kernel, given="n >= 1", integers="n")


uniform_kernel = numeric_claim(
    "walk.uniform-kernel",
    _SOURCE,
    # The last conjunct is the balance equation: the uniform distribution is stationary.
    _build_statement(
        Walk.UNIFORM,
        "flip == stay == 1/(n + 1) and stay + n*flip == 1 and stay/2**n + n*flip/2**n == 1/2**n",
    ),
    neighbour="flip == stay == 1/n",
)

lazy_kernel = refuted_claim(
    "walk.lazy-kernel",
    _SOURCE,
    Statement("stay + n*flip == 1", where={"flip": "1/2**n", "stay": "1/2"}),
    given="n >= 1",
    integers="n",
    witness={"n": 3},
    finding=Finding(
        Flaw.SLIP, "With 1/2^n for each neighbour the row sums to 7/8 at n = 3. Read 1/(2n)."
    ),
)

repaired_lazy_kernel = numeric_claim(
    "walk.lazy-kernel.repaired",
    _SOURCE,
    _build_statement(Walk.LAZY, "flip == 1/(2*n) and stay == 1/2 and stay + n*flip == 1"),
    neighbour="flip == 1/2**n",
    repairs=lazy_kernel.id,
)

# The probability that the first move goes to a given neighbour: in this step, or after a hold.
jump_chain = numeric_claim(
    "walk.same-jumps",
    _SOURCE,
    "uniform == lazy == simple == 1/n",
    given=["n >= 1", *(f"{walk} == {_FLIP[walk]} + ({_STAY[walk]})*{walk}" for walk in Walk)],
    integers="n",
    example={"n": 1, "uniform": 1, "lazy": 1, "simple": 1},
    neighbour="uniform == 1/(n + 1)",
    counterexample={"n": 1, "uniform": 1, "lazy": 1, "simple": 1},
)

_SIZES, _SAMPLE_STEPS, _FALSE_POSITIVE = (1, 2, 3, 8, 70), 20_000, 1e-9


def check_step_frequencies(expected_kernels: dict[Walk, Walk]) -> Outcome:
    steps, seed = _SAMPLE_STEPS * get_sampling_depth(), get_sampling_seed()
    # Hoeffding's inequality, and a union bound over every frequency that is compared.
    frequency_count = len(Walk) * sum(n + 1 for n in _SIZES)
    tolerance = sqrt(log(2 * frequency_count / _FALSE_POSITIVE) / (2 * steps))

    def iter_witnesses() -> Iterator[Witness | None]:
        for walk, n in product(Walk, _SIZES):
            points = islice(walk.points(n, seed=seed), steps + 1)
            counts = Counter(before ^ after for before, after in pairwise(points))
            flip = expected_kernels[walk].get_flip_probability(n)
            distribution = {1 << i: flip for i in range(n)} | {0: 1 - n * flip}
            for change in sorted(counts.keys() | distribution.keys()):
                expected, actual = distribution.get(change, 0), counts[change] / steps
                is_close = abs(actual - expected) <= tolerance and bool(actual) == bool(expected)
                case = {"walk": walk, "n": n, "change": change, "probability": str(expected)}
                yield None if is_close else case | {"frequency": actual}

    scope = f"{steps:,} steps of each walk at n in {_SIZES}, seed {seed}"
    outcome = exhaust(iter_witnesses(), scope=scope)
    if outcome.verdict is not Verdict.BOUNDED:
        return outcome
    return Outcome(Verdict.SAMPLED, f"{scope}, false positive rate below {_FALSE_POSITIVE:g}")


sampler = claim(
    "walk.sampler",
    _SOURCE,
    "The walks that rwverify samples have the transition probabilities stated in these claims",
    recorded=Verdict.SAMPLED,
    neighbour=lambda: check_step_frequencies(dict.fromkeys(Walk, Walk.LAZY)),
)(lambda: check_step_frequencies({walk: walk for walk in Walk}))


# Lemma 3 selects an index and resamples its bit, which flips a given bit with this probability.
_RESAMPLE_FLIP = "(1/n)*(1/2)"

coupon_process = refuted_claim(
    "walk.coupon-process",
    "Bentov Lemma 3",
    _build_statement(Walk.UNIFORM, f"flip == {_RESAMPLE_FLIP}"),
    witness={"n": 2},
    finding=Finding(
        Flaw.INVALID_STEP,
        "The lemma is about the uniform walk, but its proof analyses the lazy one. Virtual holding "
        "steps turn the first into the second, and only lower the count: see coupon.uniform-walk.",
    ),
)

repaired_coupon_process = numeric_claim(
    "walk.coupon-process.repaired",
    "Bentov Lemma 3",
    f"0 <= hold < 1 and (1 - hold)*flip == {_RESAMPLE_FLIP} == {_FLIP[Walk.LAZY]}",
    where={"flip": _FLIP[Walk.UNIFORM], "hold": "(n - 1)/(2*n)"},
    given="n >= 1",
    integers="n",
    neighbour=f"hold*flip == {_RESAMPLE_FLIP}",
    repairs=coupon_process.id,
)


def check_distance_at_least_half(walk: Walk) -> Outcome:
    witnesses = (
        None if distance >= Fraction(1, 2) else {"n": n, "steps": t, "distance": str(distance)}
        for n in range(1, MAX_N + 1)
        for t, distance in enumerate(islice(distances_from_uniform(walk, n), MAX_STEPS + 1))
    )
    scope = f"the {walk} walk, exactly, for n <= {MAX_N} and up to {MAX_STEPS} steps"
    return exhaust(witnesses, scope=scope)


simple_walk_periodicity = claim(
    "walk.simple-periodic",
    _SOURCE,
    "From a fixed point, the simple walk stays at total variation at least 1/2 from uniform",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: check_distance_at_least_half(Walk.LAZY),
)(lambda: check_distance_at_least_half(Walk.SIMPLE))
