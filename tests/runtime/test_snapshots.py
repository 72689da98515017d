from itertools import islice

import pytest
from support.sources import call_with_factory

from rwverify import InputError, exact
from rwverify.concepts.dnf import Dnf
from rwverify.engines.state_search import StateSearch, create_state_machine
from rwverify.learners.rom_dnf import RomDnfL
from rwverify.runtime.global_state import UncapturableError

# Each learner predicts 0, 1, 0, 1, ... and stores that bit in a different location.
TEMPLATE = """
import collections, dataclasses, enum, functools, itertools, random, time
import numpy as np
{module_code}
class Learner:
    {class_body}
    def __init__(self, n):
        {initialization}
    def predict(self, x):
        return {read}
    def update(self, x, label):
        {toggle}
"""
CLOSURE = """
def make_switch():
    on = 0
    def toggle_bit():
        nonlocal on
        on ^= 1
    return toggle_bit, lambda: on
"""
CAPTURABLE_STATES = {
    "attribute": ("", "", "self.on = 0", "self.on", "self.on ^= 1"),
    "slot": ("", "__slots__ = ('on',)", "self.on = 0", "self.on", "self.on ^= 1"),
    "class": ("", "on = 0", "pass", "self.on", "Learner.on ^= 1"),
    "new class attribute": ("", "", "Learner.on = 0", "self.on", "type(self).on ^= 1"),
    "global": ("on = 0", "", "pass", "on", "global on; on ^= 1"),
    "global list": ("on = [0]", "", "self.on = on", "on[0]", "self.on[0] ^= 1"),
    "closure": (
        CLOSURE,
        "",
        "self.toggle, self.read = make_switch()",
        "self.read()",
        "self.toggle()",
    ),
    "global closure": (CLOSURE + "toggle, read = make_switch()", "", "pass", "read()", "toggle()"),
    "default": (
        "def get_cell(on=[0]): return on",
        "",
        "pass",
        "get_cell()[0]",
        "get_cell()[0] ^= 1",
    ),
    "function attribute": (
        "def hold_bit(): pass",
        "",
        "hold_bit.on = 0",
        "hold_bit.on",
        "hold_bit.on ^= 1",
    ),
    "view": ("", "", "self.a = np.zeros(2, int); self.v = self.a[1:]", "self.a[1]", "self.v ^= 1"),
    "enum": (
        "Mode = enum.Enum('Mode', 'A B')",
        "",
        "self.mode = Mode.A",
        "self.mode is Mode.B",
        "self.mode = Mode(3 - self.mode.value)",
    ),
    "enum member": ("class M(enum.Enum): A = 1\nM.A.on = 0", "", "pass", "M.A.on", "M.A.on ^= 1"),
    "tuple class": ("class T(tuple): on = [0]", "", "pass", "T.on[0]", "T.on[0] ^= 1"),
    "metaclass": (
        "class M(type): on = [0]\nclass B(metaclass=M): pass",
        *("", "pass", "B.on[0]", "B.on[0] ^= 1"),
    ),
    "dispatched": (
        "on = [0]\nf = functools.singledispatch(lambda k: 0)\nf.register(int, lambda k: on)",
        *("", "pass", "f(0)[0]", "f(0)[0] ^= 1"),
    ),
    "logger": (
        "import logging\nL = logging.getLogger('l'); L.on = 0",
        "",
        "pass",
        "L.on",
        "L.on ^= 1",
    ),
    "library": ("itertools.on = 0", "", "pass", "itertools.on", "itertools.on ^= 1"),
    "record": (
        "@dataclasses.dataclass(slots=True)\nclass Cell:\n    on: int = 0",
        "",
        "self.cells = collections.defaultdict(lambda: Cell()); self.cells[0]",
        "self.cells[0].on",
        "self.cells[0].on ^= 1",
    ),
}
UNCAPTURABLE_STATES = {
    "generator": ("", "", "self.values = (k for k in range(9))", "0", "next(self.values)"),
    "random": ("", "", "pass", "random.getrandbits(1)", "pass"),
    "random generator": ("", "", "self.rng = np.random.default_rng(0)", "0", "pass"),
    "time": ("", "", "pass", "int(time.time()) % 2", "pass"),
    "cache": ("@functools.cache\ndef box(): return [0]", "", "pass", "box()[0]", "box()[0] ^= 1"),
    "mutable default": (
        "import typing\nclass T(typing.NamedTuple): on: list = [0]",
        *("", "pass", "T().on[0]", "T().on[0] ^= 1"),
    ),
    "a random generator": (
        "import bit",
        "",
        "pass",
        "getattr(bit, 'modnar'[::-1]).getrandbits(1)",
        "pass",
    ),
    "pickled": ("", "def __getstate__(self): return {}", "pass", "0", "pass"),
    "globals": ("", "", "pass", "globals().get('on', 0)", "pass"),
}


def write_learner(tmp_path, parts):
    names = ("module_code", "class_body", "initialization", "read", "toggle")
    (tmp_path / "bit.py").write_text(TEMPLATE.format(**dict(zip(names, parts, strict=True))))
    return tmp_path / "bit.py"


@pytest.mark.parametrize("location", CAPTURABLE_STATES)
def test_state_is_captured_in_any_location(tmp_path, location):
    def run_steps(factory):
        machine = create_state_machine(factory, 1)
        first, first_state = machine.step(machine.start, 0, 0)
        repeated, _ = machine.step(machine.start, 0, 0)
        second, second_state = machine.step(first_state, 0, 0)
        transition_count = len(list(islice(StateSearch(machine, Dnf(1, ()), [0]), 100)))
        return first, repeated, second, machine.step(second_state, 0, 0)[0], transition_count < 20

    path = write_learner(tmp_path, CAPTURABLE_STATES[location])
    assert call_with_factory(path, run_steps) == (0, 0, 1, 0, True)


@pytest.mark.parametrize("reason", UNCAPTURABLE_STATES)
def test_uncapturable_state_error_names_cause(tmp_path, reason):
    with pytest.raises(UncapturableError, match=reason):
        call_with_factory(
            write_learner(tmp_path, UNCAPTURABLE_STATES[reason]),
            lambda k: create_state_machine(k, 1),
        )


def test_traceable_learner_is_not_pickled():
    assert isinstance(create_state_machine(RomDnfL, 2).start, tuple)


COPY_SENSITIVE_LEARNERS = {
    "shares memory": (
        "self.bytes = bytearray(1); self.array = np.frombuffer(self.bytes, bool)",
        "self.array[0] = label",
        "self.bytes[0]",
    ),
    "behaves unlike": ("self.mode = ON", "self.mode = ON if label else None", "self.mode is ON"),
}


@pytest.mark.parametrize("reason", COPY_SENSITIVE_LEARNERS)
def test_exact_rejects_copy_sensitive_learner(tmp_path, reason):
    initialization, update, prediction = COPY_SENSITIVE_LEARNERS[reason]
    (tmp_path / "mine.py").write_text(
        "import numpy as np\nON = 'switched on'\nclass Mine:\n"
        f" def __init__(self, n): {initialization}\n"
        f" def predict(self, x): return int({prediction})\n def update(self, x, label): {update}"
    )
    with pytest.raises(InputError, match=reason):
        exact("x1", learner=tmp_path / "mine.py")
