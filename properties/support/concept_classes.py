"""The concept classes of Lemma 1, each with its override construction and its generators."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, product
from random import Random
from typing import Any

from rwverify.concepts import override
from rwverify.concepts.decision_list import DecisionList, Rule
from rwverify.concepts.decision_tree import Branch, DecisionTree, Subtree
from rwverify.concepts.dfa import Dfa
from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.halfspace import Halfspace
from rwverify.concepts.override import AND, OR, Constants
from rwverify.concepts.read_once import iter_signed_targets
from rwverify.concepts.ring_sum import RingSum
from rwverify.target_classes.ro_dnf import sample_target

_BITS = (False, True)


@dataclass(frozen=True, kw_only=True)
class ConceptClass:
    """A concept class. `is_in_class(f, g)` tells if g is in the class of f, size bound included."""

    name: str
    construct: Callable[[Any], Any]
    constants: Constants
    is_in_class: Callable[[Any, Any], bool]
    iter_small: Callable[[int], Iterable[Any]]
    draw: Callable[[int, Random], Any]


def iter_small_formulas(n: int, max_terms: int = 2, *, kind: type = Dnf) -> Iterator[Any]:
    masks = range(1 << n)
    pairs = product(masks, [0] if kind is RingSum else masks)
    terms = [Term(positive, negative) for positive, negative in pairs if not positive & negative]
    return (kind(n, chosen) for k in range(max_terms + 1) for chosen in combinations(terms, k))


def draw_dnf(n: int, random: Random) -> Dnf:
    """Draw a DNF whose term widths make both labels likely."""
    size = random.randint(0, 2 * n)
    widths = (min(n, random.randint(0, 2) + size.bit_length()) for _ in range(size))
    monotone = Dnf.from_monotone_terms(n, [random.sample(range(n), width) for width in widths])
    signed = ((term.positive, random.getrandbits(n)) for term in monotone.terms)
    return Dnf(n, tuple(Term(used & ~negated, used & negated) for used, negated in signed))


def _draw_ring_sum(n: int, random: Random) -> RingSum:
    return RingSum(n, tuple(Term(term.positive) for term in draw_dnf(n, random).terms))


def _iter_small_lists(n: int) -> Iterator[DecisionList]:
    rules = [Rule(*parts) for parts in product(range(n), _BITS, _BITS)]
    for length, default in product(range(3), _BITS):
        yield from (DecisionList(n, chosen, default) for chosen in product(rules, repeat=length))


def _draw_list(n: int, random: Random) -> DecisionList:
    draw_bit = partial(random.choice, _BITS)
    length = random.randint(0, 2 * n)
    rules = (Rule(random.randrange(n), draw_bit(), draw_bit()) for _ in range(length))
    return DecisionList(n, tuple(rules), draw_bit())


def _iter_small_trees(n: int) -> Iterator[DecisionTree]:
    roots: list[Subtree] = list(_BITS)
    for _ in range(2):
        roots = [*_BITS, *(Branch(*parts) for parts in product(range(n), roots, roots))]
    return (DecisionTree(n, root) for root in roots)


def draw_tree(n: int, random: Random) -> DecisionTree:
    def draw_subtree(size: int) -> Subtree:
        if not size:
            return random.choice(_BITS)
        left = random.randrange(size)
        return Branch(random.randrange(n), draw_subtree(left), draw_subtree(size - 1 - left))

    return DecisionTree(n, draw_subtree(random.randint(0, 2 * n)))


def _iter_small_automata(n: int) -> Iterator[Dfa]:
    for size in (1, 2):
        transitions = [(zero, one) for zero in range(size) for one in range(size)]
        for successors in product(transitions, repeat=size):
            yield from (Dfa(n, successors, accepts) for accepts in product(_BITS, repeat=size))


def _draw_automaton(n: int, random: Random) -> Dfa:
    states = range(random.randint(1, 2 * n))
    successors = tuple((random.choice(states), random.choice(states)) for _ in states)
    return Dfa(n, successors, tuple(random.choice(_BITS) for _ in states))


def _iter_small_halfspaces(n: int, max_value: int = 1) -> Iterator[Halfspace]:
    for *weights, threshold in product((0, 1, -1, 2, -2), repeat=n + 1):
        yield Halfspace(n, tuple(weights), threshold, max_value)


def _draw_halfspace(n: int, random: Random, max_value: int = 1) -> Halfspace:
    weights = tuple(random.randint(-99, 99) for _ in range(n))
    return Halfspace(n, weights, random.randint(-150, 150), max_value)


def _has_valid_variables(g: Dnf | RingSum | DecisionList | DecisionTree) -> bool:
    return g.variables >> g.n == 0


READ_ONCE_DNF = ConceptClass(
    name="read-once DNF",
    construct=override.read_once_dnf,
    constants=OR,
    is_in_class=lambda f, g: _has_valid_variables(g) and g.is_read_once,
    iter_small=iter_signed_targets,
    draw=sample_target,
)
K_TERM_DNF = ConceptClass(
    name="k-term DNF",
    construct=override.k_terms,
    constants=AND,
    is_in_class=lambda f, g: _has_valid_variables(g) and len(g.terms) <= len(f.terms),
    iter_small=iter_small_formulas,
    draw=draw_dnf,
)
K_TERM_RING_SUM = replace(
    K_TERM_DNF,
    name="k-term ring-sum expansion",
    is_in_class=lambda f, g: K_TERM_DNF.is_in_class(f, g) and Dnf(g.n, g.terms).is_monotone,
    iter_small=partial(iter_small_formulas, kind=RingSum),
    draw=_draw_ring_sum,
)
DECISION_LIST = ConceptClass(
    name="decision list",
    construct=override.decision_list,
    constants=OR,
    is_in_class=lambda f, g: _has_valid_variables(g) and len(g.rules) <= len(f.rules) + 1,
    iter_small=_iter_small_lists,
    draw=_draw_list,
)
DECISION_TREE = ConceptClass(
    name="decision tree",
    construct=override.decision_tree,
    constants=OR,
    is_in_class=lambda f, g: (
        _has_valid_variables(g) and len(list(g.iter_branches())) <= len(list(f.iter_branches())) + 1
    ),
    iter_small=_iter_small_trees,
    draw=draw_tree,
)
DFA = ConceptClass(
    name="DFA",
    construct=override.dfa,
    constants=OR,
    is_in_class=lambda f, g: len(g.accepting) == len(g.successors) <= 2 * len(f.successors),
    iter_small=_iter_small_automata,
    draw=_draw_automaton,
)
HALFSPACE = ConceptClass(
    name="Boolean halfspace",
    construct=override.boolean_halfspace,
    constants=OR,
    is_in_class=lambda f, g: len(g.weights) == g.n and g.max_value == f.max_value,
    iter_small=_iter_small_halfspaces,
    draw=_draw_halfspace,
)
WIDE_HALFSPACE = replace(
    HALFSPACE,
    name="halfspace over {0..m}^n",
    construct=override.halfspace,
    iter_small=partial(_iter_small_halfspaces, max_value=2),
    draw=lambda n, random: _draw_halfspace(n, random, random.randint(1, 9)),
)

BOOLEAN_CLASSES = (
    *(READ_ONCE_DNF, K_TERM_DNF, K_TERM_RING_SUM),
    *(DECISION_LIST, DECISION_TREE, DFA, HALFSPACE),
)
