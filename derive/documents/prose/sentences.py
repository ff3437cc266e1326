"""Whether derive understands a sentence.

It becomes a string with a letter for each word or formula, which a small grammar must match. A word
that derive does not know fits only into a phrase that names something, as in "the Huber loss is".
"""

import re
from functools import lru_cache

from derive.documents.words import QUALITIES, find, scan

PREMISE, RELATION, BARE = "¤", "¶", "§"  # what stands for a formula among the words
_LONGEST = 120  # words

# A word has the letters of the first class that it matches.
_CLASSES = (
    *(("O", PREMISE), ("R", RELATION), ("B", BARE), (",", "[,;:，；：、]")),
    ("x", r"(?<=the |our )(?!following|same|general)\w+ <version>"),  # it has a rival
    ("x", r"(?<!is )(?<!are )(?<!be )\b[a-z]{3,}ed(?= +¤)(?<!provided)(?<!fixed)"),  # a past tense
    ("n", "<verb_or_noun>"),  # harmless, or a part of a name
    ("v", "<verb>"),
    ("va", "<is_a>"),
    ("e", "<we>"),
    ("c", r"<reason>|after \w+ing|to (ensure|obtain|get|see|show|find)\b"),
    ("t", r"that(?= [a-z ]+$)"),  # opens a last clause with no formula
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
    ("k", r"(non-?)?(posi|nega)tive|unit\b"),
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
            f"vh?a+B?(?:{_NOUN})?{_TAIL}(?:t[sw]{{1,4}}$)?",  # is the loss of x that ...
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
            "[htnevkc,&ORB]",
            "a(?:oa)?(?=[hvORB])",  # this gives, or all of these are
            "i(?=[OR])",  # if x > 0, whose reach the hints know
        ]
    )
)
# A clause of the working that leads up to a display. "For large x," is none.
_WORKING = re.compile("^(?:[^fipx,O][^,ORB]*[RB][^,O]*,|[hn],)+")
_CONDITION = re.compile(f"O.*[ht]a+{_NOUN}v[^ORB,]*(,|$)")  # "provided the result is positive"
_NAMING = re.compile(f"(?<=[ORB])fa{_NOUN}(?:[op]a*{_NOUN}|[op]Bk?)*")  # write r for the reward
# A word that limits or offers a choice, or a clause that sets a scene, such as "at test time,".
_CONFINING = re.compile("[xi|]|(?:^|,)[h&]*[fp][^,R]*(?:,|$)")
_PARTS = "<theorem proof definition remark assumption example branch>"  # the outline's to judge
_TITLE = rf"^\W*({_PARTS}[^:：¤]{{0,60}}[:：]|\[[^\]¤]*\]|\d+\))"
# Clauses that confine nothing: a last one that explains some term, or one about another formula.
_GLOSS = re.compile(
    r"\bwhere the [^,¤¶]* (is|are) ((simply |just )?the|defined) [^,;¤¶]*$"
    r"|(?<=[¶§])\s*\(which\b[^()¤¶§]*\)"
)
_REFERENCE = re.compile(r"((by|from|in) )?([Ee]q(uation|\.) ?)?(\\\w*ref\{[^}]*\}|\(\d[\d.]*\))")


@lru_cache(maxsize=1 << 12)
def _letters(words: str) -> str:
    title = find(_TITLE, words := _GLOSS.sub("", words))
    return scan(_CLASSES, _REFERENCE.sub(" ", words[title.end() :] if title else words))


def is_understood(words: str, is_case: bool = False, is_display: bool = False) -> bool:
    """`is_case` if the premise is itself what an "if" supposes."""
    letters = _letters(words)
    if len(letters) > _LONGEST or _CONDITION.search(letters):
        return False
    if is_display:
        letters = _WORKING.sub("", letters)
    if find(r"\bwrit(e|ing)\b", words):
        letters = _NAMING.sub("", letters)
    return not _FRAMES.sub("", letters.replace("i", "h") if is_case else letters)


def may_confine(words: str) -> bool:
    """Whether their grammar shows that they do more than lead up to a formula."""
    return _CONFINING.search(_letters(words)) is not None
