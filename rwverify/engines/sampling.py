"""Property tests as checks: Hypothesis searches for a witness and shrinks it."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from unittest.mock import patch

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.internal.conjecture.providers import HypothesisProvider
from hypothesis.strategies import SearchStrategy

from rwverify.cache import get_cache_directory
from rwverify.errors import InputError
from rwverify.verdicts import Outcome, Verdict, Witness


def get_sampling_seed() -> int:
    """Return the seed of every sampled claim. Workers inherit it through the environment."""
    return _read_setting("RWVERIFY_SEED", minimum=0)


def get_sampling_depth() -> int:
    """Return the multiplier on the number of cases in every sampled claim."""
    return _read_setting("RWVERIFY_DEPTH", minimum=1)


def _read_setting(name: str, *, minimum: int) -> int:
    text = os.environ.get(name, "").strip() or str(minimum)
    if not text.isdecimal() or int(text) < minimum:
        raise InputError(f"{name} is {text!r}: set it to an integer, at least {minimum}")
    return int(text)


@contextmanager
def isolate_hypothesis() -> Iterator[None]:
    """Make Hypothesis depend on its seed alone, and write nothing to the working directory.

    By default it draws constants from the source of every imported local module. It has no setting
    for that, so the provider's hook is replaced.
    """
    previous = storage_directory(intent_to_write=False).home_directory
    set_hypothesis_home_dir(get_cache_directory() / "hypothesis")
    try:
        with patch.object(HypothesisProvider, "_maybe_draw_constant", lambda *_, **__: None):
            yield
    finally:
        set_hypothesis_home_dir(previous)


class _WitnessFoundError(Exception):
    """Raised in a Hypothesis test, with the witness as its argument."""


def sample[Case](
    cases: SearchStrategy[Case],
    find_fault: Callable[[Case], Witness | None],
    *,
    count: int,
    scope: str,
) -> Outcome:
    """Run `find_fault` on `count` random `cases`. It returns a counterexample, or None."""
    passed = 0

    @seed(get_sampling_seed())
    @settings(
        max_examples=count * get_sampling_depth(),
        deadline=None,
        database=None,
        derandomize=False,
        phases=[Phase.generate, Phase.shrink],
        report_multiple_bugs=False,
        suppress_health_check=[check for check in HealthCheck if check.name != "filter_too_much"],
        verbosity=Verbosity.quiet,
    )
    @given(cases)
    def test_case(case: Case) -> None:
        nonlocal passed
        if (witness := find_fault(case)) is not None:
            raise _WitnessFoundError(witness)
        passed += 1

    try:
        with isolate_hypothesis():
            test_case()
    except _WitnessFoundError as found:
        return Outcome(Verdict.REFUTED, scope, witness=found.args[0])
    return Outcome(Verdict.SAMPLED, f"{scope} ({passed:,} cases, seed {get_sampling_seed()})")
