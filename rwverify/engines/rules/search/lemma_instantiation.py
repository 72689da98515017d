"""Counterexample-guided lemma instantiation: each Z3 query adds a lemma that excludes a model."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, permutations
from math import inf
from statistics import median_low

import sympy as sp
from flint import arb, fmpq

from ..kernel import rules, terms
from ..kernel.arithmetic import Encoding, Model
from ..kernel.evaluation import get_signs
from ..kernel.goals import Goal, Reduction
from ..kernel.lemmas import INDICATOR, SPECIAL_CASE, LemmaInstance
from ..kernel.normal_form import MAX_DEGREE, NormalForm
from ..kernel.ratios import MAX_VARIABLE_COUNT
from ..kernel.terms import ONE, ZERO, Formula, Term, build_node, get_symbols
from ..printer import format_text
from .context import GoalContext, Tactic, Tactics
from .sampling import compute_value, iter_outside_binders

type Instances = Iterable[LemmaInstance]
# A finished tactic, a countermodel, or None if Z3 returned `unknown`.
type QueryResult = Tactic | Model | None

QUERY_BUDGET = 200_000
_MAX_UNKNOWN_COUNT = 2
_MAX_ARGUMENT_COUNT = 7
_RANKING_POINT_COUNT = 9
_DEFINING_LEMMAS = {
    sp.exp: "exp is positive",
    sp.Abs: "absolute value",
    sp.Max: "maximum",
    sp.Min: "minimum",
    sp.floor: "floor",
    sp.ceiling: "ceiling",
    sp.factorial: "factorial is positive",
    sp.harmonic: "harmonic is not negative",
    sp.binomial: "range of a binomial",
    terms.Indicator: INDICATOR,
}


def run_queries(context: GoalContext, lemmas: Instances) -> Iterator[QueryResult]:
    accepted = proposed = list(lemmas)
    pool, model, unknown_count, normal = None, None, 0, context.normal
    with suppress(terms.RuleError):
        name = _format_conclusion(context)
        while not isinstance(result := _run_query(context.goal, normal, proposed, name), Tactic):
            yield result
            if result is None:
                unknown_count += 1
            else:
                model, accepted = result, proposed
            if model is None or unknown_count > _MAX_UNKNOWN_COUNT:
                return
            pool = rank_candidates(context) if pool is None else pool
            violated = (c for c in pool if not _evaluate_in_model(c.to_formula(), model, normal))
            if (lemma := next(violated, None)) is None:
                return
            pool.remove(lemma)
            proposed = [*accepted, lemma]
        yield result


def try_without_signs(context: GoalContext) -> Tactics:
    """Query Z3 without the sampled signs, as the sample may miss a branch or a sign change."""
    parts = list(terms.iter_subterms(context.goal.to_formula()))
    kinds = set(map(type, parts))
    is_polynomial = all(p.exp.is_Integer and p.exp.p >= 0 for p in parts if type(p) is sp.Pow)
    is_algebraic = not is_polynomial and kinds.isdisjoint((sp.exp, sp.log, *terms.INDEX_BINDERS))
    if is_algebraic or kinds & {sp.Abs, sp.Min, sp.Max}:
        normal, name = NormalForm(lambda _: {-1, 0, 1}), format_text(context.conclusion)
        if isinstance(result := _run_query(context.goal, normal, [], name), Tactic):
            yield result


def _run_query(goal: Goal, normal: NormalForm, lemmas: Instances, name: str) -> QueryResult:
    instances = add_definitions(goal, lemmas, normal)
    result = rules.decide_arithmetic(goal, normal, instances, name=name, budget=QUERY_BUDGET)
    if not isinstance(result, Reduction):
        return result
    names = ", ".join(dict.fromkeys(instance.lemma for instance in instances))
    return Tactic(result, f"Z3: {name}" + (f" (lemmas: {names})" if names else ""))


def _format_conclusion(context: GoalContext) -> str:
    """Format the conclusion, simplified if that saves over 10 nodes, as it may for a derivative."""
    conclusion = context.conclusion
    if context.kind in terms.SIGNS and conclusion.args[1] is ZERO:
        simpler = build_node(context.kind, context.simplify_term(conclusion.lhs), ZERO)
        if terms.count_nodes(simpler) + 10 < terms.count_nodes(conclusion):
            return format_text(simpler)
    return format_text(conclusion)


def add_definitions(goal: Goal, lemmas: Instances, normal: NormalForm) -> list[LemmaInstance]:
    """Return `lemmas`, followed by the defining lemmas of the atoms in them and in `goal`."""
    instances = dict.fromkeys(lemmas)
    for _ in range(3):  # An instance can add atoms, such as the argument of Abs(exp(x)).
        previous_count = len(instances)
        formulas = [goal.to_formula(), *(instance.to_formula() for instance in instances)]
        atoms = list(Encoding(normal, formulas).atoms.values())
        instances |= dict.fromkeys(_iter_definitions(goal, atoms, normal))
        if len(instances) == previous_count:
            break
    return list(instances)


def rank_candidates(context: GoalContext) -> list[LemmaInstance]:
    """Return bounds on exp and log, ordered by their tightness at the sample points."""
    formulas, normal = [context.conclusion, *context.hypotheses], context.normal
    trees = *formulas, *Encoding(normal, formulas).atoms.values()
    exponents, arguments = [], []
    for part in (part for tree in trees for part in iter_outside_binders(tree)):
        if type(part) is sp.exp:
            exponents.append(part.args[0])
        elif type(part) is sp.log:
            arguments.append(part.args[0])
        elif type(part) is sp.Pow and not (part.exp.is_Rational and abs(part.exp) <= MAX_DEGREE):
            is_negative = normal.get_signs(part.base) == {-1}
            base = terms.negate_term(part.base) if is_negative else part.base
            if normal.get_signs(base) == {1}:
                exponents.append(terms.multiply_terms(part.exp, build_node(sp.log, base)))
                arguments.append(base)
    exponents, arguments = _select_unique(context, exponents), _select_unique(context, arguments)
    bounds = *_iter_bounds(context, "log", arguments), *_iter_bounds(context, "exp", exponents)
    return [instance for _, instance in sorted(bounds, key=lambda pair: pair[0])]


def _select_unique(context: GoalContext, arguments: list[Term]) -> list[Term]:
    """Return distinct normalized `arguments`, constants last; none if all are constant."""
    unique = dict.fromkeys(map(context.simplify_term, arguments))
    ordered = sorted(unique, key=lambda term: not get_symbols(term))
    return ordered[:_MAX_ARGUMENT_COUNT] if any(map(get_symbols, ordered)) else []


def _iter_bounds(
    context: GoalContext, function: str, arguments: list[Term]
) -> Iterator[tuple[float, LemmaInstance]]:
    """Yield tangent and monotonicity lemmas for pairs of `arguments`, with their distances."""
    is_exp, points = function == "exp", context.points[:_RANKING_POINT_COUNT]
    tangent = "exp lies above its tangents" if is_exp else "log lies below its tangents"
    values = {
        term: [compute_value(term if is_exp else build_node(sp.log, term), p) for p in points]
        for term in (ZERO if is_exp else ONE, *arguments)
    }
    for a, b in combinations(values, 2):
        if get_symbols(a) or get_symbols(b):
            pairs = zip(values[a], values[b], strict=True)
            gaps = [float(abs(arb(x - y))) for x, y in pairs if x is not None and y is not None]
            distance = median_low(gaps) if gaps else inf
            yield distance, LemmaInstance(tangent, (a, b))
            yield distance, LemmaInstance(f"{function} increases", (a, b))
            yield distance, LemmaInstance(tangent, (b, a))


def _evaluate_in_model(formula: Formula, model: Model, normal: NormalForm) -> bool | None:
    """Return the truth value of `formula` in `model`, or None if it depends on a missing atom."""
    kind = type(formula)
    if kind in terms.SIGNS:
        ratio = normal.to_ratio(formula.args[0]) - normal.to_ratio(formula.args[1])
        degrees = zip(normal.atoms, ratio.numer.degrees(), ratio.denom.degrees(), strict=False)
        if any(atom not in model and max(pair) > 0 for atom, *pair in degrees):
            return None
        values = [model.get(atom, fmpq(0)) for atom in normal.atoms]
        values += [fmpq(0)] * (MAX_VARIABLE_COUNT - len(values))
        return get_signs(ratio.numer(*values) * ratio.denom(*values)) <= terms.SIGNS[kind]
    truths = [_evaluate_in_model(part, model, normal) for part in formula.args]
    if kind is terms.Not:
        return None if truths[0] is None else not truths[0]
    decisive = kind is terms.Disjunction
    return decisive if decisive in truths else None if None in truths else not decisive


def _iter_definitions(goal: Goal, atoms: list[Term], normal: NormalForm) -> Instances:
    quantified = [fact for fact in goal.hypotheses if type(fact) is terms.ForAll]
    for atom in atoms:
        kind = type(atom)
        if kind in _DEFINING_LEMMAS:
            yield LemmaInstance(_DEFINING_LEMMAS[kind], atom.args)
        elif kind is sp.log and get_symbols(atom):
            yield LemmaInstance("log increases", (ONE, atom.args[0]))
        elif kind is terms.SequenceEntry:
            yield from (LemmaInstance(SPECIAL_CASE, (fact, atom.args[1])) for fact in quantified)
        elif terms.is_root(atom):
            yield LemmaInstance("root", (atom.base, sp.Integer(atom.exp.q)))
        elif kind is sp.Pow:
            for name in ("power of a positive base", "power of zero", "zeroth power"):
                yield LemmaInstance(name, atom.args)
            if -1 in normal.get_signs(atom.base):
                yield LemmaInstance("power of a negative base", atom.args)
            successor = normal.to_term(normal.to_ratio(terms.add_terms(atom.exp, ONE)))
            if build_node(sp.Pow, atom.base, successor) in atoms:
                yield LemmaInstance("next power", atom.args)
    for integrality in terms.find_subterms(goal.conclusion, terms.IsInteger):
        for power in terms.find_subterms(integrality, sp.Pow):
            yield LemmaInstance("integer power", power.args)
    for upper, lower in permutations((atom for atom in atoms if type(atom) is sp.binomial), 2):
        if (normal.to_ratio(upper.args[0]) - normal.to_ratio(lower.args[0])).constant == 1:
            yield LemmaInstance("Pascal's rule", (lower.args[0], upper.args[1]))
    for a, b in combinations((atom.args[0] for atom in atoms if type(atom) is sp.exp), 2):
        quotient = (normal.to_ratio(a) * normal.to_ratio(b) ** -1).constant
        if quotient is not None and quotient.height_bits() <= 5:
            yield LemmaInstance("power of exp", (a, sp.Integer(int(quotient.q))))
            yield LemmaInstance("power of exp", (b, sp.Integer(int(quotient.p))))
