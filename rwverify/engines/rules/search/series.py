"""Tactics that strengthen a bound on a sum for induction, by a closed form or a tail estimate.

The tail estimate is Kummer's test: if T(n) - T(n + 1) >= f(n + 1), the sum of f up to n, plus T(n),
is nonincreasing. T(n) = c n f(n) suits polynomial decay, and T(n) = c f(n) faster decay.
"""

from itertools import product

import sympy as sp
from flint import fmpq
from sympy.concrete.gosper import gosper_sum

from ..kernel import rules, terms
from ..kernel.evaluation import Value, get_endpoints, to_rational
from ..kernel.goals import Goal
from ..kernel.terms import ONE, Formula, Term, build_node, get_symbols, replace_symbols
from ..printer import format_text
from .context import INEQUALITIES, GoalContext, SideGoal, Tactic, Tactics, build_cut, build_split
from .sampling import compute_sign, compute_truth, compute_value

_MAX_SUMMAND_NODES = 25
_MAX_INTEGER = 16  # Gosper's algorithm is slow on high degrees and long shifts.
_PREFIX_LENGTHS = (0, 1, 2, 4, 8, 16, 32, 64)  # Numbers of terms summed exactly, before T applies.
_PROBE_OFFSETS = (0, 1, 2, 3, 5, 10, 100, 10**4, 10**9)  # Offsets at which a guess is evaluated.
_FACTOR_DENOMINATOR = 60


def try_closed_forms(context: GoalContext) -> Tactics:
    """Yield a cut with each sum's closed form, which SymPy guesses and the rules must prove."""
    known = {fact.args[0] for fact in context.hypotheses if type(fact) is sp.Eq}
    for total in _find_outer_sums(context.conclusion) if context.kind is not sp.Eq else ():
        if total not in known and (closed_form := _guess_closed_form(total)) is not None:
            fact = build_node(sp.Eq, total, closed_form)
            note = f"In closed form, {format_text(fact)}"
            yield Tactic(rules.apply_cut(context.goal, fact), note)


def _find_outer_sums(formula: Formula) -> list[Term]:
    """Return the sums in `formula` that do not depend on the index of another sum."""
    sums = terms.find_subterms(formula, sp.Sum)
    return [total for total in sums if get_symbols(total) <= get_symbols(formula)]


def _guess_closed_form(total: Term) -> Term | None:
    body, limits = total.args
    if terms.count_nodes(body) > _MAX_SUMMAND_NODES or not _is_elementary(body, *limits):
        return None
    if any(part.is_Integer and abs(part) > _MAX_INTEGER for part in terms.iter_subterms(body)):
        return None
    try:
        closed_form = gosper_sum(_to_sympy(body), tuple(map(_to_sympy, limits)))
    except sp.BasePolynomialError:
        return None
    return closed_form if closed_form is not None and _is_elementary(closed_form) else None


def _is_elementary(*trees: Term) -> bool:
    kinds = sp.Symbol, sp.Add, sp.Mul, sp.Pow, sp.exp
    return all(type(p) in kinds or p.is_Rational for t in trees for p in terms.iter_subterms(t))


def _to_sympy(term: Term) -> Term:
    return type(term)(*map(_to_sympy, term.args)) if term.args else term


def try_tail_bounds(context: GoalContext) -> Tactics:
    goal = context.goal
    for total in _find_outer_sums(goal.conclusion) if context.kind in INEQUALITIES else ():
        body, (index, first, last) = total.args
        if get_symbols(body) != {index} or set(map(type, get_symbols(last))) != {sp.Symbol}:
            continue
        n = terms.create_fresh_symbol("n", goal.to_formula(), integer=True)
        for length, weight in product(_PREFIX_LENGTHS, (n, ONE)):
            start = context.simplify_term(terms.add_terms(first, sp.Integer(length - 1)))
            if (bound := _guess_bound(context, total, n, start, weight)) is None:
                continue
            replacement = {total: replace_symbols(bound, {n: last})}
            stronger = terms.replace_subterms(goal.conclusion, replacement)
            if _is_plausible(context, stronger, start, last):
                in_tail = build_node(sp.Ge, last, start)
                needs_split = -1 in context.compare_terms(last, start)
                case = goal.add_facts(in_tail) if needs_split else goal
                tactic = _build_bound_tactic(case, total, n, start, bound, stronger)
                yield build_split(goal, in_tail, tactic, None) if needs_split else tactic
                break


def _guess_bound(context: GoalContext, total: Term, n: Term, start: Term, weight: Term) -> Term:
    """Return the sum up to `start` + T(start) - T(n), for T(n) = c * weight * f(n), or None."""
    body, (index, first, _) = total.args
    starts = [k for point in context.points if (k := compute_value(start, point)) is not None]
    unit_tail = terms.multiply_terms(weight, replace_symbols(body, {index: n}))
    successor = terms.add_terms(n, ONE)
    decrease = terms.subtract_terms(unit_tail, replace_symbols(unit_tail, {n: successor}))
    ratio = terms.divide_terms(replace_symbols(body, {index: successor}), decrease)
    factors = [compute_value(ratio, {n: min(starts, default=fmpq(0)) + k}) for k in _PROBE_OFFSETS]
    if not all(factor is not None and factor > 0 for factor in factors):
        return None
    tail = terms.multiply_terms(max(_round_up(c, _FACTOR_DENOMINATOR) for c in factors), unit_tail)
    tail = min(tail, context.simplify_term(tail), key=terms.count_nodes)
    head = terms.add_terms(_build_partial_sum(total, start), replace_symbols(tail, {n: start}))
    if not get_symbols(first) and (number := compute_value(head, {})) is not None:
        is_short = type(number) is fmpq and number.q < 10**9
        head = to_rational(number) if is_short else _round_up(number, 10**9)
    return terms.subtract_terms(head, tail)


def _round_up(number: Value, denominator: int) -> Term:
    return to_rational(fmpq((get_endpoints(number)[1] * denominator).ceil(), denominator))


def _is_plausible(context: GoalContext, formula: Formula, start: Term, last: Term) -> bool:
    """Return whether no shifted sample point with `last` >= `start` falsifies `formula`."""
    shifts = product(context.points, get_symbols(last), _PROBE_OFFSETS)
    return all(
        compute_truth(formula, point) is not False
        for point in ({**p, x: p[x] + offset} for p, x, offset in shifts)
        if compute_sign(terms.subtract_terms(last, start), point) in (0, 1)
        and all(compute_truth(h, point) for h in context.hypotheses if type(h) in terms.SIGNS)
    )


def _build_bound_tactic(
    goal: Goal, total: Term, n: Term, start: Term, bound: Term, stronger: Formula
) -> Tactic:
    fixed = (h for h in goal.hypotheses if get_symbols(h) <= get_symbols(start))
    fact = build_node(sp.Le, _build_partial_sum(total, n), bound)
    lemma = Goal((*fixed, build_node(sp.Ge, n, start)), fact)
    note = f"By induction on {n.name} from {format_text(start)}: {format_text(fact)}"
    induction = Tactic(rules.apply_induction(lemma, n, start), note, (SideGoal(), None, None))
    reduction = rules.use_lemma(goal, lemma, {n: total.args[1][2]})
    return Tactic(reduction, "", (induction, build_cut(reduction.subgoals[1], stronger)))


def _build_partial_sum(total: Term, last: Term) -> Term:
    return build_node(sp.Sum, total.args[0], sp.Tuple(*total.args[1][:2], last))
