"""Statements about a learner, written in the same vocabulary and without a solver."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from types import FunctionType
from typing import Any, cast

from rwverify.declarations import record_declaration
from rwverify.errors import InputError
from rwverify.points import format_variable
from rwverify.vocabulary.forking import located

LOCAL_LEMMAS = "__local_lemmas__"  # A global: the lemmas declared inside functions, by name.
ROLES = ("state", "after", "target", "step", "variables")


class NotApplicableError(Exception):
    """An assumption is false, so the predicate does not apply to this case."""


def assume(condition: object) -> None:
    """Restrict a predicate to the cases in which `condition` is true."""
    if not condition:
        raise NotApplicableError


@dataclass(frozen=True)
class Predicate:
    """A function that must be true. Its parameters are bound by name.

    `state` is the learner, `target` the target and `variables` the set of all variables. A
    predicate about one trial also takes `step`, or `after` for the learner after it. Any other
    parameter ranges over all variables.
    """

    function: FunctionType

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        first_paragraph = (inspect.getdoc(self.function) or self.name).partition("\n\n")[0]
        return " ".join(first_paragraph.split())

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        code = self.function.__code__
        return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]

    @cached_property
    def quantified(self) -> tuple[str, ...]:
        return tuple(name for name in self.parameters if name not in ROLES)

    @property
    def is_step_predicate(self) -> bool:
        return "step" in self.parameters or "after" in self.parameters

    def evaluate_case(self, arguments: Mapping[str, Any]) -> bool | None:
        """Evaluate the predicate on `arguments`. Return None if an assumption is false."""
        try:
            return bool(self.function(**{name: arguments[name] for name in self.parameters}))
        except NotApplicableError:
            return None

    def find_violation(self, roles: Mapping[str, Any]) -> dict[str, str] | None:
        """Return quantified variables that falsify the predicate on concrete `roles`, or None."""
        for choice in product(roles["variables"], repeat=len(self.quantified)):
            chosen = dict(zip(self.quantified, choice, strict=True))
            try:
                truth = self.evaluate_case({**roles, **chosen})
            except Exception as error:
                raise InputError(
                    f"{self.name} cannot be evaluated ({located(error)}): check that it fits the "
                    "learner's fields and what `hypothesis` returns"
                ) from error
            if truth is False:
                return {name: format_variable(i) for name, i in chosen.items()}
        return None


def invariant(function: Callable[..., object]) -> Predicate:
    """Declare a statement that is true of every reachable state, or of every trial."""
    predicate = Predicate(cast(FunctionType, function))
    record_declaration(predicate)
    if "<locals>" in (name := function.__qualname__):  # No global will hold it.
        predicate.function.__globals__.setdefault(LOCAL_LEMMAS, {})[name] = predicate
    return predicate
