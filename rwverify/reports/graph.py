"""Layout of the dependency graph: each claim is placed to the right of its dependencies."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from rwverify.auditing.results import Result

NODE_HEIGHT, ROW_HEIGHT, COLUMN_GAP = 22, 30, 44
_CHARACTER_WIDTH, _PADDING = 7.3, 16  # In pixels, for the page's 12-pixel monospace font.


@dataclass(frozen=True)
class Node:
    result: Result
    x: int
    y: int
    width: int


@dataclass(frozen=True)
class Layout:
    """The layout of one connected component. An edge leads from a lemma to its dependent."""

    nodes: list[Node]
    edges: list[tuple[Node, Node]]
    width: int
    height: int


def build_layouts(results: Sequence[Result]) -> list[Layout]:
    """Lay out components of 2 or more claims, largest first. `results` is topologically sorted."""
    component_by_id: dict[str, set[str]] = {}
    for result in results:
        dependencies = (component_by_id[id] for id in result.claim.depends_on)
        component = {result.claim.id}.union(*dependencies)
        component_by_id |= dict.fromkeys(component, component)
    components = dict.fromkeys(frozenset(component_by_id[result.claim.id]) for result in results)
    return [
        _build_layout([result for result in results if result.claim.id in component])
        for component in sorted(components, key=len, reverse=True)
        if len(component) > 1
    ]


def _assign_columns(results: Sequence[Result]) -> list[list[Result]]:
    """Assign each lemma to the column just left of its first dependent, to keep edges short."""
    height = {result.claim.id: 0 for result in results}
    for result in reversed(results):
        for id in result.claim.depends_on:
            height[id] = max(height[id], height[result.claim.id] + 1)
    return [
        [result for result in results if height[result.claim.id] == level]
        for level in range(max(height.values()), -1, -1)
    ]


def _build_layout(results: Sequence[Result]) -> Layout:
    columns = _assign_columns(results)
    row: dict[str, int] = {}
    for column in reversed(columns):
        preferred = {
            id: fmean([row[r.claim.id] for r in results if id in r.claim.depends_on] or [0])
            for id in (result.claim.id for result in column)
        }
        # Use the free row nearest to the dependents' mean, within the height of the longest column.
        row_count, next_row = max(map(len, columns)), 0
        for index, id in enumerate(sorted(preferred, key=preferred.__getitem__)):
            row[id] = min(max(round(preferred[id]), next_row), row_count - len(column) + index)
            next_row = row[id] + 1

    nodes, x = {}, 1
    for column in columns:
        width = round(max(len(result.claim.id) for result in column) * _CHARACTER_WIDTH) + _PADDING
        for result in column:
            nodes[result.claim.id] = Node(result, x, 1 + ROW_HEIGHT * row[result.claim.id], width)
        x += width + COLUMN_GAP
    edges = [(nodes[id], node) for node in nodes.values() for id in node.result.claim.depends_on]
    height = max(node.y for node in nodes.values()) + NODE_HEIGHT + 1
    return Layout(list(nodes.values()), edges, x - COLUMN_GAP + 1, height)
