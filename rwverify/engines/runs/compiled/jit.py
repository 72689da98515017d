"""The numba wrapper, with a disk cache whose entries are verified before they are loaded."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from types import ModuleType
from typing import Any, cast

import numba

from rwverify.cache import get_kernel_directory
from rwverify.errors import InputError
from rwverify.files import write_atomically

# No compiled code allocates, so it needs no reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def is_jit_enabled() -> bool:
    """Return False under NUMBA_DISABLE_JIT. Kernels use LLVM intrinsics, so they need the JIT."""
    return not numba.config.DISABLE_JIT


def compile_helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` for calls from compiled code only."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def compile_cached[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` at its first call, or load it from the cache."""
    return cast(Function, _CachedFunction(function))


def compile_kernel(source: str) -> Callable[..., Any]:
    """Compile the function `kernel` of the generated module `source`."""
    name = f"kernel_{hashlib.sha256(source.encode()).hexdigest()[:32]}"
    path = get_kernel_directory() / "kernels" / f"{name}.py"
    with suppress(OSError, InputError):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(path, source)
    module = sys.modules[name] = ModuleType(name)  # numba imports a cached function's module.
    exec(compile(source, path, "exec"), vars(module))
    kernel: Callable[..., Any] = module.kernel
    return compile_cached(kernel)


class _CachedFunction:
    """A numba function with its own cache directory, in which each file has a checksum.

    numba loads machine code without a check, so a corrupt file can crash the process.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._dispatcher, self._signature_count = function, None, 0

    def __call__(self, *arguments: Any) -> Any:
        dispatcher = self._dispatcher = self._dispatcher or self._create_dispatcher()
        try:
            result = dispatcher(*arguments)
        except OSError:  # The cache cannot be written.
            self._dispatcher = numba.njit(**_OPTIONS)(self._function)
            return self(*arguments)
        if self._signature_count != len(dispatcher.signatures):
            self._signature_count = len(dispatcher.signatures)
            with suppress(OSError):
                for path in self._list_entries():
                    self._get_checksum_path(path).touch()
        return result

    def _create_dispatcher(self) -> Any:
        name = f"{self._function.__module__}.{self._function.__name__}-{_hash_generator()}"
        self._directory = get_kernel_directory() / "machine-code" / name
        with suppress(OSError):
            if not all(self._get_checksum_path(path).exists() for path in self._list_entries()):
                for path in self._list_entries():
                    path.unlink(missing_ok=True)
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self._directory)
        try:
            self._directory.mkdir(parents=True, exist_ok=True)
            TemporaryFile(dir=self._directory).close()  # Or numba would pick another directory.
            return numba.njit(cache=True, **_OPTIONS)(self._function)
        except OSError, RuntimeError:  # The cache is read-only, or the function has no file.
            return numba.njit(**_OPTIONS)(self._function)
        finally:
            numba.config.CACHE_DIR = previous

    def _list_entries(self) -> list[Path]:
        return list(self._directory.glob("*/*.nb[ci]"))

    def _get_checksum_path(self, entry: Path) -> Path:
        """Return the marker file that exists if `entry` once had its present content."""
        digest = hashlib.sha256(entry.name.encode() + entry.read_bytes()).hexdigest()
        return self._directory / f"{digest}.sha256"


@cache
def _hash_generator() -> str:
    """Hash this package, since numba's cache misses an edit to an imported function."""
    sources = map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:16]
