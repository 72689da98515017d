"""Z3 wrapper: applies `rlimit` and a wall-clock timeout, and records each decided query."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import StrEnum
from random import Random
from threading import Thread

import z3

from rwverify.engines.smt.contexts import copy_to_new_context, has_original_sorts
from rwverify.engines.smt.queries import Query
from rwverify.engines.smt.smtlib import to_smtlib
from rwverify.verdicts import Outcome, Verdict, Witness

# In Z3's resource units, which unlike seconds are the same on every machine.
DEFAULT_BUDGET = 5_000_000
TIMEOUT_SECONDS = 60
_TRUE = z3.BoolVal(True)


class Status(StrEnum):
    SAT = "sat"
    UNSAT = "unsat"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Answer:
    status: Status
    model: z3.ModelRef = None


_record: ContextVar[list[Query] | None] = ContextVar("record", default=None)


@contextmanager
def record_queries() -> Iterator[list[Query]]:
    """Collect every query that is decided inside the block."""
    queries: list[Query] = []
    with _record.set(queries):
        yield queries


def decide_formulas(
    formulas: Iterable[z3.BoolRef], *, name: str, budget: int = DEFAULT_BUDGET, **options: int
) -> Answer:
    """Decide whether `formulas` are jointly satisfiable. `options` are passed to Z3."""
    query = z3.And(*formulas, z3.BoolVal(True))
    for keeps_sorts in (False, True):
        copy = copy_to_new_context(query, keeps_sorts=keeps_sorts)
        solver = z3.Solver(ctx=copy.ctx)
        solver.set(rlimit=budget, ctrl_c=False, **options)
        solver.add(copy)
        status = _check_with_timeout(solver)
        if status is not Status.SAT or has_original_sorts(solver.model()):
            break
    if status is not Status.UNKNOWN and (record := _record.get()) is not None:
        record.append(Query(name, to_smtlib(query, name=name, status=status), status.value))
    if status is Status.SAT:
        return Answer(status, solver.model().translate(z3.main_ctx()))
    return Answer(status)


class ModelFinder:
    """Incremental search for test inputs. Its answers prove nothing, so they are not logged.

    Z3's default models are mostly false, which hides differences between set operations. So each
    model gives random values to as many of `bits` as the conditions allow.
    """

    def __init__(self, facts: Iterable[z3.BoolRef], bits: Iterable[z3.BoolRef]) -> None:
        self._solver, self._random = z3.SimpleSolver(), Random(0)
        self._solver.set(rlimit=DEFAULT_BUDGET, timeout=1000 * TIMEOUT_SECONDS, ctrl_c=False)
        self._solver.add(*facts)
        self._literals: dict[int, tuple[z3.BoolRef, z3.BoolRef, z3.BoolRef]] = {}
        self._bits = [self._define_literals(bit) for bit in bits]

    def check_conditions(self, conditions: Iterable[tuple[z3.BoolRef, bool]]) -> Status:
        """Decide whether each formula in `conditions` can have its paired truth value."""
        required = [self._define_literals(formula)[value] for formula, value in conditions]
        preferred = [literals[self._random.getrandbits(1)] for literals in self._bits]
        while (status := self._check_assuming(required + preferred)) is Status.UNSAT:
            core = {literal.ast.value for literal in self._solver.unsat_core()}
            relaxed = [literal for literal in preferred if literal.ast.value not in core]
            if len(relaxed) == len(preferred):
                break
            preferred = relaxed
        self._model = self._solver.model() if status is Status.SAT else None
        return status

    def iter_bit_values(self) -> Iterator[bool]:
        """Yield the value of each of `bits` in the latest model."""
        return (self._evaluate_term(literals[True]).eq(_TRUE) for literals in self._bits)

    def read_integer(self, term: z3.ArithRef) -> int:
        return int(self._evaluate_term(term).as_long())

    def _evaluate_term(self, term: z3.ExprRef) -> z3.ExprRef:
        assert self._model is not None
        return self._model.eval(term, model_completion=True)

    def _check_assuming(self, literals: list[z3.BoolRef]) -> Status:
        """Call Z3's C API, since `Solver.check` spends longer on casts than Z3 does on these."""
        array = (z3.Ast * len(literals))(*(literal.ast for literal in literals))
        context, solver = self._solver.ctx.ref(), self._solver.solver
        answer = z3.Z3_solver_check_assumptions(context, solver, len(literals), array)
        return Status(str(z3.CheckSatResult(answer)))

    def _define_literals(self, formula: z3.BoolRef) -> tuple[z3.BoolRef, z3.BoolRef, z3.BoolRef]:
        """Return literals for the negation of `formula` and for `formula`, and keep it alive."""
        if (key := formula.get_id()) not in self._literals:
            name = z3.Bool(f"literal {len(self._literals)}")
            self._solver.add(name == formula)
            self._literals[key] = z3.Not(name), name, formula
        return self._literals[key]


def _check_with_timeout(solver: z3.Solver) -> Status:
    answers: list[Status] = []
    search = Thread(target=lambda: answers.append(Status(str(solver.check()))), daemon=True)
    search.start()
    try:
        search.join(TIMEOUT_SECONDS)
        return answers[0] if answers else Status.UNKNOWN
    finally:
        if not answers:
            solver.ctx.interrupt()


def prove(
    conclusion: z3.BoolRef,
    *,
    given: Iterable[z3.BoolRef] = (),
    name: str,
    scope: str,
    replay: Callable[[z3.ModelRef], Witness | None],
    budget: int = DEFAULT_BUDGET,
) -> Outcome:
    """Prove that the premises `given` are satisfiable and imply `conclusion`.

    `replay` evaluates a countermodel on the original statement or code. It returns the witness, or
    None if the model is spurious.
    """
    premises = list(given)
    answer = decide_formulas([*premises, z3.Not(conclusion)], name=name, budget=budget)
    if answer.status is Status.UNKNOWN:
        return Outcome(Verdict.UNKNOWN, f"Z3 returned unknown on: {name}")
    if answer.status is Status.SAT:
        if witness := replay(answer.model):
            return Outcome(Verdict.REFUTED, scope, witness=witness)
        return Outcome(Verdict.UNKNOWN, f"Z3's countermodel does not replay for: {name}")
    if premises:
        example = decide_formulas(premises, name=f"premises of {name}", budget=budget)
        if example.status is not Status.SAT:
            return Outcome(Verdict.UNKNOWN, f"no case meets the premises of: {name}")
    return Outcome(Verdict.PROVED, scope, steps=(f"Z3: {name}",))
