"""A formula's text as the tokens that it prints. Only the braces round an argument are kept."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import groupby

from derive.documents.syntax import vocabulary
from derive.documents.syntax.nodes import UnreadError
from derive.documents.syntax.vocabulary import TOKENS

MAX_NESTING = 60
_DEEPEST_GLOSS = 8  # each is read again, so deeper ones would cost time
OPENERS, CLOSERS = ("open", "{", "begin"), ("close", "}", "end")
_LEXEME = re.compile(
    r"\\cdot\s*\\cdot\s*\\cdot\b|\\[A-Za-z]+|\\.|(?<=\d)\{,\}(?=\d)|\.\.\.+|<=>|[<>:=]=|=[:>]|!!"
    r"|[1-9]\d{0,2}(?:,[1-9]\d\d){0,5},0\d\d(?:,\d{3})*(?:\.\d+)?(?!\d)|<<|>>|->"
    r"|\d+(?:\.\d+)*(?:[eE][-+]?\d+)?|(?<![.\w})\]])\.\d+|(?<![A-Za-z])s\.t\b\.?"
    r"|(?<![A-Za-z])(?:log|exp|sin|cos|tanh|tan|det|(?:arg)?(?:max|min)|ln(?=[ (]))(?![A-Za-z])"
    r"|(?<![A-Za-z])log(?=[A-Z](?![A-Za-z]))"
    r"|(?<![A-Za-z])(?:[Vv]ar|[Cc]ov|Corr|KL|Pr|[Tt]r|diag)(?=\s*(?:[(\[]|\\left|\\[bB]ig))"
    # Nobody multiplies s, t and d by a bracket, but a, b and c or three matrices may well be.
    r"|(?<![A-Za-z])(?!abc|xyz|npq|d[a-z]d)(?:[A-Za-z][a-z]{2,}|[A-Z]{4,}|[JMRS][SAM][DES])"
    r"(?=\(|\\left\s*\()|(?<![A-Za-z])(?=[a-z]*[aeiou])[a-z]{4,}(?=_)|.",
    re.DOTALL | re.ASCII,
)
_NUMBER = re.compile(
    r"(\d*|[1-9]\d{0,2}( \d{3})+|[1-9]\d{0,2}(,\d{3})+)(\.(\d+|(\d{3} )+\d{1,3}))?"
)
_OPTION = re.compile(r"\s*\[([^][]*)\]")
_LABEL = re.compile(r"\s*(?:\\(?:no)?limits\s*)?[_^]")
# Macros that nearly every author defines alike, often in a file that derive is not given.
_UNDEFINED = {"E": r"\mathbb{E}", **{w: rf"\mathrm{{{w}}}" for w in ("Var", "Cov", "KL")}}
_APPLIED = re.compile(r"\s*([_(\[]|\\left|\\[bB]ig)")
_CELL_END = re.compile(r"&|\\\\|\\end\b")
_DELIMITERS = ("open", "close", "bar", "comma", "relation", ".")


@dataclass(frozen=True)
class Token:
    kind: str
    text: str
    start: int
    end: int
    note: str = ""  # what stands above or below a relation; words with the spaces round them
    styles: tuple[str, ...] = ()  # of a letter, outermost first
    rest: tuple["Token", ...] = ()  # of a bracket, once a row has folded it into its opening


Gloss = tuple[list[Token], list[Token]]  # what a brace spans, and its label
Lexed = tuple[list[Token], int]  # and where what follows them starts


def tokens_of(text: str) -> tuple[list[Token], list[Gloss]]:
    """What cannot be made out is a token of the kind `error`."""
    lexer = _Lexer(text)
    return _settled(lexer.between(0, len(text), 0)), lexer.glosses


def _settled(tokens: list[Token]) -> list[Token]:
    return _with_numbers(_with_bars(_with_delimiters(tokens)))


class _Lexer:
    def __init__(self, text: str) -> None:
        self.text, self.ends, opened = text, dict[int, int](), []
        self.glosses: list[Gloss] = []
        for brace in re.finditer(r"\\.|[{}]", text, re.DOTALL):
            if brace[0] == "{":
                opened.append(brace.start())
            elif brace[0] == "}" and opened:
                self.ends[opened.pop()] = brace.end()

    def between(self, start: int, end: int, depth: int) -> list[Token]:
        tokens: list[Token] = []
        while start < end:
            if self.text[start] in vocabulary.COMBINING and tokens:
                accent = vocabulary.COMBINING[self.text[start]]
                tokens.insert(-1, Token("accent", accent, tokens[-1].start, start := start + 1))
            else:
                made, start = self._unit(start, end, depth)
                tokens += made
        return tokens

    def _unit(self, start: int, end: int, depth: int) -> Lexed:
        """A sign, a group, or a command with its arguments."""
        if depth > MAX_NESTING:
            return [Token("error", f"it is nested more than {MAX_NESTING} deep", start, end)], end
        if space := vocabulary.SPACE.match(self.text, start, end):
            is_wide = vocabulary.is_wide(space[0])
            return [Token("gap", "slight", *space.span())] if is_wide else [], space.end()
        found = _LEXEME.match(self.text, start, end)
        word, after = (found[0], found.end()) if found else ("", end)
        if options := vocabulary.OPTIONS.match(self.text, start, end):
            after = options.end()
        try:
            if not word.isascii():
                return self._unicode(start, end, depth + 1)
            is_command = word[1:].isalpha() and word[0] == "\\" and word not in TOKENS
            if is_command or word == "{" or (word == r"\_" and after in self.ends):
                return self._command(word, start, after, end, depth + 1)
            token = Token(*vocabulary.meaning_of(word), start, after)
            if token.kind in ("_", "^", "accent", "style", "root", "fraction", "binomial"):
                return self._applied(token, end, depth + 1)
            return [token], after
        except UnreadError as error:
            after = max(after, error.start)  # the arguments before it are not read twice
            return [Token("error", error.cause, start, after)], after

    def _span(self, start: int, end: int) -> tuple[int, int, int]:
        """Where an argument's content starts and ends, and where what follows it starts."""
        while start < end and self.text[start].isspace():
            start += 1
        if self.ends.get(start, end + 1) <= end:
            return start + 1, self.ends[start] - 1, self.ends[start]
        found = _LEXEME.match(self.text, start, end)
        if not found or found[0] in ("{", "}", "&", r"\\"):
            raise UnreadError("an argument is missing, or its brace is never closed", start)
        after = start + 1 if found[0][0].isdigit() else found.end()  # \frac12 is a half
        return start, after, after

    def _argument(self, start: int, end: int, depth: int) -> Lexed:
        first, last, after = self._span(start, end)
        if last < after or self.text[first].isdigit():
            return self.between(first, last, depth), after
        tokens, after = self._unit(first, end, depth)
        if not tokens:
            raise UnreadError("an argument is missing", start)
        return tokens, after

    def _applied(self, token: Token, end: int, depth: int) -> Lexed:
        """A script or a command that the parser builds a node of, with each argument in braces."""
        made, after = [token], token.end
        if token.kind == "root" and (index := _OPTION.match(self.text, after, end)):
            made += self.between(index.start(), after := index.end(), depth)
        for _ in range(2 if token.kind in ("fraction", "binomial") else 1):
            inner, after = self._argument(start := after, end, depth)
            is_bare = self.text[after - 1] != "}"
            if token.kind == "style":
                return _spanning(_styled(token.text, inner), token.start, after), after
            if is_bare and inner and inner[0].kind == "open":  # as in plain text: e^(x + y)
                return made + inner, after
            if token.kind == "^":
                if [t.text for t in inner] == ["circ"]:
                    return [Token("error", "degrees are not read", token.start, after)], after
                while inner and inner[0].text == "'":
                    made.insert(0, replace(inner.pop(0), start=token.start, end=after))
            is_cut = is_bare and re.fullmatch(r"[-\d]\d", self.text[after - 1 : after + 1])
            if is_cut and token.kind in "_^":
                raise UnreadError("a script without braces takes only one character", start)
            made += _braced(inner, start, after)
        return made, after

    def _command(self, word: str, start: int, after: int, end: int, depth: int) -> Lexed:
        name = word[1:]
        if word in vocabulary.FONTS:
            stop = _CELL_END.search(self.text, after, end)
            last = stop.start() if stop else end
            return self._font(vocabulary.FONTS[word], start, (after, last, last), depth), last
        if (tex := _UNDEFINED.get(name)) and _APPLIED.match(self.text, after, end):
            inner = _Lexer(tex).between(0, len(tex), depth)
            return [replace(token, start=start, end=after) for token in inner], after
        if word != "{" and name not in vocabulary.ARGUMENTS:
            while (option := _OPTION.match(self.text, after, end)) or after in self.ends:
                after = option.end() if option else min(self.ends[after], end)
            return [Token("error", f"derive does not know {word}", start, after)], after
        role, unprinted = vocabulary.ARGUMENTS.get(name, ("shown", 0))
        first = last = after = start if word == "{" else after
        for _ in range(unprinted):
            first, last, after = self._span(after, end)
        content = self.text[first:last].strip()
        if role == "font":
            return self._font(word, start, (first, last, after), depth), after
        if role in ("shown", "braced", "stacked", "stack"):
            inner, after = self._shown(after, end, depth)
            while role == "braced" and (label := _LABEL.match(self.text, after, end)):
                words_under, after = self._argument(label.end(), end, depth)
                if inner and depth < _DEEPEST_GLOSS:
                    self.glosses.append((_settled(list(inner)), _settled(words_under)))
            if role == "stack":
                inner = _braced(inner, start, after, "stack")
            elif role == "stacked":
                is_label = "brace" in self.text[last : last + 16]
                script = [] if is_label else self.between(first, last, depth)
                return _stacked(name, inner, script, Token("", content, start, after)), after
            elif not inner and word == "{" and _LABEL.match(self.text, after, end):
                is_prescript = self.text[start - 1 : start] in ("", *" \n,;!~")  # as in {}_nC_k
                inner = _braced([], start, after) if is_prescript else []
            return _spanning(inner, start, after), after
        if role == "begin" and (position := vocabulary.POSITION.match(self.text, after, end)):
            has_option = content.endswith(("ed", "edat", "array", "matrix*"))
            after = position.end() if has_option else after
        if role == "begin" and vocabulary.HAS_COLUMNS.fullmatch(content):
            after = self.ends.get(self._span(after, end)[0] - 1, after)
        if role in ("label", "begin", "end"):
            return [Token(role, content, start, after)], after
        if role == "text":
            return [Token(role, self.text[start:after], start, after)], after
        return [Token(*TOKENS[role], start, after, content)] if role else [], after

    def _shown(self, start: int, end: int, depth: int) -> Lexed:
        """Braces print nothing, but they do bound an \\over."""
        inner, after = self._argument(start, end, depth)
        level = 0
        for token in inner:
            level += (token.kind == "{") - (token.kind == "}")
            if token.kind == "infix" and not level:
                return _braced(inner, start, after), after
        return inner, after

    def _font(self, font: str, start: int, span: tuple[int, int, int], depth: int) -> list[Token]:
        """Upright text is a name, prose, or maths in another font."""
        first, last, after = span
        content = self.text[first:last]
        if font == r"\textbf" and len(content.strip()) == 1:
            font = r"\mathbf"
        if font in TOKENS:
            inner = _styled(TOKENS[font][1], self.between(first, last, depth))
            return _spanning(inner, start, after)
        made = []
        for number, part in enumerate(content.split("$")):
            meaning = None if number % 2 else vocabulary.upright(font, part, "$" in content)
            if meaning is None:
                made += self.between(first, first + len(part), depth)
            elif meaning[0]:
                made.append(Token(*meaning, first, first + len(part), part))
            first += len(part) + 1
        return made if "$" in content else _spanning(made, start, after)

    def _unicode(self, start: int, end: int, depth: int) -> Lexed:
        sign, after = self.text[start], start + 1
        if sign == "√":
            return [Token("root", "sqrt", start, after)], after
        tex = vocabulary.tex_for(sign)
        if script := vocabulary.script_of(sign):
            while after < end and vocabulary.script_of(self.text[after]) == script:
                after += 1
            tex = " ".join(vocabulary.tex_for(c) or "" for c in self.text[start:after])
            tex = script + "{" + re.sub(r"(?<=\d) (?=\d)", "", tex) + "}"
        if tex is not None:
            inner = _Lexer(tex).between(0, len(tex), depth)
            return [replace(token, start=start, end=after) for token in inner], after
        if unicodedata.category(sign) in ("Lo", "Ll", "Lu", "Lm") or sign in "\u3099\u309a":
            return [Token("text", sign, start, after, f" {sign} ")], after
        raise UnreadError(f"derive does not know the character {sign}", start)


def _braced(inner: list[Token], start: int, end: int, table: str = "") -> list[Token]:
    opening, closing = ("begin", "end") if table else ("{", "}")
    return [Token(opening, table, start, start), *inner, Token(closing, table, end, end)]


def _spanning(tokens: list[Token], start: int, end: int) -> list[Token]:
    """With what encloses them, so that an operand's place is whole TeX."""
    if tokens and not any(token.kind in ("relation", "row") for token in tokens):
        tokens[0] = replace(tokens[0], start=start)
        tokens[-1] = replace(tokens[-1], end=end)
    return tokens


def _stacked(name: str, base: list[Token], script: list[Token], whole: Token) -> list[Token]:
    """What is set over or under something is a note on a sign, a script, or a label."""
    if len(base) == 1 and base[0].kind in ("relation", "sign", "text", "operator"):
        return [replace(base[0], start=whole.start, note=f"{whole.text} {base[0].note}".strip())]
    is_operator = base and base[-1].kind in ("function", "big", "word")
    if not script or (script[0].kind in ("text", "relation") and script[0].text in whole.text):
        return _spanning(base, whole.start, whole.end)
    if not is_operator and len(base) != 1:
        return [replace(whole, kind="error", text=f"\\{name} on several symbols is not read")]
    sign = replace(whole, kind="_" if name == "underset" else "^", text="")
    scripted = [*base, sign, *_braced(script, whole.start, whole.end)]
    return _spanning(scripted, whole.start, whole.end)


def _styled(style: str, tokens: list[Token]) -> list[Token]:
    """Bold applies to each letter outside a script; several calligraphic ones are a name."""
    if style != "mathbf" and len(tokens) > 1 and all(t.kind == "letter" for t in tokens):
        tokens = [replace(tokens[0], kind="word", text="".join(t.text for t in tokens))]
    level = 0
    for place, token in enumerate(tokens):
        if level or (place and tokens[place - 1].kind in "_^"):
            level += (token.kind == "{") - (token.kind == "}")
        elif token.kind in ("letter", "word", "number"):
            tokens[place] = replace(token, styles=tuple(sorted({*token.styles, style})[::-1]))
    return tokens


def _with_delimiters(tokens: list[Token]) -> list[Token]:
    """Settle what \\left, \\right, \\middle and \\not make of the tokens after them."""
    done: list[Token] = []
    opened: list[int] = []
    marker = ""
    for token in tokens:
        if token.kind == "marker":
            marker = token.text
            continue
        last = done[-1] if done else Token("", "", 0, 0)
        if marker and token.kind not in (("relation",) if marker == "not" else _DELIMITERS):
            token = replace(token, kind="error", text=f"\\{marker} cannot stand before this")
        elif marker == "not":
            token = replace(token, text={"=": "!=", "in": "notin"}.get(token.text, "not"))
        elif marker == "middle" and token.text in ("|", "‖"):
            token = replace(token, kind="comma")
        elif marker == "left":
            opened.append(len(done))
            token = replace(token, kind="blank" if token.kind == "." else "open")
        elif marker == "right":
            token = _closing(done, opened.pop() if opened else None, token)
        elif token.kind == last.kind == "bar" and last.end == token.start:
            token = replace(token, note="doubled")
        elif joined := vocabulary.PAIRS.get(((last.kind, last.text), (token.kind, token.text))):
            token = replace(done.pop(), kind=joined[0], text=joined[1], end=token.end)
        done.append(token)
        marker = ""
    return [token for token in done if token.kind != "blank"]


def _closing(done: list[Token], opening: int | None, token: Token) -> Token:
    left = None if opening is None else done[opening]
    if token.text == "}" and left and left.kind == "blank" and done[-1].kind == "end":
        return replace(token, kind="blank")  # it only gathers the rows of a system
    if token.kind != ".":
        is_alone = token.text in ("|", "‖") and (left is None or left.kind == "blank")
        return replace(token, kind="bar" if is_alone else "close")
    if opening is not None and left is not None:
        if left.text == "{" and opening + 1 < len(done) and done[opening + 1].kind == "begin":
            done[opening] = replace(left, kind="blank")
            done[opening + 1] = replace(done[opening + 1], text="cases")
        elif left.text in ("|", "‖"):
            done[opening] = replace(left, kind="bar")
    return replace(token, kind="blank")


def _with_bars(tokens: list[Token]) -> list[Token]:
    """An \\lvert or an \\rvert that has no partner in its bracket is a plain bar."""
    opened: list[int] = []
    for place, token in enumerate(tokens):
        is_bar = token.kind in ("open", "close") and token.text in ("|", "‖")
        if is_bar:
            tokens[place] = replace(token, kind="bar")
        if token.kind in OPENERS:
            opened.append(place)
        elif is_bar and opened and tokens[opened[-1]].text == token.text:
            tokens[place], left = token, opened.pop()
            tokens[left] = replace(tokens[left], kind="open")
        elif token.kind in CLOSERS and not is_bar:
            while opened and tokens[opened.pop()].kind == "bar":
                pass
    return tokens


def _with_numbers(tokens: list[Token]) -> list[Token]:
    """Digits side by side are one number in groups of three, or else unread."""
    done: list[Token] = []
    for is_number, group in groupby(tokens, lambda token: token.kind == "number"):
        run = list(group)
        if is_number:
            text = " ".join(token.text for token in run).replace(" {,} ", ",")
            number = replace(run[0], text=re.sub("[ ,]", "", text), end=run[-1].end)
            # 3,142 is as likely to be π as a count.
            if not _NUMBER.fullmatch(text) or re.fullmatch(r"\d,\d\d[1-9]", text):
                number = replace(number, kind="error", text=vocabulary.doubt_about(text))
            run = [number]
        done += run
    return done
