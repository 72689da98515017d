"""Tactics for induction over the integers."""

import sympy as sp

from ..kernel import rules, terms
from ..kernel.evaluation import to_rational
from ..kernel.goals import Goal
from ..kernel.lemmas import SPECIAL_CASE, LemmaInstance
from ..kernel.terms import ONE, ZERO, Term, build_node, find_subterms, get_symbols, is_integer
from ..printer import format_text
from .calculus import build_slack
from .context import INEQUALITIES, GoalContext, SideGoal, Tactic, Tactics, build_cut, build_split
from .simplification import is_multiplicative

_DISCRETE_KINDS = (sp.Sum, sp.Product, sp.factorial, sp.harmonic, sp.binomial)


def try_induction(context: GoalContext) -> Tactics:
    goal, integers = context.goal, list(filter(is_integer, context.variables))
    for n in [n for n in integers if _is_discrete_in(n, goal.conclusion)] or integers:
        is_nested = any(_is_induction_hypothesis(fact, n, goal) for fact in goal.hypotheses)
        if is_nested or (start := _find_base_case(context, n)) is None:
            continue
        # A hypothesis about a sum up to n would become a premise of the induction hypothesis.
        pruned = rules.drop_hypotheses(goal, (h for h in goal.hypotheses if _is_discrete_in(n, h)))
        reduction = rules.apply_induction(pruned.subgoals[0], n, start)
        note = f"By induction on {n.name} from {format_text(start)}: {format_text(goal.conclusion)}"
        yield Tactic(pruned, "", (Tactic(reduction, note, (SideGoal(), None, None)),))
        # The slack of a multiplicative goal is compared only after taking logarithms.
        if context.kind in INEQUALITIES and not is_multiplicative(context):
            step = reduction.subgoals[2]
            fact = build_node(sp.Ge, build_slack(step.conclusion), build_slack(goal.conclusion))
            plan = Tactic(rules.drop_hypotheses(step.to_subgoal(fact), step.hypotheses[-1:]))
            cut = build_cut(step, fact, "The difference of the sides is nondecreasing", plan)
            yield Tactic(pruned, "", (Tactic(reduction, note, (SideGoal(), None, cut)),))


def _is_discrete_in(n: Term, tree: Term) -> bool:
    """Return whether `n` occurs in an index range, factorial, harmonic number or binomial."""
    parts = find_subterms(tree, *_DISCRETE_KINDS, terms.ForAll)
    return any(n in get_symbols(p.args[1] if type(p) in terms.INDEX_BINDERS else p) for p in parts)


def _is_induction_hypothesis(fact: Term, n: Term, goal: Goal) -> bool:
    if type(fact) is not terms.Disjunction:
        return False
    successor = terms.replace_symbols(fact.args[-1], {n: terms.add_terms(n, ONE)})
    sides = [side.args[0] if type(side) is sp.log else side for side in goal.conclusion.args]
    return successor in (goal.conclusion, build_node(type(goal.conclusion), *sides))


def _find_base_case(context: GoalContext, n: Term) -> Term | None:
    bound = context.find_bound(n, -1)
    if bound is not None and not get_symbols(bound):
        return to_rational(min(point[n] for point in context.points))
    if bound is None or not is_integer(bound):
        return None
    is_attained = 0 in context.compare_terms(n, bound)
    return bound if is_attained else context.simplify_term(terms.add_terms(bound, ONE))


def split_initial_cases(context: GoalContext) -> Tactics:
    """Split off the first 32 integers for evaluation, as the inductive step may fail on them."""
    if len(context.variables) == 1 and is_integer(n := context.variables[0]):
        start = _find_base_case(context, n)
        if start is not None and start.is_Integer and context.find_bound(n, 1) is None:
            yield build_split(context.goal, build_node(sp.Ge, n, start + 32))


def has_discrete_term(tree: Term) -> bool:
    return bool(find_subterms(tree, *_DISCRETE_KINDS))


def cancel_discrete_terms(context: GoalContext) -> Tactics:
    """Reduce to a calculus goal if all sums and factorials cancel, as in an inductive step."""
    if context.kind in INEQUALITIES and has_discrete_term(context.conclusion):
        slack = context.simplify_term(build_slack(context.conclusion))
        if not has_discrete_term(slack):
            fact, powers = build_node(INEQUALITIES[context.kind], slack, ZERO), _find_powers(slack)
            facts = context.hypotheses
            unused = (h for h in facts if has_discrete_term(h) or _find_powers(h) - powers)
            pruned = rules.drop_hypotheses(context.goal.to_subgoal(fact), unused)
            yield build_cut(context.goal, fact, "", Tactic(pruned, use_max_rounds=True))


def _find_powers(tree: Term) -> set[Term]:
    """Return the powers with a variable exponent, each of which triggers lemma instances."""
    return {power for power in find_subterms(tree, sp.Pow) if get_symbols(power.exp)}


def try_pascal_induction(context: GoalContext) -> Tactics:
    """Prove a bound on binomial(n, k) for all k at once, as Pascal's rule also refers to k - 1."""
    goal = context.goal
    for upper, lower in dict.fromkeys(b.args for b in find_subterms(goal.conclusion, sp.binomial)):
        rows, columns = get_symbols(upper), get_symbols(lower) - get_symbols(upper)
        if len(rows) != 1 or len(columns) != 1 or not all(map(is_integer, rows | columns)):
            continue
        [n], [k] = rows, columns
        start = to_rational(min(point[n] for point in context.points))
        premise = terms.join_conjuncts(*(h for h in goal.hypotheses if k in get_symbols(h)))
        for_all = terms.ForAll(terms.build_implication(premise, goal.conclusion), sp.Tuple(k))
        row = goal.drop_facts_on(k).add_facts(build_node(sp.Ge, n, start)).to_subgoal(for_all)
        reduction, indices = rules.apply_induction(row, n, start), (k, terms.subtract_terms(k, ONE))
        lemmas = tuple(LemmaInstance(SPECIAL_CASE, (for_all, j)) for j in indices)
        step = Tactic(rules.apply_introduction(reduction.subgoals[2]), "", (SideGoal(lemmas),))
        method = f"By induction on {n.name} from {start} with Pascal's rule, for all {k.name}"
        note = f"{method}: {format_text(goal.conclusion)}"
        plan = Tactic(reduction, note, (SideGoal(), SideGoal(), step))
        yield Tactic(rules.use_lemma(goal, row, {}), "", (plan, SideGoal(lemmas[:1])))
