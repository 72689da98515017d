"""Tests that each interface reports user code that hangs, exits, crashes or exhausts memory."""

import pytest

import rwverify
from rwverify.errors import InputError

LEARNER_TEMPLATE = """\
import ctypes, os, sys
class Mine:
    def __init__(self, n): pass
    def predict(self, x):
        {statement}
    def update(self, x, label): pass
"""
CLAIMS_TEMPLATE = """\
import ctypes, os, sys
from rwverify.claims import assumed, claim

@claim("my.failing", "Lemma", "It fails")
def check_failing():
    {statement}

later = assumed("my.later", "Lemma", "It runs after the failure", citation="none")
"""
FAILURES = {
    "os._exit(0)": "exits with status 0",
    "sys.exit(0)": "raise[sd] SystemExit",
    "ctypes.string_at(0)": "crashes",
    "bytearray(1 << 45)": "memory limit|MemoryError",
    "while True: pass": "times out",
}


@pytest.mark.parametrize("statement", FAILURES)
@pytest.mark.parametrize(
    "run_command",
    [
        lambda path: rwverify.learn("x1", learner=path, trial_timeout=0.3),
        lambda path: rwverify.exact("x1", learner=path, trial_timeout=0.3),
        lambda path: rwverify.learn_from_recording([[0]], [0], learner=path, trial_timeout=0.3),
    ],
    ids=["learn", "exact", "recording"],
)
def test_learner_failure_is_an_input_error(tmp_path, run_command, statement):
    (path := tmp_path / "mine.py").write_text(LEARNER_TEMPLATE.format(statement=statement))
    location = "" if statement == "os._exit(0)" else "at mine.py, line 5"
    rejection_pattern = r"cannot be analysed exactly, because it uses (os|sys|ctypes),"
    with pytest.raises(
        InputError, match=f"{location}.*({FAILURES[statement]})|{rejection_pattern}"
    ):
        run_command(path)


@pytest.mark.parametrize("statement", list(FAILURES)[:-1])
def test_check_and_compare_report_learner_failure(tmp_path, statement):
    (path := tmp_path / "mine.py").write_text(LEARNER_TEMPLATE.format(statement=statement))
    report = rwverify.check(path)
    assert report.witness["kind"] == "protocol" and not rwverify.replay(report.witness, path)
    with pytest.raises(InputError, match=FAILURES[statement]):
        rwverify.compare("elimination", path, runs=2)


@pytest.mark.parametrize("statement", FAILURES)
def test_claim_failure_is_unknown_and_later_claims_run(tmp_path, statement):
    (path := tmp_path / "claims.py").write_text(CLAIMS_TEMPLATE.format(statement=statement))
    failing, later = rwverify.audit(str(path), timeout=1)
    assert (failing.exit_code, later.exit_code) == (3, 0)
    assert pytest.RaisesExc(match=FAILURES[statement]).matches(Exception(failing.outcome.scope))


def test_exiting_claim_fails_under_pytest(pytester):
    pytester.makepyfile(test_claims=CLAIMS_TEMPLATE.format(statement="os._exit(0)"))
    pytester.runpytest_subprocess().assert_outcomes(failed=1, passed=1)


@pytest.mark.parametrize("statement", ["os._exit(0)", "1 / 0", "def broken(: pass"])
@pytest.mark.parametrize("run_command", [rwverify.check, rwverify.audit])
def test_import_failure_shows_import_chain(tmp_path, run_command, statement):
    (tmp_path / "mine.py").write_text("\nimport middle")
    (tmp_path / "middle.py").write_text("\n\nimport last")
    (tmp_path / "last.py").write_text(f"import os\n\n\n{statement}")
    chain = r"mine.py, line 2 -> \S*middle.py, line 3 -> \S*last.py, line 4: "
    with pytest.raises(InputError, match="status 0" if "exit" in statement else chain):
        run_command(str(tmp_path / "mine.py"))


def test_import_may_change_environment_and_directory(tmp_path):
    setup = "os.environ['PREDICTION'] = '0'; os.chdir(os.path.dirname(__file__))\n"
    statement = "return int(os.environ['PREDICTION']) * len(open('mine.py').read())"
    (path := tmp_path / "mine.py").write_text(LEARNER_TEMPLATE.format(statement=statement) + setup)
    assert rwverify.learn("x1 ~x1", learner=path, trials=5).mistakes == 0


def test_deleted_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert rwverify.prove("1 < 2")


def test_exception_without_text(tmp_path):
    statement = "raise type('Odd', (Exception,), {'__str__': lambda _: 1 / 0})"
    (path := tmp_path / "mine.py").write_text(LEARNER_TEMPLATE.format(statement=statement))
    assert "predict raises Odd" in rwverify.check(path, only="protocol").witness["fault"]


def test_worker_runs_finalizers(tmp_path):
    setup = f"import tempfile; SCRATCH = tempfile.TemporaryDirectory(dir={str(tmp_path)!r})"
    (path := tmp_path / "mine.py").write_text(LEARNER_TEMPLATE.format(statement="return 0") + setup)
    rwverify.learn("x1", learner=path, trials=2)
    rwverify.prove("1 < 2")  # The same supervisor has then stopped that worker.
    assert list(tmp_path.iterdir()) == [path]


def test_shared_claim_with_different_verdicts_is_unknown(tmp_path):
    (tmp_path / "common.py").write_text(
        "from rwverify.claims import claim\nfrom rwverify.verdicts import exhaust\n"
        "lemma = claim('my.lemma', '1', 's', recorded='bounded')(lambda: exhaust(CASES, scope=''))"
    )
    for name, cases in (("a", [None]), ("b", [{"n": 1}])):
        source = f"import common\ncommon.CASES = {cases}\nfrom common import lemma"
        (tmp_path / f"{name}.py").write_text(source)
    [result] = rwverify.audit([str(tmp_path / "a.py"), str(tmp_path / "b.py")])
    assert result.outcome.verdict == "unknown"
