"""Exact analysis of a learner, by the fastest method that is sound for it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

from rwverify.concepts.concept import Concept
from rwverify.engines.exact import analysis
from rwverify.engines.exact.analysis import Analysis, analyse_chain, analyse_machine, check_sizes
from rwverify.engines.exact.symmetry import compute_canonical_key
from rwverify.engines.exact.traced import TracedSearch, find_live_fields
from rwverify.engines.induction.validation import find_validated_trace
from rwverify.engines.state_search import LearnerMachine
from rwverify.runtime.adapter import LearnerAdapter
from rwverify.runtime.discovery import LearnerFactory
from rwverify.vocabulary.forking import UntraceableError
from rwverify.vocabulary.tracing import Trace
from rwverify.walks import Walk


def analyse(
    factory: LearnerFactory,
    target: Concept,
    *parameters: int,
    start: int = 0,
    walk: Walk = Walk.UNIFORM,
    rational: bool | None = None,
    max_states: int | None = None,
) -> Analysis:
    """Analyse the learner `factory(n, *parameters)`, with the options of `analyse_machine`.

    Raise TooLargeError if a size limit is exceeded, UncapturableError if part of the state cannot
    be saved, and LearnerError if the learner raises.
    """
    check_sizes(target.n, start, max_states)
    adapter = LearnerAdapter.create_instance(factory, target.n, *parameters)

    def is_equivalent(state: Any) -> bool:
        """Return False only if the learner reports a hypothesis in `state`, and it is wrong."""
        if traced:
            adapter.learner.state = state
        else:
            adapter.restore_state(state)
        hypothesis = adapter.get_hypothesis()
        return hypothesis is None or analysis.has_same_labels(hypothesis, target)

    if traced := _find_usable_trace(factory):
        search = TracedSearch(traced, adapter.learner.state, target, max_states)
        return analyse_chain(search.build_chain([start], is_equivalent), rational=rational)
    with adapter.preserve_state():
        machine = LearnerMachine(adapter)
        machine.check_fidelity(factory, target, *parameters, walk_count=8)
        options: dict[str, Any] = {"start": start, "rational": rational, "max_states": max_states}
        return analyse_machine(machine, target, walk=walk, is_equivalent=is_equivalent, **options)


def analyse_each(
    factory: LearnerFactory,
    targets: Iterable[Concept],
    parameters: Callable[[Any], tuple[int, ...]] = lambda _: (),
    **options: Any,
) -> Iterator[Analysis]:
    """Yield the result of `analyse` from the zero point, for each of the small `targets`.

    A traceable learner is analysed once for all targets that differ by a permutation of variables.
    """
    is_traced = _find_usable_trace(factory) is not None
    analyses: dict[object, Analysis] = {}
    for index, target in enumerate(targets):
        arguments = parameters(target)
        key = (compute_canonical_key(target), arguments) if is_traced and target.n <= 5 else index
        if key not in analyses:
            analyses[key] = analyse(factory, target, *arguments, start=0, **options)
        yield analyses[key]


def _find_usable_trace(factory: LearnerFactory) -> Trace | None:
    if traced := find_validated_trace(factory):
        with suppress(UntraceableError):
            find_live_fields(traced)
            return traced
    return None
