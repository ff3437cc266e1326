"""What a statement is said to follow from: by an arrow, by "solving", or by standing under it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from derive.documents.names.context import Said
from derive.documents.names.roles import only_declares
from derive.documents.names.sections import Names
from derive.documents.outline import Entry
from derive.documents.prose.hints import Reach
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.trees import EQUALITIES, ORDERINGS, all_names

_ZERO = Node("number", "0")
_MOST_ROWS, _MOST_SEARCHED = 4, 12


def antecedents_of(names: Names, entry: Entry) -> list[Said]:
    """The equations and inequalities that it follows from, each as an assumption."""
    kind = names.page.hints[entry.index].follows
    earlier = names.page.entries[max(entry.index - _MOST_SEARCHED, 0) : entry.index][::-1]
    earlier = [one for one in earlier if one in names.trees and _is_relation(names, one)]
    if kind == "likewise":  # the b of "… ⟹ a = 1, b = 2"
        return antecedents_of(names, names.page.entries[entry.index - 1])
    if kind in ("solving", "stationary"):  # each row of the formula is a result
        own = [one for one in earlier if one.maths is entry.maths]
        earlier = earlier[len(own) :]
        found: list[Said] = _stationary(names, earlier) if kind == "stationary" else []
        return found or [said for one in earlier[:1] for said in _said(names, one, earlier)]
    rows = earlier[: bool(kind)]
    if kind in ("=>", "<=>") and rows:  # a system: all since the arrow before
        together = takewhile(lambda one: one.maths is rows[0].maths, earlier[:_MOST_ROWS])
        rows = list(together)
        led = (place for place, one in enumerate(rows) if "=>" in one.statement.lead)
        rows = rows[: next(led, _MOST_ROWS) + 1]
    return [said for one in rows for said in _said(names, one, earlier)]


def _is_relation(names: Names, entry: Entry) -> bool:
    trees, hints = names.trees[entry], names.page.hints[entry.index]
    is_mere_condition = not entry.maths.is_display and only_declares(entry, trees, hints)
    is_followed = any("=>" in one.statement.lead for one in entry.sentence.entries[-_MOST_ROWS:])
    signs = set(entry.signs)
    return bool(signs) and signs <= {*EQUALITIES, *ORDERINGS} and is_mere_condition <= is_followed


def is_slope(tree: Node) -> bool:
    return tree.kind == "derivative" or (tree.kind == "call" and "prime" in repr(tree.children[0]))


def _stationary(names: Names, earlier: Sequence[Entry]) -> list[Said]:
    """The derivatives that were last worked out, as 0."""
    slopes = [one for one in earlier if is_slope(names.trees[_opening(one)][0])]
    slopes = [one for one in slopes if one.maths is slopes[0].maths][:_MOST_ROWS]
    found: list[Said] = []
    for one in slopes:
        trees = names.trees[one]
        if trees[-1] == _ZERO:
            found += _said(names, one, earlier)
        elif set(one.signs) <= set(EQUALITIES):
            ends = 0, len(one.signs)
            found.append(Said("stationary", one, Reach(0), trees[-1], _ZERO, "solution", ends))
    return found


def _opening(entry: Entry) -> Entry:
    earlier = entry.continues
    return earlier if earlier and earlier.section == entry.section else entry


def _said(names: Names, entry: Entry, earlier: Sequence[Entry]) -> Iterator[Said]:
    """Of a chain of equations, only the last is to be solved."""
    trees, links = names.trees[entry], range(len(entry.signs))
    for link in links[-1:] if set(entry.signs) <= set(EQUALITIES) else links:
        sign, (left, right) = entry.signs[link], trees[link : link + 2]
        role = names.page.roles.get((entry.index, link), "claim")
        worked = (one for one in earlier if one.index < entry.index and names.trees[one][0] == left)
        if right == _ZERO and sign == "=" and is_slope(left) and (one := next(worked, None)):
            yield from _stationary(names, [one])  # "∂L/∂μ = 0", once ∂L/∂μ is worked out
        elif role != "definition" and "unread" not in (left.kind, right.kind):
            sign = sign if sign in ORDERINGS else "="
            yield Said("followed", entry, Reach(0), left, right, "solution", (link, link + 1), sign)


def with_solution_named(saids: Sequence[Said], trees: Sequence[Node]) -> list[Said]:
    """The μ̂ or the θ* that an equation in μ or θ is solved for."""
    own, theirs = all_names(*trees), all_names(*(t for s in saids for t in (s.subject, s.value)))
    renamed = {
        old: new
        for new in all_names(trees[0])[:1]
        for old in theirs
        if new not in theirs and old not in own and _is_marked(new, old)
    }
    return [
        replace(said, subject=said.subject.replaced(renamed), value=said.value.replaced(renamed))
        for said in saids
    ]


def _is_marked(name: Node, plain: Node) -> bool:
    if name == plain or not name.children:
        return name == plain
    base, *script = name.children
    is_mark = name.text == "hat" or (bool(script) and script[0].kind in ("mark", "word"))
    is_member = name.kind == plain.kind == "sub" and name.children[1] == plain.children[1]
    return _is_marked(base, plain) if is_mark else is_member and _is_marked(base, plain.children[0])
