"""The declared public API exists, and the user docs and examples use nothing else."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

import rwverify
from rwverify.public_api import PUBLIC_API

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *ROOT.glob("examples/*.py")]
PAGES.remove(ROOT / "docs/architecture.md")  # It describes the internals.
NAMES = {f"{module}.{name}" for module, names in PUBLIC_API.items() for name in names}


def list_used_names(text):
    """List the dotted names that `text` imports from rwverify, or mentions."""
    statements = re.findall(r"^ *(from rwverify[\w.]* import (?:\([^)]*\)|.*))", text, re.MULTILINE)
    imports = [ast.parse(statement).body[0] for statement in statements]
    imported = [f"{node.module}.{alias.name}" for node in imports for alias in node.names]
    return imported + re.findall(r"(?<![\w/.])(?<!-m )rwverify(?:\.\w+)+", text)


def is_public(name):
    """Accept a public name, an attribute of one, and a package that holds one."""
    return any(f"{name}.".startswith(f"{each}.") or each.startswith(f"{name}.") for each in NAMES)


@pytest.mark.parametrize("module", PUBLIC_API)
def test_public_names_exist(module):
    assert [name for name in PUBLIC_API[module] if not hasattr(import_module(module), name)] == []


def test_package_exports_its_public_names():
    assert sorted(rwverify.__all__) == sorted(PUBLIC_API["rwverify"])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_uses_only_public_names(page):
    assert [name for name in list_used_names(page.read_text()) if not is_public(name)] == []


@pytest.mark.parametrize(
    "text", ["from rwverify.verdicts import Outcome, ExitCode", "`rwverify.runtime.client`"]
)
def test_internal_name_is_detected(text):
    assert not all(map(is_public, list_used_names(text)))
