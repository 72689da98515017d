"""The learner and the predicates that the claims about ROM-DNF-L share."""

from functools import partial
from typing import Any, cast

from rwverify.learners import rom_dnf
from rwverify.vocabulary import Step
from rwverify.vocabulary.harness import VocabularyLearner

from ..support.learner_checks import build_invariant_check


def get_learner() -> VocabularyLearner:
    return cast(VocabularyLearner, rom_dnf.RomDnfL)  # Type checkers ignore class decorators.


build_check = partial(build_invariant_check, get_learner)


def is_step_8b_iii(state: Any, step: Step) -> bool:
    """Return whether `step` is in case VIII, using `state` and not the learner's branches."""
    row = state.terms[step.flipped]
    clears = step.last_label and step.flipped not in step.x
    return bool(clears and row and row <= step.previous and not state.terms.satisfied_by(step.x))
