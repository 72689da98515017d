"""Finds the state that a learner's code can reach outside its instance.

That is globals, class attributes, and the defaults, cells and attributes of functions.
"""

import dis
import re
import sys
from collections import namedtuple
from collections.abc import Callable, Mapping
from enum import Enum
from functools import cached_property, partial
from inspect import ismodule
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    LazyImportType,
    MemberDescriptorType,
    ModuleType,
)
from typing import Any

from rwverify.runtime.live_objects import iter_code_objects, list_used_names
from rwverify.user_files import is_user_namespace

# Libraries whose functions keep no state that a prediction could depend on.
_STATELESS_LIBRARIES = {
    *("abc", "array", "bisect", "builtins", "collections", "contextlib", "copy", "copyreg"),
    *("dataclasses", "enum", "fractions", "functools", "heapq", "itertools", "logging", "math"),
    *("numbers", "numpy", "operator", "reprlib", "rwverify", "statistics", "string", "struct"),
    *("types", "typing", "warnings", "thread"),
}
_UNTRACKABLE_BUILTINS = {"globals", "eval", "exec", "open", "input", "id", "__import__"}
_DYNAMIC_BUILTINS = {"getattr", "setattr", "vars", "__dict__"}
_IMMUTABLE_TYPES = (type(None), int, float, complex, str, bytes, range, Enum)
_WRAPPER_TYPES = (property, cached_property, staticmethod, classmethod)
_CODE_TYPES = (type, FunctionType, BuiltinFunctionType, ModuleType, *_WRAPPER_TYPES)
_DESCRIPTOR_TYPES = (
    GetSetDescriptorType,
    MemberDescriptorType,
    type(vars(namedtuple("T", "a"))["a"]),
)
_PICKLE_HOOKS = ("__getstate__", "__reduce__", "__reduce_ex__")
_RECORD_INTERNAL = re.compile(r"_\w+_|_fields?\w*|_make|_replace|_asdict|_(un)?hashable\w+")
_ABSENT = object()


class UncapturableError(Exception):
    """Some of a learner's state cannot be saved and restored. The message says which."""


class Namespace:
    """The attributes of one object. Those in `constants` are saved only once they are rebound."""

    def __init__(self, owner: Any, read: Callable[[], Mapping[str, Any]] | None = None) -> None:
        self.owner, self.read_all = owner, read or partial(vars, owner)
        self.constants = dict(self.read_all())

    def save_variables(self) -> dict[str, Any]:
        get_constant = self.constants.get
        return {k: v for k, v in self.read_all().items() if get_constant(k, _ABSENT) is not v}

    def restore_variables(self, saved: Mapping[str, Any]) -> None:
        for name in self.save_variables().keys() - saved.keys():
            if name in self.constants:
                setattr(self.owner, name, self.constants[name])
            else:
                delattr(self.owner, name)
        for name, value in saved.items():
            setattr(self.owner, name, value)


class _Globals:
    """A function's globals as attributes. Their module need not be in `sys.modules`."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.__dict__ = namespace


class GlobalState:
    """The namespaces found so far. The package of the module `home` counts as the user's."""

    def __init__(self, home: str) -> None:
        self._home_package = home.partition(".")[0]
        self.namespaces: list[Namespace] = []
        self.cell_ids, self._object_ids = set[int](), set[int]()
        self.visited: dict[int, Any] = {}
        self._code: list[CodeType] = []
        self._modules: dict[int, Namespace] = {}
        self._used_names, self._stored_names = set[str](), set[str]()

    def add_object(self, value: Any) -> None:
        """Add a class, function or module, and everything that its code names."""
        if id(value) in self.visited:
            return
        self.visited[id(value)] = value
        if isinstance(value, _WRAPPER_TYPES):
            for part in ("fget", "fset", "func", "__func__"):
                self.add_object(getattr(value, part, None) or object)
        elif isinstance(value, ModuleType):
            if self._is_user_code(vars(value)):
                self._object_ids.add(id(vars(value)))
                self._add_module(vars(value))
            else:
                self._check_library(value.__name__)
                self.add_library_object(value)
        elif isinstance(value, FunctionType):
            self._add_function(value)
        elif isinstance(value, type) and self._is_user_class(value):
            self._add_class(value)
        else:
            owner = getattr(value, "__self__", None)
            is_bound = not isinstance(value, type) and not isinstance(owner, ModuleType | None)
            self._check_library((type(owner) if is_bound else value).__module__)

    def add_library_object(self, owner: object) -> None:
        """Add a library module or a logger, on which the user's code may set attributes."""
        namespace = Namespace(
            owner, lambda: {k: vars(owner)[k] for k in self._stored_names & vars(owner).keys()}
        )
        self.namespaces.append(namespace)
        self.visited[id(owner)] = owner

    def add_globals(self, function: FunctionType) -> None:
        """Add the globals that `function` names, but not its own cells and defaults."""
        namespace = function.__globals__
        if function.__code__ in self._code or not self._is_user_code(namespace):
            return
        self._code.append(function.__code__)
        for code in iter_code_objects(function.__code__):
            self._add_names(code, namespace)
        if "random" in self._used_names and id(sys.modules.get("numpy")) in self.visited:
            self._check_library("numpy")
        self._add_module(namespace)

    def _is_user_code(self, namespace: Mapping[str, Any]) -> bool:
        package = str(namespace.get("__name__")).partition(".")[0]
        is_library = package == "rwverify" or package in sys.stdlib_module_names
        return is_user_namespace(namespace) or (package == self._home_package and not is_library)

    def _is_user_class(self, definition: type) -> bool:
        module = sys.modules.get(definition.__module__)
        if module is None:  # A class statement made it, and it was pickled by value.
            return "__firstlineno__" in vars(definition) or issubclass(definition, Enum | tuple)
        return self._is_user_code(vars(module))

    def _check_library(self, library: str | None) -> None:
        parts = [part.lstrip("_") for part in (library or "builtins").split(".")]
        if "random" in parts or (parts[0] == "numpy" and "random" in self._used_names):
            raise UncapturableError("it uses a random generator")
        if parts[0] not in _STATELESS_LIBRARIES:
            raise UncapturableError(f"it uses {parts[0]}, which may keep state of its own")

    def _add_module(self, variables: dict[str, Any]) -> None:
        if id(variables) not in self._modules:
            self._modules[id(variables)] = self._add_namespace(_Globals(variables))
        for namespace in list(self._modules.values()):
            # A computed name can reach any attribute of a module object.
            names, is_object = set(self._used_names), id(vars(namespace.owner)) in self._object_ids
            if is_object and names & _DYNAMIC_BUILTINS:
                names |= {name for name in namespace.constants if not name.startswith("__")}
            for name in sorted(names):
                self._resolve_import(namespace, name)
                if name in namespace.constants:
                    self._add_attribute(namespace, name)

    def _resolve_import(self, namespace: Namespace, name: str) -> None:
        constants, variables = namespace.constants, vars(namespace.owner)
        if type(constants.get(name)) is LazyImportType:
            constants[name] = variables[name] = constants[name].resolve()
        elif "__path__" in variables and name not in variables:
            # `lazy import package.module` imports the module on first attribute access.
            module = getattr(sys.modules.get(variables["__name__"]), name, None)
            if ismodule(module):
                constants[name] = variables[name] = module

    def _add_class(self, definition: type) -> None:
        for hook in map(vars(definition).get, _PICKLE_HOOKS):
            if isinstance(hook, FunctionType) and self._is_user_code(hook.__globals__):
                raise UncapturableError(f"{definition.__name__} chooses what is pickled of it")
        namespace = self._add_namespace(definition)
        for name, value in list(namespace.constants.items()):
            is_record = issubclass(definition, Enum | tuple)
            is_internal = name.startswith(("__", "_abc_")) or (
                is_record and _RECORD_INTERNAL.fullmatch(name)
            )
            # Annotations are evaluated on demand, in a closure over the class's namespace.
            is_method = isinstance(value, FunctionType) and not name.startswith("__annotat")
            if is_method or not is_internal:
                self._add_attribute(namespace, name)
        if not _is_constant(tuple(vars(definition).get("_field_defaults", {}).values())):
            raise UncapturableError(f"{definition.__name__} has a mutable default")
        for member in definition if issubclass(definition, Enum) else ():
            member_namespace = self._add_namespace(member)
            for name in list(member_namespace.constants):
                self._add_attribute(member_namespace, name)
        for related in (*definition.__bases__, type(definition)):
            self.add_object(related)

    def _add_function(self, function: FunctionType) -> None:
        if not self._is_user_code(function.__globals__):
            self._check_library(function.__globals__.get("__name__"))
            registered = getattr(function, "registry", {}).values()  # By `singledispatch`.
            for wrapped in (getattr(function, "__wrapped__", object), *registered):
                self.add_object(wrapped)
            return
        self.add_globals(function)
        cells = function.__closure__ or ()
        self.cell_ids.update(map(id, cells))
        namespaces = [self._add_namespace(function)]
        if not _is_constant((function.__defaults__, *(function.__kwdefaults__ or {}).values())):
            namespaces.append(self._add_namespace(function, "__defaults__", "__kwdefaults__"))
        namespaces += [self._add_namespace(cell, "cell_contents") for cell in cells]
        for namespace in namespaces:
            for name in list(namespace.constants):
                self._add_attribute(namespace, name)

    def _add_names(self, code: CodeType, namespace: Mapping[str, Any]) -> None:
        for instruction in dis.get_instructions(code):
            name = instruction.argval
            if instruction.opname == "IMPORT_NAME":
                raise UncapturableError(f"{code.co_name} imports {name} while it runs")
            is_builtin = instruction.opname == "LOAD_GLOBAL" and name not in namespace
            if is_builtin and name in _UNTRACKABLE_BUILTINS:
                raise UncapturableError(f"{code.co_name} calls {name}")
            if instruction.opname == "STORE_ATTR":
                self._stored_names.add(name)
        self._used_names |= list_used_names(code)

    def _add_attribute(self, namespace: Namespace, name: str) -> None:
        value = namespace.constants.get(name)
        if hasattr(type(value), "cache_clear"):
            raise UncapturableError(f"the cache of {name} cannot be read")
        if isinstance(value, _CODE_TYPES):
            self.add_object(value)
        elif isinstance(value, Enum):
            self.add_object(type(value))
        elif not (_is_constant(value) or isinstance(value, _DESCRIPTOR_TYPES)):
            del namespace.constants[name]

    def _add_namespace(self, owner: Any, *names: str) -> Namespace:
        def read_attributes() -> dict[str, Any]:
            return {name: getattr(owner, name) for name in names}

        self.namespaces.append(Namespace(owner, read_attributes if names else None))
        return self.namespaces[-1]


def _is_constant(value: Any) -> bool:
    if type(value) in (tuple, frozenset):
        return all(map(_is_constant, value))
    return isinstance(value, _IMMUTABLE_TYPES)
