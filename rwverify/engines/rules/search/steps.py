"""Execution of user-supplied proof steps. The search proves the subgoals between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy as sp

from rwverify.errors import InputError

from ..kernel import rules, terms
from ..kernel.goals import Goal, Reduction
from ..printer import format_text
from ..semantics import Semantics
from ..statement import CasesStep, InductionStep, Step, UseStep
from .prover import Derivation, Prover, combine_proofs


class StepError(Exception):
    """A step does not apply, or the search failed on the subgoal that the message names."""


@dataclass(frozen=True)
class StepRunner:
    semantics: Semantics
    prover: Prover
    depths: Sequence[int]

    def prove_statement(self, steps: Sequence[Step]) -> Derivation:
        """Prove that the conclusion is defined and true, or raise `StepError`."""
        try:
            return self._run_steps(self.semantics.goal, steps, is_defined=False)
        except terms.RuleError as error:
            raise StepError(f"a step does not apply: {error}") from None

    def _run_steps(self, goal: Goal, steps: Sequence[Step], *, is_defined: bool) -> Derivation:
        """Run `steps` on `goal`, which includes the domain condition unless `is_defined`."""
        step, remaining, note = steps[0] if steps else None, steps[1:], ""
        if not is_defined and (step is None or isinstance(step, InductionStep)):
            return self._prove_domain_first(goal, steps)
        match step:
            case None:
                return self._prove_goal(goal)
            case str():
                reduction = rules.apply_cut(goal, self.semantics.parse_formula(step))
                parts = [self._prove_goal(reduction.subgoals[0])]
            case UseStep():
                reduction, parts = self._apply_use_step(goal, step)
            case CasesStep(condition):
                reduction = rules.split_cases(goal, self.semantics.parse_formula(condition))
                parts = [self._run_steps(reduction.subgoals[0], remaining, is_defined=is_defined)]
                note = f"Either {condition} or not"
            case InductionStep(variable, start):
                n = self.semantics.get_symbol(variable)
                reduction = rules.apply_induction(goal, n, self.semantics.parse_term(start))
                in_range, base_case = map(self._prove_goal, reduction.subgoals[:2])
                parts = [Derivation(in_range.proof), base_case]
                note = f"By induction on {variable} from {start}"
            case _:
                raise InputError(f"{step!r} is not a step: give a formula, use, lemma or induction")
        last = self._run_steps(reduction.subgoals[-1], remaining, is_defined=is_defined)
        return combine_proofs(reduction, [*parts, last], note)

    def _prove_domain_first(self, goal: Goal, steps: Sequence[Step]) -> Derivation:
        if (domain := self.semantics.domain) == terms.TRUE:
            return self._run_steps(goal, steps, is_defined=True)
        outer = rules.apply_cut(goal, domain)
        inner = rules.apply_cut(outer.subgoals[1], self.semantics.conclusion)
        note = f"Defined, as {format_text(domain)}"
        defined = Derivation(self._prove_goal(outer.subgoals[0]).proof, (note,))
        # A fact about all indices up to k would become a premise of an induction hypothesis on k.
        quantified = {fact for fact in terms.get_conjuncts(domain) if type(fact) is terms.ForAll}
        pruned = rules.drop_hypotheses(inner.subgoals[0], quantified)
        main = combine_proofs(pruned, [self._run_steps(pruned.subgoals[0], steps, is_defined=True)])
        conjunction = combine_proofs(rules.apply_assumption(inner.subgoals[1]), [])
        return combine_proofs(outer, [defined, combine_proofs(inner, [main, conjunction])])

    def _apply_use_step(self, goal: Goal, step: UseStep) -> tuple[Reduction, list[Derivation]]:
        lemma, parse_term = step.statement.semantics, self.semantics.parse_term
        # A real symbol that an instance omits is bound to the same name in this statement.
        reals = (x for x in lemma.symbols if type(x) is sp.Symbol and not terms.is_integer(x))
        defaults = {x: parse_term(x.name) for x in reals if self.semantics.is_scalar(x.name)}
        instances = [
            defaults | {lemma.get_symbol(name): parse_term(text) for name, text in instance.items()}
            for instance in step.instances
        ]
        bindings = (", ".join(f"{k} = {v}" for k, v in each.items()) for each in step.instances)
        suffix = f", at {text}" if (text := "; ".join(bindings)) else ""
        if step.claim_id:
            note = f"By the claim {step.claim_id}{suffix}"
            result = combine_proofs(rules.cite_claim(lemma.goal), [], note)
        else:
            inner = StepRunner(lemma, self.prover, self.depths).prove_statement(step.steps)
            lines = (f"Lemma: {step.statement}{suffix}", *(f"· {line}" for line in inner.lines))
            result = Derivation(inner.proof, lines)
        return rules.use_lemma(goal, lemma.goal, *instances), [result]

    def _prove_goal(self, goal: Goal) -> Derivation:
        if result := self.prover.prove_goal(goal, self.depths):
            return result
        if not self.prover.get_context(goal).is_plausible:
            raise StepError(f"this step is false for some values: {format_text(goal.conclusion)}")
        raise StepError(f"no rule proves {format_text(goal.conclusion)}")
