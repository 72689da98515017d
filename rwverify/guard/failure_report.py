"""Describes a failure as a table of trials, with the source lines that decided each."""

import inspect
import linecache
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any

from rwverify.engines.scenario_runner import Failure, ProtocolError, run_isolated
from rwverify.engines.scenarios import Scenario
from rwverify.guard.failure_tests import FailureTest, SharedStateTest
from rwverify.guard.witness_files import serialize_test
from rwverify.points import format_variable, iter_set_bits, to_text
from rwverify.runtime.discovery import LearnerFactory, get_definition
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.verdicts import Outcome, Verdict, Witness
from rwverify.vocabulary import Teacher

_SHOWN_CYCLE_COUNT, _HEAD_TRIAL_COUNT, _TAIL_TRIAL_COUNT = 2, 4, 10
_MAX_POINT_WIDTH = 40


def build_refutation(
    test: FailureTest, failure: Failure, source: LearnerSource, *, proof: str | None = None
) -> Outcome:
    fault = f"does not converge: {proof}" if proof and not failure.violation else failure.message
    if test.other_scenarios and not isinstance(test, SharedStateTest):
        fault += f", given another instance {'alongside' if test.is_interleaved else 'before it'}"
    try:
        explanation = run_isolated(source, partial(_explain_failure, test, failure, True))
    except ProtocolError:
        explanation = run_isolated(source, partial(_explain_failure, test, failure, False))
    scope = f"{fault} (target {failure.scenario.target}, n = {failure.scenario.n})"
    witness = {**serialize_test(test), "fault": fault, **explanation}
    return Outcome(Verdict.REFUTED, scope, witness=witness)


def _explain_failure(
    test: FailureTest, failure: Failure, runs_trials: bool, factory: LearnerFactory
) -> Witness:
    """Return the `trials` to show, and the text of the source `lines` that they name."""
    scenario, parts = _select_trials(test, failure)
    points = dict(enumerate(islice(scenario.iter_points(), max(parts, default=0)), 1))
    file, rows = _find_source_file(factory), dict[int, dict[str, Any]]()
    for trial, part in parts.items():
        point, label = _format_point(points[trial], scenario.n), int(scenario.target(points[trial]))
        rows[trial] = {"trial": trial, "part": part, "point": point, "prediction": None}
        rows[trial] |= {"label": label, "line": None, "update": None}
    traced = {k: row for k, row in rows.items() if not (failure.violation and k in failure.trials)}
    with suppress(ProtocolError):
        _trace_trials(test.run_trials(factory, scenario) if runs_trials else iter(()), file, traced)
    line = next((frame.line for frame in failure.stack if frame.file == file), None)
    if line and rows:
        rows[max(rows)]["line"] = line
    numbers = {line, *(row[column] for row in rows.values() for column in ("line", "update"))}
    lines = {str(k): linecache.getline(file, k).strip() for k in sorted(filter(None, numbers))}
    return {"trials": list(rows.values()), "file": Path(file).name, "lines": lines}


def _select_trials(test: FailureTest, failure: Failure) -> tuple[Scenario, dict[int, str]]:
    """Return the scenario to show, and the witness's `part` for each trial to show."""
    scenario, cycle = failure.scenario, () if failure.violation else getattr(test, "cycle", ())
    length = len(scenario.prefix) if scenario.suffix else max(failure.trials, default=0)
    trials = range(1, length + 1)
    shown = *trials[:_HEAD_TRIAL_COUNT], *trials[-_TAIL_TRIAL_COUNT:]
    parts = dict.fromkeys(shown, "stem" if scenario.suffix else "walk")
    if cycles := cycle * _SHOWN_CYCLE_COUNT:
        parts |= {length + k + 1: f"cycle {k // len(cycle) + 1}" for k in range(len(cycles))}
        return replace(scenario, prefix=scenario.prefix + cycles, suffix=None), parts
    later = {k for trial in failure.trials for k in (trial - 1, trial) if k > length}
    return scenario, parts | dict.fromkeys(sorted(later), "tour")


def _format_point(point: int, n: int) -> str:
    if n <= _MAX_POINT_WIDTH or point.bit_count() > 6:
        return to_text(point, n)
    return "{" + " ".join(map(format_variable, iter_set_bits(point))) + "}"


def _find_source_file(factory: LearnerFactory) -> str:
    """Return the file of the method that predicts."""
    definition = get_definition(factory)
    method = getattr(definition, "predict", getattr(definition, "trial", definition))
    code = getattr(inspect.unwrap(method), "__code__", None)
    return code.co_filename if code else ""


def _trace_trials(trials: Iterator[bool], file: str, rows: dict[int, dict[str, Any]]) -> None:
    """Run `trials`, and fill in the prediction and the source lines of each of `rows`."""
    for trial in range(1, max(rows, default=0) + 1):
        tracer = _LineTracer(file)
        sys.settrace(tracer.trace_call if trial in rows else None)
        try:
            is_mistake = next(trials, None)
        finally:
            sys.settrace(None)
        if trial in rows and is_mistake is not None:
            line, update = tracer.find_lines()
            rows[trial] |= {"prediction": rows[trial]["label"] ^ is_mistake, "line": line}
            rows[trial]["update"] = update if is_mistake else None


class _CallTrace:
    """The lines that one call ran, and the calls that it made from each."""

    def __init__(self, file: str) -> None:
        self.file, self.lines = file, list[int]()
        self.calls: dict[int, _CallTrace] = {}
        self.prediction_line: int | None = None

    def trace_event(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            self.lines.append(frame.f_lineno)
        return self.trace_event

    def find_return_line(self) -> int | None:
        """Return its last line or, if that only passes on a call's value, that call's last line."""
        last = self.lines[-1] if self.lines else None
        inner = self.calls.get(last or 0)
        return (inner and inner.find_return_line()) or last

    def find_innermost_line(self, after: int | None = None) -> int | None:
        """Return the most indented statement that ran after the line `after`."""
        texts = {line: linecache.getline(self.file, line) for line in self.lines}
        indents = {line: len(text) - len(text.lstrip()) for line, text in texts.items()}
        lines = self.lines[self.lines.index(after) + 1 :] if after in self.lines else self.lines
        nested = [line for line in lines if indents[line] > min(indents.values())]
        actions = [k for k in nested if not texts[k].partition("#")[0].rstrip().endswith(":")]
        return max(reversed(actions), key=indents.__getitem__, default=None)


class _LineTracer:
    def __init__(self, file: str) -> None:
        self._file = file
        self._calls: dict[FrameType | None, _CallTrace] = {}
        self._outermost: dict[str, _CallTrace] = {}

    def trace_call(self, frame: FrameType, *_: Any) -> Any:
        code, caller = frame.f_code, frame.f_back
        if code is Teacher.mistake.__code__ and caller and "trial" in self._outermost:
            self._outermost["trial"].prediction_line = caller.f_lineno
        if code.co_filename != self._file or code.co_name.startswith("<"):
            return None
        call = self._calls[frame] = _CallTrace(self._file)
        if caller and caller in self._calls:
            self._calls[caller].calls[caller.f_lineno] = call
        else:
            self._outermost[code.co_name] = call
        return call.trace_event

    def find_lines(self) -> tuple[int | None, int | None]:
        """Return the line of the prediction, and that of the update."""
        predict, update, trial = map(self._outermost.get, ("predict", "update", "trial"))
        if trial:
            return trial.prediction_line, trial.find_innermost_line(after=trial.prediction_line)
        line = predict.find_return_line() if predict else None
        return line, update.find_innermost_line() if update else None
