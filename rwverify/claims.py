"""A claim is one object: a pytest item, a row of the audit and a node of the proof graph."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from types import ModuleType
from typing import Protocol

from rwverify.declarations import list_named, list_unnamed, record_declaration
from rwverify.errors import InputError
from rwverify.verdicts import Outcome, Verdict, merge_test_outcome

type Check = Callable[[], Outcome]


class Formula(Protocol):
    """A formal statement. Its printed form is generated from the object that is checked."""

    def __str__(self) -> str: ...

    def to_mathml(self) -> str: ...


class Flaw(StrEnum):
    SLIP = "likely typo or conversion slip"
    SIDE_CONDITION = "missing side condition"
    INVALID_STEP = "invalid step whose conclusion survives"
    FALSE_STATEMENT = "false statement"


@dataclass(frozen=True)
class Finding:
    """The kind and severity of the flaw in a refuted claim."""

    flaw: Flaw
    explanation: str
    affects_main_result: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Claim:
    """A statement, the check that decides it, and the recorded verdict.

    `neighbour` is the negative control: the same method on a similar false statement. Unless that
    is refuted, the check cannot distinguish true from false, and the claim is `unknown`.
    """

    id: str
    source: str
    statement: str | Formula
    check: Check
    recorded: Verdict = Verdict.PROVED
    depends_on: tuple[str, ...] = ()
    neighbour: Check | None = None
    repairs: str | None = None
    finding: Finding | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z0-9]+([.-][a-z0-9]+)*", self.id):
            raise InputError(
                f"{self.id!r} is not a claim id: use lower-case words and digits joined by "
                "dots and hyphens, as in 'my-paper.lemma-1'"
            )
        if self.recorded is Verdict.UNKNOWN:
            raise InputError(f"{self.id} records 'unknown', which always fails: change `recorded`")
        record_declaration(self)


def claim(
    id: str,
    source: str,
    statement: str | Formula,
    *,
    recorded: Verdict = Verdict.PROVED,
    depends_on: Iterable[str] = (),
    neighbour: Check | None = None,
    repairs: str | None = None,
    finding: Finding | None = None,
) -> Callable[[Check], Claim]:
    """Declare the decorated function as the check of a claim."""
    return lambda check: Claim(
        id=id,
        source=source,
        statement=statement,
        check=check,
        recorded=Verdict(recorded),
        depends_on=tuple(depends_on),
        neighbour=neighbour,
        repairs=repairs,
        finding=finding,
    )


def attach_test(declared: Claim, test: Check) -> Claim:
    """Return a copy of `declared` that also fails if `test`, a check of small cases, fails."""
    return replace(declared, check=lambda: merge_test_outcome(declared.check(), test()))


def assumed(id: str, source: str, statement: str | Formula, *, citation: str) -> Claim:
    """Declare a theorem that is cited, not checked."""
    declare = claim(id, source, statement, recorded=Verdict.ASSUMED)
    return declare(lambda: Outcome(Verdict.ASSUMED, citation))


def list_claims(module: ModuleType) -> list[Claim]:
    return list_named(vars(module), Claim)


def check_claims_named(module: ModuleType) -> None:
    """Raise InputError if `module` makes or imports a claim that no top-level name binds.

    A claim may be replaced by one with the same id and statement, as `attach_test` does.
    """
    unnamed = list_unnamed(vars(module), Claim)
    named = {(claim.id, claim.statement) for claim in list_claims(module)}
    for claim in unnamed:
        if (claim.id, claim.statement) not in named:
            raise InputError(
                f"{module.__file__} makes or imports the claim {claim.id}, but no name at its top "
                "level holds it: give it a name of its own"
            )
