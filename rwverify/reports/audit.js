"use strict";

const queryAll = (selector, root = document) => [...root.querySelectorAll(selector)];
const search = document.getElementById("search");
const entries = queryAll("details, .finding");
const toggles = queryAll("nav [type=checkbox]");

// The searchable text of each claim, including its finding.
const texts = new Map();
for (const entry of entries) {
  const id = entry.dataset.claim;
  texts.set(id, `${texts.get(id) ?? ""} ${entry.textContent.toLowerCase()}`);
}

function applyFilter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const verdicts = toggles.filter((toggle) => toggle.checked).map((toggle) => toggle.value);
  const matches = new Set(
    queryAll("details")
      .map((claim) => claim.dataset)
      .filter(({ verdict }) => !verdicts.length || verdicts.includes(verdict))
      .map(({ claim }) => claim)
      .filter((id) => words.every((word) => texts.get(id).includes(word))),
  );
  for (const entry of entries) entry.hidden = !matches.has(entry.dataset.claim);
  for (const node of queryAll("svg a")) node.classList.toggle("faded", !matches.has(node.dataset.claim));
  for (const group of queryAll(".chapter, figure")) {
    group.hidden = !queryAll("[data-claim]", group).some((entry) => matches.has(entry.dataset.claim));
  }
  document.getElementById("match-count").value =
    matches.size < texts.size ? `${matches.size} of ${texts.size}` : "";
}

function openClaim(hash) {
  const claim = document.getElementById(hash.slice(1));
  if (!claim?.matches("details")) return;
  if (claim.hidden) {
    search.value = "";
    for (const toggle of toggles) toggle.checked = false;
    applyFilter();
  }
  claim.open = true;
  claim.scrollIntoView();
}

function highlightEdges(id) {
  for (const edge of queryAll("path")) {
    edge.classList.toggle("highlighted", edge.dataset.ends.split(" ").includes(id));
  }
}

document.querySelector("nav").addEventListener("input", applyFilter);
for (const link of queryAll("a")) {
  link.addEventListener("click", () => openClaim(link.getAttribute("href")));
}
for (const node of queryAll("svg a")) {
  node.addEventListener("mouseenter", () => highlightEdges(node.dataset.claim));
  node.addEventListener("mouseleave", () => highlightEdges(null));
}
applyFilter();
openClaim(location.hash);
