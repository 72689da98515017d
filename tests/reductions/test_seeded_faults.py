"""Mutation tests: the claims run the library's reductions, so a fault in one refutes its claim."""

import pytest
from support.edited_library import load_edited_claims

from rwverify.verdicts import Verdict

FAULTS = {
    ("to_online", "online.walk-legal"): [
        ("*iter_path(path_start, path_end)", "path_end"),
        ("predict(bits), forced", "predict(bits), passing"),
    ],
    ("to_online", "online.known-constants"): [("*iter_path(path_start, path_end)", "path_end")],
    ("to_online", "online.four-t.repaired"): [
        ("expert.mistakes <= self", "expert.mistakes < self"),
        ("2 * sum(active_votes) > len(active_votes)", "active_votes[0]"),
    ],
    ("to_walk", "to-walk.stop-rule.repaired"): [
        ("(self.n + 1) * self.n", "self.n * self.n"),
        ("self.random.randrange(self.n)", "0"),
    ],
    ("to_walk", "to-walk.identifies"): [
        ("    yield point", "    yield from [point] * (self.random.random() < 1 / 8)"),
    ],
    ("queries", "models.online-exact"): [("query_count = 1", "query_count = 0")],
    ("membership", "junta.membership-learner"): [("ask(other) != ask", "ask(other) > ask")],
    ("to_pac", "to-pac.learns"): [("return ceil(log(", "return ceil(1e-3 * log(")],
    ("blocks", "limits.r3-equivalent"): [("(j + 1) % self.k", "(j + 2) % self.k")],
    ("blocks", "limits.r3-read-3"): [("(term, j) for", "(term, 0) for")],
    ("to_uniform", "limits.simulation"): [
        ("self._run_trial(point, label)", "self._run_trial(point, 1)")
    ],
}


@pytest.mark.parametrize(
    ("module", "id", "old", "new"),
    [(*key, *edit) for key, edits in FAULTS.items() for edit in edits],
)
def test_reduction_claim_refutes_a_seeded_fault(tmp_path, module, id, old, new):
    family = id.partition(".")[0]
    with load_edited_claims(tmp_path, f"reductions.{module}", old, new, family=family) as claims:
        assert claims[id].check().verdict is Verdict.REFUTED
