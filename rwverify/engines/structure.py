"""Decides a function's relevant variables and read-once form, independently of its syntax."""

from collections.abc import Callable, Iterator
from itertools import islice
from random import Random

import numpy as np

from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.expression import Expression
from rwverify.concepts.structure import Structure
from rwverify.engines import equivalence
from rwverify.engines.equivalence import Encodable, encode_concept, get_occurring_variables
from rwverify.errors import UndecidedError
from rwverify.points import Edge, find_edge_between, format_variable, iter_set_bits, to_mask

_RANDOM_PROBE_COUNT = 8
_MAX_REPAIR_ROUNDS = 8


def structure_of(concept: Encodable, name: Callable[[int], str] = format_variable) -> Structure:
    """Return the structure of `concept`, naming variables by `name`. May raise `UndecidedError`."""
    if isinstance(concept, Dnf) and concept.is_read_once:
        return _build_read_once_structure(concept, name)
    edges, binate = _find_relevant_edges(concept)
    relevant = to_mask(edges)
    if not relevant and concept(0):
        reason = "it is the constant 1, which would need an empty term"
        return Structure(0, None, reason, reason)
    # A read-once DNF gives each variable one sign, so one edge determines it.
    negated = to_mask(edge.variable for edge in edges.values() if edge.is_decreasing)
    if binate is None:
        binate = _find_binate_variable(concept, relevant, negated)
    if binate is not None:
        reason = f"raising {name(binate)} turns it on at some points and off at others"
        return Structure(relevant, None, reason, reason)
    terms, unused = [], relevant
    while concept(unused ^ negated):
        terms.append(_find_minimal_term(concept, unused, negated))
        unused &= ~terms[-1].variables
    terms.sort(key=lambda term: term.variables & -term.variables)
    candidate = Dnf(concept.n, tuple(terms))
    if (counterexample := equivalence.find_differing_point(concept, candidate)) is None:
        return _build_read_once_structure(candidate, name)
    # The unused literals cannot make the function true, so another term overlaps one of these.
    extra_term = _find_minimal_term(concept, (counterexample ^ negated) & relevant, negated)
    overlapping = next(term for term in terms if term.variables & extra_term.variables)
    first, second = (" ".join(term.format_literals(name)) for term in (overlapping, extra_term))
    shared = name(next(iter_set_bits(overlapping.variables & extra_term.variables)))
    reason = f"it needs both of the terms {first} and {second}, which share {shared}"
    return Structure(relevant, None, reason, reason)


def _build_read_once_structure(formula: Dnf, name: Callable[[int], str]) -> Structure:
    negated = (variable for term in formula.terms for variable in iter_set_bits(term.negative))
    reasons = (f"it needs the negated variable ~{name(variable)}" for variable in negated)
    return Structure(formula.variables, formula, None, next(reasons, None))


def _find_relevant_edges(concept: Encodable) -> tuple[dict[int, Edge], int | None]:
    """Return a sensitive edge per relevant variable, and a binate variable if one was found."""
    edges: dict[int, Edge] = {}
    binate, undecided = None, get_occurring_variables(concept)

    def probe_point(point: int) -> None:
        nonlocal undecided
        if undecided:
            value = concept(point)
            for variable in iter_set_bits(_find_pivotal_variables(concept, point, undecided)):
                edges[variable] = Edge(point ^ value << variable, variable)
                undecided ^= 1 << variable

    # The heuristics find most edges. They only reduce the number of Z3 calls.
    random = Random(0)
    if isinstance(concept, Dnf):
        isolator = _TermIsolator(concept, random)
        candidates = (term for term in concept.terms if term.variables & undecided)
        for term in islice(candidates, undecided.bit_count()):
            for found in isolator.iter_edges(term):
                undecided &= ~(1 << found.variable)
                if edges.setdefault(found.variable, found).is_decreasing != found.is_decreasing:
                    binate = found.variable
    for _ in range(_RANDOM_PROBE_COUNT):
        probe_point(random.getrandbits(concept.n))
    while undecided:
        agreement = [f"(= x{variable} y{variable})" for variable in edges]
        if not (edge := _find_edge(concept, agreement, "whether another variable is relevant")):
            break
        probe_point(edge.point)
        probe_point(edge.point ^ 1 << edge.variable)
    return edges, binate


def _find_binate_variable(concept: Encodable, relevant: int, negated: int) -> int | None:
    """Return a binate variable, if any: falsifying its literal can make `concept` true."""
    implications = "(=> y{0} x{0})", "(=> x{0} y{0})"
    conditions = [implications[negated >> i & 1].format(i) for i in iter_set_bits(relevant)]
    edge = _find_edge(concept, conditions, "whether a variable acts with both signs")
    return edge.variable if edge else None


def _find_edge(concept: Encodable, conditions: list[str], question: str) -> Edge | None:
    """Return a sensitive edge between a false point x and a true point y that meet `conditions`."""
    query = [f"(not {encode_concept(concept, 'x')})", encode_concept(concept, "y"), *conditions]
    variables = get_occurring_variables(concept)
    points = equivalence.find_points(query, "xy", variables, question=question)
    if points and (concept(points[0]) or not concept(points[1])):
        raise UndecidedError(f"Z3's points do not replay for: {question}")
    return find_edge_between(concept, *points) if points else None


def _find_minimal_term(concept: Encodable, literals: int, negated: int) -> Term:
    """Return a minimal subset of `literals` that implies the unate function `concept`."""
    needed = 0
    if isinstance(concept, Expression):
        needed = _find_pivotal_variables(concept, literals ^ negated, literals)
    while not concept(needed ^ negated):
        last = 1 << _find_decisive_flip(concept, needed ^ negated, literals ^ negated)
        needed |= last
        literals = needed | literals & last - 1  # Literals after `last` are not needed.
    return Term(needed & ~negated, needed & negated)


class _TermIsolator:
    """Local search on a DNF that maintains each term's count of false literals at a point.

    A flip updates only the terms that contain the variable, regardless of the formula's size.
    """

    def __init__(self, dnf: Dnf, random: Random) -> None:
        self._terms, self._random, self._point = dnf.terms, random, 0
        self._false_literals = np.array([term.positive.bit_count() for term in dnf.terms], np.int32)
        occurrences: list[tuple[list[int], list[int]]] = [([], []) for _ in range(dnf.n)]
        for index, term in enumerate(dnf.terms):
            for value, mask in enumerate((term.negative, term.positive)):
                for variable in iter_set_bits(mask):
                    occurrences[variable][value].append(index)
        # For each variable and value, the terms that need the variable to have that value.
        self._occurrences = [[np.array(terms, np.intp) for terms in pair] for pair in occurrences]

    def iter_edges(self, term: Term) -> Iterator[Edge]:
        """Move to a point where `term` is true, preferably alone, and yield its sensitive edges."""
        for variable in iter_set_bits(term.negative & self._point | term.positive & ~self._point):
            self._flip_variable(variable)
        for _ in range(_MAX_REPAIR_ROUNDS):
            previous = self._point
            for other in np.flatnonzero(self._false_literals == 0):
                free = self._terms[other].variables & ~term.variables
                if free and not self._false_literals[other]:
                    self._flip_variable(self._random.choice(list(iter_set_bits(free))))
            if self._point == previous:
                break
        if self._is_true():
            for variable in iter_set_bits(term.variables):
                self._flip_variable(variable)
                adjacent, is_true = self._point, self._is_true()
                self._flip_variable(variable)
                if not is_true:
                    yield Edge(adjacent, variable)

    def _is_true(self) -> bool:
        return bool(self._false_literals.min() == 0)

    def _flip_variable(self, variable: int) -> None:
        old = self._point >> variable & 1
        self._false_literals[self._occurrences[variable][old]] += 1
        self._false_literals[self._occurrences[variable][1 - old]] -= 1
        self._point ^= 1 << variable


def _find_pivotal_variables(concept: Encodable, point: int, variables: int) -> int:
    """Return the subset of `variables` whose flip changes the value of `concept` at `point`."""
    value = concept(point)
    if isinstance(concept, Expression):
        return (_evaluate_lanes(concept, point, lambda i: 1 << i) ^ -value) & variables
    return to_mask(i for i in iter_set_bits(variables) if concept(point ^ 1 << i) != value)


def _find_decisive_flip(concept: Encodable, false_point: int, true_point: int) -> int:
    """Return the variable that makes a unate `concept` true when the points' bits flip in order."""
    if not isinstance(concept, Expression):
        return find_edge_between(concept, false_point, true_point).variable
    flips = false_point ^ true_point
    true_lanes = _evaluate_lanes(concept, false_point, lambda i: -(flips & 1 << i))
    return next(iter_set_bits(true_lanes & flips))


def _evaluate_lanes(expression: Expression, point: int, lanes: Callable[[int], int]) -> int:
    """Evaluate bit-parallel: bit k is the value at `point` with i flipped if k is in `lanes(i)`."""
    return expression.evaluate_bitwise(lambda i: -(point >> i & 1) ^ lanes(i), 0)
