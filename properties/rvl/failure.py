"""Section 4.3: RVL's probabilities of finding a variable and of failing, against exact values."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import ceil, floor, log
from typing import Any, cast

from rwverify.claims import claim
from rwverify.concepts.junta import Junta
from rwverify.engines.exact import analyse_machine
from rwverify.engines.state_search import create_state_machine
from rwverify.juntas import compute_influences
from rwverify.learners import rvl
from rwverify.points import format_variable, to_text
from rwverify.probability.mixing import point_probabilities
from rwverify.verdicts import Outcome, Verdict, all_of
from rwverify.walks import Walk

from ..support.decorators import Faults, add_negative_control, exhaust_cases
from . import mistake_chain
from .mistake_chain import MistakeChain, check_failure_probability, list_canonical_functions

_SECTION = "Bentov 4.3"


def compute_block_length(k: int) -> float:
    """Return the m of section 4.3."""
    return 2 * k * (1 + log(k))


@add_negative_control(point_count=3)
@claim(
    "rvl.influence",
    _SECTION,
    "A relevant variable of a k-junta has influence at least 2/2^k.",
    recorded=Verdict.BOUNDED,
)
@exhaust_cases("every function of k <= 4 variables")
def check_influence(*, point_count: int = 2) -> Faults:
    # Negating the output changes no influence, so the last table entry is fixed at 0.
    tables = ((k, table) for k in range(1, 5) for table in range(1 << (1 << k) - 1))
    for k, table in tables:
        f = Junta(k, tuple(range(k)), table)
        for j, influence in enumerate(compute_influences(f)):
            if influence and influence.numerator << k < point_count * influence.denominator:
                yield {"f": str(f), "variable": format_variable(j), "influence": str(influence)}
        yield None


@add_negative_control(numerator=2)
@claim(
    "rvl.sensitive-point",
    _SECTION,
    "From any point, m - 1 steps on the k relevant bits, with m = 2k(1 + log k) rounded up, end "
    "where the flip of a given relevant variable changes the label with probability above 1/2^k.",
    recorded=Verdict.BOUNDED,
)
@exhaust_cases("every edge, k <= 16, uniform and lazy walks")
def check_sensitive_point(*, numerator: int = 1) -> Faults:
    for walk, k in product((Walk.UNIFORM, Walk.LAZY), range(1, 17)):
        probabilities = point_probabilities(walk, k, ceil(compute_block_length(k)) - 1)
        for distance in range(k):
            probability = probabilities[distance] + probabilities[distance + 1]
            case = {"walk": walk, "k": k, "distance": distance, "probability": str(probability)}
            yield None if probability > Fraction(numerator, 2**k) else case


@add_negative_control(get_length=lambda k: 1)
@claim(
    "rvl.discovery",
    _SECTION,
    "From any point, a block of m = 2k(1 + log k) mistakes, even rounded down, finds a given "
    "relevant variable with probability above 1/(k 2^k).",
    recorded=Verdict.BOUNDED,
    depends_on=["rvl.mistakes"],
)
@exhaust_cases(mistake_chain.SMALL_SCOPE)
def check_discovery(*, get_length: Callable[[int], float] = compute_block_length) -> Faults:
    for target in mistake_chain.list_small_functions():
        k, chain = target.n, MistakeChain(target)
        for i in range(k):
            for start, miss in enumerate(chain.compute_miss_probabilities(i, floor(get_length(k)))):
                details = {"target": str(target), "start": to_text(start, k)}
                details |= {"variable": format_variable(i), "probability": str(1 - miss)}
                yield None if (1 - miss) * k * 2**k > 1 else details


def _create_with_budget(k: int, budget: int) -> rvl.Rvl:
    learner: Any = rvl.Rvl(k, k)
    learner.phase.state.budget = budget
    return cast(rvl.Rvl, learner)


@exhaust_cases("the learner's own chain at budgets of 1 to 3")
def _check_learner_chain() -> Faults:
    """Check the whole learner against `MistakeChain`, at budgets small enough for it to fail."""
    cases = [*product(list_canonical_functions(2), (1, 3)), (list_canonical_functions(3)[0], 2)]
    for target, budget in cases:
        machine = create_state_machine(_create_with_budget, target.n, budget)
        analysis = analyse_machine(machine, target, rational=False, max_states=2_000)
        success = analysis.identification_probability
        expected = float(1 - MistakeChain(target).compute_failure_probabilities(budget)[0])
        details = {"target": str(target), "budget": budget, "succeeds": success.value}
        is_close = abs(success.value - expected) <= success.error + 1e-12
        yield None if is_close else details | {"should succeed": expected}


def _compute_budget(target: Junta, delta: float) -> int:
    return rvl.Rvl(target.n, target.n, delta=delta).compute_budget()


@claim(
    "rvl.failure",
    _SECTION,
    "With a budget of alpha(k, delta) mistakes for each variable, rounded down, RVL fails with "
    "probability at most delta.",
    recorded=Verdict.BOUNDED,
    depends_on=["rvl.mistakes", "rvl.budget", "rvl.table"],
    neighbour=lambda: check_failure_probability(
        lambda f, delta: 1 + _compute_budget(f, delta) // 50, scope="1/50 of the budget"
    ),
)
def check_failure() -> Outcome:
    return all_of([check_failure_probability(_compute_budget), _check_learner_chain()])
