import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.clusters import start_local_cluster

from rwverify.auditing.api import audit
from rwverify.auditing.catalogue import list_built_in_claims
from rwverify.auditing.results import Result
from rwverify.reports.audit import render_overview
from rwverify.terminal import render_text
from rwverify.verdicts import Outcome

CLAIMS_SOURCE = """
    cited = assumed("my.cited", "Theorem 1", "A cited theorem", citation="A textbook, page 1")
    lemma = claim("my.lemma", "Lemma 2", "A lemma", recorded="refuted",
                  finding=Finding(Flaw.SIDE_CONDITION, "It needs n > 3."))(refute_claim)
    repair = claim("my.lemma.repaired", "Lemma 2", "The lemma for n > 3", recorded="conditional",
                   depends_on=["my.cited"], repairs="my.lemma",
                   neighbour=refute_claim)(make_check())
"""


def test_json_report_keeps_format_1_fields(rwverify, write_claims):
    """Check that every field of the stored report is unchanged. New fields are allowed."""
    text = Path(__file__).with_name("report_format_1.json").read_text()
    text = text.replace("rests on", "depends on").replace("False neighbour", "Negative control")
    stored = json.loads(text)  # Those two phrases are prose, and no part of the format.
    run = rwverify("audit", write_claims(CLAIMS_SOURCE), "--json")
    report = json.loads(run.stdout)
    assert (run.returncode, run.stderr, report["format"]) == (0, "", stored["format"])
    for expected, actual in zip(stored["claims"], report["claims"], strict=True):
        assert expected == {field: actual[field] for field in expected}
    assert report["versions"].keys() >= {"rwverify", "z3-solver", "sympy", "Python"}


def test_refuted_claim_output_shows_witness_and_repair(rwverify, write_claims):
    text = " ".join(rwverify("audit", write_claims(CLAIMS_SOURCE), "My.Lemma").stdout.split())
    assert "witness n 3 finding Missing side condition. It needs n > 3." in text
    assert "statement The lemma for n > 3" in text
    assert text.endswith("1 conditional, 1 assumed, 1 refuted. Every verdict is the one on record.")


UNKNOWN_CLAIM = "a = claim('my.a', '1', 's')(make_check('unknown'))\n"
REFUTED_CLAIM = "b = claim('my.b', '1', 's')(refute_claim)\n"


@pytest.mark.parametrize(
    ("text", "exit_code"),
    [(UNKNOWN_CLAIM, 3), (REFUTED_CLAIM, 1), (UNKNOWN_CLAIM + REFUTED_CLAIM, 1)],
    ids=["unknown", "refuted", "both"],
)
def test_exit_code_reflects_worst_verdict(rwverify, write_claims, text, exit_code):
    run = rwverify("audit", write_claims(text))
    assert run.returncode == exit_code
    assert "Not as recorded: my." in run.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.py"], "there is no file"),
        (["--html", "absent/page.html"], "a directory that exists"),
        (["--html", "."], "a directory that exists"),
        (["--html", "mine.py"], "would overwrite"),
        (["--smt", "mine.py"], "cannot make the directory"),
    ],
)
def test_audit_rejects_invalid_input_before_running_checks(
    rwverify, write_claims, arguments, message
):
    path = write_claims("a = claim('my.a', '1', 's')(lambda: os._exit(9))")
    original_text = Path(path).read_text()
    run = rwverify("audit", path, *arguments)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert message in run.stderr
    assert Path(path).read_text() == original_text


def test_json_is_independent_of_job_count_and_check_output(rwverify, write_claims, tmp_path):
    (tmp_path / "sibling.py").write_text("SCOPE = 'digits'")
    printing_source = """
        from hypothesis import strategies
        from sibling import SCOPE
        from rwverify.engines.sampling import sample
        print("on import")

        @claim("ID", "1", "s", recorded="sampled")
        def check_with_output():
            print("from Python")
            os.write(1, b"from C")
            return sample(strategies.integers(0, 9), lambda _: None, count=5, scope=SCOPE)
    """
    paths = [
        write_claims(printing_source.replace("ID", name), f"{name}.py") for name in ("one", "two")
    ]
    command = "audit", *paths, "--json", "--seed=7"
    serial, parallel = (rwverify(*command, f"--jobs={k}", RWVERIFY_DEPTH="1") for k in (1, 2))
    assert serial.stdout == parallel.stdout
    report = json.loads(parallel.stdout)
    assert [claim["scope"] for claim in report["claims"]] == ["digits (5 cases, seed 7)"] * 2
    assert parallel.stderr.count("from C") == parallel.stderr.count("from Python") == 2


PROCESS_ID_CLAIMS = """
    def report_process_id():
        return Outcome(Verdict.PROVED, str(os.getpid()))
    a, b, c = (claim(f"NAME.{k}", "1", "s")(report_process_id) for k in range(3))
"""


def test_audit_runs_each_file_in_one_worker(write_claims):
    paths = [
        write_claims(PROCESS_ID_CLAIMS.replace("NAME", name), f"{name}.py")
        for name in ("one", "two")
    ]
    process_ids = [result.outcome.scope for result in audit(paths, jobs=2)]
    assert len(set(process_ids[:3])) == len(set(process_ids[3:])) == 1
    assert str(os.getpid()) not in process_ids


def test_audit_runs_on_cluster_with_threaded_workers(write_claims):
    selectors = [write_claims(PROCESS_ID_CLAIMS.replace("NAME", "one")), "mixing.tv-identity"]
    with start_local_cluster(1, thread_count=2) as cluster:
        results = audit(selectors, scheduler=cluster.scheduler_address)
    assert results[0].outcome.scope != str(os.getpid())
    assert results[-1] == audit(["mixing.tv-identity"])[0]


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("jobs", [1, 2])
def test_sigint_stops_audit_and_workers_without_traceback(write_claims, jobs):
    slow_source = """
        import time
        a = claim("ID", "1", "s")(lambda: (os.write(2, b"started\\n"), time.sleep(100)))
    """
    paths = [write_claims(slow_source.replace("ID", name), f"{name}.py") for name in ("one", "two")]
    with subprocess.Popen(
        [sys.executable, "-m", "rwverify", "audit", *paths, f"--jobs={jobs}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        assert run.stderr.readline() == "started\n"
        os.killpg(run.pid, signal.SIGINT)
        output, errors = run.communicate(timeout=50)  # A surviving worker keeps the pipe open.
    assert (run.returncode, output, errors.replace("started", "").strip()) == (130, "", "")


def test_overview_prints_one_line_per_claim():
    results = [
        Result(c, Outcome(c.recorded, "all", witness={"n": 1})) for c in list_built_in_claims()
    ]
    rows = [
        line.split()
        for line in render_text(render_overview(results)).splitlines()
        if line[:1] == " "
    ]
    expected = [[r.claim.id, r.claim.recorded, *r.claim.source.split()] for r in results]
    assert sorted(rows) == sorted(expected)
