"""A phase: a DNF learner between two informative mistakes, measured by running its trials.

The learners are symmetric in the variables and in their signs. So one monotone target for each
multiset of term widths, run from every first point, represents all of their targets.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import accumulate, pairwise, product, starmap
from typing import Any, NamedTuple

from rwverify.concepts.dnf import Dnf, Term
from rwverify.engines.exact.traced import TracedSearch
from rwverify.engines.induction.validation import build_validated_trace
from rwverify.points import format_variable, iter_set_bits, to_text
from rwverify.verdicts import Witness
from rwverify.vocabulary import Table, Variable
from rwverify.vocabulary.harness import RunningLearner, VocabularyLearner, create_record
from rwverify.vocabulary.values import create_full_set

from .small_cases import iter_canonical_targets

type Rows = tuple[tuple[str, Table], ...]

_TABLES = ("terms", "positive", "negative")  # `RomDnfL` has the first, `RoDnfL` the others.
MODES = (False, True)  # The values of `mode_b`.


class TrialResult(NamedTuple):
    """The result of one trial. `rows` holds the new rows, or None if they are unchanged."""

    mistake: bool
    rows: Rows | None
    mode_b: bool

    @property
    def informative(self) -> bool:
        return self.mistake and self.rows is not None

    @property
    def noninformative(self) -> bool:
        return self.mistake and self.rows is None


class MistakeCounts(NamedTuple):
    """The numbers of edges into one point that cause each kind of mistake."""

    informative: int
    noninformative: int


@dataclass(eq=False)
class Phase:
    """A learner's rows and, if one is known, a walk that reaches them."""

    learner: type
    target: Dnf
    rows: Rows
    walk: list[int] = field(default_factory=list)

    def run_trial(self, point: int, i: Variable, mode_b: bool) -> TrialResult:
        """Run the learner's trial that flips variable `i` at `point`."""
        fields, end = dict(self.rows, mode_b=mode_b), point ^ 1 << i
        state, label = create_record(self.learner, fields), self._cached_target(end)
        instance = RunningLearner(self.target.n, state, point, self._cached_target(point))
        mistake = instance.observe(end, label) != label
        fields["mode_b"] = state.mode_b
        rows = None if vars(state) == fields else get_rows(state)
        return TrialResult(mistake, rows, state.mode_b)

    @cached_property
    def _cached_target(self) -> Callable[[int], bool]:
        return cache(self.target)

    @cached_property
    def informative_steps(self) -> dict[tuple[int, Variable], Rows]:
        """The new rows for each (point, variable) whose flip causes an informative mistake."""
        steps = product(range(1 << self.target.n), range(self.target.n))
        trials = ((step, self.run_trial(*step, False)) for step in steps)
        return {step: rows for step, (mistake, rows, _) in trials if mistake and rows}

    def count_mistakes(self, point: int, flips: Iterable[Variable], mode_b: bool) -> MistakeCounts:
        trials = [self.run_trial(point ^ 1 << i, i, mode_b) for i in flips]
        informative = sum(trial.informative for trial in trials)
        return MistakeCounts(informative, sum(trial.noninformative for trial in trials))

    def get_row(self, i: Variable) -> Term:
        return Term(*(table[i].mask for _, table in self.rows))

    def format_row(self, i: Variable) -> str:
        return " ".join(self.get_row(i).format_literals())

    @cached_property
    def undiscovered(self) -> list[Term]:
        """The target's terms that no row equals."""
        terms, get_row = self.target.terms, self.get_row
        return [term for term in terms if term not in map(get_row, iter_set_bits(term.variables))]

    def find_true_terms(self, point: int) -> list[Term]:
        return [term for term in self.target.terms if point & term.positive == term.positive]

    def is_good(self, point: int) -> bool:
        """Return whether `point` satisfies exactly one term, and that term is undiscovered."""
        terms = self.find_true_terms(point)
        return len(terms) == 1 and terms[0] in self.undiscovered

    @cached_property
    def good_points(self) -> list[int]:
        return list(filter(self.is_good, range(1 << self.target.n)))

    def build_witness(self, **details: Any) -> Witness:
        n = self.target.n
        walk = {"walk": " ".join(to_text(point, n) for point in self.walk)} if self.walk else {}
        rows = {format_variable(i): self.format_row(i) for i in range(n)}
        return {"target": str(self.target), **walk, "rows": rows, **details}


def get_rows(state: Any) -> Rows:
    fields = vars(state)
    return tuple([(name, fields[name]) for name in _TABLES if name in fields])


def create_learner(learner: type, n: int) -> RunningLearner:
    return RunningLearner(n, learner(create_full_set(n)))


def run_to_phase(learner: type, target: Dnf, walk: list[int]) -> Phase:
    """Run `learner` on `walk` and return the phase that it reaches."""
    instance = create_learner(learner, target.n)
    for point in walk:
        instance.observe(point, target(point))
    return Phase(learner, target, get_rows(instance.state), walk)


def build_discovery_walk(terms: Iterable[Term]) -> list[int]:
    """Return a walk from 0 that satisfies each of `terms` alone and flips its variables there."""
    walk = [0]
    for term in terms:
        variables = list(iter_set_bits(term.variables))
        double_flips = sorted(2 * variables) if len(variables) > 1 else []
        for i in (*variables, *double_flips, *variables):
            walk.append(walk[-1] ^ 1 << i)
    return walk


def build_phase(learner: type, widths: Sequence[int], discovered: int, irrelevant: int) -> Phase:
    """Return the phase after `discovered` terms of a monotone target with these term `widths`."""
    terms = starmap(range, pairwise(accumulate(widths, initial=0)))
    target = Dnf.from_monotone_terms(sum(widths) + irrelevant, terms)
    return run_to_phase(learner, target, build_discovery_walk(target.terms[:discovered]))


@cache
def find_reachable_phases(learner: VocabularyLearner, max_n: int) -> list[Phase]:
    """Return every phase with n <= `max_n`, up to renaming, smallest first and without walks."""
    traced, phases = build_validated_trace(learner), []
    for target in iter_canonical_targets(max_n):
        search = TracedSearch(traced, learner(target.n).state, target)
        search.build_chain(range(1 << target.n), is_equivalent=lambda _: True)
        states = map(search.get_state, range(len(search.state_table)))
        reached = dict.fromkeys(map(get_rows, states))
        phases += [Phase(learner.definition, target, rows) for rows in reached]
    return phases
