"""Proof rules. Each reduces a goal to subgoals whose conjunction implies it."""

from collections.abc import Iterable, Mapping
from itertools import starmap

import sympy as sp
from flint import arb, ctx, fmpq

from rwverify.engines import solver

from . import terms
from .arithmetic import Encoding, Model
from .domains import build_regularity, differentiate_term
from .evaluation import Point, evaluate_formula
from .goals import Goal, Reduction, reduce_goal, require_true
from .lemmas import LemmaInstance
from .normal_form import NormalForm
from .terms import ONE, ZERO, Formula, Term, build_node, get_symbols, replace_symbols


def cite_claim(goal: Goal) -> Reduction:
    """Assume `goal`, an earlier claim, and record it in `cited`."""
    return reduce_goal(goal, cited=[goal])


def apply_assumption(goal: Goal) -> Reduction:
    conjuncts = set(terms.get_conjuncts(goal.conclusion))
    require_true(conjuncts <= set(goal.hypotheses), "the conclusion is not a hypothesis")
    return reduce_goal(goal)


def apply_cut(goal: Goal, fact: Formula) -> Reduction:
    return reduce_goal(goal, goal.to_subgoal(fact), goal.add_facts(fact))


def split_cases(goal: Goal, condition: Formula) -> Reduction:
    negation = terms.negate_formula(condition)
    return reduce_goal(goal, goal.add_facts(condition), goal.add_facts(negation))


def use_lemma(goal: Goal, lemma: Goal, *instances: Mapping[Term, Term]) -> Reduction:
    """Prove `lemma`, then assume its `instances`, omitting premises that `goal` already has."""
    extended = goal
    for case in map(lemma.build_instance, instances):
        premise = terms.join_conjuncts(*(h for h in case.hypotheses if h not in goal.hypotheses))
        extended = extended.add_facts(terms.build_implication(premise, case.conclusion))
    return reduce_goal(goal, lemma, extended)


def drop_hypotheses(goal: Goal, hypotheses: Iterable[Formula]) -> Reduction:
    dropped = set(hypotheses)
    kept = tuple(h for h in goal.hypotheses if h not in dropped)
    return reduce_goal(goal, Goal(kept, goal.conclusion))


def replace_symbol(goal: Goal, x: Term, term: Term) -> Reduction:
    """Prove x == term, then prove `goal` with `term` substituted for `x`."""
    equality = goal.to_subgoal(build_node(sp.Eq, x, term))
    return reduce_goal(goal, equality, goal.build_instance({x: term}))


def apply_introduction(goal: Goal) -> Reduction:
    """Split a conjunction, or instantiate a quantifier at an arbitrary index or outcome."""
    conclusion = goal.conclusion
    if type(conclusion) is terms.ForAll:
        body, (index, *limits) = conclusion.args
        k = terms.create_fresh_symbol(index.name, goal.to_formula(), integer=True)
        in_range = goal.add_facts(terms.build_range_check(k, tuple(limits)))
        return reduce_goal(goal, in_range.to_subgoal(replace_symbols(body, {index: k})))
    if type(conclusion) is terms.AlmostSurely:
        return reduce_goal(goal, _fix_outcome(goal.to_subgoal(conclusion.args[0])))
    require_true(type(conclusion) is terms.Conjunction, "the conclusion is not a conjunction")
    parts = conclusion.args
    return reduce_goal(
        goal, *(goal.add_facts(*parts[:k]).to_subgoal(p) for k, p in enumerate(parts))
    )


def _fix_outcome(goal: Goal) -> Goal:
    pointwise = (h.args[0] for h in goal.hypotheses if type(h) is terms.AlmostSurely)
    free = get_symbols(goal.to_formula())
    variables = [x for x in free if type(x) is terms.RandomVariable]
    outcome = {x: terms.create_symbol(f"{x.name}(ω)") for x in variables}
    require_true(free.isdisjoint(outcome.values()), "an outcome is already fixed")
    extended = goal.add_facts(*(replace_symbols(fact, outcome) for fact in pointwise))
    return extended.to_subgoal(replace_symbols(goal.conclusion, outcome))


def apply_expectation(goal: Goal) -> Reduction:
    """Reduce an inequality that is linear in expectations to the same one at every outcome."""

    def strip_expectation(term: Term) -> Term:
        if type(term) is terms.Expectation:
            (operand,) = term.args
            is_integrable = terms.Integrable(operand) in goal.hypotheses
            is_finite = type(operand) is terms.Indicator or is_integrable
            require_true(is_finite, "an expectation is not known to be finite")
            return operand
        if type(term) is sp.Add:
            return terms.add_terms(*map(strip_expectation, term.args))
        if type(term) is sp.Mul:  # Strip one factor only. The others act as constants.
            factors = list(term.args)
            for k, factor in enumerate(factors):
                if any(type(part) is terms.Expectation for part in terms.iter_subterms(factor)):
                    stripped = strip_expectation(factor)
                    return terms.multiply_terms(*factors[:k], stripped, *factors[k + 1 :])
        return term

    kind = type(goal.conclusion)
    require_true(kind in (sp.Le, sp.Ge, sp.Eq), "expectation preserves only <=, >= and ==")
    require_true(not terms.is_random(goal.conclusion), "a random variable is outside E and Pr")
    inequality = build_node(kind, *map(strip_expectation, goal.conclusion.args))
    return reduce_goal(goal, _fix_outcome(goal.to_subgoal(inequality)))


def apply_induction(goal: Goal, n: Term, start: Term) -> Reduction:
    is_valid = terms.is_integer(n) and n not in get_symbols(start)
    require_true(is_valid, f"induction requires {n} to be an integer that is not in `start`")
    dependent = (h for h in goal.hypotheses if n in get_symbols(h))
    previous = terms.build_implication(terms.join_conjuncts(*dependent), goal.conclusion)
    in_range = build_node(sp.Ge, n, start)
    step = goal.build_instance({n: terms.add_terms(n, ONE)}).add_facts(in_range, previous)
    return reduce_goal(goal, goal.to_subgoal(in_range), goal.build_instance({n: start}), step)


def apply_monotonicity(
    goal: Goal, x: Term, anchor: Term, side: int, limit: Term | None, *, strictly: bool = False
) -> Reduction:
    """Prove f(x) >= 0, or > 0, from f(anchor) and the monotonicity of f from `anchor` to `x`.

    `x` is right of `anchor` if `side` is 1, left of it if `side` is -1, and not beyond `limit`.
    If f increases `strictly` and x != anchor, then f(anchor) >= 0 implies f(x) > 0.
    """
    require_true(side in (1, -1), f"side must be 1 or -1; got {side}")
    f, t, base = _relax_to_real(goal, x, anchor, *([] if limit is None else [limit]))
    weak, strict = (sp.Ge, sp.Gt) if side == 1 else (sp.Le, sp.Lt)
    relation = strict if strictly else weak

    def bound_by_limit(point: Term, kind: type) -> Formula:
        return terms.TRUE if limit is None else build_node(kind, limit, point)

    interior = base.add_facts(build_node(strict, t, anchor), bound_by_limit(t, strict))
    # f is continuous at x if x is interior, so only the endpoints need a check.
    at_anchor = replace_symbols(build_regularity(f, t, smooth=False), {t: anchor})
    at_x = replace_symbols(build_regularity(f, t, smooth=False), {t: x})
    in_range = terms.join_conjuncts(build_node(relation, x, anchor), bound_by_limit(x, weak))
    start_relation = sp.Ge if strictly else type(goal.conclusion)
    return reduce_goal(
        goal,
        goal.to_subgoal(terms.join_conjuncts(in_range, at_anchor, at_x)),
        interior.to_subgoal(build_regularity(f, t, smooth=True)),
        goal.to_subgoal(build_node(start_relation, replace_symbols(f, {t: anchor}), ZERO)),
        interior.to_subgoal(build_node(relation, differentiate_term(f, t), ZERO)),
    )


def apply_concavity(goal: Goal, x: Term, left: Term, right: Term) -> Reduction:
    """Prove f(x) >= 0, or > 0, from f(left), f(right) and f'' <= 0 between them."""
    f, t, base = _relax_to_real(goal, x, left, right)
    interior = base.add_facts(build_node(sp.Gt, t, left), build_node(sp.Lt, t, right))
    ends = left, right
    continuous = (replace_symbols(build_regularity(f, t, smooth=False), {t: end}) for end in ends)
    return reduce_goal(
        goal,
        goal.to_subgoal(terms.join_conjuncts(terms.build_range_check(x, ends), *continuous)),
        interior.to_subgoal(build_regularity(f, t, smooth=True)),
        *(goal.to_subgoal(replace_symbols(goal.conclusion, {x: end})) for end in ends),
        interior.to_subgoal(
            build_node(sp.Le, differentiate_term(differentiate_term(f, t), t), ZERO)
        ),
    )


def _relax_to_real(goal: Goal, x: Term, *limits: Term) -> tuple[Term, Term, Goal]:
    """Return f with a real symbol t for `x`, that t, and `goal` without its hypotheses on `x`."""
    kind = type(goal.conclusion)
    require_true(
        kind in (sp.Ge, sp.Gt) and goal.conclusion.args[1] is ZERO, "the goal is not f >= 0"
    )
    require_true(type(x) is sp.Symbol, "x must be a scalar symbol")
    require_true(all(x not in get_symbols(limit) for limit in limits), f"a limit depends on {x}")
    t = terms.create_symbol(x.name)
    used = get_symbols(terms.join_conjuncts(goal.to_formula(), *limits))
    require_true(t == x or t not in used, f"the real symbol {t} is already in use")
    return replace_symbols(goal.conclusion.args[0], {x: t}), t, goal.drop_facts_on(x)


def evaluate_intervals(
    goal: Goal, box: Mapping[Term, tuple[Term, Term]], *, bits: int, max_boxes: int
) -> Reduction:
    """Evaluate the conclusion over `box`, which has rational bounds, bisecting where undecided."""
    require_true(get_symbols(goal.conclusion) <= set(box), "a symbol has no bounds")
    require_true(all(type(x) is sp.Symbol for x in box), "only a scalar symbol can have bounds")
    pending = [{x: (fmpq(a.p, a.q), fmpq(b.p, b.q)) for x, (a, b) in box.items()}]
    with ctx.workprec(bits):
        for _ in range(max_boxes):
            cell = pending.pop()
            point: Point = {x: a if a == b else arb(a).union(arb(b)) for x, (a, b) in cell.items()}
            if (truth := evaluate_formula(goal.conclusion, point)) is None and cell:
                x = max(cell, key=lambda x: cell[x][1] - cell[x][0])
                low, high = cell[x]
                require_true(low < high, "the evaluation is undecided")
                middle = (low + high) / 2
                below, above = middle, middle
                if terms.is_integer(x):
                    require_true(low.q == high.q == 1, "an integer needs integer bounds")
                    below, above = fmpq(middle.floor()), fmpq(middle.floor() + 1)
                pending += [{**cell, x: (low, below)}, {**cell, x: (above, high)}]
            else:
                require_true(truth, "the conclusion fails in the box")
            if not pending:
                in_box = terms.join_conjuncts(*starmap(terms.build_range_check, box.items()))
                return reduce_goal(goal, *([goal.to_subgoal(in_box)] if box else []))
    raise terms.RuleError(f"interval evaluation exceeded max_boxes = {max_boxes}")


def decide_arithmetic(
    goal: Goal, normal: NormalForm, lemmas: Iterable[LemmaInstance], *, name: str, budget: int
) -> Reduction | Model | None:
    """Return a reduction if Z3 proves `goal`, a countermodel if it finds one, else None."""
    facts = [*goal.hypotheses, *(instance.to_formula() for instance in lemmas)]
    encoding = Encoding(normal, [*facts, terms.Not(goal.conclusion)])
    answer = solver.decide_formulas(encoding.build_constraints(), name=name, budget=budget)
    if answer.status is solver.Status.UNSAT:
        return reduce_goal(goal)
    return encoding.decode_model(answer.model) if answer.status is solver.Status.SAT else None
