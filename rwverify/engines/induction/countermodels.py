"""Replays Z3's counterexample to induction on the learner's source, and formats it as a witness."""

from typing import Any

from rwverify.engines.induction.concrete_runs import Assertion, describe_fields, record_trial
from rwverify.engines.induction.invariants import Failure
from rwverify.points import to_text
from rwverify.runtime.adapter import LearnerAdapter
from rwverify.verdicts import Witness
from rwverify.vocabulary.harness import RunningLearner, create_record
from rwverify.vocabulary.tracing import STEP, Shape


def describe_countermodel(assertion: Assertion, failure: Failure) -> Witness | None:
    if failure.example is None:
        return None
    n, encoding, model = failure.example

    def read_record(shape: Shape, role: str) -> Any:
        return create_record(shape.record, encoding.read_inputs(model, shape.inputs(role)))

    trace = encoding.trace
    target, state = read_record(encoding.targets.shape, "target"), read_record(trace.shape, "state")
    view = {"n": n, "target": describe_fields(target)}
    if failure.in_initial_state:
        state = trace.learner(n, *encoding.read_inputs(model, trace.parameters).values()).state
    if not failure.in_trial:
        return {**view, "state": describe_fields(state), "false": assertion.predicate.description}

    step = encoding.read_inputs(model, {name: STEP[name] for name in STEP if name != "prediction"})
    previous, last_label = step["previous"].mask, step["last_label"]
    learner = RunningLearner(n, state, previous, last_label)
    record = record_trial(LearnerAdapter(learner, n), step["x"].mask, step["label"])
    if (variables := assertion.find_violation(record, target, n)) is None:
        return None
    first_row = {"point": to_text(previous, n), "prediction": None, "label": int(last_label)}
    view["trial"] = [first_row, record.to_row(n)]
    return {**view, **record.describe_failure(assertion.predicate, variables)}
