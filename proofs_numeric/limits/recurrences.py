"""Proofs about every solution of a system of recurrences, such as a walk's first-step equations.

A fact holds for all integers d, r and t in its range. Its other symbols are integer constants,
fixed throughout a proof. Z3 derives each fact from instances of earlier ones. The base case and
the step of an induction are both generated from the fact's own text.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from itertools import product
from typing import Any, NamedTuple

lazy import z3

from rwverify.claims import Claim, claim
from rwverify.engines.rules import Statement
from rwverify.engines.solver import prove
from rwverify.verdicts import Outcome, Verdict, Witness, all_of, exhaust, merge_test_outcome
lazy from rwverify.engines.rules.decision import decide_statement

from .evaluator import build_conjunction, collect_names, evaluate_text, require_integer

VARIABLES = ("d", "r", "t")

# A concrete model: a number for each constant, a function for each sequence and a range for each
# variable, all taken from an actual random process.
type Model = Mapping[str, Any]
type ModelFactory = Callable[[], Iterable[Model]]


class Instance(NamedTuple):
    fact: Fact | Citation
    terms: Mapping[str, str]

    def to_formula(self) -> z3.BoolRef:
        values = {name: evaluate_text(term, {}) for name, term in self.terms.items()}
        return self.fact.to_formula(values)


@dataclass(frozen=True)
class Induction:
    """Induction on `variable` from `start`. `substitutions` adds instances of the hypothesis."""

    variable: str
    start: str
    descending: bool = False
    substitutions: Sequence[Mapping[str, str]] = ()


@dataclass(frozen=True, eq=False)
class Fact:
    """A proposition. Without `derived_from` it is a premise, listed in the claim's statement."""

    conclusion: str
    given: str = ""
    _: KW_ONLY
    derived_from: Sequence[Instance] = ()
    induction: Induction | None = None

    def __call__(self, **terms: str) -> Instance:
        return Instance(self, terms)

    def __str__(self) -> str:
        return f"{self.conclusion} for {self.given}" if self.given else self.conclusion

    def to_formula(self, values: Mapping[str, Any]) -> z3.BoolRef:
        if constants := values.keys() - VARIABLES:
            raise ValueError(f"cannot substitute {min(constants)} in {self}: use only {VARIABLES}")
        values = {name: require_integer(term) for name, term in values.items()}
        return z3.Implies(self._is_in_range(values), evaluate_text(self.conclusion, values))

    def _is_in_range(self, values: Mapping[str, Any]) -> Any:
        return evaluate_text(self.given, values) if self.given else True

    def find_witness(self, model: Model) -> Witness | None:
        names = collect_names(self.conclusion, self.given or "0")
        variables = [name for name in VARIABLES if name in names]
        constants = {name: value for name, value in model.items() if isinstance(value, int)}
        for values in product(*(model[name] for name in variables)):
            assignment = constants | dict(zip(variables, values, strict=True))
            environment = {**model, **assignment}
            if self._is_in_range(environment) and not evaluate_text(self.conclusion, environment):
                return {**assignment, "false": self.conclusion}
        return None


@dataclass(frozen=True, eq=False)
class Citation:
    """A claim, or an inline statement, that the proof rules prove. Any symbol is substitutable."""

    source: Claim | Statement

    def __call__(self, **terms: str) -> Instance:
        return Instance(self, terms)

    def to_formula(self, values: Mapping[str, Any]) -> z3.BoolRef:
        cited = self.source.statement if isinstance(self.source, Claim) else self.source
        assert isinstance(cited, Statement) and isinstance(cited.integers, str)
        given = [cited.given] if isinstance(cited.given, str) else cited.given
        integers = {x: require_integer(evaluate_text(x, values)) for x in cited.integers.split()}
        values = {**values, **integers}
        # Any other name, such as e or log, may have different semantics in the proof rules.
        names = collect_names(cited.conclusion, *given, *cited.where.values())
        if unbound := names - {*values, *cited.where, "Sum", "binomial", "j"}:
            raise ValueError(f"{min(unbound)} is unbound in {cited.conclusion}: substitute a term")
        for name, term in cited.where.items():
            values[name] = evaluate_text(term, values)
        conditions = [evaluate_text(condition, values) for condition in given]
        return z3.Implies(build_conjunction(conditions), evaluate_text(cited.conclusion, values))


def _list_derivation(fact: Fact | Citation) -> list[Fact | Citation]:
    """Return `fact` and its transitive dependencies, in topological order."""
    instances = fact.derived_from if isinstance(fact, Fact) else ()
    dependencies = (step for instance in instances for step in _list_derivation(instance.fact))
    return list(dict.fromkeys([*dependencies, fact]))


def _iter_cases(fact: Fact) -> Iterator[tuple[str, list[z3.BoolRef]]]:
    """Yield the label of each proof case of `fact`, and its assumptions besides `derived_from`."""
    if (induction := fact.induction) is None:
        yield "from earlier facts,", []
        return
    x, start = induction.variable, induction.start
    if collect_names(start) & set(VARIABLES):
        raise ValueError(f"the induction's start, {start}, contains a variable: use constants only")
    relation, previous = ("<", f"{x} + 1") if induction.descending else (">", f"{x} - 1")
    substitutions = ({}, *induction.substitutions)
    hypotheses = [fact(**{**terms, x: previous}).to_formula() for terms in substitutions]
    is_step = evaluate_text(f"{x} {relation} {start}", {})
    yield f"the base, {x} = {start}, of", [z3.Not(is_step)]
    yield f"the step from {previous} to {x} of", [is_step, *hypotheses]


@cache
def _prove_fact(fact: Fact | Citation, models: ModelFactory) -> list[Outcome]:
    """Prove each case of `fact`. Skip a premise, and a claim, which the audit checks separately."""
    if isinstance(fact, Citation):
        return [] if isinstance(fact.source, Claim) else [decide_statement(fact.source)]
    if not fact.derived_from:
        return []
    dependencies = [instance.to_formula() for instance in fact.derived_from]
    return [
        prove(
            z3.Implies(z3.And(*dependencies, *assumptions), fact.to_formula({})),
            name=f"{case} {fact}",
            scope=str(fact),
            replay=lambda _: next(filter(None, map(fact.find_witness, models())), None),
        )
        for case, assumptions in _iter_cases(fact)
    ]


def declare_recurrence(
    id: str,
    source: str,
    description: str,
    fact: Fact,
    *,
    control: str,
    models: ModelFactory,
    depends_on: Sequence[str] = (),
    recorded: Verdict = Verdict.PROVED,
) -> Claim:
    """Declare that `fact` follows from its premises, which must hold in each of `models`.

    `control` is the negative control: a false conclusion under the same premises.
    """
    derivation = _list_derivation(fact)
    facts = [step for step in derivation if isinstance(step, Fact)]
    premises = [step for step in facts if not step.derived_from]
    sources = (step.source for step in derivation if isinstance(step, Citation))

    @claim(
        id,
        source,
        f"{description} Checked as: {fact}, given {'; '.join(map(str, premises))}",
        recorded=recorded,
        depends_on=[*(cited.id for cited in sources if isinstance(cited, Claim)), *depends_on],
        neighbour=lambda: all_of(_prove_fact(replace(fact, conclusion=control), models)),
    )
    def check_derivation() -> Outcome:
        proof = all_of(outcome for step in derivation for outcome in _prove_fact(step, models))
        if proof.verdict is not Verdict.PROVED:
            return proof
        witnesses = (step.find_witness(model) for model in models() for step in facts)
        test = exhaust(witnesses, scope="each premise and each step, on concrete models")
        return merge_test_outcome(replace(proof, scope="every solution, at every size"), test)

    return check_derivation
