"""Invariants of the sets of ROM-DNF-L, proved for all n from the learner's source."""

from typing import Any

from rwverify.claims import claim
from rwverify.learners import rom_dnf
from rwverify.target_classes import rom_dnf as targets
from rwverify.target_classes.rom_dnf import Target
from rwverify.vocabulary import Variable, assume, invariant

from .support import build_check


@invariant
def rows_are_exact(state: Any, target: Target, i: Variable) -> bool:
    """Every row is its variable's true term."""
    return bool(state.terms[i] == target.terms[i])


SUPERSET = claim(
    "rom-dnf.superset",
    "Bentov 5.1",
    "At every trial, the set of each relevant variable contains that variable's true term.",
    neighbour=build_check(rows_are_exact),
)(build_check(targets.superset))


@invariant
def discarded_is_in_no_row(state: Any, i: Variable, j: Variable) -> bool:
    """A variable whose row is empty is in no row."""
    assume(not state.terms[i])
    return i not in state.terms[j]


@invariant
def exact_row_confines_its_variable(state: Any, target: Target, i: Variable, j: Variable) -> bool:
    """Once row i is exact, i is only in the rows of its own term."""
    assume(state.terms[i] == target.terms[i] and i in state.terms[j])
    return j in target.terms[i]


@invariant
def exact_rows_are_read_once(state: Any, target: Target, i: Variable, j: Variable) -> bool:
    """Two exact rows are equal or disjoint."""
    assume(state.terms[i] == target.terms[i] and state.terms[j] == target.terms[j])
    return bool(state.terms[i] == state.terms[j] or not state.terms[i] & state.terms[j])


@invariant
def all_rows_are_read_once(state: Any, i: Variable, j: Variable) -> bool:
    """Any two rows are equal or disjoint."""
    return bool(state.terms[i] == state.terms[j] or not state.terms[i] & state.terms[j])


_CONSEQUENCES = discarded_is_in_no_row, exact_row_confines_its_variable, exact_rows_are_read_once
READ_ONCE_FORM = claim(
    "rom-dnf.read-once",
    "Bentov 5.1",
    "The sets are symmetric; a non-empty set contains its own variable; a discarded variable is in "
    "no set; once its set is exact, a variable is only in sets of its own term; and exact sets are "
    "equal or disjoint, so they form a read-once formula.",
    depends_on=[SUPERSET.id],
    neighbour=build_check(all_rows_are_read_once),
)(build_check(rom_dnf.symmetric, rom_dnf.holds_own_variable, *_CONSEQUENCES))
