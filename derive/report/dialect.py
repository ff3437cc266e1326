"""An author's TeX, in the part of the language that the converter to MathML sets well."""

import re

from derive.documents.syntax.vocabulary import (
    ARGUMENTS,
    HAS_COLUMNS,
    OPTIONS,
    SPACE,
    TABLES,
    TOKENS,
    is_wide,
)

_TOKEN = re.compile(r"\\mid\s*\\mid\b|:=|=:|\\[A-Za-z]+|\\.|[A-Za-z]+|.", re.DOTALL)
_KEPT_SPACE = re.compile(
    r"\\([,;:! ]|([bB]igg?[lrm]?|limits|(black)?square|Box|checkmark)(?![A-Za-z]))"
)
_FENCES = re.compile(r"\\(left|right|middle)(?![A-Za-z])\s*(\.?)")
_SPELLINGS = {
    **dict.fromkeys((r"\bm", r"\pmb"), r"\boldsymbol"),
    **dict.fromkeys((r"\Bbb", r"\mathds", r"\mathbbm"), r"\mathbb"),
    **dict.fromkeys((r"\nicefrac", r"\sfrac"), r"\tfrac"),
    **{r"\bold": r"\mathbf", r"\mleft": r"\left", r"\mright": r"\right"},
    **{r"\coloneqq": "≔", r"\eqqcolon": "≕", r"\intercal": r"\top", r"\lt": "<", r"\gt": ">"},
    **{"&": r"\quad", "%": r"\%", "$": "", ":=": "≔", "=:": "≕"},
}
# The converter would expand these, and a definition can grow without end.
_DEFINERS = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator|let)")
_ALPHABETS = (r"\mathcal", r"\mathscr", r"\mathfrak")
_LETTER = re.compile(r"\s*(?:([A-Za-z])|\{\s*([A-Za-z])\s*\})")
_MATRICES = re.compile(r"[pbBvV]?matrix|smallmatrix|cases|array")


def plain_tex(source: str) -> str:
    tex = _Rewriter(OPTIONS.sub(_without_options, source)).group()
    sides = [found[1] for found in _FENCES.finditer(tex) if found[1] != "middle"]
    depths = [0]
    for side in sides:
        depths.append(depths[-1] + (1 if side == "left" else -1))
    if depths[-1] or min(depths) < 0 or not sides:  # a bracket that spans rows
        tex = _FENCES.sub(lambda found: "" if found[2] else r"\Big", tex)
    return tex


def _without_options(found: re.Match[str]) -> str:
    return re.split(r"[\[*]", found[0])[0]


class _Rewriter:
    def __init__(self, source: str) -> None:
        self._source, self._at, self._tables = source, 0, 0

    def group(self, is_inner: bool = False) -> str:
        """Up to the brace that closes it."""
        made: list[str] = []
        while found := _TOKEN.match(self._source, self._at):
            self._at = found.end()
            if found[0] == "}":
                if is_inner:
                    break
            elif found[0] != r"\limits" or re.fullmatch(r"\\[a-z]+ ", "".join(made[-1:])):
                made += filter(None, [self._token(found)])
        return "".join(made)

    def _token(self, found: re.Match[str]) -> str:
        token = found[0]
        if token == "{":
            return f"{{{self.group(is_inner=True)}}}"
        if token.isascii() and token.isalpha():
            is_name = len(token) > 2 and TOKENS.get(f"\\{token}", ("",))[0] == "function"
            return rf"\operatorname{{{token}}}" if is_name else " ".join(token) + " "
        if token.count(r"\mid") == 2:
            return r"\parallel "
        if token in ("&", "\\\\") and self._tables:
            return token
        if token[0] == "\\" and token[1:] in ARGUMENTS:
            return self._command(token[1:])
        if not _KEPT_SPACE.fullmatch(token) and (space := SPACE.match(found.string, found.start())):
            kept = _KEPT_SPACE.search(space[0])
            self._at = found.start() + (kept.start() if kept else len(space[0]))
            skipped = found.string[found.start() : self._at]
            return r"\quad " if is_wide(skipped) else r"\ " if "~" in skipped else ""
        if _DEFINERS.fullmatch(token):
            return rf"\text{{{token[1:]}}}"
        if token in (r"\argmax", r"\argmin", r"\tr", r"\Tr"):
            return rf"\operatorname{{{token[1:]}}}"
        token = r"\quad" if token == "\\\\" else _SPELLINGS.get(token, token)
        if letter := token in _ALPHABETS and _LETTER.match(self._source, self._at):
            self._at = letter.end()  # in this form it stays a script letter when it is made bold
            return f"{token}{{{letter[1] or letter[2]}}}"
        return token + " " * (token[1:].isalpha())

    def _command(self, name: str) -> str:
        role, count = ARGUMENTS[name]
        if role in ("braced", "stacked", "stack") or name == "boxed" or name.startswith("x"):
            if role == "stack":
                return rf"\substack{{{self._table_body(self._argument())}}}"
            return f"\\{name.replace('bracket', 'brace').replace('xcancel', 'cancel')} "
        if name.endswith("cancel"):
            return r"\cancel "
        last = [self._argument() for _ in range(count)][-1:]
        content = "".join(last)
        if role == "begin":
            return self._begin(content)
        if role == "end":
            self._tables = max(0, self._tables - 1)
            return rf"\end{{{_table(content)}}}"
        if role == "text":
            return _text(f"({content})")
        if role == "font" and name.startswith("math"):
            inner = _Rewriter(content).group()
            is_word = name == "mathrm" and re.fullmatch(r"\s*[A-Za-z]+\s*", content)
            return _text(content.strip()) if is_word else f"\\{name}{{{inner}}}"
        if name == "operatorname":
            words = re.sub(r"\\[A-Za-z]+|\\.|[{}\s]", "", content)
            is_name = words.isascii() and words.isalpha()
            return rf"\operatorname{{{words}}}" if is_name else _text(content)
        if name == "textbf" and len(content) == 1:
            return rf"\mathbf{{{content}}}"
        return _text(content) if role == "font" or name.endswith("intertext") else ""

    def _begin(self, name: str) -> str:
        self._tables += 1
        if position := re.compile(r"\s*\[[tbclr]\]").match(self._source, self._at):
            self._at = position.end()
        columns = self._argument() if HAS_COLUMNS.fullmatch(name) else ""
        if _table(name) != "array":
            return rf"\begin{{{_table(name)}}}"
        return rf"\begin{{array}}{{{re.sub('[^lcr]', '', columns) or 'rl'}}}"

    def _table_body(self, source: str) -> str:
        inner = _Rewriter(source)
        inner._tables = 1
        return inner.group()

    def _argument(self) -> str:
        """As it was written."""
        depth, start = 0, self._at
        for found in re.compile(r"\\[A-Za-z]+|\\.|\S", re.DOTALL).finditer(self._source, start):
            depth += (found[0] == "{") - (found[0] == "}")
            if depth <= 0:
                self._at = found.end()
                written = self._source[start : self._at].strip()
                return written[1:-1] if written[0] == "{" else written
        self._at = len(self._source)
        return self._source[start:].strip()[1:]


def _table(name: str) -> str:
    found = _MATRICES.search(name) if TABLES.fullmatch(name) else None
    return found[0] if found else "array"


def _text(content: str) -> str:
    """Words, which may hold formulas between dollar signs."""
    made = []
    for number, part in enumerate(re.split(r"(?<!\\)\$|\\[()]", content)):
        if number % 2:
            made.append(_Rewriter(part).group())
        elif part:
            part = re.sub(r"\\(?:eq|c|C|auto)?ref\{([^{}]*)\}", r"(\1)", part)
            part = re.sub(r"\\[,;:! \\]|~|\\q?quad|\s+", " ", part)
            words = re.sub(r"\\(?:text[a-z]{2}|emph|[a-z]{2})\b ?|\\(?=\W|_)|[{}]", "", part)
            made.append(rf"\text{{{words}}}" if words else "")
    return f"{{{''.join(made)}}}"
