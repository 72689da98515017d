"""Edits of three plain learners as (old, new) pairs, model-labelled faulty or harmless."""

from support import plain_junta, plain_ro_dnf, plain_rom_dnf
from support.edits import edit_source


def insert_at_module_level(text):
    return "\n\nclass ", f"\n{text}\n\nclass "


def insert_in_constructor(text):
    return "self.last_trial = None", f"self.last_trial = None; {text}"


def insert_in_update(text):
    return "self.last_trial = (x, label)", f"self.last_trial = (x, label)\n        {text}"


def insert_in_predict(text):
    return "def predict(self, x):", f"def predict(self, x):\n        {text}"


TOGGLE = 'self.mode = "B" if self.mode == "A" else "A"'
MISTAKE_CONDITION = "if prediction != label:"
FALSE_VARIABLES = "[j for j in self.sets[i] if not positive_point[j]]"
UPDATE_COUNTER = [
    insert_in_constructor("self.update_count = 0"),
    insert_in_update("self.update_count += prediction != label"),
]

ROM_DNF_FAULTY = {
    "trims at the wrong point": [("self.trim_row(i, self.last_trial[0])", "self.trim_row(i, x)")],
    "discards the flipped variable": [
        ("self.discard_variables(self.find_satisfied_rows(x))", "self.discard_variables([i])")
    ],
    "variable 0 is falsy": [("if not flipped:", "if not any(flipped):")],
    "repeat predicts 0": [('"repeat", label', '"repeat", 0')],
    "returns None on a repeat": [('"repeat", label', '"repeat", None')],
    "mode is a class attribute": [("self.mode", "PlainRomDnf.mode")],
    "64 bits": [("if x[i] != previous[i]]", "if x[i] != previous[i] and i < 64]")],
    "identity of ints": [("if not self.sets[i]:", "if not self.sets[i] or i is not i + 0:")],
    "caps its updates": [
        *UPDATE_COUNTER,
        (MISTAKE_CONDITION, "if prediction != label and self.update_count < 500:"),
    ],
    "resets after 9000 trials": [
        insert_in_constructor("self.trial_count = 0"),
        insert_in_update(
            "self.trial_count += 1\n        if self.trial_count == 9000: self.__init__(len(x))"
        ),
    ],
    "counter overflows": [
        insert_at_module_level("import array"),
        insert_in_constructor("self.trial_count = array.array('H', [0])"),
        insert_in_update("self.trial_count[0] += 1"),
    ],
    "never stops exploring": [
        insert_at_module_level("import random"),
        insert_in_predict("if random.random() < 0.002: return 1"),
    ],
    "unseeded random fault": [
        insert_at_module_level("import random"),
        insert_in_constructor("self.random = random.Random()"),
        (
            "self.trim_row(i, self.last_trial[0])",
            "self.trim_row(i, x if self.random.random() < 0.1 else self.last_trial[0])",
        ),
    ],
    "stale cache": [
        insert_at_module_level("import functools"),
        ("    def is_row_satisfied", "    @functools.cache\n    def is_row_satisfied"),
    ],
    "checks ten literals": [("for j in self.sets[k])", "for j in sorted(self.sets[k])[:10])")],
    "scans five terms": [("in self.sets.items() if", "in list(self.sets.items())[:5] if")],
    "trims one at a time": [(FALSE_VARIABLES, FALSE_VARIABLES + "[:1]")],
    "stays in mode A": [(TOGGLE, "pass")],
    "hangs": [
        ("for k in irrelevant:", "while len(self.sets) > 2: pass\n        for k in irrelevant:")
    ],
    "exhausts memory": [insert_in_constructor("self.table = bytearray(2 ** min(n, 34))")],
    "crashes": [
        insert_at_module_level("import os"),
        ("self.discard_variables([i])", "os._exit(0)"),
    ],
    "shared budget": [
        insert_at_module_level("MISTAKE_COUNT = [0]"),
        insert_in_update("MISTAKE_COUNT[0] += prediction != label"),
        (MISTAKE_CONDITION, "if prediction != label and MISTAKE_COUNT[0] < 700:"),
    ],
}

ROM_DNF_HARMLESS = {
    "unchanged": [],
    "prints and logs": [
        insert_at_module_level("import atexit, os; os.write(1, b'hi'); atexit.register(print)"),
        insert_in_constructor("self.log = []"),
        insert_in_update("self.log.append(case); print(case)"),
    ],
    "mode in a generator": [
        insert_in_constructor("self.modes = ('BA'[k % 2] for k in range(10**9))"),
        (TOGGLE, "self.mode = next(self.modes)"),
    ],
    "mode from a shared RNG": [
        insert_at_module_level("import random\nRNG = random.Random()"),
        (TOGGLE, "self.mode = RNG.choice('AB')"),
    ],
    "counts instances, starts in B": [
        insert_at_module_level("INSTANCE_SIZES = []"),
        insert_in_constructor("INSTANCE_SIZES.append(n); self.mode = 'B'"),
    ],
    "compares by identity": [
        insert_at_module_level("MODE_B = 'mode B'"),
        (TOGGLE, "self.mode = 'A' if self.mode is MODE_B else MODE_B"),
        ('int(self.mode == "B")', "int(self.mode not in ('A', MODE_B) or self.mode is MODE_B)"),
    ],
    "first guess is 1": [('"first", 0', '"first", True')],
    "keeps discarded variables": [("term.difference_update(irrelevant)", "pass")],
}

RO_DNF_FAULTY = {
    "always the current point": [("x if label else self.last_trial[0]", "x")],
    "every sign positive": [("self.sign[i] = point[i]", "self.sign[i] = 1")],
    "drops the true literal": [("(i, 1 - point[i])", "(i, point[i])")],
    "never separates": [("self.separate_literals(i, point)", "pass")],
    "separates one at a time": [
        ("self.rows[i] - set(enumerate(point))", "sorted(self.rows[i] - set(enumerate(point)))[:1]")
    ],
    "stays in mode B": [("self.mode ^= 1", "self.mode = 1")],
    "aliased rows": [(" for _ in range(n)]", "] * n")],
    "no repeats": [("if x == previous:", "if False:")],
    "32 bits": [("if x == previous:", "if x[:32] == previous[:32]:")],
    "shared signs": [insert_at_module_level("SIGNS = {}"), ("self.sign = {}", "self.sign = SIGNS")],
}
RO_DNF_HARMLESS = {
    "unchanged": [],
    "no symmetric removal": [("self.rows[j].discard((i, self.sign[i]))", "pass")],
    "counts, starts in B": [
        insert_in_constructor("self.mode = 1; self.trial_count = 0"),
        insert_in_update("self.trial_count += 1"),
    ],
}

BUDGET_CONDITION = "self.idle_count < self.budget"
JUNTA_FAULTY = {
    "one variable short": [("< self.k and", "< self.k - 1 and")],
    "no idle limit": [(f" and {BUDGET_CONDITION}", "")],
    "idle limit too low": [(BUDGET_CONDITION, "self.idle_count < 3 * self.k")],
    "idle limit too high": [(BUDGET_CONDITION, "self.idle_count < 3.8 * self.budget")],
    "key is a sum": [("tuple(x[i] for", "sum(x[i] for")],
    "key of three bits": [("for i in self.relevant)", "for i in self.relevant[:3])")],
    "duplicates": [("if i not in self.relevant:", "if True:")],
    "missing entry": [(".get(self.get_key(x), 0)", ".get(self.get_key(x))")],
    "index in a byte": [("self.relevant.append(i)", "self.relevant.append(i % 256)")],
    "shared table": [
        insert_at_module_level("TABLE = {}"),
        ("self.table = {}", "self.table = TABLE"),
    ],
}
JUNTA_HARMLESS = {
    "unchanged": [],
    "smaller delta": [("k / 0.01", "k / 0.001")],
    "fails 0.9% of runs": [
        insert_at_module_level("import random"),
        insert_in_constructor("self.budget *= random.random() > 0.009"),
    ],
}

EDITS = {
    "rom-dnf": (plain_rom_dnf, ROM_DNF_FAULTY, ROM_DNF_HARMLESS),
    "ro-dnf": (plain_ro_dnf, RO_DNF_FAULTY, RO_DNF_HARMLESS),
    "junta": (plain_junta, JUNTA_FAULTY, JUNTA_HARMLESS),
}


def write_edit(directory, class_name, name):
    """Write the plain learner of `class_name` with the edit `name`, and return the file's path."""
    module, faulty, harmless = EDITS[class_name]
    text = edit_source(module)
    for old, new in (faulty | harmless)[name]:
        assert old in text, old
        text = text.replace(old, new)
    path = directory / f"{name.replace(' ', '_').replace('.', '')}.py"
    path.write_text(text)
    return path
