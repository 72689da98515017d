"""A bound on the expected time until the lazy walk crosses an edge of a given set."""

from statistics import mean

from rwverify.claims import attach_test
from rwverify.engines.rules import Statement, numeric_claim
from rwverify.engines.rules.instances import find_violation
from rwverify.engines.rules.statement import Values
from rwverify.probability.crossing import Crossing, iter_lazy_steps
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust

from ..textbook.theorems import iter_small_crossings

_ENERGY = "E(U**2) - E(U*V*(1 - K))"
_FIRST_STEP = f"{_ENERGY} == T"
_REVERSIBLE = "E(U**2) == E(V**2)", "E(U**2*(1 - K)) == E(V**2*(1 - K))"
_POINCARE = "E((U - T)**2) <= n*E((U - V)**2)/2"
_INCIDENCE = "E(U**2*G) <= 2*n*E(U**2*K)"
_RANGES = "n >= 1", "U >= 0", "V >= 0", "0 <= K <= 1", "0 <= G <= 1", "T == E(U)", "T > 0"

_CROSSING = Statement(
    "T*E(G) <= 35*n/6",
    given=[*_RANGES, _FIRST_STEP, *_REVERSIBLE, _POINCARE, _INCIDENCE],
    random="U V K G",
    gloss="If a fraction E(G) of the points are incident to a set of edges, the lazy walk from a "
    "uniform point X crosses one within T <= 35n/(6 E(G)) expected steps. With Y one step from "
    "X, U and V are the expected times from X and Y, and K indicates whether that step crosses.",
)
_ONE_EDGE: Values = {"n": 1, "T": 2, "U": [2], "V": [2], "K": ["1/2"], "G": [1]}


def check_small_crossings() -> Outcome:
    def find_witness(crossing: Crossing) -> Witness | None:
        n, times = crossing.n, crossing.times
        steps = [(x, y) for x in range(1 << n) for _, y in iter_lazy_steps(n, x)]
        values: Values = {
            "n": n,
            "T": mean(times),
            "U": [times[x] for x, _ in steps],
            "V": [times[y] for _, y in steps],
            "K": [int(crossing.has_edge(x, y)) for x, y in steps],
            "G": [int(any(x in edge for edge in crossing.edges)) for x, _ in steps],
        }
        return find_violation(_CROSSING, values)

    scope = "each condition, on concrete walks, n <= 3"
    return exhaust(map(find_witness, iter_small_crossings()), scope=scope)


crossing_time = numeric_claim(
    "rom-dnf.crossing-time",
    "Bentov 5.1.2, another argument",
    _CROSSING,
    steps=[
        f"{_ENERGY} >= (E((U - V)**2) + E(U**2) - E(V**2))/2",
        f"{_ENERGY} >= E(U**2*K) + (E(U**2*(1 - K)) - E(V**2*(1 - K)))/2",
        "T**2*E(G) <= 5*E(U**2*G)/3 + 5*E((U - T)**2)/2",
        "E((U - V)**2)/2 <= T and E(U**2*K) <= T",
    ],
    example=_ONE_EDGE,
    neighbour="T*E(G) <= n",
    counterexample=_ONE_EDGE,
    depends_on=["textbook.markov-property", "textbook.poincare"],
    recorded=Verdict.CONDITIONAL,
)
crossing_time = attach_test(crossing_time, check_small_crossings)
