"""The expected total reward of a finite Markov chain until it enters a closed component.

With d equally likely steps from each state s, of which `rewards[s]` earn 1, the totals v solve
d v(s) - (the sum of v over the successors of s) = rewards[s], and are 0 in closed components.
"""

from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from flint import fmpq, fmpq_mat
lazy from scipy.sparse import csr_array, eye_array
lazy from scipy.sparse.linalg import bicgstab, spsolve

from rwverify.engines.exact.chain import IntArray, Quantity, TooLargeError
from rwverify.engines.exact.components import Components
from rwverify.probability.numbers import from_flint

type FloatArray = NDArray[np.float64]

MAX_DEFAULT_RATIONAL_COST = 10**10
MAX_RATIONAL_COST = 10**13
_BLOCK_SIZE = 8_000  # Small enough to fit in the CPU cache.
_MAX_ITERATIONS = 1_000
_MAX_FACTORED_ROWS = 30_000


def compute_total_reward(
    components: Components, rewards: IntArray, *, rational: bool | None = None
) -> Quantity:
    """Return the expected total of `rewards` from state 0; by default exactly, if that is fast."""
    if components.closed[0]:
        return Quantity.from_fraction(0)
    work = _estimate_rational_cost(components)
    if rational and work > MAX_RATIONAL_COST:
        raise TooLargeError(
            f"a chain of {len(rewards):,} states is too large to solve in rationals: "
            "use --no-fraction"
        )
    if work <= MAX_DEFAULT_RATIONAL_COST if rational is None else rational:
        return Quantity.from_fraction(_solve_rational(components, rewards))
    return _solve_floating_point(components, rewards)


def _estimate_rational_cost(components: Components) -> float:
    """Estimate the cost: a dense matrix per component, with digits linear in the state count."""
    sizes = components.sizes[components.heights > 0].astype(float)
    return float(np.square(sizes).sum() * sizes.sum())


def _solve_rational(components: Components, rewards: IntArray) -> Fraction:
    successors, state_rewards = components.successors.tolist(), rewards.tolist()
    totals = [fmpq()] * len(successors)
    for block in components.iter_blocks(1):
        row_indices = {state: row for row, state in enumerate(block.tolist())}
        matrix, rhs = fmpq_mat(len(block), len(block)), fmpq_mat(len(block), 1)
        for state, row in row_indices.items():
            matrix[row, row], constant = len(successors[state]), fmpq(state_rewards[state])
            for successor in successors[state]:
                if successor in row_indices:
                    matrix[row, row_indices[successor]] -= 1
                else:
                    constant += totals[successor]
            rhs[row, 0] = constant
        for state, total in zip(row_indices, matrix.solve(rhs).entries(), strict=True):
            totals[state] = total
    return from_flint(totals[0])


def _solve_floating_point(components: Components, rewards: IntArray) -> Quantity:
    """Solve in floating point, with an error bound that depends only on the residuals.

    The system's matrix A has a non-negative inverse. So if A t >= margin > 0 and abs(A v - rewards)
    <= residual in every row, v is within t residual / margin of the solution.
    """
    totals, times = np.zeros(len(rewards)), np.zeros(len(rewards))
    row_indices = np.full(len(rewards), -1, np.int32)
    residual, margin = 0.0, 1.0
    for block in components.iter_blocks(_BLOCK_SIZE):
        successors = components.successors[block]
        row_indices[block] = np.arange(len(block))
        matrix = _build_matrix(row_indices[successors])
        row_indices[block] = -1
        rhs = rewards[block] + totals[successors].sum(axis=1)
        totals[block] = _solve_sparse(matrix, rhs, tolerance=1e-13 * float(np.linalg.norm(rhs)))
        times[block] = _solve_sparse(matrix, 1 + times[successors].sum(axis=1), tolerance=0.25)
        residual = np.maximum(residual, _bound_residual(totals, block, successors, rewards[block]))
        margin = np.minimum(margin, 1 - _bound_residual(times, block, successors, 1))
    if not (margin >= 0.25 and np.isfinite(residual)):
        raise TooLargeError("the chain converges too slowly for floating point: use --fraction")
    # The last factor covers the rounding in this line.
    return Quantity(float(totals[0]), float(times[0] * residual / margin * 1.001))


def _build_matrix(columns: IntArray) -> Any:
    """Build the matrix of one block from each step's column, which is -1 if it leaves the block."""
    size, steps = columns.shape
    inside = columns >= 0
    rows = np.concatenate([[0], np.cumsum(inside.sum(axis=1))]).astype(np.int32)
    transitions = csr_array((np.ones(rows[-1]), columns[inside], rows), shape=(size, size))
    return steps * eye_array(size, format="csr") - transitions


def _solve_sparse(matrix: Any, rhs: FloatArray, *, tolerance: float) -> FloatArray:
    solution: FloatArray
    with np.errstate(all="ignore"):
        solution, _ = bicgstab(matrix, rhs, rtol=0, atol=tolerance, maxiter=_MAX_ITERATIONS)
        converged = np.abs(matrix @ solution - rhs).max() <= 2 * tolerance
    # BiCGSTAB fails on long cycles, which are cheap to factor.
    if not converged and len(rhs) <= _MAX_FACTORED_ROWS:
        solution = spsolve(matrix, rhs)
    return solution


def _bound_residual(values: FloatArray, block: IntArray, successors: IntArray, rhs: Any) -> float:
    """Return an upper bound on the residuals of the rows in `block`, including rounding error."""
    steps = successors.shape[1]
    diagonal, successor_values = steps * values[block], values[successors]
    magnitude = np.abs(diagonal) + np.abs(successor_values).sum(axis=1) + rhs
    rounding = (steps + 3) * np.finfo(float).eps * magnitude
    return float(np.max(np.abs(diagonal - successor_values.sum(axis=1) - rhs) + rounding))
