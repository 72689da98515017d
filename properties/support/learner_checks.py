"""Checks on a vocabulary learner: proofs of invariants, and sampled runs to identification."""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

from hypothesis import strategies as st

from rwverify.claims import Check
from rwverify.concepts.dnf import Dnf
from rwverify.engines.equivalence import find_differing_point
from rwverify.engines.induction.proofs import proofs_of
from rwverify.engines.sampling import sample
from rwverify.engines.steering import iter_steered_walk
from rwverify.errors import UndecidedError
from rwverify.points import to_text
from rwverify.strategies import points
from rwverify.target_classes import get_target_class
from rwverify.verdicts import Outcome, Witness, all_of
from rwverify.vocabulary.harness import VocabularyLearner
from rwverify.vocabulary.predicates import Predicate
from rwverify.walks import Walk

from .small_cases import SEEDS

type _Case = tuple[Dnf, int, int | None]  # The target, start point and seed; no seed means steered.

_MAX_TRIALS = 200_000  # At n = 7 the slowest target averages a few thousand uniform trials.
_CHECK_INTERVAL = 64


def build_invariant_check(
    get_learner: Callable[[], VocabularyLearner], *predicates: Predicate
) -> Check:
    """Return a check that proves each of `predicates` for every reachable state or trial.

    `get_learner` is called when the check runs, so that a test can substitute an edited learner.
    """
    return lambda: all_of(map(proofs_of(get_learner()).prove, predicates))


def check_identification(
    learner: VocabularyLearner,
    targets: st.SearchStrategy[Dnf],
    sizes: str,
    *,
    steered: bool,
    count: int,
    max_trials: int = _MAX_TRIALS,
) -> Outcome:
    seeds = st.none() if steered else SEEDS
    cases = targets.flatmap(lambda target: st.tuples(st.just(target), points(target.n), seeds))
    scope = f"{'steered' if steered else 'uniform'} walks, {sizes}"
    return sample(cases, partial(_find_fault, learner, max_trials), count=count, scope=scope)


def _find_fault(learner: VocabularyLearner, max_trials: int, case: _Case) -> Witness | None:
    """Run `learner` until no walk can cause a mistake; compare its hypothesis with the target."""
    target, start, seed = case
    targets, proofs = get_target_class(learner.learns), proofs_of(learner)
    instance = learner(target.n)
    if seed is None:
        walk = iter_steered_walk(instance, target, targets, start=start)
    else:
        walk = Walk.UNIFORM.points(target.n, seed=seed, start=start)
    trial_count = 0
    for trial_count, point in enumerate(islice(walk, max_trials), 1):
        instance.observe(point, target(point))
        is_due = seed is not None and not trial_count % _CHECK_INTERVAL
        if is_due and proofs.is_identified(instance, target):
            break

    assert targets.hypothesis
    learned: Any = targets.hypothesis(instance.state, target.n)
    details = {
        "n": target.n,
        "target": str(target),
        "start": to_text(start, target.n),
        "walk": "steered" if seed is None else f"uniform, seed {seed}",
        "trials": trial_count,
        "learned": str(learned),
    }
    has_same_terms = set(learned.terms) == set(target.terms)
    if not has_same_terms and (difference := find_differing_point(learned, target)) is not None:
        return {**details, "wrong at": to_text(difference, target.n)}
    if proofs.is_identified(instance, target):
        return None
    for point in iter_steered_walk(instance, target, targets, start=instance.point or 0):
        if instance.observe(point, target(point)) != target(point):
            return {**details, "can still err at": to_text(point, target.n)}
    raise UndecidedError(f"whether {learner.name} can still make a mistake on {target}")
