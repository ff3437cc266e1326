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
from itertools import chain

CHAIN = "chain"  # the text of a product such as ∂L/∂u ∂u/∂v
_SCRIPTED = ("sub", "sup", "label", "postfix")
_NAMING = frozenset({"styled", "accent", "sub", "label"})
_DRESSED = frozenset({*_NAMING, *_SCRIPTED, "transpose"})


class Node:
    """Never changed once made. Nodes compare by what they say, wherever they stand."""

    __slots__ = (
        "__hash__",
        "_form",
        "_hash",
        "_names",
        "_parts",
        "children",
        "end",
        "is_name",
        "kind",
        "start",
        "text",
    )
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
        # A letter or a word, with whatever accents and labels.
        self.is_name: bool = children[0].is_name if kind in _NAMING else kind in ("letter", "word")
        self._form = (kind, text, children)
        self._hash = hash(self._form)
        self.__hash__ = self._hash.__index__
        # These leave out the node itself: only the slow collector frees a cycle.
        self._parts: tuple[Node, ...] = ()
        self._names: tuple[Node, ...] | None = None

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
        if self.children and not self._parts:
            self._parts = tuple(chain.from_iterable([child.walk() for child in self.children]))
        return (self, *self._parts)

    def names(self) -> tuple[Node, ...]:
        """Each once: also those that are called, or stand in scripts."""
        if self._names is None:
            found = [name for child in self.children for name in child.names()]
            self._names = tuple(dict.fromkeys(found[1:] if self.is_name else found))
        return (self, *self._names) if self.is_name else self._names

    def replaced(self, values: dict[Node, Node]) -> Node:
        if self in values or not self.children:
            return values.get(self, self)
        children = tuple([child.replaced(values) for child in self.children])
        return Node(self.kind, self.text, children, self.start, self.end)

    def __repr__(self) -> str:
        return f"({' '.join(filter(None, [self.kind, self.text, *map(repr, self.children)]))})"

    # What it is

    @property
    def is_group(self) -> bool:
        return self.kind == "bracket" and self.text in ("()", "[]", "{}")

    @property
    def is_capital(self) -> bool:
        return self.stem.kind == "letter" and self.stem.text[0].isupper()

    @property
    def is_square(self) -> bool:
        """σ², which may serve as a name."""
        return self.kind == "sup" and self.children[1].text == "2" and self.children[0].is_name

    def has_style(self, *styles: str) -> bool:
        parts = self.unscripted.walk()
        return any(part.kind in ("styled", "accent") and part.text in styles for part in parts)

    # Its parts

    @property
    def scripts(self) -> tuple[Node, Node, Node]:
        """The base, the subscript and the superscript."""
        node, above = self.children if self.kind == "sup" else (self, EMPTY)
        node, below = node.children if node.kind == "sub" else (node, EMPTY)
        return node, below, above

    @property
    def below(self) -> Node:
        return self.scripts[1]

    @property
    def above(self) -> Node:
        return self.scripts[2]

    @property
    def factors(self) -> list[Node]:
        return list(self.children) if self.kind == "product" and self.text != CHAIN else [self]

    def items(self, separators: str = ",") -> list[Node]:
        """Those of a list. Anything else is a list of one."""
        if self.kind == "list" and self.text in separators:
            return [item for child in self.children for item in child.items(separators)]
        return [] if self.kind == "empty" else [self]

    @property
    def arguments(self) -> list[Node]:
        """Of what a call's brackets hold: the items on both sides of its bar."""
        return self.items(",;|‖")

    @property
    def head(self) -> Node:
        """What a call calls."""
        return self.children[0]

    @property
    def inside(self) -> Node:
        """What a call's brackets hold."""
        return self.children[1]

    # Without what is round it, if anything is

    @property
    def stem(self) -> Node:
        """What its accents and scripts stand on."""
        return self.children[0].stem if self.kind in _DRESSED else self

    @property
    def unscripted(self) -> Node:
        return self.children[0].unscripted if self.kind in _SCRIPTED else self

    @property
    def unsigned(self) -> Node:
        return self.children[0] if self.kind == "signed" else self

    @property
    def unsquared(self) -> Node:
        return self.children[0] if self.is_square else self

    @property
    def uncalled(self) -> Node:
        return self.head if self.kind == "call" else self


EMPTY = Node("empty")
SLOT = Node("mark", "cdot")  # stands for an index or an argument in a name
DOTS = Node("mark", "dots")
UNIT = Node("number", "1")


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
