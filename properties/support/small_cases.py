"""Targets, learners and Hypothesis strategies for claims that enumerate every point."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import NamedTuple

from hypothesis import strategies as st

from rwverify.concepts.concept import Concept
from rwverify.concepts.dnf import Dnf, Term
from rwverify.concepts.junta import sample_junta
from rwverify.concepts.read_once import iter_monotone_targets
from rwverify.engines.sampling import sample
from rwverify.learners.elimination import Elimination
from rwverify.online import Learner
from rwverify.reductions.finite_class import Halving
from rwverify.reductions.queries import Predictions
from rwverify.verdicts import Outcome, Witness

type _FaultFinder = Callable[[Problem, int], Witness | None]

SEEDS = st.integers(0, 2**32)


def build_strategy[T](
    draw: Callable[[int, Random], T], *, max_n: int
) -> st.SearchStrategy[tuple[T, int]]:
    """Return a strategy for `draw(n, random)` with 1 <= n <= `max_n`, paired with a run's seed."""
    values = st.builds(lambda n, seed: draw(n, Random(seed)), st.integers(1, max_n), SEEDS)
    return st.tuples(values, SEEDS)


def find_error_points(hypothesis: Callable[[int], bool], target: Concept) -> list[int]:
    return [point for point in range(1 << target.n) if hypothesis(point) != target(point)]


def has_identified(learner: Learner, target: Concept) -> bool:
    return not find_error_points(Predictions(target.n, learner), target)


class Problem(NamedTuple):
    """A target, a factory of online learners for its class, and their mistake bound."""

    target: Concept
    create_learner: Callable[[], Learner]
    mistake_bound: int

    def __str__(self) -> str:
        return f"{type(self.create_learner()).__name__} on {self.target}, n = {self.target.n}"


def draw_problem(n: int, random: Random) -> Problem:
    """Draw a conjunction for `Elimination`, or one of up to 16 random juntas for `Halving`."""
    if random.getrandbits(1):
        used, negated = random.getrandbits(n), random.getrandbits(n)
        target = Dnf(n, (Term(used & ~negated, used & negated),))
        return Problem(target, partial(Elimination, n), n + 1)
    concepts = [sample_junta(n, min(n, 4), random) for _ in range(random.randint(1, 16))]
    create_learner = partial(Halving, concepts)
    return Problem(random.choice(concepts), create_learner, create_learner().mistake_bound)


def sample_problems(find_fault: _FaultFinder, *, max_n: int, count: int, note: str = "") -> Outcome:
    """Run `find_fault(problem, seed)` on `count` random problems. `note` is added to the scope."""
    cases = build_strategy(draw_problem, max_n=max_n)
    scope = f"elimination and halving, n <= {max_n}{note}"
    return sample(cases, lambda case: find_fault(*case), count=count, scope=scope)


def iter_canonical_targets(max_n: int) -> Iterator[Dnf]:
    """Yield one target per n and multiset of term widths: a traceable learner is symmetric."""
    for n in range(1, max_n + 1):
        yield from {
            tuple(sorted(term.variables.bit_count() for term in target.terms)): target
            for target in iter_monotone_targets(n)
        }.values()
