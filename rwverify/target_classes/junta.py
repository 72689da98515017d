"""Juntas. A learner receives k, an upper bound on the number of relevant variables.

The vocabulary cannot express a table of 2^k entries, so only a junta learner's search for the
relevant variables can be proved. The hypothesis of that search is the set of variables found.
"""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.junta import Junta, iter_juntas, sample_junta
from rwverify.learners.rvl import alpha
from rwverify.points import iter_set_bits, to_mask
from rwverify.target_classes.definition import TargetClass, TargetFamily, TestPlan
from rwverify.vocabulary import Step, VariableSet, invariant
from rwverify.vocabulary.expressions import Sort
from rwverify.vocabulary.tracing import Shape

MAX_ENUMERATED_K, MAX_SAMPLED_K = 3, 4
FAILURE_RATE = 0.01


class Target:
    """An arbitrary Boolean function, represented only by its relevant variables."""

    def __init__(self, relevant: VariableSet) -> None:
        self.relevant = relevant


def sample_target(n: int, random: Random) -> Junta:
    """Sample a uniform table or, with probability 1/4, one with a single 1 or a single 0."""
    junta = sample_junta(n, random.randint(1, min(n, MAX_SAMPLED_K)), random)
    if random.randrange(4):
        return junta
    constant = random.choice([0, (1 << len(junta.rows)) - 1])  # Minimises the influences.
    return Junta(n, junta.variables, constant ^ 1 << random.choice(junta.rows))


@invariant
def irrelevant_flips_keep_the_label(target: Target, step: Step) -> bool:
    """Only the flip of a relevant variable changes the label."""
    return step.flipped in target.relevant or step.label == step.last_label


@invariant
def only_relevant(state: Any, target: Target) -> bool:
    """Every variable found is relevant."""
    return bool(state.hypothesis() <= target.relevant)


def from_terms(n: int, terms: Sequence[Sequence[int]], random: Random) -> Junta:
    """Sample a non-constant function of the first `MAX_ENUMERATED_K` variables in `terms`."""
    variables = sorted([i for term in terms for i in term][:MAX_ENUMERATED_K])
    return Junta(n, tuple(variables), random.randrange(1, (1 << (1 << len(variables))) - 1))


def build_parity(n: int, variables: Sequence[int], *, unused: int = 0) -> Junta:
    """Return the parity of all but the last `unused` of `variables`."""
    mask = to_mask(variables[: len(variables) - unused])
    return Junta.from_function(n, variables, lambda point: (point & mask).bit_count() % 2 == 1)


def build_parity_sampler(k: int) -> Callable[[int, Random], Junta]:
    """Return a sampler of parities of k - 1 variables, RVL's worst case: it cannot stop early."""
    return lambda n, random: build_parity(n, random.sample(range(n), k), unused=1)


def compute_mistake_bound(k: int) -> float:
    return 2.0**k + k * alpha(k, FAILURE_RATE)


def compute_mistake_limit(_: Dnf, parameters: tuple[int, ...]) -> int:
    """Return RVL's bound, plus a margin at small k for learners with a far lower failure rate."""
    (k,) = parameters
    return 200 + round(compute_mistake_bound(k) * max(1, 4 / k))


TEST_PLAN = TestPlan(
    baseline="rvl",
    families=(
        TargetFamily(
            name="1 relevant, k = 2",
            target=build_parity_sampler(2),
            check_trials={4: 8_000, 12: 20_000, 32: 45_000},
            compare_trials={4: 4_000, 8: 8_000, 16: 16_000, 32: 32_000},
        ),
        TargetFamily(
            name="parity of 2, k = 3",
            target=build_parity_sampler(3),
            check_trials={4: 24_000},
            compare_trials={4: 12_000, 8: 24_000, 16: 48_000},
        ),
        TargetFamily(
            name="parity of 4, k = 4",
            target=lambda n, random: build_parity(n, random.sample(range(n), 4)),
            check_trials={},
            compare_trials={4: 1_000, 8: 2_000, 16: 4_000, 32: 8_000},
        ),
    ),
    max_exhaustive_n=0,  # No learner converges on adversarial walks, or on every random one.
    from_terms=from_terms,
    mistake_limit=compute_mistake_limit,
    bound=lambda target: compute_mistake_bound(len(target.variables)),
    from_formula=lambda formula: Junta.from_function(
        formula.n, iter_set_bits(formula.variables), formula
    ),
    failure_rate=FAILURE_RATE,
    worst_case_targets=(
        Junta(3, (0, 2), 0b1000),
        Junta(4, (0, 1, 3), 0b1000_0000),
        Junta(4, (1, 2, 3), 0b1101_0101),  # The third variable has influence 1/4.
        Junta(5, (0, 1, 2, 4), 0x6AAA),
        build_parity(6, range(1, 6)),
    ),
)

CLASS = TargetClass(
    name="junta",
    description="a junta",
    all_targets=lambda n: iter_juntas(n, MAX_ENUMERATED_K),
    random_target=sample_target,
    parameters=lambda target: (max(1, len(target.variables)),),
    shape=Shape(Target, {"relevant": Sort.SET}),
    to_record=lambda target: Target(VariableSet(target.relevant)),
    assumptions=(irrelevant_flips_keep_the_label,),
    goals=(only_relevant,),
    test_plan=TEST_PLAN,
)
