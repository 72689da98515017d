"""Abstraction to Boolean flags of a learner's behaviour after its hypothesis is finished."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import permutations, product
from typing import Any

import z3

from rwverify.engines.induction.invariants import Induction
from rwverify.engines.induction.queries import Formulas
from rwverify.engines.induction.transition_encoding import Path, TransitionEncoding
from rwverify.target_classes.definition import Convergence
from rwverify.vocabulary.expressions import Sort, iter_paths
from rwverify.vocabulary.tracing import Ending, Trace

type Valuation = tuple[bool, ...]
type Event = Callable[[TransitionEncoding, Path], z3.BoolRef]

MAX_FLAGS = 4


class TerminalStateGraph:
    """A graph on flag valuations. A transition is omitted only if Z3 proves it impossible.

    Sound only once `finished` is proved to imply `equivalent`. Of the flags that trials read, those
    after the first `MAX_FLAGS` are unconstrained, which is a coarser abstraction.
    """

    def __init__(self, trace: Trace, convergence: Convergence, induction: Induction) -> None:
        self.convergence, self.induction = convergence, induction
        tests = (test for conditions, _ in iter_paths(trace.trial) for test, _ in conditions)
        read = {name for test in tests for name in test.collect_inputs()}
        flags = (field for field, sort in trace.shape.sorts.items() if sort is Sort.FLAG)
        self.flags = [flag for flag in flags if f"state.{flag}" in read][:MAX_FLAGS]
        self.nodes = list(product((False, True), repeat=len(self.flags)))

    def get_valuation(self, state: Any) -> Valuation:
        return tuple(getattr(state, flag) for flag in self.flags)

    def format_valuation(self, values: Valuation) -> str:
        return ", ".join(f"{flag} = {bit}" for flag, bit in zip(self.flags, values, strict=True))

    def find_recurring_mistake(self) -> Valuation | None:
        """Return a valuation in which mistakes may recur with no change of hypothesis, or None."""

        def encode_event(encoding: TransitionEncoding, path: Path) -> z3.BoolRef:
            return z3.And(path.is_mistake, encoding.encode_holds(self.convergence.unchanged, path))

        for start, end in product(self.nodes, repeat=2):
            is_cycle = start in self._find_reachable(end)
            if is_cycle and self._can_occur(start, end, encode_event, "a mistake"):
                return start
        return None

    @cached_property
    def stable_valuations(self) -> frozenset[Valuation]:
        """The valuations from which no mistake or change of hypothesis is reachable."""

        def encode_event(encoding: TransitionEncoding, path: Path) -> z3.BoolRef:
            unchanged = encoding.encode_holds(self.convergence.unchanged, path)
            return z3.Or(path.is_mistake, z3.Not(unchanged))

        name = "a mistake or update"
        unstable = {v for v in self.nodes if self._can_occur(v, None, encode_event, name)}
        return frozenset(v for v in self.nodes if unstable.isdisjoint(self._find_reachable(v)))

    @cached_property
    def _edges(self) -> set[tuple[Valuation, Valuation]]:
        pairs, always = permutations(self.nodes, 2), lambda *_: z3.BoolVal(True)
        return {pair for pair in pairs if self._can_occur(*pair, always, "a transition")}

    def _find_reachable(self, start: Valuation) -> list[Valuation]:
        reached = [start]
        for node in reached:
            reached += [v for v in self.nodes if (node, v) in self._edges and v not in reached]
        return reached

    def _can_occur(self, start: Valuation, end: Valuation | None, event: Event, name: str) -> bool:
        given = self.convergence.finished, self.convergence.equivalent

        def build_query(encoding: TransitionEncoding) -> Formulas:
            flags = (encoding.pre_state.inputs[f"state.{flag}"] for flag in self.flags)
            premises = self.induction.build_premises(encoding, given)
            premises += [flag == bit for flag, bit in zip(flags, start, strict=True)]
            return premises, [
                z3.And(path.condition, event(encoding, path))
                for path in encoding.trials
                if path.ending and end in (None, tuple(self._iter_next_flags(start, path.ending)))
            ]

        query = build_query, f"{name} when finished, from {start} to {end or 'anywhere'}"
        solver = self.induction.solver
        # Many of these transitions are feasible, and an example at n = 1 is fast to find.
        return bool(solver.find_example(*query, [1])) or not solver.solve_query(*query).is_unsat

    def _iter_next_flags(self, start: Valuation, ending: Ending) -> Iterator[bool]:
        for flag, value in zip(self.flags, start, strict=True):
            yield bool(ending.changes[flag].literal) if flag in ending.changes else value
