"""Runs a claim object that pytest has collected, in a worker process."""

from functools import partial

import pytest

from rwverify.auditing.results import run_claim
from rwverify.auditing.user_claims import CLAIM_TIMEOUT_SECONDS, to_unknown_outcome
from rwverify.claims import Claim
from rwverify.runtime.client import run_in_worker
from rwverify.runtime.live_objects import pickle_by_value, unpickle_by_value
from rwverify.runtime.protocol import WorkerError, WorkerOptions
from rwverify.verdicts import Outcome


def run_live_claim(claim: Claim, key: str) -> Outcome:
    """Run a copy of `claim` in the worker `key`, or `claim` itself here if it cannot be copied.

    Importing its module again would lose what conftest files have configured.
    """
    options = WorkerOptions(timeout=CLAIM_TIMEOUT_SECONDS, key=key, shows_output=True)
    try:
        pickled = pickle_by_value((claim.check, claim.neighbour))
    except Exception:
        pickled = b""
    try:
        result = run_in_worker(partial(_run_copy, pickled), options) if pickled else None
    except WorkerError as error:
        return to_unknown_outcome(error)
    if isinstance(result, str):
        pytest.skip(result)
    return run_claim(claim, pytest.skip.Exception) if result is None else result


def _run_copy(pickled: bytes) -> Outcome | str | None:
    """Return the outcome, the reason for a skip, or None if the checks cannot be rebuilt."""
    try:
        check, control = unpickle_by_value(pickled)
    except Exception:
        return None
    copy = Claim(id="copy", source="", statement="", check=check, neighbour=control)
    try:
        return run_claim(copy, pytest.skip.Exception)
    except pytest.skip.Exception as skip:
        return str(skip)
