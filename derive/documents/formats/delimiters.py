"""What opens and closes a formula, and how to tell a formula from prose."""

import re

from derive.documents.formats.excerpts import DIRECTIVE

ENVIRONMENT = (
    r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math|split"
    r"|aligned|alignedat|gathered|dmath)(?:\\?\*)?"
)
BEGIN = rf"\\begin ?\{{{ENVIRONMENT}\}}"
_CLOSERS = {"$$": "$$", "$": "$", r"\[": r"\]", r"\(": r"\)", r"\\(": r"\\)", r"\\[": r"\\]"}
_WORDLESS = re.compile(
    r"\\(?:[a-z]*text[a-z]*|math[a-z]+|mbox|operatorname|label|tag|begin|end|eqref)\*?"
    r"\s*\{[^{}]*\}|\\[A-Za-z]+|[_^]\{[^{}]*\}|(?<!\\)%.*"
)
_LETTERS = "a-zß-öø-ÿа-я"
_SENTENCE = re.compile(rf"[{_LETTERS}]{{2}} [{_LETTERS}]{{3}}|[぀-ヿ一-鿿가-힣]")
_WORD = re.compile(rf"[{_LETTERS}]{{3}}|[぀-ヿ一-鿿가-힣]")
_FUNCTIONS = re.compile(r"\b(?:log|exp|sinh?|cosh?|tanh?|det|max|min|sqrt|Var|Cov)\b")
_STEP = re.compile(
    rf"{BEGIN}|math::|:math:|math/tex|(?:\$\$|\\[(\[])[^$=]{{0,200}}=|\$[^\s$][^$=\n]{{0,200}}=[^$\n]{{1,200}}\$"
)
_TEXT = re.compile(r"\\(text|mbox)")
_MOST_WITHIN_TEXT = 20
_PIECES = re.compile(
    rf"{DIRECTIVE}[^{DIRECTIVE}]*{DIRECTIVE}|\\(?:begin|end) ?\{{[A-Za-z*\\]+\}}|\\.|[${{}}]"
    r"|\n[ \t]*\n",
    re.DOTALL,
)


def closer_of(opener: str) -> str:
    return _CLOSERS.get(opener) or opener.replace("begin", "end")


def holds_maths(text: str) -> bool:
    """Whether text that is not read seems to hold a step."""
    return _STEP.search(text) is not None


def has_words(text: str) -> bool:
    return _WORD.search(_FUNCTIONS.sub("", _WORDLESS.sub("#", text))) is not None


def is_prose(text: str) -> bool:
    return _SENTENCE.search(_FUNCTIONS.sub("#", _WORDLESS.sub("#", text))) is not None


def closing(text: str, start: int, opener: str, spans_paragraphs: bool) -> tuple[int, bool]:
    """Where the closer stands, and True; or where the search ended, and False."""
    closer, braces, nested = closer_of(opener), 0, 0
    within_text: list[int] = []  # dollar signs, as in \text{if $x$}
    for found in _PIECES.finditer(text, start):
        piece, at = found[0], found.start()
        if text.startswith(closer, at):
            if opener == "$" and braces > 0 and _TEXT.search(text, max(start, at - 200), at):
                within_text.append(at)
                if len(within_text) > _MOST_WITHIN_TEXT:
                    break
            elif nested:
                nested -= 1
            else:
                return at, True
        elif piece == opener:
            if opener in _CLOSERS:
                return at, False
            nested += 1
        elif piece[0] == "\n" and not spans_paragraphs:
            return at, False
        braces += (piece == "{") - (piece == "}")
    return (within_text[0], True) if within_text else (len(text), False)


def is_between_prices(content: str, following: str) -> bool:
    """Whether two dollar signs of Markdown, with this between them, are just dollar signs."""
    is_loose = content[-1].isspace() or following.isdigit()
    if content[0].isdigit():
        if is_loose and not re.search(r"[=<>≤≥\\^_]", content):
            return True
        return has_words(content) if is_loose else is_prose(content)
    if is_loose or content[0].isspace():
        return is_prose(content) or (has_words(content) and not re.search(r"[=<>\\^_]", content))
    return False
