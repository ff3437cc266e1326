"""Simple dots: x_1 + … + x_n is a sum, and x_1 ⋯ x_n a product."""

from derive.notes.syntax import Node
from derive.notes.trees import DOTS, letter, made, replaced, with_children

_INDEX = letter("iota")


def _pattern(first: Node, last: Node, ends: set[tuple[Node, Node]]) -> Node | None:
    """What the two share, with the index wherever the first has a number and the last differs."""
    if first == last:
        return first
    if first.text.isdigit():
        ends.add((first, last))
        return _INDEX
    if (first.kind, first.text, len(first.children)) != (last.kind, last.text, len(last.children)):
        return None
    parts = [_pattern(a, b, ends) for a, b in zip(first.children, last.children, strict=True)]
    known = [part for part in parts if part is not None]
    return with_children(first, *known) if known == parts else None


def without_dots(name: str, parts: list[Node]) -> list[Node]:
    """The terms or factors, with a run of them as one `over` if they count up in ones."""
    if parts.count(DOTS) != 1 or DOTS in (parts[0], parts[-1]):
        return parts
    place = parts.index(DOTS)
    for start in range(max(0, place - 3), place):
        ends: set[tuple[Node, Node]] = set()
        body = _pattern(parts[start], parts[place + 1], ends)
        if body is None or len(ends) != 1:
            continue
        first, last = ends.pop()
        counts = (Node("number", str(int(first.text[:9]) + n)) for n in range(place - start))
        is_whole = start == 0 or _pattern(parts[start - 1], parts[start], set()) is None
        if is_whole and [replaced(body, {_INDEX: n}) for n in counts] == parts[start:place]:
            below = made("sub", "", Node("big", name), made("relation", "=", _INDEX, first))
            run = made("over", name, made("sup", "", below, last), body)
            return [*parts[:start], run, *parts[place + 2 :]]
    return parts


def sum_without_dots(terms: list[Node]) -> list[Node]:
    plain = [term.children[0] if term.text == "+" and term.children else term for term in terms]
    done = without_dots("sum", plain)
    if done == plain:
        return terms
    return [done[0], *(t if t.kind == "signed" else made("signed", "+", t) for t in done[1:])]
