"""Tests that imports, including those inside functions, follow the layer order."""

import ast
from functools import cache
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SUITES = ("properties", "proofs_numeric")

# A top-level package or module may import from its own layer and from those below it.
LAYERS = [
    {"__init__", "__main__", "cli", "pytest_plugin", "reports", "testing"},
    {"auditing", "comparison", "guard", *SUITES},
    {"engines"},
    {"runtime"},
    {"juntas", "learners", "reductions", "sieves", "target_classes"},
    {"claims", "formats", "oracles", "strategies", "vocabulary"},
    {"concepts", "fourier", "online", "probability", "walks"},
    {"cache", "declarations", "errors", "files", "grid", "points", "terminal", "user_files"}
    | {"public_api", "verdicts"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


@cache
def find_modules():
    """Return each module's path, keyed by its name in `rwverify`: ("engines", "__init__")."""
    return {
        path.relative_to(ROOT if directory in SUITES else ROOT / directory)
        .with_suffix("")
        .parts: path
        for directory in ("rwverify", *SUITES)
        for path in sorted((ROOT / directory).rglob("*.py"))
    }


def iter_imported_names(module):
    package = ".".join(("rwverify", *module[:-1]))
    for node in ast.walk(ast.parse(find_modules()[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def find_containing_module(name):
    parts = tuple(name.split(".")[1:])
    candidates = parts, (*parts, "__init__"), parts[:-1], (*parts[:-1], "__init__")
    return next(module for module in candidates if module in find_modules())


@cache
def find_imports():
    """Return the (importer, imported) pairs of modules within `rwverify`."""
    return {
        (module, find_containing_module(name))
        for module in find_modules()
        for name in iter_imported_names(module)
        if name.partition(".")[0] == "rwverify"
    }


def test_every_top_level_module_has_layer():
    assert {module[0] for module in find_modules()} <= DEPTH.keys()


def test_no_module_imports_from_higher_layer():
    assert not {
        (importer, imported)
        for importer, imported in find_imports()
        if DEPTH[imported[0]] < DEPTH[importer[0]]
    }


@pytest.mark.parametrize("prefix_length", [1, 2, None], ids=["packages", "subpackages", "modules"])
def test_import_graph_is_acyclic(prefix_length):
    graph = TopologicalSorter()
    for importer, imported in find_imports():
        if importer[:prefix_length] != imported[:prefix_length]:
            graph.add(importer[:prefix_length], imported[:prefix_length])
    graph.prepare()


def test_suites_are_not_imported_from_outside():
    assert not {
        (importer, imported)
        for importer, imported in find_imports()
        if importer[0] != imported[0] in SUITES
    }


def test_top_level_support_package_imports_no_other_suite_module():
    suite_imports = {
        (importer, imported) for importer, imported in find_imports() if imported[0] in SUITES
    }
    assert suite_imports
    assert not {
        (importer, imported)
        for importer, imported in suite_imports
        if importer[1] == "support" != imported[1]
    }
