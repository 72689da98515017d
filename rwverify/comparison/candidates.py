"""Opens the learners that a command was given, and selects the target class to test them on."""

from collections.abc import Sequence
from functools import partial
from random import Random

from rwverify.engines.scenario_runner import PRELOADED_MODULES
from rwverify.runtime.learner_sources import LearnerSource, open_learner
from rwverify.target_classes import get_target_class
from rwverify.target_classes.definition import TargetClass

DEFAULT_CLASS = "rom-dnf"

open_candidate = partial(open_learner, preload=PRELOADED_MODULES)


def select_target_class(sources: Sequence[LearnerSource], name: str | None) -> TargetClass:
    """Return the class `name`, else the first declared. Check each constructor's signature."""
    declared = (source.learns for source in sources if source.learns)
    target_class = get_target_class(name or next(declared, DEFAULT_CLASS))
    parameters = target_class.parameters(target_class.random_target(1, Random(0)))
    for source in sources:
        source.check_signature(len(parameters), target_class.name)
    return target_class
