"""What kind of step each relation sign of a statement makes, and how it may be read."""

from collections.abc import Iterator
from dataclasses import replace

from derive.language.terms import Term
from derive.notes.findings import Finding
from derive.notes.judging.attempts import Attempt
from derive.notes.judging.premises import EQUALITIES, Premises, source_of
from derive.notes.judging.proportion import has_leeway, leeway_of, may_have_leeway
from derive.notes.judging.rewriting import head_of, names_in
from derive.notes.judging.roles import may_be_supposed
from derive.notes.judging.steps import Step
from derive.notes.meaning import Entry, Page
from derive.notes.syntax import Node, UnreadError
from derive.results import Verdict

_ORDERS = ("<", "<=", ">", ">=")
_NO_VARIABLE = "it does not say what varies; open the chain with a function such as p(θ | x)"


def _operands(page: Page, entry: Entry) -> tuple[list[Node], str]:
    """And the first one's TeX. A chain that opens with its sign goes on from the one before."""
    first, *rest = entry.statement.operands
    for earlier in reversed(page.entries[max(entry.index - 6, 0) : entry.index]):
        if first.kind == "empty" and earlier.statement.links and not earlier.is_declaration:
            last = earlier.statement.operands[-1]
            return [last, *rest], source_of(earlier, last)
    return [first, *rest], source_of(entry, first)


def steps_of(
    page: Page, premises: Premises, entry: Entry
) -> Iterator[tuple[int, Finding, Step | None]]:
    statement, places = entry.statement, entry.maths.places
    if entry.maths.is_declaration:  # written for derive alone, so it must not fail in silence
        for node in [node for node in statement.operands if node.kind == "unread"][:1]:
            place, reason = places[node.start], f"the declaration is ignored: {node.text}"
            yield (
                0,
                Finding(place, "unread", entry.index, "", "", "", None, reason, fault=place),
                None,
            )
    if entry.maths.is_skipped or entry.maths.is_declaration or entry.is_declaration:
        return
    nodes, first = _operands(page, entry)
    texts = [first, *(source_of(entry, node) for node in nodes[1:])]
    for number, link in enumerate(statement.links):
        if link.sign not in (*EQUALITIES, *_ORDERS, "approx", "propto"):
            continue
        relation = link.sign if link.sign in _ORDERS else "="
        blank = Finding(
            places[link.start],
            Verdict.UNKNOWN,
            entry.index,
            texts[number],
            link.sign,
            texts[number + 1],
        )
        is_named = number == 0 and page.function_defined_by(entry)
        if is_named or link.sign in (":=", "=:") or premises.defines(entry, number):
            yield number, replace(blank, verdict="definition"), None
            continue
        if link.sign == "approx":
            yield number, replace(blank, reason="derive does not judge approximations"), None
            continue
        is_own = nodes[0] is statement.operands[0]
        bare, faults = [], []
        for reading in page.readings(entry) if is_own else page.readings(entry, nodes):
            lhs, rhs = reading.terms[number : number + 2]
            if isinstance(lhs, Term) and isinstance(rhs, Term):
                bare.append(Attempt(reading, (lhs, rhs), relation, (lhs, rhs)))
            faults += [side for side in (lhs, rhs) if isinstance(side, UnreadError)]
        is_loose = bool(bare) and has_leeway(link, bare[0].sides)
        if bare and not is_loose and may_have_leeway(link, bare[0].sides):
            bare += _with_leeway(page, premises, entry, number, bare)
        if is_loose and not (bare := _with_leeway(page, premises, entry, number, bare)):
            yield number, replace(blank, reason=_NO_VARIABLE), None
        elif bare:
            yield number, blank, Step(entry, number, bare, *_supposed(page, entry, number, bare[0]))
        else:
            fault = next(iter(faults), UnreadError("it has no plausible reading", link.start))
            place = places[min(fault.start, len(places) - 1)]
            yield number, replace(blank, verdict="unread", reason=fault.cause, fault=place), None


def _with_leeway(
    page: Page, premises: Premises, entry: Entry, number: int, bare: list[Attempt]
) -> list[Attempt]:
    """Only a chain's first step may be in the conditions: later, that would excuse a slip."""

    def values_of(name: Term) -> list[Term]:
        return [premise.rhs for premise in premises.about(name, entry)]

    link = entry.statement.links[number]
    return [
        replace(attempt, leeway=leeway_of(link, variables, attempt.sides, values_of))
        for variables in page.variables_of(entry)[: 1 if number else 2]
        for attempt in bare
    ]


def _supposed(page: Page, entry: Entry, link: int, bare: Attempt) -> tuple[bool, bool]:
    """Whether the link may be, and whether it surely is, something other than an identity."""
    count = len(entry.statement.links)
    is_first = link == 0 and entry.statement.operands[0].kind != "empty"
    left, right = map(names_in, bare.sides)
    is_constant = bool(left) != bool(right) and not all(side.args for side in bare.sides)
    if not is_first:
        return link == count - 1 and (is_constant or head_of(bare.sides[1]) is not None), False
    by_words = may_be_supposed(page.entries, entry.index)
    is_bare = is_constant or any(head_of(side) is not None for side in bare.sides)
    if count > 1:
        return by_words or is_bare, False
    is_loose = bare.relation != "=" or not entry.maths.is_display or left.keys() != right.keys()
    return by_words or is_bare or is_loose, is_bare or (by_words and not entry.maths.is_display)
