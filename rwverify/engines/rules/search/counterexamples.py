"""Search for candidate counterexamples and examples. The caller checks each on the statement."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product

import sympy as sp
from flint import arb, ctx, fmpq

from ..kernel import terms
from ..kernel.evaluation import Point, Value, evaluate_formula
from ..kernel.goals import Goal
from ..semantics import Semantics
from .calculus import build_slack
from .context import INEQUALITIES
from .prover import Prover
from .sampling import PRECISION_BITS, build_value, compute_truth, compute_value, draw_points

_SMALL_VALUES = [fmpq(k) for k in (0, 1, 2, -1, 3, 4)] + [fmpq(1, 2)]
_MAX_UNDECIDED_COUNT = 6
_MAX_DESCENTS, _MAX_DESCENT_STEPS = 6, 120
_MAX_MULTISTART_SYMBOLS = 8  # A step may try every symbol, so above this only one descent runs.


@dataclass(frozen=True)
class PointSearch:
    semantics: Semantics
    prover: Prover

    def iter_quick_candidates(self) -> Iterator[Point]:
        """Yield candidates from small values first, then from the samples."""
        yield from self._filter_candidates(self._iter_small_points())
        yield from self._filter_candidates(self.prover.get_context(self.semantics.goal).points)
        if not terms.find_subterms(self.semantics.goal.to_formula(), *terms.INDEX_BINDERS):
            yield from self._sample_scales((12, 60), attempts=25)

    def iter_deep_candidates(self) -> Iterator[Point]:
        """Yield candidates from Z3's countermodels, from local search and from extreme scales."""
        yield from self.iter_model_candidates()
        yield from self._filter_candidates(self._minimize_slack())
        yield from self._sample_scales((2, 8, 40, 400), attempts=150)

    def iter_model_candidates(self) -> Iterator[Point]:
        return self._filter_candidates(self._iter_model_points())

    def iter_examples(self) -> Iterator[Point]:
        yield from self._iter_small_points()
        yield from self.prover.get_context(self.semantics.goal).points
        self.prover.run_arithmetic(Goal(self.semantics.hypotheses, terms.FALSE))
        yield from self._iter_model_points()

    def _sample_scales(self, scales: Iterable[int], *, attempts: int) -> Iterator[Point]:
        facts, symbols = self.semantics.hypotheses, self.semantics.symbols
        for digits in scales:
            hints = [self.semantics.goal.conclusion]
            points = draw_points(facts, symbols, attempts=attempts, digits=digits, hints=hints)
            yield from self._filter_candidates(points)

    def _filter_candidates(self, points: Iterable[Point]) -> Iterator[Point]:
        """Yield the `points` that falsify the conclusion, then a few small undecided ones."""
        conclusion, undecided = self.semantics.goal.conclusion, []
        is_strict = any(type(c) in (sp.Lt, sp.Gt, sp.Ne) for c in terms.get_conjuncts(conclusion))
        for point in points:
            sizes = (number.height_bits() for number in point.values() if type(number) is fmpq)
            with ctx.workprec(PRECISION_BITS + 3 * max(sizes, default=0)):
                truth = evaluate_formula(conclusion, point)
            if truth is False:
                yield point
            elif truth is None and (is_strict or not self.semantics.symbols):
                is_small = all(type(v) is fmpq and abs(v) <= 100 for v in point.values())
                if is_small and point not in undecided:
                    undecided.append(point)
        yield from undecided[:_MAX_UNDECIDED_COUNT]

    def _is_feasible(self, point: Point) -> bool:
        return all(compute_truth(fact, point) for fact in self.semantics.hypotheses)

    def _iter_small_points(self) -> Iterator[Point]:
        choices = []
        for x in self.semantics.symbols:
            values = (v for v in _SMALL_VALUES if v.q == 1 or not terms.is_integer(x))
            choices.append([(x, v if type(x) is sp.Symbol else (v,)) for v in values])
        return filter(self._is_feasible, map(dict, islice(product(*choices), 49)))

    def _minimize_slack(self) -> Iterator[Point]:
        """Run coordinate descent on each inequality's slack, from its tightest sample points."""
        scalars = [x for x in self.semantics.symbols if type(x) is sp.Symbol]
        for part in terms.get_conjuncts(self.semantics.conclusion):
            if type(part) not in INEQUALITIES:
                continue
            get_slack = partial(self._evaluate_slack, build_slack(part))
            starts = sorted(self.prover.get_context(self.semantics.goal).points, key=get_slack)
            for point in starts[: _MAX_DESCENTS if len(scalars) <= _MAX_MULTISTART_SYMBOLS else 1]:
                step, minimum = fmpq(1, 2), get_slack(point)
                for _ in range(_MAX_DESCENT_STEPS):
                    trials = (_shift_point(point, x, d) for x in scalars for d in (step, -step))
                    if (best := next((p for p in trials if get_slack(p) < minimum), None)) is None:
                        step /= 4
                    else:
                        point, minimum = best, get_slack(best)
                    if minimum < 0:
                        yield point
                        break

    def _evaluate_slack(self, slack: terms.Term, point: Point) -> Value:
        number = compute_value(slack, point) if self._is_feasible(point) else None
        with ctx.workprec(PRECISION_BITS):
            return arb("inf") if number is None else arb(number).mid()

    def _iter_model_points(self) -> Iterator[Point]:
        symbols = self.semantics.symbols
        for model in self.prover.models if all(type(x) is sp.Symbol for x in symbols) else ():
            by_name = {atom.name: number for atom, number in model.items() if atom.is_Symbol}
            yield {x: build_value(x, (), by_name.get(x.name, fmpq(0))) for x in symbols}


def _shift_point(point: Point, x: terms.Term, step: Value) -> Point:
    return {**point, x: build_value(x, (), point[x] + step * max(abs(point[x].floor()), 1))}
