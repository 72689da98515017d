"""Imports a user's file or module in a worker, as `python FILE.py` would resolve its imports."""

import ast
import linecache
import os
import sys
import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source, spec_from_file_location
from itertools import filterfalse, takewhile
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple, cast

from rwverify.declarations import resolve_lazy_imports
from rwverify.errors import InputError
from rwverify.runtime.protocol import Location, WorkerError, describe_exception
from rwverify.user_files import is_user_namespace, is_user_path

# rwverify may import these in a worker, so a sibling module must not replace one.
_RESERVED_NAMES = sys.stdlib_module_names | {
    *("cloudpickle", "cvc5", "flint", "hypothesis", "jinja2", "joblib", "llvmlite", "mpmath"),
    *("numba", "numpy", "platformdirs", "psutil", "pytest", "rich", "scipy", "sympy", "z3"),
}


class Source(NamedTuple):
    """A module's file and text, and a package's directories. A namespace package has no file."""

    file: str | None
    text: bytes
    directories: list[str] | None = None


@dataclass(frozen=True)
class UserModule:
    """The module `name` or, if that is empty, the Python `file`.

    The first import fills `sources` with all the user's modules that it loads. Later workers read
    those texts, so that one call judges one version, even on a machine that lacks the files.
    """

    name: str = ""
    file: Path | None = None
    roots: list[str] = field(default_factory=list, compare=False)
    sources: dict[str, Source] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def from_path(cls, path: Path) -> UserModule:
        if not path.expanduser().is_file():
            raise InputError(f"there is no file {path}")
        return cls(file=path.expanduser().resolve())

    def __str__(self) -> str:
        return str(self.file or self.name)

    def load(self) -> ModuleType:
        """Import the module, once in each process. Call this only in a worker."""
        if self not in _loaded:
            try:
                _loaded[self] = self._import()
            except BaseException as error:
                raise InputError(self._describe_exception(error)) from None
        return _loaded[self]

    def check_files_unchanged(self) -> None:
        for file, text, _ in self.sources.values():
            if file and not (Path(file).is_file() and Path(file).read_bytes() == text):
                raise InputError(
                    f"{file} has changed or is missing where it is checked: give every worker the "
                    "same files"
                )

    def to_input_error(self, error: WorkerError) -> InputError:
        """Describe a worker's failure during the import."""
        return InputError(
            f"cannot import {self._format_chain(error.stack[::-1])}: it {error.cause}"
        )

    def _import(self) -> ModuleType:
        name = self.name or self._register_file()
        self.roots[:] = self.roots if self.sources else [os.getcwd()]
        sys.path[:0] = self.roots
        sys.meta_path.insert(0, _UserFinder(self))
        module, resolved = import_module(name), set[str]()
        while pending := (sys.modules.keys() & self.sources.keys()) - resolved:
            resolved |= pending
            for each in sorted(pending):
                resolve_lazy_imports(vars(sys.modules[each]))
        return module

    def _register_file(self) -> str:
        """Add the file to `sources`, set `roots`, and return the file's module name."""
        assert self.file
        if known := next(
            (k for k, each in self.sources.items() if each.file == str(self.file)), ""
        ):
            return known
        text, name, directory = self.file.read_bytes(), self.file.stem, self.file.parent
        imports = set(_iter_imported_packages(ast.parse(text, self.file)))
        packages = list(takewhile(_is_package, self.file.parents))
        # The file's own package comes before an installed version, or another checkout's.
        own = [*packages[-1:], *(each for each in self.file.parents if each.name in imports)]
        self.roots[:] = dict.fromkeys(map(str, [directory, *(each.parent for each in own)]))
        is_taken = name in _RESERVED_NAMES or name in sys.modules or _is_package(directory / name)
        if is_taken or not name.isidentifier():
            name = f"_file_{os.fsencode(self.file.name).hex()}"
        if "" in imports and packages:  # A relative import.
            name = ".".join([*(package.name for package in reversed(packages)), name])
        self.sources[name] = Source(str(self.file), text)
        return name

    def _describe_exception(self, error: BaseException) -> str:
        frames = traceback.walk_tb(error.__traceback__)
        stack = [Location(frame.f_code.co_filename, line) for frame, line in frames]
        text = describe_exception(error)
        if isinstance(error, SyntaxError) and error.filename:
            stack.append(Location(error.filename, error.lineno or 1))
            text = f"{type(error).__name__}: {error.msg}"
        text = str(error) if isinstance(error, InputError) else text
        return f"cannot import {self._format_chain(stack)}: {text}"

    def _format_chain(self, stack: Sequence[Location]) -> str:
        """Format the user's frames in `stack`, outermost first."""
        frames = dict.fromkeys(frame for frame in stack if is_user_path(frame.file))
        return " -> ".join(f"{file}, line {line}" for file, line in frames) or str(self)


def cache_source_lines(file: str, lines: list[str]) -> None:
    """Make tracebacks and the tracer read `lines`, whatever is on disk."""
    linecache.cache[file] = (0, None, lines, file)
    user_sources[file] = lines


class _UserFinder:
    """Finds the user's modules: in `sources`, or else on disk, adding them to `sources`."""

    def __init__(self, module: UserModule) -> None:
        self._sources, self._roots = module.sources, module.roots
        self._library_path = [*filterfalse(is_user_path, sys.path)]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in _RESERVED_NAMES:
            return PathFinder.find_spec(name, self._library_path)
        if name not in self._sources:
            others = (finder for finder in sys.meta_path if not isinstance(finder, _UserFinder))
            spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
            if spec is None or (source := _read_user_source(spec)) is None:
                return spec
            self._sources[name] = source
        file, text, directories = self._sources[name]
        if file is None:
            spec = ModuleSpec(name, None)
            spec.submodule_search_locations = directories
            return spec
        loader = cast(Any, _UserLoader(name, file, text, self._roots))
        return spec_from_file_location(
            name, file, loader=loader, submodule_search_locations=directories
        )


class _UserLoader(SourceFileLoader):
    """Compiles `text`. Cached bytecode would miss an edit made within the same second."""

    def __init__(self, name: str, path: str, text: bytes, roots: list[str]) -> None:
        super().__init__(name, path)
        self._text, self._roots = text, roots

    def get_code(self, fullname: str) -> CodeType:
        tree = ast.parse(self._text, self.path)
        for name in _iter_imported_packages(tree):
            self._check_collision(name)
        cache_source_lines(self.path, [f"{k}\n" for k in decode_source(self._text).split("\n")])
        return compile(tree, self.path, "exec", dont_inherit=True)

    def _check_collision(self, name: str) -> None:
        """Raise InputError if Python would import a sibling module where a worker cannot."""
        loaded = sys.modules.get(name)
        is_library = name in _RESERVED_NAMES or (loaded and not is_user_namespace(vars(loaded)))
        if is_library and name not in ("rwverify", *sys.builtin_module_names):
            spec = PathFinder.find_spec(name, self._roots)
            if spec and spec.origin and is_user_path(spec.origin):
                raise InputError(
                    f"{Path(self.path).name} imports {name}, but {spec.origin} collides with the "
                    f"library module {name}: rename that file"
                )


def _read_user_source(spec: ModuleSpec) -> Source | None:
    locations = spec.submodule_search_locations
    directories = None if locations is None else list(locations)
    if type(spec.loader) is SourceFileLoader and spec.origin and is_user_path(spec.origin):
        return Source(spec.origin, Path(spec.origin).read_bytes(), directories)
    if spec.origin is None and directories and all(map(is_user_path, directories)):
        return Source(None, b"", directories)
    return None


def _iter_imported_packages(tree: ast.AST) -> Iterator[str]:
    """Yield the top-level name of each import in `tree`, or "" for a relative import."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "" if node.level else (node.module or "").partition(".")[0]


def _is_package(directory: Path) -> bool:
    return (directory / "__init__.py").is_file()


_loaded: dict[UserModule, ModuleType] = {}
# The lines of each file of the user's code in this worker.
user_sources: dict[str, list[str]] = {}
