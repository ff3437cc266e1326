"""Words and marks with which an author says that a step is no plain identity."""

import re

from derive.notes.judging.premises import source_of
from derive.notes.meaning import Entry, Page

# What these allow differs from an identity just as a slip does: by a sign, a factor or a power.
_LIKE_A_SLIP = re.compile(
    r"\b((is|are) (an? )?(binary|boolean|indicators?|one-hot)|takes? the values|modulo"
    r"|(for|is|are) negative(?! (log|definite|semi|binomial))|in (distribution|law)"
    r"|absorb\w*|up to (normali[sz]ation|a (\w+ )?factor)|tempt(ed|ing)|is it true|is false)\b",
    re.IGNORECASE,
)
_LEAVING_OUT = (
    r"drop(ping|ped)?|ignor\w+|neglect\w*|omit\w*|discard\w*|treating|stop-gradient"
    r"|up to (\S+ ){0,2}(constants?|terms?|order)"
    r"|straight-through|to (first|second|leading) order|(for|is) (\w+ )?(small|large)"
    r"|Stirling|Taylor|lineari[sz]\w+|approximately|asymptotically"
)
_CONSTRAINING = (
    r"(are|is|been) (centred|centered|standardi[sz]ed|normali[sz]ed)|sums? to (zero|one)"
    r"|only (if|when|for)"
)
_SOLVING = (
    r"(?<!square )roots? of|intersects?|steady state|equilibrium|balance|fixed point|break-even"
    r"|indifferen\w+|at the (optimum|maximum|minimum)|look for|find all|solutions|matching"
)
_LOOSE = re.compile(
    rf"\b({_LEAVING_OUT}|{_CONSTRAINING}|{_SOLVING})\b|\\ll\b|\\to\s*\\infty", re.IGNORECASE
)
_OTHER_EQUALITY = re.compile(r"[!?]|(\\\w+\s*)?\{?\s*(d|D|L|law|dist\.?)\s*\}?|.*(=|\\to\b).*")
_OTHER_SPREAD = re.compile(r"standard deviation|\bprecision\b")
_TIMES_100 = re.compile(r"(\\times|\\cdot)\s*100$|^100\s*(\\times|\\cdot)")


def _quoted(found: re.Match[str] | None) -> str:
    return f'it is no identity, but the page says "{found[0]}"' if found else ""


def waiver(page: Page, entry: Entry, link: int) -> str:
    """Why the step cannot be refuted, even if a small change would mend it."""
    if _OTHER_EQUALITY.fullmatch(mark := entry.statement.links[link].over.strip()):
        return f"it is no identity, but its sign is marked {mark}"
    left, right = (source_of(entry, side) for side in entry.statement.operands[link : link + 2])
    if _TIMES_100.search(left) and right.endswith("%"):
        return "a percentage needs no factor of 100"
    if any(_OTHER_SPREAD.search(words) for words in page.words_on_spreads(entry)):
        return "it fails if the second parameter of the normal law is its variance"
    return _quoted(_LIKE_A_SLIP.search(page.words_round(entry)))


def hedge(page: Page, entry: Entry) -> str:
    """Why a counterexample alone does not refute it."""
    return _quoted(_LOOSE.search(page.words_round(entry)))
