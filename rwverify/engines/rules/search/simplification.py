"""Tactics that decompose or simplify a goal."""

from dataclasses import replace

import sympy as sp

from ..kernel import rules, terms
from ..kernel.evaluation import to_rational
from ..kernel.goals import Goal
from ..kernel.lemmas import LemmaInstance
from ..kernel.terms import ONE, ZERO, Term, build_node, get_symbols, join_conjuncts
from ..printer import format_text
from .calculus import build_slack
from .context import INEQUALITIES, GoalContext, SideGoal, Tactic, Tactics, build_cut, build_split

_MIN_SUMMAND_COUNT = 8


def evaluate_constant(context: GoalContext) -> Tactics:
    for bits in () if get_symbols(context.conclusion) else (128, 8192):
        try:
            reduction = rules.evaluate_intervals(context.goal, {}, bits=bits, max_boxes=1)
        except terms.RuleError:
            continue
        yield Tactic(reduction, f"By evaluation: {format_text(context.conclusion)}")


def introduce_quantifier(context: GoalContext) -> Tactics:
    if context.kind in (terms.ForAll, terms.AlmostSurely):
        yield Tactic(rules.apply_introduction(context.goal))


def eliminate_symbol(context: GoalContext) -> Tactics:
    """Substitute the value of a symbol that the hypotheses determine uniquely."""
    equated = [fact.lhs for fact in context.hypotheses if type(fact) is sp.Eq]
    weak = [fact for fact in context.hypotheses if type(fact) in (sp.Le, sp.Ge)]
    for x in sorted(context.variables, key=lambda x: x not in equated) if context.points else ():
        if len(values := {point[x] for point in context.points}) == 1:
            candidates = [to_rational(values.pop())]
        elif equated or any(h.lhs == x and context.compare_terms(*h.args) == {0} for h in weak):
            candidates = [b for b in context.find_bounds(x, 1) if b in context.find_bounds(x, -1)]
        else:
            continue
        if candidates and (terms.is_integer(term := candidates[0]) or not terms.is_integer(x)):
            note = f"Put {x.name} = {format_text(term)}"
            yield Tactic(rules.replace_symbol(context.goal, x, term), note, (SideGoal(), None))
            return


def split_connective(context: GoalContext) -> Tactics:
    goal, kind, parts = context.goal, context.kind, context.conclusion.args
    if kind is terms.Conjunction:
        yield Tactic(rules.apply_introduction(goal))
    elif kind is terms.Disjunction:
        negations = [p.args[0] if type(p) is terms.Not else terms.negate_formula(p) for p in parts]
        for k, part in enumerate(parts):
            split = rules.split_cases(goal, join_conjuncts(*negations[:k], *negations[k + 1 :]))
            yield Tactic(split, "", (build_cut(split.subgoals[0], part), SideGoal()))
    elif kind is terms.Not and type(parts[0]) in terms.SIGNS:
        yield build_cut(goal, terms.negate_formula(parts[0]))
    elif kind is sp.Ne and len(signs := context.compare_terms(*parts)) == 1:
        yield build_cut(goal, build_node(sp.Gt if 1 in signs else sp.Lt, *parts))


def try_expectation(context: GoalContext) -> Tactics:
    if terms.find_subterms(context.conclusion, terms.Expectation):
        reduction = rules.apply_expectation(context.goal)
        if reduction.subgoals[0].conclusion != context.conclusion:
            yield Tactic(reduction, "Take expectations of what holds at every outcome ω")


def is_multiplicative(context: GoalContext) -> bool:
    """Return whether both sides are positive and one has an exponential or factorial factor."""
    sides = context.conclusion.args
    if context.kind not in terms.SIGNS or any(context.get_signs(side) != {1} for side in sides):
        return False
    return any(
        len(factor) == 1 and any(map(_is_exponential, context.get_atoms(factor).values()))
        for ratio in map(context.normal.to_ratio, sides)
        for factor, _ in (*ratio.numer.factor()[1], *ratio.denom.factor()[1])
    )


def _is_exponential(atom: Term) -> bool:
    return type(atom) in (sp.exp, sp.factorial) and bool(get_symbols(atom))


def take_logarithms(context: GoalContext) -> Tactics:
    if is_multiplicative(context):
        sides = context.conclusion.args
        positive = join_conjuncts(*(build_node(sp.Gt, side, ZERO) for side in sides))
        logs = build_node(context.kind, *(build_node(sp.log, side) for side in sides))
        cut = rules.apply_cut(context.goal, positive)
        plan = build_cut(cut.subgoals[1], logs, "", None, LemmaInstance("log increases", sides))
        yield Tactic(cut, "Take logarithms", (SideGoal(), plan))


def exponentiate_sides(context: GoalContext) -> Tactics:
    """Exponentiate both sides if one is the logarithm of a sum of exponentials."""
    sides = context.conclusion.args if context.kind in terms.SIGNS else ()
    logs = (side for side in sides if type(side) is sp.log and type(side.args[0]) is sp.Add)
    if any(_is_exponential(part) for side in logs for part in terms.iter_subterms(side)):
        fact = build_node(context.kind, *(build_node(sp.exp, side) for side in sides))
        lemma = LemmaInstance("exp increases", sides)
        yield build_cut(context.goal, fact, "Exponentiate", None, lemma)


def split_factors(context: GoalContext) -> Tactics:
    """Prove the sign of each factor of the slack separately."""
    if context.kind not in INEQUALITIES:
        return
    slack, facts = context.normal.to_ratio(build_slack(context.conclusion)), []
    for factor, power in (*slack.numer.factor()[1], *slack.denom.factor()[1]):
        term = context.normal.polynomial_to_term(factor)
        kinds = [kind for kind, signs in terms.SIGNS.items() if signs == context.get_signs(term)]
        if power % 2 and not kinds:
            return
        facts += [build_node(kind, term, ZERO) for kind in kinds[: power % 2]]
    if sum(len(factor) > 1 for factor, _ in slack.numer.factor()[1]) > 1:
        fact = join_conjuncts(*facts)
        plan = Tactic(rules.apply_introduction(context.goal.to_subgoal(fact)))
        yield build_cut(context.goal, fact, "Find the sign of each factor", plan)


def split_piecewise(context: GoalContext) -> Tactics:
    """Split on the condition that prevents the rewriting of Abs, Min, Max, a power or a sum."""
    if context.kind not in terms.SIGNS:
        return
    difference = context.normal.to_ratio(terms.subtract_terms(*context.conclusion.args))
    for atom in context.get_atoms(difference.numer, difference.denom).values():
        kind = type(atom)
        if kind is sp.Pow and atom.exp.is_Integer and context.get_signs(atom.base) == {-1, 0}:
            left, right = ZERO, atom.base
        elif kind is sp.Abs or (kind is sp.Pow and not terms.is_root(atom)):
            left, right = atom.args[0], ZERO
        elif kind in (sp.Min, sp.Max):
            left, right = atom.args
        elif kind in (sp.Sum, sp.Product):
            left, right = terms.subtract_terms(atom.args[1][1], ONE), atom.args[1][2]
        else:
            continue
        if context.compare_terms(left, right) > {1}:
            yield build_split(context.goal, build_node(sp.Gt, left, right))
            return
    if context.kind is sp.Eq:
        bounds = (build_node(kind, *context.conclusion.args) for kind in (sp.Le, sp.Ge))
        yield build_cut(context.goal, join_conjuncts(*bounds))


def split_endpoints(context: GoalContext) -> Tactics:
    """Split off a closed endpoint of a range, where a logarithm may be undefined."""
    for x in context.variables:
        for side, relation in ((-1, sp.Gt), (1, sp.Lt)):
            bound = context.find_bound(x, side)
            if bound is not None and context.compare_terms(bound, x) == {0, side}:
                yield build_split(context.goal, build_node(relation, x, bound))


def split_summands(context: GoalContext) -> Tactics:
    """Prove the sign of each term of a long sum separately, as Z3 is slow on many symbols."""
    if context.kind not in INEQUALITIES or len(context.variables) < _MIN_SUMMAND_COUNT:
        return
    goal, names, facts, steps = context.goal, dict[Term, Term](), [], []
    for part in dict.fromkeys(filter(get_symbols, _flatten_sums(*goal.conclusion.args))):
        if {1, -1} <= (signs := context.get_signs(part)):
            return
        # The sample may miss a zero, so a sign is strict only if the goal is strict.
        is_strict = context.kind in (sp.Gt, sp.Lt) and 0 not in signs
        kinds = (sp.Le, sp.Lt) if -1 in signs else (sp.Ge, sp.Gt)
        names[part] = terms.create_fresh_symbol(f"term{len(names) + 1}", goal.to_formula())
        facts.append(build_node(kinds[is_strict], part, ZERO))
    if sum(not part.is_Symbol for part in names) < _MIN_SUMMAND_COUNT:
        return
    for fact in facts:
        relevant = tuple(h for h in context.hypotheses if get_symbols(h) & get_symbols(fact))
        steps.append(rules.use_lemma(goal, Goal(relevant, fact), {}))
        goal = steps[-1].subgoals[1]
    premises = tuple(terms.replace_subterms(fact, names) for fact in facts)
    abstraction = Goal(premises, terms.replace_subterms(goal.conclusion, names))
    last_step = rules.use_lemma(goal, abstraction, {name: part for part, name in names.items()})
    tactic = Tactic(last_step, "", (SideGoal(), SideGoal()))
    for step in reversed(steps):
        tactic = Tactic(step, "", (SideGoal(), tactic))
    yield replace(tactic, note=f"By the sign of each term: {format_text(context.conclusion)}")


def _flatten_sums(*sums: Term) -> list[Term]:
    return [part for s in sums for part in (_flatten_sums(*s.args) if type(s) is sp.Add else [s])]
