"""From source to decision trees: a learner's set-up and trial, and predicates about it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, NoReturn

from rwverify.vocabulary.allow_list import check_class, check_functions, settings_of
from rwverify.vocabulary.expressions import Expression, Sort, Tree, create_input, iter_paths
from rwverify.vocabulary.forking import UntraceableError, ask, explore
from rwverify.vocabulary.harness import Step, VocabularyLearner, create_record, run_trial
from rwverify.vocabulary.predicates import Predicate
from rwverify.vocabulary.symbolic import Symbolic, expression_of, stand_in

type Fields = Mapping[str, Expression]

VARIABLES = create_input(Sort.SET, "variables")
STEP = {
    field: create_input(sort, f"step.{field}")
    for field, sort in {
        "previous": Sort.SET,
        "x": Sort.SET,
        "flipped": Sort.VARIABLE,
        "last_label": Sort.FLAG,
        "label": Sort.FLAG,
        "prediction": Sort.FLAG,
    }.items()
}


@dataclass(frozen=True)
class Shape:
    """A class, and the sort of each field of its instances."""

    record: type
    sorts: Mapping[str, Sort]

    def inputs(self, role: str) -> Fields:
        return {field: create_input(sort, f"{role}.{field}") for field, sort in self.sorts.items()}

    def stand_in(self, role: str) -> Any:
        return create_record(self.record, _stand_ins(self.inputs(role)))


@dataclass(frozen=True)
class Ending:
    """How one path through a trial ends. `changes` holds only the fields that it assigns anew."""

    prediction: bool
    label: bool
    line: int | None
    changes: Fields

    @property
    def is_mistake(self) -> bool:
        return self.prediction != self.label


@dataclass(frozen=True, eq=False)
class Trace:
    """All that a learner does, for every n.

    The set-up reads the inputs `variables` and `parameter.NAME`. A trial reads `state.FIELD` and
    the inputs of STEP but the prediction, and asks for the label only once it has predicted. A
    flag that it changes gets a constant.
    """

    learner: VocabularyLearner
    shape: Shape
    parameters: Fields
    set_up: Tree[Fields]
    trial: Tree[Ending]


def trace(learner: VocabularyLearner) -> Trace:
    """Raises UntraceableError, with the line, if the learner leaves the vocabulary."""
    definition = learner.definition
    check_class(definition)
    initialiser = vars(definition)["__init__"]
    code = initialiser.__code__
    names = code.co_varnames[2 : code.co_argcount]
    if None in (initialiser.__defaults__ or ()):
        # It is traced as a counter, and None is false without being 0.
        _refuse(definition, "__init__", "a parameter is a counter, so its default cannot be None")
    parameters = {name: create_input(Sort.COUNTER, f"parameter.{name}") for name in names}

    def set_up() -> Fields:
        state = definition(stand_in(VARIABLES), *_stand_ins(parameters).values())
        return _fields(state, method="__init__")

    set_up_tree = explore(set_up)
    beginnings = [fields for _, fields in iter_paths(set_up_tree)]
    shape = Shape(definition, {field: value.sort for field, value in beginnings[0].items()})
    for fields in beginnings:
        _check_sorts(shape, fields, method="__init__")
    return Trace(learner, shape, parameters, set_up_tree, _trace_trial(shape))


def is_traceable(learner: object) -> bool:
    """Whether this is a vocabulary learner that never leaves the vocabulary.

    Such a learner is deterministic, and all of its state is in its fields.
    """
    return isinstance(learner, VocabularyLearner) and _is_traceable(
        settings_of(learner.definition), learner.definition
    )


@cache
def _is_traceable(settings: tuple[object, ...], definition: type) -> bool:
    with suppress(UntraceableError):
        trace(VocabularyLearner(definition, ""))
        return True
    return False


def _trace_trial(shape: Shape) -> Tree[Ending]:
    before = shape.inputs("state")

    def trial() -> Ending:
        state, step = shape.stand_in("state"), Step(**_stand_ins(STEP))
        edge = step.previous, step.x, step.flipped
        prediction, line = run_trial(state, *edge, step.last_label, label=step.label)
        after = _fields(state, method="trial")
        _check_sorts(shape, after, method="trial")
        changes = {
            field: expression_of(bool(getattr(state, field))) if value.sort is Sort.FLAG else value
            for field, value in after.items()
            if value != before[field]
        }
        return Ending(prediction, ask(STEP["label"]), line, changes)

    return explore(trial)


def trace_predicate(predicate: Predicate, *, state: Shape, target: Shape) -> Tree[bool | None]:
    """The predicate's truth, or None where it does not apply.

    Beside a trial's inputs, it reads `after.FIELD`, `target.FIELD` and `each.PARAMETER`.
    """
    check_functions([predicate.function], records=[state.record, target.record])
    shapes = {"state": state, "after": state, "target": target}

    def judge() -> bool | None:
        records = {role: shape.stand_in(role) for role, shape in shapes.items()}
        each = {name: create_input(Sort.VARIABLE, f"each.{name}") for name in predicate.quantified}
        others = {"step": Step(**_stand_ins(STEP)), "variables": stand_in(VARIABLES)}
        truth = predicate.evaluate_case(records | others | _stand_ins(each))
        if any(_is_changed(records[role], shape.inputs(role)) for role, shape in shapes.items()):
            reason = f"{predicate.name}, or a method that it calls, changes what it describes"
            raise UntraceableError(reason)
        return truth

    return explore(judge)


def _stand_ins(fields: Fields) -> dict[str, Any]:
    return {name: stand_in(expression) for name, expression in fields.items()}


def _fields(record: object, *, method: str) -> Fields:
    for field, value in vars(record).items():
        if not isinstance(value, Symbolic | int):
            _refuse(type(record), method, f"`{field}` must be a set, a table, a flag or a counter")
    return {field: expression_of(value) for field, value in vars(record).items()}


def _is_changed(record: object, fields: Fields) -> bool:
    return {field: expression_of(value) for field, value in vars(record).items()} != fields


def _check_sorts(shape: Shape, fields: Fields, *, method: str) -> None:
    for field in sorted(shape.sorts.keys() | fields.keys()):
        if field not in fields or field not in shape.sorts:
            _refuse(shape.record, method, f"`{field}` must be set in __init__, in every case")
        if (became := fields[field].sort) is not (began := shape.sorts[field]):
            _refuse(shape.record, method, f"`{field}` begins as a {began}, but becomes a {became}")


def _refuse(record: type, method: str, reason: str) -> NoReturn:
    code = getattr(record, method).__code__
    raise UntraceableError(reason, file=code.co_filename, line=code.co_firstlineno)
