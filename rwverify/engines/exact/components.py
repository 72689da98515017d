"""The strongly connected components of a Markov chain, in reverse topological order."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
lazy from scipy.sparse import csr_array
lazy from scipy.sparse.csgraph import connected_components

from rwverify.engines.exact.chain import BoolArray, IntArray


class Components:
    """The components and their heights: the length of the longest outgoing path of components.

    Components of height 0 are closed: the chain ends in one and takes its steps infinitely often.
    """

    def __init__(self, successors: IntArray) -> None:
        self.successors = successors
        self.component = _label_components(successors)
        self.sizes = np.bincount(self.component)
        self.heights = _compute_heights(successors, self.component, len(self.sizes))
        self.closed: BoolArray = (self.heights == 0)[self.component]

    def mark_components(self, states: IntArray) -> BoolArray:
        """Return, for every state, whether its component contains one of `states`."""
        is_marked = np.zeros(len(self.sizes), bool)
        is_marked[self.component[states]] = True
        return is_marked[self.component]

    def iter_blocks(self, size: int) -> Iterator[IntArray]:
        """Yield the transient states in sorted blocks of about `size` states.

        A block consists of whole components, and has transitions only to itself, to earlier blocks
        and to closed components.
        """
        by_height = np.argsort(self.heights, kind="stable")
        rank = np.argsort(by_height).astype(np.int32)
        states = np.argsort(rank[self.component], kind="stable").astype(np.int32)
        ends = np.cumsum(self.sizes[by_height])
        last_of_height = np.diff(self.heights[by_height], append=-1) != 0
        fills_block = (np.diff(ends // size, prepend=0) != 0) & (self.heights[by_height] > 0)
        for first, end in pairwise(ends[last_of_height | fills_block]):
            yield np.sort(states[first:end])


def _label_components(successors: IntArray) -> IntArray:
    state_count, step_count = successors.shape
    # SciPy's search can hang on a repeated edge, unless it is a self-loop.
    ends = np.sort(successors, axis=1)
    sources = np.arange(state_count, dtype=ends.dtype)[:, None]
    np.copyto(ends[:, 1:], sources, where=ends[:, 1:] == ends[:, :-1])
    weights = np.broadcast_to(1.0, ends.size)
    rows = np.arange(0, ends.size + 1, step_count, dtype=ends.dtype)
    graph = csr_array((weights, ends.ravel(), rows), shape=(state_count, state_count))
    component: IntArray = connected_components(graph, connection="strong")[1]
    return component


def _compute_heights(successors: IntArray, component: IntArray, count: int) -> IntArray:
    incoming = csr_array((count, count), dtype=bool)
    for step in successors.T:
        reached = component[step]
        is_exit = reached != component
        edges = reached[is_exit], component[is_exit]
        incoming += csr_array((np.ones(len(edges[0]), bool), edges), shape=incoming.shape)
    out_degrees = np.bincount(incoming.indices, minlength=count)
    heights = np.zeros(count, np.int32)
    level = np.flatnonzero(out_degrees == 0)
    while len(level):
        predecessors, edge_counts = np.unique(incoming[level].indices, return_counts=True)
        heights[predecessors] = heights[level[0]] + 1
        out_degrees[predecessors] -= edge_counts
        level = predecessors[out_degrees[predecessors] == 0]
    return heights
