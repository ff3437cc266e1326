"""Macros: their definitions are taken out of a text, and their uses replaced."""

import re
from contextlib import suppress
from typing import NamedTuple

from derive.errors import InputError
from derive.notes.formats.excerpts import FAULT, Excerpt
from derive.notes.formats.limits import MAX_DEPTH, MAX_EXPANSION, MAX_FORMULA

_COMMAND = re.compile(r"\\[A-Za-z@]+|\\.", re.DOTALL)
_TOKEN = re.compile(rf"{_COMMAND.pattern}|.", re.DOTALL)
DEFINERS = re.compile(
    r"\\(?:(?:new|renew|provide)command|DeclareRobustCommand|[gex]?def|let"
    r"|Declare(?:MathOperator|PairedDelimiter)|(?:re)?newenvironment"
    r"|(?:New|Renew|Declare)DocumentCommand)(?![A-Za-z@])"
)
_FINAL = -1  # the depth of a token that is not expanded again


class _Token(NamedTuple):
    text: str
    offset: int = 0
    depth: int = 0


class _Macro(NamedTuple):
    body: list[_Token]
    arguments: int = 0
    default: list[_Token] | None = None  # of the first argument, which is then optional
    has_star: bool = False  # a star may follow the name, and only changes the looks
    fault: str = ""


class _MacroError(Exception):
    pass


class Macros:
    """Those of one document, as far as it has been read."""

    def __init__(self) -> None:
        self._known: dict[str, _Macro] = {}
        self._spent = self._allowed = 0
        self._source = Excerpt.at("", 0)
        self._cursor = 0
        self._pending: list[_Token] = []  # what comes before the cursor; the last is next

    def expand(self, source: Excerpt) -> Excerpt:
        """A use that cannot be expanded leaves its cause, between two `FAULT`s."""
        parts, done, self._cursor = [], 0, 0
        while found := _COMMAND.search(source.text, self._cursor):
            self._source, self._cursor = source, found.end()
            if found[0] in self._known or DEFINERS.fullmatch(found[0]):
                parts += [source[done : found.start()], self.use(source, found.start())[0]]
                done = self._cursor
        return Excerpt.join([*parts, source[done:]]) if parts else source

    def use(self, source: Excerpt, start: int) -> tuple[Excerpt, int]:
        """What the definition or macro at `start` comes to, and where it ends."""
        self._source, self._cursor, self._pending = source, start, []
        self._allowed = self._spent + 5 * MAX_FORMULA
        first = self._next()
        resume, written = self._cursor, list[_Token]()
        self._pending.append(first)
        try:
            while self._pending:
                self._step(self._next(), written)
        except _MacroError as error:
            self._cursor = resume
            return Excerpt.at(f"{FAULT}{first.text} {error}{FAULT}", first.offset), resume
        following = source.text[self._cursor : self._cursor + 1]
        return _joined(written, source.text[start - 1 : start], following), self._cursor

    def _step(self, token: _Token, written: list[_Token]) -> None:
        if token.depth != _FINAL and DEFINERS.fullmatch(token.text):
            self._define(token.text)
        elif token.depth != _FINAL and token.text in self._known:
            self._call(token, self._known[token.text])
        else:
            written.append(token)

    def _call(self, name: _Token, macro: _Macro) -> None:
        if macro.fault:
            raise _MacroError(macro.fault)
        if name.depth >= MAX_DEPTH:
            raise _MacroError(f"includes itself, or macros nested more than {MAX_DEPTH} deep")

        def placed(tokens: list[_Token]) -> list[_Token]:
            depth = name.depth + 1
            return [_Token(t.text, name.offset, t.depth if t.depth < 0 else depth) for t in tokens]

        if macro.has_star:
            self._takes("*")
        arguments = []
        if macro.default is not None:
            arguments.append(self._until("]") if self._takes("[") else placed(macro.default))
        arguments += [self._argument() for _ in range(macro.arguments - len(arguments))]
        values = {f"#{number}": value for number, value in enumerate(arguments, start=1)}
        result: list[_Token] = []
        for token in placed(macro.body):
            if result and result[-1].text == "#" and f"#{token.text}" in values:
                result[-1:] = value = values[f"#{token.text}"]
                self._spend(len(value))
            else:
                result.append(token)
        self._spend(len(macro.body))
        self._pending += reversed(result)

    def _define(self, definer: str) -> None:
        self._takes("*")
        name = _text(self._argument()).strip()
        if definer == r"\let":
            self._takes("=")
            meaning = _text(self._argument())
            macro = self._known.get(meaning, _Macro([_Token(meaning, depth=_FINAL)]))
        elif definer.endswith("def"):
            parameters = _text(self._until("{")).strip()
            macro = _Macro(self._until("}"), parameters.count("#"))
            if not re.fullmatch(r"(#\d)*", parameters):
                macro = _Macro([], fault="has delimited arguments, which derive does not expand")
        elif definer.endswith("DocumentCommand"):
            kinds = _text(self._argument()).replace(" ", "")
            macro = _Macro(self._argument(), len(kinds))
            if kinds.strip("m"):
                macro = _Macro([], fault="has arguments other than m, which derive does not expand")
        elif definer.endswith("Operator"):
            macro = _Macro([*_tokens(r"\operatorname{"), *self._argument(), _Token("}")])
        elif definer.endswith("Delimiter"):
            left, right = _text(self._argument()), _text(self._argument())
            macro = _Macro(_tokens(rf"\left{left} #2 \right{right}"), 2, [], has_star=True)
        else:
            count = _text(self._until("]")).strip() if self._takes("[") else "0"
            default = self._until("]") if self._takes("[") else None
            if not re.fullmatch("[0-9]", count):
                raise _MacroError("needs a number of arguments from 0 to 9")
            macro = _Macro(self._argument(), int(count), default)
            if definer.endswith("environment"):
                self._argument()
                return
        if definer != r"\providecommand" or name not in self._known:
            self._known[name] = macro

    def _spend(self, tokens: int) -> None:
        self._spent += tokens
        if self._spent > MAX_EXPANSION:
            raise InputError(f"its macros expand to more than {MAX_EXPANSION:,} tokens")
        if self._spent > self._allowed:
            raise _MacroError("expands without end, or to more than a formula may hold")

    def _next(self) -> _Token:
        if self._pending:
            return self._pending.pop()
        self._spend(1)
        if not (found := _TOKEN.match(self._source.text, self._cursor)):
            raise _MacroError("lacks an argument, or a closing brace")
        self._cursor = found.end()
        return _Token(found[0], self._source.offsets[found.start()])

    def _visible(self) -> _Token:
        while (token := self._next()).text.isspace():
            pass
        return token

    def _takes(self, text: str) -> bool:
        cursor, seen = self._cursor, list[_Token]()
        waiting = len(self._pending)
        with suppress(_MacroError):
            while not seen or seen[-1].text.isspace():
                seen.append(self._next())
            if seen[-1].text == text:
                return True
        self._cursor = cursor
        self._pending += reversed(seen[:waiting])
        return False

    def _argument(self) -> list[_Token]:
        token = self._visible()
        if token.text in ("}", "$"):
            raise _MacroError("lacks an argument")
        return self._until("}") if token.text == "{" else [token]

    def _until(self, closer: str) -> list[_Token]:
        tokens, depth = [], 0
        while (token := self._next()).text != closer or depth:
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        return tokens


def _tokens(text: str) -> list[_Token]:
    return [_Token(found) for found in _TOKEN.findall(text)]


def _text(tokens: list[_Token]) -> str:
    return "".join(token.text for token in tokens)


def _joined(tokens: list[_Token], before: str, after: str) -> Excerpt:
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
