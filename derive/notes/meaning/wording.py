"""The few English words beside a formula that declare something of its names."""

import re
from collections.abc import Iterator, Sequence

from derive.notes.meaning.entries import ORDERINGS, Entry

_QUALITIES = {
    "symmetric": r"(?<!skew.)(?<!anti.)\bsymmetric|((?<!cross.)covariance|precision) matri|对称",
    "positive_definite": r"positive[- ]definite|\bSPD\b|(?<!半)正定",
    "positive_semidefinite": r"positive[- ]semi-?definite|\bPSD\b|半正定",
    "invertible": r"(?<!non-)\binvertible|non-?singular|可逆",
    "full_column_rank": r"full[- ](column[- ])?rank",
    "orthogonal": r"orthogonal matri|^\W*(is|be) orthogonal(?! to)|orthonormal columns",
    "diagonal": r"(?<!block-)(?<!block )\bdiagonal matri|^\W*(is|be) diagonal",
    "matrix": r"\bmatri(x|ces)\b|矩阵",
    "vector": r"\bvectors?\b|向量",
    "scalar": r"\bscalars?\b|real numbers?",
    "integer": r"\bintegers?\b|whole number|natural number|整数",
    "positive": r"(?<!non-)\bpositive\b(?![- ](semi|definite))|natural number|为正",
    "nonnegative": r"\bnon-?negative\b(?![- ]definite)",
    "negative": r"(?<!non-)\bnegative\b(?![- ](log|semi|definite))",
    "random": r"random (variable|vector|matri)|随机变量",
    "constant": r"\bconstants?\b|\bfixed\b|deterministic|常数",
    "density": r"\bdensit(y|ies)\b|\bpdf\b|mass function|密度",
}
_PREDICATE = re.compile(r"\s*(be|is|are|has|have|denotes?|as an?|是|为)(?![a-z])[^.,;:。，]*")
_AFTER_AND = re.compile(r"(,|\band)\s*$")
_NOUN = re.compile(r"\s*an? [^.,;:]*")
_ATTRIBUTE = re.compile(r"(?:[A-Za-z-]+ +){1,4}$")
_MEASURE = re.compile(
    r"\b(rank|size|dimension\w*|length|order|is|are|be|by|and|or) +$"
)  # of what went before
_BREAK = re.compile(
    r"\b(of|with|for|to|in|on|that|which|whose|if|from|by|under|where|let|then|not|times|and let"
    r"|neither|nor|never|no longer)\b"
)
_NEGATED = re.compile(r"\bnon-(?!negative|singular)\w+( definite)?")
_UNASSUMED = re.compile(r"(\bnot|n[’']t|\bwithout|\bwhether) (assum|requir|suppos)\w+( that)?\s*$")
_IN_GENERAL = re.compile(r"\b(in general|general case|otherwise)\b", re.IGNORECASE)
_JOIN = re.compile(r"\s*(,|,?\s*and|和|、|，)\s*")
_SENTENCE_END = re.compile(r"(?<!i\.i\.d)(?<!i\.e)(?<!e\.g)[.!?](\s|$)|。")
_SOLVING = re.compile(r"\bsolv|\bto zero\b|\b(maxim|minim|optim)[a-z]+ (is )?at\b|解得", re.I)
_CASE = re.compile(
    r"\b(if|when|whenever|unless|case)( of| that| where)?[\s,:]*$|若$|当$", re.IGNORECASE
)
_ASSUMES = re.compile(r"\b(let|and|where|with|assum\w+|suppos\w+|provided)\b|设", re.IGNORECASE)
_FOR = re.compile(r"\bfor\s*$", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"\b(or|not|whether|unless)\s*$")
_LONGEST_SENTENCE = 20  # formulas
_REMARK = re.compile(r"\\text\{([^}]*)")
_OR = re.compile(r"\s*or\s*$")
_TRAILS = re.compile(r"[\s,，]*(where|with|for|if|when|provided|whenever|in which|其中)\b")


def is_first(entries: Sequence[Entry], index: int) -> bool:
    """Whether it opens its formula."""
    return index == 0 or entries[index - 1].maths is not entries[index].maths


def is_solution(entry: Entry) -> bool:
    """Whether it is what an equation was solved for, and so holds at one point only."""
    words = _SENTENCE_END.split(entry.before)[-1]
    return "=>" in entry.statement.lead or bool(_SOLVING.search(words))


def is_listed(entries: Sequence[Entry], index: int) -> bool:
    """Whether only a comma or "and" stands between it and the entry before."""
    return not is_first(entries, index) or bool(_JOIN.fullmatch(entries[index].before))


def listed_with(entries: Sequence[Entry], index: int) -> list[Entry]:
    """The entry, and those before it in a list such as "A, B and C"."""
    found = [entries[index]]
    while index and len(found) < 12:
        if not is_listed(entries, index):
            break
        index -= 1
        found.append(entries[index])
    return found


def qualities(entries: Sequence[Entry]) -> Iterator[tuple[Entry, str]]:
    """From "A and B are symmetric", and from "a symmetric matrix A"."""
    for entry in entries:
        first = listed_with(entries, entry.index)[-1]
        if entry.maths.is_display or _UNASSUMED.search(first.before[-40:]):
            continue
        if is_passing_case(entries, first.index):
            continue
        is_elliptic = _AFTER_AND.search(entry.before)  # "let x be a vector and A a matrix"
        if predicate := _PREDICATE.match(entry.after) or (is_elliptic and _NOUN.match(entry.after)):
            words = _BREAK.split(re.sub(r"\bof full\b", "full", predicate[0]))[0]
            if predicate.end() == len(entry.after) and len(words.split()) <= 2:
                following = entries[entry.index + 1 : entry.index + 2]  # "is an n × n matrix"
                if following and not following[0].statement.links:
                    words += _BREAK.split(re.split(r"[.,;:]", following[0].after)[0])[0]
            for subject in listed_with(entries, entry.index):
                yield from ((subject, quality) for quality in _named_in(words))
        if attribute := _ATTRIBUTE.search(first.before[-80:].replace("\n", " ")):
            words = "" if _MEASURE.search(attribute[0]) else _BREAK.split(attribute[0].lower())[-1]
            yield from ((entry, quality) for quality in _named_in(words))


def is_passing_case(entries: Sequence[Entry], index: int) -> bool:
    """As in "If A is symmetric, this simplifies. In general, …"."""
    if not _CASE.search(entries[index].before[-30:]):
        return False
    rest = (entry for entry in entries[index : index + 12] if not _JOIN.fullmatch(entry.after))
    return bool(_IN_GENERAL.search(next(rest, entries[index]).after))


def _named_in(words: str) -> list[str]:
    words = _NEGATED.sub("", words)
    return [quality for quality, pattern in _QUALITIES.items() if re.search(pattern, words)]


def sentences(entries: Sequence[Entry]) -> list[int]:
    """For each entry, the index of the first entry of its sentence."""
    starts: list[int] = []
    for entry in entries:
        previous = entries[entry.index - 1]
        has_ended = is_first(entries, entry.index) and (
            not entry.index
            or _SENTENCE_END.search(entry.before)
            or re.search(r"\.\s*(\\end\{\w+\*?\}\s*)*$", previous.maths.text[-60:])
            or (
                "\n\n" in entry.before and not (previous.maths.is_display or entry.maths.is_display)
            )
        )
        starts.append(entry.index if has_ended else starts[-1])
    return starts


def sentence_words(entries: Sequence[Entry], starts: Sequence[int]) -> dict[int, str]:
    """The words of each sentence, by the index of its first entry."""
    words: dict[int, list[str]] = {}
    for entry, start in zip(entries, starts, strict=True):
        parts = words.setdefault(start, [_SENTENCE_END.split(entry.before)[-1]])
        parts += [_SENTENCE_END.split(entry.after)[0], entry.statement.lead]
        parts += [link.over for link in entry.statement.links]
    return {start: " ".join(parts) for start, parts in words.items()}


def prose_of(sentence: Sequence[Entry]) -> str:
    """The words of one sentence, each once and in their order."""
    afters = {id(entry.maths): _SENTENCE_END.split(entry.after)[0] for entry in sentence}
    return " ".join([_SENTENCE_END.split(sentence[0].before)[-1], *afters.values()])


def words_round(entries: Sequence[Entry], starts: Sequence[int], index: int) -> str:
    """Those of its sentence, with its limits and remarks; and of a sentence that leads up to it."""
    start, entry = starts[index], entries[index]
    words = _SENTENCE_END.split(entries[start].before)[::2][-2:]
    if len(words) == 2 and start and not entries[start - 1].maths.is_display:
        words.insert(0, prose_of(entries[starts[start - 1] : start]))
    for earlier in entries[start:index][-_LONGEST_SENTENCE:]:
        if earlier.maths is not entry.maths:
            words += ["" if earlier.maths.is_display else earlier.maths.text, earlier.after]
    for later in entries[index : index + _LONGEST_SENTENCE]:
        if starts[later.index] != start or not later.after.lstrip(", \n")[:1].islower():
            break
        words.append(_SENTENCE_END.split(later.after)[0])
    return " ".join(" ".join([*words, *_REMARK.findall(entry.maths.text)]).split())


def reaches(entries: Sequence[Entry], starts: Sequence[int]) -> list[int]:
    """For each entry, the first that it speaks of: "where x > 0" speaks of the formula before."""
    found: list[int] = []
    opening = 0  # of the latest formula that holds steps
    for entry, start in zip(entries, starts, strict=True):
        if not is_first(entries, entry.index):
            is_aside = not entry.statement.is_new_row and not entry.statement.lead.endswith("=>")
            found.append(found[-1] if is_aside else entry.index)
        elif entry.index and _TRAILS.match(entry.before) and start < entry.index:
            found.append(min(found[-1], opening))
        elif entry.index and start < entry.index and found[-1] < entry.index - 1:
            found.append(entry.index if entry.maths.is_display else found[-1])
        else:
            found.append(entry.index)
        opening = entry.index if is_first(entries, entry.index) else opening
    return found


def case_ends(
    entries: Sequence[Entry], starts: Sequence[int], reach: Sequence[int]
) -> dict[int, int]:
    """Where each condition after "if" stops holding: at the next such, or with its sentence."""
    ends, end, following = {}, len(entries), len(entries)
    for entry in reversed(entries):
        index = entry.index
        if index + 1 < len(entries) and starts[index + 1] != starts[index]:
            end = following = index + 1
        words = entry.statement.lead or (entry.before[-30:] if is_first(entries, index) else "")
        is_bound = any(operand.kind == "number" for operand in entry.statement.operands)
        is_ordering = any(link.sign in ORDERINGS for link in entry.statement.links)
        is_denial = any(link.sign in ("!=", "notin") for link in entry.statement.links)
        is_assumed = entry.maths.is_declaration or _ASSUMES.search(entry.before[-30:] + words)
        if _ALTERNATIVE.search(words) or _OR.match(entry.after):
            ends[index] = -1
        elif is_denial and not is_assumed:
            ends[index] = following if reach[index] == index else index + 1
        elif _CASE.search(words) or (is_ordering and not is_bound and _FOR.search(words)):
            is_hypothesis = (
                re.match(r"\W*then\b", entry.after)
                and entry.statement.links[:1]
                and not is_ordering
            )
            if not is_hypothesis:
                ends[index] = index + 1 if reach[index] < index else following
            following = index
        elif (
            is_ordering
            and not entry.statement.is_new_row
            and not entries[index - 1].statement.links
        ):
            ends[index] = -1  # a hypothesis under test, as in "H_1: μ ≠ 0"
        following = min(following, end)
    return ends


def theorem_ends(entries: Sequence[Entry], reach: Sequence[int]) -> dict[int, int]:
    """What a theorem concludes is not known inside its proof."""
    ends, concluded = dict[int, int](), list[int]()
    is_concluding = False
    for entry in entries:
        words = entry.before if is_first(entries, entry.index) else ""
        if re.search(r"\bProof\b", words):
            ends |= dict.fromkeys(concluded, entry.index)
        if re.search(r"\b(Proof|Theorem|Lemma|Proposition|Corollary)\b", words):
            concluded, is_concluding = [], False
        is_concluding = is_concluding or bool(re.search(r"\b[Tt]hen\b", words))
        if is_concluding and reach[entry.index] == entry.index:
            concluded.append(entry.index)
    return ends
