"""Pickles a live object with the user's code by value, so that the copy runs that very code.

By default a class is pickled by name, and the receiver would import whatever its file holds now.
Here each of the user's modules is rebuilt from the globals that the code names, never imported.
"""

import dis
import linecache
import pickle
import pkgutil
import sys
import threading
from annotationlib import ForwardRef
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from enum import EnumType
from functools import lru_cache
from importlib.util import resolve_name
from io import BytesIO
from itertools import accumulate
from types import CellType, CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any, TypeAliasType

import cloudpickle

from rwverify.runtime.user_modules import cache_source_lines
from rwverify.runtime.worker import is_in_worker
from rwverify.user_files import is_user_namespace
from rwverify.vocabulary.harness import VocabularyLearner

_FUNCTION_ATTRIBUTES = (
    *("__defaults__", "__kwdefaults__", "__dict__", "__annotations__"),
    *("__doc__", "__module__", "__name__", "__qualname__"),
)
# A worker gets a new object of each of these types.
_RESOURCES = {type(create()): create for create in (threading.Lock, threading.RLock)}
_registry_lock = threading.Lock()


def pickle_by_value(value: object) -> bytes:
    """Return a pickle for `unpickle_by_value`. Raises any exception that pickling does."""
    modules = {
        name: module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and module.__name__ == name
        and is_user_namespace(vars(module))
    }
    with _registry_lock, ExitStack() as stack:
        for name in modules.keys() - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, modules[name])
        names, count = set[str](), -1
        while count != (count := len(names)):  # More code may name more of a module's attributes.
            _ByValuePickler(buffer := BytesIO(), modules, names).dump(value)
    return pickle.dumps((set(modules), buffer.getvalue()))


def unpickle_by_value(data: bytes) -> Any:
    user_modules, content = pickle.loads(data)

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            if module in user_modules:
                raise pickle.UnpicklingError(f"{module}.{name} can be pickled only by its name")
            return super().find_class(module, name)

    return Unpickler(BytesIO(content)).load()


def set_attributes(owner: object, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        setattr(owner, name, value)


def iter_code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from iter_code_objects(constant)


def list_used_names(code: CodeType) -> set[str]:
    """Return the globals and attributes that `code` names, and its strings, for `getattr`."""
    parts = (part for each in iter_code_objects(code) for part in each.co_names + each.co_consts)
    return {part for part in parts if type(part) is str}


class _ByValuePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Keeps each module and the globals of its functions one namespace, as cloudpickle does not."""

    def __init__(self, buffer: BytesIO, modules: dict[str, ModuleType], names: set[str]) -> None:
        super().__init__(buffer)
        self._modules, self._names, self._copies = modules, names, dict[int, _ModuleCopy]()

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is FunctionType and is_user_namespace(value.__globals__):
            return self._reduce_function(value)
        if kind is ModuleType and is_user_namespace(namespace := vars(value)):
            state = _select_globals(namespace, self._names)
            return _get_same, (self._copy_module(namespace),), state, None, None, set_attributes
        if kind is _ModuleCopy:
            return _create_module, (value.attributes,)
        if kind is CellType:  # Its contents may lead back to it.
            state = _select_attributes(value, ["cell_contents"])
            return CellType, (), state, None, None, set_attributes
        if kind is VocabularyLearner:
            if is_user_namespace(value.first_method.__globals__):
                return VocabularyLearner, (value.definition, value.learns, tuple(value.lemmas))
            name = f"{value.definition.__module__}:{value.definition.__qualname__}"
            return pkgutil.resolve_name, (name,)
        if isinstance(value, type) and value.__module__ in self._modules:
            _select_attributes(value, ["__annotations__"])  # This stores them in the class.
            if isinstance(value, EnumType):  # cloudpickle drops the members' attributes.
                members = {name: vars(value[name]) for name in value.__members__}
                create, arguments, state, _, _, restore = super().reducer_override(value)
                return create, arguments, (restore, state, members), None, None, _restore_enum
        return self._reduce_library_object(value) or super().reducer_override(value)

    def _reduce_library_object(self, value: Any) -> Any:
        kind = type(value)
        is_users = kind in (TypeAliasType, _CACHE_TYPE) and value.__module__ in self._modules
        if kind is _CACHE_TYPE and is_users:
            return _create_cache, (value.__wrapped__, value.cache_parameters())
        if kind is TypeAliasType and is_users:
            return TypeAliasType, (value.__name__, value.__value__)
        if kind is ForwardRef:  # It holds all the globals of its module.
            return ForwardRef, (value.__forward_arg__,)
        if kind is LazyImportType:
            return _get_same, (value.resolve(),)
        if kind is ThreadPoolExecutor:
            return ThreadPoolExecutor, (value._max_workers,)
        return (_RESOURCES[kind], ()) if kind in _RESOURCES else None

    def _reduce_function(self, function: FunctionType) -> Any:
        code, namespace = function.__code__, function.__globals__
        names = list_used_names(code)
        names |= namespace.keys() if names & {"globals", "eval", "exec"} else set()
        self._names |= names
        imported = [self._modules[k] for k in _iter_imports(code, namespace) if k in self._modules]
        lines = linecache.getlines(code.co_filename)
        arguments = code, self._copy_module(namespace), function.__closure__, lines
        attributes = _select_attributes(function, _FUNCTION_ATTRIBUTES)
        state = attributes, _select_globals(namespace, names), imported
        return _create_function, arguments, state, None, None, _restore_function

    def _copy_module(self, namespace: dict[str, Any]) -> _ModuleCopy:
        names = namespace.keys() & {"__name__", "__file__", "__package__", "__path__"}
        copy = _ModuleCopy(
            {k: list(namespace[k]) if k == "__path__" else namespace[k] for k in names}
        )
        return self._copies.setdefault(id(namespace), copy)


class _ModuleCopy:
    def __init__(self, attributes: dict[str, Any]) -> None:
        self.attributes = attributes


def _iter_imports(code: CodeType, namespace: dict[str, Any]) -> Iterator[str]:
    """Yield each module that `code` may import while it runs, and the packages above it."""
    for each in iter_code_objects(code):
        instructions = list(dis.get_instructions(each))
        for index, instruction in enumerate(instructions):
            if instruction.opname == "IMPORT_NAME":
                relative = "." * instructions[index - 2].argval + instruction.argval
                name = resolve_name(relative, namespace.get("__package__"))
                yield from accumulate(name.split("."), "{}.{}".format)


def _select_globals(namespace: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return {k: namespace[k] for k in sorted(namespace.keys() & names) if not k.startswith("__")}


def _select_attributes(owner: object, names: Iterable[str]) -> dict[str, Any]:
    attributes = {}
    for name in names:
        with suppress(NameError, ValueError):  # An undefined annotation, or an empty cell.
            attributes[name] = getattr(owner, name)
    return attributes


def _get_same[Value](value: Value) -> Value:
    return value


def _create_cache(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _create_module(attributes: dict[str, Any]) -> ModuleType:
    module = ModuleType(name := attributes.get("__name__", ""))
    set_attributes(module, attributes | {"__builtins__": __builtins__})
    # The user's imports and pickles must find it, unless it only borrows a library's name.
    if is_in_worker() and is_user_namespace(vars(sys.modules.get(name, module))):
        sys.modules[name] = module
    return module


def _create_function(
    code: CodeType, module: ModuleType, closure: tuple[CellType, ...] | None, lines: list[str]
) -> FunctionType:
    if lines and is_in_worker():
        cache_source_lines(code.co_filename, lines)
    return FunctionType(code, vars(module), closure=closure)


def _restore_function(function: FunctionType, state: tuple[Any, ...]) -> None:
    set_attributes(function, state[0])
    function.__globals__.update(state[1])


def _restore_enum(definition: Any, state: tuple[Any, ...]) -> None:
    restore, class_state, members = state
    restore(definition, class_state)
    for name, attributes in members.items():
        vars(definition[name]).update(attributes)


_CACHE_TYPE = type(lru_cache(_get_same))
