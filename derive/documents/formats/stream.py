"""TeX's tokens, read from a text and from what macros have put back before it."""

import re
from contextlib import suppress
from typing import NamedTuple

from derive.documents.formats.excerpts import Excerpt
from derive.documents.formats.limits import MAX_EXPANSION, MAX_FORMULA
from derive.errors import InputError

COMMAND = r"\\(?:begin|end)\{[\w*@-]+\}|\\[A-Za-z@]+|\\."  # an environment's edge is one token
_TOKEN = re.compile(rf"{COMMAND}|.", re.DOTALL)


class Token(NamedTuple):
    text: str
    offset: int = 0
    depth: int = 0


class MacroError(Exception):
    pass


class Stream:
    def __init__(self) -> None:
        self._spent = 0
        self.start(Excerpt.at("", 0), 0)

    def start(self, source: Excerpt, cursor: int) -> None:
        self.source, self.cursor = source, cursor
        self.pending: list[Token] = []  # what comes before the cursor; the last is next
        self._allowed = self._spent + 5 * MAX_FORMULA

    def spend(self, tokens: int) -> None:
        self._spent += tokens
        if self._spent > MAX_EXPANSION:
            raise InputError(f"its macros expand to more than {MAX_EXPANSION:,} tokens")
        if self._spent > self._allowed:
            raise MacroError("expands without end, or to more than a formula may hold")

    def push(self, tokens: list[Token]) -> None:
        self.pending += reversed(tokens)

    def next(self) -> Token:
        if self.pending:
            return self.pending.pop()
        self.spend(1)
        if not (found := _TOKEN.match(self.source.text, self.cursor)):
            raise MacroError("lacks an argument, or a closing brace")
        self.cursor = found.end()
        return Token(found[0], self.source.offsets[found.start()])

    def peek(self) -> str:
        following = self.source.text[self.cursor : self.cursor + 1]
        return self.pending[-1].text if self.pending else following

    def visible(self) -> Token:
        while (token := self.next()).text.isspace():
            pass
        return token

    def takes(self, text: str) -> bool:
        cursor, seen = self.cursor, list[Token]()
        waiting = len(self.pending)
        with suppress(MacroError):
            while not seen or seen[-1].text.isspace():
                seen.append(self.next())
            if seen[-1].text == text:
                return True
        self.cursor = cursor
        self.push(seen[:waiting])
        return False

    def argument(self) -> list[Token]:
        token = self.visible()
        if token.text in ("}", "$"):
            raise MacroError("lacks an argument")
        return self.until("}") if token.text == "{" else [token]

    def until(self, closer: str, opener: str = "") -> list[Token]:
        """With an opener, pairs of it and the closer may be nested."""
        tokens, braces, pairs = [], 0, 0
        while (token := self.next()).text != closer or braces or pairs:
            if opener not in ("", "{", closer) and not braces:
                pairs += (token.text == opener) - (token.text == closer)
            braces += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        return tokens


def tokens_of(text: str) -> list[Token]:
    return [Token(found) for found in _TOKEN.findall(text)]


def text_of(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens)


def joined(tokens: list[Token], before: str, after: str) -> Excerpt:
    """With a space wherever a command would otherwise run into a letter."""
    parts = []
    is_after_word = before.isalpha()
    for token in tokens:
        space = " " * (is_after_word and token.text.isalpha())
        parts.append(Excerpt.at(space + token.text, token.offset))
        is_after_word = len(token.text) > 1 and token.text[-1].isalpha()
    if tokens and is_after_word and after.isalpha():
        parts.append(Excerpt.at(" ", tokens[-1].offset))
    return Excerpt.join(parts)
