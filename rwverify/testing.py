"""The guard in a user's own pytest suite."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import pytest

from rwverify.comparison.candidates import open_candidate, select_target_class
from rwverify.errors import InputError
from rwverify.guard import Report, check, replay
from rwverify.guard.api import parse_check_names
from rwverify.guard.checks import list_applicable_checks
from rwverify.runtime.learner_sources import LearnerArgument
from rwverify.terminal import render_text
from rwverify.verdicts import Witness

_CHECKS_WITH_SHARED_SEARCH = {"protocol", "convergence"}


def guard(learner: LearnerArgument, **options: Any) -> Callable[..., None]:
    """Return a test with one item for each check. `options` are those of `check`.

    A relative path is resolved beside the test file first, and then in the working directory.
    """
    __tracebackhide__ = True
    directory = _get_caller_directory()
    if "baseline" in options:
        options["baseline"] = _resolve_path(directory, options["baseline"])
    try:
        with open_candidate(learner := _resolve_path(directory, learner)) as source:
            target_class = select_target_class([source], options.get("class_name"))
        names = parse_check_names(
            options.pop("only", None) or list_applicable_checks(source, target_class)
        )
    except InputError as error:
        raise InputError(str(error)) from None  # The traceback adds nothing.

    @cache
    def run_checks(checks: tuple[str, ...], case: object) -> Report:
        return check(learner, only=checks, **options)  # In the test's own environment.

    @pytest.mark.parametrize("name", names)
    def test_check(name: str, request: pytest.FixtureRequest) -> None:
        shared = tuple(each for each in names if {each, name} <= _CHECKS_WITH_SHARED_SEARCH)
        # The user's own fixtures may configure the learner differently in each case.
        case = request.node.parent, *(request.node.callspec.indices | {"name": 0}).items()
        report = run_checks(shared or (name,), case)
        _assert_passed(replace(report, checks={name: report.checks[name]}))

    return test_check


def assert_passes(witness: Witness | str | PathLike[str], learner: LearnerArgument) -> None:
    """Fail the test, and show the trials, if `learner` fails the test in `witness`."""
    __tracebackhide__ = True
    directory = _get_caller_directory()
    _assert_passed(replay(_resolve_path(directory, witness), _resolve_path(directory, learner)))


def _assert_passed(report: Report) -> None:
    if not report:
        pytest.fail(render_text(*report.render_details()), pytrace=False)


def _get_caller_directory() -> Path:
    return Path(sys._getframe(2).f_globals.get("__file__", "")).parent


def _resolve_path(directory: Path, argument: Any) -> Any:
    """Make a file name absolute, since a test may change the working directory."""
    if not isinstance(argument, str):
        return Path(argument).absolute() if isinstance(argument, PathLike) else argument
    bases = (k for k in (directory, Path.cwd()) if (k / argument.partition(":")[0]).is_file())
    return next((str(base / argument) for base in bases), argument)
