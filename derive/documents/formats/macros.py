"""Macros and conditionals: definitions are taken out of a text, and uses are replaced."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from derive.documents.formats.definitions import DEFINERS, FINAL, Macro, Parameter, definitions
from derive.documents.formats.delimiters import BEGIN
from derive.documents.formats.excerpts import FAULT, Excerpt
from derive.documents.formats.limits import MAX_DEPTH
from derive.documents.formats.stream import (
    COMMAND,
    MacroError,
    Stream,
    Token,
    joined,
    text_of,
    tokens_of,
)

UNDECIDED = "rests on a condition that derive cannot decide"
_UNDECIDED = re.compile(FAULT)  # stands for that cause until the use is over
_MARK = re.compile(rf"{COMMAND}|[{{}}]", re.DOTALL)
_BRANCHING = re.compile(r"\\newif\s*\\\w+|\\[A-Za-z@]+|\\.")
_PRIMITIVE = re.compile(
    rf"{DEFINERS.pattern}|\\(if(?!f$)[A-Za-z@]*|else|fi|csname|expandafter|global|relax|(begin|end)group)"
)
_CONSTANTS = {r"\iftrue": True, r"\iffalse": False}
# Styles define these again for their looks, which would hide what they mean.
_FIXED = re.compile(
    r"\\(part|chapter|(sub)*section|(sub)?paragraph|(frame)?title|maketitle|item|par|label|cite\w*"
    rf"|(eq|c|C|auto)?ref|begin|end|else|fi|relax|\\|(begin|end)\{{document\}})|{BEGIN}"
    rf"|{BEGIN.replace('begin', 'end')}"
)


class Macros:
    """Those of one document, as far as it has been read."""

    def __init__(self, known: dict[str, Macro] | None = None) -> None:
        self.known = dict(_package("standard") if known is None else known)
        # There, braces hold the arguments of commands that derive does not know, and end nothing.
        self.is_preamble = True
        self._stream = Stream()
        self._groups: list[dict[str, Macro | None]] = []  # the meanings that each has hidden
        self._conditions: list[bool] = []  # for each that is open, whether it was decided
        self._is_global = False
        self._built: Token | None = None  # by the last \csname

    def require(self, package: str) -> None:
        if package == "physics":
            self.known |= _package(package)

    def forget_typesetting(self, before: dict[str, Macro]) -> None:
        """Undo what was defined since `before` and rests on LaTeX's internals, named with @."""
        users = defaultdict(list)
        for name, macro in self.known.items():
            if macro is not before.get(name):
                for word in {token.text for token in macro.body} | {_other_edge(name)}:
                    users[word].append(name)
        lost = [word for word in users if "@" in word[1:] and word not in self.known]
        while lost:
            for name in users.pop(lost.pop(), ()):
                self._set(name, before.get(name))
                lost.append(name)

    def learn(self, text: str) -> None:
        """The definitions in a text that is not TeX."""
        source, cursor = Excerpt.at(text, 0), 0
        while found := DEFINERS.search(text, cursor):
            cursor = self.use(source, found.start())[1]

    def expand(self, source: Excerpt) -> Excerpt:
        """A use that cannot be expanded leaves its cause, between two `FAULT`s."""
        return Excerpt.join(self.pieces(source))

    def pieces(self, source: Excerpt) -> Iterator[Excerpt]:
        """Each is expanded only when it is asked for, so that a file can be read between two."""
        done = cursor = 0
        while found := _MARK.search(source.text, cursor):
            cursor = found.end()
            if found[0] in self.known or _PRIMITIVE.fullmatch(found[0]):
                yield source[done : found.start()]
                piece, done = self.use(source, found.start())
                yield piece
                cursor = done
            elif found[0] in (r"\endinput", r"\end{document}"):
                yield source[done : found.start()]
                return
            else:
                self._group(found[0])
        yield source[done:]

    def use(self, source: Excerpt, start: int) -> tuple[Excerpt, int]:
        """What the definition or macro at `start` comes to, and where it ends."""
        stream, written = self._stream, list[Token]()
        stream.start(source, start)
        stream.push([first := stream.next()])
        resume, conditions = stream.cursor, len(self._conditions)
        try:
            while stream.pending:
                written += self._step(stream.next())
        except (MacroError, RecursionError) as error:
            del self._conditions[conditions:]
            cause = error if isinstance(error, MacroError) else "is nested too deeply"
            return Excerpt.at(f"{FAULT}{first.text} {cause}{FAULT}", first.offset), resume
        end = stream.cursor
        result = joined(written, source.text[start - 1 : start], source.text[end : end + 1])
        return result.sub(_UNDECIDED, lambda _: f"{FAULT}{first.text} {UNDECIDED}{FAULT}"), end

    def _step(self, token: Token) -> list[Token]:
        """Carry the token out, and return what it prints."""
        stream, word = self._stream, token.text
        if token.depth != FINAL and word in self.known:
            self._call(token, self.known[word])
        elif not _PRIMITIVE.fullmatch(word) or (word[:3] == r"\if" and not self._branches(word)):
            self._group(word)
            return [token]
        elif DEFINERS.fullmatch(word):
            self._define(word)
        elif word == r"\csname":
            name = text_of(self._expanded(stream.until(r"\endcsname"))).strip()
            self._built = token._replace(text=f"\\{name}")
            stream.push([self._built])
        elif word == r"\expandafter":
            held = stream.visible()
            stream.push([held, *self._step(stream.visible())])
        elif word == r"\global":
            self._is_global = True
        elif word.startswith(r"\if"):
            holds = self._holds(word)
            if holds is not False or self._skip_branch() == r"\else":
                self._conditions.append(holds is not None)
            if holds is None:  # both branches are read
                return [Token(FAULT, token.offset)]
        elif word == r"\fi" or (word == r"\else" and self._conditions[-1:] == [True]):
            del self._conditions[-1:]
            if word == r"\else":
                self._skip_branch()
        else:
            self._group(word)
        return []

    def _expanded(self, tokens: list[Token]) -> list[Token]:
        self._stream.push([*tokens, end := Token("")])
        written = []
        while (token := self._stream.next()) is not end:
            written += self._step(token)
        return written

    def _holds(self, word: str) -> bool | None:
        stream = self._stream
        if word == r"\ifdefined":
            return stream.visible().text in self.known
        if word == r"\ifcsname":
            return "\\" + text_of(self._expanded(stream.until(r"\endcsname"))).strip() in self.known
        if word == r"\ifx":
            one, other = stream.visible(), stream.visible()
            if "undefined" in other.text or (one is self._built and other.text == r"\relax"):
                return one.text not in self.known
            return self._meaning(one.text) == self._meaning(other.text)
        if word == r"\if":
            first, second = (text_of(self._expanded([stream.visible()])) for _ in range(2))
            return first == second if len(first) == len(second) == 1 else None
        if word == r"\ifnum" and (left := self._number()) is not None:
            sign, right = stream.visible().text, self._number()
            if right is not None:
                return {"<": left < right, "=": left == right, ">": left > right}.get(sign)
        return _CONSTANTS.get(word)

    def _branches(self, word: str) -> bool:
        """Whether the command awaits a \\fi, unlike those that take their branches in braces."""
        if word in self.known:
            return text_of(self.known[word].body) in _CONSTANTS
        is_plain = word in (*_CONSTANTS, r"\ifx", r"\ifcase")
        return is_plain or (word != r"\iff" and self._stream.peek() != "{")

    def _meaning(self, word: str) -> object:
        macro = self.known.get(word)
        return (text_of(macro.body), macro.parameters) if macro else word

    def _number(self) -> int | None:
        digits = text_of(self._expanded([self._stream.visible()]))
        while (token := self._stream.next()).text.isdecimal():
            digits += token.text
        self._stream.push([token])
        return int(digits) if re.fullmatch(r"\d{1,10}", digits) else None

    def _skip_branch(self) -> str:
        """Returns what ended it."""
        stream, depth, start = self._stream, 0, self._stream.cursor
        while True:
            if stream.pending:
                word = stream.next().text
            elif found := _BRANCHING.search(stream.source.text, stream.cursor):
                word, stream.cursor = found[0], found.end()
            else:
                stream.spend((len(stream.source.text) - start) // 10)  # it will be searched again
                raise MacroError(r"is never closed by \fi")
            if word in (r"\else", r"\fi") and not depth:
                return word
            depth += (word[:3] == r"\if" and self._branches(word)) - (word == r"\fi")

    def _group(self, word: str) -> None:
        if word == r"\begin{document}":
            self.is_preamble = False
        elif self.is_preamble:
            return
        elif word in ("{", r"\begingroup") or word.startswith(r"\begin{"):
            self._groups.append({})
        elif self._groups and (word in ("}", r"\endgroup") or word.startswith(r"\end{")):
            for name, macro in self._groups.pop().items():
                self._set(name, macro)

    def _set(self, name: str, macro: Macro | None) -> None:
        if macro is None or text_of(macro.body) in (r"\relax", r"\undefined", r"\@undefined"):
            self.known.pop(name, None)
        else:
            self.known[name] = macro

    def _call(self, name: Token, macro: Macro) -> None:
        stream, depth = self._stream, name.depth + 1
        if macro.fault:
            raise MacroError(macro.fault)
        if depth > MAX_DEPTH:
            raise MacroError(f"includes itself, or macros nested more than {MAX_DEPTH} deep")

        def placed(tokens: list[Token]) -> list[Token]:
            return [Token(t.text, name.offset, t.depth if t.depth < 0 else depth) for t in tokens]

        def argument(parameter: Parameter) -> list[Token]:
            opener, closer, default = parameter
            if not opener:
                return stream.until(closer) if closer else stream.argument()
            if not closer:
                return placed([Token(rf"\Boolean{stream.takes(opener)}")])
            is_given = stream.takes(opener)
            return stream.until(closer, opener) if is_given else placed(tokens_of(default))

        cursor = stream.cursor
        arguments = [*map(argument, macro.looks + macro.parameters)][len(macro.looks) :]
        if stream.cursor > cursor:
            depth = 1  # a loop that eats the text will end
        values = {str(number): value for number, value in enumerate(arguments, start=1)}
        result: list[Token] = []
        body = iter(placed(macro.body))
        for token in body:
            if token.text != "#":
                result.append(token)
                continue
            after = next(body, token)
            result += (value := values.get(after.text, [token, after][after.text == "#" :]))
            stream.spend(len(value))
        stream.spend(len(macro.body))
        stream.push(result)

    def _define(self, definer: str) -> None:
        stream, is_global = self._stream, self._is_global or definer in (r"\gdef", r"\xdef")
        self._is_global = False
        stream.takes("*")
        name = text_of(stream.argument()).strip()
        if definer == r"\let":
            stream.takes("=")
            meaning = stream.visible().text
            made = {name: self.known.get(meaning, Macro([Token(meaning, depth=FINAL)]))}
        else:
            made = definitions(definer, name, stream)
        if definer in (r"\edef", r"\xdef") and not made[name].parameters:
            made[name] = Macro(self._expanded(made[name].body))
        for name, macro in made.items():
            if _FIXED.fullmatch(name) or ("rovide" in definer and name in self.known):
                continue
            if self._groups and not is_global:
                self._groups[-1].setdefault(name, self.known.get(name))
            self._set(name, macro)


def _other_edge(name: str) -> str:
    return re.sub(r"^\\(begin|end)\{", lambda m: r"\end{" if m[1] == "begin" else r"\begin{", name)


@cache
def _package(name: str) -> dict[str, Macro]:
    macros, text = Macros({}), (Path(__file__).parent / f"packages/{name}.sty").read_text("utf-8")
    macros.expand(Excerpt.at(re.sub(r"%.*\s*", "", text), 0))
    return macros.known
