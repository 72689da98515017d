"""Functions that load a learner in a worker process."""

from rwverify.runtime.learner_sources import open_learner
from rwverify.runtime.protocol import WorkerOptions


def call_with_factory(learner, function):
    """Return `function(factory)` for the LEARNER argument `learner`."""
    with open_learner(learner) as source:
        return source.run_function(function, WorkerOptions())


def inspect_learner(learner):
    with open_learner(learner) as source:
        return source
