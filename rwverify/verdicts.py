"""Verdicts, the outcomes of checks, and exit codes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum, StrEnum
from typing import Any

# JSON data. Reports show a list of mappings as a table.
type Witness = Mapping[str, Any]


class Verdict(StrEnum):
    PROVED = "proved"
    CONDITIONAL = "conditional"
    BOUNDED = "bounded"
    SAMPLED = "sampled"
    ASSUMED = "assumed"
    REFUTED = "refuted"
    UNKNOWN = "unknown"

    def weaken_by(self, dependency: Verdict) -> Verdict:
        """Return this verdict, weakened by a dependency whose verdict is `dependency`."""
        if self not in _STRONGEST_FIRST:
            return self
        if dependency is Verdict.ASSUMED:
            dependency = Verdict.CONDITIONAL
        if dependency not in _STRONGEST_FIRST:
            return Verdict.UNKNOWN
        return max(self, dependency, key=_STRONGEST_FIRST.index)


_STRONGEST_FIRST = (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.BOUNDED, Verdict.SAMPLED)


class ExitCode(IntEnum):
    HOLDS = 0
    FAULT = 1
    BAD_INPUT = 2
    UNDECIDED = 3

    @classmethod
    def select_worst(cls, codes: Iterable[ExitCode]) -> ExitCode:
        precedence = (cls.HOLDS, cls.UNDECIDED, cls.FAULT, cls.BAD_INPUT)
        return max(codes, key=precedence.index, default=cls.UNDECIDED)


class HasExitCode(ABC):
    """A result that is true only if its exit code is 0, so that `assert` fails on a failure."""

    @property
    @abstractmethod
    def exit_code(self) -> ExitCode: ...

    def __bool__(self) -> bool:
        return self.exit_code is ExitCode.HOLDS


@dataclass(frozen=True)
class Outcome(HasExitCode):
    """The result of one check. `scope` says what it covered or, if undecided, what stopped it."""

    verdict: Verdict
    scope: str
    steps: tuple[str, ...] = ()
    witness: Witness | None = None

    def __post_init__(self) -> None:
        if self.verdict is Verdict.REFUTED and not self.witness:
            raise ValueError("the verdict is refuted but `witness` is empty: give a witness")

    @property
    def exit_code(self) -> ExitCode:
        failures = {Verdict.REFUTED: ExitCode.FAULT, Verdict.UNKNOWN: ExitCode.UNDECIDED}
        return failures.get(self.verdict, ExitCode.HOLDS)


def all_of(outcomes: Iterable[Outcome]) -> Outcome:
    """Return the first refuted outcome, else the first unknown one, else their conjunction."""
    parts = []
    for part in outcomes:
        if part.verdict is Verdict.REFUTED:
            return part
        parts.append(part)
    if not parts:
        return Outcome(Verdict.UNKNOWN, "nothing was checked")
    verdict = Verdict.PROVED
    for part in parts:
        if part.verdict is Verdict.UNKNOWN:
            return part
        verdict = verdict.weaken_by(part.verdict)
    scopes = dict.fromkeys(part.scope for part in parts)
    steps = dict.fromkeys(step for part in parts for step in part.steps)
    return Outcome(verdict, "; ".join(scopes), tuple(steps))


def merge_test_outcome(outcome: Outcome, test: Outcome) -> Outcome:
    """Return `test` if it failed, else `outcome`. A passing test never strengthens a verdict."""
    if test.exit_code is not ExitCode.HOLDS:
        return test
    return replace(outcome, steps=(*outcome.steps, f"Also tested exactly: {test.scope}"))


def exhaust(findings: Iterable[Witness | None], *, scope: str) -> Outcome:
    """Check every case. Each item of `findings` is None, or a witness against the claim."""
    cases = 0
    for witness in findings:
        if witness is not None:
            return Outcome(Verdict.REFUTED, scope, witness=witness)
        cases += 1
    if not cases:
        return Outcome(Verdict.UNKNOWN, f"no case to check in: {scope}")
    return Outcome(Verdict.BOUNDED, f"{scope} ({cases:,} cases)")
