"""Turns a class written in the vocabulary into an online learner.

The harness predicts 0 first, and repeats the label at a repeated point. For every other trial it
calls `trial(previous, x, i, last_label, teacher)`, where x is `previous` with variable i flipped.
"""

import inspect
import sys
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from types import FunctionType
from typing import Any, NamedTuple

from rwverify.declarations import list_named, list_unnamed
from rwverify.errors import InputError
from rwverify.points import Bits, from_bits
from rwverify.vocabulary.predicates import LOCAL_LEMMAS, Predicate
from rwverify.vocabulary.values import Table, Variable, VariableSet, create_full_set

_IMMUTABLE = {bool, int, Table, VariableSet}


class Prediction(NamedTuple):
    value: bool
    line: int | None = None


class Teacher:
    """The receiver of a trial's single prediction."""

    __slots__ = ("_on_prediction",)

    def __init__(self, on_prediction: Callable[[Prediction], bool]) -> None:
        self._on_prediction = on_prediction

    def mistake(self, prediction: object) -> bool:
        """Predict the label, and return whether `prediction` was wrong."""
        return self._on_prediction(Prediction(bool(prediction), sys._getframe(1).f_lineno))


@dataclass(frozen=True, slots=True)
class Step:
    """One trial at a new point, as passed to a predicate."""

    previous: VariableSet
    x: VariableSet
    flipped: Variable
    last_label: bool
    label: bool
    prediction: bool

    @property
    def mistaken(self) -> bool:
        return self.prediction != self.label


class _PredictedError(BaseException):
    """Ends a trial at its prediction. No `except Exception` in the trial can hide it."""


def run_trial(state: Any, *arguments: Any, label: object) -> Prediction:
    """Run `state.trial` to completion or, if `label` is None, up to its prediction."""
    predictions: list[Prediction] = []

    def record_prediction(prediction: Prediction) -> bool:
        if predictions:
            raise RuntimeError(f"trial predicted on line {predictions[0].line}, and then again")
        predictions.append(prediction)
        if label is None:
            raise _PredictedError
        return bool(label) != prediction.value

    try:  # noqa: SIM105 - `suppress` would double the cost of a trial.
        state.trial(*arguments, Teacher(record_prediction))
    except _PredictedError:
        pass
    if not predictions:
        raise RuntimeError("trial ended without calling teacher.mistake")
    return predictions[0]


def create_record(record: type, fields: Mapping[str, Any]) -> Any:
    """Create an instance of `record` with `fields`, without calling `__init__`."""
    instance: Any = object.__new__(record)
    vars(instance).update(fields)
    return instance


def copy_record(state: Any) -> Any:
    fields = vars(state)
    is_immutable = _IMMUTABLE.issuperset(map(type, fields.values()))
    return create_record(type(state), fields if is_immutable else deepcopy(fields))


@dataclass(eq=False)
class RunningLearner:
    """An instance of a vocabulary learner. `line` is the source line of its latest prediction."""

    n: int
    state: Any
    point: int | None = None
    label: bool = False
    line: int | None = None

    def predict(self, x: Bits) -> int:
        return int(self._run_trial(copy_record(self.state), self._pack_point(x), None))

    def update(self, x: Bits, label: int) -> None:
        self.observe(self._pack_point(x), bool(label))

    def observe(self, point: int, label: bool) -> bool:
        """Run a complete trial at the bitmask `point`, and return the prediction."""
        prediction = self._run_trial(self.state, point, label)
        self.point, self.label = point, label
        return prediction

    def _run_trial(self, state: Any, point: int, label: bool | None) -> bool:
        if self.point is None or point == self.point:
            self.line = None
            return self.label
        flipped = point ^ self.point
        if flipped.bit_count() > 1:
            raise InputError(
                f"successive points differ in {flipped.bit_count()} bits, but this learner needs "
                "a walk, which changes at most one"
            )
        edge = VariableSet(self.point), VariableSet(point), flipped.bit_length() - 1
        prediction, self.line = run_trial(state, *edge, self.label, label=label)
        return prediction

    def _pack_point(self, x: Bits) -> int:
        if len(x) != self.n:
            raise InputError(f"the point has {len(x)} bits, but the learner was made for {self.n}")
        return from_bits(x)


@dataclass(frozen=True, eq=False)
class VocabularyLearner:
    """A class written in the vocabulary. Calling it with n gives an online learner."""

    definition: type
    learns: str
    pickled_lemmas: tuple[Predicate, ...] | None = None  # A pickle lacks the rest of the file.

    def __call__(self, n: int, *parameters: int) -> RunningLearner:
        return RunningLearner(n, self.definition(create_full_set(n), *parameters))

    @property
    def name(self) -> str:
        return self.definition.__name__

    @property
    def first_method(self) -> Any:
        members = (each for part in self.definition.__mro__ for each in vars(part).values())
        return inspect.unwrap(next(each for each in members if type(each) is FunctionType))

    @property
    def lemmas(self) -> list[Predicate]:
        """The invariants declared in the learner's file, or in the function that defines it."""
        if self.pickled_lemmas is not None:
            return list(self.pickled_lemmas)
        namespace = (method := self.first_method).__globals__
        for lemma in list_unnamed(namespace, Predicate):
            code = lemma.function.__code__
            # A notebook replaces a lemma when it runs a cell again, under another file name.
            if "__file__" in namespace or code.co_filename == method.__code__.co_filename:
                raise InputError(
                    f"no top-level name holds the lemma {lemma.name} of {code.co_filename}, line "
                    f"{code.co_firstlineno}, so it would go unproved: give it a name of its own"
                )
        scope = self.definition.__qualname__.rpartition(".")[0]
        local = namespace.get(LOCAL_LEMMAS, {})
        siblings = {k: local[k] for k in local if k.rpartition(".")[0] == scope}
        return list_named(namespace | siblings, Predicate)


def learner(*, learns: str) -> Callable[[type], VocabularyLearner]:
    """Declare the decorated class as a vocabulary learner of the target class `learns`."""

    def declare_learner(definition: type) -> VocabularyLearner:
        for method in ("__init__", "trial", "hypothesis"):
            if not isinstance(getattr(definition, method, None), FunctionType):
                raise InputError(f"{definition.__name__} has no method `{method}`: add one")
        if hasattr(definition, "__slots__"):
            raise InputError(f"{definition.__name__} has `__slots__`: remove them")
        return VocabularyLearner(definition, learns)

    return declare_learner
