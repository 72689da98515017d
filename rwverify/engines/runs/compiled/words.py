"""Compiled implementations of the vocabulary's table operations.

A set is an array of 64-bit words, and a table is an array of sets. The generator inlines set
operations as loops over words.

For `satisfied_by`, row k of `ones` holds the positive literals of term k, and row k of `zeros`,
unless that is None, its negative ones. Most learners only test whether a row is true. To avoid a
scan, the kernel tries the last row found, and then the watched literals of `find_true_row`.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from rwverify.engines.runs.compiled.jit import compile_helper
from rwverify.walks import Steps

type Words = NDArray[np.int64]

NO_ROW = -1

# The rows of a watch array. FIRST and NEXT form a linked list of the terms that watch a variable.
# POINT is the point of the last lookup, and WATCHED the set of variables that may be watched.
FIRST, NEXT, POINT, WATCHED, STATUS = range(5)
WATCH_ROW_COUNT = 5
# Indices into the row STATUS.
CANDIDATES, IS_CURRENT = range(2)


@compile_helper
def copy_table(table: Words, source: Words) -> None:
    for row in range(table.shape[0]):
        for w in range(table.shape[1]):
            table[row, w] = source[row, w]


@compile_helper
def fill_square(table: Words, variables: Words) -> None:
    for row in range(table.shape[0]):
        mask = -(variables[row >> 6] >> (row & 63) & 1)
        for w in range(table.shape[1]):
            table[row, w] = variables[w] & mask


@compile_helper
def edit_rows(table: Words, rows: Words, variables: Words, present: bool) -> None:
    """Add `variables` to each row in the set `rows` if `present`; otherwise remove them."""
    for word_index in range(len(rows)):
        remaining = rows[word_index]
        while remaining:
            lowest = trailing_zeros(remaining)
            row, remaining = 64 * word_index + lowest, remaining ^ 1 << lowest
            for w in range(table.shape[1]):
                table[row, w] = table[row, w] & ~variables[w] | variables[w] * present


@compile_helper
def find_intersecting_rows(found: Words, table: Words, variables: Words) -> None:
    found[:] = 0
    for row in range(table.shape[0]):
        shared = 0
        for w in range(table.shape[1]):
            shared |= table[row, w] & variables[w]
        found[row >> 6] |= (shared != 0) << (row & 63)


@compile_helper
def is_subtable(smaller: Words, larger: Words) -> bool:
    for row in range(smaller.shape[0]):
        for w in range(smaller.shape[1]):
            if smaller[row, w] & ~larger[row, w]:
                return False
    return True


@compile_helper
def fill_points(points: Words, start: int, steps: Steps, n: int) -> int:
    """Fill `points` with `start` and the point after each step; return the last. For n <= 64."""
    for t in range(len(steps)):
        points[t + 1] = (steps[t] < n) << (steps[t] & 63)
    points[0] = point = start
    for t in range(len(steps)):
        point ^= points[t + 1]
        points[t + 1] = point
    return point


@compile_helper
def fill_rows(rows: Words, table: Words, steps: Steps) -> None:
    """Fill `rows` with each flipped variable's row; arbitrary if nothing flips. For n <= 64."""
    words, last = table.reshape(len(table)), np.uint32(len(table) - 1)
    for t in range(len(steps)):
        rows[t] = words[min(steps[t], last)]


@compile_helper
def find_satisfied_rows(found: Words, ones: Words, zeros: Words | None, point: Words) -> None:
    found[:] = 0
    for row in range(len(ones)):
        literals = falsified = 0
        for w in range(len(point)):
            literals |= ones[row, w]
            falsified |= ones[row, w] & ~point[w]
            if zeros is not None:
                literals |= zeros[row, w]
                falsified |= zeros[row, w] & point[w]
        found[row >> 6] |= ((literals != 0) & (falsified == 0)) << (row & 63)


@compile_helper
def mark_satisfying_points(marks: Words, ones: Words, zeros: Words | None, points: Words) -> None:
    """Set `marks[t]` to 0 if some row is true at `points[t]`, else to 1. Requires n <= 64."""
    marks[: len(points)] = 1
    for row in range(len(ones)):
        if _needs_watch(ones, zeros, row):
            values = literals = ones[row, 0]
            if zeros is not None:
                literals |= zeros[row, 0]
            for t in range(len(points)):
                marks[t] = 0 if points[t] & literals == values else marks[t]


@compile_helper
def needs_search(watch: Words, point: Words) -> bool:
    """Return whether `find_true_row` has a candidate row to test. If not, no row is true."""
    flipped = 0
    for w in range(len(point)):
        flipped |= (point[w] ^ watch[POINT, w]) & watch[WATCHED, w]
    return bool(flipped or watch[STATUS, CANDIDATES] != NO_ROW or not watch[STATUS, IS_CURRENT])


@compile_helper
def find_true_row(ones: Words, zeros: Words | None, point: Words, watch: Words) -> int:
    """Return a true row, or NO_ROW. A false row watches one false literal until that flips.

    Code that changes a table must clear IS_CURRENT, which makes every row a candidate.
    """
    n, words = ones.shape
    candidate = watch[STATUS, CANDIDATES]
    if not watch[STATUS, IS_CURRENT]:
        watch[STATUS, IS_CURRENT], candidate = 1, n - 1
        for row in range(n):
            watch[FIRST, row], watch[NEXT, row] = NO_ROW, row - 1
    for w in range(words):
        flipped = (point[w] ^ watch[POINT, w]) & watch[WATCHED, w]
        watch[POINT, w], watch[WATCHED, w] = point[w], watch[WATCHED, w] ^ flipped
        while flipped:
            variable = 64 * w + trailing_zeros(flipped)
            flipped &= flipped - 1
            row, watch[FIRST, variable] = watch[FIRST, variable], NO_ROW
            while row != NO_ROW:
                next_row, watch[NEXT, row] = watch[NEXT, row], candidate
                candidate, row = row, next_row
    while candidate != NO_ROW:
        next_row = watch[NEXT, candidate]
        if _needs_watch(ones, zeros, candidate):
            variable = _find_false_literal(ones, zeros, candidate, point)
            if variable < 0:
                break
            watch[NEXT, candidate], watch[FIRST, variable] = watch[FIRST, variable], candidate
            watch[WATCHED, variable >> 6] |= 1 << (variable & 63)
        candidate = next_row
    watch[STATUS, CANDIDATES] = candidate
    return int(candidate)


@compile_helper
def _find_false_literal(ones: Words, zeros: Words | None, row: int, point: Words) -> int:
    for w in range(len(point)):
        falsified = ones[row, w] & ~point[w]
        if zeros is not None:
            falsified |= zeros[row, w] & point[w]
        if falsified:
            return int(64 * w + trailing_zeros(falsified))
    return -1


@compile_helper
def _needs_watch(ones: Words, zeros: Words | None, row: int) -> bool:
    """Return False if `row` is empty, contradictory or equal to the row of its first variable."""
    first = len(ones)
    for w in range(ones.shape[1]):
        literals = ones[row, w]
        if zeros is not None:
            if literals & zeros[row, w]:
                return False
            literals |= zeros[row, w]
        if literals:
            first = 64 * w + trailing_zeros(literals)
            break
    if first in (row, len(ones)):
        return first == row
    if first > row:  # Only an earlier row may replace it, or two equal rows would both be skipped.
        return True
    difference = 0
    for w in range(ones.shape[1]):
        difference |= ones[row, w] ^ ones[first, w]
        if zeros is not None:
            difference |= zeros[row, w] ^ zeros[first, w]
    return difference != 0
