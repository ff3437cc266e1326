"""What the words say of a name. A word counts only where it is attached to a formula."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product, takewhile
from typing import NamedTuple

from derive.documents.outline import Entry, Sentence, is_listed
from derive.documents.words import QUALITIES, find, has_words_beside, split

_NOUNS = "<number integer matrix vector function random density>"
_KNOWN = f"<{QUALITIES} plain every independent>"
_COLOURLESS = "<article matrix function harmless verb>|usual|standard|same|activation"
# Words that describe a standard function and leave it as it is.
_STANDARD = (
    r"<is of normal density>|(element|entry|point)-?wise|applied|Euler['’]s|nonlinearity|error"
    "|rectified linear( unit)?"
)
_REMARK = r"^\s*\((?!the )([^()]*)\)|^[^.,;(]*\b(?:that|which|with|whose)\b([^.;]*)"
_EACH = r"^\W*(<for>|at|in) <every>( \w+){0,2}\s*$"
_HEDGES = r"(skew|anti|almost|only|\w+(?<!strict)ly|block|partly|near|pseudo|quasi)[- ]+"
_PLURAL = re.compile(r"\w+(?<![su])s\s*$")  # as in "be fixed residuals", which names a role
_CLAUSE = r"[.,;:。，；：(（]"
_LONGEST_LIST = 12
# The letters that have a customary meaning, each with the words for it.
_CUSTOMS = {"I": "identity", "delta": "kronecker", "Gamma": "gamma", "B": "beta"}
_CUSTOMS |= {"Phi": "cumulative", "psi": "digamma", "sigma": "sigmoid", "H": "entropy"}


class Declaration(NamedTuple):
    """`subjects` are the formulas that name what is spoken of; their hints give its scope.

    Beside the qualities above there are "new" (introduced again), "general" (any of its sort),
    "independent" (the subjects, mutually), "described" (in any words), "optimal", "qualified" (in
    words that derive does not know, which may restrict it), "denied" (it lacks some quality), "own"
    (a customary letter with another meaning), "variant" (perhaps one of a standard function),
    "remarked" (unknown words follow its size), "changing" (with something unnamed), "unfamiliar"
    (unknown words may say so), and with a `value`: "size", "values", "mean", "variance", "depends"
    and "linked" (in any words).
    """

    subjects: tuple[Entry, ...]
    quality: str
    value: Entry | None = None


def declarations_of(entries: Sequence[Entry]) -> Iterator[Declaration]:
    for sentence in dict.fromkeys(entry.sentence for entry in entries):
        lists: list[list[Entry]] = []  # such as "A, B and C"
        for entry in sentence.entries:
            # The A of "let x be a vector, y and A a matrix" starts a clause.
            is_elliptic = re.match(r"\s*(an?|the) ", entry.after)
            if is_listed(entry) and len(lists[-1]) < _LONGEST_LIST and not is_elliptic:
                lists[-1].append(entry)
            else:
                lists.append([entry])
        for place, listed in enumerate(lists):
            yield from _described(tuple(listed), lists[place + 1 : place + 5])
        yield from _independence(sentence, lists)


def _described(subjects: tuple[Entry, ...], later: list[list[Entry]]) -> Iterator[Declaration]:
    first, last = subjects[0], subjects[-1]
    if find(r"(<not>|whether) <suppose>( that)?\s*$", first.before):
        yield Declaration(subjects, "denied")
        return
    is_let, end = bool(find(r"<let>\s*$", first.before)), last
    attribute, predicate = _attribute(first), _predicate(subjects, is_let)
    if later and _is_size(size := later[0][0]):
        if predicate and not re.search(_CLAUSE, last.after):  # "is an n × n matrix"
            predicate += _phrase(size.after)
            yield Declaration(subjects, "size", end := size)
        elif re.fullmatch(r"\s*(is |be |are )?(an?|the)?\s*", last.after):
            predicate = _phrase(size.after)
            yield Declaration(subjects, "size", end := size)
    if (end is not last or last.signs == ["in"]) and _has_remark(end):
        yield Declaration(subjects, "remarked")
    if first.previous and _is_size(first.previous) and find(r"<matrix vector>\s*$", first.before):
        yield Declaration(subjects[:1], "size", first.previous)
    is_general = any(find(f"<every>.*({_NOUNS}|real )", one) for one in (attribute, predicate))
    is_supposed = not first.signs and find(r"<suppose>( <now>)?\s*$", first.before)
    is_general |= bool(find(r"(whatever|regardless of) (the )?(\w+ of )?$", first.before))
    is_renewed = bool(find("<now>", first.sentence.words) and (is_let or predicate or is_supposed))
    # What follows a formula, as in "where x is any number", adds to what is known.
    if is_general or is_renewed:
        yield Declaration(subjects, "new")
    elif is_let:
        yield Declaration(subjects, "let")
    if is_general:
        yield Declaration(subjects, "general")
    elif find(r"^[^.,;(]*[,(]?\s*(\w+ ){0,3}<unrestricted>", last.after):
        yield Declaration(subjects[-1:], "general")
    is_singular = find(r"^\s*(for |given )?an? ", attribute)  # "a symmetric A and x"
    yield from _qualities(subjects[:1] if is_singular else subjects, attribute)
    # In "Let x ∈ ℝⁿ and A be symmetric", a clause of its own may have ended.
    own = subjects if last.signs else tuple(one for one in subjects if not one.signs)
    yield from _qualities(own, predicate)
    yield from _unread(own, attribute, predicate)
    named = attribute * bool(re.match(r"\s*(the|our)\b", attribute, re.IGNORECASE))
    yield from (Declaration((one,), "own") for one in own if _is_own(one, f"{named} {predicate}"))
    if predicate.strip() or is_let or named:
        yield from (Declaration((one,), "variant") for one in own if _is_variant(one, named))
    opening = first.sentence.entries[0]
    if is_let and opening is not first and find(_EACH, opening.before) and not opening.signs:
        yield Declaration(subjects, "linked", opening)  # "At each step t, let ρ be"
    if later:
        yield from _related(subjects, later)


def _is_own(subject: Entry, phrase: str) -> bool:
    """Whether it is a customary letter that a phrase describes, and not as custom has it."""
    head, *rest = subject.operands[0].factors
    custom = _CUSTOMS.get(head.stem.text) if all(one.kind == "bracket" for one in rest) else None
    if custom is None or find(f"<{custom}>", phrase + re.split(_CLAUSE, subject.after)[0]):
        return False
    return has_words_beside(_COLOURLESS, phrase)


def _is_variant(subject: Entry, attribute: str) -> bool:
    """Whether words that derive does not know describe a standard function: "the hard sigmoid"."""
    head = subject.operands[0].factors[0].stem
    if subject.signs or not (head.kind == "word" or head.text in _CUSTOMS):
        return False
    words = f"{attribute} {re.split(r'[.;:]|,? and ', subject.after)[0]}"
    usual = f"<{_CUSTOMS[head.text]}>" if head.text in _CUSTOMS else re.escape(head.text)
    return has_words_beside(f"{usual}|{_COLOURLESS}|{_STANDARD}", words)


def _has_remark(size: Entry) -> bool:
    """As in "A ∈ ℝⁿˣⁿ (idempotent)" and "n × n matrices that commute". "(the input)" is none."""
    found = find(_REMARK, size.after)
    if found is None or (found[2] and size is not size.sentence.entries[-1]):
        return False  # "with entries a_ij" only names something
    remark = found[1] or found[2] or ""
    return has_words_beside(f"{_KNOWN}|<article is unrestricted>|which", remark)


def _qualities(subjects: tuple[Entry, ...], phrase: str) -> Iterator[Declaration]:
    for quality in QUALITIES.split() if phrase.strip() else ():
        is_hedged = find(f"{_HEDGES}<{quality}>", phrase) and not find(_NOUNS, quality)
        is_count = quality == "number" and " of" in subjects[-1].after
        if find(f"<{quality}>", phrase) and not is_hedged and not is_count:
            yield Declaration(subjects, quality)


def _unread(subjects: tuple[Entry, ...], attribute: str, predicate: str) -> Iterator[Declaration]:
    """ "The step size" only names a role, but "a stochastic matrix" and "small" restrict."""
    first, last = subjects[0], subjects[-1]
    clause = re.split(_CLAUSE, last.after)[0]
    if predicate.strip() and find("<foreign>", re.split(r"[.;]", last.after)[0]):
        yield Declaration(subjects, "complex")
    if find("<varying>", clause) or find(r"<varying>( \w+){0,2}\s*$", first.before):
        yield Declaration(subjects, "varying")
    told = f"{attribute} {last.after}" * (not last.maths.is_display)
    if find("<changing>", told) or find(r"\bit (is )?<changing>", last.sentence.asides):
        yield Declaration(subjects, "changing")
    elif has_words_beside(f"{_KNOWN}|<steady common harmless verb article mean variance>", told):
        yield Declaration(subjects, "unfamiliar")
    if predicate.strip():
        yield Declaration(subjects, "described")
    if find("<optimal>", f"{attribute} {predicate}"):
        yield Declaration(subjects, "optimal")
    if find(r"^\s*<is>.*(<not>|\bnon)", clause) or find(r"(<not>|\bnon)[^.,;]*$", first.before):
        yield Declaration(subjects, "denied")
    else:
        is_indefinite = find(rf"\ban? .*{_NOUNS}", attribute)
        is_said = find(r"^\s*(?!for|as)<is>", last.after)
        phrases = (
            predicate * bool(is_said),
            attribute[is_indefinite.start() :] if is_indefinite else "",
        )
        for phrase in (_PLURAL.sub("", one) for one in phrases):
            is_role = re.match(r"\s*(the|its|their|our)\b", phrase) or not phrase.isascii()
            if not is_role and has_words_beside(_KNOWN, phrase):
                yield Declaration(subjects, "qualified")


def _related(subjects: tuple[Entry, ...], later: list[list[Entry]]) -> Iterator[Declaration]:
    words = subjects[-1].after
    is_told = re.match(r"\s*(is|are) \w+ed [^.;:]*$", words)  # "is computed by …, from"
    if find(r"^\s*<values>\s*$", words) and len(later[0]) == 1:
        yield Declaration(subjects, "values", later[0][0])
    elif not find("<not independent>", words) and (is_told or not re.search(_CLAUSE, words)):
        if find("<depends>", words):
            yield from (Declaration(subjects, "depends", other) for other in later[0])
        elif not find("<and or constant>|where", words) and not subjects[-1].signs:
            bare = (other for other in later[0] if not other.signs and not other.maths.is_display)
            yield from (Declaration(subjects, "linked", other) for other in bare)
    is_affirmed = find(r"^\s*<is>", words) and not find("<not>", words)
    for listed in takewhile(lambda one: not re.search(r"[.;]", one[0].before), later[:2]):
        for quality in ("lipschitz", "strongly_convex"):  # "is L-smooth and μ-strongly convex"
            if is_affirmed and find(rf"^\W*<{quality}>", listed[0].after):
                yield Declaration(subjects, quality, listed[0])
    for listed in later:
        opening = r"(with|and|has|have)( common| finite)? <{}>\s*$"
        moments = (w for w in ("mean", "variance") if find(opening.format(w), listed[0].before))
        if not (moment := next(moments, "")):
            break
        yield from (Declaration(subjects, moment, listed[0]), Declaration(subjects, "random"))


def _is_size(entry: Entry) -> bool:
    parts = entry.operands[0].children
    return not entry.signs and len(parts) == 3 and parts[1].text == "times"


def _phrase(words: str) -> str:
    """Up to where they turn to something else, or deny."""
    words = re.sub(r"\bof full\b", "full", words)
    return split("<break not or>", re.split(_CLAUSE, words)[0])[0]


def _attribute(first: Entry) -> str:
    """Of "a symmetric matrix A", and of "the weight matrices of the layers are U and V"."""
    clause = re.split(_CLAUSE, first.before)[-1]
    if first.maths.is_display or find(r"(<and>|\b(rank|size|dimension\w*|order|by))\s*$", clause):
        return ""
    if found := re.search(r"\b[Tt]he ([\w -]+?) (is|are)\s*$", clause):
        return _phrase(found[1]) if not first.signs else ""
    words = split("<break is>", clause)[-1]
    return "" if find("<not or>", words) else " ".join(words.split()[-5:])


def _predicate(subjects: tuple[Entry, ...], is_let: bool) -> str:
    """Of "A and B are symmetric", and of "with σ the logistic function"."""
    first, after = subjects[0], subjects[-1].after
    if find(r"\b(of|to|on|in|by|from|under|at)\s*$", first.before):  # "the mean of X is positive"
        return ""
    if found := find(r"^\s*((may|can) |is assumed to )?<is>", after):
        is_writing = found[0].strip() != "for" or find(r"<define>\s*$", first.before)
        return f"{_phrase(after[found.end() :])} " if is_writing else ""
    is_role = re.match(r"\s*(an?|the|its) ", after) and find(r"(,|<and where>)\s*$", first.before)
    is_quality = find(r"<where>\s*$", first.before) and find(rf"^\s*<{QUALITIES}>", after)
    return _phrase(after) if is_let or is_role or is_quality else ""


def _independence(sentence: Sentence, lists: list[list[Entry]]) -> Iterator[Declaration]:
    """ "Z is independent of X and Y" does not make X independent of Y."""
    group: list[Entry] = []
    for place, listed in enumerate(lists):
        named = [entry for entry in listed if set(entry.signs) <= {"sim", "in"}]
        marks = " ".join(link.over for entry in listed for link in entry.statement.links)
        before = split(r"[,;]|<and where break>", listed[0].before)[-1]
        after = split(r";|, <and>|<and> <let>|\b(while|whereas|but)\b", listed[-1].after)[0]
        # "Let X ~ N(0, 1) and Y be independent" is one clause, though words stand within it.
        group = [*group, *named] if _is_same_clause(listed[0]) else named
        found = find("<independent>", f"{before} {marks} {after}")
        if not found or find("<not>[^,;]*<independent>|non-?indep", f"{before} {after}"):
            continue
        if find(r"<independent> (of|from)[^,;]*$", after):
            others = lists[place + 1] if lists[place + 1 :] else []
            yield from (Declaration(pair, "independent") for pair in product(named, others))
        elif find(r"<independent> (of|from)[^,;]*$", listed[0].before):
            continue
        elif "pairwise" in sentence.words:
            yield from (Declaration(pair, "independent") for pair in combinations(group, 2))
        else:
            yield Declaration(tuple(group), "independent")


def _is_same_clause(entry: Entry) -> bool:
    previous = entry.previous
    return bool(previous and previous.signs == ["sim"] and len(entry.before.split()) < 3)
