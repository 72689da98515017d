"""RVL(0.01) as a plain class: it finds the relevant variables, then learns their truth table."""

import math


class PlainJunta:
    def __init__(self, n, k):
        self.k = k
        self.budget = 2 ** (k + 1) * k * k * (1 + math.log(k)) * math.log(k / 0.01)
        self.relevant = []
        self.idle_count = 0
        self.table = {}
        self.last_trial = None

    def is_searching(self):
        return len(self.relevant) < self.k and self.idle_count < self.budget

    def get_key(self, x):
        return tuple(x[i] for i in self.relevant)

    def predict(self, x):
        if self.is_searching():
            return self.last_trial[1] if self.last_trial else 0
        return self.table.get(self.get_key(x), 0)

    def update(self, x, label):
        if not self.is_searching():
            self.table[self.get_key(x)] = label
        elif self.last_trial and label != self.last_trial[1]:
            i = next(j for j in range(len(x)) if x[j] != self.last_trial[0][j])
            self.idle_count += 1
            if i not in self.relevant:
                self.relevant.append(i)
                self.idle_count = 0
        self.last_trial = (x, label)
