"""The steered walk: a valid walk that moves directly to the learner's next informative mistake.

A uniform walk needs about 2^w trials to see a term of width w. This one needs about n.
"""

from collections.abc import Iterator

from rwverify.concepts.concept import Concept
from rwverify.errors import InputError
from rwverify.points import iter_path
from rwverify.target_classes.definition import TargetClass
from rwverify.vocabulary.harness import RunningLearner


def iter_steered_walk(
    learner: RunningLearner, target: Concept, targets: TargetClass, *, start: int = 0
) -> Iterator[int]:
    """Yield the points of the walk. `learner` must observe each before the next is drawn.

    It crosses the informative edge of every unfinished variable, both ways, for as long as that
    changes the hypothesis. Then it crosses every variable's edge once more, to stabilise the flags.
    """
    if (convergence := targets.convergence) is None:
        raise InputError(f"there is no steered walk for {targets.name}: use a random one")
    target_record = targets.to_record(target)
    point = start

    def cross_edge(i: int) -> Iterator[int]:
        nonlocal point
        end = convergence.informative_point(learner.state, target_record, i).mask
        source = end ^ 1 << i
        yield from (*iter_path(point, source), end, source)
        point = source

    yield point
    hypothesis = None
    while hypothesis != (hypothesis := learner.state.hypothesis()):
        for i in range(target.n):
            arguments = {"state": learner.state, "target": target_record, "i": i}
            if not convergence.finished.evaluate_case(arguments):
                yield from cross_edge(i)
    for i in range(target.n):
        yield from cross_edge(i)
