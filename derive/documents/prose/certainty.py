"""Whether the page surely says a premise: only if every word round it is understood.

A sentence becomes a string with a letter for each word or formula, which a small grammar must
match. A word that derive does not know fits only into a phrase that names something, as in "the
Huber loss is". Anywhere else it may confine the premise or take it back, so the premise is a guess.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

from derive.documents.outline import Entry, is_listed
from derive.documents.syntax.trees import EQUALITIES, ORDERINGS, all_names, is_name
from derive.documents.words import QUALITIES, find, scan

_LONGEST_SENTENCE, _MOST_LATER = 24, 5  # statements
_LONGEST_PATTERN = 120  # words

# O is the premise, R another relation and B a bare formula. A word has the first class it matches.
_CLASSES = (
    *(("O", "¤"), ("R", "¶"), ("B", "§"), (",", "[,;:，；：、]")),
    ("n", "<verb_or_noun>"),  # harmless, or a part of a name
    ("v", "<verb>"),
    ("va", "<is_a>"),
    ("e", "<we>"),
    ("c", "<reason>"),
    ("h", "<harmless>|(but|however)(?=,? [^¤]*¤)"),
    ("&", "<and>"),
    ("f", "<for>"),
    ("i", "<if>"),
    ("o", "(?<!the )<of>"),  # not as in "the von Mises law"
    ("x", "<limiting not hedge>"),
    ("|", "<or>"),
    ("m", "<with>"),
    ("p", "<place>"),
    ("a", "<article every>"),
    ("k", f"<{QUALITIES} plain independent optimal mean variance>"),  # known
    ("k", r"(non-?)?(posi|nega)tive|unit\\b"),
    ("v", "<is>"),
    ("h", "<let suppose where define then since now>(?<![et]s)(?<!ed)"),  # not "assumes"
    ("x", r"[A-Za-z]{3,}ly\b(?! \w)"),  # an adverb by itself
    ("s", r"[A-Za-z-]+(ed|(?<![sui])s)\b(?!-)"),  # unknown, and perhaps a verb
    ("w", r"[\u3040-\u9fff]|[^\W_](?:[^\W_\u3040-\u9fff]|[-’'](?=\w))*"),  # unknown
)
# Each piece can match a string in one way only, so that a long sentence takes no long search.
_NOUN = "[knws]{1,8}(?![knws])"
_LABEL = "(?:[knws]{0,4}[knw]|[knws]{0,4}(?<=[kn])s|s)"  # "the weights", but not "the code uses"
_TAIL = f"(?:[opfm&|](?:a*{_NOUN}|a?B)+)*"  # "of the data under q"
# The tail of a subject, which "for small errors" would confine.
_OWNER = f"(?:[o&|]a*(?:{_NOUN}B?|B)|[fm]a{_NOUN}(?!B)|[pfm]a?(?:{_NOUN})?B)*"
_FRAMES = re.compile(
    "|".join(
        [
            # What speaks of something else
            "(?<=B)(?<![fip]B)(?<![fip]aB)[^x,ORB]+(?=[,RB]|$)",  # where y counts the trials
            "(?<=R)[vak][^x,ORB]*(?=[,RB]|$)",  # and y = 2x is the output
            "c[^x,O]*(?=,)",  # since f is convex,
            f"^ma{_NOUN}oa{_NOUN}(?=,)",  # with the density of the normal law,
            # Phrases that name
            f"a+{_NOUN}(?:[ORB](?:[,&]+(?:a{_NOUN})?[ORB])*)?{_OWNER}O?(?=h*v)",  # the loss of x is
            "(?<![^,hv])[kw]{1,8}(?=va?[ORB])",  # the same, in a language without articles
            f"vh?a+B?(?:{_NOUN})?{_TAIL}",  # is the loss of x
            f"vh?(?:B?k)+s?{_TAIL}",  # is positive definite
            f"^a+{_NOUN}{_OWNER}(?<!s)(?<!sw)(?=[OB])",  # the mean of x
            f"(?<=[ORB]),?a+B?{_NOUN}{_TAIL}",  # x, the input
            f"(?<=[hnec])a+{_NOUN}{_TAIL}(?=[mv,]*[ORB])",  # define the loss of x as
            f"(?<![^hnec,ORB])[m&]a+{_NOUN}{_OWNER}(?<!s)(?=[mv,]*[ORB])",  # with the map f
            f"[mfv&,]a*{_LABEL}(?:(?<!,.)|(?<=k))(?=[ORB])",  # with mean μ
            f"(?<![^ORBk])oa*(?:{_NOUN}{_OWNER}|B)",  # the gradient g of the loss
            f"eh*[ws]a{_NOUN}{_TAIL}(?=,?[ORB])",  # we perturb a point x
            f"ma*{_LABEL}(?=[,&]|$)(?<=k)",  # with all moments finite
            # Words that need no phrase
            "m(?=[kB])|[mf]a*(?=[OR]|B(?![kws]))",  # for all x, but not "for x small"
            "(?<=k)pa?[RB]",  # a vector in V
            "[hnevkc,&ORB]",
            "a(?:oa)?(?=[hvORB])",  # this gives, or all of these are
            "i(?=[OR])",  # if x > 0, whose reach the hints know
        ]
    )
)
# A clause of the working that leads up to a display. "For large x," is none.
_WORKING = re.compile("^(?:[^fipx,O][^,ORB]*[RB][^,O]*,|[hn],)+")
_AGENT = re.compile(f"^a+{_NOUN}(?=m{_LABEL}O)")  # "the better answer wins with probability"
_CONDITION = re.compile(f"O.*ha+{_NOUN}v[^ORB,]*(,|$)")  # "provided the result is positive"
_NAMING = re.compile(f"(?<=[ORB])fa{_NOUN}(?:[op]a*{_NOUN}|[op]Bk?)*")  # write r for the reward
_ASSERTION = re.compile("^[^O]*(?=fa[RB][mh][OR])")  # what is claimed "for any x with x > 0"
_PARTS = "<theorem proof definition assumption example branch>"  # whose reach the outline knows
_TITLE = rf"^\W*({_PARTS}[^:：¤]{{0,60}}[:：]|\[[^\]¤]*\]|\d+\))"
_ASIDE = re.compile(r"(?<=[¶§])\s*\(which\b[^()¤¶§]*\)")  # about another formula
_REFERENCE = re.compile(r"((by|from|in) )?([Ee]q(uation|\.) ?)?(\\\w*ref\{[^}]*\}|\(\d[\d.]*\))")


def is_hedged(entry: Entry, entries: Sequence[Entry], mood: str, is_marked: bool) -> bool:
    """`is_marked` if a word such as "let" or "where" introduces it."""
    if entry.maths.is_declaration:
        return False
    subject, value = entry.operands[0], entry.operands[-1]
    is_equation = len(entry.signs) == 1 and entry.signs[0] in EQUALITIES
    is_inline = not entry.maths.is_display
    if is_equation and is_inline and is_name(subject) and not all_names(value) and not is_marked:
        return True  # a number that is merely mentioned
    if not _is_understood(_words_round(entry), mood == "if", not is_inline):
        return True
    is_special = is_equation and (subject.kind not in ("letter", "styled") or not all_names(value))
    is_special |= not set(entry.signs).isdisjoint(ORDERINGS)
    is_setting = is_equation and (subject.kind == "product" or not all_names(value))
    return is_inline and is_special and _is_revisited(entry, entries, is_setting)


def _words_round(entry: Entry) -> str:
    """Its sentence, less the words that only lead up to a later display, or to one it explains."""
    mates, place = entry.sentence.entries, entry.index - entry.sentence.entries[0].index
    first = last = place
    while first > max(place - _LONGEST_SENTENCE, 0) and is_listed(mates[first]):
        first -= 1
    while last + 1 < min(place + _LONGEST_SENTENCE, len(mates)) and is_listed(mates[last + 1]):
        last += 1
    text = ""
    for one in mates[max(first - _LONGEST_SENTENCE, 0) : last + _LONGEST_SENTENCE]:
        own = one.index - mates[0].index
        if own > last and one.maths.is_display and one.maths is not entry.maths:
            return text + "".join(re.split(r"[,;，；]", one.before)[:-1][:1])
        is_legend = one.previous and one.previous.maths.is_display and own <= first
        if is_legend and find(r"^\W*<where>", one.before):
            text = ""
        text += f"{one.before} {'¤' if first <= own <= last else '¶' if one.signs else '§'} "
    return text + mates[-1].after


@lru_cache(maxsize=1 << 12)
def _is_understood(words: str, is_case: bool = False, is_display: bool = False) -> bool:
    """`is_case` if the premise is itself what an "if" supposes."""
    title = find(_TITLE, words := _ASIDE.sub("", words))
    pattern = scan(_CLASSES, _REFERENCE.sub(" ", words[title.end() :] if title else words))
    if len(pattern) > _LONGEST_PATTERN or _CONDITION.search(pattern):
        return False
    if title and find("<theorem>", title[0]):
        pattern = _ASSERTION.sub("", pattern)
    if is_display:
        pattern = _AGENT.sub("", _WORKING.sub("", pattern))
    if find(r"\bwrit(e|ing)\b", words):
        pattern = _NAMING.sub("", pattern)
    return not _FRAMES.sub("", pattern.replace("i", "h") if is_case else pattern)


def _is_revisited(entry: Entry, entries: Sequence[Entry], is_setting: bool) -> bool:
    """Whether what follows may change it, in words not understood.

    A sentence counts if it refers back. A number or a function's formula, `is_setting`, can also
    be changed by one that does not, unless that only leads up to another formula.
    """
    start = entry.sentence.entries[-1].index + 1
    later = [one for one in entries[start : start + _MOST_LATER] if one.section == entry.section]
    if not later:
        return False
    sentences = [one for one in re.split(r"[.。]\s*|\n\n", later[0].lead_in)[1:] if one.strip()]
    for words in sentences[:1]:
        is_lead = later[0].before.strip() == " ".join(words.split())
        may_change = (is_setting and not is_lead) or find("<back>", words)
        if may_change and not _is_understood(words + " ¤" * is_lead):
            return True
    subject = entry.operands[0]
    head = all_names(subject)[:1] if subject.kind == "product" else []
    return any(
        not _is_understood(_words_round(one))
        for one in later
        if not one.signs and one.operands[0] in head and find(r"^\s*<is>", one.after)
    )
