"""Simple dots: x_1 + … + x_n is a sum, and x_1 ⋯ x_n a product."""

from derive.documents.names.forms import INFINITY, bracketed, is_alike, minus, number, over, plus
from derive.documents.syntax.nodes import DOTS, UNIT, Node
from derive.documents.syntax.trees import joined, letter, made, nodes_in, ungrouped, with_children

_INDEX = letter("iota")


def _pattern(first: Node, last: Node, ends: set[tuple[Node, Node]]) -> Node | None:
    """What the two share, with the index wherever the first has a number and the last differs."""
    if first == last:
        return first
    if first.text.isdigit():
        ends.add((first, last))
        return _INDEX
    if not is_alike(first, last):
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
        counts = (number(int(first.text[:9]) + n) for n in range(place - start))
        is_whole = start == 0 or _pattern(parts[start - 1], parts[start], set()) is None
        is_whole &= start < place - 1 or first.text in "01" or not nodes_in([last], "product")
        if is_whole and [body.replaced({_INDEX: n}) for n in counts] == parts[start:place]:
            return [*parts[:start], over(name, _INDEX, (first, last), body), *parts[place + 2 :]]
    return parts


def _counting(one: Node, other: Node, steps: list[Node]) -> Node | None:
    """The term that comes ι after `other`, if each number in `one` is the same there or 1 more."""
    if one == other:
        return other
    if one.text.isdigit() and other.text == str(int(one.text[:9]) + 1):
        return bracketed(plus(other, _INDEX))
    if other.kind == "sup" and one == other.children[0]:  # γ, and then γ²
        one = with_children(other, one, UNIT)
    elif other.kind == "sum" and one == other.children[0] and other.children[1].children:
        one = with_children(other, one, with_children(other.children[1], number(0)))
    elif other.kind == "product" and len(one.factors) + 1 == len(other.children):
        rate, *rest = other.children  # R_1, and then γ R_2
        one = joined([made("sup", "", rate, number(0)), *one.factors])
        other = joined([made("sup", "", rate, UNIT), *rest])
    if not is_alike(one, other):
        return None
    steps += [other] * (other.kind == "sub")
    parts = [_counting(a, b, steps) for a, b in zip(one.children, other.children, strict=True)]
    if None in parts:
        return None
    *first, last = filter(None, parts)
    is_index = other.kind == "sub" and not other.below.is_group  # x_(i) would be another family
    return with_children(other, *first, ungrouped(last) if is_index else last)


def _without_tail(terms: list[Node]) -> list[Node]:
    """R_1 + γ R_2 + …, with or without a last term. Only members of a family are counted so."""
    if terms.count(DOTS) != 1 or (place := terms.index(DOTS)) < 2:
        return terms
    members: list[Node] = []
    body, end = _counting(terms[place - 2], terms[place - 1], members), INFINITY
    if body is None or not members:
        return terms
    if terms[place + 1 :]:  # the last term stays as written, so that a slip in it shows
        base, start = members[0].children
        scripted = nodes_in([terms[place + 1]], "sub")
        ends = [name.children[1] for name in scripted if name.children[0] == base]
        if len(ends) != 1 or (start.children[-1:] and start.children[-1].text == "-"):
            return terms
        end = minus(ends[0], bracketed(start), bracketed(UNIT))
    return [*terms[: place - 1], over("sum", _INDEX, (number(0), end), body), *terms[place + 1 :]]


def sum_without_dots(terms: list[Node]) -> list[Node]:
    plain = [term.children[0] if term.text == "+" and term.children else term for term in terms]
    done = without_dots("sum", plain)
    done = _without_tail(plain) if done == plain else done
    if done == plain:
        return terms
    return [done[0], *(t if t.kind == "signed" else made("signed", "+", t) for t in done[1:])]
