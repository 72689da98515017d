"""Finds the learner that a module defines. If that is ambiguous, the user must name it."""

import inspect
from collections.abc import Callable
from functools import partial
from types import FunctionType, ModuleType
from typing import Any

from rwverify.declarations import list_named, list_unnamed
from rwverify.errors import InputError
from rwverify.online import Learner
from rwverify.user_files import is_user_namespace
from rwverify.vocabulary.harness import VocabularyLearner
from rwverify.vocabulary.predicates import Predicate

# Called with n, and then with the parameters that the target class gives a learner.
type LearnerFactory = Callable[..., Learner]

_METHODS = {"predict": "predict(self, x)", "update": "update(self, x, label)"}


def get_definition(factory: object) -> Any:
    """Return the class that the user wrote."""
    return factory.definition if isinstance(factory, VocabularyLearner) else factory


def find_vocabulary_part(factory: object) -> VocabularyLearner | None:
    """Return `factory` if it is a vocabulary learner, or else one nested in its class."""
    parts = [factory, *getattr(factory, "__dict__", {}).values()]
    return next((part for part in parts if isinstance(part, VocabularyLearner)), None)


def find_learner(module: ModuleType, label: str, attribute: str) -> tuple[str, bool]:
    """Return the learner's attribute, and whether it was chosen among several classes.

    `attribute` may be empty. `label` names the module in messages.
    """
    name = attribute or _find_only_learner(module, label)
    if not hasattr(module, name):
        found = ", ".join(_list_candidates(module)) or "no learner"
        raise InputError(f"{label} has no {name}: it defines {found}")
    check_factory(getattr(module, name), f"{name} in {label}")
    _check_lemmas(module, label)
    similar = (
        key for key, each in _list_classes(module).items() if {*_METHODS, "trial"} & {*dir(each)}
    )
    own = [key for key in similar if _is_defined_in(vars(module)[key], module)]
    return name, not attribute and own != [name]


def check_factory(factory: object, name: str) -> None:
    if not callable(factory):
        raise InputError(f"{name} is not a class: give the learner's class, not an instance")
    for method, signature in _METHODS.items():
        if isinstance(factory, type) and not callable(getattr(factory, method, None)):
            raise InputError(f"{name} has no method `{method}`: add {signature}")


def _find_only_learner(module: ModuleType, label: str) -> str:
    found = _list_candidates(module)
    own = {name: each for name, each in vars(module).items() if _is_defined_in(each, module)}
    bases = {base for each in _list_classes(module).values() for base in each.__mro__[1:]}
    for name, each in own.items():
        is_unused = isinstance(each, type) and each not in bases and name not in found
        is_declared = any(get_definition(vars(module)[other]) is each for other in found)
        if is_unused and not is_declared and hasattr(each, "trial"):
            raise InputError(f"{name} in {label} is not a learner: put @learner(...) above it")
    if not own.keys() & found:
        found += [name for name in own if found and name[0] != "_"]
    if not found:
        raise InputError(
            f"{label} defines no learner: write a class with {' and '.join(_METHODS.values())}"
        )
    name, *others = found
    if others:
        raise InputError(f"{label} defines {', '.join(found)}: choose one, as in {label}:{name}")
    return name


def _list_candidates(module: ModuleType) -> list[str]:
    """Return the best-ranked classes: own before imported ones, and public before private."""
    values, classes = vars(module), _list_classes(module)

    def rank_class(name: str) -> tuple[bool, ...]:
        definition, is_own = classes[name], _is_defined_in(values[name], module)
        is_vocabulary = isinstance(values[name], VocabularyLearner)
        predicts, updates = (is_vocabulary or hasattr(definition, each) for each in _METHODS)
        is_base = any(definition in other.__mro__[1:] for other in classes.values())
        is_written_here = is_own and not is_base and not isinstance(values[name], partial)
        if not ((predicts and updates) or (is_written_here and (predicts or updates))):
            return ()
        return is_own, predicts or _has_label_parameter(definition), not name.startswith("_")

    best = max(map(rank_class, classes), default=())
    names = (name for name in classes if best and rank_class(name) == best)
    return list({id(get_definition(values[name])): name for name in names}.values())


def _check_lemmas(module: ModuleType, label: str) -> None:
    """Raise InputError if `module` declares a lemma that none of its learners would prove."""
    values = vars(module).values()
    nested = (each for one in values if isinstance(one, type) for each in vars(one).values())
    learners = [each for each in (*values, *nested) if isinstance(each, VocabularyLearner)]
    proved = [lemma for each in learners for lemma in each.lemmas]
    lemmas = list_named(vars(module), Predicate) + list_unnamed(vars(module), Predicate)
    for imported in filter(is_user_namespace, map(vars, list_named(vars(module), ModuleType))):
        lemmas += [] if list_named(imported, VocabularyLearner) else list_named(imported, Predicate)
    for lemma in lemmas:
        if learners and lemma not in proved and "rwverify." not in lemma.function.__module__:
            raise InputError(
                f"{label} declares the lemma {lemma.name}, which would go unproved: move it to "
                f"the file of the methods of {learners[0].name}"
            )


def _list_classes(module: ModuleType) -> dict[str, type]:
    unwrapped = {k: v.func if isinstance(v, partial) else v for k, v in vars(module).items()}
    return {
        name: definition
        for name, value in unwrapped.items()
        if isinstance(definition := get_definition(value), type)
        and not (getattr(definition, "_is_protocol", False) or inspect.isabstract(definition))
    }


def _is_defined_in(value: object, module: ModuleType) -> bool:
    """A class that a function creates, as a decorator may, counts for any module that holds it."""
    if isinstance(definition := get_definition(value), type | FunctionType):
        return definition.__module__ == module.__name__ or "<locals>" in definition.__qualname__
    return isinstance(value, partial)


def _has_label_parameter(definition: Any) -> bool:
    """Whether its `update` is a learner's, and not that of a counter or a table."""
    code = getattr(definition.update, "__code__", None)
    return bool(code and code.co_argcount == 3 and {"x", "label"} & {*code.co_varnames[1:3]})
