"""What part each statement plays in its sentence, and how far what it says reaches."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from derive.documents.outline import NEVER, Entry, Sentence, is_listed
from derive.documents.prose.caveats import caveats_of, is_plain
from derive.documents.prose.certainty import Certainty, is_number
from derive.documents.syntax.nodes import DOTS
from derive.documents.syntax.trees import ORDERINGS
from derive.documents.words import find

_FILLER = r"( ?<every>| that| also| further\w*)?[\s,:：]*$"
_WHERE = r"^\W*<where>"
_MOST_RETRACTED = 40  # statements before "we now drop this assumption"
_LONGEST_LEGEND = 9  # statements after a "where"
_LONGEST_SENTENCE = 12  # statements
_ARROWS = re.compile(r"<?=>")
_FIGURES = re.compile(r"\s*-?[\d.]+\s+-?\d")  # as in the next cells of a table
_TOPICS = "sigmoid digamma normal generating scale rate failures trials spread likelihood posterior"
_TOPICS += (
    " variance update euler otherwise unbiased average independent finite densities bits nats"
    " dependent directly mixing columns large first_order second_order computed spectral"
    " by_mean energy"
)


class Reach(NamedTuple):
    """Entries by their index: it is sure before `sure`, and at most a condition before `until`."""

    since: int
    sure: int = NEVER
    until: int = NEVER
    clear: int = NEVER  # from here on the page may have left it, so no refutation rests on it

    def ending(self, sure: int, until: int = NEVER, clear: int = NEVER) -> "Reach":
        sure = min(self.sure, sure, until, clear)
        return Reach(self.since, sure, min(self.until, until), min(self.clear, clear))


@dataclass(frozen=True)
class Hints:
    reach: Reach  # of what it supposes
    lasts: Reach  # of what it defines or shows
    is_supposed: bool = False  # the page surely marks it so: let, suppose, subject to, if
    is_naming: bool = False  # where, define, write
    is_aside: bool = False  # a word such as "for" or "since" attaches it to another formula
    is_concluded: bool = False  # then, hence
    is_solved: bool = False  # after an arrow, or "solving for"
    # How it does from the statement before: an arrow, likewise, solving, stationary or column.
    follows: str = ""
    explains: int = NEVER  # the formula whose "where" it stands under, perhaps in a list
    extent: str = ""  # of a free index in it: "all", "one", "supposed" with neither, or unsaid
    is_partial: bool = False  # it is said of some indices only
    has_rest: bool = False  # its sentence goes on to "otherwise"
    is_bounded: bool = False  # words or figures after it may give it a range
    is_close: bool = False  # few words stand between it and the formula before
    is_throughout: bool = False  # it may be meant for earlier formulas too
    is_of_layers: bool = False  # its sentence speaks of a network's layers
    is_general: bool = False  # "for all" stands before it
    is_plain: bool = False  # its sentence speaks of nothing but working it out
    is_derived: bool = False  # it is a result, though its left side may be a new name
    is_asserted: bool = False  # by a theorem, whose proof may not use it
    topics: frozenset[str] = frozenset()  # of its sentence
    # Its `Caveats`
    doubt: str = ""
    omission: str = ""
    liberty: str = ""
    is_explained: bool = False

    @property
    def is_marked(self) -> bool:
        """Whether a word shows that it is given, and is not being worked out."""
        return self.is_supposed or self.is_naming or self.is_aside

    @property
    def clear(self) -> int:
        return min(self.reach.clear, self.lasts.clear)

    @property
    def is_hedged(self) -> bool:
        return self.clear < NEVER


@lru_cache(maxsize=64)
def topics_of(words: str) -> frozenset[str]:
    stated = words if not find("<not>", words) else ""
    return frozenset(topic for topic in _TOPICS.split() if find(f"<{topic}>", stated))


def hints_of(entries: Sequence[Entry]) -> list[Hints]:
    found: list[Hints] = []
    theorems: dict[int, bool] = {}  # whether each has come to its "then"
    explained, left = 0, 0
    certainty = Certainty(entries)
    for entry in entries:
        if entry.previous is None:
            found += _in_sentence(entry.sentence, entries, certainty)
        if find("<retract>", entry.lead_in):
            for place in range(max(entry.index - _MOST_RETRACTED, 0), entry.index):
                reach = found[place].reach.ending(entry.index, entry.index)
                found[place] = replace(found[place], reach=reach)
        before = entries[max(entry.index - 1, 0)]
        if entry.index and before.maths.is_display and find(_WHERE, entry.lead_in):
            explained, left = _first_of(before, entries), _LONGEST_LEGEND
        left = left - 1 if len(entry.lead_in) < 120 and entry.section == before.section else 0
        if left > 0:
            found[entry.index] = replace(found[entry.index], explains=explained)
        if entry.index and _FIGURES.match(entry.lead_in):
            found[entry.index - 1] = replace(found[entry.index - 1], is_bounded=True)
        hints = found[entry.index]
        for part in entry.parts:
            if part.kind == "theorem" and (part.proof or entry.index < part.sure_end):
                has_then = theorems[part.start] = theorems.get(part.start) or hints.is_concluded
                is_given = hints.is_marked or not entry.signs
                is_shown = entry.maths.is_display or hints.is_concluded or not has_then
                if not is_given and is_shown and (has_then or not _leads_to_then(entry, entries)):
                    since = part.proof.end if part.proof else entry.index
                    reach, lasts = (one._replace(since=since) for one in (hints.reach, hints.lasts))
                    found[entry.index] = replace(hints, reach=reach, lasts=lasts, is_asserted=True)
    pairs = zip(found, caveats_of(entries), strict=True)
    return [replace(hints, **caveats._asdict()) for hints, caveats in pairs]


def _first_of(entry: Entry, entries: Sequence[Entry]) -> int:
    """The index of the first statement in its formula."""
    nearby = entries[max(entry.index - 20, 0) : entry.index + 1]
    return min(one.index for one in nearby if one.maths is entry.maths)


def _leads_to_then(entry: Entry, entries: Sequence[Entry]) -> bool:
    later = (one for one in entries[entry.index + 1 : entry.index + 40] if one.parts == entry.parts)
    return any(find(r"^\W*<then>|\bthen\b", one.before) for one in later)


def _reaches(entry: Entry, since: int, is_local: bool) -> tuple[Reach, Reach]:
    """By the outline alone."""
    reach = lasts = Reach(since)
    for part in () if entry.maths.is_declaration else entry.parts:
        if part.kind in ("example", "branch", "proof"):
            sure = part.end if part.kind == "proof" else part.sure_end
            reach, lasts = reach.ending(sure, part.end), lasts.ending(part.end, part.end)
        elif part.kind == "theorem":
            reach = reach.ending(part.proof.end if part.proof else min(part.sure_end, part.end))
        elif part.kind == "remark" and not find("<throughout>", entry.sentence.words):
            end = min(part.sure_end, part.end)
            reach, lasts = reach.ending(end), lasts.ending(NEVER, clear=end if is_local else NEVER)
    reach = reach.ending(NEVER, clear=reach.sure if _is_bound(entry) else NEVER)
    return reach.ending(NEVER if entry.maths.is_declaration else entry.section_end), lasts


def _in_sentence(sentence: Sentence, entries: Sequence[Entry], certainty: Certainty) -> list[Hints]:
    found: list[Hints] = []
    end = sentence.end
    mood = ""  # the last word that set one: "suppose", "where", "if", "then"
    since = opening = sentence.start  # of the last formula that is no aside
    is_instance = is_solved = is_let = has_case = False
    if since and entries[since - 1].maths.is_display and find(_WHERE, entries[since].before):
        opening = _first_of(entries[since - 1], entries)
    for entry in sentence.entries:
        before = entry.before
        is_first = not entry.previous or entry.previous.maths is not entry.maths
        is_on_row = not is_first and not entry.statement.is_new_row and not _ARROWS.search(before)
        if not is_listed(entry):
            mood = _mood(entry, mood)
            is_let = bool(find("<let>", before)) or (is_let and not before.strip())
        elif is_first and not find("<and>", before):  # a comma may end "If x > 0" or "Given x"
            is_over = entry.maths.is_display or (
                entry.index + 1 == end and entry.signs[:1] != ["in"]
            )
            if mood == "if":
                mood = "then"
            elif is_over and mood in ("suppose", "where", "for"):
                mood = ""
        trails = opening < entry.index and bool(find(r"^[\s,，(]*<where for if since>", before))
        trails &= not (has_case and mood == "if")  # "If a > 0, A; if a < 0, B"
        has_case |= mood == "if" and not trails
        goes_on = bool(found) and since < entry.index - 1 and mood not in ("", "then")
        if is_on_row or trails:
            since = min(since, opening)
        elif not goes_on:
            since = entry.index
            opening = entry.index if is_first or entry.statement.is_new_row else opening
        is_instance |= bool(find("<instance>", before))
        is_solved |= bool(find("<solve>", before)) and mood not in ("where", "suppose")
        reach, lasts = _reaches(entry, since, certainty.is_local(entry))
        is_mere = _is_bound(entry) and bool(find(r"<retract hedge>[^.;]{0,20}$", before))
        is_mere |= bool(entry.signs and find(r"<not> <suppose>( that)?\s*$", before))
        is_mere |= bool(find(r"^\s*(<or>|,? ?<chance>)", entry.after))
        if is_mere or find(r"<or not>\s*$", before):
            reach = lasts = Reach(since, since, since)
        elif is_instance:
            reach = reach._replace(since=entry.index).ending(end, sentence.paragraph.end)
            lasts = reach
        elif mood == "if" or (mood == "for" and since < entry.index and not is_on_row):
            reach = lasts = _case(entry, reach, since, entries, is_case=mood == "if")
        elif mood == "for" and _is_bound(entry) and not any(map(_has_content, sentence.entries)):
            reach = reach.ending(end)  # "For x > 0 this is the identity."
        elif _is_in_a_case(entry, has_case):
            reach, lasts = reach.ending(end), lasts.ending(end)
        clear = certainty.end(entry, mood == "if", is_marked=mood != "" or is_on_row or is_let)
        is_standing = mood != "then" and entry.is_in("assumption", surely=True)
        hints = Hints(
            reach.ending(NEVER, clear=clear),
            lasts.ending(NEVER, clear=clear),
            is_supposed=mood in ("suppose", "if") or is_standing or entry.maths.is_declaration,
            is_naming=mood in ("where", "define") or is_on_row or (is_let and mood != "then"),
            is_aside=mood in ("for", "since") or (is_on_row and since < entry.index),
            is_general=bool(find(r"<every>( \w+){0,2}\s*$", before)),
            is_plain=is_plain(before),
            is_concluded=mood == "then",
            is_derived=mood in ("", "then") and _is_derived(entry),
            is_solved=(is_solved and mood != "where") or _has_arrow(entry, entries),
            follows=_follows(entry, entries, is_solved and mood != "where"),
        )
        found.append(_with_topics(entry, hints))
    return found


def _is_bound(entry: Entry) -> bool:
    """It compares its names with something, or gives one a number."""
    return is_number(entry) or (bool(entry.signs) and set(entry.signs) <= set(ORDERINGS))


def _has_content(entry: Entry) -> bool:
    return entry.maths.is_display or (bool(entry.signs) and not _is_bound(entry))


def _is_in_a_case(entry: Entry, has_case: bool) -> bool:
    """As s = x is in "if x > 0, then s = x" and in "let s = x if x > 0"."""
    if entry.is_in("theorem") or not entry.signs:
        return False
    is_followed = entry is not entry.sentence.entries[-1] and find(r"^[\s,]*<if>\s*$", entry.after)
    return bool(is_followed or (has_case and find("<otherwise>", entry.sentence.words)))


def _is_derived(entry: Entry) -> bool:
    """As in "the minimiser of f is", where a bare "is" carries on the words before f."""
    earlier = (
        entry.previous.before if entry.previous and find(r"^\s*<is>\W*$", entry.before) else ""
    )
    return bool(find("<derived>", f"{entry.before} {earlier}"))


def _mood(entry: Entry, earlier: str) -> str:
    """A "let" reaches over its sentence, but past other words only names or describes."""
    before = entry.before
    for mood, words in (("suppose", "let suppose"), *((w, w) for w in ("if", "for", "since"))):
        if find(f"<{words}>{_FILLER}", before):
            is_denied = find(r"<not>[^,;]*<suppose>", before)
            return "" if is_denied else mood
    if find(r"<for> (<every>|an?)( \w+){1,3}\s*$", before):
        return "for"
    if find(f"<satisfy>{_FILLER}", before):
        is_given = earlier in ("suppose", "define", "where", "if")
        return "suppose" if is_given or find("<let suppose where>|satisfying", before) else ""
    last = re.split(r"[;；]", before)[-1]
    if marks := [(m.end(), w) for w in ("then", "where", "define") if (m := find(f"<{w}>", last))]:
        return max(marks)[1]
    is_let = earlier in ("suppose", "define") or find("<let suppose>", last)
    if earlier == "if" or not is_let:
        return "then" if earlier in ("if", "then") else "where" if earlier == "where" else ""
    return "define"


def _case(entry: Entry, reach: Reach, since: int, entries: Sequence[Entry], is_case: bool) -> Reach:
    """A case ends where its sentence does, or at the next case. A theorem's "if" is no case."""
    if since < entry.index:
        return reach.ending(entry.index + 1, entry.index + 1 if is_case else NEVER)
    if entry.is_in("theorem"):
        return reach
    later = entries[entry.index + 1 : entry.index + 40]
    stops = (e for e in later if e.sentence is not entry.sentence or find("<if general>", e.before))
    end = next((one.index for one in stops), entry.index + 1 + len(later))
    is_over = end < len(entries) and find("<if general>", entries[end].before)
    return reach.ending(end, end if is_over else entry.sentence.paragraph.end)


def _follows(entry: Entry, entries: Sequence[Entry], is_solved: bool) -> str:
    if arrow := _ARROWS.search(entry.statement.lead):
        return arrow[0]
    before = entries[entry.index - 1] if entry.index else None
    is_under = before and before.maths is entry.maths and entry.statement.is_new_row
    if before and before.maths is entry.maths and not is_under and "=>" in before.statement.lead:
        return "" if entry.statement.lead else "likewise"
    if is_solved and not (is_under and before and before.statement.lead):
        names = (e for e in entry.sentence.entries if not e.signs and e.operands[0].is_name)
        if any(find(r"^\s*(equal )?<vanish>", one.after) for one in names):  # "setting λ to zero"
            return ""
        return "stationary" if find("<vanish>", entry.sentence.words) else "solving"
    return "column" if is_under and not entry.statement.lead else ""


def _has_arrow(entry: Entry, entries: Sequence[Entry]) -> bool:
    nearby = entries[max(entry.index - 1, 0) : entry.index + 2]
    return any(_ARROWS.search(one.statement.lead) for one in nearby if one.maths is entry.maths)


def _with_topics(entry: Entry, hints: Hints) -> Hints:
    sentence = entry.sentence
    mates = sentence.entries[:_LONGEST_SENTENCE]
    has_range = any("in" in one.signs or DOTS in one.operands[-1].walk() for one in mates)
    is_general = has_range or find("<every>", sentence.words) or entry.maths.is_declaration
    extent = "supposed" if find("<suppose if>", sentence.words) else ""
    extent = "all" if is_general else "one" if find("<some>", sentence.words) else extent
    after = entry.after[:80]
    return replace(
        hints,
        extent=extent,
        topics=topics_of(sentence.words),
        is_partial=bool(find(r"^[\s,]*<partial>", after) or find("<exists>", sentence.words)),
        has_rest=bool(find(r"<otherwise>|elsewhere", sentence.words)),
        is_bounded=bool(find(r"^\W*(\w+ ){0,2}<bounded>", after)),
        is_close=len(entry.lead_in[-200:].split()) < 4,
        is_of_layers=bool(find("<layer>", sentence.words)),
        is_throughout=bool(find("<throughout>", sentence.words)),
    )
