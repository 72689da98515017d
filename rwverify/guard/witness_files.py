"""Serializes a failure test as versioned JSON. docs/guard.md describes the format."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields
from itertools import groupby, pairwise
from pathlib import Path
from random import Random
from typing import Any

from rwverify.concepts.dnf import Dnf
from rwverify.engines.scenarios import RandomSuffix, Scenario
from rwverify.errors import InputError
from rwverify.files import read_text
from rwverify.formats.formula import parse_formula
from rwverify.guard.failure_tests import TESTS_BY_KIND, ConvergenceTest, FailureTest, GoalTest
from rwverify.points import from_text, to_text
from rwverify.target_classes import get_target_class
from rwverify.target_classes.definition import TargetClass
from rwverify.verdicts import Witness

FORMAT = 1
MAX_FILE_LENGTH = 100_000_000
MAX_N, MAX_POINT_COUNT, MAX_RUN_COUNT, MAX_TRIAL_COUNT = 4_096, 10_000_000, 100_000, 100_000_000
# For each integer key of format 1: the field of the test that it holds, and its minimum.
_INTEGER_KEYS = {
    "quiet": ("min_streak", 1),
    "mistakes": ("mistake_limit", 1),
    "failures": ("failure_limit", 1),
    "length": ("trial_count", 1),
    "threshold": ("threshold", 0),
}


def serialize_test(test: FailureTest) -> dict[str, Any]:
    data = {"format": FORMAT, "kind": test.kind, "class": test.class_name}
    data |= _serialize_scenario(test.scenario) | {"runs": test.run_count}
    data |= {
        k: getattr(test, name) for k, (name, _) in _INTEGER_KEYS.items() if hasattr(test, name)
    }
    if isinstance(test, GoalTest):
        data["goal"] = test.goal
    if isinstance(test, ConvergenceTest) and test.cycle:
        data["cycle"] = _format_walk(test.cycle, test.scenario.n)
    if test.other_scenarios:
        others = list(map(_serialize_scenario, test.other_scenarios))
        data |= {"others": others, "interleaved": test.is_interleaved}
    return data


def read_witness(path: Path) -> FailureTest:
    text = read_text(path, limit=MAX_FILE_LENGTH)
    try:
        return parse_test(json.loads(text))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not JSON ({error}): save one with `check --witness`"
        ) from error


def parse_test(data: Witness) -> FailureTest:
    if not isinstance(data, Mapping) or "kind" not in data:
        raise InputError("this is not a witness: save one with `check --witness`")
    if data.get("format") != FORMAT:
        raise InputError(f"the format is {data.get('format')!r}, and only {FORMAT} can be read")
    if (test_type := TESTS_BY_KIND.get(kind := _get_field(data, "kind", str))) is None:
        raise InputError(f"the kind is {kind!r}: use one of {', '.join(TESTS_BY_KIND)}")
    target_class = get_target_class(_get_field(data, "class", str))
    scenario = _parse_scenario(data, target_class)
    if (scenario.suffix is None) != (kind in ("protocol", "shared-state")):
        raise InputError(
            f"a witness of kind {kind} {'has no' if scenario.suffix else 'needs a'} `tour`"
        )
    names = {field.name for field in fields(test_type)}
    values: dict[str, Any] = {
        name: _get_integer(data, key, minimum, MAX_TRIAL_COUNT)
        for key, (name, minimum) in _INTEGER_KEYS.items()
        if name in names
    }
    if "cycle" in names and "cycle" in data:
        values["cycle"] = _parse_walk(data, "cycle", scenario.n, after=scenario.prefix)
        _parse_walk(data, "cycle", scenario.n, after=values["cycle"])
    if test_type is GoalTest:
        values["goal"] = _get_field(data, "goal", str)
        if values["goal"] not in (goal.name for goal in target_class.goals):
            raise InputError(f"{target_class.name} has no goal {values['goal']!r}")
    if "others" in data:
        others = tuple(_parse_scenario(k, target_class) for k in _get_field(data, "others", list))
        if any(other.suffix for other in others):
            raise InputError("each of `others` must end with its `stem`: remove its `tour`")
        values["other_scenarios"] = others
        values["is_interleaved"] = _get_field(data, "interleaved", bool)
    run_count = _get_integer(data, "runs", 1, MAX_RUN_COUNT)
    return test_type(class_name=target_class.name, scenario=scenario, run_count=run_count, **values)


def _serialize_scenario(scenario: Scenario) -> dict[str, Any]:
    return {
        "n": scenario.n,
        **({"parameters": list(scenario.parameters)} if scenario.parameters else {}),
        "target": str(scenario.target),
        "stem": _format_walk(scenario.prefix, scenario.n),
        **({"tour": scenario.suffix.value} if scenario.suffix else {}),
        "seed": scenario.seed,
    }


def _format_walk(points: Sequence[int], n: int) -> str:
    counts = ((to_text(point, n), len(list(group))) for point, group in groupby(points))
    return " ".join(text if count == 1 else f"{text}*{count}" for text, count in counts)


def _parse_scenario(data: Any, target_class: TargetClass) -> Scenario:
    n = _get_integer(data, "n", 1, MAX_N)
    formula = parse_formula(_get_field(data, "target", str)).concept
    if not isinstance(formula, Dnf) or formula.n > n:
        raise InputError(f"the target must be a DNF over x1 to x{n}")
    parameters = _get_field(data, "parameters", list) if "parameters" in data else []
    expected = len(target_class.parameters(target_class.random_target(1, Random(0))))
    if len(parameters) != expected or not all(type(k) is int and 0 < k <= n for k in parameters):
        raise InputError(f"`parameters` must list {expected} integers from 1 to {n}")
    if data.get("tour") not in (None, *RandomSuffix):
        raise InputError(f"`tour` is {data['tour']!r}: use {' or '.join(RandomSuffix)}")
    suffix = RandomSuffix(data["tour"]) if data.get("tour") else None
    prefix, seed = _parse_walk(data, "stem", n), _get_integer(data, "seed", 0, 2**63)
    return Scenario(Dnf(n, formula.terms), tuple(parameters), prefix, suffix, seed)


def _parse_walk(data: Any, key: str, n: int, after: Sequence[int] = ()) -> tuple[int, ...]:
    points: list[int] = []
    for word in _get_field(data, key, str).split():
        if not (match := re.fullmatch(rf"([01]{{{n}}})(?:\*([0-9]{{1,8}}))?", word)):
            raise InputError(f"`{key}` holds {word[:50]!r}, which is not a point of {n} bits")
        if len(points) + (count := int(match[2] or 1)) > MAX_POINT_COUNT:
            raise InputError(f"`{key}` is longer than the limit of {MAX_POINT_COUNT:,} points")
        points += [from_text(match[1])] * count
    if any((a ^ b).bit_count() > 1 for a, b in pairwise([*after[-1:], *points])):
        raise InputError(f"`{key}` is not a walk: successive points must differ in at most one bit")
    return tuple(points)


def _get_integer(data: Any, key: str, minimum: int, maximum: int) -> int:
    value: int = _get_field(data, key, int)
    if not minimum <= value <= maximum:
        raise InputError(f"`{key}` is {value}: give a number from {minimum} to {maximum:,}")
    return value


def _get_field(data: Any, key: str, expected_type: type) -> Any:
    if not isinstance(data, Mapping) or type(data.get(key)) is not expected_type:
        raise InputError(f"`{key}` is missing, or is not of type {expected_type.__name__}")
    return data[key]
