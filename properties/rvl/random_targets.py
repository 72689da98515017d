"""Runs of RVL and its extensions to identification on random targets."""

from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from hypothesis import strategies as st

from rwverify import juntas, strategies
from rwverify.claims import claim
from rwverify.concepts.junta import Junta, sample_junta
from rwverify.engines.sampling import sample
from rwverify.learners import rvl
from rwverify.points import iter_set_bits, to_text
from rwverify.verdicts import Outcome, Verdict, Witness, all_of
from rwverify.walks import Walk

from ..support.decorators import add_negative_control
from ..support.small_cases import SEEDS
from .mistake_chain import check_failure_probability

_MAX_TRIALS = 200_000
_DELTA = 0.01


class RunPlan(NamedTuple):
    target: Junta
    start: int
    seed: int

    @property
    def k(self) -> int:
        return self.target.relevant.bit_count()

    def generate_walk(self) -> Iterator[int]:
        return Walk.UNIFORM.points(self.target.n, seed=self.seed, start=self.start)

    def build_witness(self, **details: object) -> Witness:
        n = self.target.n
        parameters = {"n": n, "target": str(self.target), "start": to_text(self.start, n)}
        return {**parameters, "seed": self.seed, **details}


def build_run_strategy(*, max_n: int, max_k: int) -> st.SearchStrategy[RunPlan]:
    # Hypothesis is biased to constants and other small tables, so half of the targets are uniform.
    uniform = st.builds(
        lambda n, seed: sample_junta(n, min(n, max_k), Random(seed)), st.integers(1, max_n), SEEDS
    )
    return (strategies.juntas(max_n=max_n, max_k=max_k) | uniform).flatmap(
        lambda target: st.builds(RunPlan, st.just(target), strategies.points(target.n), SEEDS)
    )


def find_run_fault(
    run: RunPlan, learner: rvl.Rvl, walk: Iterable[int], *, max_mistakes: float, max_trials: int
) -> Witness | None:
    """Run `learner` until its hypothesis equals the target, then check that no mistake follows."""
    target, trials = run.target, iter(walk)
    expected = Junta.from_function(target.n, iter_set_bits(target.relevant), target)
    mistakes = 0
    for point in islice(trials, max_trials):
        mistake = learner.observe(point, label := target(point)) != label
        mistakes += mistake
        if mistakes > max_mistakes:
            return run.build_witness(fault=f"over {max_mistakes:.0f} mistakes")
        if (mistake or not mistakes) and learner.hypothesis() == expected:
            later = islice(trials, 10 * target.n)
            if any(learner.observe(x, target(x)) != target(x) for x in later):
                return run.build_witness(fault="a mistake after the hypothesis equalled the target")
            return None
    return run.build_witness(fault=f"hypothesis {learner.hypothesis()} after {max_trials:,} trials")


def compute_mistake_bound(k: int) -> float:
    """Return the bound of section 4.2. For `k` = 0 only the first prediction can be a mistake."""
    return 2.0**k + (k * rvl.alpha(k, _DELTA) if k else 0)


def _check_known_k(*, slack: int, max_n: int, max_k: int, max_trials: int = _MAX_TRIALS) -> Outcome:
    def find_fault(run: RunPlan) -> Witness | None:
        k = max(0, run.k + slack)
        learner, walk = rvl.Rvl(run.target.n, k), run.generate_walk()
        bound = compute_mistake_bound(k)
        return find_run_fault(run, learner, walk, max_mistakes=bound, max_trials=max_trials)

    k_text = f"r{slack:+}" if slack else "r"
    scope = f"k = {k_text}, for r <= {max_k} relevant variables of n <= {max_n}"
    runs = build_run_strategy(max_n=max_n, max_k=max_k)
    return sample(runs, find_fault, count=15 if slack > 0 else 50, scope=scope)


@claim(
    "rvl.identifies",
    "Bentov 4.1",
    "RVL identifies a k-junta exactly, within 2^k + k alpha(k, delta) mistakes.",
    recorded=Verdict.SAMPLED,
    neighbour=lambda: _check_known_k(slack=-1, max_n=2, max_k=2, max_trials=100),
)
def check_identification() -> Outcome:
    exact_k = _check_known_k(slack=0, max_n=40, max_k=5)
    return all_of([exact_k, _check_known_k(slack=1, max_n=4, max_k=1)])


@add_negative_control(margin=1, max_n=4)
@claim(
    "rvl.unknown-k",
    "Bentov 4.4.1",
    "Raising k' by one whenever a run shows that it is too small, and keeping the variables found, "
    "identifies a function of exactly k variables in the run with k' = k, within the sum of RVL's "
    "mistake bounds for k' = 1 to k.",
    recorded=Verdict.SAMPLED,
    depends_on=["rvl.budget", "rvl.table"],
)
def check_unknown_k(*, margin: int = 0, max_n: int = 30) -> Outcome:
    def find_fault(run: RunPlan) -> Witness | None:
        learner = rvl.Rvl(run.target.n)
        expected_k = max(1, run.k - margin)
        bound = sum(compute_mistake_bound(k) for k in range(1, expected_k + 1))
        walk = run.generate_walk()
        fault = find_run_fault(run, learner, walk, max_mistakes=bound, max_trials=_MAX_TRIALS)
        return fault or (run.build_witness(last_k=learner.k) if learner.k != expected_k else None)

    scope = f"k <= 5, n <= {max_n}"
    return sample(build_run_strategy(max_n=max_n, max_k=5), find_fault, count=50, scope=scope)


@add_negative_control(slack=-1, max_n=2, max_trials=100)
@claim(
    "rvl.partial",
    "Bentov 4.4.2",
    "A k-junta is identified from pairs of successive points seen c0 n steps apart, with at most n "
    "times RVL's bound on mistakes when both points of a pair must be predicted.",
    recorded=Verdict.SAMPLED,
)
def check_partial_walk(slack: int = 0, max_n: int = 20, max_trials: int = _MAX_TRIALS) -> Outcome:
    def find_fault(case: tuple[RunPlan, int, bool]) -> Witness | None:
        run, c0, knows_k = case
        n, k = run.target.n, max(0, run.k + slack)
        pairs = juntas.observed_pairs(n, gap=c0 * n, seed=run.seed, start=run.start)
        learner = juntas.PartialRvl(n, k if knows_k else None)
        bound = n * sum(map(compute_mistake_bound, range(k + 1)))
        fault = find_run_fault(run, learner, pairs, max_mistakes=bound, max_trials=max_trials)
        return fault and {**fault, "c0": c0, "knows k": knows_k}

    cases = st.tuples(build_run_strategy(max_n=max_n, max_k=4), st.integers(1, 4), st.booleans())
    return sample(cases, find_fault, count=50, scope=f"k <= 4, known or not; n <= {max_n}; c0 <= 4")


def _compute_budget(f: Junta, delta: float) -> int:
    sensitivity = juntas.compute_min_sensitivity(f)
    return juntas.SensitiveRvl(f.n, f.n, sensitivity=sensitivity, delta=delta).compute_budget()


def _check_parities(*, margin: int) -> Outcome:
    def find_fault(case: tuple[int, int, int]) -> Witness | None:
        n, variables, seed = case
        k = variables.bit_count()
        learner, phase_2_trials = juntas.ParityRvl(n, max(0, k - margin)), 0
        walk = Walk.UNIFORM.points(n, seed=seed, start=Random(seed).getrandbits(n))
        details = {"n": n, "parity of": to_text(variables, n), "seed": seed}
        for point in islice(walk, _MAX_TRIALS):
            label = (point & variables).bit_count() % 2 == 1
            phase_2_trials += isinstance(learner.phase, rvl.LookupTable)
            if learner.observe(point, label) != label and phase_2_trials:
                return details | {"fault": "a mistake after phase 1"}
            if phase_2_trials > 100:
                return None
        return details | {"fault": "phase 1 did not end"}

    cases = st.integers(1, 64).flatmap(lambda n: st.tuples(st.just(n), strategies.points(n), SEEDS))
    return sample(cases, find_fault, count=20, scope="parities of any number of n <= 64 variables")


@claim(
    "rvl.sensitivity",
    "Bentov 4.4.3",
    "If the minimal sensitivity is 1/S, a budget of alpha S/2^(k-1) keeps the failure probability "
    "within delta. A parity has S = 1, and is identified with no further mistake after phase 1.",
    recorded=Verdict.SAMPLED,
    depends_on=["rvl.mistakes", "rvl.budget"],
    neighbour=lambda: _check_parities(margin=1),
)
def check_sensitivity() -> Outcome:
    return all_of([check_failure_probability(_compute_budget), _check_parities(margin=0)])
