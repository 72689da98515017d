"""The effect of one trial of ROM-DNF-L in each case of Figure 5.1, proved for all n."""

from typing import Any

from rwverify.claims import claim
from rwverify.target_classes import rom_dnf as targets
from rwverify.vocabulary import Step, assume, invariant

from .support import build_check, is_step_8b_iii


@invariant
def case_i_is_safe(state: Any, step: Step) -> bool:
    """Flipping a variable whose row is empty causes no mistake."""
    assume(not state.terms[step.flipped])
    return not step.mistaken


@invariant
def case_ii_is_safe(step: Step) -> bool:
    """Flipping a variable to 0 at a negative point causes no mistake."""
    assume(not step.last_label and step.flipped not in step.x)
    return not step.mistaken


@invariant
def case_v_is_safe(step: Step) -> bool:
    """Flipping a variable to 1 at a positive point causes no mistake."""
    assume(step.last_label and step.flipped in step.x)
    return not step.mistaken


@invariant
def flip_to_one_is_safe(step: Step) -> bool:
    """Flipping a variable to 1 causes no mistake."""
    assume(step.flipped in step.x)
    return not step.mistaken


SAFE_CASES = claim(
    "rom-dnf.safe-cases",
    "Bentov 5.1",
    "The learner makes no mistake in case I (the flipped variable's set is empty), case II (a "
    "variable flips to 0 at a negative point) or case V (a variable flips to 1 at a positive "
    "point).",
    depends_on=["rom-dnf.superset"],
    neighbour=build_check(flip_to_one_is_safe),
)(build_check(case_i_is_safe, case_ii_is_safe, case_v_is_safe))


@invariant
def other_mistakes_are_informative(state: Any, after: Any, step: Step) -> bool:
    """A mistake outside step 8(b)iii shrinks a row."""
    assume(step.mistaken and not is_step_8b_iii(state, step))
    return bool(after.terms < state.terms)


@invariant
def all_mistakes_are_informative(state: Any, after: Any, step: Step) -> bool:
    """Every mistake shrinks a row."""
    assume(step.mistaken)
    return bool(after.terms < state.terms)


INFORMATIVE_MISTAKES = claim(
    "rom-dnf.informative",
    "Bentov 5.1.1",
    "No set ever grows, and after the first trial every mistake outside step 8(b)iii shrinks one.",
    depends_on=["rom-dnf.superset"],
    neighbour=build_check(all_mistakes_are_informative),
)(build_check(targets.never_grows, other_mistakes_are_informative))


@invariant
def mode_follows_step_8b_iii(state: Any, after: Any, step: Step) -> bool:
    """The mode changes exactly on a mistake in step 8(b)iii."""
    return bool(after.mode_b != state.mode_b) == (step.mistaken and is_step_8b_iii(state, step))


@invariant
def mode_follows_every_mistake(state: Any, after: Any, step: Step) -> bool:
    """The mode changes exactly on a mistake."""
    return bool(after.mode_b != state.mode_b) == step.mistaken


MODE = claim(
    "rom-dnf.mode",
    "Bentov 5.1",
    "The mode changes on the mistakes of step 8(b)iii, and on no other trial.",
    neighbour=build_check(mode_follows_every_mistake),
)(build_check(mode_follows_step_8b_iii))
