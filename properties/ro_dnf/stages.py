"""The completed and printed learners of section 5.2, and a walk to each phase (its "stages")."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from rwverify.concepts.dnf import Dnf
from rwverify.engines.state_search import StateSearch
from rwverify.points import iter_set_bits
from rwverify.vocabulary import Variable, VariableSet, only

from ..support.phases import Phase, create_learner, get_rows
from ..support.small_cases import iter_canonical_targets
from .support import get_learner


def get_completed_class() -> type:
    return get_learner().definition


def get_printed_class() -> type:
    """Return the learner with the printed updates, which can restore a removed literal."""
    return _derive_printed_class(get_completed_class())


@cache
def _derive_printed_class(learner: type) -> type:
    def merge_literal(state: Any, row: Variable, j: Variable, point: VariableSet) -> None:
        same, opposite = ("positive", "negative") if j in point else ("negative", "positive")
        tables = vars(state)
        if j not in tables[opposite][row]:
            tables[same] = tables[same].including(only(j), rows=only(row))
        tables[opposite] = tables[opposite].without(only(j), rows=only(row))

    def resolve_signs(state: Any, i: Variable, point: VariableSet) -> None:
        # The last variable's row is not empty in both tables, so this covers every variable.
        for j in range(max(len(state.positive.masks), len(state.negative.masks))):
            merge_literal(state, i, j, point)
            merge_literal(state, j, i, point)

    return type("Printed", (learner,), {"resolve_signs": resolve_signs})


def iter_two_step_paths(phase: Phase) -> Iterator[tuple[int, Variable, Variable]]:
    """Yield each (x, i, j) such that x is good, and no flip makes it perfect for row i.

    That is, row i is true at x, and flipping any superfluous j in it makes the term of j true.
    """
    for x in phase.good_points:
        (term,) = phase.find_true_terms(x)
        for i in iter_set_bits(term.variables):
            row = phase.get_row(i)
            superfluous = list(iter_set_bits(row.variables & ~term.variables))
            if Dnf(phase.target.n, (row,))(x) and all(
                len(phase.find_true_terms(x ^ 1 << j)) > 1 for j in superfluous
            ):
                yield from ((x, i, j) for j in superfluous)


class PhaseMachine:
    """The learner's state machine without the mode, which does not affect the rows."""

    def __init__(self, learner: type, target: Dnf) -> None:
        self.get_phase = cache(lambda rows: Phase(learner, target, rows))
        self.start = self.get_phase(get_rows(create_learner(learner, target.n).state)), None

    def step(self, state: Any, point: int, label: int) -> tuple[int, tuple[Phase, int]]:
        """Return `label` in place of a prediction, and the phase and point after the trial."""
        phase, previous = state
        if previous is not None:
            flipped = (previous ^ point).bit_length() - 1
            if rows := phase.informative_steps.get((previous, flipped)):
                phase = self.get_phase(rows)
        return label, (phase, point)


def explore_phases(learner: type, max_n: int) -> Iterator[Phase]:
    """Yield every phase with n <= `max_n`, smallest first, each with a shortest walk to it."""
    return (*_explore_target(learner, target) for target in iter_canonical_targets(max_n))


@cache
def _explore_target(learner: type, target: Dnf) -> list[Phase]:
    machine = PhaseMachine(learner, target)
    exploration = StateSearch(machine, target, range(1 << target.n), repeats=False)
    phases = []
    for move in exploration:
        state: Any = move.destination.memory
        if not (phase := state[0]).walk:
            phase.walk = exploration.build_walk_to(move.destination)
            phases.append(phase)
    return phases
