"""SMT-LIB encoding of concepts, and equivalence checking with Z3."""

from collections.abc import Sequence

import z3

from rwverify.concepts.compression import compress_dnf
from rwverify.concepts.dnf import Dnf
from rwverify.concepts.expression import Expression, Operator
from rwverify.concepts.junta import Junta
from rwverify.engines.solver import Status, decide_formulas
from rwverify.errors import UndecidedError
from rwverify.points import iter_set_bits, to_mask, to_text
from rwverify.verdicts import Outcome, Verdict

type Encodable = Dnf | Expression | Junta

_RLIMIT = 50_000_000


def equivalent(first: Encodable, second: Encodable) -> Outcome:
    """Check `first` and `second` for equivalence: proved, refuted with a point, or unknown."""
    n = max(first.n, second.n)
    scope = f"every point of {n:,} variables"
    try:
        point = find_differing_point(first, second)
    except UndecidedError as error:
        return Outcome(Verdict.UNKNOWN, str(error))
    if point is None:
        return Outcome(Verdict.PROVED, scope, steps=("Z3: the concepts agree at every point",))
    values = {"first": int(first(point)), "second": int(second(point))}
    return Outcome(Verdict.REFUTED, scope, witness={"point": to_text(point, n), **values})


def find_differing_point(first: Encodable, second: Encodable) -> int | None:
    """Return a point where `first` and `second` differ, or None. May raise `UndecidedError`."""
    variables = get_occurring_variables(first) | get_occurring_variables(second)
    question = "whether two concepts differ"
    condition = f"(xor {encode_concept(first, 'x')} {encode_concept(second, 'x')})"
    points = find_points([condition], "x", variables, question=question)
    if points and first(points[0]) == second(points[0]):
        raise UndecidedError(f"Z3's point does not replay for: {question}")
    return points[0] if points else None


def get_occurring_variables(concept: Encodable) -> int:
    """Return the bitmask of the variables that occur in `concept`, relevant or not."""
    return to_mask(concept.variables) if isinstance(concept, Junta) else concept.variables


def encode_concept(concept: Encodable, point: str) -> str:
    """Encode `concept` in SMT-LIB, with variable i as the constant `{point}{i}`.

    Z3 parses text far faster than its Python API builds terms.
    """
    if isinstance(junta := compress_dnf(concept), Junta):
        diagram = _encode_table(junta.table, [f"{point}{i}" for i in junta.variables])
        if not isinstance(concept, Dnf) or diagram.count("ite") < concept.literal_count:
            return diagram
    assert not isinstance(concept, Junta)
    expression = Expression.from_dnf(concept) if isinstance(concept, Dnf) else concept
    return expression.fold(lambda variable: f"{point}{variable}", _encode_gate)


def _encode_gate(operator: Operator, operands: list[str]) -> str:
    if not operands:
        return "true" if operator is Operator.AND else "false"
    if len(operands) == 1 and operator is not Operator.NOT:
        return operands[0]
    return f"({operator.name.lower()} {' '.join(operands)})"


def _encode_table(table: int, names: list[str]) -> str:
    """Encode the truth table `table` as a decision diagram that shares equal subtables."""
    levels, subtables = [], {table: 0}
    for depth, name in reversed(list(enumerate(names))):
        size, children, bindings = 1 << depth, dict[int, int](), []
        for subtable, k in subtables.items():
            halves = subtable >> size, subtable & (1 << size) - 1
            high, low = (children.setdefault(half, len(children)) for half in halves)
            bindings.append(f"(t{k} (ite {name} t{high} t{low}))")
        levels.append(bindings)
        subtables = children
    levels.append([f"(t{k} {'true' if bit else 'false'})" for bit, k in subtables.items()])
    lets = "".join(f"(let ({' '.join(bindings)}) " for bindings in reversed(levels))
    return f"{lets}t0{')' * len(levels)}"


def find_points(
    conditions: Sequence[str], points: Sequence[str], variables: int, *, question: str
) -> list[int] | None:
    """Solve `conditions` for `points`, which are 0 outside `variables`; return None if unsat."""
    indices = list(iter_set_bits(variables))
    script = [f"(declare-const {point}{i} Bool)" for point in points for i in indices]
    script += (f"(assert {condition})" for condition in conditions)
    answer = decide_formulas(z3.parse_smt2_string("\n".join(script)), name=question, budget=_RLIMIT)
    if answer.status is Status.UNKNOWN:
        raise UndecidedError(f"Z3 returned unknown on: {question}")
    if answer.status is Status.UNSAT:
        return None
    true_bits = {bit.name() for bit in answer.model.decls() if z3.is_true(answer.model[bit])}
    return [to_mask(i for i in indices if f"{name}{i}" in true_bits) for name in points]
