"""A formula's text as tokens, less all that only affects its looks."""

import re
from dataclasses import dataclass, replace

from derive.notes.syntax import UnreadError
from derive.notes.vocabulary import COMBINING, IGNORED, TOKENS, script_of, tex_for

MAX_NESTING = 60
_LEXEME = re.compile(
    r"\\[A-Za-z]+|\\.|\d+\.\d+|(?<![.\w})\]])\.\d+|\d+|\.\.\.|<=|>=|:=|=:|==|!!"
    r"|(?<![A-Za-z])(?:log|exp|sin|cos|tanh|tan|det|max|min|ln(?=[ (]))(?![A-Za-z])"
    r"|(?<![A-Za-z])(?:[Vv]ar|[Cc]ov|Corr|KL|Pr|[Tt]r|diag)(?=\s*(?:[(\[]|\\left|\\[bB]ig))|.",
    re.DOTALL | re.ASCII,
)
_ROW_SPACE = re.compile(r"\*?\[\s*-?[\d.]+\s*[a-z]{2}\s*\]")
_UPRIGHT = re.compile(r"\\(math(rm|sf|tt|it)|operatorname|text(rm|sf|tt|it|bf|sc|up|normal)?|mbox)")
_FONTS = {r"\rm": r"\mathrm", r"\sf": r"\mathrm", r"\bf": r"\mathbf", r"\cal": r"\mathcal"}
_PROSE = re.compile(
    r"(for|where|with|and|or|if|iff|as|when|otherwise|else|since|by|then|so|thus|s\.t\.|i\.e\.),?"
)
_DROPPED = re.compile(r"\\([hv]?phantom|[hv]space|color|intertext|shortintertext|footnote)")
_WRAPPERS = re.compile(
    r"\\(boxed|smash|math(op|rel|bin|clap|llap|rlap)|(und|ov)erbrace|ensuremath|textcolor)"
)
_DELIMITERS = ("open", "close", "bar", "comma", "relation", ".")
_TABLES = re.compile(r"[a-zA-Z]*(matrix|cases|array)\*?")


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    start: int
    end: int
    note: str = ""  # what stands above or below a relation


def tokens_of(text: str) -> list[Token]:
    """What cannot be made out is a token of the kind `error`."""
    return _with_delimiters(_Lexer(text).between(0, len(text), 0))


class _Lexer:
    def __init__(self, text: str) -> None:
        self.text = text

    def between(self, start: int, end: int, depth: int) -> list[Token]:
        if depth > MAX_NESTING:
            return [Token("error", f"it is nested more than {MAX_NESTING} deep", start, end)]
        tokens: list[Token] = []
        while found := _LEXEME.match(self.text, start, end):
            try:
                start = self._add(tokens, found, end, depth)
            except UnreadError as error:
                tokens.append(Token("error", error.cause, error.start, found.end()))
                start = found.end()
        return tokens

    def _argument(self, start: int, end: int) -> tuple[int, int, int]:
        """Where an argument's content starts and ends, and where what follows it starts."""
        while start < end and (self.text[start].isspace() or self.text[start] == "*"):
            start += 1
        level, place = 0, start
        while found := _LEXEME.match(self.text, place, end):
            place = found.end()
            level += {"{": 1, "}": -1}.get(found[0], 0)
            if level == 0:
                return (start + 1, place - 1, place) if found[0] == "}" else (start, place, place)
        raise UnreadError("an argument is missing, or its brace is never closed", start)

    def _add(self, tokens: list[Token], found: re.Match[str], end: int, depth: int) -> int:
        word, (start, after) = found[0], found.span()
        if word in IGNORED or word.lstrip("\\").isspace():
            return after
        if not word.isascii():
            return self._add_unicode(tokens, start, end, depth)
        if word in TOKENS or (word.isalpha() and len(word) > 1):
            kind, text = TOKENS.get(word) or (_words(r"\mathrm", word) or [("word", word)])[0]
            tokens.append(Token(kind, text, start, after))
            spacing = _ROW_SPACE.match(self.text, after, end) if kind == "row" else None
            return spacing.end() if spacing else after
        if word[-1].isdigit() or word.isalpha():
            tokens.append(Token("letter" if word.isalpha() else "number", word, start, after))
            return after
        if word in (r"\left", r"\right", r"\middle", r"\not"):
            tokens.append(Token(word[1:], "", start, after))
            return after
        if word in _FONTS:
            close = self.text.find("}", after, end)
            close = end if close < 0 else close
            tokens += self._command(_FONTS[word], start, (after, close, close), end, depth)[0]
            return close
        made, after = self._command(word, start, None, end, depth)
        tokens += made
        return after

    def _command(
        self, word: str, start: int, given: tuple[int, int, int] | None, end: int, depth: int
    ) -> tuple[list[Token], int]:
        """The tokens for a command with arguments, and where what follows it starts."""
        name = word[1:]
        takes_arguments = any(kind.fullmatch(word) for kind in (_UPRIGHT, _DROPPED, _WRAPPERS))
        others = ("label", "tag", "eqref", "ref", "begin", "end", "substack")
        if not (given or takes_arguments or name in (*others, "overset", "underset", "stackrel")):
            raise UnreadError(f"derive does not know {word}", start)
        first, last, after = given or self._argument(start + len(word), end)
        content = self.text[first:last].strip()

        def token(kind: str, text: str = "") -> Token:
            return Token(kind, text, start, after)

        def braced(first: int, last: int) -> list[Token]:
            inner = self.between(first, last, depth + 1)
            return inner if len(inner) == 1 else [token("{"), *inner, token("}")]

        if _DROPPED.fullmatch(word):
            return [], after
        if name in ("label", "tag"):
            return [token("label", content)], after
        if name in ("eqref", "ref"):
            return [token("text", self.text[start:after])], after
        if name in ("begin", "end"):
            if name == "begin" and content.rstrip("*") in ("array", "alignat", "alignedat"):
                after = self._argument(after, end)[2]
            return [token(name, content)] if _TABLES.fullmatch(content) else [], after
        if name == "substack":
            inner = self.between(first, last, depth + 1)
            return [token("begin", "stack"), *inner, token("end", "stack")], after
        if word in TOKENS:
            return [token(*TOKENS[word]), *braced(first, last)], after
        if _UPRIGHT.fullmatch(word):
            words = _words(word, content)
            return braced(first, last) if words is None else [token(*w) for w in words], after
        if name in ("overset", "underset", "stackrel", "textcolor"):
            script, (first, last, after) = (first, last), self._argument(after, end)
            base = braced(first, last)
            if base[0].kind in ("relation", "sign"):
                return [replace(base[0], start=start, note=content)], after
            if name != "textcolor":
                return [*base, token("_" if name == "underset" else "^"), *braced(*script)], after
        if name.endswith("brace") and (rest := self.text[after:end].lstrip())[:1] in ("_", "^"):
            first_word, _, after = self._argument(end - len(rest) + 1, end)
            if _UPRIGHT.fullmatch(self.text, first_word, after):  # as in _\text{…}, unbraced
                after = self._argument(after, end)[2]
        inner = self.between(first, last, depth + 1)
        return inner, after

    def _add_unicode(self, tokens: list[Token], start: int, end: int, depth: int) -> int:
        sign, after = self.text[start], start + 1
        if sign in COMBINING and tokens:
            tokens.insert(-1, Token("accent", COMBINING[sign], tokens[-1].start, after))
            return after
        if script := script_of(sign):
            while after < end and script_of(self.text[after]) == script:
                after += 1
            tex: str | None = (
                f"{script}{{{' '.join(tex_for(c) or '' for c in self.text[start:after])}}}"
            )
        else:
            tex = tex_for(sign)
        if tex is None and sign.isalpha():
            tokens.append(Token("text", sign, start, after))
        elif tex is None:
            raise UnreadError(f"derive does not know the character {sign}", start)
        else:
            tex = re.sub(r"(?<=\d) (?=\d)", "", tex)
            inner = _Lexer(tex).between(0, len(tex), depth + 1)
            tokens += [replace(token, start=start, end=after) for token in inner]
        return after


def _words(command: str, content: str) -> list[tuple[str, str]] | None:
    """Upright text as a name or as prose; None if it is maths in another font."""
    text = re.sub(r"\\[,;:! ]|~", " ", content).replace(r"\_", "_").strip()
    if command == r"\operatorname":
        text = text.replace(" ", "")
    is_prose = command.startswith((r"\text", r"\mbox"))
    if not text:
        return []
    if is_prose and text in ",;.":
        return [TOKENS.get(text, ("text", text))]
    if _PROSE.fullmatch(text) or not text.isascii():
        return [("text", text)] if is_prose or text.isascii() else None
    if re.fullmatch(r"[A-Za-z][A-Za-z\d.\-]*", text) or r"\_" in content:
        known = TOKENS.get(f"\\{text}", ("", ""))
        return [known if known[0] == "function" else ("word", text)]
    return [("text", text)] if is_prose or re.fullmatch(r"[A-Za-z]{2,}( +[a-z]+)+", text) else None


def _with_delimiters(tokens: list[Token]) -> list[Token]:
    """Settle what \\left, \\right, \\middle and \\not make of the tokens after them."""
    done: list[Token] = []
    opened: list[int] = []
    marker = ""
    for token in tokens:
        if token.kind in ("left", "right", "middle", "not"):
            marker = token.kind
            continue
        if marker and token.kind not in (("relation",) if marker == "not" else _DELIMITERS):
            token = replace(token, kind="error", text=f"\\{marker} cannot stand before this")
        elif marker == "not":
            token = replace(token, text={"=": "!=", "in": "notin"}.get(token.text, "not"))
        elif marker == "middle" and token.kind == "bar":
            token = replace(token, kind="comma")
        elif marker == "left":
            opened.append(len(done))
            token = replace(token, kind="blank" if token.kind == "." else "open")
        elif marker == "right":
            token = _closing(done, opened.pop() if opened else None, token)
        elif done and token.kind == done[-1].kind == "bar" and done[-1].end == token.start:
            token = replace(token, note="doubled")
        done.append(token)
        marker = ""
    return [token for token in done if token.kind != "blank"]


def _closing(done: list[Token], opening: int | None, token: Token) -> Token:
    left = None if opening is None else done[opening]
    if token.kind != ".":
        is_alone = token.kind == "bar" and (left is None or left.kind == "blank")
        return replace(token, kind="bar" if is_alone else "close")
    if opening is not None and left is not None:
        if left.text == "{" and opening + 1 < len(done) and done[opening + 1].kind == "begin":
            done[opening] = replace(left, kind="blank")
            done[opening + 1] = replace(done[opening + 1], text="cases")
        elif left.text in ("|", "‖"):
            done[opening] = replace(left, kind="bar")
    return replace(token, kind="blank")
