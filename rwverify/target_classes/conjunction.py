"""Conjunctions: read-once DNFs with at most one term. The proof goals are those of `ro_dnf`."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from rwverify.concepts.dnf import Dnf
from rwverify.concepts.read_once import iter_signed_targets
from rwverify.concepts.structure import Structure
from rwverify.target_classes import ro_dnf
from rwverify.target_classes.definition import TargetFamily


def explain_nonmembership(structure: Structure) -> str | None:
    if structure.read_once and (term_count := len(structure.read_once.terms)) > 1:
        return f"it needs {term_count:,} terms"
    return structure.why_not_read_once if structure.relevant else None


def from_terms(n: int, terms: Sequence[Sequence[int]], random: Random) -> Dnf:
    return ro_dnf.from_terms(n, terms[:1], random)


def build_family(width: int) -> TargetFamily:
    return TargetFamily(
        name=f"width {width}",
        target=lambda n, random: from_terms(n, [random.sample(range(n), width)], random),
        check_trials={8: 1_000, 32: 4_000},
        compare_trials={8: 1_000, 16: 2_000, 32: 4_000, 64: 8_000},
    )


CLASS = replace(
    ro_dnf.CLASS,
    name="conjunction",
    description="a conjunction",
    why_outside=explain_nonmembership,
    all_targets=lambda n: (target for target in iter_signed_targets(n) if len(target.terms) <= 1),
    random_target=lambda n, random: Dnf(n, ro_dnf.sample_target(n, random).terms[:1]),
    test_plan=replace(
        ro_dnf.CLASS.test_plan,
        baseline="elimination",
        families=(build_family(1), build_family(4)),
        from_terms=from_terms,
    ),
)
