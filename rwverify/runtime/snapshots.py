"""Encodes a learner's whole state as a hashable value, and rebuilds the learner from it."""

import pickle
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from io import BytesIO
from logging import Logger
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from rwverify.online import Learner
from rwverify.runtime.global_state import GlobalState, UncapturableError
from rwverify.runtime.live_objects import set_attributes
from rwverify.vocabulary.harness import RunningLearner, create_record

type _SavedGlobals = dict[int, dict[str, Any]]

# Code is saved by identity, so a snapshot is valid only in the process that made it.
_objects_by_id: dict[int, Any] = {}


class FieldCodec:
    """For a traceable vocabulary learner, whose state is its immutable fields."""

    def __init__(self, learner: RunningLearner) -> None:
        self._n, self._definition = learner.n, type(learner.state)
        self._names = tuple(vars(learner.state))

    def encode_state(self, learner: RunningLearner) -> Hashable:
        return tuple(vars(learner.state).values()), learner.point, learner.label

    def decode_state(self, snapshot: Any) -> RunningLearner:
        values, point, label = snapshot
        state = create_record(self._definition, dict(zip(self._names, values, strict=True)))
        return RunningLearner(self._n, state, point, label)

    def preserve_globals(self) -> AbstractContextManager[None]:
        return nullcontext()


class PickleCodec:
    """For any learner: a pickle of the instance, and of all the global state that it can reach.

    Any method raises UncapturableError if some of that state is out of reach.
    """

    def __init__(self, definition: object, learner: Learner) -> None:
        self._global_state = GlobalState(getattr(definition, "__module__", None) or "builtins")
        if isinstance(definition, type | FunctionType):
            self._global_state.add_object(definition)
        count = -1
        while count != (count := len(self._global_state.namespaces)):  # Data may lead to more code.
            self.encode_state(learner, is_first=True)

    def encode_state(self, learner: Learner, *, is_first: bool = False) -> bytes:
        pickler = _StatePickler(buffer := BytesIO(), self._global_state, is_first)
        try:
            pickler.dump((learner, self._save_globals()))
        except (TypeError, ValueError, AttributeError, RecursionError, pickle.PickleError) as error:
            raise UncapturableError(f"its state cannot be copied ({error})") from error
        return buffer.getvalue()

    def decode_state(self, snapshot: Any) -> Any:
        try:
            learner, saved_globals = pickle.loads(snapshot)
        except Exception as error:
            raise UncapturableError(f"its state cannot be restored ({error})") from error
        self._restore_globals(saved_globals)
        return learner

    @contextmanager
    def preserve_globals(self) -> Iterator[None]:
        saved_globals = self._save_globals()
        try:
            yield
        finally:
            self._restore_globals(saved_globals)

    def _save_globals(self) -> _SavedGlobals:
        namespaces = enumerate(self._global_state.namespaces)
        return {k: saved for k, namespace in namespaces if (saved := namespace.save_variables())}

    def _restore_globals(self, saved_globals: _SavedGlobals) -> None:
        for k, namespace in enumerate(self._global_state.namespaces):
            namespace.restore_variables(saved_globals.get(k, {}))


class _StatePickler(pickle.Pickler):
    def __init__(self, buffer: BytesIO, global_state: GlobalState, is_first: bool) -> None:
        super().__init__(buffer, protocol=4)
        self._global_state, self._is_first = global_state, is_first

    def reducer_override(self, value: Any) -> Any:
        global_state = self._global_state
        if value is _get_by_id:
            return NotImplemented
        if id(value) in global_state.visited or isinstance(value, CodeType):
            return _get_by_id, (_register_object(value),)
        if isinstance(value, FunctionType) and "<locals>" in value.__code__.co_qualname:
            if self._is_first:
                global_state.add_globals(value)
            parts = value.__code__, _register_object(value.__globals__), value.__closure__
            state = {k: getattr(value, k) for k in ("__defaults__", "__kwdefaults__", "__dict__")}
            return _create_closure, parts, state, None, None, set_attributes
        if isinstance(value, CellType):
            if id(value) in global_state.cell_ids:
                return _get_by_id, (_register_object(value),)
            return CellType, (), {"cell_contents": value.cell_contents}, None, None, set_attributes
        if isinstance(value, MethodType):
            return MethodType, (value.__func__, value.__self__)
        if isinstance(value, type | FunctionType | ModuleType):
            count = len(global_state.namespaces)
            global_state.add_object(value)
            if len(global_state.namespaces) > count and not self._is_first:
                raise UncapturableError(f"it creates or finds {value.__name__} while it runs")
            return _get_by_id, (_register_object(value),)
        if isinstance(value, Logger):  # It is pickled by name, without its attributes.
            global_state.add_library_object(value)
            return _get_by_id, (_register_object(value),)
        if isinstance(value, np.ndarray):
            return _reduce_view(value)
        if hasattr(type(value), "cache_clear"):
            raise UncapturableError("it holds a cache that cannot be read")
        return NotImplemented


def _register_object(value: Any) -> int:
    _objects_by_id[id(value)] = value
    return id(value)


def _get_by_id(identity: int) -> Any:
    return _objects_by_id[identity]


def _create_closure(code: CodeType, globals_id: int, cells: tuple[CellType, ...] | None) -> Any:
    return FunctionType(code, _get_by_id(globals_id), closure=cells)


def _reduce_view(array: np.ndarray) -> Any:
    """Copy `array` so that it shares memory as before. An unpickled array's base is bytes."""
    base: object = array.base
    if base is None or type(base) is bytes:
        return NotImplemented
    if type(array) is np.ndarray and type(base) is np.ndarray and base.flags.forc:
        offset = array.ctypes.data - base.ctypes.data
        return np.ndarray, (array.shape, array.dtype, base, offset, array.strides)
    raise UncapturableError("it holds an array that shares memory in a way that a copy would lose")
