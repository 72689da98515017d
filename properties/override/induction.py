"""The proof obligations on one opaque run of a construction that make it correct for every f.

Each public function yields the cases of an induction on the size of f, at one arbitrary point.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import z3

from rwverify.concepts.decision_list import DecisionList, Rule
from rwverify.concepts.decision_tree import Branch, DecisionTree
from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.halfspace import Halfspace
from rwverify.concepts.override import Constants
from rwverify.concepts.ring_sum import RingSum
from rwverify.vocabulary.forking import UntraceableError

from .opaque import Flag, Index, Items, Mask, Opaque, OpaqueRun, Real, require_type

type _ListFormula = tuple[object, object]  # The items, and the final value.
type Cases = Iterator[InductionCase]
type Construction = Callable[[Any], Any]
# The added weight, as a function of the threshold b, a variable's maximum m and the sum of |a_i|.
type Weight = Callable[[Any, Any, Any], Any]


class InductionCase(NamedTuple):
    name: str
    premises: list[z3.BoolRef]
    conclusion: z3.BoolRef


@dataclass(frozen=True)
class Summary:
    """An abstraction of a formula: its value at the point, variables, size and well-formedness."""

    value: z3.BoolRef
    reads: Callable[[z3.ArithRef], z3.BoolRef]
    size: z3.ArithRef
    well_formed: z3.BoolRef

    @classmethod
    def from_constant(cls, value: object) -> Summary:
        return cls(Flag.to_z3(value), lambda _: z3.BoolVal(False), z3.IntVal(0), z3.BoolVal(True))

    @classmethod
    def from_name(cls, name: str) -> Summary:
        value, well_formed = z3.Bools(f"{name}_value {name}_well_formed")
        return cls(value, _declare_set(f"{name}_reads"), z3.Int(f"{name}_size"), well_formed)


def _declare_set(name: str) -> Any:
    return z3.Function(name, z3.IntSort(), z3.BoolSort())


def _get_bit(variable: z3.ArithRef) -> z3.BoolRef:
    return _declare_set("x")(variable)


def _for_all(predicate: Callable[[z3.ArithRef], z3.BoolRef]) -> z3.BoolRef:
    return z3.ForAll(z3.Int("v"), predicate(z3.Int("v")))


def _summarise_branch(variable: object, zero: Summary, one: Summary) -> Summary:
    tested = Index.to_z3(variable)
    return Summary(
        z3.If(_get_bit(tested), one.value, zero.value),
        lambda v: z3.Or(v == tested, zero.reads(v), one.reads(v)),
        zero.size + one.size + 1,
        z3.And(zero.well_formed, one.well_formed),
    )


def _prepend_rule(rule: object, rest: Summary) -> Summary:
    variable, bit, output = require_type(rule, Rule)
    matches = _get_bit(Index.to_z3(variable)) == Flag.to_z3(bit)
    value = z3.If(matches, Flag.to_z3(output), rest.value)
    return replace(_summarise_branch(variable, rest, Summary.from_constant(output)), value=value)


def _prepend_term(term: object, rest: Summary, *, parity: bool, read_once: bool) -> Summary:
    positive, negative = map(Mask.to_z3, require_type(term, Term))

    def is_read(v: z3.ArithRef) -> z3.BoolRef:
        return z3.Or(positive(v), negative(v))

    satisfied = _for_all(lambda v: z3.If(_get_bit(v), z3.Not(negative(v)), z3.Not(positive(v))))
    form = [rest.well_formed]
    if parity:
        form.append(_for_all(lambda v: z3.Not(negative(v))))
    if read_once:
        form.append(z3.Not(_for_all(lambda v: z3.Not(is_read(v)))))
        form.append(_for_all(lambda v: z3.Not(z3.And(positive(v), negative(v)))))
        form.append(_for_all(lambda v: z3.Not(z3.And(is_read(v), rest.reads(v)))))
    value = (z3.Xor if parity else z3.Or)(satisfied, rest.value)
    return Summary(value, lambda v: z3.Or(is_read(v), rest.reads(v)), rest.size + 1, z3.And(form))


@dataclass(frozen=True)
class _Goal:
    """The goal: g overrides f, keeps its form, adds only x(n+1) and grows by at most `growth`."""

    constants: Constants
    growth: int
    g_variables: object

    def build_formula(self, f: Summary, g: Summary) -> z3.BoolRef:
        n, (passing, forced) = z3.Int("n"), map(bool, self.constants)
        return z3.And(
            Index.to_z3(self.g_variables) == n + 1,
            g.value == z3.If(_get_bit(n) == passing, f.value, forced),
            _for_all(lambda v: z3.Implies(g.reads(v), z3.Or(f.reads(v), v == n))),
            g.size <= f.size + self.growth,
            z3.Implies(f.well_formed, g.well_formed),
        )

    def build_case(self, name: str, f: Summary, g: Summary, *given: z3.BoolRef) -> InductionCase:
        n = z3.Int("n")
        within_n = _for_all(lambda v: z3.Implies(f.reads(v), z3.And(v >= 0, v < n)))
        return InductionCase(name, [n >= 0, within_n, *given], self.build_formula(f, g))


def _iter_list_cases(
    goal: _Goal,
    prepend_item: Callable[[object, Summary], Summary],
    f: _ListFormula,
    g: _ListFormula,
) -> Cases:
    """Yield the cases for `f` and `g`, folding from the last item."""

    def fold_list(formula: _ListFormula, tail: Summary | None, *, extended: bool) -> Summary:
        items, summary = require_type(formula[0], tuple), Summary.from_constant(formula[1])
        if sum(isinstance(item, Items) for item in items) > 1:
            raise UntraceableError("it copies the parts of f twice")
        for item in reversed(items):
            if not isinstance(item, Items):
                summary = prepend_item(item, summary)
            elif tail:
                summary = prepend_item(item.symbol, tail) if extended else tail
        return summary

    def summarise_pair(*, extended: bool) -> tuple[Summary, Summary]:
        f_tail, g_tail = Summary.from_name("f_tail"), Summary.from_name("g_tail")
        return fold_list(f, f_tail, extended=extended), fold_list(g, g_tail, extended=extended)

    empty = fold_list(f, None, extended=False), fold_list(g, None, extended=False)
    yield goal.build_case("an empty f", *empty)
    hypothesis = goal.build_formula(*summarise_pair(extended=False))
    yield goal.build_case("one more item before any f", *summarise_pair(extended=True), hypothesis)


def iter_term_cases(
    construct: Construction, constants: Constants, *, kind: type[Dnf | RingSum], read_once: bool
) -> Cases:
    """Yield the cases for a DNF or ring sum. Only a `read_once` DNF may gain a term."""
    n: Any = Index(z3.Int("n"))
    positive: Any = Mask(_declare_set("ones"))
    negative: Any = Mask(_declare_set("zeros"))
    terms: Any = (Items(Term(positive, negative)),)
    g = OpaqueRun(construct, kind(n, terms)).g
    prepend_item = partial(_prepend_term, parity=kind is RingSum, read_once=read_once)
    goal = _Goal(constants, int(read_once), g.n)
    return _iter_list_cases(goal, prepend_item, (terms, False), (g.terms, False))


def iter_decision_list_cases(construct: Construction, constants: Constants) -> Cases:
    rule: Any = (Index(z3.Int("tested")), Flag(z3.Bool("bit")), Flag(z3.Bool("output")))
    parts: Any = (Index(z3.Int("n")), (Items(Rule(*rule)),), Flag(z3.Bool("default")))
    g = OpaqueRun(construct, DecisionList(*parts)).g
    goal = _Goal(constants, 1, g.n)
    return _iter_list_cases(goal, _prepend_rule, parts[1:], (g.rules, g.default))


def iter_decision_tree_cases(construct: Construction, constants: Constants) -> Cases:
    """Yield a single case: the whole tree is one opaque subtree, so no induction is needed."""
    f = Summary.from_name("f")
    parts: Any = (Index(z3.Int("n")), Opaque(f))

    def fold_tree(node: object) -> Summary:
        if isinstance(node, Branch):
            return _summarise_branch(node.variable, fold_tree(node.if_zero), fold_tree(node.if_one))
        return f if node is parts[1] else Summary.from_constant(node)

    g = OpaqueRun(construct, DecisionTree(*parts)).g
    yield _Goal(constants, 1, g.n).build_case("any tree", f, fold_tree(g.root))


def iter_halfspace_cases(
    construct: Construction, constants: Constants, *, weight: Weight, wide: bool
) -> Cases:
    """Yield the cases of the invariant that f and g have equal partial sums, at least -m * norm.

    The invariant also requires the added weight, given the code's sums, to equal `weight` exactly.
    """
    a, b, m, x, y, f_sum, g_sum, norm = z3.Reals("a b m x y f_sum g_sum norm")
    parts: Any = (Index(z3.Int("n")), (Items(Real(a)),), Real(b), Real(m))
    run = OpaqueRun(construct, Halfspace(*parts))
    match require_type(run.g.weights, tuple):
        case (Items(symbol=kept), added):
            kept, added = Real.to_z3(kept), Real.to_z3(added)
        case _:
            raise UntraceableError("it does not append exactly one weight to those of f")
    domain = m >= 1 if wide else m == 1
    totals = [total for total, _ in run.sums]

    def build_invariant(f_sum: Any, g_sum: Any, norm: Any, sums: list[Any]) -> z3.BoolRef:
        return z3.And(
            f_sum == g_sum,
            z3.substitute(added, *zip(totals, sums, strict=True)) == weight(b, m, norm),
            norm >= 0,
            m * norm + f_sum >= 0,
        )

    partial_sums = [z3.Real(f"part_of_{total}") for total in totals]
    next_sums = [part + addend for part, (_, addend) in zip(partial_sums, run.sums, strict=True)]
    zero = z3.RealVal(0)
    base_case = build_invariant(zero, zero, zero, [zero for _ in totals])
    yield InductionCase("the stated weight, if f has none", [domain], base_case)
    yield InductionCase(
        "the stated weight, if f has one more",
        [domain, x >= 0, x <= m, build_invariant(f_sum, g_sum, norm, partial_sums)],
        build_invariant(f_sum + a * x, g_sum + kept * x, norm + z3.Abs(a), next_sums),
    )
    y_in_range = z3.Or(y == 0, z3.And(y >= 1, y <= m))
    g_value = g_sum + added * y >= Real.to_z3(run.g.threshold)
    yield InductionCase(
        "the added weight",
        [domain, y_in_range, build_invariant(f_sum, g_sum, norm, totals)],
        z3.And(
            Index.to_z3(run.g.n) == z3.Int("n") + 1,
            Real.to_z3(run.g.max_value) == m,
            Real.to_z3(run.g.threshold) == b,
            g_value == z3.If(y == constants.passing, f_sum >= b, bool(constants.forced)),
        ),
    )
