from pathlib import Path

from rwverify.auditing.catalogue import list_built_in_claims, select_claims
from rwverify.reports.errata import render_errata

ERRATA_PATH = Path(__file__).parents[2] / "docs" / "errata.md"


def test_errata_page_matches_recorded_verdicts():
    """Check docs/errata.md against the recorded verdicts, which each claim's own test checks."""
    fix = "run: python -m rwverify.reports.errata > docs/errata.md"
    assert ERRATA_PATH.read_text(encoding="utf-8") == render_errata(list_built_in_claims()), fix


def test_errata_row_shows_escaped_finding_and_repair_verdict(write_claims):
    path = write_claims("""
        finding = Finding(Flaw.SLIP, "It needs |x| <b>.", affects_main_result=True)
        lemma = claim("my.lemma", "2", "s", recorded="refuted", finding=finding)(refute_claim)
        repair = claim("my.fix", "2", "s", recorded="bounded", repairs="my.lemma")(make_check())
    """)
    assert render_errata(select_claims([path])).splitlines()[-1] == (
        r"| `my.lemma` (2) | **Likely typo or conversion slip.** It needs \|x\| \<b>. | bounded |"
    )
