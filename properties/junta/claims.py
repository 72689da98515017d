"""Section 4.1: learning juntas from membership queries, and juntas as DNFs and decision trees."""

from rwverify.claims import claim
from rwverify.concepts.decision_tree import DecisionTree
from rwverify.concepts.junta import Junta, iter_juntas, sample_junta
from rwverify.engines.sampling import sample
from rwverify.errors import InputError
from rwverify.points import iter_set_bits
from rwverify.reductions.membership import is_universal, learn_junta, universal_set
from rwverify.verdicts import Outcome, Verdict, Witness

from ..support.concept_classes import draw_tree
from ..support.decorators import Faults, add_negative_control, exhaust_cases
from ..support.small_cases import build_strategy, find_error_points

_SECTION = "Bentov 4.1"


@add_negative_control(max_points=1)
@claim(
    "junta.membership-learner",
    _SECTION,
    "Membership queries on an (n,k)-universal set, and k log2(n) more, identify a k-junta.",
    recorded=Verdict.SAMPLED,
)
def check_membership_learner(*, max_points: int | None = None) -> Outcome:
    def find_fault(case: tuple[Junta, int]) -> Witness | None:
        (target, seed), n, k = case, case[0].n, len(case[0].variables)
        points, queries = universal_set(n, k, seed=seed)[:max_points], []

        def query_membership(point: int) -> bool:
            queries.append(point)
            return target(point)

        details = {"target": str(target), "n": n, "seed": seed}
        try:
            learned = learn_junta(n, query_membership, points)
        except InputError as error:
            return details | {"fault": str(error)}
        if learned != Junta.from_function(n, iter_set_bits(target.relevant), target):
            return details | {"learned": str(learned)}
        if len(queries) > len(points) + k * (n - 1).bit_length():
            return details | {"queries": len(queries)}
        if n <= 10 and not is_universal(points, n, k):
            return details | {"fault": "the set is not universal"}
        return None

    cases = build_strategy(lambda n, rng: sample_junta(n, rng.randint(0, min(n, 4)), rng), max_n=99)
    scope = "k <= 4, n <= 99; false-positive rate below 1e-9 per case"
    return sample(cases, find_fault, count=40, scope=scope)


@add_negative_control(margin=1)
@claim(
    "junta.small-dnf",
    _SECTION,
    "A k-junta is a DNF of at most 2^k terms, so a (c log n)-junta is an n^c-term DNF.",
    recorded=Verdict.BOUNDED,
)
@exhaust_cases("every 3-junta on 4 variables")
def check_small_dnf(*, margin: int = 0) -> Faults:
    for junta in iter_juntas(4, 3):
        dnf, k = junta.to_dnf(), len(junta.variables)
        is_correct = not find_error_points(dnf, junta) and len(dnf.terms) <= 2**k - margin
        yield None if is_correct else {"k": k, "dnf": str(dnf)}


@add_negative_control(margin=2)
@claim(
    "junta.decision-tree",
    _SECTION,
    "A decision tree with k leaves is a k-junta.",
    recorded=Verdict.SAMPLED,
)
def check_decision_tree(*, margin: int = 0) -> Outcome:
    def find_fault(case: tuple[DecisionTree, int]) -> Witness | None:
        tree = case[0]
        leaf_count = len(list(tree.iter_branches())) + 1
        relevant_count = Junta.from_function(tree.n, range(tree.n), tree).relevant.bit_count()
        witness = {"tree": str(tree), "relevant": relevant_count}
        return witness if relevant_count > leaf_count - margin else None

    cases = build_strategy(draw_tree, max_n=7)
    return sample(cases, find_fault, count=50, scope="random trees, n <= 7")
