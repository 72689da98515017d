"""The learner and the targets that the claims about section 5.2 share."""

from functools import cache, partial
from typing import cast

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.read_once import apply_negations
from rwverify.engines.exact import Analysis, analyse
from rwverify.learners import ro_dnf
from rwverify.vocabulary.harness import VocabularyLearner

from ..support.learner_checks import build_invariant_check
from ..support.small_cases import iter_canonical_targets

SECTION = "Bentov 5.2"
SMALL_TARGETS = [apply_negations(target, 0b0101) for target in iter_canonical_targets(4)]
SMALL_SCOPE = "exact chains from 0, for all term widths with n <= 4, x1 and x3 negated"


def get_learner() -> VocabularyLearner:
    return cast(VocabularyLearner, ro_dnf.RoDnfL)  # Type checkers ignore class decorators.


build_check = partial(build_invariant_check, get_learner)


@cache
def analyse_target(learner: VocabularyLearner, target: Dnf) -> Analysis:
    return analyse(learner, target, rational=False)
