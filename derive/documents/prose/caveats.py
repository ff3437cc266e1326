"""Words near a statement that may excuse it, if it fails as an identity."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from derive.documents.outline import Entry
from derive.documents.words import find, has_words_beside, split

UNREAD = "derive does not understand the words round it"
_GRAMMAR = "<and is let where if for since then define>"
_REMARK = re.compile(r"\\text\{([^}]*)")


class Caveats(NamedTuple):
    doubt: str = ""  # why it may be no identity, if it stands alone
    omission: str = ""  # why a term may be missing from it
    liberty: str = ""  # why it may differ from an identity just as a slip does
    is_explained: bool = False  # its section has words that do more than work it out

    def __or__(self, other: "Caveats") -> "Caveats":
        return Caveats._make(own or theirs for own, theirs in zip(self, other, strict=True))


def is_plain(words: str) -> bool:
    """Whether they speak of nothing but the calculation."""
    return not has_words_beside("<linking then solve algebra>", words)


def caveats_of(entries: Sequence[Entry]) -> Iterator[Caveats]:
    standing = Caveats()  # "From here on we drop constants" outlasts its section
    for _, own in groupby(entries, key=lambda entry: entry.section):
        listed, foreign = list(own), Caveats()
        sentences = [one.words for one in listed[0].sentence.section]
        for words in [*listed[0].lead_in.split(". "), *sentences]:
            standing |= _excuses(words) if find("<standing>", words) else Caveats()
        shared = standing._replace(is_explained=not all(map(is_plain, sentences)))
        for entry in listed:
            if len(entry.lead_in.split()) > 5 and _in(entry.lead_in[-400:]).liberty == UNREAD:
                foreign = Caveats(omission=UNREAD)  # any of its sentences may bear on any step
            nearby = _excuses(entry.sentence.asides)
            yield foreign | _in_its_sentence(entry, entries) | nearby | shared


def _in_its_sentence(entry: Entry, entries: Sequence[Entry]) -> Caveats:
    sentence = entry.sentence
    own = f"{sentence.words} {' '.join(_REMARK.findall(entry.maths.text[:4000]))}"
    is_led = len(sentence.words.split()) < 4
    doubt, omission, liberty, _ = _in(f"{sentence.lead_up} {own}" if is_led else own)
    if is_led and find("<algebra>", own):  # "Expanding," opens a calculation of its own
        doubt = _in(own).doubt
    if setting := find(r"(^\W*|[,(] ?)(in (?!<manner>)[\w%-]+( [\w-]+)?)(?=[,:)]| the )", own):
        liberty = liberty or f'the page says "{setting[2]}"'
    if re.search(r"[?？]\W*$", entry.lead_in) or re.match(r"\s*[?？]", entry.after):
        liberty = liberty or "the page asks whether it holds"
    if any(re.search(r"[<>]|\\(le|ge|in)q?\b", label) for label in entry.statement.labels):
        liberty = liberty or "its tag holds a condition"
    return Caveats(doubt or _supposed_in_words(entry, entries), omission, liberty)


def _supposed_in_words(entry: Entry, entries: Sequence[Entry]) -> str:
    """After "Let the tangent at x pass through 0. Then", an equation may only restate that."""
    words = entry.lead_in[-300:]
    for earlier in entries[max(entry.index - 4, 0) : entry.index][::-1]:
        if earlier.signs:
            break
        words = f"{earlier.lead_in[-300:]} {words}"
    found = find(r"(<situation>)[^.]*[.,]\s*<then>\W*$", words)
    return f'the page says "{found[1]}"' if found else ""


@lru_cache(maxsize=64)
def _in(words: str) -> Caveats:
    # "Not necessarily symmetric" casts no doubt on a formula.
    stated = " ".join(split("<unrestricted> <symmetric positive invertible convex>", words))
    # A short word of English may be one of another language too.
    count, common = len(re.findall(r"[^\W\d]{2,}", words)), len(split("<common>", words)) - 1
    is_foreign = count > 5 * common or len(re.findall(r"[À-ɏḀ-ỿ]", words)) > 2 + common
    unread = UNREAD if is_foreign else ""
    is_strange = is_foreign and not words.isascii() and not find(_GRAMMAR, words)
    doubt = _quoted("solve doubt", stated) or ("" if find("<then>", words) else unread)
    return _excuses(stated) | Caveats(doubt, unread, unread * is_strange)


def _excuses(words: str) -> Caveats:
    return Caveats("", _quoted("omit", words), _quoted("liberty", words))


def _quoted(meanings: str, words: str) -> str:
    found = find(f"<{meanings}>", words)
    return f'the page says "{found[0]}"' if found else ""
