"""Induction on trials: finds the jointly inductive candidate invariants and their consequences."""

from collections.abc import Iterable
from dataclasses import dataclass

import z3

from rwverify.engines.induction.concrete_runs import Assertion
from rwverify.engines.induction.queries import LARGER_SIZES, Example, Formulas, QuerySolver
from rwverify.engines.induction.transition_encoding import TransitionEncoding
from rwverify.vocabulary.predicates import Predicate


@dataclass(frozen=True)
class Failure:
    """A failed proof obligation. `example` is None if Z3 returned unknown."""

    example: Example | None
    in_initial_state: bool = False
    in_trial: bool = False


class Induction:
    """Houdini fixed point: `established` is the largest inductive subset of `candidates`."""

    def __init__(self, solver: QuerySolver, candidates: Iterable[Predicate]) -> None:
        self.solver, self.established = solver, list(candidates)
        self.failures: dict[Predicate, Failure] = {}
        for check in (self._check_initiation, self._check_consecution):
            while failures := {p: failure for p in self.established if (failure := check(p))}:
                self.failures |= failures
                self.established = [p for p in self.established if p not in failures]

    def build_premises(
        self, encoding: TransitionEncoding, given: Iterable[Predicate], with_step: bool = True
    ) -> list[z3.BoolRef]:
        """Return the formulas known to hold in a reachable state that satisfies `given`."""
        known = (encoding.encode_holds(p, encoding.pre_state) for p in (*self.established, *given))
        return [*encoding.encode_axioms(with_step=with_step), *known]

    def find_failure(self, assertion: Assertion) -> Failure | None:
        """Return None if `assertion` holds in every reachable state or trial, else a failure."""
        predicate = assertion.predicate
        if predicate in self.established:
            return None
        if predicate in self.failures and not assertion.given:
            return self.failures[predicate]
        with_step = predicate.is_step_predicate

        def build_query(encoding: TransitionEncoding) -> Formulas:
            premises = self.build_premises(encoding, assertion.given, with_step)
            return premises, encoding.encode_violations(predicate, encoding.select_paths(predicate))

        result = self.solver.solve_query(build_query, f"an exception to {predicate.name}")
        return None if result.is_unsat else Failure(result.example, in_trial=with_step)

    def is_vacuous(self, assertion: Assertion) -> bool:
        """Return whether no small model satisfies the premises and the predicate's assumptions."""
        predicate = assertion.predicate

        def build_query(encoding: TransitionEncoding) -> Formulas:
            return self.build_premises(encoding, assertion.given), [
                z3.And(path.condition, encoding.encode_applies(predicate, path))
                for path in encoding.select_paths(predicate)
            ]

        name = f"a case of {predicate.name}"
        return self.solver.find_example(build_query, name, (2, *LARGER_SIZES)) is None

    def _check_initiation(self, predicate: Predicate) -> Failure | None:
        def build_query(encoding: TransitionEncoding) -> Formulas:
            premises = encoding.encode_axioms(with_step=False)
            return premises, encoding.encode_violations(predicate, encoding.initial_paths)

        result = self.solver.solve_query(build_query, f"a set-up without {predicate.name}")
        return None if result.is_unsat else Failure(result.example, in_initial_state=True)

    def _check_consecution(self, predicate: Predicate) -> Failure | None:
        def build_query(encoding: TransitionEncoding) -> Formulas:
            premises = self.build_premises(encoding, ())
            return premises, encoding.encode_violations(predicate, encoding.post_states)

        result = self.solver.solve_query(build_query, f"a trial that breaks {predicate.name}")
        return None if result.is_unsat else Failure(result.example, in_trial=True)
