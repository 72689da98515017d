"""Tests that recent Python features and unusual file names do not change a learner's results."""

from fractions import Fraction

import pytest
from support import plain_rom_dnf
from support.edits import edit_source

import rwverify

CLASS_LINE = "class PlainRomDnf:\n"
DATACLASS_FIELDS = """\
from dataclasses import dataclass, field
from enum import Enum

type Terms = dict[int, set[int]]

class Unused(Enum):
    A = 1

@dataclass(slots=True)
class PlainRomDnf:
    n: int
    sets: Terms = field(init=False)
    mode: str | Unused = "A"
    last_trial: Undefined | None = None
"""
VARIANTS = {
    "annotations": [(CLASS_LINE, f"{CLASS_LINE}    mode: str\n    sets: dict[int, set[int]]\n")],
    "generic": [(CLASS_LINE, "class PlainRomDnf[Point]:\n    last_trial: Point\n")],
    "dataclass": [
        (CLASS_LINE, DATACLASS_FIELDS),
        ("def __init__(self, n):", "def __post_init__(self):\n        n = self.n"),
    ],
}
LAZY_IMPORTS = {
    "lazy import store": "store.STATE",
    "lazy from store import STATE": "STATE",
    "lazy import package.store": "package.store.STATE",
}


def assert_reference_results(path):
    assert rwverify.exact("x1", n=2, learner=path).expected_mistakes.fraction == Fraction(13, 5)
    assert rwverify.learn("x1 x2", learner=path).identified


@pytest.mark.parametrize("variant", VARIANTS)
def test_annotated_class_state_is_captured(tmp_path, variant):
    (path := tmp_path / "mine.py").write_text(edit_source(plain_rom_dnf, *VARIANTS[variant]))
    assert_reference_results(path)


@pytest.mark.parametrize("name", ["mine.v2.py", "MINE.PY", "my learner.py", "2.py"])
def test_any_file_name_loads(tmp_path, name):
    (path := tmp_path / name).write_text(edit_source(plain_rom_dnf, *VARIANTS["dataclass"]))
    assert_reference_results(path)


@pytest.mark.parametrize("statement", LAZY_IMPORTS)
def test_lazily_imported_state_is_captured(tmp_path, statement):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/__init__.py").touch()
    for name in ("store.py", "package/store.py"):
        (tmp_path / name).write_text("STATE = {}")
    source = edit_source(plain_rom_dnf, ('        self.mode = "A"\n', ""))
    source = source.replace("self.mode =", f"{LAZY_IMPORTS[statement]}['mode'] =")
    source = source.replace("['mode'] ==", ".get('mode', 'A') ==")
    (path := tmp_path / "mine.py").write_text(f"{statement}\n{source}")
    assert_reference_results(path)


def test_lazily_imported_function_is_proved(tmp_path):
    from rwverify.learners import rom_dnf

    (tmp_path / "modes.py").write_text("def toggle_mode(mode):\n    return not mode")
    change = "self.mode_b = not self.mode_b", "self.mode_b = toggle_mode(self.mode_b)"
    path = tmp_path / "mine.py"
    path.write_text(f"lazy from modes import toggle_mode\n{edit_source(rom_dnf, change)}")
    assert rwverify.check(path, only="proof").checks["proof"].verdict == "proved"
