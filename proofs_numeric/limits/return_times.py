"""Bentov 6: return times, and the distribution of the walk's next block-constant point."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations
from math import comb

from rwverify.claims import Finding, Flaw, claim
from rwverify.points import iter_set_bits
from rwverify.probability.absorption import absorb
from rwverify.probability.hitting import next_block_constant_law
from rwverify.probability.mixing import total_variation
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust
from rwverify.walks import Walk

type Graph = list[list[int]]  # Adjacency lists.

MAX_VERTEX_COUNT, MAX_CUBE_K, MAX_N = 5, 6, 14


def iter_connected_graphs() -> Iterator[Graph]:
    for size in range(2, MAX_VERTEX_COUNT + 1):
        pairs = list(combinations(range(size), 2))
        for edge_mask in range(1 << len(pairs)):
            edges = [pairs[k] for k in iter_set_bits(edge_mask)]
            graph = [[a + b - v for a, b in edges if v in (a, b)] for v in range(size)]
            reached = {0}
            for _ in graph:
                reached |= {end for vertex in reached for end in graph[vertex]}
            if len(reached) == size:
                yield graph
    for k in range(1, MAX_CUBE_K + 1):
        yield [[point ^ 1 << i for i in range(k)] for point in range(1 << k)]


def check_stationary_weights(weight: Callable[[list[int]], int], *, name: str) -> Outcome:
    """Check that `weight` is stationary at vertex 0. This suffices, as all labellings occur."""

    def find_witness(graph: Graph) -> Witness | None:
        masses = [Fraction(weight(adjacent), sum(map(weight, graph))) for adjacent in graph]
        inflow = sum(masses[vertex] / len(graph[vertex]) for vertex in graph[0])
        transitions = [[(v, Fraction(1, len(adjacent))) for v in adjacent] for adjacent in graph]
        time = absorb(0, transitions.__getitem__, lambda vertex: vertex == 0).steps
        if inflow == masses[0] == 1 / time:
            return None
        return {"neighbours": str(graph), "weight": str(masses[0]), "return time": str(time)}

    graphs = f"connected graphs on 2 to {MAX_VERTEX_COUNT} vertices, cubes to k = {MAX_CUBE_K}"
    return exhaust(map(find_witness, iter_connected_graphs()), scope=f"{name} on all {graphs}")


return_time = claim(
    "limits.return-time",
    "Bentov 6",
    "On a connected graph deg/2E is stationary, and the expected return time is 2E/deg",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: check_stationary_weights(lambda _: 1, name="the uniform distribution"),
)(lambda: check_stationary_weights(len, name="deg/2E"))


@cache
def compute_change_distribution(n: int, width: int) -> list[Fraction]:
    """Return the distribution of the changed block count. Holding steps would only add returns."""
    probabilities = next_block_constant_law(Walk.SIMPLE, n, width)
    return [comb(n, d) * probability for d, probability in enumerate(probabilities)]


def check_near_uniform(*, min_changes: int, width: Callable[[int], int], scope: str) -> Outcome:
    """Compare with the uniform distribution on points that change at least `min_changes` blocks."""

    def find_witness(n: int) -> Witness | None:
        distribution = compute_change_distribution(n, width(n))
        weights, sizes = distribution[min_changes:], [comb(n, d) for d in range(min_changes, n + 1)]
        mass = sum(weights)
        uniform = [Fraction(size, sum(sizes)) for size in sizes]
        distance = total_variation([weight / mass for weight in weights], uniform)
        if distance <= Fraction(1, 8**n):
            return None
        case = {"n": n, "k": width(n), "Pr(same point)": float(distribution[0])}
        return case | {"distance": float(distance), "2^(-3n)": 8.0**-n}

    # Descending n, so that a witness shows that the failure is not limited to small n.
    witnesses = map(find_witness, range(MAX_N, 0, -1))
    return exhaust(witnesses, scope=f"{scope}, exactly, for n <= {MAX_N}")


next_point_uniformity = claim(
    "limits.next-point-uniform",
    "Bentov 6",
    "At k = 9n, the next block-constant point of the walk (repeats included, as the simulation "
    "assumes) is within 2^(-3n) of uniform",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.FALSE_STATEMENT,
        "The proof treats only a next point that differs from the last, but the walk leaves "
        "and immediately returns with probability about 1/(9n^2). The simulation's independent "
        "points lack these returns, so the printed proof of the reduction is incomplete. No "
        "counterexample to the reduction itself is known.",
        affects_main_result=True,
    ),
)(lambda: check_near_uniform(min_changes=0, width=lambda n: 9 * n, scope="blocks of 9n"))

repaired_next_point_uniformity = claim(
    "limits.next-point-uniform.repaired",
    "Bentov 6",
    "At k = 9n, the next block-constant point that differs from the last is within 2^(-3n) of "
    "uniform on the other 2^n - 1",
    recorded=Verdict.BOUNDED,
    repairs="limits.next-point-uniform",
    neighbour=lambda: check_near_uniform(min_changes=1, width=lambda _: 3, scope="blocks of 3"),
)(lambda: check_near_uniform(min_changes=1, width=lambda n: 9 * n, scope="blocks of 9n"))
