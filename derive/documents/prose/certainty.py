"""How far the page surely says a premise: up to words that derive does not understand.

Such words may confine it in its own sentence, change it in the next, or turn to another setting
further on. From there it is a guess.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import takewhile
from typing import Literal

from derive.documents.outline import NEVER, Entry, is_listed
from derive.documents.prose.sentences import BARE, PREMISE, RELATION, is_understood, may_confine
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.trees import EQUALITIES, ORDERINGS, all_names, nodes_in
from derive.documents.words import find, split

_LONGEST_SENTENCE, _MOST_LATER = 24, 5  # statements
_FULL_STOP = re.compile(r"[.。]\s*|\n\n")
_OWN_VOICE = r"(<we> <harmless>|(^|[,:]|<and>|but)\s*(<let define>|apply))[^¤]*¤"
_WORKING = r"^(?!.*(tive|sign)\b)[\s\S]*<working>"  # and not of a sign
_TURN = r"<contrast>|\bnow,? (we )?(?!<we is harmless algebra reason>)"
# A short phrase with no verb, such as "At test time,".
_SCENE = r"^\s*(?!by |from |in <manner>|\w+ing |[^,]*(<then we>|\b(is|are)\b))(\S+ ){1,5}\S+,\s*$"
# "After three heads," or "Under the tilted measure,", but not "After simplifying,".
_EVIDENCE = r"posterior|<evidence>(?! (\w+ )?<algebra reason>)"
_ACTION = r"\bwe (<harmless inspecting> )*(?!<harmless inspecting verb article>)\w+[^,;:]*$"
_PASSIVE = r"^\s*is (then|now|next) (?!<harmless inspecting verb>)\w+ed\b"
# What words may change: a kind of premise, for all names or for one; a name's meaning; or how one
# name rests on another.
Kind = Literal["settings", "qualities", "laws", "formulas", "definitions"]
Changed = Kind | Node | tuple[Kind | Node, Node]


class Certainty:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._shown: dict[Hashable, int] = {}
        self._changes: dict[Changed, list[int]] = defaultdict(list)  # the entries that follow one
        self._values: dict[tuple[int, Node], list[Node]] = defaultdict(list)  # by section
        for entry in entries:
            for changed in self._changed_at(entry):
                self._changes[changed].append(entry.index)
            if _is_equation(entry):
                self._values[entry.section, entry.operands[0]].append(entry.operands[1])

    def end(self, entry: Entry, is_case: bool, is_marked: bool) -> int:
        """The first entry at which it is a guess. `is_marked` if "let" or the like opens it."""
        end = NEVER if entry.maths.is_declaration else self._own_end(entry, is_case, is_marked)
        if not entry.maths.is_display or is_case:
            return end
        # To show a formula again takes nothing back.
        return max(end, self._shown.setdefault((entry.parts, *entry.signs, *entry.operands), end))

    def _own_end(self, entry: Entry, is_case: bool, is_marked: bool) -> int:
        words, subject = _words_round(entry), entry.operands[0]
        is_clear = is_understood(words, is_case, entry.maths.is_display)
        is_mentioned = is_number(entry) and subject.is_name and not entry.maths.is_display
        is_said = (is_clear or self._introduces(entry, words)) and (is_marked or not is_mentioned)
        # It is no other author's if this one speaks, or if its name says what it is, as θ_MLE does.
        is_own = find(_OWN_VOICE, words) or any(part.kind == "word" for part in subject.walk())
        is_firm = bool(is_clear or is_own or entry.parts[-1].proof)
        if not is_said or self._is_revisited(entry, is_firm):
            return self._end_of_sentence(entry)
        ends = (self._first(changed, span) for changed, span in _open_to_change(entry))
        return min(ends, default=NEVER)

    def _first(self, changed: Changed, span: range) -> int:
        indices = self._changes.get(changed, [])
        found = indices[bisect_left(indices, span.start) :][:1]
        return found[0] if found and found[0] in span else NEVER

    def _changed_at(self, entry: Entry) -> Iterator[Changed]:
        """What the words before it, or its own, may have changed."""
        sentences = self._sentences_before(entry)
        is_turned = any(_is_turn(words, entry) for words in sentences)
        if is_turned:
            yield "settings"
        if any(find("<lift>", words) for words in (*sentences, entry.before)):  # "Without symmetry"
            yield "qualities"
        if _is_moment(entry) and any(find(_EVIDENCE, one) for one in (*sentences, entry.after)):
            yield "laws"
        if any(find("<rescale>", words) for words in sentences):  # "We halve the loss"
            yield "formulas"
        is_opening = entry.index and self._entries[entry.index - 1].section != entry.section
        if is_opening and (is_turned or any(find("<alter>", words) for words in sentences)):
            yield "definitions"  # "A ResNet adds the input"
        if _is_acted_on(entry):
            yield "formulas", entry.operands[0].factors[0]
        if _is_renamed(entry):
            yield entry.operands[0]
        for other in self._entries[entry.index + 1 : entry.index + 2]:
            if _is_reworded(entry, other):
                yield entry.operands[0], other.operands[0]

    def is_local(self, entry: Entry) -> bool:
        """Whether it may be meant only for the remark that holds it."""
        is_again = self._given(entry)[:1] not in ([], [*entry.operands[1:2]])
        return is_again or (_is_setting(entry) and not entry.maths.is_display)

    def _given(self, entry: Entry) -> list[Node]:
        """All that its section equates with its left side."""
        return self._values.get((entry.section, entry.operands[0]), [])

    def _introduces(self, entry: Entry, words: str) -> bool:
        """A name has no meaning but its one definition, and a proof no objects but its theorem's.

        So any words may lead up to these, unless their grammar confines what follows.
        """
        lead, _, rest = words.partition(PREMISE)
        if _is_equation(entry):
            is_first = entry.operands[0].is_name or entry.maths.is_display
            is_first &= not is_number(entry) and len(set(self._given(entry))) == 1
        else:
            is_first = entry.parts[-1].proof is not None
            rest = rest if _is_setting(entry) else split(r",|^[\s¤]*can be", rest)[0]
            lead = split("<for> <every>", lead)[-1]
        lead = split("<and> <define>", lead)[-1]
        return is_first and not may_confine(lead + PREMISE) and is_understood(PREMISE + rest)

    def _is_revisited(self, entry: Entry, is_firm: bool) -> bool:
        """Whether the next sentence may change it, even without naming it.

        Unless it `is_firm`, any words that are not understood may.
        """
        start = entry.sentence.end
        later = self._entries[start : start + _MOST_LATER]
        is_open = not entry.maths.is_display and (_is_setting(entry) or _is_property(entry))
        if not later or (is_firm and not is_open):
            return False
        for words in self._sentences_before(later[0])[:1]:
            is_lead = _leads_up(words, later[0])
            is_working = not _is_equation(entry) and find(_WORKING, words)
            is_working = is_working or (entry.is_in("theorem") and find(r"^\s*<then>", words))
            may_change = not (is_firm and (is_lead or is_working)) or find("<back>", words)
            if may_change and not is_understood(f"{words} {PREMISE * is_lead}"):
                return True
        head = all_names(entry.operands[0])[:1] if _is_function(entry) else []
        return any(
            not is_understood(_words_round(one))
            for one in later
            if not one.signs and one.operands[0] in head and find(r"^\s*<is>", one.after)
        )

    def _sentences_before(self, entry: Entry) -> list[str]:
        """Those that start between it and the formula before."""
        is_ending = bool(entry.index and self._entries[entry.index - 1].after.strip())
        return [one for one in _FULL_STOP.split(entry.lead_in)[is_ending:] if one.strip()]

    def _end_of_sentence(self, entry: Entry) -> int:
        """Words that end in a colon lead up to a whole run of displays."""
        last = entry.sentence.entries[-1]
        later = self._entries[last.index + 1 : last.index + _MOST_LATER]
        is_run = last is not entry and last.maths.is_display and find(r"[:：]\s*$", last.before)
        shown = takewhile(lambda one: is_run and not one.lead_in.strip(), later)
        return [last, *shown][-1].index + 1


def _open_to_change(entry: Entry) -> Iterator[tuple[Changed, range]]:
    """The changes that would end its certainty, each with the entries at which it would."""
    rest_of_section = range(entry.sentence.end, entry.section_end)
    if _is_setting(entry):
        yield "settings", rest_of_section
    if _is_property(entry) or not set(entry.signs).isdisjoint(ORDERINGS):
        yield "qualities", rest_of_section
    if entry.signs == ["sim"]:
        yield "laws", rest_of_section
    if _is_equation(entry) or entry.signs == ["sim"]:
        yield "formulas", rest_of_section
    if _is_equation(entry):
        subject, later_sections = entry.operands[0], range(entry.section_end, NEVER)
        yield from (("definitions", later_sections), (subject, later_sections))
        yield ("formulas", subject.factors[0]), rest_of_section
        for name in all_names(*entry.operands[1:]):
            yield (subject, name), range(entry.sentence.end, NEVER)


def _is_turn(words: str, entry: Entry) -> bool:
    """As "For the remaining values," or "The map now squares its input" is."""
    is_marked = find(_TURN, words) or (entry.maths.is_display and find(_SCENE, words))
    return bool(is_marked) and not is_understood(words)


def _is_equation(entry: Entry) -> bool:
    return bool(entry.signs) and set(entry.signs) <= {*EQUALITIES}


def _is_moment(entry: Entry) -> bool:
    """Or a probability, which does not say under which law it is taken."""
    texts = {part.text for part in nodes_in(entry.operands)}
    return "|" not in texts and not texts.isdisjoint(("E", "Var", "Cov", "P", "Pr", "<>"))


def _is_acted_on(entry: Entry) -> bool:
    """As a name is in "we divide S by n" and in "S is then halved", but not in "we minimise S"."""
    if entry.signs or entry.maths.is_display:
        return False
    return bool(find(_ACTION, entry.before) or find(_PASSIVE, entry.after))


def _is_renamed(entry: Entry) -> bool:
    """As by "L stands for the absolute error", but not in the legend of a formula."""
    is_named = not entry.signs and find(r"^\s*(stands for|denotes|means|:)", entry.after)
    return bool(is_named and not entry.previous and not find("<where>", entry.before))


def _is_reworded(entry: Entry, other: Entry) -> bool:
    """Whether words give it in terms of the next name: "r is b over a", or so in a table's row."""
    is_subject = not entry.previous and not entry.before.strip() and not other.maths.is_display
    is_told = not entry.after.strip() or (other.previous and find(r"^\s*<is>", entry.after))
    is_bare = is_subject and not entry.signs and not other.signs
    return bool(is_bare and is_told and not is_understood(_words_round(other)))


def is_number(entry: Entry) -> bool:
    return _is_equation(entry) and not all_names(*entry.operands[1:])


def _is_function(entry: Entry) -> bool:
    return _is_equation(entry) and entry.operands[0].kind == "product"


def _is_setting(entry: Entry) -> bool:
    """A bound, a number or a function's formula, which a page may go on to vary."""
    return _is_function(entry) or is_number(entry) or not set(entry.signs).isdisjoint(ORDERINGS)


def _is_property(entry: Entry) -> bool:
    """A law, or what a name may lose while it keeps its meaning."""
    is_told = find("<independent symmetric orthogonal diagonal>", entry.sentence.words)
    return entry.signs == ["sim"] or bool(is_told and set(entry.signs) <= {"in"})


def _leads_up(words: str, entry: Entry) -> bool:
    return entry.before.split() == words.split()


def _words_round(entry: Entry) -> str:
    """Its sentence, less the words that only lead up to a later display, or to one it explains."""
    mates, place = entry.sentence.entries, entry.index - entry.sentence.start
    first = last = place
    while first > max(place - _LONGEST_SENTENCE, 0) and is_listed(mates[first]):
        first -= 1
    while last + 1 < min(place + _LONGEST_SENTENCE, len(mates)) and is_listed(mates[last + 1]):
        last += 1
    text = ""
    for one in mates[max(first - _LONGEST_SENTENCE, 0) : last + _LONGEST_SENTENCE]:
        own = one.index - entry.sentence.start
        if own > last and one.maths.is_display and one.maths is not entry.maths:
            return text + "".join(re.split(r"[,;，；]", one.before)[:-1][:1])
        is_legend = one.previous and one.previous.maths.is_display and own <= first
        if is_legend and find(r"^\W*<where>", one.before):
            text = ""
        mark = PREMISE if first <= own <= last else RELATION if one.signs else BARE
        text += f"{one.before} {mark} "
    return text + mates[-1].after
