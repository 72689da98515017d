"""Roch, Theorems 2 and 3: prefix weight estimation, and a hardness result, for the cyclic walk."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from rwverify.claims import assumed, claim
from rwverify.concepts.keyed import KeyedFunction
from rwverify.concepts.ubox import Ubox
from rwverify.grid import list_points
from rwverify.oracles.cyclic import Cycles
from rwverify.oracles.examples import MembershipQueries
from rwverify.points import from_bits
from rwverify.verdicts import Outcome, Verdict, Witness, all_of, exhaust

from ..support import characters
from ..support.characters import GRID_SCOPE, GRIDS, RECONSTRUCTED


def iter_prefix_witnesses(
    n: int, b: int, order: Sequence[int], steps: tuple[int, int]
) -> Iterator[Witness | None]:
    """Test the points at the two `steps` of a cycle on each prefix as long as their distance."""
    # The even-numbered cycles of this walk join each pair of endpoints exactly once.
    endpoints = list_points(2 * n, b).reshape(2, n, -1).transpose(1, 2, 0).reshape(n, -1)
    cycles = Cycles(endpoints, np.array(order), Ubox(n, b, ()).labels)
    x, y = (cycles.get_points(step)[:, ::2] for step in steps)
    matrix = characters.build_pair_matrix(x, y, np.full(x.shape[1], Fraction(1, x.shape[1])), b)
    length = steps[1] - steps[0]
    prefixes = list_points(n, b)[:length].T.astype(int)
    for prefix in list_points(length, b).T:
        weights = (prefixes == prefix).all(axis=1).astype(int).tolist()
        phases = np.subtract.outer(prefixes @ prefix, prefixes @ prefix)
        witness = characters.find_weight_mismatch(matrix, weights, n, b, phases=phases)
        yield witness and {**witness, "prefix": prefix.tolist(), "steps": steps}


def check_prefix_estimator(*, descending: bool, use_last_steps: bool) -> Outcome:
    def iter_witnesses() -> Iterator[Witness | None]:
        for n, b in GRIDS:
            order = sorted(range(n), reverse=descending)
            for k in range(1, n + 1):
                steps = (n - k, n) if use_last_steps else (0, k)
                yield from iter_prefix_witnesses(n, b, order, steps)

    position = "last" if use_last_steps else "first"
    order_text = "n, ..., 1" if descending else "1, ..., n"
    scope = f"the {position} k steps in the order {order_text}: every function and prefix, exactly"
    return exhaust(iter_witnesses(), scope=f"{scope}, with {GRID_SCOPE}")


@claim(
    "cyclic.prefix-weight",
    "Roch Theorem 2",
    "If the steps between x and y update exactly the first k variables, then g(x) conj(g(y)) "
    "chi_a(y - x) has mean equal to the sum of |g^|^2 over the frequencies that begin with a "
    f"{RECONSTRUCTED}",
    recorded=Verdict.BOUNDED,
    depends_on=["fourier.parseval"],
    neighbour=lambda: check_prefix_estimator(descending=False, use_last_steps=True),  # Wrong steps.
)
def check_prefix_weight() -> Outcome:
    return all_of(check_prefix_estimator(descending=x, use_last_steps=x) for x in (True, False))


def find_key_recovery_witness(n: int, key: int) -> Witness | None:
    """Test that the unit vectors encode `key`, and that no other label differs from the hash."""
    function, points = KeyedFunction(n, key), list_points(n, 2)
    bits = MembershipQueries(function, budget=n).ask(np.eye(n, dtype=np.uint8)).tolist()
    differing = points[:, function.labels(points) != function.compute_hash_labels(points)]
    is_correct = from_bits(bits) == key and (differing.sum(axis=0) == 1).all()
    return None if is_correct else {"n": n, "key": key, "read": from_bits(bits)}


def check_hitting_bound(bound: Callable[[int, int], Fraction]) -> Outcome:
    """Check that T examples include a unit vector with probability at most `bound(T, n)`."""

    def iter_witnesses() -> Iterator[Witness | None]:
        for n in range(1, 11):
            points = np.arange(1 << n)
            path_counts = np.ones(1 << n, dtype=object)  # Paths with no unit vector, by endpoint.
            for t in range(1, (1 << n) // n + 2):
                path_counts[np.bitwise_count(points) == 1] = 0
                hit = 1 - Fraction(path_counts.sum(), 1 << (n + t - 1))
                yield None if hit <= bound(t, n) else {"n": n, "T": t, "met": str(hit)}
                path_counts = path_counts + path_counts[points ^ 1 << (t - 1) % n]

    scope = "the walk, exactly, for n <= 10 and every T until T n / 2^n exceeds 1"
    return exhaust(iter_witnesses(), scope=scope)


@claim(
    "cyclic.key-hidden",
    "Roch Theorem 3",
    "If a function encodes its key on the unit vectors, n membership queries recover the key, but "
    f"T cyclic-walk examples hit a unit vector with probability at most T n / 2^n {RECONSTRUCTED}",
    recorded=Verdict.BOUNDED,
    neighbour=lambda: check_hitting_bound(lambda t, n: Fraction(t, 1 << n)),
)
def check_key_hidden() -> Outcome:
    witnesses = (find_key_recovery_witness(n, key) for n in range(1, 7) for key in range(1 << n))
    recovery = exhaust(witnesses, scope="every key for n <= 6")
    return all_of([recovery, check_hitting_bound(lambda t, n: Fraction(t * n, 1 << n))])


pseudorandom_functions = assumed(
    "cyclic.pseudorandom",
    "Roch Theorem 3",
    "If one-way functions exist, so do families of pseudorandom functions",
    citation="Hastad, Impagliazzo, Levin and Luby (1999), as cited in the paper. It quantifies "
    "over all efficient algorithms, so no finite check applies; the keyed hash only illustrates it",
)
