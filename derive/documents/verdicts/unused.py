"""What the page says of a name that did not become a fact, and so may excuse a counterexample."""

from bisect import bisect_left
from collections.abc import Iterator

from derive.documents.claims.attempts import Attempt
from derive.documents.names.indices import listed_range, wholes_of
from derive.documents.names.sections import Names
from derive.documents.outline import Entry
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.trees import ORDERINGS, all_names, is_restricted_set
from derive.language.matrices import PROPERTIES

_NOT_OF_FUNCTIONS = ("even", "odd", "integer", "one_hot", "shares", "orthogonal", *PROPERTIES)
_INCLUDING = {"subset", "subseteq", "subsetneq", "supset", "supseteq", "notin", "ni"}
_MONOTONE = {"downarrow", "uparrow", "searrow", "nearrow"}
_BEFORE, _AFTER = 40, 6  # statements round a step


def unused_about(attempt: Attempt, key: Node, is_function: bool = False) -> Iterator[str]:
    """Each in words, or by its line."""
    names, at = attempt.reading.view.names, attempt.reading.view.at
    for quality in _NOT_OF_FUNCTIONS * is_function:
        yield from (said.words for said in names.context.at(quality, key, at))
    owners = [key, *(wholes_of(key) if key.kind in ("sub", "label") else ())]
    stated = {*attempt.guesses.values(), *(s for one in attempt.readings for s in one.grounds)}
    stated -= set(attempt.reading.unstated)
    for said in (said for owner in owners for said in names.context.at("condition", owner, at)):
        if said.value.text == "in" and not _is_open(space := said.value.children[1], names, at):
            modulus = space.below
            has_modulus = modulus.is_name or (modulus.kind == "number" and modulus.text != "0")
            is_finite_field = space.stem.text in ("Z", "F") and has_modulus
            if said not in stated or is_finite_field or said.subject.is_group:
                yield said.words
    place = _place(names, at)
    for entry in names.own[max(place - _BEFORE, 0) : place + _AFTER]:
        if entry.index != at and _restricts(entry, names, at):
            spoken = all_names(*names.trees[entry])
            if not set(owners).isdisjoint(map(names.survey.key, spoken)):
                yield f"what line {entry.place(entry.statement.operands[0].start).line} says"


def _place(names: Names, at: int) -> int:
    return bisect_left(names.own, at, key=lambda entry: entry.index)


def _is_open(space: Node, names: Names, at: int) -> bool:
    """Whether it says no more than a sort and a size, as ℝⁿ and an undefined 𝒳 do."""
    core = space.stem
    if space.text == "{}" and listed_range(space.children[0]):  # the range of an index
        return True
    if core.kind == "product" or (core.is_group and core.children[0].kind == "product"):
        return all(_is_open(part, names, at) for part in core.children)
    if core.kind == "letter" and space.has_style("mathbb") and core.text != "S":
        return space.text == "mathbb" or not is_restricted_set(space)
    has_dimension = space.above != EMPTY
    is_sphere = core.text == "S" and has_dimension and not space.has_style("mathcal")
    is_defined = bool(names.context.at("value", names.survey.key(space), at))
    return core.kind == "letter" and core.text != "Delta" and not (is_sphere or is_defined)


def _restricts(entry: Entry, names: Names, at: int) -> bool:
    """Whether it bounds its names in a way that no declaration records."""
    hints, trees, signs = names.page.hints[entry.index], names.trees[entry], set(entry.signs)
    if entry.index > at and not (hints.is_throughout and signs <= {*ORDERINGS, "in"}):
        return False
    if at >= hints.reach.until:  # unless it never held, as one of "a > 0 or b > 0"
        return hints.reach.until <= hints.reach.since and bool(signs & set(ORDERINGS))
    if hints.is_aside and hints.reach.since < entry.index:  # it is about another formula
        return hints.reach.since <= at < entry.index
    if not signs:
        return trees[0].is_name and (hints.is_bounded or _leads_to_a_set(entry, names, at))
    is_chance = any(n.kind == "call" and n.inside.kind == "relation" for n in trees[0].walk())
    is_stacked = "in" in signs and any(node.kind == "table" for node in trees[0].walk())
    is_certain = is_chance and hints.is_supposed and trees[-1].text in ("0", "1")
    return bool(signs & (_INCLUDING | _MONOTONE)) or is_certain or is_stacked or entry.index > at


def _leads_to_a_set(entry: Entry, names: Names, at: int) -> bool:
    """As in a table of ranges, or in "a point x of K"."""
    for other in names.own[(place := _place(names, entry.index + 1)) : place + 1]:
        space = names.trees[other][0]
        if not other.signs and names.page.hints[other.index].is_close:
            values = names.context.at("value", names.survey.key(space), at)
            spaces = (space, *(said.value for said in values))
            return any(one.kind == "bracket" and _is_set(one) for one in spaces)
    return False


def _is_set(bracket: Node) -> bool:
    """Rather than a pair such as (x, y)."""
    inside = bracket.children[0]
    has_number = any(part.kind == "number" or part.text == "infty" for part in inside.walk())
    is_interval = inside.text == "," and len(inside.children) == 2 and has_number
    return is_interval or (bracket.text == "{}" and inside.kind == "list")
