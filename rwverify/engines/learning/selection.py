"""Selects a learner for a target, and checks that the target is in the learner's class."""

from rwverify.concepts.structure import Structure
from rwverify.errors import InputError
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.target_classes import get_target_class, list_class_names

# ROM-DNF-L needs about 2^d trials to discard d irrelevant variables.
MAX_IRRELEVANT_FOR_ROM_DNF = 8
# A junta's truth table has an entry for each assignment to the relevant variables.
MAX_TABLE_VARIABLES = 22


def select_learner(structure: Structure, n: int, k: int | None = None) -> tuple[str, str]:
    """Return the name of a built-in learner, and the reason for that choice."""
    if k is not None:
        return "rvl", "k is given"
    relevant = structure.relevant.bit_count()
    if structure.why_not_read_once:
        if relevant > MAX_TABLE_VARIABLES:
            raise InputError(
                f"no exact learner suits this target: it is no read-once DNF, because "
                f"{structure.why_not_read_once}, and {format_table_limit(relevant)}"
            )
        reason = f"the target is no read-once DNF, and depends on {relevant} of {n:,} variables"
        return "rvl", reason if relevant else "the target is the constant 1"
    if structure.why_not_read_once_monotone:
        return "ro-dnf", "the target is a read-once DNF with a negated variable"
    if n - relevant > MAX_IRRELEVANT_FOR_ROM_DNF:
        return "ro-dnf", (
            f"the target is a read-once DNF with {n - relevant:,} irrelevant variables, "
            "which rom-dnf is slow to discard"
        )
    return "rom-dnf", "the target is a read-once monotone DNF"


def check_class(source: LearnerSource, structure: Structure, n: int, k: int | None) -> None:
    """Raise InputError, with the reason, if the learner cannot learn this target."""
    relevant, declared = structure.relevant.bit_count(), source.learns or ""
    target_class = get_target_class(declared) if declared in list_class_names() else None
    if target_class and (reason := target_class.why_outside(structure)):
        raise InputError(
            f"the target is outside the class of {source.name}: it is not "
            f"{target_class.description}, because {reason}. "
            f"Use --learner {select_learner(structure, n)[0]}"
        )
    if k is not None and k < relevant:
        raise InputError(
            f"the target is outside the class of {k}-juntas, because it depends on {relevant:,} "
            f"variables: give --k {relevant} or more, or leave it out"
        )


def select_parameters(
    source: LearnerSource, k: int | None, relevant: int | None
) -> tuple[int, ...]:
    """Return the constructor's arguments after n. A required k defaults to `relevant`."""
    if k is not None and not source.accepts_parameters(1):
        raise InputError(f"{source.name} is no junta learner: leave k out, or use rvl")
    if k is None and not source.accepts_parameters(0) and source.accepts_parameters(1):
        if relevant is None:
            raise InputError(f"{source.name} must be told the number of relevant variables: give k")
        k = max(relevant, 1)
    return () if k is None else (k,)


def format_table_limit(relevant: int) -> str:
    return (
        f"it depends on {relevant:,} variables, where rvl's table stops at "
        f"{MAX_TABLE_VARIABLES}. Learn it approximately, with --learner bounded-walk"
    )
