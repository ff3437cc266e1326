"""Whether the words round a value, a bound or a function's formula confine it, or take it back.

Such a statement is only a guess outside its sentence, and no refutation there rests on it.
"""

from collections.abc import Sequence

from derive.documents.outline import Entry
from derive.documents.syntax.trees import EQUALITIES, ORDERINGS, all_names, is_name
from derive.documents.words import find

_LONGEST_SEQUEL, _MOST_LATER = 200, 5  # characters and statements after it
# Any phrase of place, time or case confines, unless it is known not to.
_CONFINING = r"<confine> (?!<unconfined>)\w"


def is_hedged(entry: Entry, entries: Sequence[Entry], is_marked: bool) -> bool:
    """`is_marked` if a word such as "let" or "where" introduces it."""
    if entry.maths.is_display or entry.maths.is_declaration or len(entry.signs) != 1:
        return False
    [sign], (subject, value) = entry.signs, entry.operands
    is_number = not all_names(value)
    is_formula = not is_name(subject) and sign in EQUALITIES
    is_special = is_number or is_name(value) or is_formula or subject.kind == "sub"
    if sign not in (*EQUALITIES, *ORDERINGS) or not is_special:
        return False
    if is_number and sign in EQUALITIES and is_name(subject) and not is_marked:
        return True
    first, last = entry.sentence.entries[0], entry.sentence.entries[-1]
    sequel = "".join(one.lead_in for one in entries[last.index + 1 : last.index + 2])
    is_named = find(r"^\s*for (the|an?|its|their) ", entry.after) and (
        not is_number and find("<define>", entry.sentence.words)  # "write r = … for the reward"
    )
    return bool(
        (not is_named and find(rf"^[\s,]*({_CONFINING}|\w+ed (at|to) )", entry.after))
        or find(rf"^\W*{_CONFINING}[\w -]{{0,30}},", first.before)
        or find("<others contrast>", entry.sentence.words)
        or find("<contrast>", sequel[:_LONGEST_SEQUEL])
        or _is_revisited(entry, entries[entry.index + 1 : entry.index + _MOST_LATER])
    )


def _is_revisited(entry: Entry, later: Sequence[Entry]) -> bool:
    """As in "whenever n is even", or in a later "f is zero elsewhere"."""
    names = all_names(entry.operands[0])
    return any(
        find("<contrast>", one.sentence.words)
        or (one.previous is entry and find(r"^[\s,]*<if>\s*$", one.before))
        for one in later
        if not one.signs and one.operands[0] in names and one.section == entry.section
    )


def is_disowned(entry: Entry) -> bool:
    """The same, of a quality: "Earlier analyses require that A is symmetric." """
    return not entry.signs and bool(find(r"<others>[^.]*<suppose>", entry.before))
