"""Sample points that satisfy a goal's hypotheses. They guide the search and prove nothing."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from random import Random

import sympy as sp
from flint import arb, ctx, fmpq

from ..kernel import evaluation, terms
from ..kernel.evaluation import Point, Value, get_signs
from ..kernel.goals import Goal
from ..kernel.normal_form import NormalForm
from ..kernel.terms import Formula, Term, get_symbols

PRECISION_BITS = 160
SAMPLE_SIZE = 24
_MAX_SHARED_ATOMS = 20
_MAX_ATTEMPTS_PER_SYMBOL = 12
_SIMPLE_VALUES = [fmpq(0), fmpq(1), fmpq(2), fmpq(1, 2), fmpq(-1), fmpq(3), fmpq(4)]


def compute_value(term: Term, point: Point) -> Value | None:
    try:
        with ctx.workprec(PRECISION_BITS):
            return evaluation.evaluate_term(term, point)
    except evaluation.NoValueError, KeyError:
        return None


def compute_sign(term: Term, point: Point) -> int | None:
    """Return the sign of `term` at `point`. An interval within 2**-100 of zero counts as 0."""
    if (number := compute_value(term, point)) is None:
        return None
    signs = get_signs(number)
    return signs.pop() if len(signs) == 1 else 0 if abs(number) < fmpq(1, 2**100) else None


def compute_truth(formula: Formula, point: Point) -> bool | None:
    with ctx.workprec(PRECISION_BITS):
        return evaluation.evaluate_formula(formula, point)


class Sample:
    def __init__(self, points: Sequence[Point]) -> None:
        self.points = points
        self._signs: dict[Term, frozenset[int]] = {}
        self._normal = NormalForm(self.get_signs)

    def get_signs(self, term: Term) -> frozenset[int]:
        """Return the signs of `term` at the points, or all three if it has a value at none."""
        if term not in self._signs:
            points = self.points if get_symbols(term) else [{}]
            seen = {sign for point in points if (sign := compute_sign(term, point)) is not None}
            self._signs[term] = frozenset(seen or {-1, 0, 1})
        return self._signs[term]

    def get_normal_form(self) -> NormalForm:
        if len(self._normal.atoms) > _MAX_SHARED_ATOMS:
            self._normal = NormalForm(self.get_signs)
        return self._normal


class Sampler:
    """Cache of samples, shared between goals with the same symbols and constraints."""

    def __init__(self) -> None:
        self._cache: dict[tuple[object, ...], Sample] = {}

    def get_sample(self, goal: Goal) -> Sample:
        symbols = tuple(sorted(get_symbols(goal.to_formula()), key=lambda x: x.name))
        facts = list(filter(_is_constraining, goal.hypotheses))
        if (key := (symbols, *facts)) not in self._cache:
            binders = terms.find_subterms(goal.to_formula(), *terms.INDEX_BINDERS)
            points = draw_points(facts, symbols, attempts=3 * SAMPLE_SIZE, hints=binders)
            self._cache[key] = self._reuse_sample(key) or Sample(list(islice(points, SAMPLE_SIZE)))
        return self._cache[key]

    def _reuse_sample(self, key: tuple[object, ...]) -> Sample | None:
        """Return the sample of the longest prefix of `key`, unless it violates a later fact."""
        for length in range(len(key) - 1, 0, -1):
            if (cached := self._cache.get(key[:length])) and cached.points:
                truths = (compute_truth(fact, p) for fact in key[length:] for p in cached.points)
                return None if False in truths else cached
        return None


def _is_constraining(fact: Formula) -> bool:
    """Return False for a long implication: a lemma instance, always true and slow to evaluate."""
    is_implication = type(fact) is terms.Disjunction and terms.Not in map(type, fact.args[:1])
    return not (is_implication and terms.count_nodes(fact) > 20)


def iter_outside_binders(tree: Term) -> Iterator[Term]:
    if type(tree) not in (*terms.INDEX_BINDERS, *terms.OUTCOME_BINDERS):
        yield tree
        for part in tree.args:
            yield from iter_outside_binders(part)


def draw_points(
    hypotheses: Sequence[Formula],
    symbols: Sequence[Term],
    *,
    attempts: int,
    digits: int = 3,
    hints: Sequence[Formula] = (),
) -> Iterator[Point]:
    """Yield points on, or 10**-digits to 10**digits from, boundaries of `hypotheses` or `hints`."""
    random, formulas = Random(digits), terms.Conjunction(*hypotheses, *hints)
    comparisons = (part for part in iter_outside_binders(formulas) if type(part) in terms.SIGNS)
    boundaries = [(get_symbols(part), terms.subtract_terms(*part.args)) for part in comparisons]
    ranges = terms.find_subterms(formulas, sp.Tuple)
    limit_symbols = {x for scope in ranges for limit in scope[1:] for x in get_symbols(limit)}
    # A strict or constant hypothesis must evaluate to True, as None may mean that it is undefined.
    strict = [h for h in hypotheses if type(h) in (sp.Gt, sp.Lt, sp.Ne) or not get_symbols(h)]
    root_cache: dict[object, list[Value]] = {}
    for attempt in range(attempts if symbols else 1):
        point: dict[Term, Value] = {}
        for x in random.sample(symbols, len(symbols)) if attempt % 3 == 2 else symbols:
            assigned, offsets, roots = {*point, x}, _draw_offsets(x, random), []
            constraints = [h for h in hypotheses if x in get_symbols(h) <= assigned]
            max_digits = min(digits // 8, 1) if x in limit_symbols else digits  # Keep sums short.
            for free, difference in boundaries:
                if x in free <= assigned:
                    key = difference, x, offsets, *(point[y] for y in free if y != x)
                    if key not in root_cache:
                        root_cache[key] = _find_linear_root(difference, x, offsets, point)
                    roots += root_cache[key]
            for _ in range(_MAX_ATTEMPTS_PER_SYMBOL):
                point[x] = build_value(x, offsets, _draw_number(x, roots, max_digits, random))
                if all(compute_truth(h, point) is not False for h in constraints):
                    break
            else:
                break
        else:
            if all(compute_truth(h, point) for h in (strict if symbols else hypotheses)):
                yield point


def _draw_offsets(x: Term, random: Random) -> tuple[Value, ...]:
    """Draw offsets for the entries of a sequence or the outcomes of a random variable."""
    if type(x) is sp.Symbol:
        return ()
    return (fmpq(0), *(fmpq(random.randrange(9), 2) for _ in range(random.randrange(4))))


def build_value(x: Term, offsets: tuple[Value, ...], number: Value) -> Value:
    if offsets:
        return tuple(number + offset for offset in offsets)
    return fmpq(number.round()) if terms.is_integer(x) else number


def _find_linear_root(f: Term, x: Term, offsets: tuple[Value, ...], point: Point) -> list[Value]:
    """Return the secant root of `f` through x = 1 and x = 2, in a list of at most one rational."""
    a, b = (compute_value(f, {**point, x: build_value(x, offsets, fmpq(k))}) for k in (1, 2))
    if a is None or b is None or 0 in get_signs(a - b):
        return []
    with ctx.workprec(PRECISION_BITS):
        root = 1 + a / (a - b)
        if type(root) is not fmpq and abs(root) < 10**300:
            root = fmpq(*Fraction(float(root)).limit_denominator(10**12).as_integer_ratio())
    is_bounded = type(root) is fmpq and abs(arb(root)) < 10**300 and root.height_bits() <= 4000
    return [root] if is_bounded else []


def _draw_number(x: Term, roots: list[Value], digits: int, random: Random) -> Value:
    if (choice := random.random()) < 0.15:
        return random.choice(_SIMPLE_VALUES)
    root = random.choice(roots) if roots else fmpq(0)
    if choice < 0.3:
        return root
    if choice < 0.6 and (others := [other for other in roots if other != root]):
        return root + (random.choice(others) - root) * fmpq(random.randrange(1, 32), 32)
    if not digits:
        return root + random.randint(-5, 5)
    scale = random.randint(-digits, digits - 1) if random.random() < 0.5 else random.randint(-1, 0)
    distance = random.randrange(1, 10) * fmpq(10) ** (abs(scale) if terms.is_integer(x) else scale)
    return root + random.choice((distance, -distance))
