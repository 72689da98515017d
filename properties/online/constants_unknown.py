"""Theorem 1 with unknown constants: an override makes walks as hard as arbitrary points."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, permutations, product
from math import inf

from hypothesis import strategies as st

from rwverify.claims import Finding, Flaw, claim
from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.junta import Junta
from rwverify.concepts.override import Constants
from rwverify.engines.sampling import sample
from rwverify.online import teach
from rwverify.points import Bits
from rwverify.reductions.finite_class import Enumeration, Halving
from rwverify.reductions.to_online import (
    ALL_CONSTANTS,
    Majority,
    WalkToOnline,
    with_unknown_constants,
)
from rwverify.verdicts import Outcome, Verdict, Witness
from rwverify.walks import uniform_examples

from ..support.concept_classes import BOOLEAN_CLASSES, ConceptClass
from ..support.decorators import Faults, add_negative_control, exhaust_cases
from ..support.small_cases import SEEDS
from .constants_known import THEOREM, build_halving_factory, tabulate_concepts


class _SequentialLearner:
    """The printed reduction: it restarts with the next constants once `bound` is exceeded."""

    def __init__(self, simulations: Sequence[WalkToOnline], bound: int) -> None:
        self.simulations, self.bound = list(simulations), bound

    def predict(self, x: Bits) -> int:
        while True:
            prediction = self.simulations[0].predict(x)
            if self.simulations[0].mistakes <= self.bound:
                return prediction
            del self.simulations[0]

    def update(self, x: Bits, label: int) -> None:
        self.simulations[0].update(x, label)


def _build_concept_pair(n: int, constants: Constants) -> list[Junta]:
    """Return the constant c1, and the function that differs from it only where all bits are c0.

    The corresponding function on n + 1 variables overrides each. Enumerating the two gives T = 1.
    """
    passing, forced = constants
    corner = ((1 << n) - 1) * passing
    functions = (lambda _: bool(forced), lambda point: (point == corner) != forced)
    return [Junta.from_function(n, range(n), function) for function in functions]


def _find_counterexample(order: Sequence[Constants]) -> Witness | None:
    correct = order[-1]
    target = _build_concept_pair(1, correct)[1]
    concepts = _build_concept_pair(2, correct)
    simulations = [WalkToOnline(1, Enumeration(concepts), pair) for pair in order]
    trials = list(teach(_SequentialLearner(simulations, bound=1), target, [correct.passing] * 8))
    if (mistakes := sum(trial.mistake for trial in trials)) <= 4:
        return None
    return {
        "class": " and ".join(map(str, concepts)) + " at n + 1 = 2, so T = 1",
        "target": str(target),
        "order of (c0, c1)": [f"{c0}{c1}" for c0, c1 in order],
        "mistakes": mistakes,
        "trials": [trial.to_row(1) for trial in trials],
    }


@claim(
    "online.four-t",
    THEOREM,
    "Trying the four pairs of constants in turn makes at most 4 T(n+1) mistakes.",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.INVALID_STEP,
        "An incorrect pair is discarded only after T + 1 mistakes, so the argument gives 4T + 3. A "
        "majority vote among the four gives 3T + 2, which is at most 4T once T >= 2.",
    ),
)
def check_four_t() -> Outcome:
    witnesses = [_find_counterexample(order) for order in permutations(ALL_CONSTANTS)]
    if not all(witnesses):
        return Outcome(Verdict.UNKNOWN, "some order of the pairs has no counterexample")
    return Outcome(Verdict.REFUTED, "each of the 24 orders, at n = 1", witness=witnesses[0])


@dataclass
class _StubExpert:
    mistakes: int
    vote: int

    def predict(self, x: Bits) -> int:
        return self.vote

    def update(self, x: Bits, label: int) -> None:
        self.mistakes += self.vote != label


def _compute_max_mistakes(bound: int) -> float:
    """Return the maximum mistakes of `Majority` over four experts, one of them within `bound`."""

    @cache
    def count_remaining(*counts: int) -> float:
        if min(counts) > bound:
            return -inf  # Excluded: some expert stays within `bound`.
        totals: list[float] = [0]
        for index, count in enumerate(counts):
            if count <= bound:  # A mistake on a simulated trial.
                new_counts = (*counts[:index], count + 1, *counts[index + 1 :])
                totals.append(count_remaining(*sorted(new_counts)))
        for *votes, label in product((0, 1), repeat=5):
            experts = list(map(_StubExpert, counts, votes, strict=True))
            majority = Majority(experts, mistake_bound=bound)
            mistake = majority.predict(()) != label
            majority.update((), label)
            if (new_counts := tuple(expert.mistakes for expert in experts)) != counts:
                totals.append(mistake + count_remaining(*sorted(new_counts)))
            elif mistake:
                return inf
        return max(totals)

    return count_remaining(0, 0, 0, 0)


@add_negative_control(slack=1)
@claim(
    "online.four-t.repaired",
    THEOREM,
    "Running all four pairs of constants, and following the majority of those still within T(n+1) "
    "mistakes, makes at most 3 T(n+1) + 2 mistakes.",
    recorded=Verdict.BOUNDED,
    repairs="online.four-t",
)
@exhaust_cases("every teacher and every inner learner, for each T <= 4")
def check_four_t_repaired(*, slack: int = 2) -> Faults:
    for bound in range(5):
        mistakes = _compute_max_mistakes(bound)
        yield {"T": bound, "mistakes": str(mistakes)} if mistakes > 3 * bound + slack else None


@claim(
    "online.theorem",
    THEOREM,
    "A class with the override property and a mistake bound T(n) on walks has the mistake bound 4 "
    "T(n+1) on any points.",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.SIDE_CONDITION,
        "It fails where T(n+1) = 0, since the constants themselves must be learned. The asymptotic "
        "equivalence of the two models still holds.",
    ),
)
def check_theorem() -> Outcome:
    """Check the class with both constants at n = 1, and only x2 ... xn at each larger n."""
    targets, g = [Dnf(1, ()), Dnf(1, (Term(0),))], Dnf(2, (Term(0b10),))
    points = list(product((0, 1), repeat=2))

    def is_override(f: Dnf, c0: int, c1: int) -> bool:
        return all(g(x | last << 1) == (f(x) if last == c0 else c1) for x, last in points)

    overridden = all(any(is_override(f, *pair) for pair in ALL_CONSTANTS) for f in targets)
    bound = 4 * Halving([g]).mistake_bound
    min_mistakes = min(max(f(0) != guess for f in targets) for guess in (0, 1))
    if not overridden or min_mistakes <= bound:
        return Outcome(Verdict.UNKNOWN, "the counterexample does not replay")
    witness = {
        "class": "0 and 1 at n = 1; the term x2 ... xn alone at each larger n",
        "4 T(2)": bound,
        "mistakes that every learner can be made to make at n = 1": int(min_mistakes),
    }
    return Outcome(Verdict.REFUTED, "either first prediction, at n = 1", witness=witness)


@add_negative_control(factor=0, slack=0)
@claim(
    "online.theorem.repaired",
    THEOREM,
    "A class with the override property and a mistake bound T(n) on walks has the mistake bound 3 "
    "T(n+1) + 2 on any points.",
    recorded=Verdict.SAMPLED,
    repairs="online.theorem",
    depends_on=["online.walk-legal", "online.four-t.repaired"],
)
def check_theorem_repaired(*, factor: int = 3, slack: int = 2) -> Outcome:
    @cache
    def build_setup(concepts: ConceptClass, n: int) -> tuple[list[Junta], Callable[[], Halving]]:
        return tabulate_concepts(concepts.iter_small(n)), build_halving_factory(concepts, n)

    def find_fault(case: tuple[ConceptClass, int, int]) -> Witness | None:
        concepts, n, seed = case
        targets, create_inner = build_setup(concepts, n)
        f, bound = targets[seed % len(targets)], create_inner().mistake_bound
        learner = with_unknown_constants(n, lambda _: create_inner(), mistake_bound=bound)
        trials = teach(learner, f, islice(uniform_examples(n, seed=seed), 30))
        if (mistakes := sum(trial.mistake for trial in trials)) > factor * bound + slack:
            return {"class": concepts.name, "f": str(f), "seed": seed, "mistakes": mistakes}
        return None

    cases = st.tuples(st.sampled_from(BOOLEAN_CLASSES), st.integers(1, 2), SEEDS)
    scope = "the seven classes of Lemma 1, a halving learner, 30 random points, n <= 2"
    return sample(cases, find_fault, count=40, scope=scope)
