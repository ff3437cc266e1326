"""What kind of step each relation sign of a statement makes, and how it may be read."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.language.binding import contains, transform
from derive.language.functions import log
from derive.language.terms import Term
from derive.notes.findings import Finding
from derive.notes.judging.attempts import Attempt
from derive.notes.judging.hedges import hedge, waiver
from derive.notes.judging.premises import EQUALITIES, Premises, source_of
from derive.notes.judging.proportion import (
    follows,
    has_leeway,
    is_between_logs,
    leeway_of,
    may_have_leeway,
)
from derive.notes.judging.rewriting import head_of, names_in
from derive.notes.judging.roles import may_be_supposed
from derive.notes.judging.steps import Step
from derive.notes.meaning import Entry, Page
from derive.notes.syntax import Node, UnreadError
from derive.results import Verdict

_ORDERS = ("<", "<=", ">", ">=")
_NO_VARIABLE = "it does not say what varies; open the chain with a function such as p(θ | x)"

_LOGS = re.compile(r"\\(ln|log_?)")
_DROPS_TERMS = "∝ between logarithms may drop a term; write = and + const"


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
        if is_loose and not page.variables_of(entry):
            yield number, replace(blank, reason=_NO_VARIABLE), None
        elif bare:
            yield number, blank, _step(page, premises, entry, number, bare, texts)
        else:
            fault = next(iter(faults), UnreadError("it has no plausible reading", link.start))
            place = places[min(fault.start, len(places) - 1)]
            yield number, replace(blank, verdict="unread", reason=fault.cause, fault=place), None


def _step(
    page: Page, premises: Premises, entry: Entry, number: int, bare: list[Attempt], texts: list[str]
) -> Step:
    link, sides = entry.statement.links[number], bare[0].sides
    readings, excuses = bare, list[Attempt]()
    if (is_loose := has_leeway(link, sides)) or may_have_leeway(link, sides, ("C", "c", "K")):
        likely, excuses = _with_leeway(page, premises, entry, number, bare)
        if is_loose or may_have_leeway(link, sides):
            readings = likely if is_loose else bare + likely
    elif set(_LOGS.findall(" ".join(texts))) == {"log"} and contains(sides[0], "log"):
        excuses = [_to_base(bare[0], base) for base in (2, 10)]
    waived = _DROPS_TERMS if is_between_logs(link, texts[0], sides) else waiver(page, entry, number)
    supposed = _supposed(page, entry, number, bare[0])
    return Step(entry, number, readings, *supposed, excuses, hedge(page, entry), waived)


def _to_base(bare: Attempt, base: int) -> Attempt:
    def rebased(part: Term) -> Term:
        return part / log(base) if part.op == "log" else part

    reading = replace(bare.reading, conventions=(f"log is to base {base}",))
    return replace(bare, reading=reading).with_sides(*(transform(s, rebased) for s in bare.sides))


def _with_leeway(
    page: Page, premises: Premises, entry: Entry, number: int, bare: list[Attempt]
) -> tuple[list[Attempt], list[Attempt]]:
    """The likely readings, and the excuses.

    Only a chain's first step may be in the conditions: later, that would let a slip through.
    """

    def values_of(name: Term) -> list[Term]:
        return [premise.rhs for premise in premises.about(name, entry)]

    def read(attempt: Attempt, names: tuple[str, ...], is_strict: bool) -> Attempt:
        def is_implied(symbol: Term) -> bool:
            return is_strict and follows(symbol, names, pairs)

        return replace(attempt, leeway=leeway_of(link, names, attempt.sides, values_of, is_implied))

    link, pairs = entry.statement.links[number], premises.reparametrisations(entry)
    options = page.variables_of(entry)
    likely = [read(one, names, True) for names in options[: 1 if number else 2] for one in bare]
    return likely, [read(bare[0], names, False) for names in options]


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
