"""Iterative-deepening proof search: arithmetic first, then each tactic generator in order."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from ..kernel import rules, terms
from ..kernel.arithmetic import Model
from ..kernel.goals import Goal, Proof, Reduction
from ..kernel.lemmas import LemmaInstance
from . import calculus, induction, series, simplification
from .context import GoalContext, SideGoal, Tactic, TacticGenerator
from .lemma_instantiation import QueryResult, run_queries, try_without_signs
from .sampling import Sampler

MAX_QUERIES = 1_500
MAX_UNKNOWN_COUNT = 40  # A query that returns `unknown` uses its whole budget and gives no model.
MAX_ROUNDS = 12
_INITIAL_ROUNDS = 2
_MAX_SIDE_DEPTH = 2

# The tactic generators that are tried before the first Z3 query.
_PREPROCESSING = (
    simplification.evaluate_constant,
    simplification.introduce_quantifier,
    simplification.eliminate_symbol,
    simplification.split_summands,
)
# These always terminate, so they cost no depth.
_STRUCTURAL = (
    simplification.split_connective,
    simplification.try_expectation,
    induction.cancel_discrete_terms,
    simplification.take_logarithms,
    try_without_signs,
)
# The other generators by depth cost, for goals with and without sums or factorials.
_DISCRETE = {
    1: (
        induction.try_pascal_induction,
        series.try_tail_bounds,
        induction.try_induction,
        simplification.split_piecewise,
        calculus.try_intervals,
        series.try_closed_forms,
    ),
    2: (simplification.split_endpoints, calculus.split_range, induction.split_initial_cases),
}
_SMOOTH = {
    0: (calculus.try_limit_at_infinity,),
    1: (
        simplification.split_piecewise,
        simplification.split_factors,
        calculus.try_derivatives,
        calculus.try_intervals,
        simplification.exponentiate_sides,
        induction.try_induction,
    ),
    2: (
        calculus.split_on_minimum,
        simplification.split_endpoints,
        calculus.substitute_reciprocal,
        calculus.split_range,
        induction.split_initial_cases,
    ),
}


@dataclass(frozen=True)
class Derivation:
    proof: Proof
    lines: tuple[str, ...] = ()  # The human-readable steps.


def combine_proofs(reduction: Reduction, parts: Sequence[Derivation], note: str = "") -> Derivation:
    lines = tuple(f"· {line}" if note else line for part in parts for line in part.lines)
    proof = reduction.build_proof([part.proof for part in parts])
    return Derivation(proof, (note, *lines) if note else lines)


class Prover:
    def __init__(self) -> None:
        self.models: list[Model] = []
        self._sampler = Sampler()
        self._contexts: dict[Goal, GoalContext] = {}
        self._queries: dict[Goal, Iterator[QueryResult]] = {}
        self._query_counts: Counter[Goal] = Counter()
        self._proved: dict[Goal, Derivation] = {}
        self._failed_efforts: dict[Goal, tuple[int, int]] = {}
        self._rounds = self._unknown_count = 0

    def prove_goal(self, goal: Goal, depths: Iterable[int]) -> Derivation | None:
        for depth in depths:
            # Generated subgoals rarely need many lemmas, so their round limit grows with depth.
            self._rounds = min(2 * depth + 2, MAX_ROUNDS)
            if result := self._solve_goal(goal, depth, MAX_ROUNDS):
                return result
        return None

    def is_provable(self, formula: terms.Formula) -> bool:
        return self.run_arithmetic(Goal((), formula)) is not None

    def get_context(self, goal: Goal) -> GoalContext:
        if goal not in self._contexts:
            self._contexts[goal] = GoalContext(goal, self._sampler.get_sample(goal))
        return self._contexts[goal]

    def _solve_goal(self, goal: Goal, depth: int, rounds: int) -> Derivation | None:
        if goal in self._proved:
            return self._proved[goal]
        if set(terms.get_conjuncts(goal.conclusion)) <= set(goal.hypotheses):
            return combine_proofs(rules.apply_assumption(goal), [])
        if self._query_counts.total() >= MAX_QUERIES or self._unknown_count >= MAX_UNKNOWN_COUNT:
            return None
        if self._failed_efforts.get(goal, (0, 0)) >= (effort := (self._rounds, depth)):
            return None
        self._failed_efforts[goal] = effort
        context = self.get_context(goal)
        result = self._search_proof(context, depth, rounds) if context.is_plausible else None
        if result:
            self._proved[goal] = result
        return result

    def _search_proof(self, context: GoalContext, depth: int, rounds: int) -> Derivation | None:
        result = (
            self._try_generators(context, _PREPROCESSING, depth)
            or self.run_arithmetic(context.goal, _INITIAL_ROUNDS)
            or self._try_generators(context, _STRUCTURAL, depth)
            or self.run_arithmetic(context.goal, rounds)
        )
        if result or not context.points:
            return result
        is_discrete = induction.has_discrete_term(context.conclusion)
        if is_discrete and any(context.iter_tactics([induction.cancel_discrete_terms])):
            return None
        for cost, group in (_DISCRETE if is_discrete else _SMOOTH).items():
            if depth >= cost and (result := self._try_generators(context, group, depth - cost)):
                return result
        return None

    def _try_generators(
        self, context: GoalContext, generators: Sequence[TacticGenerator], depth: int
    ) -> Derivation | None:
        tactics = context.iter_tactics(generators)
        return next(filter(None, (self._run_tactic(tactic, depth) for tactic in tactics)), None)

    def _run_tactic(self, tactic: Tactic, depth: int) -> Derivation | None:
        subgoals = tactic.reduction.subgoals
        tasks = list(zip(subgoals, tactic.plans or [None] * len(subgoals), strict=True))
        if not all(self.get_context(goal).is_plausible for goal, plan in tasks if plan is None):
            return None
        parts: dict[int, Derivation] = {}
        # Side goals come last: they are not needed if a main subgoal fails.
        for k in sorted(range(len(tasks)), key=lambda k: isinstance(tasks[k][1], SideGoal)):
            goal, plan = tasks[k]
            if isinstance(plan, Tactic):
                result = self._run_tactic(plan, depth)
            elif plan is None:
                rounds = MAX_ROUNDS if tactic.use_max_rounds else self._rounds
                result = self._solve_goal(goal, depth, rounds)
            elif plan.lemmas:
                result = self.run_arithmetic(goal, MAX_ROUNDS, plan.lemmas)
            else:
                result = self._solve_goal(goal, min(depth, _MAX_SIDE_DEPTH), MAX_ROUNDS)
            if result is None:
                return None
            parts[k] = Derivation(result.proof) if isinstance(plan, SideGoal) else result
        return combine_proofs(tactic.reduction, [parts[k] for k in sorted(parts)], tactic.note)

    def run_arithmetic(
        self, goal: Goal, rounds: int = MAX_ROUNDS, lemmas: Sequence[LemmaInstance] = ()
    ) -> Derivation | None:
        """Resume the Z3 refinement loop for `goal`, up to `rounds` queries over all calls."""
        if goal in self._proved:
            return self._proved[goal]
        remaining = self._queries.setdefault(goal, run_queries(self.get_context(goal), lemmas))
        for result in islice(remaining, max(0, rounds - self._query_counts[goal])):
            self._query_counts[goal] += 1
            if isinstance(result, Tactic):
                self._proved[goal] = combine_proofs(result.reduction, [], result.note)
                return self._proved[goal]
            if result is None:
                self._unknown_count += 1
            else:
                self.models.append(result)
        return None
