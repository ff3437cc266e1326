"""The tree of a formula as it was written. What its names mean is decided later.

kind        text                                    children
number      "0.5", "60000" (for 60\\,000)
mixed       2½, or else 2·½                         the whole number, the fraction
letter      "x", "sigma", "Gamma"                   ("varepsilon" is not "epsilon", and so on)
word        "Var", "d", "T": upright, or \\text
styled      "mathbb", "mathcal", "mathbf"           the letter or word
accent      "hat", "bar", "tilde", "vec", "dot"     what it stands on
function    "log", "ln", "exp", "det", "max"        none: its argument follows in the product
big         "sum", "prod", "int", "lim", "nabla", "partial"; likewise
mark        "infty", "dots", "top", "*", "bullet", "+", "-", ...
sub, sup                                            base, script; sub is inside sup and primes
postfix     "'", "!", "!!", "%"                     base
product                                             factors side by side, and `operator`s
operator    "cdot", "times", "/", "odot", "otimes", "circ", "cap", "cup", "setminus"
sum                                                 terms, each perhaps `signed`
signed      "+", "-", "pm", "mp"                    the term
fraction, binomial                                  above, below
root                                                radicand, then the index if there is one
bracket     "()", "[]", "{}", "<>", "||" (bars), "‖‖", "⌊⌋", "⌈⌉", "(]", "[)"; the content
evaluated   a bar that closes the product before it; its scripts stand round it; that product
list        ",", ";", "|" (given), "‖", ":"         the items; loosest first: ‖ | ; : ,
relation    the signs, joined by spaces             the operands (inside a bracket or script)
table       "cases", "matrix", "vmatrix", "stack"   `row`s, whose children are cells
empty       nothing stood here
unread      the cause; only as a whole operand
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass


class Node:
    """Never changed once made. Nodes compare by what they say, wherever they stand."""

    __slots__ = ("__hash__", "_form", "_hash", "_parts", "children", "end", "kind", "start", "text")
    __match_args__ = ("kind", "text", "children")
    __hash__: Callable[[], int]  # a built-in method in a slot needs no Python frame

    def __init__(
        self,
        kind: str,
        text: str = "",
        children: tuple[Node, ...] = (),
        start: int = 0,
        end: int = 0,
    ) -> None:
        self.kind, self.text, self.children = kind, text, children
        self.start, self.end = start, end  # offsets into the formula's text
        self._form = (kind, text, children)
        self._hash = hash(self._form)
        self.__hash__ = self._hash.__index__
        self._parts: tuple[Node, ...] = ()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Node) or self._hash != other._hash:
            return False
        if self._form is not other._form:
            if self._form != other._form:
                return False
            # Equal trees come to share one form, so that they are gone through only once.
            self._form = other._form = min(self._form, other._form, key=id)
        return True

    def walk(self) -> tuple[Node, ...]:
        """Itself and all below it, as they are written."""
        if not self._parts:
            self._parts = (self, *(part for child in self.children for part in child.walk()))
        return self._parts

    def __repr__(self) -> str:
        return f"({' '.join(filter(None, [self.kind, self.text, *map(repr, self.children)]))})"


@dataclass(frozen=True)
class Link:
    """A relation sign between two operands."""

    sign: str  # = < <= > >= != := =: approx propto sim in notin to equiv subset perp succ ...
    start: int
    over: str = ""  # what is written above or below it
    cited: tuple[str, ...] = ()  # the labels of equations named there


@dataclass(frozen=True)
class Statement:
    """Operands joined by relations, over one row or many. With no links, a bare expression."""

    operands: tuple[Node, ...]  # the first is `empty` if it continues an earlier formula
    links: tuple[Link, ...]
    lead: str = ""  # words or an arrow before it in its formula: "for", "where", "=>", "<=>"
    labels: tuple[str, ...] = ()  # of \label and \tag
    is_new_row: bool = True  # False if it follows another statement on the same row
    glosses: tuple[tuple[Node, Node], ...] = ()  # what each \underbrace spans, and its label


class UnreadError(Exception):
    """A formula, or a part of it, cannot be read."""

    def __init__(self, cause: str, start: int) -> None:
        super().__init__(cause, start)
        self.cause, self.start = cause, start
