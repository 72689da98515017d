"""Two statements that the printed updates of section 5.2 violate by restoring literals."""

from itertools import pairwise
from typing import Any

from rwverify.claims import Finding, Flaw, claim
from rwverify.concepts.dnf import Dnf
from rwverify.engines.state_search import StateSearch
from rwverify.points import format_variable, to_text
from rwverify.target_classes.ro_dnf import Target, get_row, never_grows
from rwverify.verdicts import Verdict
from rwverify.vocabulary import Step, Variable, assume, invariant, only

from ..support.decorators import Faults, exhaust_cases
from ..support.phases import run_to_phase
from ..support.small_cases import iter_canonical_targets
from .stages import PhaseMachine, explore_phases, get_printed_class, iter_two_step_paths
from .support import SECTION, build_check

_MAX_N = 3
_CAUSE = (
    "The printed updates add a literal whenever its opposite is not in the set, even if the "
    "variable had been removed. They should never restore a removed variable."
)


@exhaust_cases(f"every reachable stage, n <= {_MAX_N}")
def check_unknown_marks(learner: type) -> Faults:
    for explored in explore_phases(learner, _MAX_N):
        phase = run_to_phase(learner, explored.target, explored.walk)
        for x, i, j in iter_two_step_paths(phase):
            if not (phase.get_row(j).positive & phase.get_row(j).negative) >> j & 1:
                yield phase.build_witness(
                    good_point=to_text(x, phase.target.n),
                    fault=f"{format_variable(j)} is superfluous in row {format_variable(i)}, "
                    "and its flip satisfies its own term, but its own row gives it a sign",
                )
        yield None


UNKNOWN_MARK = claim(
    "ro-dnf.unknown-mark",
    SECTION,
    "Under the printed updates, if at a good point the flip of each superfluous variable of a set "
    "satisfies that variable's term, then each is still marked unknown in its own set.",
    recorded=Verdict.REFUTED,
    finding=Finding(Flaw.SIDE_CONDITION, _CAUSE),
)(lambda: check_unknown_marks(get_printed_class()))


def is_row_literal_falsified(state: Any, step: Step, i: Variable) -> bool:
    j = step.flipped
    return j in (state.negative[i] if j in step.x else state.positive[i])


@invariant
def satisfying_literal_is_unknown(state: Any, target: Target, step: Step, i: Variable) -> bool:
    """If a flip falsifies a literal of some row and satisfies its own term, its sign is unknown."""
    j = step.flipped
    assume(is_row_literal_falsified(state, step, i))
    assume(j in target.terms.satisfied_by(step.x ^ target.negated))
    return bool(state.is_unknown(j, j))


@invariant
def superfluous_literal_is_unknown(state: Any, target: Target, step: Step, i: Variable) -> bool:
    """If a flip falsifies a superfluous literal of some row, its sign is unknown."""
    j = step.flipped
    assume(is_row_literal_falsified(state, step, i) and j not in target.terms[i])
    return bool(state.is_unknown(j, j))


UNKNOWN_MARK_REPAIR = claim(
    "ro-dnf.unknown-mark.repaired",
    SECTION,
    "If the updates never restore a removed variable, then a variable whose flip falsifies a "
    "literal of some set and satisfies its own term is still marked unknown in its own set.",
    depends_on=["ro-dnf.invariant"],
    repairs="ro-dnf.unknown-mark",
    neighbour=build_check(superfluous_literal_is_unknown),
)(build_check(satisfying_literal_is_unknown))


class _CountingMachine:
    """A `PhaseMachine` that counts, for each variable, the informative mistakes on its flips."""

    def __init__(self, learner: type, target: Dnf) -> None:
        self.phases = PhaseMachine(learner, target)
        self.start = self.phases.start, (0,) * target.n

    def step(self, state: Any, point: int, label: int) -> tuple[int, Any]:
        (phase, previous), counts = state
        _, after = self.phases.step((phase, previous), point, label)
        if after[0] is not phase:
            counts = tuple(count + ((point ^ previous) >> i & 1) for i, count in enumerate(counts))
        return label, (after, counts)


def _list_row_updates(i: Variable, learner: type, target: Dnf, walk: list[int]) -> list[str]:
    """Return row `i` after each flip of variable `i` that changes it, in a run on `walk`."""
    run = [run_to_phase(learner, target, walk[: t + 1]) for t in range(len(walk))]
    return [
        new.format_row(i)
        for old, new in pairwise(run)
        if new.get_row(i) != old.get_row(i) and old.walk[-1] ^ new.walk[-1] == 1 << i
    ]


@exhaust_cases(f"every walk on every target up to renaming, n <= {_MAX_N}")
def check_update_count(learner: type) -> Faults:
    for target in iter_canonical_targets(_MAX_N):
        n = target.n
        machine = _CountingMachine(learner, target)
        search = StateSearch(machine, target, range(1 << n), repeats=False)
        for move in search:
            state: Any = move.destination.memory
            if max(state[1]) > n:
                i, walk = state[1].index(max(state[1])), search.build_walk_to(move.destination)
                if len(updates := _list_row_updates(i, learner, target, walk)) > n:
                    phase = run_to_phase(learner, target, walk)
                    yield phase.build_witness(n=n, row=format_variable(i), updated_to=updates)
        yield None


UPDATE_COUNT = claim(
    "ro-dnf.update-count",
    SECTION,
    "Under the printed updates, each set is updated at most n times, even if only the mistakes on "
    "flips of its own variable are counted.",
    recorded=Verdict.REFUTED,
    finding=Finding(Flaw.SIDE_CONDITION, _CAUSE),
)(lambda: check_update_count(get_printed_class()))


@invariant
def update_shrinks_own_row(state: Any, after: Any, step: Step) -> bool:
    """An update shrinks the flipped variable's row to a fully signed one that contains it."""
    assume(after.hypothesis() != state.hypothesis())
    i = step.flipped
    positive, negative = get_row(after, i)
    is_signed = i in positive | negative and not positive & negative
    return is_signed and (positive, negative) != get_row(state, i)


@invariant
def update_changes_only_own_row(state: Any, after: Any, step: Step) -> bool:
    """An update changes no other row than the flipped variable's."""
    own = only(step.flipped)
    return bool(after.negative.without_rows(own) == state.negative.without_rows(own))


UPDATE_COUNT_REPAIR = claim(
    "ro-dnf.update-count.repaired",
    SECTION,
    "If the updates never restore a removed variable, then no set grows, and each update shrinks "
    "the set of the flipped variable to between 1 and n literals. So the flips of one variable "
    "cause at most n updates, and there are at most n^2 in all.",
    depends_on=["ro-dnf.invariant"],
    repairs="ro-dnf.update-count",
    neighbour=build_check(update_changes_only_own_row),
)(build_check(never_grows, update_shrinks_own_row))
