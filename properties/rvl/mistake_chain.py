"""Exact probabilities for phase 1 of RVL, from the distribution of its next mistake.

Phase 1 makes a mistake exactly when the label changes (rvl.mistakes), so repeated points and
irrelevant flips can be omitted. That leaves the simple walk on the target's relevant variables.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import permutations, product

lazy from flint import arb, arb_mat, fmpq, fmpq_mat

from rwverify.concepts.junta import Junta, iter_juntas
from rwverify.points import iter_set_bits, to_text
from rwverify.probability.numbers import is_less, to_interval
from rwverify.verdicts import Outcome, Witness, exhaust

type _BudgetRule = Callable[[Junta, float], int]

SMALL_SCOPE = "every function of k <= 3 variables, from every point"


def list_small_functions() -> list[Junta]:
    return [target for k in (1, 2, 3) for target in list_canonical_functions(k)]


@cache
def list_canonical_functions(k: int) -> list[Junta]:
    """Return the functions of exactly `k` variables, up to renaming and negation."""
    seen: set[int] = set()
    functions = []
    for junta in iter_juntas(k, k):
        if len(junta.variables) == k and junta.table not in seen:
            functions.append(junta)
            seen.update(_iter_equivalent_tables(junta))
    return functions


def _iter_equivalent_tables(junta: Junta) -> Iterator[int]:
    for order, signs in product(permutations(junta.variables), junta.rows):
        renamed = Junta(junta.n, order, junta.table)
        table = sum(renamed(x ^ signs) << x for x in junta.rows)
        yield from (table, table ^ (1 << len(junta.rows)) - 1)


class MistakeChain:
    """Entry (x, y) of `by_variable[j]` is Pr(from x, the next mistake flips j and ends at y)."""

    def __init__(self, target: Junta) -> None:
        k, size = target.n, 1 << target.n
        self.k, self.zero = k, fmpq_mat(size, size)
        self.identity, self.ones = self.zero**0, fmpq_mat(size, 1, [1] * size)
        correct, mistaken = fmpq_mat(size, size), [fmpq_mat(size, size) for _ in range(k)]
        for x, j in product(range(size), range(k)):
            y = x ^ 1 << j
            (correct if target(x) == target(y) else mistaken[j])[x, y] = fmpq(1, k)
        visits = (self.identity - correct).inv()
        self.by_variable = [visits * step for step in mistaken]

    def sum_transitions(self, variables: int) -> fmpq_mat:
        """Return the transition matrix of the next mistake, restricted to flips of `variables`."""
        return sum((self.by_variable[j] for j in iter_set_bits(variables)), self.zero)

    def compute_miss_probabilities(self, i: int, mistakes: int) -> list[fmpq]:
        """Return, for each start, Pr(none of the next `mistakes` mistakes flips variable `i`)."""
        others = self.sum_transitions((1 << self.k) - 1 - (1 << i))
        return list((others**mistakes * self.ones).entries())

    def compute_failure_probabilities(self, budget: int) -> list[arb]:
        """Return, for each start, Pr(phase 1 exhausts `budget` before it finds every variable).

        Each is an interval, since at real budgets the exact fractions have thousands of digits.
        """
        all_variables = (1 << self.k) - 1
        identity, ones = arb_mat(self.identity), arb_mat(self.ones)
        failure = {all_variables: 0 * ones}
        for found in reversed(range(all_variables)):
            idle = arb_mat(self.sum_transitions(found))
            exhausted = idle**budget
            progress = 0 * ones
            for j in iter_set_bits(all_variables ^ found):
                progress += arb_mat(self.by_variable[j]) * failure[found | 1 << j]
            # The sum of idle^t over t < budget, times `progress`.
            later = (identity - exhausted) * (identity - idle).solve(progress)
            failure[found] = exhausted * ones + later
        return list(failure[0].entries())


def check_failure_probability(get_budget: _BudgetRule, *, scope: str = SMALL_SCOPE) -> Outcome:
    """Check that phase 1 with `get_budget(target, delta)` fails with probability <= delta."""

    def find_fault(target: Junta, delta: Fraction) -> Witness | None:
        budget, chain = get_budget(target, float(delta)), MistakeChain(target)
        for x, probability in enumerate(chain.compute_failure_probabilities(budget)):
            if is_less(to_interval(delta), probability):
                case = {"target": str(target), "start": to_text(x, target.n), "delta": str(delta)}
                return case | {"budget": budget, "probability": float(probability)}
        return None

    deltas = [Fraction(percent, 100) for percent in (99, 50, 10, 1)]
    faults = (find_fault(target, delta) for target in list_small_functions() for delta in deltas)
    return exhaust(faults, scope=f"{scope}, at delta = 0.99, 0.5, 0.1 and 0.01")
