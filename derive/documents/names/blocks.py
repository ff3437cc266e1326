"""Products and transposes of block matrices, worked out block by block."""

from collections.abc import Sequence
from itertools import pairwise

from derive.documents.names.choices import Choices
from derive.documents.names.forms import bracketed, plus
from derive.documents.names.ranks import SCALAR, Ranks
from derive.documents.names.sections import Names
from derive.documents.syntax.nodes import DOTS, UNIT, Node
from derive.documents.syntax.trees import joined, made, nodes_in, ungrouped, with_children

Grid = list[list[Node]]


def by_blocks(trees: Sequence[Node], names: Names, at: int, choices: Choices) -> list[Node]:
    ranks = names.shapes.ranks
    cells = (cell for node in nodes_in(trees) for row in _grid(node) or () for cell in row)
    if all(ranks.of(cell) == SCALAR for cell in cells):
        return list(trees)
    done = [_worked_out(tree, ranks) for tree in trees]
    is_used = done != list(trees) and choices.guess_meaning("the blocks fit each other")
    return done if is_used else list(trees)


def _grid(node: Node) -> Grid | None:
    table = ungrouped(node)
    if (table.kind, table.text) != ("table", "matrix") or DOTS in table.walk():
        return None
    rows = [list(row.children) for row in table.children]
    return rows if len(set(map(len, rows))) == 1 else None


def _table(grid: Grid) -> Node:
    if len(grid) == len(grid[0]) == 1:
        return bracketed(grid[0][0])
    return made("table", "matrix", *(made("row", "", *row) for row in grid))


def _worked_out(node: Node, ranks: Ranks) -> Node:
    node = with_children(node, *(_worked_out(child, ranks) for child in node.children))
    if node.kind == "transpose" and (grid := _grid(node.children[0])):
        return _table([[_turned(cell, ranks) for cell in row] for row in zip(*grid, strict=True)])
    if node.kind != "product":
        return node
    factors = list(node.children)
    places = [place for place, factor in enumerate(factors) if _grid(factor)]
    for start, end in pairwise(places):
        left, right, between = _grid(factors[start]), _grid(factors[end]), factors[start + 1 : end]
        # A matrix between a column and a row of blocks goes between each pair of them.
        if left and right and len(left[0]) == len(right) and not (between and right[1:]):
            columns = list(zip(*right, strict=True))
            grid = [[_inner(row, between, column) for column in columns] for row in left]
            rest = [*factors[:start], _table(grid), *factors[end + 1 :]]
            return _worked_out(joined(rest), ranks)
    return node


def _turned(cell: Node, ranks: Ranks) -> Node:
    if cell.kind == "transpose":
        return cell.children[0]
    is_tight = cell.kind not in ("sum", "product", "signed", "fraction")
    whole = cell if is_tight else bracketed(cell)
    return cell if ranks.of(cell) == SCALAR else made("transpose", "", whole)


def _inner(row: Sequence[Node], between: Sequence[Node], column: Sequence[Node]) -> Node:
    def parts(cell: Node) -> list[Node]:
        cell = bracketed(cell) if cell.kind in ("sum", "signed") else cell
        return [] if cell == UNIT else cell.factors

    pairs = zip(row, column, strict=True)
    return plus(*(joined([*parts(a), *between, *parts(b)] or [UNIT]) for a, b in pairs))
