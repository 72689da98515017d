"""Lemma 1: the classes in which one additional variable can override every member."""

from dataclasses import replace
from functools import partial
from itertools import product
from math import ceil
from typing import Any

import z3

from rwverify.claims import Claim, Finding, Flaw, claim
from rwverify.concepts.dfa import Dfa
from rwverify.concepts.dnf import Dnf
from rwverify.concepts.halfspace import Halfspace
from rwverify.concepts.override import Constants
from rwverify.concepts.ring_sum import RingSum
from rwverify.engines.solver import prove
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust

from ..support import concept_classes as classes
from ..support.concept_classes import ConceptClass
from . import induction
from .checks import CaseGenerator, confirm_with_runs, iter_small_faults, prove_override

_LEMMA = "Bentov Lemma 1"


def _compute_printed_weight(b: Any, m: Any, norm: Any) -> Any:
    return b + norm


def _declare_override(
    name: str,
    statement: str,
    concepts: ConceptClass,
    iter_cases: CaseGenerator,
    *,
    source: str = _LEMMA,
    repairs: str | None = None,
) -> Claim:
    """Declare an override claim. Its negative control asserts the opposite forced value."""
    passing, forced = concepts.constants
    opposite = replace(concepts, constants=Constants(passing, 1 - forced))
    control = partial(prove_override, opposite, iter_cases)
    declare = claim(f"override.{name}", source, statement, neighbour=control, repairs=repairs)
    return declare(lambda: confirm_with_runs(concepts, prove_override(concepts, iter_cases)))


READ_ONCE_DNF = _declare_override(
    "read-once-dnf",
    "For a read-once DNF f, x(n+1) or f overrides f and is a read-once DNF.",
    classes.READ_ONCE_DNF,
    partial(induction.iter_term_cases, kind=Dnf, read_once=True),
)
K_TERM_DNF = _declare_override(
    "k-term-dnf",
    "For a k-term DNF f, x(n+1) and f overrides f and is a k-term DNF.",
    classes.K_TERM_DNF,
    partial(induction.iter_term_cases, kind=Dnf, read_once=False),
)
K_TERM_RSE = _declare_override(
    "k-term-rse",
    "For a parity f of k monotone terms, x(n+1) and f overrides f and is such a parity too.",
    classes.K_TERM_RING_SUM,
    partial(induction.iter_term_cases, kind=RingSum, read_once=False),
)
DECISION_LIST = _declare_override(
    "decision-list",
    "For a decision list f, x(n+1) or f overrides f and is a decision list with one more rule.",
    classes.DECISION_LIST,
    induction.iter_decision_list_cases,
)
DECISION_TREE = _declare_override(
    "decision-tree",
    "For a decision tree f, x(n+1) or f overrides f and is a decision tree with one more branch.",
    classes.DECISION_TREE,
    induction.iter_decision_tree_cases,
)
HALFSPACE = _declare_override(
    "halfspace",
    "The weight b + sum |a_i| on x(n+1) overrides the Boolean halfspace [a.x >= b].",
    classes.HALFSPACE,
    partial(induction.iter_halfspace_cases, weight=_compute_printed_weight, wide=False),
)


def _add_printed_weight(f: Halfspace) -> Halfspace:
    weights = (*f.weights, f.threshold + sum(map(abs, f.weights)))
    return Halfspace(f.n + 1, weights, f.threshold, f.max_value)


@claim(
    "override.halfspace-wide",
    f"{_LEMMA}, 2.1",
    "The weight b + sum |a_i| on x(n+1) overrides the halfspace [a.x >= b] over {0..m}^n.",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.SIDE_CONDITION,
        "Section 2.1 lets variables range up to m, but the weight is sufficient only for m = 1. "
        "Theorem 1 uses only Boolean variables, so it is unaffected.",
    ),
)
def check_halfspace_wide() -> Outcome:
    concepts = replace(classes.WIDE_HALFSPACE, construct=_add_printed_weight)
    iter_cases = partial(induction.iter_halfspace_cases, weight=_compute_printed_weight, wide=True)
    return prove_override(concepts, iter_cases)


HALFSPACE_WIDE_REPAIR = _declare_override(
    "halfspace-wide.repaired",
    "The weight |b| + m sum |a_i| on x(n+1) overrides the halfspace [a.x >= b] over {0..m}^n.",
    classes.WIDE_HALFSPACE,
    partial(induction.iter_halfspace_cases, weight=lambda b, m, s: z3.Abs(b) + m * s, wide=True),
    source=f"{_LEMMA}, 2.1",
    repairs="override.halfspace-wide",
)


def _check_automata(concepts: ConceptClass) -> Outcome:
    scope = "every automaton of at most 2 states, n <= 5"
    return exhaust(iter_small_faults(concepts, sizes=range(6)), scope=scope)


def _accept_after_any_one(f: Dfa) -> Dfa:
    sink = len(f.successors)
    successors = tuple((after_zero, sink) for after_zero, _ in f.successors)
    return Dfa(f.n + 1, (*successors, (sink, sink)), (*f.accepting, True))


DFA = claim(
    "override.dfa",
    _LEMMA,
    "For a DFA f, x(n+1) or f overrides f and is accepted by a DFA with twice as many states.",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: _check_automata(replace(classes.DFA, construct=_accept_after_any_one)),
)(lambda: confirm_with_runs(classes.DFA, _check_automata(classes.DFA)))


def _check_no_override(f: Halfspace) -> Outcome:
    """Check that no threshold function on n + 1 variables overrides `f`, for any two constants."""
    weights = [z3.Int(f"a{i + 1}") for i in range(f.n + 1)]
    threshold, (passing, forced) = z3.Real("b"), z3.Bools("c0 c1")
    points = list(product((0, 1), repeat=f.n + 1))
    agreements = [
        (z3.Sum([weight * bit for weight, bit in zip(weights, x, strict=True)]) >= threshold)
        == z3.If(passing == bool(x[-1]), f.contains(x[:-1]), forced)
        for x in points
    ]

    def replay_model(model: z3.ModelRef) -> Witness | None:
        evaluate = partial(model.eval, model_completion=True)
        found = tuple(evaluate(weight).as_long() for weight in weights)
        g = Halfspace(f.n + 1, found, ceil(evaluate(threshold).as_fraction()))
        c0, c1 = (int(z3.is_true(evaluate(constant))) for constant in (passing, forced))
        if any(g.contains(x) != (f.contains(x[:-1]) if x[-1] == c0 else c1) for x in points):
            return None
        return {"f": str(f), "g": str(g), "c0": c0, "c1": c1}

    return prove(
        z3.Not(z3.And(agreements)),
        given=[z3.Or(weight == 0, weight == 1) for weight in weights],
        name=f"no threshold function overrides {f}",
        scope=f"f = {f}, against all 0/1 weights, real thresholds and constants",
        replay=replay_model,
    )


THRESHOLD_LACKS_OVERRIDE = claim(
    "override.threshold-lacks",
    "Bentov 3",
    "Threshold functions with 0/1 weights lack the override property: majority of 3 has none.",
    neighbour=lambda: _check_no_override(Halfspace(3, (1, 1, 1), 3)),
)(lambda: _check_no_override(Halfspace(3, (1, 1, 1), 2)))
