from textwrap import dedent

import pytest

PRELUDE = """\
import os
from rwverify.claims import Finding, Flaw, assumed, claim
from rwverify.verdicts import Outcome, Verdict

def make_check(verdict="proved"):
    return lambda: Outcome(Verdict(verdict), "every case")

def refute_claim():
    return Outcome(Verdict.REFUTED, "small cases", witness={"n": 3})
"""


@pytest.fixture
def write_claims(tmp_path):
    """Return a function that writes `PRELUDE` and `text` to a file, and returns its path."""

    def write_file(text, name="mine.py"):
        path = tmp_path / name
        path.write_text(PRELUDE + dedent(text), encoding="utf-8")
        return str(path)

    return write_file
