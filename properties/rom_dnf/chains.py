"""The limiting behaviour of ROM-DNF-L, under a random walk and under an adversarial walk."""

from collections.abc import Iterable
from dataclasses import replace

from rwverify.claims import claim
from rwverify.concepts.dnf import Dnf, Term
from rwverify.engines.exact.analysis import find_identified_states, has_same_labels
from rwverify.engines.exact.components import Components
from rwverify.engines.exact.traced import TracedSearch
from rwverify.engines.induction.validation import build_validated_trace
from rwverify.engines.state_search import StateSearch, create_state_machine
from rwverify.online import teach
from rwverify.points import to_text
from rwverify.target_classes.rom_dnf import build_hypothesis
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust

from ..support.small_cases import iter_canonical_targets
from .support import get_learner


def _check_closed_components(targets: Iterable[Dnf], *, scope: str) -> Outcome:
    """Check that every closed component is identified: a finite chain enters one almost surely."""
    traced = build_validated_trace(get_learner())

    def find_fault(target: Dnf) -> Witness | None:
        search = TracedSearch(traced, traced.learner(target.n).state, target)
        chain = search.build_chain(
            range(1 << target.n),
            lambda state: has_same_labels(build_hypothesis(state, target.n), target),
        )
        components = Components(chain.successors)
        stuck_count = int((components.closed & ~find_identified_states(chain, components)).sum())
        witness = {"n": target.n, "target": str(target), "stuck states": stuck_count}
        return witness if stuck_count else None

    return exhaust(map(find_fault, targets), scope=scope)


@claim(
    "rom-dnf.almost-surely",
    "Bentov 5.1",
    "Under the uniform walk, from any start, ROM-DNF-L identifies its target with probability 1: "
    "it reaches a state whose formula equals the target, and from which no walk causes a mistake.",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: _check_closed_components([Dnf(2, (Term(0),))], scope="the constant 1"),
)
def check_almost_sure_identification() -> Outcome:
    scope = "every target with n <= 5, up to renaming, from every start"
    return _check_closed_components(iter_canonical_targets(5), scope=scope)


def find_lasso(target: Dnf) -> tuple[list[int], list[int]] | None:
    """Return a prefix from the zero point and a cycle from its end that contains a mistake."""
    search = StateSearch(create_state_machine(get_learner(), target.n), target, [0])
    for source, destination, prediction, label in search:
        is_mistake = prediction != label
        if source and is_mistake and (cycle := search.find_cycle(source, destination.point)):
            return search.build_walk_to(source), list(cycle)
    return None


def is_mistake_cycle(target: Dnf, prefix: list[int], cycle: list[int]) -> bool:
    """Return whether, in a concrete run, `cycle` contains a mistake and restores the state."""
    learner = get_learner()(target.n)
    list(teach(learner, target, prefix))
    before = dict(vars(learner.state)), learner.point
    mistakes = sum(trial.mistake for trial in teach(learner, target, cycle))
    return mistakes > 0 and (vars(learner.state), learner.point) == before


def _check_mistake_cycles(targets: Iterable[Dnf], *, scope: str) -> Outcome:
    steps = []

    def find_fault(target: Dnf) -> Witness | None:
        walks = find_lasso(target)
        if not walks or not is_mistake_cycle(target, *walks):
            return {"n": target.n, "target": str(target), "loops with a mistake": 0}
        prefix, cycle = (" ".join(to_text(x, target.n) for x in walk) for walk in walks)
        steps.append(f"On {target}: walk {prefix}, then repeat {cycle}.")
        return None

    outcome = exhaust(map(find_fault, targets), scope=scope)
    return replace(outcome, steps=tuple(steps))


@claim(
    "rom-dnf.adversary",
    "Bentov 5.1",
    "An adversary who chooses the walk can force ROM-DNF-L to make infinitely many mistakes: with "
    "two or more variables, the target x1 admits a cycle that contains a mistake and restores the "
    "learner's state.",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: _check_mistake_cycles([Dnf(2, (Term(1), Term(2)))], scope="x1 | x2, n = 2"),
)
def check_adversary() -> Outcome:
    targets = (Dnf.from_monotone_terms(n, [[0]]) for n in range(2, 5))
    return _check_mistake_cycles(targets, scope="n = 2 to 4, each cycle replayed on the learner")
