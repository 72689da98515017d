"""Exact expected mistakes on every small target, for the uniform walk from the zero point."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from math import inf
from statistics import fmean

from rwverify.concepts.concept import Concept
from rwverify.engines.exact import Analysis, Quantity, TooLargeError, analyse_each, analyse_machine
from rwverify.engines.scenario_runner import run_isolated
from rwverify.engines.state_search import STEP_CACHE_SIZE, compute_state_limit, create_state_machine
from rwverify.runtime.discovery import LearnerFactory
from rwverify.runtime.learner_sources import LearnerSource
from rwverify.runtime.protocol import WorkerError
from rwverify.target_classes import get_target_class
from rwverify.target_classes.definition import TargetClass
from rwverify.vocabulary.tracing import is_traceable

_INFINITY = Quantity(inf, 0.0)


@dataclass(frozen=True)
class Expectations:
    """Expected mistakes on a prefix of the small targets, and the reason if it is incomplete."""

    mistakes: list[Quantity]
    incomplete_reason: str | None = None


@dataclass(frozen=True)
class Difference:
    target: Concept
    mistakes: Quantity
    baseline: Quantity

    @property
    def amount(self) -> float:
        """The difference: exact between fractions, and otherwise 0 within the rounding error."""
        own, other = self.mistakes, self.baseline
        if own.fraction is not None and other.fraction is not None:
            return float(own.fraction - other.fraction)
        error = own.error + other.error
        is_equal = own.value == other.value or abs(own.value - other.value) <= error
        return 0.0 if is_equal else own.value - other.value

    def __str__(self) -> str:
        return (
            f"{self.target} at n = {self.target.n}, {self.mistakes.value:.4f} against "
            f"{self.baseline.value:.4f} ({self.amount:+.3g})"
        )


def compute_expectations(source: LearnerSource, class_name: str) -> Expectations:
    try:
        return run_isolated(source, partial(_compute_expectations, class_name))
    except WorkerError as error:
        return Expectations([], f"it {error.cause}")


def list_differences(
    target_class: TargetClass, learner: Expectations, baseline: Expectations
) -> list[Difference]:
    """Return the differences on the targets of each n that is complete for both learners."""
    targets = _list_small_targets(target_class)
    complete_count = min(len(learner.mistakes), len(baseline.mistakes))
    incomplete = {target.n for target in targets[complete_count:]}
    differences = map(Difference, targets, learner.mistakes, baseline.mistakes, strict=False)
    return [each for each in differences if each.target.n not in incomplete]


def format_differences(differences: Sequence[Difference], baseline: str) -> str:
    scope = f"all {len(differences)} targets with n <= {differences[-1].target.n}"
    fewer, more = (sum(sign * each.amount > 0 for each in differences) for sign in (-1, 1))
    if not fewer and not more:
        return f"Exact expected mistakes equal those of {baseline} on {scope}."
    worst, best = (select(differences, key=lambda each: each.amount) for select in (max, min))
    return (
        f"Exact expected mistakes differ from those of {baseline}. Of {scope}, they are lower on "
        f"{fewer} and higher on {more}; the mean change is "
        f"{fmean(each.amount for each in differences):+.3g}."
        + (f" Worst: {worst}." if more else "")
        + (f" Best: {best}." if fewer else "")
    )


def _list_small_targets(target_class: TargetClass) -> list[Concept]:
    sizes = range(1, target_class.test_plan.max_exhaustive_n + 1)
    return [target for n in sizes for target in target_class.all_targets(n)]


def _compute_expectations(class_name: str, factory: LearnerFactory) -> Expectations:
    targets, values = _list_small_targets(get_target_class(class_name)), []
    try:
        for analysis in _iter_analyses(factory, targets):
            values.append(analysis.expected_mistakes or _INFINITY)
    except TooLargeError:
        return Expectations(values, f"it has too many states at n = {targets[len(values)].n}")
    except Exception as error:
        return Expectations(values, str(error))
    return Expectations(values)


def _iter_analyses(factory: LearnerFactory, targets: list[Concept]) -> Iterator[Analysis]:
    if is_traceable(factory):
        yield from analyse_each(factory, targets, max_states=compute_state_limit(4))
        return
    for n, group in groupby(targets, key=lambda target: target.n):
        machine = create_state_machine(factory, n, cache_size=STEP_CACHE_SIZE)
        with machine.adapter.preserve_state():
            for target in group:
                machine.check_fidelity(factory, target, walk_count=1)
                yield analyse_machine(machine, target, max_states=compute_state_limit(n))
