"""Satisfiability for all n, with a portfolio of Z3 strategies, since one may return unknown."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import z3

from rwverify.engines.induction.sort_encoding import SortEncoding
from rwverify.engines.induction.transition_encoding import TransitionEncoding
from rwverify.engines.solver import Status, decide_formulas
from rwverify.target_classes.definition import TargetClass
from rwverify.vocabulary.tracing import Trace

# The premises, and the cases of which one must be true.
type Formulas = tuple[Sequence[z3.BoolRef], Sequence[z3.BoolRef]]
type Query = Callable[[TransitionEncoding], Formulas]

SMALL_SIZES, LARGER_SIZES = (1, 2), (3, 4, 5)
_RLIMITS = 250_000, 3_000_000
_OPTIONS = {"ignore_solver1": True}  # Z3's default preprocessing can exhaust the rlimit here.
_QUICK_OPTIONS = {**_OPTIONS, "qi.max_instances": 1_000}  # rlimit undercounts instantiations.


class Example(NamedTuple):
    n: int
    encoding: TransitionEncoding
    model: z3.ModelRef


class QueryResult(NamedTuple):
    """A query result. If `is_unsat` is false and `example` is None, Z3 returned unknown."""

    is_unsat: bool
    example: Example | None = None


class QuerySolver:
    def __init__(self, trace: Trace, targets: TargetClass) -> None:
        def build_encoding(n: int | None, instantiate_all: bool = False) -> TransitionEncoding:
            sorts = SortEncoding(n, instantiate_all=instantiate_all)
            return TransitionEncoding(trace, targets, sorts)

        self._get_encoding = cache(build_encoding)

    def solve_query(self, query: Query, name: str) -> QueryResult:
        # Each quantifier encoding is fast on some queries where the other diverges.
        variants: list[list[list[z3.BoolRef]]] = []
        for instantiate_all in (False, True):
            premises, cases = query(self._get_encoding(None, instantiate_all))
            formulas = [*premises, z3.Or(*cases)]
            answer = decide_formulas(formulas, name=name, budget=_RLIMITS[0], **_QUICK_OPTIONS)
            if answer.status is Status.UNSAT:
                return QueryResult(is_unsat=True)
            if not variants and (example := self.find_example(query, name, SMALL_SIZES)):
                return QueryResult(is_unsat=False, example=example)
            variants.append([[*premises, case] for case in cases])
        numbered_cases = enumerate(zip(*variants, strict=True), 1)
        if all(_is_unsat(case, f"{name}, case {k}") for k, case in numbered_cases):
            return QueryResult(is_unsat=True)
        return QueryResult(is_unsat=False, example=self.find_example(query, name, LARGER_SIZES))

    def find_example(self, query: Query, name: str, sizes: Iterable[int]) -> Example | None:
        """Return a model at the first satisfiable n in `sizes`, where Z3 is complete, or None."""
        for n in sizes:
            premises, cases = query(encoding := self._get_encoding(n))
            formulas = [*premises, z3.Or(*cases)]
            answer = decide_formulas(formulas, name=f"{name}, at n = {n}", **_OPTIONS)
            if answer.status is Status.SAT:
                return Example(n, encoding, answer.model)
        return None


def _is_unsat(variants: Sequence[Sequence[z3.BoolRef]], name: str) -> bool:
    for rlimit, ematching, variant in product(_RLIMITS, (True, False), variants):
        answer = decide_formulas(variant, name=name, budget=rlimit, ematching=ematching, **_OPTIONS)
        if answer.status is not Status.UNKNOWN:
            return answer.status is Status.UNSAT
    return False
