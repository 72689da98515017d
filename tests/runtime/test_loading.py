import shutil
import sys
from functools import partial

import pytest
from support.edits import edit_source
from support.sources import call_with_factory, inspect_learner

from rwverify.errors import InputError
from rwverify.learners import rom_dnf
from rwverify.learners.rom_dnf import RomDnfL
from rwverify.runtime.protocol import WorkerOptions

CONSTANT_LEARNER = """
class {name}:
    def __init__(self, n): pass
    def predict(self, x): return {value}
    def update(self, x, label): pass
"""
MODULE_NAME = rom_dnf.__name__
IMPORT_LINE = "from rwverify.learners.rom_dnf import RomDnfL\n"
PARTIAL_TEMPLATE = "from functools import partial\nMine = partial({})"
FALSE_LEMMA = (
    "from rwverify.vocabulary import invariant\n@invariant\ndef always_false(): return False"
)


def predict_in_worker(source):
    return source.run_function(lambda factory: factory(1).predict((0,)), WorkerOptions())


def write_learner_with_sibling(directory, value):
    directory.mkdir()
    (directory / "sibling_values.py").write_text(f"VALUE = {value}")
    text = "from sibling_values import VALUE" + CONSTANT_LEARNER.format(name="Mine", value="VALUE")
    (directory / "mine.py").write_text(text)
    return directory / "mine.py"


@pytest.mark.parametrize(
    "name", ["rom-dnf", "ROM_DNF", "rwverify.learners.rom_dnf:RomDnfL", RomDnfL]
)
def test_built_in_learner_loads_by_any_name(name):
    assert call_with_factory(name, lambda factory: factory is sys.modules[MODULE_NAME].RomDnfL)
    assert inspect_learner(name).learns == "rom-dnf"


def test_learner_versions_use_their_own_sibling_modules(tmp_path):
    old, new = (
        inspect_learner(write_learner_with_sibling(tmp_path / f"v{value}", value))
        for value in (0, 1)
    )
    assert list(map(predict_in_worker, (old, new))) == [0, 1]


def test_worker_loads_learner_after_files_are_deleted(tmp_path):
    source = inspect_learner(write_learner_with_sibling(tmp_path / "deleted", 1))
    shutil.rmtree(tmp_path / "deleted")
    assert predict_in_worker(source) == 1


def test_worker_loads_lazy_import_after_file_is_deleted(tmp_path):
    path = write_learner_with_sibling(tmp_path / "deleted", 1)
    path.write_text(f"lazy {path.read_text()}")
    source = inspect_learner(path)
    shutil.rmtree(tmp_path / "deleted")
    assert predict_in_worker(source) == 1


def test_relative_import_resolves_in_package(tmp_path):
    path = write_learner_with_sibling(tmp_path / "package", 1)
    path.write_text(path.read_text().replace("from sibling_values", "from .sibling_values"))
    path.with_name("__init__.py").touch()
    assert predict_in_worker(inspect_learner(path)) == 1


@pytest.mark.parametrize(
    ("text", "suffix", "message"),
    [
        ("x = 1", "", "defines no learner"),
        ("class A:\n def predict(self, x): pass", "", "has no method `update`"),
        (
            IMPORT_LINE
            + "class A:\n def predikt(self, x): pass\n def update(self, x, label): pass",
            "",
            "A in bad.py has no method `predict`",
        ),
        (IMPORT_LINE + "class A:\n def trial(self): pass", "", "put @learner"),
        (edit_source(rom_dnf) + "class A:\n def trial(self): pass", "", "put @learner"),
        (
            IMPORT_LINE + "def make_learner(n): return RomDnfL(n)",
            "",
            "RomDnfL, make_learner: choose one",
        ),
        (
            CONSTANT_LEARNER.format(name="A", value=0) + PARTIAL_TEMPLATE.format("A"),
            "",
            "A, Mine: choose one",
        ),
        (IMPORT_LINE + FALSE_LEMMA, "", "always_false, which would go unproved"),
        ("from . import sibling", "", "no known parent package"),
        ("1 / 0", "", "line 1: ZeroDivisionError"),
        (CONSTANT_LEARNER.format(name="A", value=0), ":B", "has no B: it defines A"),
        (CONSTANT_LEARNER.format(name="A", value=0) + "a = A(1)", ":a", "not an instance"),
        ("".join(CONSTANT_LEARNER.format(name=name, value=0) for name in "AB"), "", "choose one"),
        (edit_source(rom_dnf) + CONSTANT_LEARNER.format(name="A", value=0), "", "choose one"),
        (edit_source(rom_dnf) + "class A:\n def predict(self, x): pass", "", "choose one"),
    ],
    ids=lambda value: value[-30:],
)
def test_invalid_learner_file_raises_input_error(tmp_path, text, suffix, message):
    (tmp_path / "bad.py").write_text(text)
    with pytest.raises(InputError, match=message):
        inspect_learner(f"{tmp_path / 'bad.py'}{suffix}")


def test_local_partial_takes_precedence_over_imported_class(tmp_path):
    variant = write_learner_with_sibling(tmp_path / "v", 1).with_name("variant.py")
    variant.write_text("from mine import Mine as Base\n" + PARTIAL_TEMPLATE.format("Base"))
    assert call_with_factory(variant, lambda factory: isinstance(factory, partial))


def test_decorated_class_counts_as_locally_defined(tmp_path):
    (tmp_path / "wrapping.py").write_text(
        CONSTANT_LEARNER.format(name="Base", value=0)
        + "def wrap_class(c):\n class W(c): pass\n return W"
    )
    (tmp_path / "mine.py").write_text("from wrapping import *\n@wrap_class\nclass Mine(Base): pass")
    assert call_with_factory(tmp_path / "mine.py", lambda factory: factory.__name__) == "W"


def test_source_name_includes_selected_class(tmp_path):
    (tmp_path / "mine.py").write_text(
        "".join(CONSTANT_LEARNER.format(name=k, value=0) for k in ("_A", "B"))
    )
    assert inspect_learner(tmp_path / "mine.py").name.endswith("mine.py:B")


@pytest.mark.parametrize("name", ["missing.py", "rom-dfn", "no_such_module:Learner", ""])
def test_unknown_learner_name_raises_input_error(name):
    with pytest.raises(InputError):
        inspect_learner(name)


def test_learner_versions_keep_their_own_lemmas(tmp_path):
    sources = []
    for lemma in ("symmetric", "mirrored"):
        (directory := tmp_path / lemma).mkdir()
        text = edit_source(rom_dnf, ("def symmetric", f"def {lemma}"))
        (directory / "implementation.py").write_text(text)
        (directory / "mine.py").write_text("from implementation import RomDnfL")
        sources.append(directory / "mine.py")
    assert [call_with_factory(k, lambda factory: factory.lemmas[0].name) for k in sources] == [
        "symmetric",
        "mirrored",
    ]
