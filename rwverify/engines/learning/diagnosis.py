"""Explains why a run ended before identification, and what would help."""

from dataclasses import dataclass, field
from typing import Any

from rwverify.engines.learning.identification import IdentificationChecker
from rwverify.engines.learning.selection import MAX_IRRELEVANT_FOR_ROM_DNF
from rwverify.vocabulary.harness import RunningLearner

# Label changes are rare if fewer than one trial in this many has one.
_RARE_CHANGE_INTERVAL = 10_000


@dataclass
class Diagnosis:
    """`undecided` is the set of variables that the learner has not resolved, if that is known."""

    reasons: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    undecided: int | None = None


def diagnose_run(
    checker: IdentificationChecker, *, change_count: int, positive_count: int, is_steered: bool
) -> Diagnosis:
    """Diagnose a run whose label changed `change_count` times, and was 1 `positive_count` times."""
    diagnosis, (trials, mistakes, last_mistake) = Diagnosis(), checker.runner.counts
    if checker.obstacle:
        diagnosis.reasons.append(f"Identification cannot be decided, because {checker.obstacle}.")
        diagnosis.advice.append(
            "Add a hypothesis() method that returns the formula by which the learner predicts, "
            "or write the learner in the vocabulary."
        )
    if checker.proofs:
        _diagnose_rows(diagnosis, checker, is_steered)
    elif checker.adapter.is_rvl:
        _diagnose_table(diagnosis, checker.structure.relevant, checker.adapter.learner)
    elif mistakes:
        diagnosis.reasons.append(f"The last mistake was at trial {last_mistake:,}.")
    if is_rare := change_count * _RARE_CHANGE_INTERVAL < trials and checker.structure.relevant:
        majority = int(2 * positive_count > trials)
        minority_count = min(positive_count, trials - positive_count)
        diagnosis.reasons.append(
            f"The label hardly ever changes: it was {majority} in all "
            + (f"but {minority_count:,} of the " if minority_count else "")
            + f"{trials:,} trials. Only where it changes can a learner see which variables matter."
        )
    if checker.proofs and not is_steered:
        diagnosis.advice.append("Use --walk steered, which heads for the informative mistakes.")
    elif is_rare and checker.structure.read_once and not is_steered:
        diagnosis.advice.append("Use --learner ro-dnf with --walk steered.")
    diagnosis.advice.append("If you wrote or edited the learner, run `rwverify check` on it.")
    return diagnosis


def _diagnose_rows(diagnosis: Diagnosis, checker: IdentificationChecker, is_steered: bool) -> None:
    target, target_class = checker.structure.read_once, checker.proofs and checker.proofs.targets
    assert target and target_class and target_class.convergence
    roles = {"state": checker.adapter.learner.state, "target": target_class.to_record(target)}
    is_finished = target_class.convergence.finished.evaluate_case
    undecided = sum(1 << i for i in range(target.n) if not is_finished(roles | {"i": i}))
    diagnosis.undecided = undecided
    if not undecided:
        diagnosis.reasons.append(
            "The hypothesis is the target, but it is not certain that no walk can cause a mistake."
        )
        return
    found_count = sum(not term.variables & undecided for term in target.terms)
    diagnosis.reasons.append(
        f"Terms found: {found_count:,} of {len(target.terms):,}. "
        f"Variables undecided: {undecided.bit_count():,} of {target.n:,}."
    )
    irrelevant = (undecided & ~target.variables).bit_count()
    has_too_many = target_class.name == "rom-dnf" and irrelevant > MAX_IRRELEVANT_FOR_ROM_DNF
    if has_too_many and not is_steered:
        diagnosis.reasons.append(
            f"Of those, {irrelevant:,} are irrelevant. ROM-DNF-L discards one only where all of "
            f"them are 1, which takes about 2^{irrelevant} trials."
        )
        diagnosis.advice.append("Use --learner ro-dnf, which need not discard them.")


def _diagnose_table(diagnosis: Diagnosis, relevant: int, learner: Any) -> None:
    is_searching = isinstance(learner.phase, RunningLearner)
    known = learner.phase.state.found if is_searching else learner.phase.variables
    diagnosis.undecided = relevant & ~known.mask
    diagnosis.reasons.append(f"Relevant variables found: {len(known)} of {relevant.bit_count()}.")
    if diagnosis.undecided and not is_searching and learner.knows_k:
        diagnosis.reasons.append("RVL has stopped its search, as it may with probability delta.")
        diagnosis.advice.append("Use another --seed, or leave out --k.")
    elif not is_searching and not diagnosis.undecided:
        diagnosis.reasons.append(
            f"Some of the table's {2 ** len(known):,} entries are still unseen."
        )
    elif not diagnosis.undecided:
        diagnosis.reasons.append(f"RVL is still searching for more, because k is {learner.k}.")
        diagnosis.advice.append(f"Give --k {len(known)}, or leave it out.")
