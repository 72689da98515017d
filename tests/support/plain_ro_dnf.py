"""The read-once DNF learner on sets of literals, each a pair (variable, satisfying bit)."""


class PlainRoDnf:
    def __init__(self, n):
        self.rows = [{(j, bit) for j in range(n) for bit in (0, 1)} for _ in range(n)]
        self.sign = {}
        self.mode = 0
        self.last_trial = None

    def predict(self, x):
        return self.classify_trial(x)[1]

    def update(self, x, label):
        case, prediction, i = self.classify_trial(x)
        if prediction != label:
            point = x if label else self.last_trial[0]
            if case == "unsigned":
                self.resolve_sign(i, point)
            elif case == "too long":
                self.separate_literals(i, point)
            elif case == "guess":
                self.mode ^= 1
        self.last_trial = (x, label)

    def classify_trial(self, x):
        if self.last_trial is None:
            return "first", 0, None
        previous, label = self.last_trial
        if x == previous:
            return "repeat", label, None
        i = next(j for j in range(len(x)) if x[j] != previous[j])
        if i not in self.sign:
            return "unsigned", label, i
        if (x[i] == self.sign[i]) == label:
            return "certain", label, i
        if not label:
            return "too long", int(self.is_row_satisfied(i, x)), i
        if any(self.is_row_satisfied(k, x) for k in self.sign):
            return "certain", 1, i
        return ("guess", self.mode, i) if self.is_row_satisfied(i, previous) else ("too long", 1, i)

    def is_row_satisfied(self, k, x):
        return all(x[j] == bit for j, bit in self.rows[k])

    def resolve_sign(self, i, point):
        self.sign[i] = point[i]
        self.rows[i] &= set(enumerate(point))
        for row in self.rows:
            row.discard((i, 1 - point[i]))

    def separate_literals(self, i, point):
        for j, bit in self.rows[i] - set(enumerate(point)):
            self.rows[i].remove((j, bit))
            self.rows[j].discard((i, self.sign[i]))
