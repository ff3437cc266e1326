"""A formula's rows, joined and cut into statements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from derive.notes.parser import CLOSERS, OPENERS, parse
from derive.notes.syntax import Link, Statement
from derive.notes.tokens import Token, tokens_of

_CITATION = re.compile(r"\\(?:eq|c|C|auto)?ref\{([^}]*)\}|\((\d[\w.]*)\)")
_JOINING = ("relation", "sign", "operator", "star")
_LAYOUT = ("&", "gap", "row", "label")
_ARROWS = ("=>", "<=>")


@dataclass
class _Draft:
    lead: str = ""
    is_new_row: bool = True
    operands: list[list[Token]] = field(default_factory=lambda: [[]])
    links: list[Token] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    @property
    def is_blank(self) -> bool:
        return not self.links and not self.operands[0]

    @property
    def awaits_operand(self) -> bool:
        return not self.operands[-1] or self.operands[-1][-1].kind in _JOINING

    def finished(self) -> Statement:
        starts = [self.links[0].start if self.links else 0, *(link.end for link in self.links)]
        operands = tuple(map(parse, self.operands, starts))
        links = tuple(
            Link(
                link.text, link.start, link.note, tuple(map("".join, _CITATION.findall(link.note)))
            )
            for link in self.links
        )
        return Statement(operands, links, self.lead.strip(), tuple(self.labels), self.is_new_row)


def statements_of(text: str) -> list[Statement]:
    """Whatever cannot be read is an `unread` operand; the rest is still given."""
    drafts: list[_Draft] = []
    chain: _Draft | None = None  # what a row that opens with a sign carries on
    labels: list[str] = []
    for row in _rows(_unwrapped(tokens_of(text))):
        labels += [token.text for token, _ in row if token.kind == "label"]
        row = [(token, level) for token, level in row if token.kind != "label"]
        if all(token.kind in _LAYOUT for token, _ in row):
            continue
        if chain is None or not _continues(row, chain):
            chain = _Draft()
            drafts.append(chain)
        chain = _read_row(row, chain, drafts)
        chain.labels += labels
        labels = []
    found = [draft for draft in drafts if not draft.is_blank]
    shared = list(dict.fromkeys([*(name for draft in drafts for name in draft.labels), *labels]))
    for draft in found if len(shared) == 1 else ():
        draft.labels = shared
    return [draft.finished() for draft in found]


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """Without an array that only lays the whole formula out."""
    body = [place for place, token in enumerate(tokens) if token.kind not in ("label", ".")]
    tables = [place for place, token in enumerate(tokens) if token.kind in ("begin", "end")]
    is_whole = tables and tables == [body[0], body[-1]] and tokens[body[0]].text != "cases"
    if is_whole and any(token.kind == "relation" for token in tokens):
        return [token for place, token in enumerate(tokens) if place not in tables]
    return tokens


def _rows(tokens: list[Token]) -> Iterator[list[tuple[Token, int]]]:
    """Each row's tokens, with how many brackets are open round each. An open one joins rows."""
    row: list[tuple[Token, int]] = []
    level = tables = 0
    for place, token in enumerate(tokens):
        if token.kind == "row" and not tables:
            ahead = (t for t in tokens[place + 1 : place + 9] if t.kind not in _LAYOUT)
            if level == 0 or next(ahead, token).kind == "relation":
                yield row
                row, level = [], 0
            continue
        tables = max(0, tables + (token.kind == "begin") - (token.kind == "end"))
        if token.kind in CLOSERS and level:
            row.append((token, level))
            level -= 1
            continue
        level += token.kind in OPENERS
        if not level or token.kind not in _LAYOUT or (tables and token.kind in ("&", "row")):
            row.append((token, level))
    yield row


def _continues(row: list[tuple[Token, int]], chain: _Draft) -> bool:
    kinds = [token.kind for token, level in row if not level]
    first = next(token for token, _ in row if token.kind not in _LAYOUT)
    if first.kind in ("relation", "operator") or (chain.awaits_operand and not chain.is_blank):
        return True
    if first.kind == "text" or first.text == "dots":
        return False
    if "relation" not in kinds:
        return row[0][0].kind in _LAYOUT or first.kind == "sign"
    return first.kind == "sign" and (row[0][0].kind == "&" or not chain.links)


def _read_row(row: list[tuple[Token, int]], chain: _Draft, drafts: list[_Draft]) -> _Draft:
    """Add a row to a chain, and what follows it on the row to new drafts."""
    draft, started = chain, False
    for place, (token, level) in enumerate(row):
        if not level and _ends_statement(row, place, draft, started):
            if not draft.is_blank:
                drafts.append(draft := _Draft(is_new_row=False))
            if token.kind == "text":
                draft.lead += f" {token.text}"
                chain = draft if token.text in _ARROWS else chain
        elif not level and token.kind == "relation":
            draft.links.append(token)
            draft.operands.append([])
            started = True
        elif level or token.kind not in _LAYOUT:
            draft.operands[-1].append(token)
            started = True
    return chain


def _ends_statement(row: list[tuple[Token, int]], place: int, draft: _Draft, started: bool) -> bool:
    token = row[place][0]
    following = next((t for t, _ in row[place + 1 : place + 9] if t.kind not in _LAYOUT), None)
    if token.kind == "text":
        is_name = draft.operands[-1] and draft.operands[-1][-1].kind in ("_", "^")
        return not (is_name or (draft.awaits_operand and not draft.is_blank))
    if token.kind in ("gap", "&"):
        is_between = started and not draft.awaits_operand and following is not None
        is_wide = token.kind == "gap" or bool(draft.links)
        return is_between and is_wide and following is not None and following.kind not in _JOINING
    if token.kind == "comma" and token.text == ",":
        return following is None or draft.is_blank or _starts_another(row, place, draft)
    return token.kind == "." or (token.kind == "comma" and token.text in ";:")


def _starts_another(row: list[tuple[Token, int]], place: int, draft: _Draft) -> bool:
    """Whether a comma stands between two statements, rather than in a list such as 1, …, n."""
    ahead = [token for token, level in row[place + 1 : place + 200] if not level]
    if ahead and ahead[0].kind in ("gap", "text", "&"):
        return True
    if not draft.links:
        return False
    behind = draft.operands[-1]
    if (behind and behind[-1].text == "dots") or (ahead and ahead[0].text == "dots"):
        return False
    clause = list(takewhile(lambda token: token.kind not in ("gap", "text", "."), ahead))
    is_numbered = row[place + 1][0].kind == "number" and [t.text for t in clause[1:2]] == [","]
    return any(token.kind == "relation" for token in clause) and not is_numbered
