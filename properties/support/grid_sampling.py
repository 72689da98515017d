"""Seeded sampling for the claims of Roch's paper, whose cases are too costly to shrink."""

from collections.abc import Callable
from random import Random

from rwverify.concepts.top import sample_top
from rwverify.concepts.ubox import hidden_sum, sample_ubox
from rwverify.engines.sampling import get_sampling_depth, get_sampling_seed
from rwverify.grid import GridFunction, sign_table
from rwverify.oracles.examples import Oracle
from rwverify.verdicts import Outcome, Verdict, Witness
lazy from rwverify.sieves.learners import sieve

type _FaultFinder = Callable[[Random], Witness | None]
type OracleFactory = Callable[[GridFunction, int], Oracle]

RECONSTRUCTED = "(details reconstructed from the paper's prose)"
EPSILON, DELTA = 0.05, 1e-6

GENERATORS: dict[str, Callable[[Random], GridFunction]] = {
    "DNF": lambda random: sample_ubox(14, 2, random, rectangle_count=4, width=3),
    "TOP": lambda random: sample_top(14, random, parity_count=5, max_weight=3),
    "UBOX, b = 3": lambda random: sample_ubox(9, 3, random, rectangle_count=3, width=3),
    "hidden sum, b = 2": lambda random: hidden_sum(14, 2, random.sample(range(14), 5)),
    "hidden sum, b = 4": lambda random: hidden_sum(7, 4, random.sample(range(7), 3)),
}


def sample_cases(find_fault: _FaultFinder, *, count: int, scope: str) -> Outcome:
    random, count = Random(get_sampling_seed()), count * get_sampling_depth()
    for _ in range(count):
        if witness := find_fault(random):
            return Outcome(Verdict.REFUTED, scope, witness=witness)
    return Outcome(Verdict.SAMPLED, f"{scope} ({count:,} cases, seed {get_sampling_seed()})")


def check_sieve(kinds: list[str], create_oracle: OracleFactory) -> Outcome:
    """Check that the sieve, with `neighbours=False`, certifies a hypothesis within `EPSILON`."""

    def find_fault(random: Random) -> Witness | None:
        for kind in kinds:
            target, seed = GENERATORS[kind](random), random.getrandbits(32)
            oracle = create_oracle(target, seed)
            result = sieve(oracle, epsilon=EPSILON, delta=DELTA, neighbours=False, seed=seed)
            error = float((sign_table(result.hypothesis) != sign_table(target)).mean())
            if not result.certificate or error > EPSILON:
                details = {"target": str(target), "seed": seed, "error": error}
                return details | {"end": result.stop_reason}
        return None

    scope = (
        f"each of: {'; '.join(kinds)}. Up to 14 variables, epsilon {EPSILON}, exact errors; a "
        f"run's certificate is false with probability at most {DELTA:g}"
    )
    return sample_cases(find_fault, count=2, scope=scope)
