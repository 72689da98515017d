"""The learner of read-once DNF, with negations, from a random walk.

It completes the sketch in section 5.2 of I. Bentov, On Exact Learning from Random Walk (Technion,
2009); steps are numbered as in ROM-DNF-L. Row i of two tables has the literals that the term of
variable i may have. A variable in both is of unknown sign, and such a row is true nowhere.
"""

from typing import Any

from rwverify.vocabulary import (
    Table,
    Teacher,
    Variable,
    VariableSet,
    assume,
    invariant,
    learner,
    only,
    table_of,
)


@learner(learns="ro-dnf")
class RoDnfL:
    def __init__(self, variables: VariableSet) -> None:
        self.positive = table_of(variables)
        self.negative = table_of(variables)
        self.mode_b = False

    def trial(
        self, previous: VariableSet, x: VariableSet, i: Variable, last_label: bool, teacher: Teacher
    ) -> None:
        """Predict the label of x, which is `previous` with variable i flipped."""
        if self.is_unknown(i, i):  # No flip of i has changed the label yet.
            if teacher.mistake(last_label):
                self.resolve_signs(i, previous if last_label else x)
        elif not last_label:
            if not self.is_literal_true(i, x):  # 7a
                teacher.mistake(False)
            elif not self.find_falsified(i, x):  # 7b.i
                teacher.mistake(True)
            elif teacher.mistake(False):  # 7b.ii
                self.separate(i, x)
        elif self.is_literal_true(i, x):  # 8a  # noqa: SIM114
            teacher.mistake(True)
        elif self.positive.satisfied_by(x, negated=self.negative):  # 8b.i
            teacher.mistake(True)
        elif self.find_falsified(i, previous):  # 8b.ii
            if teacher.mistake(True):
                self.separate(i, previous)
        elif teacher.mistake(self.mode_b):  # 8b.iii
            self.mode_b = not self.mode_b

    def is_unknown(self, i: Variable, j: Variable) -> bool:
        """Return whether row i contains both literals of j."""
        return j in self.positive[i] and j in self.negative[i]

    def is_literal_true(self, i: Variable, point: VariableSet) -> bool:
        """Return whether the literal of i in its own row is true at `point`."""
        return (i in point) == (i in self.positive[i])

    def find_falsified(self, i: Variable, point: VariableSet) -> VariableSet:
        """Return the variables of the literals in row i that are false at `point`."""
        return (self.positive[i] - point) | (self.negative[i] & point)

    def resolve_signs(self, i: Variable, point: VariableSet) -> None:
        """Fix the signs in row i, and of i in every row, from a `point` that satisfies its term."""
        self.positive = self.positive.without(self.positive[i] - point, rows=only(i))
        self.negative = self.negative.without(point, rows=only(i))
        if i in point:
            self.negative = self.negative.without(only(i))
        else:
            self.positive = self.positive.without(only(i))

    def separate(self, i: Variable, point: VariableSet) -> None:
        """Separate i from the literals that are false at `point`, where the term of i is true."""
        unneeded = self.find_falsified(i, point)
        self.remove_literals(unneeded, rows=only(i))
        self.remove_literals(only(i), rows=unneeded)

    def remove_literals(self, variables: VariableSet, *, rows: VariableSet) -> None:
        self.positive = self.positive.without(variables, rows=rows)
        self.negative = self.negative.without(variables, rows=rows)

    def hypothesis(self) -> tuple[Table, Table]:
        """Return both tables. The learned formula is the OR of the rows with no unknown sign."""
        return self.positive, self.negative


# Lemmas. Each is proved along with the goals of the class, and may help to prove them.


@invariant
def irrelevant_stays_unknown(state: Any, target: Any, i: Variable) -> bool:
    """An irrelevant variable never gets a sign in its own row."""
    return bool(i in target.relevant or state.is_unknown(i, i))


@invariant
def unknown_until_either_is_resolved(state: Any, i: Variable, j: Variable) -> bool:
    """The sign of j in row i is unknown exactly while neither has a sign in its own row."""
    return bool(state.is_unknown(i, j) == (state.is_unknown(i, i) and state.is_unknown(j, j)))


@invariant
def resolved_sign_is_true(state: Any, target: Any, i: Variable, j: Variable) -> bool:
    """Once j has a sign in its own row, no row holds j with a sign that the target does not."""
    assume(not state.is_unknown(j, j))
    return j not in (state.positive[i] if j in target.negated else state.negative[i])
