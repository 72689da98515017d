"""The end of section 5.2: the number of informative points, and the steps that they need."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import chain, product

from rwverify.claims import Finding, Flaw, claim
from rwverify.points import format_variable, to_text
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust
from rwverify.walks import Walk

from ..support.decorators import Faults, add_negative_control, exhaust_cases
from ..support.phases import Phase, build_phase, find_reachable_phases
from .stages import explore_phases, get_completed_class, get_printed_class, iter_two_step_paths
from .support import SECTION, get_learner

SCOPE = "every reachable stage up to renaming, n <= 4 (n <= 3 under the printed updates)"


def iter_small_phases() -> Iterator[Phase]:
    return chain(explore_phases(get_printed_class(), 3), find_reachable_phases(get_learner(), 4))


def iter_or_phases(learner: type, sizes: Iterable[int]) -> Iterator[Phase]:
    """Yield, for each n in `sizes`, the phase of the OR of n variables with one undiscovered."""
    return (build_phase(learner, [1] * n, n - 1, irrelevant=0) for n in sizes)


@add_negative_control(both_steps=False)
@claim(
    "ro-dnf.two-step",
    SECTION,
    "If no flip makes a good point perfect for the set of x_i, then flipping x_i and next any "
    "superfluous variable of that set causes an informative mistake.",
    recorded=Verdict.BOUNDED,
)
@exhaust_cases(SCOPE)
def check_two_step(*, both_steps: bool = True) -> Faults:
    for phase in iter_small_phases():
        for x, i, j in iter_two_step_paths(phase):
            middle = x ^ 1 << i if both_steps else x
            if (x, i) not in phase.informative_steps and (middle, j) in phase.informative_steps:
                yield None
            else:
                flips = [format_variable(i)] * both_steps + [format_variable(j)]
                yield phase.build_witness(good_point=to_text(x, phase.target.n), flips=flips)


@exhaust_cases(SCOPE)
def _check_probability(compute_minimum: Callable[[int], Fraction]) -> Faults:
    for phase in iter_small_phases():
        n, steps = phase.target.n, phase.informative_steps
        for x in {path[0] for path in iter_two_step_paths(phase)}:
            # The index n denotes a step that flips no variable.
            path_count = sum(
                (x, first) in steps or (x ^ (first < n) << first, second) in steps
                for first, second in product(range(n + 1), repeat=2)
            )
            probability = path_count * Walk.UNIFORM.get_flip_probability(n) ** 2
            details = {"n": n, "good_point": to_text(x, n), "probability": str(probability)}
            yield phase.build_witness(**details) if probability < compute_minimum(n) else None


TWO_STEP_PROBABILITY = claim(
    "ro-dnf.two-step-chance",
    SECTION,
    "From a good point that no flip makes perfect, the uniform walk causes an informative mistake "
    "within two trials with probability at least 1/n^2.",
    recorded=Verdict.REFUTED,
    finding=Finding(Flaw.SLIP, "The walk may repeat a point, so a flip has probability 1/(n+1)."),
)(lambda: _check_probability(lambda n: Fraction(1, n**2)))

TWO_STEP_PROBABILITY_REPAIR = claim(
    "ro-dnf.two-step-chance.repaired",
    SECTION,
    "From a good point that no flip makes perfect, the uniform walk causes an informative mistake "
    "within two trials with probability at least 1/(n+1)^2.",
    recorded=Verdict.BOUNDED,
    repairs="ro-dnf.two-step-chance",
    neighbour=lambda: _check_probability(lambda n: Fraction(2, (n + 1) ** 2)),
)(lambda: _check_probability(lambda n: Fraction(1, (n + 1) ** 2)))


def find_one_step_points(phase: Phase) -> set[int]:
    return {point ^ 1 << i for point, i in phase.informative_steps}


def find_two_step_points(phase: Phase) -> set[int]:
    paths = iter_two_step_paths(phase)
    delayed = {x for x, i, j in paths if (x ^ 1 << i, j) in phase.informative_steps}
    return find_one_step_points(phase) | delayed


def check_point_count(
    cases: Iterable[Phase], find_points: Callable[[Phase], set[int]], *, scope: str
) -> Outcome:
    def find_fault(phase: Phase) -> Witness | None:
        counts = {"N": len(find_points(phase)), "g": len(phase.good_points)}
        return phase.build_witness(**counts) if 2 * counts["N"] < counts["g"] else None

    return exhaust(map(find_fault, cases), scope=scope)


@claim(
    "ro-dnf.half-good",
    SECTION,
    "At every stage N >= g/2, where g counts the good points and N, as in section 5.1.1, the "
    "points at which one step can force an informative mistake.",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.SIDE_CONDITION,
        "It needs a wider definition of informative than that of section 5.1.1. On the OR of n "
        "variables, n good points can share one informative edge: N = 2 and g = n. The thesis then "
        "also counts the points that cause an informative mistake two steps later, and with those "
        "the bound holds.",
    ),
)
def check_half_good() -> Outcome:
    cases = iter_or_phases(get_printed_class(), range(1, 8))
    return check_point_count(cases, find_one_step_points, scope="the OR of n variables, n <= 7")


@claim(
    "ro-dnf.half-good.repaired",
    SECTION,
    "At every stage N >= g/2, if N also counts the good points that cause an informative mistake "
    "two steps later.",
    recorded=Verdict.BOUNDED,
    depends_on=["ro-dnf.two-step"],
    repairs="ro-dnf.half-good",
    neighbour=lambda: check_point_count(
        iter_or_phases(get_completed_class(), range(1, 8)), find_one_step_points, scope="one step"
    ),
)
def check_half_good_repaired() -> Outcome:
    cases = chain(iter_small_phases(), iter_or_phases(get_completed_class(), range(5, 9)))
    return check_point_count(cases, find_two_step_points, scope=f"{SCOPE}, and ORs up to n = 8")
