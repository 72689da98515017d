"""Tests that a verdict reflects the current contents of the user's files, in any process."""

import importlib
import sys
from pathlib import Path

import pytest
from support.clusters import start_local_cluster

from rwverify import audit
from rwverify.auditing.catalogue import select_claims
from rwverify.errors import InputError

CLAIMS_TEMPLATE = """
from rwverify.claims import claim
from rwverify.verdicts import Verdict, exhaust
{module_import}

@claim("{id}", "Lemma", "The constant equals 1.", recorded=Verdict.BOUNDED)
def check_value():
    {local_import}
    return exhaust([None if VALUE == 1 else dict(value=VALUE)], scope="one value")
"""
IMPORT_LINE = "from claimed_constants import VALUE"


def write_project(directory, value, *, id="own.constant", is_lazy=False):
    directory.mkdir(exist_ok=True)
    (directory / "claimed_constants.py").write_text(f"VALUE = {value}")
    imports = {"module_import": IMPORT_LINE * (not is_lazy), "local_import": IMPORT_LINE * is_lazy}
    (directory / "claims.py").write_text(CLAIMS_TEMPLATE.format(id=id, **imports))
    return str(directory / "claims.py")


def audit_verdicts(*files, **options):
    return [result.outcome.verdict for result in audit(files, **options)]


def test_audit_detects_edit_to_imported_module(tmp_path):
    claims = write_project(tmp_path, 1)
    assert audit_verdicts(claims) == ["bounded"]
    (tmp_path / "claimed_constants.py").write_text("VALUE = 22")
    assert audit_verdicts(claims) == ["refuted"]


def test_directories_use_their_own_sibling_modules(tmp_path):
    files = [write_project(tmp_path / f"v{value}", value, id=f"own.v{value}") for value in (1, 22)]
    assert audit_verdicts(*files) == ["bounded", "refuted"]


def test_sibling_module_takes_precedence_over_sys_path(tmp_path, monkeypatch):
    write_project(tmp_path / "caller", 1)
    monkeypatch.syspath_prepend(tmp_path / "caller")
    assert audit_verdicts(write_project(tmp_path / "named", 22)) == ["refuted"]


def test_files_in_one_directory_can_share_claim(tmp_path):
    (tmp_path / "shared_claims.py").write_text(
        "from rwverify.claims import assumed\nlemma = assumed('own.lemma', 'a', 'b', citation='c')"
    )
    for name in "ab":
        (tmp_path / f"{name}.py").write_text("from shared_claims import lemma")
    assert audit_verdicts(str(tmp_path / "a.py"), str(tmp_path / "b.py")) == ["assumed"]


def test_audit_rejects_two_versions_of_shared_claim(tmp_path):
    write_project(tmp_path / "common", 1)
    (tmp_path / "common/claimed_constants.py").unlink()
    path_setup = f"import sys\nsys.path.append({str(tmp_path / 'common')!r})"
    for value in (1, 22):
        (directory := tmp_path / f"v{value}").mkdir()
        (directory / "claimed_constants.py").write_text(f"VALUE = {value}")
        (directory / "mine.py").write_text(f"{path_setup}\nfrom claims import check_value")
    with pytest.raises(InputError, match="two claims have the id own"):
        audit_verdicts(str(tmp_path / "v1/mine.py"), str(tmp_path / "v22/mine.py"))


def test_audit_raises_if_worker_lacks_imported_file(tmp_path):
    write_project(tmp_path, 1)
    selection = select_claims([str(tmp_path / "claims.py")])
    (tmp_path / "claimed_constants.py").unlink()
    with pytest.raises(InputError, match="give every worker the same files"):
        audit(selection)


def test_sibling_module_takes_precedence_over_installed_module(tmp_path, monkeypatch):
    write_project(tmp_path / "site-packages", 1)
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    installed = importlib.import_module("claimed_constants")
    try:
        for is_lazy in (False, True):
            path = write_project(tmp_path / "edited", 22, is_lazy=is_lazy)
            assert audit_verdicts(path) == ["refuted"]
        assert sys.modules["claimed_constants"] is installed
    finally:
        del sys.modules["claimed_constants"]


def test_sibling_module_does_not_shadow_required_library(rwverify, tmp_path):
    claims = Path(write_project(tmp_path, 1))
    (tmp_path / "hypothesis.py").write_text("raise RuntimeError")
    claims.write_text("import rwverify.engines.sampling\n" + claims.read_text())
    assert rwverify("audit", str(claims)).returncode == 0


@pytest.mark.parametrize("change", [("own.constant", "own.first"), ("equals 1", "equals 2")])
def test_audit_rejects_claim_whose_variable_is_rebound(pytester, change):
    claims = Path(write_project(pytester.path, 1))
    claims.write_text(claims.read_text().replace(*change) + claims.read_text())
    with pytest.raises(InputError, match="but no name"):
        audit_verdicts(str(claims))
    pytester.runpytest_subprocess(claims).stdout.fnmatch_lines(["*but no name*"])


def test_module_mutation_affects_only_mutating_file(tmp_path):
    for value in (22, 1):
        text = Path(write_project(tmp_path, 0, id=f"own.v{value}", is_lazy=True)).read_text()
        assignment = f"import claimed_constants\nclaimed_constants.VALUE = {value}"
        (tmp_path / f"v{value}.py").write_text(assignment + text)
    paths = str(tmp_path / "v22.py"), str(tmp_path / "v1.py")
    assert audit_verdicts(*paths) == ["refuted", "bounded"]


def test_files_share_module_that_cannot_be_imported_twice(tmp_path):
    files = [
        Path(write_project(tmp_path, 1, id=f"own.{k}")).rename(tmp_path / f"{k}.py") for k in "ab"
    ]
    (tmp_path / "claimed_constants.py").write_text(
        "import z3\nz3.EnumSort('Once', ['v'])\nVALUE = 1"
    )
    assert audit_verdicts(*map(str, files)) == ["bounded", "bounded"]
    assert audit_verdicts(str(files[0])) == ["bounded"]


def test_check_raises_if_worker_statement_differs(tmp_path):
    claims = Path(write_project(tmp_path, 1))
    claims.write_text(
        "import os\n" + claims.read_text().replace('"The constant', 'f"{os.getpid()}')
    )
    [result] = audit(str(claims))
    with pytest.raises(InputError, match="as it is stated here"):
        result.claim.check()


@pytest.fixture(scope="module")
def scheduler():
    with start_local_cluster(1) as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize("is_lazy", [False, True])
def test_cluster_detects_edit_between_audits(rwverify, scheduler, tmp_path, is_lazy):
    command = "audit", write_project(tmp_path, 1, is_lazy=is_lazy), "--scheduler", scheduler
    assert rwverify(*command).returncode == 0
    (tmp_path / "claimed_constants.py").write_text("VALUE = 22")
    assert rwverify(*command).returncode == 1
