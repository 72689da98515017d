"""Tactics from single-variable calculus and interval arithmetic."""

from itertools import pairwise

import sympy as sp
from flint import fmpq

from ..kernel import rules, terms
from ..kernel.domains import differentiate_term
from ..kernel.evaluation import get_endpoints, to_rational
from ..kernel.goals import Goal
from ..kernel.ratios import Ratio
from ..kernel.terms import MINUS_ONE, ONE, ZERO, Term, build_node, get_symbols, replace_symbols
from ..printer import format_text
from .context import INEQUALITIES, GoalContext, SideGoal, Tactic, Tactics, build_cut, build_split
from .sampling import compute_sign, compute_truth, compute_value

MAX_BOX_COUNT = 1_500


def build_slack(inequality: terms.Formula) -> Term:
    """Return the greater side of `inequality` minus the lesser side."""
    sides = inequality.args if type(inequality) in (sp.Ge, sp.Gt) else inequality.args[::-1]
    return terms.subtract_terms(*sides)


def try_derivatives(context: GoalContext) -> Tactics:
    for x in context.variables if context.kind in INEQUALITIES else ():
        for f in _scale_slack(context, x):
            goal = context.goal.to_subgoal(build_node(INEQUALITIES[context.kind], f, ZERO))
            try:
                tactics = [*_try_monotonicity(context, goal, x), *_try_concavity(context, goal, x)]
            except terms.RuleError:
                continue
            yield from (build_cut(context.goal, goal.conclusion, "", tactic) for tactic in tactics)


def _scale_slack(context: GoalContext, x: Term) -> list[Term]:
    """Return positive multiples of the slack whose derivative drops a log, an exp or a degree."""
    normal = context.normal
    slack = normal.to_ratio(build_slack(context.conclusion))
    numer, atoms = Ratio(slack.numer), context.get_atoms(slack.numer, x=x)
    if all(atom == x for atom in atoms.values()):
        return []
    logs, exps, multiples = [], [], []
    for k, atom in atoms.items():
        degree = int(slack.numer.degrees()[k])
        if type(atom) is sp.log and degree == 1:
            logs.append(numer * Ratio(slack.numer.derivative(k)) ** -1)
        elif type(atom) is sp.exp:
            exps += [numer * normal.to_ratio(atom) ** -d for d in dict.fromkeys((degree, 1))]
    for scaled in (ratio for ratio in (*logs, slack, numer, *exps) if not ratio.numer.is_zero()):
        if (signs := context.get_signs(normal.to_term(slack * scaled**-1))) in ({1}, {-1}):
            multiples.append(normal.to_term(scaled if 1 in signs else -scaled))
    return list(dict.fromkeys(multiples))


def _try_monotonicity(context: GoalContext, goal: Goal, x: Term) -> Tactics:
    f, points = goal.conclusion.lhs, context.points
    derivative = context.normal.to_ratio(differentiate_term(f, x))
    derivative_term = context.normal.to_term(derivative)
    slopes = [compute_sign(derivative_term, point) or 0 for point in points]
    bounds = *context.find_bounds(x, -1), *context.find_bounds(x, 1)
    anchors = *bounds, *context.iter_zeros(derivative.numer, x), ZERO, ONE, sp.S.Half
    for anchor in dict.fromkeys([*anchors, *(y for y in context.variables if y != x)]):
        sides = [compute_sign(terms.subtract_terms(x, anchor), point) or 0 for point in points]
        if any(sides) and all(side * sign >= 0 for side, sign in zip(sides, slopes, strict=True)):
            anchor_signs = context.get_signs(replace_symbols(f, {x: anchor}))
            if -1 not in anchor_signs:
                break
    else:
        return
    strictly = type(goal.conclusion) is sp.Gt and 0 in anchor_signs

    def build_tactic(case: Goal, side: int) -> Tactic:
        limit = context.find_bound(x, side)
        reduction = rules.apply_monotonicity(case, x, anchor, side, limit, strictly=strictly)
        trend = "increases from" if side == 1 else "decreases up to"
        note = f"By its derivative, {format_text(f)} {trend} {x.name} = {format_text(anchor)}"
        return Tactic(reduction, note, (SideGoal(), SideGoal(), None, None))

    if {1, -1} <= set(sides):
        split = rules.split_cases(goal, build_node(sp.Ge, x, anchor))
        yield Tactic(split, "", tuple(map(build_tactic, split.subgoals, (1, -1), strict=True)))
    else:
        yield build_tactic(goal, 1 if 1 in sides else -1)


def _try_concavity(context: GoalContext, goal: Goal, x: Term) -> Tactics:
    f, ends = goal.conclusion.lhs, (context.find_bound(x, -1), context.find_bound(x, 1))
    if None in ends or any(-1 in context.get_signs(replace_symbols(f, {x: end})) for end in ends):
        return
    derivative = context.simplify_term(differentiate_term(f, x))
    if 1 not in context.get_signs(differentiate_term(derivative, x)):
        left, right = map(format_text, ends)
        note = f"{format_text(f)} is concave for {x.name} from {left} to {right}"
        plans = (SideGoal(), SideGoal(), None, None, None)
        yield Tactic(rules.apply_concavity(goal, x, *ends), note, plans)


def split_on_minimum(context: GoalContext) -> Tactics:
    """Split on the sign of the slack at a stationary point, to separate the positive case."""
    for x in context.variables if context.kind in INEQUALITIES else ():
        f = build_slack(context.conclusion)
        for zero in context.iter_zeros(context.normal.to_ratio(differentiate_term(f, x)).numer, x):
            minimum = context.simplify_term(replace_symbols(f, {x: zero}))
            if get_symbols(minimum) and {1, -1} <= context.get_signs(minimum):
                yield build_split(context.goal, build_node(sp.Gt, minimum, ZERO))


def try_intervals(context: GoalContext) -> Tactics:
    box = {}
    for x in context.variables:
        ends = [[b for b in context.find_bounds(x, side) if not get_symbols(b)] for side in (-1, 1)]
        low, high = (compute_value(bounds[0], {}) if bounds else None for bounds in ends)
        if low is None or high is None:
            return
        low, high = get_endpoints(low)[0], get_endpoints(high)[1]
        if terms.is_integer(x):
            low, high = fmpq(low.ceil()), fmpq(high.floor())
            facts = [fact for fact in context.hypotheses if get_symbols(fact) == {x}]
            low += int(any(compute_truth(fact, {x: low}) is False for fact in facts))
            high -= int(any(compute_truth(fact, {x: high}) is False for fact in facts))
        box[x] = to_rational(low), to_rational(high)
    if box:
        ranges = ", ".join(f"{a} <= {x.name} <= {b}" for x, (a, b) in box.items())
        reduction = rules.evaluate_intervals(context.goal, box, bits=128, max_boxes=MAX_BOX_COUNT)
        note = f"By interval arithmetic for {ranges}: {format_text(context.conclusion)}"
        yield Tactic(reduction, note, (SideGoal(),))


def split_range(context: GoalContext) -> Tactics:
    """Split at a zero of the slack, or split off an end interval on which it is monotone."""
    if len(context.variables) != 1 or context.kind not in INEQUALITIES:
        return
    [x], f = context.variables, build_slack(context.conclusion)
    values = sorted({point[x] for point in context.points})
    interior = values[1:-1]
    probes = (c for c in (fmpq(0), fmpq(1), fmpq(1, 2), *interior) if values[0] < c < values[-1])
    pivots = [c for c in probes if compute_sign(f, {x: c}) == 0][:2]
    for scaled in _scale_slack(context, x)[:1]:
        derivative = context.simplify_term(differentiate_term(scaled, x))
        signs = [(c, sign) for c in interior if (sign := compute_sign(derivative, {x: c}))]
        changes = [(a, b) for (a, before), (b, after) in pairwise(signs) if before != after]
        if changes and signs[0][1] == 1 and context.find_bound(x, -1) is not None:
            pivots.append(changes[0][0])
        if changes and (signs[-1][1] == 1) == (context.find_bound(x, 1) is None):
            pivots.append(changes[-1][1])
        if changes and signs[0][1] == -1 and context.find_bound(x, -1) is None:
            pivots.append(changes[0][0])
    for pivot in dict.fromkeys(pivots):
        yield build_split(context.goal, build_node(sp.Ge, x, to_rational(pivot)))


def try_limit_at_infinity(context: GoalContext) -> Tactics:
    """Substitute the reciprocal if the slack is below 1e-9 in magnitude at x = 1e12."""
    if context.kind in INEQUALITIES and len(context.variables) == 1:
        slack = compute_value(build_slack(context.conclusion), {context.variables[0]: fmpq(10**12)})
        if slack is not None and abs(slack) < fmpq(1, 10**9):
            yield from substitute_reciprocal(context)


def substitute_reciprocal(context: GoalContext) -> Tactics:
    """Substitute x = 1/u, so that u = 0 can be the anchor of the monotonicity rule."""
    for x in context.variables if context.kind in INEQUALITIES else ():
        is_unbounded = context.get_signs(x) == {1} and context.find_bound(x, 1) is None
        if is_unbounded and not x.name.endswith("'") and _scale_slack(context, x):
            u = terms.create_fresh_symbol(f"{x.name}'", context.goal.to_formula())
            inverse = {x: terms.build_power(u, MINUS_ONE)}
            facts = (replace_symbols(fact, inverse) for fact in context.hypotheses)
            conclusion = replace_symbols(context.conclusion, inverse)
            lemma = Goal((build_node(sp.Gt, u, ZERO), *facts), conclusion)
            reduction = rules.use_lemma(context.goal, lemma, {u: terms.build_power(x, MINUS_ONE)})
            yield Tactic(reduction, f"Put {x.name} = 1/{u.name}", (None, SideGoal()))
