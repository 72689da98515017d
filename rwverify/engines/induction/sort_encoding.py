"""Z3 encoding of the vocabulary's sorts and operations.

Variables are an uninterpreted sort. A set is a predicate on them, and a table a relation.
"""

from collections.abc import Callable, Hashable, Mapping
from functools import cache
from itertools import product
from typing import Any

import z3

from rwverify.points import from_bits
from rwverify.vocabulary.expressions import Expression, Operation, Sort
from rwverify.vocabulary.values import Table, VariableSet

type Environment = Mapping[str, Any]

_VARIABLE = z3.DeclareSort("Variable")
_NAMED = z3.Function("named", _VARIABLE, z3.BoolSort())
_ARITY = {Sort.SET: 1, Sort.TABLE: 2}


class SortEncoding:
    """The encoding for any number of variables or, with expanded quantifiers, for exactly `n`.

    With `instantiate_all`, quantifiers range over the variables that are `named`, which makes Z3
    instantiate each axiom on every ground term. All may be named, so `unsat` is still a proof.
    """

    def __init__(self, n: int | None = None, *, instantiate_all: bool = False) -> None:
        self.instantiate_all = instantiate_all
        self.elements = None if n is None else [z3.Const(f"x{i + 1}", _VARIABLE) for i in range(n)]
        self.facts: list[z3.BoolRef] = [z3.Distinct(self.elements)] if self.elements else []
        self._depth = 0
        self._cache: dict[Hashable, tuple[Any, object]] = {}

    def declare_value(self, sort: Sort, name: str) -> Any:
        """Return an unconstrained Z3 value of `sort` called `name`."""
        if sort in _ARITY:
            return z3.Function(name, *[_VARIABLE] * _ARITY[sort], z3.BoolSort())
        if sort is not Sort.VARIABLE:
            return z3.Bool(name) if sort is Sort.FLAG else z3.Int(name)
        variable = z3.Const(name, _VARIABLE)
        if self.instantiate_all:
            self.facts.append(_NAMED(variable))
        if self.elements is not None:
            self.facts.append(z3.Or([variable == element for element in self.elements]))
        return variable

    def declare_inputs(self, sorts: Mapping[str, Sort]) -> dict[str, Any]:
        """Declare the inputs in `sorts`, and define `variables` and, for a trial, `step.x`."""
        inputs = {name: self.declare_value(sort, name) for name, sort in sorts.items()}
        inputs["variables"] = lambda j: z3.BoolVal(True)
        if "step.flipped" in inputs:
            previous, flipped = inputs["step.previous"], inputs["step.flipped"]
            inputs["step.x"] = lambda j: z3.Xor(previous(j), j == flipped)
        return inputs

    def encode_for_all(self, body: Callable[..., z3.BoolRef], count: int = 1) -> z3.BoolRef:
        if not count:
            return body()
        if self.elements is not None:
            return z3.And([body(*choice) for choice in product(self.elements, repeat=count)])
        # Named by depth, so that an inner quantifier never captures an outer one's variable.
        bound = [z3.Const(f"v{self._depth + k}", _VARIABLE) for k in range(count)]
        self._depth += count
        try:
            if not self.instantiate_all:
                return z3.ForAll(bound, body(*bound))
            # A nested implication would not round-trip, so results would depend on earlier queries.
            guarded = z3.Or(*(z3.Not(_NAMED(each)) for each in bound), body(*bound))
            return z3.ForAll(bound, guarded, patterns=[_NAMED(*bound)] if count == 1 else [])
        finally:
            self._depth -= count

    def encode_exists(self, body: Callable[[Any], z3.BoolRef]) -> z3.BoolRef:
        return z3.Not(self.encode_for_all(lambda j: z3.Not(body(j))))

    def encode_expression(self, expression: Expression, inputs: Environment) -> Any:
        """Encode `expression` as a Z3 term or, for a set or a table, a function to formulas."""
        sources = tuple(inputs[name] for name in sorted(expression.collect_inputs()))
        key = expression, *map(id, sources)
        if key not in self._cache:  # Uncached, each consecutive update doubles the work.
            value = self._encode_operation(expression, inputs)
            if expression.sort in _ARITY and expression.operands:
                value = cache(value)
            self._cache[key] = value, sources  # Keeps `sources` alive, so no id is reused.
        return self._cache[key][0]

    def _encode_operation(self, expression: Expression, inputs: Environment) -> Any:
        operands = [self.encode_expression(operand, inputs) for operand in expression.operands]
        match expression.operation, operands:
            case Operation.INPUT, []:
                return inputs[str(expression.literal)]
            case Operation.CONSTANT, []:
                constant = z3.BoolVal if expression.sort is Sort.FLAG else z3.IntVal
                return constant(expression.literal)
            case Operation.PLUS, [counter]:
                return counter + expression.literal

            case Operation.NOTHING, []:
                return lambda j: z3.BoolVal(False)
            case Operation.ONLY, [i]:
                return lambda j: j == i
            case Operation.UNION, [left, right]:
                return lambda j: z3.Or(left(j), right(j))
            case Operation.INTERSECTION, [left, right]:
                return lambda j: z3.And(left(j), right(j))
            case Operation.DIFFERENCE, [left, right]:
                return lambda j: z3.And(left(j), z3.Not(right(j)))
            case Operation.SYMMETRIC_DIFFERENCE, [left, right]:
                return lambda j: z3.Xor(left(j), right(j))
            case Operation.ROW, [table, i]:
                return lambda j: table(i, j)
            case Operation.ROWS_MEETING, [table, variables]:
                return lambda k: self.encode_exists(lambda j: z3.And(table(k, j), variables(j)))
            case Operation.SATISFIED_BY, [table, x]:
                return lambda k: z3.And(
                    self.encode_exists(lambda j: table(k, j)),
                    self.encode_for_all(lambda j: z3.Implies(table(k, j), x(j))),
                )
            case Operation.SATISFIED_BY, [table, x, negated]:
                return lambda k: z3.And(
                    self.encode_exists(lambda j: z3.Or(table(k, j), negated(k, j))),
                    self.encode_for_all(lambda j: z3.Not(z3.If(x(j), negated(k, j), table(k, j)))),
                )

            case Operation.TABLE_OF, [variables]:
                return lambda k, j: z3.And(variables(k), variables(j))
            case Operation.WITHOUT, [table, variables]:
                return lambda k, j: z3.And(table(k, j), z3.Not(variables(j)))
            case Operation.WITHOUT, [table, variables, rows]:
                return lambda k, j: z3.And(table(k, j), z3.Not(z3.And(rows(k), variables(j))))
            case Operation.WITHOUT_ROWS, [table, rows]:
                return lambda k, j: z3.And(table(k, j), z3.Not(rows(k)))
            case Operation.INCLUDING, [table, variables, rows]:
                return lambda k, j: z3.Or(table(k, j), z3.And(rows(k), variables(j)))

            case Operation.CONTAINS, [variables, i]:
                return variables(i)
            case Operation.NONEMPTY, [variables]:
                return self.encode_exists(variables)
            case Operation.AT_MOST, [left, right]:
                if arity := _ARITY.get(expression.operands[0].sort):
                    return self.encode_for_all(lambda *at: z3.Implies(left(*at), right(*at)), arity)
                return left <= right
            case Operation.EQUAL, [left, right]:
                if arity := _ARITY.get(expression.operands[0].sort):
                    return self.encode_for_all(lambda *at: left(*at) == right(*at), arity)
                return left == right
        raise NotImplementedError(expression.operation)

    def list_bits(self, sort: Sort, value: Any) -> list[z3.BoolRef]:
        """Return the formulas whose truth values determine `value`. A counter has none."""
        elements = self.elements or []
        if sort in _ARITY:
            return [value(*at) for at in product(elements, repeat=_ARITY[sort])]
        if sort is Sort.VARIABLE:
            return [value == element for element in elements]
        return [value] if sort is Sort.FLAG else []

    def read_value(self, model: z3.ModelRef, sort: Sort, value: Any) -> Any:
        """Return the concrete value of the encoded `value` in `model`. Requires a finite `n`."""
        assert self.elements is not None
        if sort is Sort.COUNTER:
            return model.eval(value, model_completion=True).as_long()
        bits = (model.eval(bit, model_completion=True) for bit in self.list_bits(sort, value))
        return decode_bits(sort, list(map(z3.is_true, bits)), len(self.elements))


def decode_bits(sort: Sort, bits: list[bool], n: int) -> Any:
    """Return the value of `sort` at which the formulas of `list_bits` have the values `bits`."""
    mask = from_bits(bits)
    match sort:
        case Sort.TABLE:
            return Table(mask >> n * row & (1 << n) - 1 for row in range(n))
        case Sort.SET:
            return VariableSet(mask)
    return bits.index(True) if sort is Sort.VARIABLE else bits[0]
