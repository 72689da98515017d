"""Validation of traced decision trees against CPython, with one solver model for each path.

Random walks can miss a path, for example one behind a counter threshold. So no engine uses a tree
until the source has run on inputs that reach each of its paths, and has given the same result.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from typing import Any

from rwverify.vocabulary import expressions
from rwverify.vocabulary.allow_list import settings_of
from rwverify.vocabulary.expressions import Conditions, Sort, Tree, evaluate_fields
from rwverify.vocabulary.forking import UntraceableError
from rwverify.vocabulary.harness import Step, VocabularyLearner, create_record, run_trial
from rwverify.vocabulary.predicates import Predicate
from rwverify.vocabulary.tracing import STEP, Ending, Fields, Shape, Trace, trace, trace_predicate
from rwverify.vocabulary.values import create_full_set
lazy from rwverify.engines.induction.sort_encoding import SortEncoding, decode_bits
lazy from rwverify.engines.solver import ModelFinder, Status

type Inputs = Mapping[str, Any]

# The values of n at which a path's model is sought, in order. None asks whether any n has one.
_MODEL_SIZES = (3, None, 1, 2, 4, 5, 6, 8)


def build_validated_trace(learner: VocabularyLearner) -> Trace:
    """Return the validated trace of `learner`, or raise UntraceableError.

    The trace is cached until one of the learner's constants or functions is reassigned.
    """
    return _build_trace(settings_of(learner.definition), learner.definition, learner.learns)


def find_validated_trace(learner: object) -> Trace | None:
    """Return the validated trace of `learner`, or None if it has none."""
    with suppress(UntraceableError):
        return build_validated_trace(learner) if isinstance(learner, VocabularyLearner) else None
    return None


def build_predicate_tree(predicate: Predicate, *, state: Shape, target: Shape) -> Tree[bool | None]:
    """Return the validated tree of `predicate`, or raise UntraceableError."""
    tree = trace_predicate(predicate, state=state, target=target)
    shapes = {"state": state, "after": state, "target": target}
    sorts = _get_sorts(STEP, *(shape.inputs(role) for role, shape in shapes.items()))
    sorts |= {f"each.{name}": Sort.VARIABLE for name in predicate.quantified}

    def is_same_result(truth: bool | None, inputs: Inputs) -> bool:
        arguments = {role: _build_record(shape, role, inputs) for role, shape in shapes.items()}
        arguments |= {"step": Step(**_select_role("step", inputs)), **_select_role("each", inputs)}
        return predicate.evaluate_case(arguments | {"variables": inputs["variables"]}) is truth

    _validate_tree(predicate.name, tree, sorts, is_same_result)
    return tree


@cache
def _build_trace(settings: tuple[object, ...], definition: type, learns: str) -> Trace:
    traced = trace(VocabularyLearner(definition, learns))

    def is_same_initial_state(fields: Fields, inputs: Inputs) -> bool:
        state = definition(inputs["variables"], *_select_role("parameter", inputs).values())
        return _has_fields(state, evaluate_fields(fields, inputs))

    def is_same_trial(ending: Ending, inputs: Inputs) -> bool:
        state = _build_record(traced.shape, "state", inputs)
        step = Step(**_select_role("step", inputs))
        expected = vars(state) | evaluate_fields(ending.changes, inputs)
        arguments = step.previous, step.x, step.flipped, step.last_label
        prediction = run_trial(state, *arguments, label=step.label).value
        is_same_step = (prediction, step.label) == (ending.prediction, ending.label)
        return is_same_step and _has_fields(state, expected)

    name, trial_sorts = definition.__name__, _get_sorts(STEP, traced.shape.inputs("state"))
    _validate_tree(name, traced.set_up, _get_sorts(traced.parameters), is_same_initial_state)
    _validate_tree(name, traced.trial, trial_sorts, is_same_trial)
    return traced


def _validate_tree[Result](
    name: str,
    tree: Tree[Result],
    sorts: Mapping[str, Sort],
    is_same_result: Callable[[Result, Inputs], bool],
) -> None:
    """Raise UntraceableError unless each path is unreachable or agrees with the source."""
    pending = dict(expressions.iter_paths(tree))
    for n in _MODEL_SIZES:
        for conditions, inputs in _iter_path_inputs(list(pending), sorts, n) if pending else ():
            result = pending.pop(conditions)
            try:
                is_valid = inputs is None or (
                    expressions.find_leaf(tree, inputs) is result and is_same_result(result, inputs)
                )
            except Exception:  # The traced path raised nothing.
                is_valid = False
            if not is_valid:
                raise UntraceableError(f"the source of {name} and its trace disagree on {inputs}")
    if pending:
        raise UntraceableError(
            f"{len(pending)} paths of {name} cannot be validated: Z3 finds no input with "
            f"n <= {_MODEL_SIZES[-1]} that reaches them, and no proof that none does"
        )


def _iter_path_inputs(
    pending: list[Conditions], sorts: Mapping[str, Sort], n: int | None
) -> Iterator[tuple[Conditions, Inputs | None]]:
    """Yield each path that has a model of size `n`, with that model's inputs.

    If `n` is None, yield each path that has no model of any size, with None.
    """
    encoding = SortEncoding(n)
    symbols = encoding.declare_inputs(sorts)
    bits = {name: encoding.list_bits(sort, symbols[name]) for name, sort in sorts.items()}
    finder = ModelFinder(encoding.facts, [bit for group in bits.values() for bit in group])
    encode = cache(partial(encoding.encode_expression, inputs=symbols))
    for conditions in pending:
        status = finder.check_conditions([(encode(test), answer) for test, answer in conditions])
        if n is None and status is Status.UNSAT:
            yield conditions, None
        elif n is not None and status is Status.SAT:
            values = finder.iter_bit_values()
            inputs = {
                name: finder.read_integer(symbols[name])
                if sort is Sort.COUNTER
                else decode_bits(sort, [next(values) for _ in bits[name]], n)
                for name, sort in sorts.items()
            }
            yield conditions, inputs | {"variables": create_full_set(n)}


def _get_sorts(*groups: Fields) -> dict[str, Sort]:
    return {str(field.literal): field.sort for fields in groups for field in fields.values()}


def _select_role(role: str, inputs: Inputs) -> dict[str, Any]:
    prefix = f"{role}."
    return {k.removeprefix(prefix): value for k, value in inputs.items() if k.startswith(prefix)}


def _build_record(shape: Shape, role: str, inputs: Inputs) -> Any:
    return create_record(shape.record, _select_role(role, inputs))


def _has_fields(record: object, expected: Inputs) -> bool:
    """Compare types too, since `True == 1`."""
    actual = vars(record)
    return actual == expected and all(type(actual[k]) is type(expected[k]) for k in expected)
