"""LaTeX: comments go, files are included, macros are expanded, and then formulas are found."""

import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from derive.errors import InputError
from derive.notes.formats.builder import Builder, delimited, is_display
from derive.notes.formats.delimiters import BEGIN
from derive.notes.formats.excerpts import DIRECTIVE, FAULT, Excerpt, check_length, decode
from derive.notes.formats.limits import MAX_DEPTH, MAX_INPUTS, MAX_TEXT
from derive.notes.formats.outline import kind_of

_RAW = re.compile(
    r"(?P<comment>%(?:[% ]*derive:(?P<directive>.*)|.*)(?:\n[ \t]*(?![ \t]*\n))?)"
    r"|\\begin\{(?P<verbatim>[vV]erbatim\*?|lstlisting|minted|comment|tikzpicture|alltt)\}"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s\[{])|\\(?:url|href)\{[^{}]*\}"
    r"|(?P<off>(?<![A-Za-z=])\\iffalse\b)|(?P<end>\\end\{document\}|\\endinput\b)"
    r"|\\(?P<how>input|include|subfile|usepackage)(?:\s*\{(?P<name>[^{}#]*)\}| +(?P<bare>[\w./-]+))"
    r"|(?P<begin>\\begin\{document\})|\\."
)
_CONDITIONAL = re.compile(r"%.*|\\(?:(if)(?!f\b|thenelse)[A-Za-z]*|(fi|else)\b|.)")
_SPECIAL = re.compile(
    rf"(?P<opener>\$\$?|\\[(\[]|{BEGIN})|{DIRECTIVE}(?P<directive>[^{DIRECTIVE}]*){DIRECTIVE}"
    rf"|{FAULT}[^{FAULT}]*{FAULT}|(?P<reference>\\(?:eq|c|C|auto)?ref\{{(?P<label>[^{{}}]*)\}})"
    r"|(?P<heading>\\(?P<rank>part|chapter|(?:sub)*section|(?:sub)?paragraph|(?:frame)?title)\*?"
    r"(?:\[[^\[\]]*\])?\s*\{|\\begin\{[a-z]*frame(?!d)[a-z]*\}(?:<[^<>]*>|\[[^\[\]]*\])* *\{)"
    r"|(?P<ensured>\\ensuremath\s*\{)"
    r"|\\(?:(?:sp)?new(?:tcb|md)?theorem(?:env)?|declaretheorem)\*?(?P<options>\[[^\[\]]*\])?\s*"
    r"\{(?P<theorem>[^{}]*)\}(?:\[\w*\])?(?:\s*[{\[](?P<title>[^{}\[\]]*))?"
    r"|\\(?P<edge>begin|end)\s*\{(?P<environment>[^{}]*)\}"
    r"|(?P<item>\\(?:item|par)\b|&|\\\\(?=\s*(?:\\hline|\\[a-z]+rule|[^\n&]{0,200}&)))"
    r"|\\(?:label|cite[a-z]*|usepackage|documentclass|includegraphics|[hv]space"
    r"|bibliography[a-z]*)\*?(?:\[[^\[\]]*\])*\{[^{}]*\}"
    r"""|\\(?P<accent>['`^"~])\{?(?P<letter>[A-Za-z])(?:(?<=\{.)\})?"""
    r"|\\[A-Za-z@]+|\\(?P<escaped>.)|[{}~]",
    re.DOTALL,
)
_ACCENTS = dict(zip("'`^\"~", "\u0301\u0300\u0302\u0308\u0303", strict=True))
_RANKS = "part chapter section subsection subsubsection frametitle paragraph subparagraph"
_LEVELS = {rank: level for level, rank in enumerate(_RANKS.split(), start=1)}


def read(path: Path, text: str, builder: Builder) -> None:
    source = Excerpt.join(_Inclusion(path, builder).parts(path, text, ()))
    _scan(builder.macros.expand(source), builder)


class _Inclusion:
    def __init__(self, path: Path, builder: Builder) -> None:
        self._folder, self._builder = path.parent, builder
        self._count, self._is_preamble = 0, False

    def parts(self, path: Path, text: str, within: tuple[Path, ...]) -> Iterator[Excerpt]:
        """The file as TeX would see it, with `derive:` comments between `DIRECTIVE`s."""
        source, cursor, done = self._builder.atlas.excerpt(path, text), 0, 0
        self._is_preamble |= not within and r"\begin{document}" in text
        while found := _RAW.search(text, cursor):
            cursor, offset = found.end(), source.offsets[found.start()]
            self._is_preamble &= not found["begin"]
            if (len(found[0]) == 2 and not found["comment"]) or found["begin"]:
                continue
            yield source[done : found.start()]
            if found["end"]:
                return
            if found["directive"]:
                fence = Excerpt.at(DIRECTIVE, offset)
                yield from (fence, source[slice(*found.span("directive"))], fence)
            elif found["comment"] and text[found.start() - 1 : found.start()].isalpha():
                yield Excerpt.at(" ", offset)  # it ends a command's name
            elif found["verbatim"]:
                cursor = _after(text, rf"\end{{{found['verbatim']}}}", cursor)
            elif found["mark"]:
                rest = re.compile(rf"[^\n{re.escape(found['mark'])}]*.?").match(text, cursor)
                cursor = rest.end() if rest else cursor
            elif found["off"]:
                cursor = _after_false_branch(text, cursor)
            elif found["how"]:
                name = (found["name"] or found["bare"] or "").strip()
                yield from self._included(found["how"], name, offset, (*within, path.resolve()))
            done = cursor
        yield source[done:]

    def _included(
        self, how: str, name: str, offset: int, within: tuple[Path, ...]
    ) -> Iterator[Excerpt]:
        self._count += 1
        if self._count > MAX_INPUTS:
            raise InputError(f"it includes more than {MAX_INPUTS:,} files")
        names = [f"{name}.sty"] if how == "usepackage" else [f"{name}.tex", name]
        try:
            path = next((p for n in names if (p := self._folder / n).is_file()), None)
            target = (path or self._folder / name).resolve()
            is_inside = target.is_relative_to(self._folder.resolve())
            if (path is None and self._is_preamble) or (
                how == "usepackage" and not (path and is_inside)
            ):
                return  # one of TeX's own files
            if not is_inside:
                raise InputError("it is outside the document's folder")
            if path is None:
                raise InputError("there is no such file")
            if target in within:
                raise InputError("it includes itself")
            if len(within) > MAX_DEPTH:
                raise InputError(f"files are nested more than {MAX_DEPTH} deep")
            with path.open("rb") as file:
                content = file.read(MAX_TEXT + 1)
            check_length(len(content))
            text = decode(content)
        except (InputError, OSError, RuntimeError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            problem = self._builder.atlas.position(offset), f"cannot include {name}: {cause}"
            self._builder.document.problems.append(problem)
            return
        self._builder.atlas.add_inclusion(path, offset)
        parts = Excerpt.join(self.parts(path, text, within))
        if how == "usepackage":
            self._builder.macros.expand(parts)  # for its definitions alone
        else:
            yield parts


def _after(text: str, closer: str, start: int) -> int:
    end = text.find(closer, start)
    return len(text) if end < 0 else end + len(closer)


def _after_false_branch(text: str, start: int) -> int:
    depth = 0
    for found in _CONDITIONAL.finditer(text, start):
        if found[2] and not depth:
            return found.end()
        depth += bool(found[1]) - (found[2] == "fi")
    return len(text)


def _scan(source: Excerpt, builder: Builder) -> None:
    text, cursor = source.text, 0
    body = text.find(r"\begin{document}")
    groups: list[re.Match[str]] = []
    ensured = None  # the \ensuremath that is open
    kinds: dict[str, str] = {}  # of the environments that the document declares
    while found := _SPECIAL.search(text, cursor):
        is_read = found.start() > body and ensured is None
        if is_read:
            builder.prose(text[cursor : found.start()] + _words(found))
        cursor = found.end()
        if found["directive"] and ensured is None:
            builder.directive(source[slice(*found.span("directive"))])
        elif found["opener"] and is_read:
            spans = found[0].startswith(r"\begin") and _is_closed_next(text, found)
            content, cursor, fault = delimited(source, found, spans)
            builder.maths(content, is_display(found[0]), fault)
        elif found["theorem"]:
            title = re.sub(r".*(?:name|title) *=", "", found["title"] or found["options"] or "")
            kinds[found["theorem"]] = kind_of(title, found["theorem"], *title.split()) or "remark"
        elif found["edge"] and is_read:
            if kind := kinds.get(found["environment"]) or kind_of(found["environment"]):
                if found["edge"] == "begin":
                    builder.open(kind)
                    builder.prose(f"{kind.capitalize()}: ")
                else:
                    builder.close()
        elif found[0] == "{" or found["heading"] or found["ensured"]:
            groups.append(found)
            if found["heading"] and is_read:
                builder.heading(_LEVELS.get(found["rank"] or "frametitle", 1))
            elif found["ensured"] and is_read:
                ensured = found
        elif found[0] == "}" and groups:
            opening = groups.pop()
            if opening is ensured:
                builder.maths(source[opening.end() : found.start()], is_display=False)
                ensured = None
            elif opening["heading"] and builder.level:
                builder.heading(0)
    builder.prose(text[cursor:])


def _is_closed_next(text: str, opener: re.Match[str]) -> bool:
    """Whether the environment ends before another like it begins. If so it may hold blank lines."""
    name = re.escape(opener[0].removeprefix(r"\begin"))
    found = re.compile(rf"\\(begin|end){name}").search(text, opener.end())
    return found is not None and found[1] == "end"


def _words(found: re.Match[str]) -> str:
    """What a piece of markup leaves in the prose."""
    if found["reference"]:
        return rf"\eqref{{{found['label']}}}"
    if found["accent"]:
        return normalize("NFC", found["letter"] + _ACCENTS[found["accent"]])
    if found["edge"] or found["item"]:
        return "\n\n"
    if found["escaped"]:
        return found["escaped"] if found["escaped"] in "$%&#_{}" else " "
    return " " if found[0] == "~" else ""
