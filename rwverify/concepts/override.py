"""Lemma 1 of Bentov's thesis: an extra variable that overrides a concept, within its class.

Each construction maps f on n variables to g on n + 1. Except for `dfa`, the audit proves them by
executing this code on symbolic values, so it must stay straight-line: no branch, loop,
comprehension, comparison or subscript. Use `map` to iterate over the parts of f.
"""

from dataclasses import replace
from typing import NamedTuple

from rwverify.concepts.decision_list import DecisionList, Rule
from rwverify.concepts.decision_tree import Branch, DecisionTree
from rwverify.concepts.dfa import Dfa
from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.halfspace import Halfspace
from rwverify.concepts.ring_sum import RingSum


class Constants(NamedTuple):
    """The thesis's c0 and c1: g equals f where x(n+1) is `passing`, and is `forced` elsewhere."""

    passing: int
    forced: int


OR, AND = Constants(passing=0, forced=1), Constants(passing=1, forced=0)


def read_once_dnf(f: Dnf) -> Dnf:
    """Return the read-once DNF for x(n+1) OR `f`."""
    return Dnf(f.n + 1, (*f.terms, Term(1 << f.n)))


def k_terms[Terms: (Dnf, RingSum)](f: Terms) -> Terms:
    """Return x(n+1) AND `f`, for a DNF or a ring-sum expansion, with the same term count."""

    def add_literal(term: Term) -> Term:
        return Term(term.positive | 1 << f.n, term.negative)

    return replace(f, n=f.n + 1, terms=tuple(map(add_literal, f.terms)))


def decision_list(f: DecisionList) -> DecisionList:
    """Return the decision list for x(n+1) OR `f`."""
    return DecisionList(f.n + 1, (Rule(f.n, bit=True, output=True), *f.rules), f.default)


def decision_tree(f: DecisionTree) -> DecisionTree:
    """Return the decision tree for x(n+1) OR `f`."""
    return DecisionTree(f.n + 1, Branch(f.n, if_zero=f.root, if_one=True))


def boolean_halfspace(f: Halfspace) -> Halfspace:
    """Return the halfspace for x(n+1) OR `f` on the Boolean cube."""
    weight = f.threshold + sum(map(abs, f.weights))
    return Halfspace(f.n + 1, (*f.weights, weight), f.threshold)


def halfspace(f: Halfspace) -> Halfspace:
    """Return the halfspace on {0, ..., m}^(n+1) that is `f` where x(n+1) is 0, and 1 elsewhere."""
    weight = abs(f.threshold) + f.max_value * sum(map(abs, f.weights))
    return Halfspace(f.n + 1, (*f.weights, weight), f.threshold, f.max_value)


def dfa(f: Dfa) -> Dfa:
    """Return the DFA for x(n+1) OR `f`, with twice as many states.

    A DFA cannot detect the last input bit. State 2q + a therefore tracks state q of `f`, and a is
    the output if the most recent bit was x(n+1).
    """
    successors = tuple(
        (2 * after_zero + accepts, 2 * after_one + 1)
        for (after_zero, after_one), accepts in zip(f.successors, f.accepting, strict=True)
        for _ in (False, True)
    )
    return Dfa(f.n + 1, successors, (False, True) * len(f.successors))
