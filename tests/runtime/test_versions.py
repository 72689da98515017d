"""Tests that a learner is loaded from its current files, isolated from its other versions."""

import importlib
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.edits import import_edited_module
from support.sources import call_with_factory

from rwverify import check, compare, exact, learn
from rwverify.errors import InputError
from rwverify.learners import rom_dnf

CORRECT, FAULTY = (f"def merge_sets(a, b):\n    return a {operator} b\n" for operator in "&|")
LEARNER_TEMPLATE = """
{module_import}
class Mine:
    learns = "conjunction"
    def __init__(self, n):
        self.literals = {{(i, bit) for i in range(n) for bit in (0, 1)}}
    def predict(self, x):
        return int(all(x[i] == bit for i, bit in self.literals))
    def update(self, x, label):
        {local_import}
        if label:
            self.literals = merge_sets(self.literals, set(enumerate(x)))
"""
# (path of the dependency, module-level import, import inside `update`)
LAYOUTS = {
    "sibling": ("set_ops.py", "from set_ops import merge_sets", ""),
    "local import": ("set_ops.py", "", "from set_ops import merge_sets"),
    "namespace package": (
        "namespace/set_ops.py",
        "from namespace import set_ops\nmerge_sets = set_ops.merge_sets",
        "",
    ),
    "dynamic import": ("set_ops.py", "", "merge_sets = __import__('set_ops').merge_sets"),
    "extended sys.path": (
        "../common/set_ops.py",
        "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/../common')\n"
        "from set_ops import merge_sets",
        "",
    ),
}


def write_learner(directory, dependency, layout="sibling"):
    relative_path, module_import, local_import = LAYOUTS[layout]
    (directory := directory / "learner").mkdir(parents=True, exist_ok=True)
    (directory / relative_path).parent.mkdir(exist_ok=True)
    (directory / relative_path).write_text(dependency)
    # With an equal mtime and size, stale bytecode looks valid.
    os.utime(directory / relative_path, (0, 0))
    (directory / "mine.py").write_text(
        LEARNER_TEMPLATE.format(module_import=module_import, local_import=local_import)
    )
    return directory / "mine.py"


def meets_mistake_bound(learner):
    return learn("x1 ~x2", n=3, learner=learner, trials=300).mistakes <= 4


@pytest.fixture
def import_in_caller(monkeypatch):
    """Return a function that imports a module in this process until the test ends."""
    names = []

    def import_module(directory, name):
        monkeypatch.syspath_prepend(directory)
        names.append(name)
        return importlib.import_module(name)

    yield import_module
    for name in {*names, "set_ops"}:
        sys.modules.pop(name, None)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_learn_detects_edit_to_dependency(tmp_path, monkeypatch, layout):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    assert [
        meets_mistake_bound(write_learner(tmp_path, dependency, layout))
        for dependency in (CORRECT, FAULTY)
    ] == [True, False]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_learner_versions_use_their_own_dependencies(tmp_path, layout):
    old, new = (
        write_learner(tmp_path / "old", CORRECT, layout),
        write_learner(tmp_path / "new", FAULTY, layout),
    )
    assert compare(old, new, runs=2, jobs=1).standings[1].mean_ratio > 10


def test_module_imported_by_caller_is_neither_used_nor_replaced(tmp_path, import_in_caller):
    set_ops = import_in_caller(write_learner(tmp_path, CORRECT).parent, "set_ops")
    assert not meets_mistake_bound(write_learner(tmp_path, FAULTY))
    assert sys.modules["set_ops"] is set_ops and set_ops.merge_sets({1}, {2}) == set()


def test_later_import_in_caller_is_unaffected(tmp_path, import_in_caller):
    assert not meets_mistake_bound(write_learner(tmp_path / "checked", FAULTY))
    set_ops = import_in_caller(write_learner(tmp_path / "imported", CORRECT).parent, "set_ops")
    assert set_ops.merge_sets({1}, {2}) == set()


@pytest.mark.parametrize("layout", ["sibling", "local import"])
def test_concurrent_threads_load_their_own_versions(tmp_path, layout):
    files = [write_learner(tmp_path / str(k), (CORRECT, FAULTY)[k % 2], layout) for k in range(16)]
    finders = list(sys.meta_path)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(meets_mistake_bound, files)) == [True, False] * 8
    assert sys.meta_path[0] is finders[0]


@pytest.mark.parametrize(
    "lookup",
    ["pickle.loads(pickle.dumps(merge_sets))", "pkgutil.resolve_name('set_ops:merge_sets')"],
)
def test_dependency_is_resolvable_by_module_name(tmp_path, lookup):
    learner = write_learner(tmp_path, CORRECT)
    text = learner.read_text().replace("= merge_sets(", f"= {lookup}(")
    learner.write_text(f"import pickle, pkgutil\n{text}")
    assert check(learner, only="protocol", jobs=1).passed


def test_learner_module_is_named_after_its_file(tmp_path):
    learner = write_learner(tmp_path, CORRECT)
    assert call_with_factory(learner, lambda factory: factory.__module__) == "mine"
    assert "mine" not in sys.modules


@pytest.mark.parametrize("name", ["random.py", "my learner.py", "v1.2.py", "set_ops.py"])
def test_learner_file_name_may_collide_or_be_non_identifier(tmp_path, name):
    dependency = (learner := write_learner(tmp_path, CORRECT)).with_name("set_ops.py")
    dependency.with_suffix("").mkdir()
    dependency.rename(dependency.with_suffix("") / "__init__.py")
    assert meets_mistake_bound(learner.rename(learner.with_name(name)))


def test_workers_inherit_environment_and_working_directory(tmp_path, monkeypatch):
    condition = "os.environ['VARIANT'] == pathlib.Path('variant.txt').read_text()"
    learner = write_learner(
        tmp_path,
        f"import os, pathlib\n{CORRECT}merge_sets = merge_sets if {condition} else set.union",
    )
    for k, (variable, text) in enumerate(["aa", "ba", "bb", "bc"]):
        monkeypatch.setenv("VARIANT", variable)
        (tmp_path / str(k)).mkdir()
        monkeypatch.chdir(tmp_path / str(k))
        Path("variant.txt").write_text(text)
        ratio = compare("elimination", learner, runs=2, jobs=2).standings[1].mean_ratio
        assert (ratio < 2) == (variable == text)


def test_thread_pool_started_at_import_works(tmp_path):
    pool = (
        "import concurrent.futures as f\nPOOL = f.ThreadPoolExecutor(1)\nPOOL.submit(int).result()"
    )
    dependency = (
        f"{pool}\ndef merge_sets(a, b):\n    return POOL.submit(set.intersection, a, b).result()"
    )
    assert check(write_learner(tmp_path, dependency), only="cost", jobs=1).passed


def test_extension_module_loads_in_repeated_calls(tmp_path):
    if not (extension := getattr(pytest.importorskip("_heapq"), "__file__", None)):
        pytest.skip("_heapq is not a shared library in this Python build")
    dependency = "import native._heapq\nassert native._heapq.heappop([1])\n" + CORRECT
    learner = write_learner(tmp_path, dependency)
    (package := learner.parent / "native").mkdir()
    (package / "__init__.py").touch()
    shutil.copy(extension, package / Path(extension).name)
    assert meets_mistake_bound(learner) and meets_mistake_bound(learner)


@pytest.mark.parametrize("layout", ["sibling", "local import"])
@pytest.mark.parametrize("name", ["statistics", "colorsys", "numpy"])
def test_check_rejects_sibling_module_named_like_library(tmp_path, layout, name):
    learner = write_learner(tmp_path, CORRECT, layout)
    learner.with_name("set_ops.py").rename(learner.with_name(f"{name}.py"))
    learner.write_text(learner.read_text().replace("set_ops", name))
    with pytest.raises(InputError, match=f"collides with the library module {name}"):
        check(learner)


def test_unused_sibling_does_not_shadow_library(tmp_path):
    learner = write_learner(tmp_path, CORRECT)
    for name in ("flint", "scipy", "fractions", "graphlib"):
        learner.with_name(f"{name}.py").write_text("raise RuntimeError")
    assert exact("x1", n=2, learner=learner).identification_probability.fraction == 1


@pytest.mark.parametrize("is_namespace_package", [False, True])
def test_learner_imports_package_from_its_own_checkout(tmp_path, monkeypatch, is_namespace_package):
    for checkout, dependency in (("old", FAULTY), ("new", CORRECT)):
        learner = write_learner(tmp_path / checkout, dependency)
        learner.write_text(learner.read_text().replace("from set_ops", "from learner.set_ops"))
        if not is_namespace_package:
            learner.with_name("__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "new")
    paths = [tmp_path / checkout / "learner/mine.py" for checkout in ("old", "new")]
    assert list(map(meets_mistake_bound, paths)) == [False, True]


def test_guard_runs_for_each_fixture_parameter(pytester):
    write_learner(
        pytester.path,
        f"import os\n{CORRECT}merge_sets = set.union if os.environ.get('FAULTY') else merge_sets",
    )
    pytester.makepyfile("""
        import pytest
        from rwverify.testing import guard

        @pytest.fixture(autouse=True, params=["", "yes"])
        def variant(request, monkeypatch):
            monkeypatch.setenv("FAULTY", request.param)

        test_mine = guard("learner/mine.py", only="convergence", jobs=1)
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1, failed=1)


def test_named_module_is_reloaded_from_disk(tmp_path, import_in_caller):
    import_in_caller(write_learner(tmp_path, CORRECT).parent, "mine")
    assert meets_mistake_bound("mine:Mine")
    write_learner(tmp_path, FAULTY)
    assert not meets_mistake_bound("mine:Mine")


def test_class_object_keeps_patched_globals_with_multiple_jobs(tmp_path, import_in_caller):
    module = import_in_caller(write_learner(tmp_path, CORRECT).parent, "mine")
    module.merge_sets = set.union
    assert not check(module.Mine, only="cost", jobs=2).passed


def test_function_with_replaced_code_is_retraced(tmp_path):
    learner = import_edited_module(rom_dnf, tmp_path).RomDnfL
    assert exact("x1", n=2, learner=learner).expected_mistakes
    broken = import_edited_module(
        rom_dnf, tmp_path, ("separate(i, previous)", "separate(i, x)")
    ).RomDnfL
    learner.definition.trial.__code__ = broken.definition.trial.__code__
    assert exact("x1", n=2, learner=learner).identification_probability.value < 1
