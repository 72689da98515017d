"""Compiled incremental labelling of a walk: a step updates only what depends on its variable."""

from typing import NamedTuple

import numpy as np

from rwverify.concepts.concept import Concept
from rwverify.concepts.dnf import Dnf
from rwverify.concepts.expression import Expression, Operator
from rwverify.concepts.junta import Junta
from rwverify.engines.runs.chunks import Labeller, compute_truth_table
from rwverify.engines.runs.compiled.jit import compile_cached
from rwverify.engines.runs.compiled.words import Words
from rwverify.grid import Labels
from rwverify.points import iter_set_bits, to_bits
from rwverify.walks import Steps

MAX_TABULATED_VARIABLES = 16


def build_labeller(target: Concept, *, tabulate: bool = False) -> Labeller | None:
    """Return a compiled labeller, or None if unsupported. `tabulate` is faster on long walks."""
    if isinstance(target, Junta):
        table = _to_bit_array(target.table, len(target.rows))
        return _build_table_labeller(target.n, target.variables, table)
    if not isinstance(target, Dnf | Expression):
        return None
    if isinstance(target, Dnf) and target.is_read_once:
        labeller = _build_read_once_labeller(target)
    else:
        labeller = _build_circuit_labeller(target)
    variables = tuple(iter_set_bits(target.variables))
    if tabulate and len(variables) <= MAX_TABULATED_VARIABLES:
        table = compute_truth_table(target, variables, labeller)
        return _build_table_labeller(target.n, variables, table)
    return labeller


def _build_table_labeller(n: int, variables: tuple[int, ...], table: Labels) -> Labeller:
    weights = np.zeros(n + 1, np.int64)
    weights[list(variables)] = 1 << np.arange(len(variables))

    def label_steps(start: int, steps: Steps) -> Labels:
        labels = np.empty(len(steps), np.bool_)
        _look_up_labels(steps, labels, weights, table, int(weights @ _to_bit_array(start, n + 1)))
        return labels

    return label_steps


@compile_cached
def _look_up_labels(steps: Steps, labels: Labels, weights: Words, table: Labels, row: int) -> None:
    no_flip = np.uint32(len(weights) - 1)
    for trial in range(len(steps)):
        row ^= weights[min(steps[trial], no_flip)]
        labels[trial] = table[np.uint64(row)]


def _build_read_once_labeller(target: Dnf) -> Labeller:
    # Irrelevant variables and the no-flip step map to a sentinel term, which is never true.
    term_index = np.full(target.n + 1, len(target.terms), np.uint32)
    for k, term in enumerate(target.terms):
        term_index[list(iter_set_bits(term.variables))] = k
    negated = sum(term.negative for term in target.terms)
    is_relevant = term_index < len(target.terms)

    def label_steps(start: int, steps: Steps) -> Labels:
        labels = np.empty(len(steps), np.bool_)
        is_false = ~_to_bit_array(start ^ negated, target.n + 1)
        false_literals = np.bincount(term_index[is_false])
        deltas = np.where(is_false, -1, 1) * is_relevant
        true_terms = int(np.count_nonzero(false_literals == 0))
        _count_literals(steps, labels, term_index, deltas, false_literals, true_terms)
        return labels

    return label_steps


@compile_cached
def _count_literals(
    steps: Steps, labels: Labels, term_index: Steps, deltas: Words, counts: Words, true_terms: int
) -> None:
    """Fill `labels`. The next flip of i adds `deltas[i]` to its term's count of false literals."""
    no_flip = np.uint32(len(term_index) - 1)
    for trial in range(len(steps)):
        i = min(steps[trial], no_flip)
        term, delta = term_index[i], deltas[i]
        count = counts[term]
        counts[term], deltas[i] = count + delta, -delta
        true_terms += (count + delta == 0) - (count == 0)
        labels[trial] = true_terms != 0


class _Wire(NamedTuple):
    """The output of a variable or a gate, optionally negated, and its value at the point 0."""

    source: int
    is_gate: bool
    negated: bool
    value: bool


# A gate is false when COUNT & MASK is 0. COUNT is its true inputs or, for AND, its false inputs.
# When a gate becomes true, SIGN is added to the count of its PARENT.
_COUNT, _MASK, _PARENT, _SIGN = range(4)
_NO_PARENT = -1


def _build_circuit_labeller(target: Dnf | Expression) -> Labeller:
    target = Expression.from_dnf(target) if isinstance(target, Dnf) else target
    gates: list[list[int]] = []
    uses: list[list[tuple[int, int]]] = [[] for _ in range(target.n + 1)]

    def add_gate(operator: Operator, wires: list[_Wire]) -> _Wire:
        if operator is Operator.NOT:
            return wires[0]._replace(negated=not wires[0].negated, value=not wires[0].value)
        inverts = operator is Operator.AND  # De Morgan: AND is an OR with everything negated.
        for wire in wires:
            use = len(gates), 1 if wire.negated == inverts else -1
            if wire.is_gate:
                gates[wire.source][_PARENT:] = use
            else:
                uses[wire.source].append(use)
        count = sum(wire.value != inverts for wire in wires)
        mask = 1 if operator is Operator.XOR else -1
        gates.append([count, mask, _NO_PARENT, 0])
        return _Wire(len(gates) - 1, True, inverts, bool(count & mask) != inverts)

    add_gate(Operator.OR, [target.fold(lambda i: _Wire(i, False, False, False), add_gate)])
    initial_gates, first_use = np.array(gates), np.cumsum([0, *map(len, uses)])
    all_uses = np.array([*each for each in uses], np.int64).reshape(-1, 2)

    def label_steps(start: int, steps: Steps) -> Labels:
        state = initial_gates.copy(), np.ones(target.n + 1, np.int64)
        for chunk in (np.flatnonzero(_to_bit_array(start, target.n)).astype(np.uint32), steps):
            labels = np.empty(len(chunk), np.bool_)
            _propagate_flips(chunk, labels, first_use, all_uses, *state)
        return labels

    return label_steps


@compile_cached
def _propagate_flips(
    steps: Steps, labels: Labels, first_use: Words, uses: Words, gates: Words, signs: Words
) -> None:
    """Fill `labels`. `signs[i]` is 1 if the next flip of i sets it, and otherwise -1."""
    no_flip = np.uint32(len(signs) - 1)
    for trial in range(len(steps)):
        i = min(steps[trial], no_flip)
        for use in range(first_use[i], first_use[i + 1]):
            gate, change = uses[use, 0], uses[use, 1] * signs[i]
            while change and gate != _NO_PARENT:
                count, mask = gates[gate, _COUNT], gates[gate, _MASK]
                gates[gate, _COUNT] = count + change
                output_change = ((count + change) & mask != 0) - (count & mask != 0)
                gate, change = gates[gate, _PARENT], output_change * gates[gate, _SIGN]
        signs[i] = -signs[i]
        labels[trial] = gates[-1, _COUNT] != 0


def _to_bit_array(mask: int, count: int) -> Labels:
    return np.array(to_bits(mask, count), np.bool_)
