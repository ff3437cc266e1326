"""Notation to which a page may give a meaning of its own. A mention of the matter is enough."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.documents.outline import NEVER, Entry
from derive.documents.words import find, has_words_beside


class Custom(NamedTuple):
    meaning: str  # of the words that raise the matter
    notation: str  # a pattern for the formulas that it bears on, unless only special cases heed it
    is_local: bool = False  # to its section
    is_lenient: bool = False  # it allows more steps, and forbids none


ALIKE = Custom("alike", "", is_local=True)  # "equal sizes", which may make n₁ and n₂ equal
_CUSTOMS = (
    Custom("summation", "_"),
    Custom("parameters", r"\b(Var|Cov|E|N|KL)\b|[𝔼𝕍𝓝]"),
    Custom("arithmetic", ".", is_local=True),
    Custom("degrees", r"\\(arc)?(sin|cos|tan)", is_local=True),
    Custom("tied", r"[∂∇]|\\frac\s*\{\s*d", is_local=True),
    Custom("rows", "ᵀ"),
    Custom("convolution", r"[\w)]\s*(\*|\\ast\b)"),
    Custom("iterate", r"[A-Za-z]\^\{?[2-9nkt]\}?\s*(\\left)?\(", is_local=True),
    Custom("entrywise", r"[A-Z]\}?\^\{?[2-9]", is_local=True),
    Custom("inner_product", r"\\langle"),
    Custom("norm", r"\n[^‖]*(‖[^‖]*‖_[^‖]*)*‖[^‖]*‖(?!_)"),
    Custom("vector", r"\\[dt]?binom", is_local=True, is_lenient=True),
    Custom("truncation", "/", is_local=True, is_lenient=True),
    Custom("generic", r"\b[CcK]|[CcK]\b", is_lenient=True),
    Custom("binary", "(?<![∇∂])²", is_local=True, is_lenient=True),
    Custom("centred", "\u0304|[Σ𝔼E]", is_local=True, is_lenient=True),
    ALIKE,
)

# Notation that a sentence may define, as "let [x] be the integer part" does. Each has a pattern for
# the formula in that sentence, and one for the words that give it its usual meaning.
_SLOT = r"\s*(\\?[A-Za-z]+|\\\w+\{\w\})\s*"
_DEFINABLE = {
    Custom("[ ]", r"\n.*(?<![E𝔼])\[[^,]*\]"): (rf"\[{_SLOT}\]", r".*\b(sets?|indices)\b.*"),
    Custom("{ }", r"\\\{[^,]*\\\}"): (rf"\\\{{{_SLOT}\\\}}", r".*\b(set|sequence|singleton).*"),
    Custom("| |", r"\n.*\|.*\|"): (rf"\|{_SLOT}\|", "<bars>"),
    Custom("*", r"[\w)}]\s*(\*|\\ast\b)"): (rf"({_SLOT})?(\*|\\ast)({_SLOT})?", "<product>"),
    Custom("·", r"\\cdot\b"): (rf"({_SLOT})?\\cdot\b({_SLOT})?", "<product>"),
    Custom("+", r"\+"): (r"\+", "sum|addition"),
}
_DEFINING = r"^\s*((?:be|denotes?|means?|stands? for|for|is|represents?) |(?=the ))"
_DEFINING += r"(((?! and )[^.,;])*)"
_DEFINED = r"()([^.,;]*) (is|are) (written|denoted)( as| by)?\s*$"


class Mention(NamedTuple):
    custom: Custom
    words: str
    since: int
    until: int


class Customs:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._mentions: dict[tuple[Custom, int], Mention] = {}
        self.other_base = NEVER  # from this entry on, log may not be the natural logarithm
        for entry in entries:
            since = entry.sentence.start
            text = f"{entry.text}. {entry.sentence.asides * (not entry.previous)}"
            if find("<base>", text):
                self.other_base = min(self.other_base, since)
            texts = {False: text, True: entry.text}  # the words of a lenient one are common
            spoken = ((one, find(f"<{one.meaning}>", texts[one.is_lenient])) for one in _CUSTOMS)
            for custom, found in (*spoken, *_defined_at(entry)):
                if found:
                    until = entry.section_end if custom.is_local else NEVER
                    mention = Mention(custom, " ".join(found[0].split()), since, until)
                    self._mentions.setdefault((custom, entry.section * custom.is_local), mention)

    def reaching(self, entry: Entry) -> tuple[Mention, ...]:
        """All that may bear on an entry, whatever its notation."""
        keys = ((custom, entry.section * custom.is_local) for custom in (*_CUSTOMS, *_DEFINABLE))
        found = filter(None, map(self._mentions.get, keys))
        return tuple(one for one in found if one.since <= entry.index < one.until)

    def about(self, entry: Entry, formula: str) -> list[Mention]:
        """Those that bear on a formula, given both as written and as printed."""
        found = (one for one in self.reaching(entry) if one.custom.notation)
        return [one for one in found if re.search(one.custom.notation, formula)]


def _defined_at(entry: Entry) -> Iterator[tuple[Custom, re.Match[str] | None]]:
    place = entry.index - entry.sentence.start
    earlier = entry.sentence.entries[max(place - 1, 0) : place + 1]
    later = entry.sentence.entries[place : place + 2]
    for custom, (formula, usual) in () if entry.signs else _DEFINABLE.items():
        if not re.fullmatch(formula, entry.maths.text):
            continue
        found = find(_DEFINED, "".join(one.before for one in earlier))
        found = found or find(_DEFINING, "".join(one.after for one in later))
        if found and has_words_beside(f"{usual}|<article of place>|usual|standard", found[2]):
            yield custom, find(r".+", found[2])
