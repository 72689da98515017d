"""ROM-DNF-L (the thesis's Figure 5.1) on Python sets, sharing no code with the library."""


class PlainRomDnf:
    def __init__(self, n):
        self.sets = {i: set(range(n)) for i in range(n)}
        self.mode = "A"
        self.last_trial = None

    def predict(self, x):
        return self.classify_trial(x)[1]

    def update(self, x, label):
        case, prediction, i = self.classify_trial(x)
        if prediction != label:
            if case == "III":
                self.discard_variables([i])
            elif case == "IV":
                self.trim_row(i, x)
            elif case == "VI":
                self.discard_variables(self.find_satisfied_rows(x))
            elif case == "VII":
                self.trim_row(i, self.last_trial[0])
            elif case == "VIII":
                self.mode = "B" if self.mode == "A" else "A"
        self.last_trial = (x, label)

    def classify_trial(self, x):
        """Return the case of section 5.1 for `x`, the prediction, and the flipped variable."""
        if self.last_trial is None:
            return "first", 0, None
        previous, label = self.last_trial
        flipped = [i for i in self.sets if x[i] != previous[i]]
        if not flipped:
            return "repeat", label, None
        i = flipped[0]
        if not self.sets[i]:
            return "I", label, i
        if label == 0 and x[i] == 0:
            return "II", 0, i
        if label == 0:
            return ("III", 1, i) if self.is_row_satisfied(i, x) else ("IV", 0, i)
        if x[i] == 1:
            return "V", 1, i
        if self.find_satisfied_rows(x):
            return "VI", 1, i
        if not self.is_row_satisfied(i, previous):
            return "VII", 1, i
        return "VIII", int(self.mode == "B"), i

    def is_row_satisfied(self, k, x):
        return all(x[j] for j in self.sets[k])

    def find_satisfied_rows(self, x):
        return [k for k, term in self.sets.items() if term and self.is_row_satisfied(k, x)]

    def discard_variables(self, irrelevant):
        for k in irrelevant:
            self.sets[k].clear()
        for term in self.sets.values():
            term.difference_update(irrelevant)

    def trim_row(self, i, positive_point):
        for j in [j for j in self.sets[i] if not positive_point[j]]:
            self.sets[i].remove(j)
            self.sets[j].discard(i)
