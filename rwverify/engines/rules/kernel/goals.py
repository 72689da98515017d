"""Goals, reductions of a goal to subgoals, and proof objects."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import sympy as sp

from . import terms
from .terms import Formula, RuleError, Term, get_symbols, is_integer, replace_symbols

_KERNEL_TOKEN = object()


@dataclass(frozen=True)
class Goal:
    """Sequent: the `hypotheses` imply the `conclusion` for all values of the free symbols."""

    hypotheses: tuple[Formula, ...]
    conclusion: Formula

    def add_facts(self, *facts: Formula) -> Goal:
        return Goal(terms.get_conjuncts(*self.hypotheses, *facts), self.conclusion)

    def to_subgoal(self, conclusion: Formula) -> Goal:
        return Goal(self.hypotheses, conclusion)

    def drop_facts_on(self, x: Term) -> Goal:
        return Goal(tuple(h for h in self.hypotheses if x not in get_symbols(h)), self.conclusion)

    def build_instance(self, values: Mapping[Term, Term]) -> Goal:
        """Substitute `values`, which must map integer symbols to integer terms."""
        for old, new in values.items():
            require_true(type(old) is sp.Symbol, f"{old} is not a scalar symbol")
            require_true(is_integer(new) or not is_integer(old), f"{old} requires an integer term")
            require_true(not terms.is_random(new), f"{old} requires a deterministic term")
        hypotheses = terms.get_conjuncts(*(replace_symbols(h, values) for h in self.hypotheses))
        return Goal(hypotheses, replace_symbols(self.conclusion, values))

    def to_formula(self) -> Formula:
        return terms.build_implication(terms.join_conjuncts(*self.hypotheses), self.conclusion)


@dataclass(frozen=True)
class Proof:
    """Proof of `goal`, assuming the `cited` goals. Only `Reduction.build_proof` creates one."""

    goal: Goal
    cited: frozenset[Goal]
    _token: object = field(repr=False)

    def __post_init__(self) -> None:
        require_true(self._token is _KERNEL_TOKEN, "only a kernel rule can create a Proof")


@dataclass(frozen=True)
class Reduction:
    goal: Goal
    subgoals: tuple[Goal, ...]
    _token: object = field(repr=False)
    cited: frozenset[Goal] = frozenset()

    def build_proof(self, proofs: Sequence[Proof] = ()) -> Proof:
        require_true(tuple(proof.goal for proof in proofs) == self.subgoals, "unproved subgoal")
        cited = self.cited.union(*(proof.cited for proof in proofs))
        return Proof(self.goal, cited, self._token)


def reduce_goal(goal: Goal, *subgoals: Goal, cited: Iterable[Goal] = ()) -> Reduction:
    """Assert that `subgoals` imply `goal`. Only the module `rules` may call this."""
    return Reduction(goal, subgoals, _KERNEL_TOKEN, frozenset(cited))


def require_true(condition: object, reason: str) -> None:
    if not condition:
        raise RuleError(reason)
