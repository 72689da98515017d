"""Chapter 6: UDNF-L learns f by simulating a walk for a learner of g or R3."""

from collections.abc import Callable
from functools import cache
from itertools import islice
from typing import cast

from hypothesis import strategies as st

from rwverify.claims import claim
from rwverify.concepts.dnf import Dnf, Term
from rwverify.engines.sampling import sample
from rwverify.online import teach
from rwverify.points import Bits, from_bits, to_text
from rwverify.reductions.blocks import blocked, read_three
from rwverify.reductions.to_uniform import WalkToUniform
from rwverify.verdicts import Outcome, Verdict, Witness
from rwverify.walks import uniform_examples

from ..support.concept_classes import draw_dnf
from ..support.decorators import add_negative_control
from ..support.small_cases import build_strategy

_MAX_EXAMPLES = 2_000


class EvenFlipLearner:
    """A conservative white-box learner that requires a walk and several edges into each point.

    It learns a positive point only from a mistake on entering it by the flip of an even variable.
    """

    def __init__(self, n: int, known: tuple[Term, ...]) -> None:
        self.known_formula = cache(Dnf(n, known))
        self.true_points: set[int] = set()
        self.labels: set[tuple[int, int]] = set()
        self.previous = 0

    def evaluate_hypothesis(self, point: int) -> bool:
        return point in self.true_points or self.known_formula(point)

    def predict(self, x: Bits) -> int:
        return int(self.evaluate_hypothesis(from_bits(x)))

    def update(self, x: Bits, label: int) -> None:
        point = from_bits(x)
        flip = point ^ self.previous
        is_even_flip = flip.bit_count() == 1 and flip.bit_length() % 2 == 0
        if label and is_even_flip and not self.evaluate_hypothesis(point):
            self.true_points.add(point)
        self.labels.add((point, label))
        self.previous = point


@add_negative_control(create_learner=lambda n, known: EvenFlipLearner(n, ()))
@claim(
    "limits.simulation",
    "Bentov 6",
    "Given a conservative white-box learner for g, UDNF-L passes it only g's labels and identifies "
    "f.",
    recorded=Verdict.SAMPLED,
    depends_on=["limits.g-equivalent", "limits.r3-equivalent"],
)
def check_simulation(create_learner: Callable[..., EvenFlipLearner] = EvenFlipLearner) -> Outcome:
    def find_fault(case: tuple[tuple[Dnf, int], bool]) -> Witness | None:
        (f, seed), is_read_three = case
        simulation = WalkToUniform(f.n, create_learner, read_three=is_read_three, seed=seed)
        inner, blocks = cast(EvenFlipLearner, simulation.learner), simulation.blocks
        g = (read_three if is_read_three else blocked)(f, blocks.k)
        details = {"f": str(f), "formula": "R3" if is_read_three else "g", "seed": seed}
        labels = {blocks.expand_point(x): f(x) for x in range(1 << f.n)}
        for _ in islice(teach(simulation, f, uniform_examples(f.n, seed=seed)), _MAX_EXAMPLES):
            if all(inner.evaluate_hypothesis(point) == label for point, label in labels.items()):
                break
        else:
            return details | {"not identified after": _MAX_EXAMPLES}
        for point, label in inner.labels:
            if not label == g(point) == inner.evaluate_hypothesis(point):
                return details | {"point": to_text(point, g.n), "label": label, "g": int(g(point))}
        return None

    cases = st.tuples(build_strategy(draw_dnf, max_n=3), st.booleans())
    scope = "random DNFs, n <= 3, k = 9n, via g and R3; false-positive rate below 1e-50 per case"
    return sample(cases, find_fault, count=200, scope=scope)
