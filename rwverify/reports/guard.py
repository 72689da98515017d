"""The results of `check` and `replay`, for the terminal and as JSON."""

from pathlib import Path
from typing import Any

from rwverify.guard import Report
from rwverify.guard.witness_files import parse_test, serialize_test

_MAX_INLINE_LENGTH = 600


def to_json(report: Report) -> dict[str, Any]:
    checks = [{"name": name, **vars(outcome)} for name, outcome in report.checks.items()]
    return {"learner": report.learner, "class": report.class_name, "checks": checks}


def format_regression_test(report: Report, saved: Path | None) -> str:
    """Return the source of a regression test, with the witness inline if it is short."""
    assert report.witness
    data = serialize_test(parse_test(report.witness))
    if len(repr(data)) <= _MAX_INLINE_LENGTH:
        instruction = "To keep it fixed, paste this into a test file:"
        witness = "{\n" + "".join(f"        {k!r}: {v!r},\n" for k, v in data.items()) + "    }"
    else:
        save_step = "" if saved else "save it with --witness witness.json, and "
        instruction = f"To keep it fixed, {save_step}paste this into a test file:"
        witness = repr(str(saved or "witness.json"))
    return (
        f"{instruction}\n\nfrom rwverify.testing import assert_passes\n\n"
        f"def test_{data['kind'].replace('-', '_')}():\n    witness = {witness}\n"
        f"    assert_passes(witness, {report.learner!r})"
    )
