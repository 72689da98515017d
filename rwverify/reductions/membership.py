"""Section 4.1 of Bentov's thesis: k-junta learning with membership queries and a universal set."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import combinations
from math import ceil, comb, log
from random import Random

from rwverify.concepts.junta import Junta
from rwverify.errors import InputError
from rwverify.points import find_edge_between, iter_set_bits, to_mask

MAX_K = 16


def universal_set(n: int, k: int, *, failure: float = 1e-9, seed: int = 0) -> list[int]:
    """Sample a point set that is (`n`, `k`)-universal, except with probability `failure`."""
    if not 0 <= k <= min(n, MAX_K):
        raise InputError(f"k is {k}: use a value from 0 to {min(n, MAX_K)}")
    if not 0 < failure < 1:
        raise InputError(f"failure is {failure}: use a value strictly between 0 and 1")
    # Each of the C(n,k) 2^k assignments is missed with probability at most exp(-size / 2^k).
    size = ceil(2**k * (log(comb(n, k) << k) - log(failure)))
    if 1 << n <= size:
        return list(range(1 << n))
    random = Random(seed)
    return [random.getrandbits(n) for _ in range(size)]


def is_universal(points: Sequence[int], n: int, k: int) -> bool:
    masks = map(to_mask, combinations(range(n), k))
    return all(len({point & mask for point in points}) == 1 << k for mask in masks)


def learn_junta(n: int, membership: Callable[[int], bool], universal: Iterable[int]) -> Junta:
    """Return the target, given points that are `universal` for its number of relevant variables.

    No point is queried twice. Beyond the set, each relevant variable costs log2(n) queries.
    """
    ask, points, found = cache(membership), list(universal), 0
    while True:
        representatives: dict[int, int] = {}
        for point in points:
            other = representatives.setdefault(point & found, point)
            if ask(other) != ask(point):
                # The points agree on `found`, so the edge is on a new relevant variable.
                found |= 1 << find_edge_between(ask, *sorted((other, point), key=ask)).variable
                break
        else:
            break
    if len(representatives) < 1 << found.bit_count():
        raise InputError(
            f"the target has at least {found.bit_count()} relevant variables, and the points "
            "do not cover all their assignments: pass a universal set for a larger k"
        )
    return Junta.from_function(n, iter_set_bits(found), lambda point: ask(representatives[point]))
