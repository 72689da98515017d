from pathlib import Path

import pytest
from rwverify.proofs_numeric.mixing import total_variation

CLAIMS_SOURCE = """
    theorem = claim("my.theorem", "3", "s", depends_on=["my.lemma"])(make_check())
    lemma = claim("my.lemma", "2", "s")(make_check("bounded"))
    erratum = claim("my.erratum", "1", "s", recorded="refuted")(refute_claim)
    undecided = claim("my.undecided", "1", "s")(make_check("unknown"))
    sound = claim("my.sound", "1", "s", neighbour=refute_claim)(make_check())
"""


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["serial", "xdist"])
def test_claim_item_passes_only_with_recorded_verdict(pytester, write_claims, options):
    if options:
        pytest.importorskip("xdist")
    run = pytester.runpytest_subprocess(
        write_claims(CLAIMS_SOURCE, "test_mine.py"), "-rA", *options
    )
    run.assert_outcomes(passed=2, failed=3)
    run.stdout.fnmatch_lines_random(
        ["PASSED *::my.erratum", "FAILED *::my.theorem*", "*depends on my.lemma (bounded)"]
    )


def test_plugin_collects_each_claim_of_suite_file_once(pytester):
    run = pytester.runpytest_subprocess(Path(total_variation.__file__), "--collect-only", "-q")
    ids = [line.partition("::")[2] for line in run.outlines if "::" in line]
    assert "mixing.bound" in ids
    assert len(ids) == len(set(ids))
