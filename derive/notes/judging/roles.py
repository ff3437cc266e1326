"""What the words round a statement say about its part in the argument."""

import re
from collections.abc import Sequence

from derive.notes.meaning import Entry

_THEOREM = re.compile(
    r"\b(Theorem|Lemma|Proposition|Corollary|Claim)\b[\s\d.*]*[:.(]|begin\{(theorem|lemma|prop|cor)"
)
_PROOF = re.compile(r"\bProof\b|begin\{proof\}")
_THEN = re.compile(r"\b[Tt]hen\b")
_NAMING = re.compile(
    r"\b(where|with|let|defin\w*|writ\w+|put|denot\w+|abbreviat\w+|substitut\w+)\b|其中|记|定义",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(
    r"\b(set(ting)?|solv\w+|if|iff|when(ever)?|unless|assum\w+|suppos\w+|requir\w+|condition\w*"
    r"|constrain\w*|subject|such that|s\.t\.|satisf\w+|equat(e|ing)|case|hypothes[ei]s|for|want"
    r"|need|wrong\w*|false|not|mistake\w*|until|given|provided|equations?|rearrang\w+)\b"
    r"|令|解|若|如果|当|假设|使得",
    re.IGNORECASE,
)
_UNDER = re.compile(r"\bunder the [\w -]*(hypothesis|assumption|constraint)\W*$")
_AND = re.compile(r"\W*(and|as well as)?\W*")
_LONGEST_LIST = 12
_INDEPENDENCE = re.compile(r"independen|Markov|i\.i\.d|factori[sz]|独立", re.IGNORECASE)
_DATA = re.compile(r"\s*([\w.]+ )?(samples|observations|examples|points)\b")
_REASON = re.compile(r"[\s,(]*(since|because|using|as)( that)?\s*")
_ARROWS = ("=>", "<=>")
_SENTENCE_END = re.compile(r"[.!?]\s+(?=\S)|。")


def _sentence_before(entry: Entry) -> str:
    return f"{_SENTENCE_END.split(entry.before)[-1]} {entry.statement.lead}"


def _is_announced(entries: Sequence[Entry], index: int) -> bool:
    """As in "where m is the mean of y: m = …"."""
    subject = entries[index].statement.operands[0]
    for place in range(index - 1, max(index - 5, -1), -1):
        if entries[place].statement.links or _SENTENCE_END.search(entries[place].after):
            break
        if entries[place].statement.operands[0] == subject:
            return bool(_NAMING.search(_sentence_before(entries[place])))
    return False


def names_something(entries: Sequence[Entry], index: int) -> bool:
    """Whether it follows a word like "where", perhaps as one of several."""
    for place in range(index, max(index - _LONGEST_LIST, -1), -1):
        entry = entries[place]
        if _NAMING.search(_sentence_before(entry)) or _is_announced(entries, place):
            return True
        is_same_formula = place > 0 and entries[place - 1].maths is entry.maths
        if not is_same_formula and not _AND.fullmatch(entry.before):
            break
    return False


def may_be_supposed(entries: Sequence[Entry], index: int) -> bool:
    """Whether it may be an equation to solve, a case or an assumption, and no identity."""
    entry = entries[index]
    nearby = [
        other for other in entries[max(index - 1, 0) : index + 2] if other.maths is entry.maths
    ]
    if any(arrow in other.statement.lead for other in nearby for arrow in _ARROWS):
        return True
    return bool(_SUPPOSING.search(_sentence_before(entry)))


def speaks_of_independence(entry: Entry) -> bool:
    return bool(_INDEPENDENCE.search(entry.before + entry.after))


def is_reason_for(entries: Sequence[Entry], index: int, step: Entry) -> bool:
    """As in "… = a² + b², since ab = 0"."""
    entry = entries[index]
    words = entry.statement.lead if entry.maths is step.maths else entry.before
    return entries[index - 1].maths is step.maths and bool(_REASON.fullmatch(words))


def counts_data(entry: Entry) -> bool:
    return bool(_DATA.match(entry.after))


def conclusions(entries: Sequence[Entry]) -> set[int]:
    """The statements that a theorem asserts. They are no premises of its proof."""
    found: set[int] = set()
    section: list[int] | None = None
    for index, entry in enumerate(entries):
        prose = "" if index and entry.maths is entries[index - 1].maths else entry.before
        if section is not None and _PROOF.search(prose):
            found |= _asserted(entries, section)
            section = None
        if _THEOREM.search(prose):
            section = []
        if section is not None:
            section.append(index)
    return found


def _asserted(entries: Sequence[Entry], section: list[int]) -> set[int]:
    first = next((index for index in section if _THEN.search(entries[index].before)), section[0])
    asserted = (index for index in section if index >= first)
    return {
        index
        for index in asserted
        if not names_something(entries, index) and not _UNDER.search(entries[index].before)
    }
