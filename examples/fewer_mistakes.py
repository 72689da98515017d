"""ROM-DNF-L, improved: it also learns from the points where the target is false.

rwverify check examples/fewer_mistakes.py
rwverify compare rom-dnf examples/fewer_mistakes.py
"""

from rwverify.vocabulary import invariant, learner, nothing, only, table_of


@learner(learns="rom-dnf")
class FewerMistakes:
    def __init__(self, variables):
        self.terms = table_of(variables)  # Row i contains the term of i, as in ROM-DNF-L.
        self.mode_b = False
        self.relevant = nothing()  # The variables that have changed the label.
        self.negative = nothing()  # A recent point with label 0.
        self.others = table_of(variables)  # Row i lacks only i, once i has been flipped.

    def trial(self, previous, x, i, last_label, teacher):
        label = self.ask(previous, x, i, last_label, teacher)
        self.others = self.others.without(only(i), rows=only(i))
        row = self.terms[i]
        if label != last_label:  # The term of i is true at the upper end of the edge.
            self.relevant |= only(i)
            row &= x | previous
        elif not label:
            self.negative = x | previous

        # The term of i contains one of these zeros, and so does the row of each of its members.
        zeros = row - self.negative
        near = self.terms.rows_meeting(zeros)
        self.separate(only(i), self.terms[i] - (row & near))
        if i in self.relevant:  # If there is only one zero, its term is the term of i.
            lone_zero = zeros - self.others.rows_meeting(zeros)
            self.separate(lone_zero, near - row)
        if not label:
            self.negative = x

    def ask(self, previous, x, i, last_label, teacher):
        """Predict the label of x, and return the true one."""
        if not self.terms[i] or last_label == (i in x):  # The label cannot change.
            return last_label != teacher.mistake(last_label)
        if x <= self.negative:
            return teacher.mistake(False)
        if self.terms.satisfied_by(x):
            return not teacher.mistake(True)
        if last_label and self.seems_true(i, previous):  # Step 8b.iii: is another term true?
            self.mode_b ^= teacher.mistake(self.mode_b)
            return self.mode_b
        return last_label != teacher.mistake(last_label)

    def seems_true(self, i, point):
        """Return whether row i or, if i is relevant, a subset row is true at `point`."""
        row = self.terms[i]
        return row <= point or (i in self.relevant and self.terms.satisfied_by(row & point))

    def separate(self, these, those):
        """Record that no variable of `these` shares a term with one of `those`."""
        self.terms = self.terms.without(those, rows=these).without(these, rows=those)

    def hypothesis(self):
        return self.terms


@invariant
def symmetric(state, i, j):
    """Variable j is in row i exactly when i is in row j."""
    return (j in state.terms[i]) == (i in state.terms[j])


@invariant
def holds_own_variable(state, i):
    """A row that is not empty holds its own variable."""
    return not state.terms[i] or i in state.terms[i]


@invariant
def relevant_has_term(state, target, i):
    """A variable that has changed the label is in a term."""
    return i not in state.relevant or i in target.terms[i]


@invariant
def negative_is_false(state, target):
    """The target is false at the remembered point."""
    return not target.value(state.negative)


@invariant
def others_are_kept(state, i, j):
    """Row i of `others` holds every other variable."""
    return i == j or j in state.others[i]
