"""Input and output types of a tactic generator: `GoalContext` and `Tactic`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee

import sympy as sp

from ..kernel import rules, terms
from ..kernel.goals import Goal, Reduction
from ..kernel.lemmas import LemmaInstance
from ..kernel.ratios import VARIABLES, Polynomial, Ratio
from ..kernel.terms import Formula, Term, build_node, get_symbols
from ..printer import format_text
from .sampling import Sample, compute_truth

type Tactics = Iterator[Tactic]
type TacticGenerator = Callable[[GoalContext], Tactics]

# Maps each inequality to the relation between its slack and zero.
INEQUALITIES = {sp.Ge: sp.Ge, sp.Le: sp.Ge, sp.Gt: sp.Gt, sp.Lt: sp.Gt}


@dataclass(frozen=True)
class SideGoal:
    """Plan for a side condition: it is proved by a shallow search and omitted from the steps."""

    lemmas: tuple[LemmaInstance, ...] = ()


@dataclass(frozen=True)
class Tactic:
    """An applied rule, with one entry of `plans` for each subgoal. None means general search."""

    reduction: Reduction
    note: str = ""
    plans: tuple[Tactic | SideGoal | None, ...] = ()
    use_max_rounds: bool = False  # Give the subgoals as many lemmas as a user's goal gets.


def build_cut(
    goal: Goal, fact: Formula, note: str = "", plan: Tactic | None = None, *lemmas: LemmaInstance
) -> Tactic:
    """Return a tactic that proves `fact` by `plan`, then `goal` by arithmetic with `lemmas`."""
    return Tactic(rules.apply_cut(goal, fact), note, (plan, SideGoal(lemmas)))


def build_split(goal: Goal, condition: Formula, *plans: Tactic | None) -> Tactic:
    note = f"Either {format_text(condition)} or {format_text(terms.negate_formula(condition))}"
    return Tactic(rules.split_cases(goal, condition), note, plans)


class GoalContext:
    """A goal with its sample points, normal form and cached tactics."""

    def __init__(self, goal: Goal, sample: Sample) -> None:
        self.goal, self.hypotheses, self.conclusion = goal, goal.hypotheses, goal.conclusion
        self.kind = type(goal.conclusion)
        self.points, self.get_signs = sample.points, sample.get_signs
        self.normal = sample.get_normal_form()
        self._tactics: dict[TacticGenerator, Tactics] = {}
        scalars = (x for x in get_symbols(goal.conclusion) if type(x) is sp.Symbol)
        self.variables = sorted(scalars, key=lambda x: x.name)

    @cached_property
    def is_plausible(self) -> bool:
        return all(compute_truth(self.conclusion, point) is not False for point in self.points)

    def iter_tactics(self, generators: Sequence[TacticGenerator]) -> Tactics:
        """Yield the tactics of `generators`, memoized for the deeper iterations of the search."""
        for generator in generators:
            with suppress(terms.RuleError):
                if generator not in self._tactics:
                    [self._tactics[generator]] = tee(generator(self), 1)
                yield from copy(self._tactics[generator])

    def compare_terms(self, left: Term, right: Term) -> frozenset[int]:
        """Return the signs of left - right at the sample points."""
        return self.get_signs(terms.subtract_terms(left, right))

    def simplify_term(self, term: Term) -> Term:
        return self.normal.to_term(self.normal.to_ratio(term))

    def get_atoms(self, *polynomials: Polynomial, x: Term = None) -> dict[int, Term]:
        """Return the atoms of `polynomials` by index; only those that contain `x`, if given."""
        degrees = [polynomial.degrees() for polynomial in polynomials]
        atoms = ((k, a) for k, a in enumerate(self.normal.atoms) if any(d[k] > 0 for d in degrees))
        return {k: atom for k, atom in atoms if x is None or x in get_symbols(atom)}

    def iter_zeros(self, polynomial: Polynomial, x: Term) -> Iterator[Term]:
        """Solve for `x` each factor that is linear in x, exp(x), log(x) or a root of x."""
        inverses: dict[Term, Callable[[Term], Term]] = {
            build_node(sp.exp, x): partial(build_node, sp.log),
            build_node(sp.log, x): partial(build_node, sp.exp),
        }
        for k, atom in self.get_atoms(polynomial).items():
            if terms.is_root(atom) and atom.args[0] == x:
                degree, radicand = atom.args[1].q, self.normal.to_ratio(x).numer
                inverses[atom] = partial(terms.build_power, exponent=sp.Integer(degree))
                images = (VARIABLES[k] ** degree if v == radicand else v for v in VARIABLES)
                polynomial = polynomial.compose(*images)
        for factor, _ in polynomial.factor()[1]:
            if len(atoms := self.get_atoms(factor, x=x)) == 1:
                [(k, atom)] = atoms.items()
                if atom in (x, *inverses) and factor.degrees()[k] == 1:
                    ratio = -Ratio(factor.subs({k: 0})) * Ratio(factor.derivative(k)) ** -1
                    root = self.normal.to_term(ratio)
                    yield root if atom == x else self.simplify_term(inverses[atom](root))

    def find_bounds(self, x: Term, side: int) -> list[Term]:
        """Return the upper (`side` = 1) or lower (`side` = -1) bounds on `x`, tightest first."""
        zeros: list[Term] = []
        for fact in self.hypotheses:
            if type(fact) in (sp.Eq, *INEQUALITIES) and x in get_symbols(fact):
                difference = self.normal.to_ratio(terms.subtract_terms(*fact.args))
                zeros += self.iter_zeros(difference.numer, x)
        bounds = [zero for zero in dict.fromkeys(zeros) if -side not in self.compare_terms(zero, x)]
        ranks = {a: sum(side in self.compare_terms(a, b) for b in bounds) for a in bounds}
        return sorted(bounds, key=lambda bound: (ranks[bound], terms.count_nodes(bound)))

    def find_bound(self, x: Term, side: int) -> Term | None:
        return next(iter(self.find_bounds(x, side)), None)
