"""`LearnerAdapter`: the one interface through which every command runs a learner."""

import inspect
import reprlib
import traceback
from annotationlib import Format
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from rwverify.concepts.concept import Concept
from rwverify.concepts.dnf import Dnf
from rwverify.concepts.junta import Junta
from rwverify.errors import InputError
from rwverify.learners.rvl import Rvl
from rwverify.online import Learner
from rwverify.points import to_bits
from rwverify.runtime.discovery import LearnerFactory, get_definition
from rwverify.runtime.fingerprints import has_same_code
from rwverify.runtime.protocol import (
    HEARTBEAT,
    IS_IN_LEARNER,
    FailureKind,
    Location,
    describe_exception,
)
from rwverify.runtime.worker import get_status, is_in_worker
from rwverify.target_classes import get_target_class
from rwverify.vocabulary.harness import RunningLearner, VocabularyLearner
from rwverify.vocabulary.tracing import is_traceable
lazy from rwverify.formats.formula import parse_formula
lazy from rwverify.runtime.snapshots import FieldCodec, PickleCodec


@dataclass(eq=False)
class LearnerError(InputError):
    """A method of a learner raised or returned an invalid value. `stack` is innermost first."""

    kind: FailureKind
    message: str
    stack: tuple[Location, ...] = ()

    def __str__(self) -> str:
        return self.message


class LearnerAdapter:
    """Validates a learner's predictions, translates its exceptions, and applies the trial timeout.

    `is_rvl` is true if the learner's code is that of `Rvl`, whose phases have faster runners.
    """

    def __init__(self, learner: Learner, n: int, factory: LearnerFactory | None = None) -> None:
        self.learner: Any = learner
        self.n, self._factory, self._status = n, factory, get_status()
        self.is_traceable = _is_traceable_instance(learner)
        self.is_rvl = (
            hasattr(type(learner), "change_phase")
            and has_same_code(type(learner), Rvl)
            and not _has_instance_methods(learner)
            and _is_traceable_instance(cast(Any, learner).phase)
        )
        # Here `observe` is known to equal `predict` followed by `update`, at half the cost.
        self._can_observe = self.is_traceable or self.is_rvl

    @classmethod
    def create_instance(cls, factory: LearnerFactory, n: int, *parameters: int) -> LearnerAdapter:
        return cls(_call_learner("__init__", factory, n, *parameters), n, factory)

    def run_trial(self, point: int, label: bool) -> bool:
        """Have the learner predict at `point` and then see `label`. Return the prediction."""
        status, method = self._status, "predict"
        status[HEARTBEAT] += 1
        status[IS_IN_LEARNER] = 1
        try:
            if self._can_observe:
                return self.learner.observe(point, label)  # type: ignore[no-any-return]
            if (prediction := self.learner.predict(x := to_bits(point, self.n))) in (0, 1):
                method = "update"
                self.learner.update(x, int(label))
                return bool(prediction)
            message = f"predict returns {reprlib.repr(prediction)}, not 0 or 1"
        except BaseException as error:
            if isinstance(error, MemoryError):
                self.learner = None  # The report needs the memory.
            raise _translate_exception(method, error) from error
        finally:
            status[IS_IN_LEARNER] = 0
        raise LearnerError(FailureKind.INVALID_PREDICTION, message)

    def save_state(self) -> Hashable:
        """Return the whole state, globals included. May raise UncapturableError."""
        return self._codec.encode_state(self.learner)

    def restore_state(self, state: Hashable) -> None:
        """Replace the learner by a copy with `state`. Call this inside `preserve_state`."""
        self.learner = self._codec.decode_state(state)

    @contextmanager
    def preserve_state(self) -> Iterator[None]:
        """Put back the present instance and globals, not copies of them, after the block."""
        learner, codec = self.learner, self._codec
        with codec.preserve_globals():
            try:
                yield
            finally:
                self.learner = learner

    def get_hypothesis(self) -> Concept | None:
        """Return the function that the learner has learned, or None if it offers none.

        An ordinary class offers one by a `hypothesis()` that returns a Dnf, a Junta or a formula.
        """
        if isinstance(self._factory, VocabularyLearner):
            build = get_target_class(self._factory.learns).hypothesis
            return build and _call_learner("hypothesis", build, self.learner.state, self.n)
        if not self.has_hypothesis_method:
            return None
        value = _call_learner("hypothesis", self.learner.hypothesis)
        if isinstance(value, str):
            with suppress(InputError):  # The protocol does not reserve the method's name.
                concept = parse_formula(value).concept
                return concept if concept.n <= self.n else None
        return value if isinstance(value, Dnf | Junta) else None

    @cached_property
    def has_hypothesis_method(self) -> bool:
        with suppress(AttributeError, TypeError, ValueError):
            method = self.learner.hypothesis
            return inspect.signature(method, annotation_format=Format.STRING).bind() is not None
        return False

    @cached_property
    def _codec(self) -> FieldCodec | PickleCodec:
        if self.is_traceable:
            return FieldCodec(self.learner)
        return PickleCodec(get_definition(self._factory or type(self.learner)), self.learner)


def _is_traceable_instance(learner: object) -> bool:
    return (
        type(learner) is RunningLearner
        and is_traceable(VocabularyLearner(type(learner.state), ""))
        and not (_has_instance_methods(learner) or _has_instance_methods(learner.state))
    )


def _has_instance_methods(instance: object) -> bool:
    """Whether an attribute of `instance` may override a method of its class."""
    return any(map(callable, vars(instance).values()))


def _call_learner[Value](method: str, function: Callable[..., Value], *arguments: Any) -> Value:
    get_status()[IS_IN_LEARNER] = 1
    try:
        return function(*arguments)
    except BaseException as error:
        raise _translate_exception(method, error) from error
    finally:
        get_status()[IS_IN_LEARNER] = 0


def _translate_exception(method: str, error: BaseException) -> LearnerError:
    if isinstance(error, KeyboardInterrupt) and not is_in_worker():
        raise error
    traceback.clear_frames(error.__traceback__)
    frames = traceback.walk_tb(error.__traceback__)
    stack = tuple(Location(frame.f_code.co_filename, line) for frame, line in frames)[::-1]
    if isinstance(error, MemoryError):
        return LearnerError(FailureKind.OUT_OF_MEMORY, f"{method} exceeds the memory limit", stack)
    message = f"{method} raises {describe_exception(error)}"
    return LearnerError(FailureKind.EXCEPTION, message, stack)
