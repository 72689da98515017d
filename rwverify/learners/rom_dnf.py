"""ROM-DNF-L, which learns read-once monotone DNF from a random walk.

From Figure 5.1 of I. Bentov, On Exact Learning from Random Walk (Technion, 2009). Row i of the
table over-approximates the term of variable i, and is empty once i is known to be irrelevant.
"""

from typing import Any

from rwverify.vocabulary import (
    Table,
    Teacher,
    Variable,
    VariableSet,
    invariant,
    learner,
    only,
    table_of,
)


@learner(learns="rom-dnf")
class RomDnfL:
    def __init__(self, variables: VariableSet) -> None:
        self.terms = table_of(variables)
        self.mode_b = False

    def trial(
        self, previous: VariableSet, x: VariableSet, i: Variable, last_label: bool, teacher: Teacher
    ) -> None:
        """Predict the label of x, which is `previous` with variable i flipped."""
        terms = self.terms
        if not terms[i]:  # step 6
            teacher.mistake(last_label)
        elif not last_label:
            if i not in x:  # 7a
                teacher.mistake(False)
            elif terms[i] <= x:  # 7b.i
                if teacher.mistake(True):
                    self.discard(only(i))
            elif teacher.mistake(False):  # 7b.ii
                self.separate(i, x)
        elif i in x:  # 8a
            teacher.mistake(True)
        elif satisfied := terms.satisfied_by(x):  # 8b.i
            if teacher.mistake(True):
                self.discard(satisfied)
        elif not terms[i] <= previous:  # 8b.ii
            if teacher.mistake(True):
                self.separate(i, previous)
        elif teacher.mistake(self.mode_b):  # 8b.iii
            self.mode_b = not self.mode_b

    def discard(self, irrelevant: VariableSet) -> None:
        """Remove the variables `irrelevant` from every row, and empty their own rows."""
        self.terms = self.terms.without(irrelevant).without_rows(irrelevant)

    def separate(self, i: Variable, point: VariableSet) -> None:
        """Separate i from the variables that are 0 at `point`, where the term of i is true."""
        unneeded = self.terms[i] - point
        self.terms = self.terms.without(unneeded, rows=only(i))
        self.terms = self.terms.without(only(i), rows=unneeded)

    def hypothesis(self) -> Table:
        """Return the table. The learned formula is the OR of its non-empty rows."""
        return self.terms


# Lemmas. Each is proved along with the goals of the class, and may help to prove them.


@invariant
def symmetric(state: Any, i: Variable, j: Variable) -> bool:
    """Variable j is in row i exactly when i is in row j."""
    return (j in state.terms[i]) == (i in state.terms[j])


@invariant
def holds_own_variable(state: Any, i: Variable) -> bool:
    """A row that is not empty holds its own variable."""
    return not state.terms[i] or i in state.terms[i]
