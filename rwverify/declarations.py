"""Detects claims and lemmas that a module declares but that no name holds, so none is skipped."""

import ast
import linecache
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec, resolve_name
from traceback import walk_stack
from types import LazyImportType
from typing import Any

from rwverify.user_files import is_user_path

type Namespace = dict[str, Any]

# The global in which a module records its declarations.
DECLARATIONS = "__declarations__"


def record_declaration(declaration: object) -> None:
    """Record `declaration` in the module whose top-level code is running."""
    frames = (frame for frame, _ in walk_stack(sys._getframe()))
    if top := next((frame for frame in frames if frame.f_code.co_name == "<module>"), None):
        # A reload keeps the globals but replaces `__spec__`, which outdates the earlier entries.
        entry = top.f_globals.get("__spec__"), declaration
        top.f_globals.setdefault(DECLARATIONS, []).append(entry)


def list_named[Kind](namespace: Namespace, kind: type[Kind]) -> list[Kind]:
    """Return the distinct values of type `kind`. `isinstance` would evaluate a lazy proxy."""
    values = list(namespace.values())
    return list(dict.fromkeys(value for value in values if issubclass(type(value), kind)))


def list_unnamed[Kind](namespace: Namespace, kind: type[Kind]) -> list[Kind]:
    """Return the values of type `kind` that the module declared or imported, but does not name."""
    resolve_lazy_imports(namespace)
    named = set(list_named(namespace, kind))
    found = (each for each in _iter_declared(namespace, set()) if issubclass(type(each), kind))
    return list(dict.fromkeys(each for each in found if each not in named))


def resolve_lazy_imports(namespace: Namespace) -> None:
    """Run each `lazy import` of one of the user's modules. Those of libraries stay lazy."""
    if LazyImportType not in map(type, namespace.values()):
        return
    for statement in _parse_imports(_read_source(namespace)):
        for alias in statement.names:
            name = alias.asname or alias.name.partition(".")[0]
            is_from = isinstance(statement, ast.ImportFrom)
            module = _get_module_name(statement, namespace) if is_from else alias.name
            if type(namespace.get(name)) is LazyImportType and _is_user_package(module):
                with suppress(Exception):  # The first use raises it again.
                    namespace[name] = namespace[name].resolve()


def _iter_declared(namespace: Namespace, visited: set[str]) -> Iterator[Any]:
    spec = namespace.get("__spec__")
    yield from (each for owner, each in namespace.get(DECLARATIONS, ()) if owner is spec)
    for statement in _parse_imports(_read_source(namespace)):
        name = _get_module_name(statement, namespace)
        source = getattr(sys.modules.get(name), "__dict__", {})
        names = [alias.name for alias in statement.names]
        if names == ["*"] and name not in visited:
            names = source.get("__all__", [key for key in source if not key.startswith("_")])
            if "__all__" not in source and _is_user_package(name):
                private = [id(value) for key, value in source.items() if key.startswith("_")]
                declared = _iter_declared(source, visited | {name})
                yield from (each for each in declared if id(each) not in private)
        yield from (source.get(key) for key in names)


def _get_module_name(statement: ast.Import | ast.ImportFrom, namespace: Namespace) -> str:
    """Return the module that a `from` statement names, or "" for any other statement."""
    if isinstance(statement, ast.ImportFrom):
        with suppress(ImportError):
            name = "." * statement.level + (statement.module or "")
            return resolve_name(name, namespace.get("__package__"))
    return ""


def _is_user_package(module: str) -> bool:
    with suppress(ImportError, ValueError):
        if (package := module.partition(".")[0]) != __package__ and (spec := find_spec(package)):
            locations = [spec.origin] if spec.has_location else spec.submodule_search_locations
            return any(is_user_path(str(location)) for location in locations or ())
    return False


def _read_source(namespace: Namespace) -> str:
    linecache.checkcache(file := namespace.get("__file__") or "")
    return "".join(linecache.getlines(file))


@lru_cache(maxsize=64)
def _parse_imports(source: str) -> list[ast.Import | ast.ImportFrom]:
    """Return the import statements that bind globals."""
    try:
        nodes: list[ast.AST] = [ast.parse(source)]
    except SyntaxError:
        return []
    for node in nodes:
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.expr):
            nodes += ast.iter_child_nodes(node)
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
