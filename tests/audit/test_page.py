import html
import json
import os
import re
import shutil
import subprocess

import pytest

from rwverify.auditing.api import audit
from rwverify.reports.audit_page import render_page
from rwverify.reports.graph import NODE_HEIGHT, build_layouts
from rwverify.reports.typesetting import format_prose

CLAIMS_SOURCE = """
    MARKUP = "</title></script><img src=x onerror=alert(1)>"

    class Half:
        def __str__(self):
            return "1/2 < 1"

        def to_mathml(self):
            return "<mfrac onclick='x'><mn>1</mn><mn>2</mn></mfrac><mo>&lt;</mo><mn>1</mn>" + MARKUP

    cited = assumed("my.cited", "1", "A textbook theorem", citation=MARKUP)
    half = claim("my.half", "2", Half())(make_check())
    lemma = claim("my.lemma", MARKUP, MARKUP, recorded="refuted",
                  finding=Finding(Flaw.SLIP, MARKUP))(
        lambda: Outcome(Verdict.REFUTED, MARKUP, (MARKUP,), {MARKUP: [{"trial": MARKUP}]})
    )
    repair = claim("my.lemma.repaired", "3", "2^(n+1) >= x_1", recorded="conditional",
                   depends_on=["my.cited", "my.half"], repairs="my.lemma")(make_check())
    theorem = claim("other.theorem", "4", "The main theorem", recorded="conditional",
                    depends_on=["my.lemma.repaired", "my.cited"])(make_check())
"""

# Drives the page in an iframe, and prints the observed DOM state as JSON.
DRIVER_HTML = """<iframe src="audit.html" width="1000" height="700"></iframe><pre></pre><script>
onload = () => {
  const page = frames[0].document;
  const queryAll = (selector) => [...page.querySelectorAll(selector)];
  const listVisible = (selector) =>
    queryAll(selector).filter((node) => node.checkVisibility()).map((node) => node.dataset.claim);
  const getTop = (element) => element.getBoundingClientRect().top;
  const observed = {
    sections: queryAll("main > section").map((section) => section.id),
    claims: listVisible("details"),
    injected: queryAll("img, [onclick], [onerror]").length + queryAll("script").length - 1,
    literal: page.querySelector(".finding .statement").textContent,
    requests: frames[0].performance.getEntriesByType("resource").length,
    stacked: getTop(queryAll("mfrac > mn")[0]) < getTop(queryAll("mfrac > mn")[1]),
    colours: new Set(queryAll("rect").map((node) => getComputedStyle(node).stroke)).size,
    about: page.getElementById("about").textContent,
  };
  page.querySelector("[value=conditional]").click();
  const fadedCount = queryAll("svg .faded").length;
  observed.conditional = [listVisible("details"), listVisible(".finding"), fadedCount];
  page.getElementById("search").value = "Theorem MAIN";
  page.getElementById("search").dispatchEvent(new Event("input", { bubbles: true }));
  observed.searched = [listVisible("details"), page.getElementById("match-count").value];
  page.querySelector("svg [data-claim='my.cited']").dispatchEvent(new MouseEvent("click"));
  observed.followed = listVisible("details[open]");
  document.querySelector("pre").textContent = JSON.stringify(observed);
};
</script>"""


def run_in_chromium(directory):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    (directory / "driver.html").write_text(DRIVER_HTML)
    options = ["headless", "dump-dom", "allow-file-access-from-files", "no-first-run"]
    options += [f"disable-{feature}" for feature in ("gpu", "quic", "sync", "component-update")]
    options += ["disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND"]
    options += [f"user-data-dir={directory / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("no-sandbox")
    command = [chromium, *(f"--{name}" for name in options), (directory / "driver.html").as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    return json.loads(html.unescape(re.search(r"<pre>(.*?)</pre>", dom, re.DOTALL)[1]))


def test_page_renders_escapes_and_filters_in_browser(rwverify, write_claims, tmp_path):
    assert rwverify("audit", write_claims(CLAIMS_SOURCE), "--html", "audit.html").returncode == 0
    observed = run_in_chromium(tmp_path)
    assert observed["sections"] == ["findings", "claims", "graph", "about"]
    assert len(observed["claims"]) == 5
    assert (observed["injected"], observed["requests"]) == (0, 0)
    assert observed["literal"] == "</title></script><img src=x onerror=alert(1)>"
    assert observed["stacked"]
    assert observed["colours"] == 3
    assert re.search(r"z3-solver\s*\d+\.\d+", observed["about"])
    assert observed["conditional"] == [["my.lemma.repaired", "other.theorem"], [], 2]
    assert observed["searched"] == [["other.theorem"], "1 of 5"]
    assert observed["followed"] == ["my.cited"]


def test_page_has_no_external_references(write_claims):
    text = render_page(audit([write_claims(CLAIMS_SOURCE)]))
    targets = set(re.findall(r'href="([^"]*)"', text))
    assert targets <= {f"#{id}" for id in re.findall(r' id="([^"]*)"', text)}
    assert not re.search(r"<img|<link|https?:|url\(|@import", text)


def test_page_lists_changed_verdict_first(write_claims):
    text = render_page(
        audit([write_claims(CLAIMS_SOURCE + "    new = claim('z.new', '5', 's')(refute_claim)")])
    )
    assert re.findall(r'class="finding" data-claim="(.*?)"', text) == ["z.new", "my.lemma"]


def test_layout_has_left_to_right_edges_and_disjoint_nodes(write_claims):
    [layout] = build_layouts(audit([write_claims(CLAIMS_SOURCE)]))
    assert (len(layout.nodes), len(layout.edges)) == (4, 4)
    assert all(lemma.x + lemma.width < dependent.x for lemma, dependent in layout.edges)
    assert len({(node.x, node.y) for node in layout.nodes}) == 4
    assert all(node.y + NODE_HEIGHT <= layout.height for node in layout.nodes)


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("2^(5n) >= H_n^2", "2<sup>5n</sup> ≥ H<sub>n</sub><sup>2</sup>"),
        ("9n^2 < eps**2", "9n<sup>2</sup> &lt; ε<sup>2</sup>"),
        ("e^(-4t/(n+1))", "e<sup>-4t/(n+1)</sup>"),
        (
            "last_label of rom-dnf.beta-form <=> steps",
            "last_label of rom-dnf.beta-form &lt;=&gt; steps",
        ),
        ("x^(<b>)", "x<sup>&lt;b&gt;</sup>"),
    ],
)
def test_format_prose_marks_up_formulas(text, markup):
    assert format_prose(text) == markup
