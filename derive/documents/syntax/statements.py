"""A formula's rows, joined and cut into statements."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise, takewhile

from derive.documents.syntax.nodes import Link, Node, Statement
from derive.documents.syntax.parser import parse
from derive.documents.syntax.tokens import CLOSERS, OPENERS, Token, tokens_of
from derive.documents.syntax.vocabulary import PROSE, TABLES, TOKENS, doubt_about

_CITATION = re.compile(r"\\(?:eq|c|C|auto)?ref\{([^{}]*)\}|\((\d[\w.]*)\)")
_REASON = re.compile(r"(?i:by|since|because|using|from)\b")
_JOINING = ("relation", "sign", "operator", "star")
_LAYOUT = ("&", "gap", "row", "label")
_CONDITIONS = ("<", "<=", ">", ">=", "!=", "in")
_ARROWS = ("=>", "<=>")
_REACH = 100  # how many tokens ahead are looked at, so that time stays linear
_EDGE = Token("gap", "", 0, 0)


@dataclass
class _Row:
    tokens: list[Token]  # a bracket is one token; layout is left only where it may part two things
    indent: set[str]  # the kinds of layout before the first token
    aligned: set[int]  # where the relations that stand at an & start
    labels: list[str]

    def at(self, place: int) -> Token:
        return self.tokens[place] if 0 <= place < len(self.tokens) else _EDGE

    def clause(self, place: int) -> list[Token]:
        """From here to the next words, gap or full stop."""
        ahead = self.tokens[place : place + _REACH]
        return list(takewhile(lambda token: token.kind not in ("gap", "text", "."), ahead))

    def relation(self, place: int) -> str:
        return next((token.text for token in self.clause(place) if token.kind == "relation"), "")


@dataclass
class _Draft:
    lead: list[str] = field(default_factory=list)
    is_new_row: bool = True
    operands: list[list[Token]] = field(default_factory=lambda: [[]])
    links: list[Link] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    head: set[str] | None = None  # the indent of its first row, if that has no relation
    is_aligned: bool = False
    is_closed: bool = False  # by a comma or a full stop

    @property
    def is_blank(self) -> bool:
        return not self.links and not self.operands[0]

    @property
    def awaits_operand(self) -> bool:
        last = self.operands[-1]
        return last[-1].kind in _JOINING if last else bool(self.links)

    def add(self, token: Token, opens_row: bool) -> None:
        """A relation that ends one row and opens the next counts once."""
        last, self.is_closed = self.operands[-1], False
        if token.kind != "relation":
            last.append(token)
            return
        link = Link(token.text, token.start, token.note, _cited(token.note))
        if opens_row and self.links and not last and self.links[-1].sign in ("=", token.text):
            before = self.links.pop()
            link = replace(link, over=link.over or before.over, cited=before.cited + link.cited)
        else:
            self.operands.append([])
        self.links.append(link)

    def finished(self) -> Statement:
        if len(self.links) > 1 and not self.operands[-1]:  # the next formula repeats the sign
            del self.links[-1], self.operands[-1]
        starts = [link.start for link in self.links[:1] + self.links] or [0]
        operands = tuple(map(_operand, self.operands, starts))
        lead = " ".join(self.lead)
        inner = operands[0].children[0] if operands[0].text == "()" and not self.links else None
        if inner and not self.is_new_row and inner.text in _CONDITIONS:  # …, (i ≠ j)
            link = Link(inner.text, inner.children[0].end)
            return Statement(inner.children, (link,), lead, is_new_row=False)
        return Statement(operands, tuple(self.links), lead, tuple(self.labels), self.is_new_row)


def statements_of(text: str) -> list[Statement]:
    """Whatever cannot be read is an `unread` operand; the rest is still given."""
    cutter, labels = _Cutter(text), []
    tokens, glosses = tokens_of(text)
    for row in map(_tidied, _rows(_without_repeats(_unwrapped(tokens)))):
        labels += row.labels
        if row.tokens:
            cutter.read(row)
            cutter.chain.labels += labels
            labels = []
    shared = list(dict.fromkeys([*(name for d in cutter.drafts for name in d.labels), *labels]))
    found = [draft for draft in cutter.drafts if not draft.is_blank]
    for draft in found if len(shared) == 1 else ():
        draft.labels = shared
    statements = [draft.finished() for draft in found]
    starts = [one.operands[0].start for one in statements]
    for body, label in (pair for pair in glosses if pair[0] and statements):
        place = max(bisect_right(starts, body[0].start) - 1, 0)
        pair = parse(body, 0), parse(label, 0)
        statements[place] = replace(statements[place], glosses=(*statements[place].glosses, pair))
    return statements


def _cited(words: str) -> tuple[str, ...]:
    found = map("".join, _CITATION.findall(words))
    return tuple(label.strip() for labels in found for label in labels.split(","))


def _unfolded(tokens: list[Token]) -> list[Token]:
    return [inner for token in tokens for inner in (token, *token.rest)]


def _is_arithmetic(tokens: list[Token]) -> bool:
    names = ("letter", "word", "text", "mark")
    return not any(t.kind in names or t.text in ("[", "{", ",") for t in _unfolded(tokens))


def _operand(folded: list[Token], start: int) -> Node:
    """Among numbers a colon divides. Outside a bracket, any other is not read."""
    tokens = _unfolded(folded)
    terms = "".join(token.text for token in tokens if token.text in (":", "+", "-"))
    if ":" in terms and "::" not in terms and _is_arithmetic(folded):
        tokens = [replace(t, kind="operator", text="/") if t.text == ":" else t for t in tokens]
    elif colon := next((token for token in folded if token.text == ":"), None):
        tokens.append(_error(colon, "`:` may be a quotient, a ratio or a range here"))
    for place in range(2, len(tokens) - 2):  # a comma that the row did not see, in a bracket
        before, whole, comma, part, after = tokens[place - 2 : place + 3]
        if comma.text == "," and whole.kind == part.kind == "number" and comma.end == part.start:
            is_term = before.text == "+" or before.kind == "operator" or after.kind == "operator"
            is_part = tokens[place - 3].kind in ("fraction", "root", "}") and before.kind == "{"
            if is_part or (is_term and after.text != "," and tokens[place - 3].kind != "letter"):
                tokens[place] = _error(comma, doubt_about(f"{whole.text},{part.text}"))
    return parse(tokens, start)


def _error(token: Token, cause: str) -> Token:
    return Token("error", cause, token.start, token.end)


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """Without the environments that only lay formulas out: all but tables that are operands."""
    opened: list[tuple[int, set[str]]] = []  # each with the kinds of token in it
    dropped, before = set(), "text"
    for place, token in enumerate(tokens):
        if token.kind == "begin":
            opened.append((place, {"alone"} if before == "text" else set()))
            if not TABLES.fullmatch(token.text):
                dropped.add(place)
        elif token.kind == "end":
            start, kinds = opened.pop() if opened else (place, set())
            ahead = (t for t in tokens[place + 1 : place + 9] if t.kind not in (*_LAYOUT, "end"))
            is_alone = "alone" in kinds and next(ahead, _EDGE).kind in ("gap", "text", ".", "comma")
            has_cases = "cases" in tokens[start].text and "text" in kinds
            is_system = is_alone and "relation" in kinds and not has_cases
            if start == place or start in dropped or is_system:
                dropped |= {start, place}
        elif opened:
            opened[-1][1].add(token.kind)
        if token.kind not in _LAYOUT and place not in dropped:
            before = token.kind
    return [token for place, token in enumerate(tokens) if place not in dropped]


def _without_repeats(tokens: list[Token]) -> list[Token]:
    """A sign of arithmetic that ends one row and opens the next counts once."""
    kept, last, is_new_row = [], "", False
    for token in tokens:
        if not (is_new_row and token.kind in ("sign", "operator") and token.text == last):
            kept.append(token)
        last = last if token.kind in _LAYOUT else token.text
        is_new_row = token.kind == "row" or (is_new_row and token.kind in _LAYOUT)
    return kept


def _rows(tokens: list[Token]) -> Iterator[list[Token]]:
    """An open bracket joins rows, unless the next has a step of its own."""
    row: list[Token] = []
    inner: list[Token] = []
    level = tables = 0
    for place, token in enumerate([*tokens, _EDGE]):
        is_break = token.kind == "row" and not tables and (not level or _has_step(tokens, place))
        tables = max(0, tables + (token.kind == "begin") - (token.kind == "end"))
        if level and not is_break and token is not _EDGE:
            level += (token.kind in OPENERS) - (token.kind in CLOSERS)
            if token.kind not in _LAYOUT or (tables and token.kind in ("&", "row")):
                inner.append(token)
            elif token.kind == "gap" and not tables and _parts_entries(tokens, place):
                inner.append(_error(token, "a wide space in a bracket may part two entries"))
            if level:
                continue
            token = replace(token, kind="")
        if inner:
            row[-1], inner, level = replace(row[-1], rest=tuple(inner)), [], 0
        if is_break or token is _EDGE:
            yield row
            row, level = [], 0
        elif token.kind:
            row.append(token)
            level = int(token.kind in OPENERS)


def _has_step(tokens: list[Token], place: int) -> bool:
    ahead = tokens[place + 1 : place + _REACH]
    row = takewhile(lambda token: token.kind not in ("row", "begin"), ahead)
    kinds = " ".join(token.kind for token in row if token.kind not in ("gap", "label"))
    return bool(re.search("^relation|& relation|relation &", kinds))


def _parts_entries(tokens: list[Token], place: int) -> bool:
    before, after = tokens[place - 1], (*tokens[place + 1 : place + 2], _EDGE)[0]
    return before.kind in ("letter", "number", *CLOSERS) and after.kind in ("letter", "number")


def _tidied(tokens: list[Token]) -> _Row:
    row = _Row([], set(), set(), [token.text for token in tokens if token.kind == "label"])
    kept = (token for token in tokens if token.kind != "label")
    runs = [list(run) for _, run in groupby(kept, lambda token: token.kind in _LAYOUT)]
    for number, run in enumerate(runs):
        if run[0].kind not in _LAYOUT:
            row.tokens += run
            continue
        before = row.at(len(row.tokens) - 1)
        after = runs[number + 1][0] if number + 1 < len(runs) else _EDGE
        kinds = [token.kind for token in run]
        if "&" in kinds:
            row.aligned |= {t.start for t in (before, after) if t.kind == "relation"}
        if not number:
            row.indent = set(kinds)
        elif before.text == "to" and len(row.tokens) == 1 and "gap" in kinds:
            row.indent = set()  # an arrow that stands apart
        elif before.kind not in _JOINING and after.kind != "relation" and after is not _EDGE:
            is_slight = all(token.text for token in run)
            row.tokens.append(replace(run[0], kind="gap", text="slight" * is_slight))
    if row.at(0).text == "to" and not row.indent and row.relation(1):
        row.tokens[0] = replace(row.tokens[0], kind="text", text="=>")
    return row


class _Cutter:
    def __init__(self, text: str) -> None:
        self.text = text
        self.chain = _Draft()  # what a row that opens with a sign carries on
        self.drafts = [self.chain]
        self.columns: list[_Draft] = []  # the aligned chains that the last row opened
        self.cited: tuple[str, ...] = ()  # in a remark that stands before its step

    def read(self, row: _Row) -> None:
        """Where chains stand side by side, each sign carries on the one above it."""
        if not self.columns[1:] or row.tokens[0].kind != "relation":
            count = len(self.drafts) - 1
            is_open = self.drafts[-1].is_blank
            self._read(row)
            new = self.drafts[count + (not is_open) :]
            self.columns = [draft for draft in new if draft.is_aligned]
            return
        starts = [p for p, t in enumerate(row.tokens) if p == 0 or t.start in row.aligned]
        opening = self.text.rfind("\\\\", 0, row.tokens[0].start)
        first = self.text.count("&", opening, row.tokens[0].start) // 2
        for place, (start, end) in enumerate(pairwise([*starts, None]), first):
            self.chain = self.columns[min(place, len(self.columns) - 1)]
            self._read(replace(row, tokens=row.tokens[start:end]))

    def _read(self, row: _Row) -> None:
        chain, first = self.chain, row.tokens[0]
        signs = [link.sign for link in chain.links[-1:]]
        is_dots = {token.text for token in row.tokens} - {"="} == {"dots"}
        if is_dots and signs == ["="] and not chain.awaits_operand:
            return
        is_remark = self._is_remark(row)
        if is_remark and first.kind == "relation":
            row.tokens[0] = replace(first, kind="text", text="")
        count = len(chain.links)
        draft = chain if not is_remark and self._continues(row) else self._opened(is_new_row=True)
        if draft.is_blank and not row.relation(0):
            draft.head = row.indent
        cited = self._cut(row, draft, is_remark)
        cited += _cited(" ".join(label for label in row.labels if "ref{" in label))
        links = self.chain.links
        count = count if self.chain is chain else 0
        if is_remark and len(links) == count:
            self.cited += cited
        elif links:
            cited, self.cited = self.cited + cited, ()
            for place in range(min(count, len(links) - 1), len(links)):
                both = (*links[place].cited, *cited[:_REACH])
                links[place] = replace(links[place], cited=tuple(dict.fromkeys(both))[:_REACH])

    def _opened(self, is_new_row: bool) -> _Draft:
        """Words that fill a row, or a linking word that ends one, lead what comes next."""
        last = self.drafts[-1]
        if last.is_blank and (last.is_new_row or PROSE.fullmatch("".join(last.lead[-1:]))):
            last.is_new_row = is_new_row
        else:
            self.drafts.append(_Draft(is_new_row=is_new_row))
        return self.drafts[-1]

    def _is_remark(self, row: _Row) -> bool:
        """Whether a row stands between two steps of a chain without being part of it."""
        first, chain = row.tokens[0], self.chain
        if chain.is_blank or chain.awaits_operand:
            return False
        if first.text in ("downarrow", "uparrow"):
            return row.at(1).kind == "text" or row.at(1) is _EDGE or _is_aside(row.at(1))
        is_words = first.kind == "text" and first.text not in _ARROWS and not self._is_name(row, 0)
        has_relation = any(token.kind == "relation" for token in row.tokens)
        is_beside = not row.aligned and (chain.is_aligned or not has_relation)
        return is_beside and (is_words or (_is_aside(first) and row.at(1).kind in ("gap", ".")))

    def _continues(self, row: _Row) -> bool:
        first, chain = row.tokens[0], self.chain
        if chain.is_blank:
            return False
        if first.kind in ("relation", "operator", "star") or chain.awaits_operand:
            return True
        if first.kind == "text" or (first.text == "dots" and row.at(1).kind != "sign"):
            return False
        if not row.relation(0):
            is_name = first.kind == "word" and len(row.tokens) == 1
            return first.kind == "sign" or bool(row.indent and not chain.is_closed and not is_name)
        if first.kind != "sign" or chain.is_closed:
            return False
        is_indented = "gap" in row.indent or (bool(row.indent) and chain.is_aligned)
        return not chain.links or (not row.aligned and (is_indented or first.text == "+"))

    def _cut(self, row: _Row, draft: _Draft, is_remark: bool) -> tuple[str, ...]:
        """Add a row to a draft, and what follows on the row to new ones. Gives what it cites."""
        previous, cited, rank = self.chain, list[str](), 0.0
        for place, token in enumerate(row.tokens):
            token = self._in_context(row, place, draft)
            if token.kind == "text" or self._parts(row, place, token, draft):
                if not draft.is_blank:
                    draft.is_closed |= token.kind in ("comma", ".")
                    previous, draft = draft, _Draft(is_new_row=False)
                    self.drafts.append(draft)
                if token.kind == "text" and token.text:
                    draft.lead.append(token.text)
                    cited += () if re.fullmatch(r"\(\S*\d\)", token.text) else _cited(token.text)
                    if token.text in _ARROWS and not is_remark:
                        self.chain, rank = draft, 3
                continue
            if token.kind == "gap":
                continue
            if draft.is_blank and token.kind == "open" and (draft.lead or _is_aside(token)):
                cited += _cited(self.text[token.start : (token, *token.rest)[-1].end])
            is_interrupted = draft.is_blank and not previous.is_blank and draft is not self.chain
            if is_interrupted and (token.kind in ("relation", "operator") or token.text == "+"):
                draft = previous  # a remark stood in the middle of it
            draft.add(token, opens_row=place == 0)
            draft.is_aligned |= token.kind == "relation" and token.start in row.aligned
            if not is_remark and (claim := 1 + bool(draft.links) / 2 + draft.is_aligned) > rank:
                self.chain, rank = draft, claim
        return tuple(cited)

    def _is_name(self, row: _Row, place: int) -> bool:
        """Whether words are a term, such as "KL term", going by what stands next to them."""
        before, token, after = row.at(place - 1), row.at(place), row.at(place + 1)
        if PROSE.match(token.text) or not token.text[:1].isalnum():
            return False
        if after.kind in ("relation", "_", "^", "operator") or after.text == "+":
            return True
        is_called = after.text == "(" and not token.note.endswith(" ")
        is_spaced = token.note.startswith(" ") or "\\" in self.text[before.end : token.start]
        is_factor = before.kind in ("number", "}") and not is_spaced and token.text.isascii()
        return bool(token.note) and (is_called or is_factor)

    def _in_context(self, row: _Row, place: int, draft: _Draft) -> Token:
        """The token here, as its neighbours show it to be meant."""
        before, token, after = row.at(place - 1), row.at(place), row.at(place + 1)
        if token.kind == "text" and (draft.awaits_operand or self._is_name(row, place)):
            return replace(token, kind="word")
        if token.kind == "word" and len(token.text) > 1 and not draft.awaits_operand:
            is_apart = before.kind == after.kind == "gap" and len(row.tokens) > 1
            is_between = token.note == f" {token.text} " and draft.links and row.relation(place)
            return replace(token, kind="text") if is_apart or is_between else token
        is_level = place == 0 and draft.head == row.indent and token.kind not in _JOINING
        if is_level and draft.links and not draft.awaits_operand:
            return _error(token, "this row may be a factor, or open another chain")
        if token.text == "," and before.kind == after.kind == "number" and token.end == after.start:
            beyond = row.at(place - 2), row.at(place + 2)
            is_list = "," in (t.text for t in beyond) and len(after.text) != 3
            is_next = before.text + after.text in ("01", "12", "23")
            if not is_list and not (is_next and draft.links and beyond[1].kind not in _JOINING):
                return _error(token, doubt_about(f"{before.text},{after.text}"))
        if token.kind == "." and after.kind not in ("gap", "text", "."):
            is_full_stop = before.end == token.start and token.end < after.start
            if not is_full_stop or (draft.links and self._is_stranded(row, place + 1)):
                return _error(token, "a point here may be a product, or part of a number")
        if token.kind == "gap" and (after, *after.rest[:1])[-1].text == TOKENS[r"\mod"][1]:
            return (after, *after.rest[:1])[-1]  # no remark: it changes what the signs mean
        if token.kind == "gap" and draft.links and self._is_stranded(row, place + 1):
            return _error(token, "what follows the wide space may be a factor or a remark")
        if token.text == "(" and draft.links and not draft.awaits_operand and after.kind == "gap":
            words = token.rest[0] if token.rest else _EDGE
            if words.kind == "text" and _REASON.match(words.text):
                return Token("text", self.text[token.start : token.rest[-1].end], 0, 0)
        return token

    def _is_stranded(self, row: _Row, place: int) -> bool:
        """Whether maths stands here that is no statement, no remark and not joined by a sign."""
        clause = row.clause(place)
        if not clause or clause[0].kind in (*_JOINING, "word", "error", "comma", "mark"):
            return False
        if clause[0].kind == "bar" and row.at(place + 1).kind in (*_JOINING, "comma"):
            return False  # what is done to both sides, as in | ·2
        kinds = {token.kind for token in clause[0].rest}
        is_bracket = clause[0].kind == "open" and all(t.kind == "comma" for t in clause[1:])
        is_bracket &= "sign" not in kinds or bool(kinds & {"relation", "text", "word"})
        is_worded = row.at(place + len(clause)).kind == "text"
        return not (is_bracket or is_worded or row.relation(place))

    def _parts(self, row: _Row, place: int, token: Token, draft: _Draft) -> bool:
        """Whether this ends a statement."""
        after = row.at(place + 1)
        if token.kind == "gap":
            if after.kind in _JOINING:
                return after.text == "-" and bool(draft.links and row.relation(place + 1))
            is_ampersand = self.text[token.start] == "&"
            return bool(draft.links or draft.lead) or not (token.text or is_ampersand)
        if token.kind != "comma" or token.text == "|":
            return token.kind == "."
        if after.kind in ("gap", "text") and row.at(place + 2).kind not in _JOINING:
            return True
        if draft.is_blank or token.text == ";":
            return True
        if token.text == ":":
            return self._introduces(row, place, draft)
        if not draft.links:  # as in ∀x, f(x) = 0
            is_call = row.at(place + 2).kind == "open"
            return draft.lead[-1:] == ["for all"] and is_call
        if "dots" in (row.at(place - 1).text, after.text):
            return False
        is_numbered = after.kind == "number" and row.at(place + 2).text == ","
        return bool(row.relation(place + 1)) and not is_numbered

    def _introduces(self, row: _Row, place: int, draft: _Draft) -> bool:
        """Whether a colon opens a statement, as in "f: X → Y", and is no sign of division."""
        colon, relation = row.at(place), row.relation(place + 1)
        if not relation or not draft.operands[-1]:
            return not draft.links and not _is_arithmetic(row.clause(place + 1))
        before, after = self.text[colon.start - 1], self.text[colon.end : colon.end + 1]
        is_punctuation = not before.isspace() and (after.isspace() or after == "\\")
        divisor = takewhile(lambda token: token.kind != "relation", row.clause(place + 1))
        if _is_arithmetic([*draft.operands[-1][-_REACH:], *divisor]):
            return bool(draft.links and (draft.lead or is_punctuation))
        is_named = draft.operands[0][:1] and draft.operands[0][0].text == "H"
        is_equation = relation == "=" and all(link.sign == "=" for link in draft.links[-1:])
        return bool(is_punctuation or is_named or draft.lead or not is_equation)


def _is_aside(token: Token) -> bool:
    """Whether it is a bracket that opens with words."""
    kinds = [inner.kind for inner in token.rest[:3]]
    return token.kind == "open" and (kinds[:1] == ["text"] or kinds == ["word", "close"])
