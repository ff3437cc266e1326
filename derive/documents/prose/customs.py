"""Notation to which a page may give a meaning of its own. A mention of the matter is enough."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from derive.documents.outline import NEVER, Entry
from derive.documents.words import find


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
    Custom("degrees", r"\\(sin|cos|tan)", is_local=True),
    Custom("tied", r"[∂∇]|\\frac\s*\{\s*d", is_local=True),
    Custom("rows", "ᵀ"),
    Custom("convolution", r"[\w)]\s*(\*|\\ast\b)"),
    Custom("inner_product", r"\\langle"),
    Custom("norm", r"\n[^‖]*(‖[^‖]*‖_[^‖]*)*‖[^‖]*‖(?!_)"),
    Custom("vector", r"\\[dt]?binom", is_local=True, is_lenient=True),
    Custom("truncation", "/", is_local=True, is_lenient=True),
    Custom("generic", r"\b[CcK]|[CcK]\b", is_lenient=True),
    Custom("binary", "(?<![∇∂])²", is_local=True, is_lenient=True),
    Custom("centred", "\u0304|[Σ𝔼E]", is_local=True, is_lenient=True),
    ALIKE,
)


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
            text, since = entry.text, entry.sentence.start
            if find("<base>", text):
                self.other_base = min(self.other_base, since)
            for custom in _CUSTOMS:
                if found := find(f"<{custom.meaning}>", text):
                    until = entry.section_end if custom.is_local else NEVER
                    mention = Mention(custom, " ".join(found[0].split()), since, until)
                    self._mentions.setdefault((custom, entry.section * custom.is_local), mention)

    def reaching(self, entry: Entry) -> tuple[Mention, ...]:
        """All that may bear on an entry, whatever its notation."""
        keys = ((custom, entry.section * custom.is_local) for custom in _CUSTOMS)
        found = filter(None, map(self._mentions.get, keys))
        return tuple(one for one in found if one.since <= entry.index < one.until)

    def about(self, entry: Entry, formula: str) -> list[Mention]:
        """Those that bear on a formula, given both as written and as printed."""
        found = (one for one in self.reaching(entry) if one.custom.notation)
        return [one for one in found if re.search(one.custom.notation, formula)]
