"""Which names a page calls independent, and of which others."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, product

from derive.notes.meaning import wording
from derive.notes.meaning.entries import Entry
from derive.notes.syntax import Node

Group = frozenset[Node]  # mutually independent; a family alone has independent members

_INDEPENDENT = re.compile(
    r"(?<!linearly )(?<!conditionally )\bindependent(ly)?\b(?! variable|,? (given|condition))"
    r"|i\.?i\.?d|\bind\.|(?<!不)独立"
)
_DENIED = re.compile(r"(\b(not|never|no longer|nor)|n[’']t)\b[^,;]*$|\bnon-$")
_OF = re.compile(r"\bindependent(ly)? (of|from)( both| all| each of| the)?( [a-z]+)?\s*$")
_NEW_CLAUSE = re.compile(r"(, and|;|\b(and let|while|whereas|but|for any))\s*$")


def _affirmations(words: str) -> int:
    found = _INDEPENDENT.finditer(words)
    return sum(not _DENIED.search(words[max(one.start() - 50, 0) : one.start()]) for one in found)


def groups_of(
    entries: Sequence[Entry], names: Sequence[set[Node]], starts: Sequence[int]
) -> Iterator[tuple[int, Group]]:
    """Each with its sentence. `names` has, for each entry, those that it only introduces."""
    words = wording.sentence_words(entries, starts)
    for start, members in groupby(entries, key=lambda entry: starts[entry.index]):
        sentence = list(members)
        text = wording.prose_of(sentence)
        marks = " ".join(
            f"{e.statement.lead} {k.over}" for e in sentence for k in e.statement.links
        )
        if _INDEPENDENT.search(words[start]) and (count := _affirmations(f"{text}; {marks}")):
            for group in _in_sentence(entries, _clause(sentence), names, count):
                if "pairwise" in text and len(group) != 2:
                    yield from ((start, frozenset(pair)) for pair in combinations(group, 2))
                elif group:
                    yield start, group


def _clause(sentence: list[Entry]) -> list[Entry]:
    """Without the Z of "X and Y are independent, and Z is any variable"."""
    for place, entry in enumerate(sentence[1:], 1):
        is_new = _INDEPENDENT.search(entry.before) and _NEW_CLAUSE.search(entry.before)
        if is_new and not any(_INDEPENDENT.search(later.after) for later in sentence[place:]):
            return sentence[:place]
    return sentence


def _in_sentence(
    entries: Sequence[Entry], sentence: list[Entry], names: Sequence[set[Node]], count: int
) -> Iterator[Group]:
    """ "Z is independent of X and Y" does not make X independent of Y."""
    turn = next((entry.index for entry in sentence[1:] if _OF.search(entry.before)), None)
    if turn is None or count > 1:
        yield frozenset(name for entry in sentence for name in names[entry.index])
        return
    ours = [name for entry in sentence if entry.index < turn for name in names[entry.index]]
    others = [e for e in sentence if wording.listed_with(entries, e.index)[-1].index == turn]
    theirs = [name for entry in others for name in names[entry.index]]
    yield from (frozenset(pair) for pair in product(ours, theirs) if pair[0] != pair[1])
