"""One row of a page, with the page's definitions put in and its assumptions beside it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from derive.codegen import axes
from derive.codegen.names import function_name, identifier
from derive.documents.claims.attempts import Attempt
from derive.documents.claims.plans import with_chosen
from derive.documents.claims.premises import Premise
from derive.documents.document import Block, Position
from derive.documents.equations.arguments import Arguments, unknown_notation
from derive.documents.equations.labels import Row, is_equation, row_of, whole
from derive.documents.names.choices import Choices
from derive.documents.names.context import Said
from derive.documents.names.forms import signs_in
from derive.documents.names.indices import range_of
from derive.documents.names.sections import Names, Page
from derive.documents.outline import Entry, entries_of
from derive.documents.syntax.nodes import Node, UnreadError
from derive.documents.syntax.spelling import spelled, without_slots
from derive.documents.syntax.trees import EQUALITIES, all_names
from derive.documents.terms.reading import Passage
from derive.errors import InputError
from derive.language.binding import contains, subterms
from derive.language.terms import RANGED, Term

_NO_CODE = ("integral", "measure", "volume", "expectation", "limit", "derivative", "partial")
_TEX = {"<=": r"\le", ">=": r"\ge", "approx": r"\approx", "propto": r"\propto"}
_USUAL = re.compile(r"is random$|Euler|3\.14")


@dataclass(frozen=True)
class Equation:
    name: str  # a Python identifier, from the left side or the label
    term: Term  # the row's right side, with the page's definitions put in
    arguments: tuple[Term, ...]  # those of the left side first; sizes are not among them
    given: tuple[Term, ...]  # what the page assumes of them
    guesses: tuple[str, ...]  # what the term rests on that the page does not say; to be shown
    source: str  # the author's TeX: the left side, and the row
    steps: tuple[Position, ...]  # of the relation signs of its chain, up to the row
    position: Position  # of the row
    label: str = ""
    relation: str = "="  # of the left side to the term, such as ">=" for a lower bound
    is_definition: bool = False  # no step of its chain claims anything
    is_running: bool = False  # a sum in it ends at the index of its left side
    definitions: tuple[str, ...] = ()  # those that were put in, in words


def equation_of(blocks: Sequence[Block], label: str, path: Path | None = None) -> Equation:
    """By its label, its tag or its line in `path`. Raises `InputError`."""
    page = Page(entries_of(blocks))
    row = row_of(page.entries, label, path)
    for section in page.sections():
        names = page.names_of(section)
        if row.entry in section:
            return _equation(names, row)
    raise InputError("the page marks that equation as wrong on purpose")


def equations_of(blocks: Sequence[Block]) -> list[Equation]:
    """Each that is displayed or defines a name, and can be read. `equation_of` says why not."""
    page, found = Page(entries_of(blocks)), []
    continued = {entry.continues for entry in page.entries}
    for section in page.sections():
        names = page.names_of(section)
        for entry in section:
            is_shown = entry.maths.is_display or page.roles.get((entry.index, 0)) == "definition"
            is_last = entry not in continued and not entry.maths.is_declaration
            if is_shown and is_last and is_equation(entry):
                with suppress(InputError):
                    found.append(_equation(names, whole(entry)))
    return found


def defined(passage: Passage, kept: Sequence[Node] = (), own: Sequence[Entry] = ()) -> Attempt:
    """With the definitions put in, but for those of the names `kept` and of the entries `own`."""

    def chosen(premises: list[Premise]) -> Iterable[Premise]:
        return (
            one
            for one in premises
            if one.said.role in ("definition", "assumption") and one.said.entry not in own
            if one.said.subject not in kept and not one.is_recursive and _has_code(one)
            if _is_sure(one) or one.said.reach.sure == one.said.reach.since <= passage.at
        )

    try:
        attempt = with_chosen(Attempt.bare(passage.read(), "=", None), chosen)
    except UnreadError as error:
        raise InputError(f"cannot read it: {error.cause}") from None
    for node in unknown_notation(attempt.readings, attempt.sides[1]):
        raise InputError(f"derive does not know the notation {spelled(node)}")
    return attempt


def _has_code(premise: Premise) -> bool:
    """ᾱ_t = Π_{s ≤ t} α_s has none, as t is no length. Such a name stays an argument."""
    ends = (end for p in subterms(premise.rhs) if p.op in RANGED for end in p.args[2:])
    return not (
        any(end.free & premise.lhs.free - {*(premise.lhs.shape or ())} for end in ends)
        or contains(premise.rhs, *_NO_CODE, "infinity")
        or unknown_notation([premise.reading], premise.rhs)
    )


def _equation(names: Names, row: Row) -> Equation:
    entry, operand = row.entry, row.operand
    links = [(entry, link) for link in range(operand)]
    chain = [entry]
    while earlier := chain[0].continues:
        chain.insert(0, earlier)
        links[:0] = [(earlier, link) for link in range(len(earlier.signs))]
    left = names.structured(chain[0].operands[:1], Choices())[0]
    sides = [chain[0].source(0), entry.source(operand)]
    if links and entry.signs[operand - 1] == "=:":
        left, operand = names.trees[entry][operand], operand - 1
        sides = [sides[1], entry.source(operand)]
    signs = [one.signs[link] for one, link in links]
    relation = next((s for s in signs if s not in (*EQUALITIES, "leftarrow")), "=")
    is_call = bool(links) and left.kind == "call"
    parameters = [one.unsquared for one in left.inside.arguments] if is_call else []
    first = [identifier(spelled(one)) for one in parameters if one.is_name]

    def read(denied: Iterable[str]) -> tuple[Attempt, Arguments, tuple[Term, ...]]:
        nodes = (entry.operands[operand],) * 2
        passage = Passage(names, entry.index, nodes, denied=frozenset(denied))
        attempt = defined(passage, parameters, chain)
        arguments = Arguments(attempt.sides[1], attempt.readings, first)
        facts = (attempt.rewritten(fact) for one in attempt.readings for fact in one.facts)
        return attempt, arguments, arguments.facts(facts)

    def matters(guess: str) -> bool:
        with suppress(InputError):
            _, other, facts = read([*lapsed, guess])
            return other.term is not arguments.term or set(facts) != set(given)
        return True

    # What an earlier sentence supposed for itself alone is no assumption of this row.
    sources = read(())[0].guesses.items()
    own = ((words, said) for words, said in sources if said and said.entry.section == entry.section)
    lapsed = [words for words, said in own if said.kind == "condition"]
    attempt, arguments, given = read(lapsed)
    guesses = [*filter(matters, attempt.guesses), *_readings(attempt), *arguments.remarks]
    guesses += [f"it is the first equation there, not that of {e.source(0)}" for e in row.others]
    if relation != "=":
        guesses.append(f"it is the right side of a relation `{relation}`, and not of an equality")
    head = left.children[0] if is_call else left
    wishes = [spelled(head)] * (bool(links) and (head.is_name or head.is_square))
    wishes += [re.sub(r"^eqn?[:._-]", "", row.label)]
    roles = (names.page.roles.get((one.index, link)) for one, link in links)
    return Equation(
        name=function_name(wishes),
        term=arguments.term,
        arguments=_in_order(arguments.term, first),
        given=given,
        guesses=tuple(dict.fromkeys(map(without_slots, guesses))),
        source=f" {_TEX.get(relation, relation)} ".join(sides) if links else sides[1],
        steps=tuple(one.place(one.statement.links[link].start) for one, link in links),
        position=entry.place(entry.statement.operands[operand].start),
        label=row.label,
        relation=relation,
        is_definition=all(role in ("definition", "assumption") for role in roles),
        is_running=any(
            limits[1] in all_names(left)[1:] and left.kind == "sub"
            for limits in filter(None, map(range_of, signs_in(names.trees[entry][operand])))
        ),
        definitions=tuple(dict.fromkeys(said.words for said in _definitions(attempt))),
    )


def _definitions(attempt: Attempt) -> Iterator[Said]:
    yield from (premise.said for premise in attempt.premises)
    grounds = (said for reading in attempt.readings for said in reading.grounds)
    yield from (said for said in grounds if said.kind in ("function", "value"))


def _readings(attempt: Attempt) -> Iterator[str]:
    """What it took for granted where the page could mean something else."""
    for reading in attempt.readings:
        yield from reading.choices.departures
        yield from (one for one in reading.choices.conventions if not _USUAL.search(one))
    yield from (f"{p.said.words} still holds" for p in attempt.premises if not _is_sure(p))


def _is_sure(premise: Premise) -> bool:
    return premise.said.is_sure(premise.reading.view.at)


def _in_order(term: Term, first: Sequence[str]) -> tuple[Term, ...]:
    place = {name: number for number, name in enumerate(first)}
    return tuple(sorted(axes.arguments_of(term), key=lambda x: place.get(x.data.name, len(first))))
