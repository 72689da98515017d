"""Z3 encoding of a traced learner's initial states and transitions, on an arbitrary target."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import z3

from rwverify.engines.induction.sort_encoding import Environment, SortEncoding
from rwverify.engines.induction.validation import build_predicate_tree
from rwverify.target_classes.definition import TargetClass
from rwverify.vocabulary.allow_list import check_class
from rwverify.vocabulary.expressions import Conditions, Leaf, Tree, iter_paths
from rwverify.vocabulary.predicates import Predicate
from rwverify.vocabulary.tracing import STEP, Ending, Fields, Trace


@dataclass(frozen=True, eq=False)
class Path:
    """An execution path: its path condition, and the Z3 value of each input on it."""

    condition: z3.BoolRef
    inputs: Environment
    ending: Ending | None = None

    @property
    def is_mistake(self) -> z3.BoolRef:
        return self.inputs["step.prediction"] != self.inputs["step.label"]


class TransitionEncoding:
    def __init__(self, trace: Trace, targets: TargetClass, sorts: SortEncoding) -> None:
        check_class(targets.shape.record)
        self.trace, self.targets, self.sorts = trace, targets, sorts
        build_tree = partial(build_predicate_tree, state=trace.shape, target=targets.shape)
        self._get_tree = cache(build_tree)
        self._get_formula = cache(self._encode_predicate)
        state, target = trace.shape.inputs("state"), targets.shape.inputs("target")
        step = [STEP[name] for name in ("previous", "flipped", "last_label", "label")]
        free = [*state.values(), *target.values(), *trace.parameters.values(), *step]
        inputs = sorts.declare_inputs({str(e.literal): e.sort for e in free})

        self.pre_state = Path(z3.BoolVal(True), inputs)
        self.initial_paths = [
            Path(self._encode_conditions(conditions), inputs | self._encode_fields("state", fields))
            for conditions, fields in iter_paths(trace.set_up)
        ]
        self.trials = [self._encode_trial(*path) for path in iter_paths(trace.trial)]
        # The trials that change the state, each with its post-state bound to `state`.
        updates = (path for path in self.trials if path.ending and path.ending.changes)
        self.post_states = list(map(self._advance_path, updates))

    def encode_axioms(self, *, with_step: bool) -> list[z3.BoolRef]:
        """Return the axioms on the target and, if `with_step`, on the labels of a trial."""
        axioms = [p for p in self.targets.assumptions if with_step or not p.is_step_predicate]
        return [*self.sorts.facts, *(self.encode_holds(p, self.pre_state) for p in axioms)]

    def encode_holds(self, predicate: Predicate, path: Path) -> z3.BoolRef:
        return self._get_formula(predicate, path, (True, None))

    def encode_violations(self, predicate: Predicate, cases: Iterable[Path]) -> list[z3.BoolRef]:
        return [z3.And(p.condition, z3.Not(self.encode_holds(predicate, p))) for p in cases]

    def encode_applies(self, predicate: Predicate, path: Path) -> z3.BoolRef:
        """Encode that the assumptions of `predicate` hold for some choice of its variables."""
        return z3.Not(self._get_formula(predicate, path, (None,)))

    def select_paths(self, predicate: Predicate) -> list[Path]:
        """Return the paths to check `predicate` on: every trial, if it reads a trial's outcome."""
        tests = (test for branch, _ in iter_paths(self._get_tree(predicate)) for test, _ in branch)
        names = {name for e in tests for name in e.collect_inputs() if not name.startswith("each.")}
        return [self.pre_state] if names <= self.pre_state.inputs.keys() else self.trials

    def read_inputs(self, model: z3.ModelRef, fields: Fields) -> dict[str, Any]:
        """Return the concrete values of the inputs `fields` in `model`."""
        read, inputs = partial(self.sorts.read_value, model), self.pre_state.inputs
        return {name: read(e.sort, inputs[str(e.literal)]) for name, e in fields.items()}

    def _advance_path(self, trial: Path) -> Path:
        state = {f"state.{name}": trial.inputs[f"after.{name}"] for name in self.trace.shape.sorts}
        return Path(trial.condition, {**trial.inputs, **state}, trial.ending)

    def _encode_trial(self, conditions: Conditions, ending: Ending) -> Path:
        after = self._encode_fields("after", {**self.trace.shape.inputs("state"), **ending.changes})
        after["step.prediction"] = z3.BoolVal(ending.prediction)
        return Path(self._encode_conditions(conditions), {**self.pre_state.inputs, **after}, ending)

    def _encode_fields(self, role: str, fields: Fields) -> dict[str, Any]:
        encode = partial(self.sorts.encode_expression, inputs=self.pre_state.inputs)
        return {f"{role}.{name}": encode(value) for name, value in fields.items()}

    def _encode_conditions(self, conditions: Conditions) -> z3.BoolRef:
        encode = partial(self.sorts.encode_expression, inputs=self.pre_state.inputs)
        return z3.And([encode(e) if is_true else z3.Not(encode(e)) for e, is_true in conditions])

    def _encode_predicate(self, predicate: Predicate, path: Path, results: tuple[Any, ...]) -> Any:
        def encode_tree(tree: Tree[bool | None], inputs: Environment) -> z3.BoolRef:
            if isinstance(tree, Leaf):
                return z3.BoolVal(tree.result in results)
            test = self.sorts.encode_expression(tree.condition, inputs)
            return z3.If(test, *(encode_tree(t, inputs) for t in (tree.if_true, tree.if_false)))

        def encode_body(*variables: Any) -> z3.BoolRef:
            names = (f"each.{name}" for name in predicate.quantified)
            bindings = dict(zip(names, variables, strict=True))
            return encode_tree(self._get_tree(predicate), {**path.inputs, **bindings})

        return self.sorts.encode_for_all(encode_body, len(predicate.quantified))
