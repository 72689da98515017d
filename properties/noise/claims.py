"""Roch, Theorem 4: the Bounded Sieve, from noisy pairs and from the random walk."""

from dataclasses import replace

from rwverify.claims import claim
from rwverify.oracles.noise import NoiseSensitivity
from rwverify.oracles.walk import RandomWalk
from rwverify.verdicts import Outcome, Verdict, all_of

from ..support.grid_sampling import GENERATORS, RECONSTRUCTED, check_sieve

UNION_KINDS = [kind for kind in GENERATORS if kind != "TOP"]


def _check_pair_learning(kinds: list[str], *, rho: float, budget: int) -> Outcome:
    return check_sieve(
        kinds, lambda target, seed: NoiseSensitivity(target, rho=rho, seed=seed, budget=budget)
    )


@claim(
    "noise.learns",
    "Roch Theorem 4",
    "For a constant rho strictly between 0 and 1, the Bounded Sieve learns DNF and UBOX from noisy "
    f"pairs, and from the random walk {RECONSTRUCTED}",
    recorded=Verdict.SAMPLED,
    depends_on=["noise.weighted", "noise.level-mass", "noise.poisson-gap", "noise.from-walk"],
    # With rho close to 0, the two points of a pair are nearly independent.
    neighbour=lambda: _check_pair_learning(["hidden sum, b = 2"], rho=1e-9, budget=20_000),
)
def check_noise_learning() -> Outcome:
    from_pairs = _check_pair_learning(UNION_KINDS, rho=2 / 3, budget=10**6)
    from_walk = check_sieve(UNION_KINDS, lambda f, seed: RandomWalk(f, seed=seed, budget=10**7))
    steps = ("Learned from pairs, at rho = 2/3", "Learned from the walk")
    outcome = all_of([from_pairs, from_walk])
    return replace(outcome, steps=steps) if outcome.verdict is Verdict.SAMPLED else outcome
