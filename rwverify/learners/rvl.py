"""RVL(delta), which learns a function of at most k variables from a random walk.

Reconstructed from chapter 4 of I. Bentov, On Exact Learning from Random Walk (Technion, 2009).
Phase 1 finds the relevant variables, and is proved for all n. Phase 2 fills in a table over them.
"""

from math import floor, log
from typing import Any

from rwverify.concepts.junta import Junta
from rwverify.errors import InputError
from rwverify.points import Bits, from_bits
from rwverify.vocabulary import (
    Step,
    Teacher,
    Variable,
    VariableSet,
    assume,
    invariant,
    learner,
    nothing,
    only,
)
from rwverify.vocabulary.harness import RunningLearner

MAX_K = 30  # The table has 2^k entries.


def alpha(k: int, delta: float) -> float:
    """Return the mistake budget of phase 1 for finding one more variable."""
    return 2.0 ** (k + 1) * k**2 * (1 + log(k)) * log(k / delta)


class Rvl:
    """RVL. Given k, it fails with probability at most delta. Without k, it tries 1, 2, 3, ...

    `phase` is a running `Discovery` or a `LookupTable`. Each has `observe(point, label)`, and
    code that runs one directly must call `change_phase` once it is `over` or `contradicted`.
    `Discovery` is the part that is proved; it is nested so that this file defines one learner.
    """

    learns = "junta"

    @learner(learns=learns)
    class Discovery:
        """Phase 1. It seeks `missing` variables, with `budget` mistakes for each (0: no limit)."""

        def __init__(self, variables: VariableSet, missing: int, budget: int = 0) -> None:
            self.found = nothing()
            self.missing = missing
            self.budget = budget
            self.idle = 0
            self.over = missing <= 0

        def trial(
            self,
            previous: VariableSet,
            x: VariableSet,
            i: Variable,
            last_label: bool,
            teacher: Teacher,
        ) -> None:
            """Predict that flipping i keeps the label. A mistake shows i to be relevant."""
            if teacher.mistake(last_label):
                if i in self.found:
                    self.idle += 1
                    if self.idle == self.budget:
                        self.over = True
                else:
                    self.found |= only(i)
                    self.idle = 0
                    self.missing -= 1
                    if self.missing == 0:
                        self.over = True

        def hypothesis(self) -> VariableSet:
            return self.found

    def __init__(self, n: int, k: int | None = None, *, delta: float = 0.01) -> None:
        if k is not None and k < 0:
            raise InputError(f"k is {k}: give a bound on the number of relevant variables")
        if not 0 < delta < 1:
            raise InputError(f"delta is {delta}: give a probability strictly between 0 and 1")
        self.n, self.delta = n, delta
        self.knows_k, self.k = k is not None, 1 if k is None else k
        self.phase: RunningLearner | LookupTable = self.create_discovery(found=nothing())

    def predict(self, x: Bits) -> int:
        if isinstance(self.phase, LookupTable):
            return int(self.phase.get_entry(from_bits(x)))
        return self.phase.predict(x)

    def update(self, x: Bits, label: int) -> None:
        self.observe(from_bits(x), bool(label))

    def observe(self, point: int, label: bool) -> bool:
        """Run a complete trial at the bitmask `point`, and return the prediction."""
        prediction = self.phase.observe(point, label)
        self.change_phase(point, label)
        return prediction

    def change_phase(self, point: int, label: bool) -> None:
        """Switch to the other phase if the latest trial, at `point`, ended the current one."""
        phase = self.phase
        if not isinstance(phase, LookupTable):
            if phase.state.over:
                self.phase = self.create_table(phase.state.hypothesis())
                self.phase.observe(point, label)
        elif phase.contradicted and not self.knows_k:  # section 4.4.1
            self.k += 1
            self.phase = self.create_discovery(found=phase.variables)
            self.phase.observe(point, label)

    def create_discovery(self, *, found: VariableSet) -> RunningLearner:
        missing = self.k - len(found)
        factory: Any = self.Discovery
        budget = self.compute_budget() if missing else 0
        discovery: RunningLearner = factory(self.n, missing, budget)
        discovery.state.found = found
        return discovery

    def compute_budget(self) -> int:
        if self.k > MAX_K:
            raise InputError(
                f"rvl would need a table over {self.k} variables, and its limit is {MAX_K}: "
                "use a learner of the target's own class"
            )
        return max(1, floor(alpha(self.k, self.delta)))

    def create_table(self, found: VariableSet) -> LookupTable:
        return LookupTable(found)

    def hypothesis(self) -> Junta:
        """Return the learned function. If it equals the target, no walk can cause a mistake."""
        if isinstance(self.phase, LookupTable):
            return self.phase.to_junta(self.n)
        return Junta(self.n, (), int(self.phase.label))


class LookupTable:
    """Phase 2: an entry for each assignment to `variables`, initially 0, flipped on a mistake.

    `ones` contains the entries that are 1, each as a point that is 0 outside `variables`.
    """

    def __init__(self, variables: VariableSet) -> None:
        self.variables = variables
        self.ones: set[int] = set()
        self.contradicted = False

    def get_entry(self, point: int) -> bool:
        return point & self.variables.mask in self.ones

    def observe(self, point: int, label: bool) -> bool:
        prediction = self.get_entry(point)
        if prediction != label:
            self.ones ^= {point & self.variables.mask}
            if prediction:  # The entry has had both labels, so a relevant variable is missing.
                self.contradicted = True
        return prediction

    def to_junta(self, n: int) -> Junta:
        return Junta.from_points(n, self.variables, self.ones)


# Lemmas about phase 1. Each is proved along with the goal of the class.


@invariant
def mistake_iff_label_changes(step: Step) -> bool:
    """A trial is a mistake exactly when the label changes."""
    return step.mistaken == (step.label != step.last_label)


@invariant
def records_every_change(state: Any, after: Any, step: Step) -> bool:
    """A variable whose flip changes the label is recorded, and none is forgotten."""
    seen = only(step.flipped) if step.label != step.last_label else nothing()
    return bool(state.found | seen <= after.found)


@invariant
def stays_within_budget(state: Any) -> bool:
    """Until the phase is over, a variable is missing and the budget for it is not spent."""
    assume(not state.over)
    is_unspent = state.budget <= 0 or state.idle < state.budget
    return bool(state.missing > 0 and state.idle >= 0 and is_unspent)


@invariant
def ends_only_if_complete_or_exhausted(state: Any, after: Any) -> bool:
    """The phase ends only when no variable is missing, or the budget is spent."""
    assume(after.over and not state.over)
    return bool(after.missing == 0 or 0 < after.idle == after.budget)
