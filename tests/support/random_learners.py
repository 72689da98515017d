"""Generator of random learners that exercise arbitrary combinations of vocabulary operations."""

from random import Random

HEADER = """\
from rwverify.vocabulary import learner, nothing, only, table_of


@learner(learns="rom-dnf")
class Learner:
    def __init__(self, variables):
        self.a, self.b, self.all_variables = variables, nothing(), variables
        self.s, self.t = table_of(variables), table_of(nothing())
        self.flag, self.count, self.other = False, 0, 3

    def hypothesis(self):
        return self.s

    def trial(self, previous, x, i, last_label, teacher):
"""

_GRAMMAR = {
    "field": ["self.s", "self.t"],
    "point": ["x", "previous"],
    "small": ["only(i)", "only(i)", "nothing()", "(self.a & self.b & x)"],
    "set": [
        *("{point}", "{small}", "self.a", "self.b", "{field}[i]", "{field}[i]", "{table}[i]"),
        *("({set} | {set})", "({set} & {set})", "({set} - {set})", "({set} ^ {set})"),
        *("{table}.rows_meeting({small})", "{table}.satisfied_by({set})"),
        "{table}.satisfied_by({point}, negated={table})",
    ],
    "table": [
        *("{field}", "{field}", "{field}", "table_of({set})", "{table}.without({small})"),
        *("{table}.without({set}, rows={set})", "{table}.without_rows({set})"),
        *("{table}.including({small}, rows={set})", "{field}.including({set}, rows={small})"),
    ],
    "test": [
        *("last_label", "self.flag", "i in {set}", "{set}", "{set} <= {set}", "{set} == {set}"),
        *("{table} <= {table}", "{table} == {table}", "i == i", "{field}[i] <= {point}"),
        *("self.count <= self.other + 2", "self.count == -2", "{field}.satisfied_by({point})"),
        *("{field}.satisfied_by({point}, negated={field})", "{field}.satisfied_by({set})"),
    ],
    "change": [
        *("self.a = {set}", "self.b ^= {set}", "self.a, self.b = self.b, self.a"),
        *("self.s = {table}", "self.t = {table}", "self.s, self.t = self.t, self.s"),
        *("self.flag = not self.flag", "self.count += 1", "self.count = 0"),
        *("self.count, self.other = self.other - 1, self.count", "pass"),
    ],
}


def generate_learner_source(seed):
    """Return the source of a module that defines a random class `Learner`, determined by `seed`."""
    random = Random(seed)

    def expand_symbol(symbol, depth=0):
        choices = _GRAMMAR[symbol]
        shallow = [each for each in choices if "{set}" not in each and "{table}" not in each]
        first, *rest = random.choice(choices if depth < 3 else shallow).split("{")
        parts = (part.split("}") for part in rest)
        return first + "".join(expand_symbol(inner, depth + 1) + text for inner, text in parts)

    lines = []
    for header in (f"if {expand_symbol('test')}:", f"elif {expand_symbol('test')}:", "else:"):
        lines += [header, f"    if teacher.mistake({expand_symbol('test')}):"]
        lines += [f"        {expand_symbol('change')}" for _ in range(2)]
    return HEADER + "".join(f"        {line}\n" for line in lines)
