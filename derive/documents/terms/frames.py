"""What is compared in place of a step's sides, where they are no plain values."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from derive.documents.syntax.nodes import Node
from derive.documents.syntax.trees import made


class Frame(NamedTuple):
    """A relation between two trees that gives the step, with what else must then be shown."""

    trees: tuple[Node, Node]
    relation: str
    variables: tuple[Node, ...] = ()  # they were bound, and are free in `trees`
    domain: tuple[Node, ...] = ()  # conditions on those
    places: tuple[tuple[Node, Node], ...] = ()  # a variable, and a value that its domain must hold
    positive: tuple[Node, ...] = ()  # factors that must be so, and free of the variables
    is_up_to_offset: bool = False
    is_unique: bool = False  # the sides may be equal only at the place
    is_attained: bool = False  # the sides must be equal somewhere
    is_exact: bool = False  # a counterexample to it is one to the step
    words: str = ""  # what the step's sign is then taken to mean


# Of the sides as written, or after a small change. None if it does not apply to those.
Framing = Callable[[Sequence[Node]], Frame | None]


def taken_at(body: Node, name: Node, value: Node) -> Node:
    return made("sub", "", made("evaluated", "", body), made("relation", "=", name, value))
