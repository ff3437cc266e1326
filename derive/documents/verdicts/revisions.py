"""A document that is judged again after an edit. Only the sections that it bears on are read.

The result is that of `judge_document`. A section keeps its findings if its fingerprint is the same,
and so is that of the sections whose claims its steps rest on.
"""

import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from derive.documents.claims.steps import Step
from derive.documents.document import Block, Position
from derive.documents.findings import Finding
from derive.documents.names.context import Role
from derive.documents.names.roles import Link
from derive.documents.names.sections import Names, Page
from derive.documents.outline import Entry, entries_of
from derive.documents.syntax.nodes import Node
from derive.documents.verdicts.dependencies import Dependencies
from derive.documents.verdicts.document import (
    DecideAll,
    finished,
    inquired_into,
    judged,
    section_steps,
)
from derive.documents.verdicts.fingerprints import Fingerprints, lines_of
from derive.documents.verdicts.outcomes import Outcome

_MOST_KEPT = 1000  # sections
_BATCH = 4  # sections that are judged side by side, and are not lost if the next edit comes
_QUOTED_LINE = re.compile(r"(?:(?<=\(line )|(?<=rest on what line ))\d+")
_OWN_LINE = re.compile(r"(?<![\\a-z])line(?![a-z])")  # in a formula, which a message may quote
_PLACES = ("position", "fault", "suspect")


class _Kept(NamedTuple):
    """A finding. Here and in a record, an entry's number is its place in `_Section.entries`."""

    number: int
    link: int
    finding: Finding
    offsets: dict[str, int]  # of its positions, in the text of its formula


@dataclass(frozen=True)
class _Record:
    roles: dict[Link, Role]  # that the section settled
    lasting: list[tuple[Node, int]]
    leans_on: list[int]  # the entries of other sections whose verdicts were looked at
    setting: Hashable
    lines: list[int]  # empty if no message quotes one
    findings: list[_Kept]


@dataclass(eq=False)
class _Section:
    own: list[Entry]
    entries: list[Entry]  # those carried from earlier sections, and then its own
    key: Hashable = None
    record: _Record | None = None
    roles: dict[Link, Role] = field(default_factory=dict)
    lasting: list[tuple[Node, Entry]] = field(default_factory=list)
    leans_on: dict[Entry, None] = field(default_factory=dict)
    read: tuple[dict[Link, Finding], dict[Link, Step]] | None = None
    findings: dict[Link, Finding] | None = None
    is_judged: bool = False  # in this revision, so that its steps have outcomes
    is_spoilt: bool = False  # by a worker's failure, which may not happen again


class Memory:
    """The sections that were last judged, of any documents. It is for one thread."""

    def __init__(self) -> None:
        self._records: dict[Hashable, _Record] = {}

    def get(self, key: Hashable) -> _Record | None:
        if record := self._records.pop(key, None):
            self._records[key] = record
        return record

    def put(self, key: Hashable, record: _Record) -> None:
        self._records[key] = record

    def trim(self, in_use: int) -> None:
        excess = len(self._records) - max(_MOST_KEPT, 2 * in_use)
        for key in list(islice(self._records, max(0, excess))):
            del self._records[key]


class _NotYet(BaseException):
    """A finding rests on a step that has no outcome yet. An `Exception` would be reported."""


class Revision:
    """`pause` may raise a `BaseException` to end the work. Sections are kept while `may_keep`."""

    def __init__(
        self,
        blocks: Sequence[Block],
        memory: Memory,
        decide_all: DecideAll,
        pause: Callable[[], None] = lambda: None,
        may_keep: Callable[[], bool] = lambda: True,
    ) -> None:
        self._blocks, self._memory, self._decide_all = blocks, memory, decide_all
        self._pause, self._may_keep = pause, may_keep
        self._page = Page(entries_of(blocks))
        self._prints = Fingerprints(self._page)
        self._known = Dependencies({}, {}, self._consult)
        self._asking: list[_Section] = []  # the last is the one whose findings are being made
        self._sections = {own[0].section: self._surveyed(own) for own in self._page.sections()}
        memory.trim(len(self._sections))
        for section in self._sections.values():
            section.findings = self._recalled(section)

    @property
    def pending(self) -> int:
        """How many sections are still to be judged."""
        return sum(section.findings is None for section in self._sections.values())

    def preview(self, is_new: Callable[[Finding], bool]) -> list[Finding]:
        """Of the new statements in the first pending section, if they rest on no other's verdict.

        The rest of a section may take seconds. These findings are final, and the work is kept.
        """
        section = next(one for one in self._sections.values() if one.findings is None)
        blanks, steps = self._read(section)
        chosen = {index for (index, _), blank in blanks.items() if is_new(blank)}
        own = {key: step for key, step in steps.items() if key[0] in chosen}
        if len(own) == len(steps):
            return []
        self._inquire(own)

        def require(key: Link) -> None:
            if key not in own and (key in steps or key[0] < section.own[0].index):
                raise _NotYet

        blanks = {key: blank for key, blank in blanks.items() if key[0] in chosen}
        try:
            found = judged(blanks, Dependencies(own, self._known.outcomes, require))
        except _NotYet:
            return []
        return [one for one in finished(self._blocks, self._page, found) if one.chain in chosen]

    def advance(self) -> None:
        """Judge some of them. The first goes alone, as it is likely to hold the edit."""
        waiting = [section for section in self._sections.values() if section.findings is None]
        is_begun = any(section.is_judged for section in self._sections.values())
        self._judge(waiting[: _BATCH if is_begun else 1])

    def findings(self) -> list[Finding]:
        """Of the sections that are not pending."""
        parts = (section.findings or {} for section in self._sections.values())
        found = {key: finding for part in parts for key, finding in part.items()}
        return finished(self._blocks, self._page, found)

    def awaited(self) -> list[Finding]:
        """The steps of the pending sections, without their verdicts."""
        waiting = (section for section in self._sections.values() if section.findings is None)
        return [blank for section in waiting for blank in self._read(section)[0].values()]

    def _surveyed(self, own: list[Entry]) -> _Section:
        """Tell the page what the section leaves to later ones."""
        self._pause()
        page = self._page
        section = _Section(own, [*page.carried(own), *own])
        entries, before = section.entries, self._roles(section)
        section.key = self._prints.of(entries), len(own), tuple(before.items())
        if any(_OWN_LINE.search(entry.maths.text) for entry in entries):
            section.key = section.key, tuple(lines_of(entries))
        if record := self._memory.get(section.key):
            section.record, section.roles = record, record.roles
            section.lasting = [(name, entries[number]) for name, number in record.lasting]
            section.leans_on = dict.fromkeys(entries[number] for number in record.leans_on)
            page.roles |= {(entries[n].index, k): role for (n, k), role in record.roles.items()}
        else:
            self._read(section)
            section.roles = self._roles(section)
        page.remember(section.lasting)
        return section

    def _roles(self, section: _Section) -> dict[Link, Role]:
        return {
            (number, link): role
            for number, entry in enumerate(section.entries)
            for link in range(len(entry.statement.links))
            if (role := self._page.roles.get((entry.index, link)))
        }

    def _read(self, section: _Section) -> tuple[dict[Link, Finding], dict[Link, Step]]:
        def names_of(own: list[Entry]) -> Names:
            names = Names(self._page, own, section.entries[: -len(own)])
            section.lasting = list(names.lasting())
            return names

        if section.read is None:
            section.read = section_steps(section.own, names_of)
        return section.read

    def _grounds(self, section: _Section) -> list[_Section]:
        """Itself, and the sections that it rests on at any remove."""
        found = [section]
        for one in found:
            others = dict.fromkeys(self._sections.get(entry.section) for entry in one.leans_on)
            found += [other for other in others if other and other not in found]
        return found

    def _setting(self, grounds: list[_Section]) -> Hashable:
        """What a section's findings depend on besides its key."""
        roles = tuple(tuple(self._roles(one).items()) for one in grounds)
        if not grounds[1:]:
            return roles
        together = self._prints.of(entry for one in grounds for entry in one.entries)
        return roles, tuple(one.key for one in grounds), together

    def _recalled(self, section: _Section) -> dict[Link, Finding] | None:
        record, grounds = section.record, self._grounds(section)
        if record is None or record.setting != self._setting(grounds):
            return None
        moves: dict[int, int] = {}
        if record.lines:
            lines = list(lines_of(entry for one in grounds for entry in one.entries))
            pairs = set(zip(record.lines, lines, strict=True))
            if not len(pairs) == len(set(lines)) == len(set(record.lines)):
                return None  # lines were split or joined, so a number no longer says which is meant
            moves = {old: new for old, new in pairs if old != new}
        found = ((kept, section.entries[kept.number]) for kept in record.findings)
        return {(entry.index, kept.link): _moved(kept, entry, moves) for kept, entry in found}

    def _inquire(self, steps: Mapping[Link, Step]) -> None:
        new = {key: step for key, step in steps.items() if key not in self._known.steps}
        self._known.outcomes |= inquired_into(new, self._decide_all, self._pause)
        self._known.steps |= new

    def _judge(self, sections: list[_Section]) -> None:
        steps = {key: step for one in sections for key, step in self._read(one)[1].items()}
        self._inquire(steps)
        for section in sections:
            section.is_judged, section.leans_on = True, {}
        for section in sections:
            self._asking.append(section)
            section.findings = judged(self._read(section)[0], self._known)
            self._asking.pop()
            grounds = self._grounds(section)
            section.is_spoilt = not self._may_keep() or any(one.is_spoilt for one in grounds)
            if not section.is_spoilt:
                self._memory.put(section.key, self._recorded(section))

    def _consult(self, key: Link) -> None:
        """A step rests on a claim. If that is in an earlier section, its outcome is needed too."""
        entry, asking = self._page.entries[key[0]], self._asking[-1]
        if entry.section != asking.own[0].section:
            asking.leans_on[entry] = None
            if (section := self._sections.get(entry.section)) and not section.is_judged:
                self._judge([section])

    def _recorded(self, section: _Section) -> _Record:
        numbers = {entry.index: number for number, entry in enumerate(section.entries)}
        findings, grounds = section.findings or {}, self._grounds(section)
        texts = (t for f in findings.values() for t in (f.reason, *f.conditions, *f.conventions))
        quoted = [e for one in grounds for e in one.entries] * any(map(_QUOTED_LINE.search, texts))
        kept = []
        for (index, link), finding in findings.items():
            outcome = self._known.outcomes.get((index, link))
            offsets = _offsets(self._page.entries[index], link, finding, outcome)
            kept.append(_Kept(numbers[index], link, finding, offsets))
        return _Record(
            section.roles,
            [(name, numbers[entry.index]) for name, entry in section.lasting],
            [numbers[entry.index] for entry in section.leans_on],
            self._setting(grounds),
            list(lines_of(quoted)),
            kept,
        )


def _offsets(entry: Entry, link: int, finding: Finding, outcome: Outcome | None) -> dict[str, int]:
    """All that a macro stands for has one position, so the likeliest offset is tried first."""
    signs = [one.start for one in entry.statement.links[max(link - 1, 0) : link + 1]][::-1]
    fault = outcome.fault if outcome else None
    unread = [node.start for node in entry.operands if node.kind == "unread"]
    likely = {
        "position": unread + signs if finding.relation == "" else signs,
        "suspect": signs,
        "fault": unread if fault is None else [fault.start] * (link > 0 or not entry.continues),
    }

    def offset(name: str, place: Position) -> int:
        tried = (*likely[name], *signs)
        found = next((one for one in tried if entry.place(one) == place), None)
        return entry.maths.places.index(place) if found is None else found

    return {name: offset(name, place) for name in _PLACES if (place := getattr(finding, name))}


def _moved(kept: _Kept, entry: Entry, moves: Mapping[int, int]) -> Finding:
    finding = kept.finding
    if moves:
        renumbered = partial(_QUOTED_LINE.sub, lambda line: str(moves.get(int(line[0]), line[0])))
        finding = finding.reworded(renumbered)
    places: dict[str, Any] = {name: entry.place(offset) for name, offset in kept.offsets.items()}
    return replace(finding, chain=entry.index, **places)
