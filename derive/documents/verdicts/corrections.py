"""Small changes to one side of a step: the slips that people make, undone."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, combinations_with_replacement
from typing import NamedTuple

from derive.documents.names.forms import INVERSE, applied, bracketed, signs_in
from derive.documents.names.indices import Survey
from derive.documents.names.laws import is_law, is_statistic
from derive.documents.names.shifts import shifted
from derive.documents.syntax.nodes import EMPTY, UNIT, Node
from derive.documents.syntax.spelling import spelled
from derive.documents.syntax.trees import all_names, joined, made, ungrouped, with_children
from derive.documents.terms.calls import STANDARD

_TWO = Node("number", "2")
_OPEN = {"over": (1,), "integral": (1,), "derivative": (0,), "call": (1,), "apply": (1,)}
_TERM_HOLDERS = ("empty", "sum", "signed", "bracket", "apply", "over", "integral", "root", "sup")


class Mend(NamedTuple):
    whole: Node  # the side after the change
    old: Node
    new: Node
    rank: int  # of its kind: signs, factors, powers, orders, losses, lost terms
    parent: Node = EMPTY  # of `old`

    @property
    def is_bold(self) -> bool:
        """Whether a right step that rests on something unsaid may differ by it too."""
        return self.rank > 2

    @property
    def is_addition(self) -> bool:
        return self.rank == 5

    @property
    def words(self) -> str:
        old, new = self.old, self.new
        if self.parent.kind == "sup" and old is self.parent.children[1]:  # to say which exponent
            old, new = self.parent, with_children(self.parent, self.parent.children[0], new)
        if old.kind == new.kind == "signed" and old.children == new.children:
            return f"write {new.text} for {old.text} before {spelled(old.children[0])}"
        return f"write {spelled(ungrouped(new))} for {spelled(ungrouped(old))}"


class _Place(NamedTuple):
    node: Node
    parent: Node = EMPTY
    put: Callable[[Node], Node] = lambda new: new  # gives the side, with another node here

    @property
    def is_term(self) -> bool:
        is_base = self.parent.kind == "sup" and self.node is self.parent.children[0]
        is_whole = self.parent.kind in _TERM_HOLDERS or self.parent.kind == "call"
        return is_whole and not is_base and self.node.kind not in ("signed", "list", "bracket")


def _is_foreign(call: Node) -> bool:
    """Such as rank or softmax, which may well have one value at two points."""
    head = call.head.stem
    is_known = is_statistic(head) or is_law(call) or head.text.lower() in STANDARD
    return head.kind == "word" and len(head.text) > 2 and not is_known


def _places(place: _Place, shared: set[Node]) -> Iterator[_Place]:
    """In the order written. What the other side has too is not looked into."""
    yield place
    node = place.node
    if node.is_name or (node in shared and node.kind not in ("signed", "bracket")):
        return
    if node.kind == "call" and _is_foreign(node):
        return
    if node.kind == "derivative" and node.children[0].children[1:] == node.children[1:2]:
        point = node.children[1]  # of ∇f(x), which is its variable too

        def put_both(new: Node) -> Node:
            return place.put(node.replaced({point: new}))

        yield from _places(_Place(point, node.children[0], put_both), shared)
        return
    for number in _OPEN.get(node.kind, range(len(node.children))):

        def put(new: Node, number: int = number) -> Node:
            before, after = node.children[:number], node.children[number + 1 :]
            return place.put(with_children(node, *before, new, *after))

        yield from _places(_Place(node.children[number], node, put), shared)


def _grouped(node: Node) -> Node:
    is_loose = node.kind in ("sum", "signed", "product", "fraction", "over")
    return bracketed(node) if is_loose else node


def _times(factor: Node, node: Node) -> Node:
    if node == UNIT:
        return factor
    return joined([factor, *(node.factors if node.kind == "product" else [_grouped(node)])])


def _plus(node: Node, sign: str, term: Node) -> Node:
    terms = node.children if node.kind == "sum" else (node,)
    return made("sum", "", *terms, made("signed", sign, term))


def _signs(place: _Place) -> Iterator[Node]:
    node = place.node
    if node.kind == "signed" and node.text in "+-":
        yield made("signed", "+" if node.text == "-" else "-", *node.children)
    elif place.is_term and place.parent.kind != "signed":
        yield made("signed", "-", _grouped(node) if node.kind == "sum" else node)
    if node.kind == "sum" and node.children[-1].children[:1] == (UNIT,) and place.parent == EMPTY:
        yield made("sum", "", *node.children[:-1]) if node.children[2:] else node.children[0]
    if node.kind == "product":
        for number, factor in enumerate(node.children):
            if not all_names(factor):
                yield joined([*node.children[:number], *node.children[number + 1 :]])


def _factors(place: _Place) -> Iterator[Node]:
    node = place.node
    if node.kind == "number" and node.text.isdigit() and len(node.text) < 7:
        value = int(node.text)
        others = (value + 1, value - 1, 2 * value, value // 2, value * value)
        yield from (Node("number", str(other)) for other in others if other > 0)
    elif place.is_term or (place.parent.kind == "fraction" and node is place.parent.children[1]):
        yield from (_times(_TWO, node), made("fraction", "", node, _TWO))
    if node.text in ("n", "N"):
        yield from (_grouped(_plus(node, sign, UNIT)) for sign in "-+")
    if node.kind == "fraction" and not all_names(node.children[1]):
        yield _grouped(node.children[0])


def _powers(place: _Place) -> Iterator[Node]:
    node = place.node
    if node.kind in ("sup", "root", "transpose"):
        yield _grouped(node.children[0])
    if node.kind == "sup":
        base, exponent = node.children
        if all_names(exponent):
            yield from (with_children(node, base, _plus(exponent, sign, UNIT)) for sign in "+-")
        terms = ungrouped(base).children if ungrouped(base).kind == "sum" else ()
        if exponent == _TWO and len(terms) == 2 and terms[1].text == "-":  # (a − b)² for a² − b²
            yield joined([base, _grouped(_plus(terms[0], "+", *terms[1].children))])
        if base.is_group and (inner := base.children[0]).kind == "apply":  # (log x)² for log x²
            function, argument = inner.children
            yield with_children(inner, function, with_children(node, argument, exponent))
    elif node.kind == "fraction":
        above, below = node.children
        yield _grouped(below) if above == UNIT else with_children(node, below, above)
    elif (node.is_name or node.is_group or node.kind == "call") and place.parent.kind != "sup":
        yield from (made("sup", "", node, power) for power in (_TWO, INVERSE))
        yield from (made(k, "", node) for k in ("root", "transpose") if k != place.parent.kind)
    if node.kind == "apply":
        yield _grouped(node.children[1])
        yield with_children(node, node.children[0].stem, node.children[1])
    elif node.kind == "call":
        yield applied("log", node)


def _orders(place: _Place, survey: Survey, pieces: Sequence[Node]) -> Iterator[Node]:
    """Another name, a shifted index, exchanged arguments, or two factors in the other order."""
    node, parts = place.node, place.node.children
    yield from (piece for piece in pieces if piece.is_name and node.is_name)
    for index in survey.split(node)[1] if node.is_name else ():
        if index.kind == "sum" and index.children[-1].children == (UNIT,):
            yield node.replaced({index: index.children[0]})
        yield from (shifted(node, one, by) for one in all_names(index)[:1] for by in (1, -1))
        if not all_names(index):
            yield from (node.replaced({index: _plus(index, sign, UNIT)}) for sign in "+-")
    for at in range(len(parts) - 1) if node.kind in ("list", "product") else ():
        yield with_children(node, *parts[:at], parts[at + 1], parts[at], *parts[at + 2 :])


def _repeats(place: _Place, counts: Sequence[Node]) -> Iterator[Node]:
    """What comes out of a sum or a product comes out n times."""
    for count in counts:
        if place.is_term:
            yield _times(count, place.node)
        if place.parent.kind == "product" and place.node.kind in ("letter", "fraction", "bracket"):
            yield made("sup", "", _grouped(place.node), count)


def _losses(place: _Place, pieces: Sequence[Node]) -> Iterator[Node]:
    """One subterm for another from the row above, a stray factor, or a lost one."""
    node = place.node
    if node.is_name or node.kind == "call":
        yield from (piece for piece in pieces if "call" in (piece.kind, node.kind))
    for start in range(len(node.children)) if node.kind == "product" else ():
        ends = dict.fromkeys((start + 1, len(node.children)) if start else (1,))
        yield from (joined([*node.children[:start], *node.children[end:]]) for end in ends)
    if node.kind == "fraction":
        yield _grouped(node.children[0])
    if place.is_term:
        names = (piece for piece in pieces if piece.is_name and piece != node)
        yield from (_times(piece, node) for piece in pieces)
        powers = (piece for piece in pieces if piece.kind == "sup" and node != UNIT)
        yield from (joined([*_grouped(node).factors, power]) for power in powers)
        yield from (made("fraction", "", node, piece) for piece in names)


def _lost_terms(side: Node, other: Node) -> Iterator[Node]:
    """Such as the 2ab of (a + b)², or the u·v′ of (uv)′."""
    body = ungrouped(other.children[0]) if other.kind == "derivative" else EMPTY
    for at, part in enumerate(body.children if body.kind in ("sum", "product") else ()):
        is_added = part.kind == "signed" and part.text == "+"
        body_part = _grouped(part.children[0] if is_added else part)
        slope = with_children(other, body_part, *other.children[1:])
        rest = [*body.children[:at], *body.children[at + 1 :]] * (body.kind == "product")
        yield _plus(side, "+", joined([*rest, slope]))
    sums = [ungrouped(node) for node in other.walk() if node.is_group][:3]
    terms = [term.unsigned for whole in sums if whole.kind == "sum" for term in whole.children]
    for pair in combinations_with_replacement(list(dict.fromkeys(terms))[:5], 2):
        factors = [_grouped(term) for term in pair if term != UNIT] or [UNIT]
        for term in (joined([_TWO, *factors]), joined(factors)):
            yield from (_plus(side, sign, term) for sign in "+-")


def mends_of(side: Node, other: Node, survey: Survey, above: Sequence[Node] = ()) -> Iterator[Mend]:
    """Signs and factors first, as they are the commonest. `above` is what it follows from."""
    places = list(_places(_Place(side), set(other.walk())))
    parts = (p.node for tree in (other, side, *above) for p in _places(_Place(tree), set()))
    small = (n for n in parts if n.is_name or n.kind in ("call", "root", "sup"))
    pieces = [n for n in dict.fromkeys(small) if len(n.walk()) < 16 and n != other][:12]
    counts = list(dict.fromkeys(sign.above for sign in signs_in(other) if sign.above.is_name))
    changes: list[Callable[[_Place], Iterator[Node]]] = [
        *(_signs, _factors, _powers),
        lambda place: _orders(place, survey, pieces),
        lambda place: chain(_repeats(place, counts), _losses(place, pieces)),
    ]
    seen = {side}
    for rank, change in enumerate(changes):
        for place in places:
            for new in change(place):
                if (whole := place.put(new)) not in seen:
                    seen.add(whole)
                    yield Mend(whole, place.node, new, rank, place.parent)
    yield from (Mend(whole, side, whole, 5) for whole in _lost_terms(side, other))
