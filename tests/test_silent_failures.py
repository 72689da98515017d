"""Tests that failed results are falsy, and that no claim or lemma is skipped silently."""

import json

import pytest
from support.edits import edit_source
from support.learner_edits import write_edit

import rwverify
from rwverify.learners import rom_dnf
from rwverify.verdicts import Outcome, Verdict

PRELUDE = """
from rwverify.claims import claim
from rwverify.verdicts import Outcome, Verdict

def declare_claim(id, verdict="proved", scope="all"):
    return claim(id, "Lemma", id)(lambda: Outcome(Verdict(verdict), scope, witness={"n": 1}))
"""
FALSE_LEMMA = "@invariant\ndef symmetric(state):\n    return state.mode_b\n\n\n"


def test_failed_report_is_falsy_and_prints_table(tmp_path):
    faulty = rwverify.check(write_edit(tmp_path, "rom-dnf", "returns None on a repeat"))
    assert not faulty and rwverify.replay(faulty.witness, "rom-dnf")
    assert str(faulty).split()[:3] == ["check", "verdict", "scope"]
    assert str(faulty).endswith("is faulty.")


@pytest.mark.parametrize("verdict", Verdict)
def test_outcome_is_falsy_if_refuted_or_unknown(verdict):
    assert bool(Outcome(verdict, "", witness={"n": 1})) == (verdict not in ("refuted", "unknown"))


@pytest.mark.parametrize("verdict", ["proved", "refuted", "unknown"])
def test_audit_result_is_truthy_only_if_all_claims_pass(tmp_path, verdict):
    path = tmp_path / "claims.py"
    path.write_text(f"{PRELUDE}a = declare_claim('my.a')\nb = declare_claim('my.b', {verdict!r})")
    results = rwverify.audit(str(path))
    assert len(results) == 2 and bool(results) == all(results) == (verdict == "proved")


def test_unfinished_learning_result_is_falsy():
    assert rwverify.learn("x1 ^ x2") and not rwverify.learn("x1 ^ x2", trials=1)
    assert not rwverify.learn_approximately("x1 ^ x2", learner="bounded-walk", budget=1)


@pytest.mark.parametrize(
    "text",
    [
        "from first import *\nfrom second import *",
        "from first import *\nlemma = declare_claim('my.own')",
        "from first import lemma\nfrom second import lemma",
        "from both import *",
        "from second import *\nclaims = [declare_claim('my.first', 'refuted')]",
    ],
)
def test_unnamed_claim_is_refused(pytester, text):
    pytester.makepyfile(
        first=f"{PRELUDE}lemma = declare_claim('my.first', 'refuted')",
        second=f"{PRELUDE}lemma = declare_claim('my.second')",
        both="from first import *\nfrom second import *",
        test_claims=text,
    )
    with pytest.raises(rwverify.InputError, match=r"claim my\.first, but no name"):
        rwverify.audit("test_claims.py")
    result = pytester.runpytest_subprocess()
    assert result.ret and "my.first, but no name" in result.stdout.str()


def test_lazily_imported_claim_is_checked(pytester):
    pytester.makepyfile(
        first=f"{PRELUDE}lemma = declare_claim('my.first', 'refuted')",
        test_claims=f"lazy from first import lemma\n{PRELUDE}own = declare_claim('my.own')",
    )
    assert [result.exit_code for result in rwverify.audit("test_claims.py")] == [1, 0]
    pytester.runpytest_subprocess().assert_outcomes(passed=1, failed=1)


@pytest.mark.parametrize("declaration", [FALSE_LEMMA, "from lemmas import *\n"])
def test_lemma_with_reused_name_is_refused(tmp_path, declaration):
    (tmp_path / "lemmas.py").write_text(f"from rwverify.vocabulary import *\n{FALSE_LEMMA}")
    change = "@invariant\ndef symmetric", f"{declaration}@invariant\ndef symmetric"
    (tmp_path / "mine.py").write_text(edit_source(rom_dnf, change))
    with pytest.raises(rwverify.InputError, match=r"lemma symmetric .* would go unproved"):
        rwverify.check(tmp_path / "mine.py", only="proof")


def test_passing_check_moves_stale_witness(rwverify, tmp_path):
    faulty = write_edit(tmp_path, "rom-dnf", "returns None on a repeat")
    for name in ("w.json.old", "w.json.old2"):
        assert rwverify("check", faulty, "--only", "protocol", "--witness", "w.json").returncode
        witness = (tmp_path / "w.json").read_text()
        run = rwverify("check", "elimination", "--only", "cost", "--witness", "w.json", "--json")
        assert run.returncode == 0 and json.loads(run.stdout) and name in run.stderr
        assert not (tmp_path / "w.json").exists() and (tmp_path / name).read_text() == witness


def test_passing_check_keeps_unrelated_file(tmp_path):
    (path := tmp_path / "notes.json").write_text("{}")
    rwverify.check("elimination", only="cost").save_witness(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "{}"


def test_control_characters_are_escaped(rwverify, tmp_path):
    (tmp_path / "claims.py").write_text(
        rf"{PRELUDE}a = declare_claim('my.a', scope='\x1b[31m\x9b')"
    )
    (tmp_path / "mine.py").write_text(r"raise ValueError('\x1b]0;title\x07')")
    assert r"\x1b[31m\x9b" in rwverify("audit", "claims.py").stdout
    assert r"\x1b]0;title\x07" in rwverify("check", "mine.py").stderr


def test_plugin_does_not_evaluate_lazy_objects(pytester):
    pytester.makepyfile(
        test_proxy="""
            class Proxy:
                @property
                def __class__(self):
                    raise RuntimeError("unbound")

            proxy = Proxy()

            def test_proxy_type():
                assert type(proxy) is Proxy
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_sampled_claim_ignores_unrelated_constants(rwverify, tmp_path):
    claims = """
from hypothesis import strategies
from rwverify.claims import claim
from rwverify.engines.sampling import sample

@claim("my.sum", "Lemma", "No case is the constant", recorded="sampled")
def check_sum():
    find_fault = lambda k: {"k": k} if k == int("987654" "321") else None
    return sample(strategies.integers(), find_fault, count=2000, scope="integers")
"""
    (tmp_path / "constants.py").write_text("VALUE = 987654321")
    (tmp_path / "claims.py").write_text(f"import constants{claims}")
    assert rwverify("audit", "claims.py").returncode == 0
    assert {path.name for path in tmp_path.iterdir()} == {"claims.py", "constants.py"}
