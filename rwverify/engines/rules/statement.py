"""Numeric statements, and the proof steps that a user can supply."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from rwverify.claims import Claim
from rwverify.errors import InputError

lazy from .semantics import Semantics, build_scope

type Number = int | Fraction | str
type Instance = Mapping[str, Number]
# A value for each symbol. A list is one period of a sequence, or equally likely outcomes.
type Values = Mapping[str, Number | Sequence[Number]]


@dataclass(frozen=True, eq=False)
class Statement:
    """Assertion that `conclusion` is defined and true wherever the conditions in `given` hold.

    Symbols are real, unless `integers`, `sequences` or `random` lists them, as in "n k". `where`
    defines abbreviations, each from the earlier ones. `gloss` is an informal description, which
    is displayed and not checked.
    """

    conclusion: str
    _: KW_ONLY
    given: str | Sequence[str] = ()
    where: Mapping[str, str] = field(default_factory=dict)
    integers: str | Sequence[str] = ()
    sequences: str | Sequence[str] = ()
    random: str | Sequence[str] = ()
    gloss: str = ""

    @cached_property
    def semantics(self) -> Semantics:
        given = [self.given] if isinstance(self.given, str) else self.given
        scope = build_scope(self.integers, self.sequences, self.random)
        return Semantics(self.conclusion, given, self.where, scope)

    def with_changes(self, conclusion: str | None = None, **changes: Any) -> Statement:
        """Return a copy with another `conclusion` or other fields, and without the old `gloss`."""
        return replace(replace(self, gloss=""), conclusion=conclusion or self.conclusion, **changes)

    def __str__(self) -> str:
        formula = self.semantics.format_text()
        return f"{self.gloss} Checked as: {formula}" if self.gloss else formula

    def to_mathml(self) -> str:
        return self.semantics.format_mathml()


@dataclass(frozen=True)
class UseStep:
    """Step that assumes `instances` of an earlier claim, or of a lemma that `steps` prove."""

    statement: Statement
    instances: tuple[Instance, ...]
    claim_id: str | None = None
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class InductionStep:
    variable: str
    start: Number


@dataclass(frozen=True)
class CasesStep:
    condition: str


# A string is an intermediate fact: it is proved under the conditions and then assumed.
type Step = str | UseStep | InductionStep | CasesStep


def use(claim: Claim, *instances: Instance, **instance: Number) -> UseStep:
    """Return a step that assumes `claim`, with the given terms substituted for its symbols."""
    if not isinstance(claim.statement, Statement):
        raise InputError(f"{claim.id} is not a numeric claim: name it in depends_on instead")
    return UseStep(claim.statement, _merge_instances(instances, instance), claim.id)


def lemma(
    statement: Statement, *instances: Instance, steps: Sequence[Step] = (), **instance: Number
) -> UseStep:
    """Return a step that proves `statement` by `steps`, then assumes it with terms substituted."""
    return UseStep(statement, _merge_instances(instances, instance), steps=tuple(steps))


def _merge_instances(positional: tuple[Instance, ...], keywords: Instance) -> tuple[Instance, ...]:
    return (*positional, keywords) if keywords or not positional else positional


def induction(variable: str, start: Number) -> InductionStep:
    """Return an induction step. Later steps apply to the case `variable` + 1."""
    return InductionStep(variable, start)


def cases(condition: str) -> CasesStep:
    """Return a case split. Later steps run twice: with `condition`, and with its negation."""
    return CasesStep(condition)


def iter_citations(steps: Sequence[Step]) -> Iterator[tuple[str, Statement]]:
    """Yield the id and statement of each claim that `steps` use, then of those in their lemmas."""
    uses = [step for step in steps if isinstance(step, UseStep)]
    yield from ((step.claim_id, step.statement) for step in uses if step.claim_id)
    yield from (citation for step in uses for citation in iter_citations(step.steps))
