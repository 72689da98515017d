"""Bentov 6.1: doubling k from 9n until it reaches q, the number of terms, and the total cost."""

from collections.abc import Callable
from itertools import product, starmap

from rwverify.claims import Finding, Flaw, claim
from rwverify.engines.rules import Statement, numeric_claim, refuted_claim
from rwverify.probability.numbers import is_less, to_interval
from rwverify.verdicts import Outcome, Verdict, Witness, exhaust

MAX_N, MAX_Q, MAX_DEGREE = 8, 600, 3

# r is the minimum number of doublings after which k >= q.
_FINAL_K = Statement(
    "k <= 2*q",
    where={"k": "9*n*2**r"},
    given=["n >= 1", "q >= 1", "r >= 0", "k >= q", "r == 0 or k/2 < q"],
    integers="n q r",
)

last_k = refuted_claim(
    "limits.r3-last-k",
    "Bentov 6.1",
    _FINAL_K,
    witness={"n": 1, "q": 1, "r": 0},
    finding=Finding(Flaw.SIDE_CONDITION, "The initial value, 9n, may already exceed 2q."),
)

repaired_last_k = numeric_claim(
    "limits.r3-last-k.repaired",
    "Bentov 6.1",
    _FINAL_K.with_changes("k <= Max(9*n, 2*q)"),
    neighbour="k <= Max(9*n, q)",
    counterexample={"n": 1, "q": 10, "r": 1},
    repairs=last_k.id,
)


def list_k_values(n: int, q: int) -> list[int]:
    k_values = [9 * n]
    while k_values[-1] < q:
        k_values.append(2 * k_values[-1])
    return k_values


def check_cost(is_bounded: Callable[[int, int, int, int], bool], *, name: str) -> Outcome:
    """Check `is_bounded(cost, n, q, d)`, where p(N) = N^d. Skip q = 1, which has no restart."""

    def find_witness(n: int, q: int, degree: int) -> Witness | None:
        k_values = list_k_values(n, q)
        cost = sum((k * n) ** degree for k in k_values)
        case = {"n": n, "q": q, "p(N)": f"N^{degree}", "k": k_values, "sum of p(kn)": cost}
        return None if is_bounded(cost, n, q, degree) else case

    cases = product(range(1, MAX_N + 1), range(2, MAX_Q + 1), range(1, MAX_DEGREE + 1))
    sizes = f"n <= {MAX_N}, 2 <= q <= {MAX_Q}, p(N) = N^d with d <= {MAX_DEGREE}"
    return exhaust(starmap(find_witness, cases), scope=f"against {name}, for {sizes}")


@claim(
    "limits.r3-total",
    "Bentov 6.1",
    "The runs with k = 9n, 18n, ... cost less than p(9n^2) + p(2q) log q mistakes",
    recorded=Verdict.REFUTED,
    finding=Finding(
        Flaw.SLIP,
        "The last run has kn variables, so p(2q) should be p(2qn). The logarithm counts doublings "
        "and needs base 2, and each restart costs one more mistake. The total stays polynomial.",
    ),
)
def check_total_cost() -> Outcome:
    def is_bounded(cost: int, n: int, q: int, degree: int) -> bool:
        bound = (9 * n * n) ** degree + (2 * q) ** degree * to_interval(q).log()
        return is_less(to_interval(cost), bound)

    return check_cost(is_bounded, name="the printed bound")


def check_repaired_bound(max_run_size: Callable[[int, int], int], *, name: str) -> Outcome:
    def is_bounded(cost: int, n: int, q: int, degree: int) -> bool:
        cost += len(list_k_values(n, q)) - 1  # One mistake for each restart.
        log2_q = q.bit_length() - 1
        return bool(cost <= (9 * n * n) ** degree + (max_run_size(n, q) ** degree + 1) * log2_q)

    return check_cost(is_bounded, name=f"p(9n^2) + (p({name}) + 1) floor(log2 q)")


repaired_total_cost = claim(
    "limits.r3-total.repaired",
    "Bentov 6.1",
    "With the mistake that ends each abandoned run, the runs cost at most "
    "p(9n^2) + (p(2qn) + 1) log2 q mistakes",
    recorded=Verdict.BOUNDED,
    repairs="limits.r3-total",
    neighbour=lambda: check_repaired_bound(lambda _, q: 2 * q, name="2q"),
)(lambda: check_repaired_bound(lambda n, q: 2 * q * n, name="2qn"))
