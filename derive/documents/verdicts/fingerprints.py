"""All that the verdicts of a section depend on, apart from where it stands.

Whatever the later passes read of an `Entry` or of the `Page` must be described here.
"""

from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from derive.documents.names.sections import Page
from derive.documents.outline import NEVER, Entry

# The reader compares the indices of entries, and counts no distance that is as long as this.
FAR = 13


class _Described(NamedTuple):
    content: Hashable
    indices: tuple[int, ...]  # its own, and those that its hints and its parts point to
    neighbours: tuple[Entry, ...]  # those that may be read through it


class Fingerprints:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._described = cache(self._describe)
        self._openings: dict[int, int] = {}  # the first entry of each formula, by its identity
        for entry in page.entries:
            self._openings.setdefault(id(entry.maths), entry.index)

    def of(self, entries: Iterable[Entry]) -> Hashable:
        """Equal for two lists of entries that the reader cannot tell apart."""
        listed = list(entries)
        count, seen = len(listed), set(listed)
        for entry in listed:
            for other in self._described(entry).neighbours:
                if other not in seen:
                    seen.add(other)
                    listed.append(other)
        described = [self._described(entry) for entry in listed]
        indices = [index for one in described for index in one.indices]
        marks = sorted({*indices, NEVER})
        gaps = (min(after - before, FAR) for before, after in pairwise(marks))
        renumbered = dict(zip(marks, accumulate(gaps, initial=0), strict=True))
        return (
            count,
            tuple(one.content for one in described),
            tuple(map(renumbered.__getitem__, indices)),
            _pattern(entry.section for entry in listed),
        )

    def _describe(self, entry: Entry) -> _Described:
        page, maths, sentence = self._page, entry.maths, entry.sentence
        hints, opening = dict(vars(page.hints[entry.index])), self._openings[id(maths)]
        declarations = page.declarations.get(entry, ())
        proofs = [part.proof for part in entry.parts if part.proof]
        others = [entry.continues] if entry.continues else []
        for one in declarations:
            others += [*one.subjects, one.value] if one.value else one.subjects
        indices = (
            *(entry.index, opening, sentence.entries[0].index, sentence.paragraph.end),
            *(*hints.pop("reach"), *hints.pop("lasts"), hints.pop("explains")),
            *(end for proof in proofs for end in (proof.start, proof.end)),
            *(other.index for other in others),
        )
        content = (
            *(maths.text, entry.index - opening, len(proofs), entry.continues is None),
            *(maths.is_display, maths.is_declaration, maths.is_skipped),
            *(entry.before, entry.after, entry.lead_in, sentence.words, *hints.values()),
            tuple((one.quality, len(one.subjects), one.value is None) for one in declarations),
            tuple((one.custom, one.words) for one in page.customs.reaching(entry)),
            entry.index < page.customs.other_base,
        )
        # The first of a sentence stands for the rest, so that a long one is gone through once.
        mates = sentence.entries if entry.previous is None else sentence.entries[:1]
        return _Described(content, indices, (*mates, *others))


def lines_of(entries: Iterable[Entry]) -> Iterator[int]:
    """Those that a message about the entries may quote."""
    return (entry.place(node.start).line for entry in entries for node in entry.statement.operands)


def _pattern(values: Iterable[int]) -> tuple[int, ...]:
    """Which of them are equal."""
    first: dict[int, int] = {}
    return tuple(first.setdefault(value, len(first)) for value in values)
