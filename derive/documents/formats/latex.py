"""LaTeX: comments go, macros are expanded as files are included, and then formulas are found."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from unicodedata import normalize

from derive.documents.formats.builder import Builder, delimited, is_display
from derive.documents.formats.definitions import DEFINERS
from derive.documents.formats.delimiters import BEGIN, holds_maths
from derive.documents.formats.excerpts import DIRECTIVE, FAULT, Excerpt
from derive.documents.formats.macros import UNDECIDED
from derive.documents.formats.outline import kind_of
from derive.documents.formats.project import FAILURES

_RAW = re.compile(
    r"(?P<comment>%(?:[% ]*derive:(?P<directive>.*)|.*)(?:\n[ \t]*(?![ \t]*\n))?)"
    r"|\\begin\{(?P<verbatim>[vV]erbatim\*?|lstlisting|minted|comment|tikzpicture|alltt)\}"
    r"|\\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s\[{])|\\(?:url|href)\{[^{}]*\}"
    r"|\\input +(?P<bare>[\w./-]+)|(?P<edge>\\(?:begin|end)) +(?=\{)|\\."
)
_INCLUSION = re.compile(  # as packages/standard.sty leaves them
    r"\\(?:(?P<how>input|usepackage|documentclass)|import\{(?P<folder>[^{}]*)\})"
    r"\{(?P<name>[^{}]*)\}"
)
_MAY_DEFINE = re.compile(
    rf"{DEFINERS.pattern}|\\(?:sub)?(?:input|include|import|file)(?!g)"
    r"|\\(?:\w+(?:true|false|theorem)|set(?:bool|toggle))"
)
_THEOREM = (
    r"\\(?:(?:sp)?new(?:tcb|md)?theorem(?:env)?|declaretheorem)\*?(?P<options>\[[^\[\]]*\])?\s*"
    r"\{(?P<theorem>[^{}]*)\}(?:\[\w*\])?(?:\s*[{\[](?P<title>[^{}\[\]]*)[}\]]?)?"
)
_SETTING = re.compile(
    rf"{_THEOREM}|(?P<directive>{DIRECTIVE}(?!\s*skip)[^{DIRECTIVE}]+{DIRECTIVE})"
    rf"|{DIRECTIVE}[^{DIRECTIVE}]*{DIRECTIVE}"
)
_SPECIAL = re.compile(
    rf"(?P<opener>\$\$?|\\[(\[]|{BEGIN})|{DIRECTIVE}(?P<directive>[^{DIRECTIVE}]*){DIRECTIVE}"
    rf"|{FAULT}(?P<fault>[^{FAULT}]*){FAULT}|(?P<reference>\\(?:eq|c|C|auto)?ref\{{(?P<label>[^{{}}]*)\}})"
    r"|(?P<heading>\\(?P<rank>part|chapter|(?:sub)*section|(?:sub)?paragraph|(?:frame)?title)\*?"
    r"(?:\[[^\[\]]*\])?\s*\{|\\begin\{[a-z]*frame(?!d)[a-z]*\}(?:<[^<>]*>|\[[^\[\]]*\])* *\{)"
    r"|(?P<ensured>\\ensuremath\s*\{)|(?P<note>\\(?:footnote|marginpar)\s*\{)"
    rf"|{_THEOREM}"
    r"|\\(?P<edge>begin|end)\s*\{(?P<environment>[^{}]*)\}"
    r"|(?P<item>\\(?:item|par)\b|&|\\\\(?=\s*(?:\\hline|\\[a-z]+rule|[^\n&]{0,200}&)))"
    r"|\\(?:label|cite[a-z]*|includegraphics|[hv]space"
    r"|bibliography[a-z]*)\*?(?:\[[^\[\]]*\])*\{[^{}]*\}"
    r"""|\\(?P<accent>['`^"~])\{?(?P<letter>[A-Za-z])(?:(?<=\{.)\})?"""
    r"|\\[A-Za-z@]+|\\(?P<escaped>.)|[{}~]",
    re.DOTALL,
)
# Environments that only lay out the running text. Any other is a box.
_RUNNING = re.compile(r"document|\w*frame|item|enum|descr|cent|flush|col|minipage|subeq|tabular")
_ACCENTS = dict(zip("'`^\"~", "\u0301\u0300\u0302\u0308\u0303", strict=True))
_RANKS = "part chapter section subsection subsubsection frametitle paragraph subparagraph"
_LEVELS = {rank: level for level, rank in enumerate(_RANKS.split(), start=1)}


def read(path: Path, text: str, builder: Builder) -> None:
    _scan(Excerpt.join(_Files(builder).document(path, text)), builder)


class _Files:
    """A chapter is read from its root on, but of the other files only the settings are kept."""

    def __init__(self, builder: Builder) -> None:
        self._builder, self._macros = builder, builder.macros
        self._chapter: tuple[Path, str] | None = None  # until it is reached
        self._text: list[Excerpt] = []  # the chapter's, once it has been read
        self._packages: set[str] = set()

    def document(self, path: Path, text: str) -> Iterator[Excerpt]:
        builder, folders = self._builder, [path.parent]
        self._macros.is_preamble = r"\begin{document}" in text
        if os.path.isfile(path) and (root := builder.project.root_of(path, text)):
            self._chapter, folders = (path, text), [root.parent, path.parent]
            try:
                whole = builder.project.read(root)
            except FAILURES as error:
                builder.skip(builder.atlas.add(path, text), f"cannot read its root {root}: {error}")
            else:
                yield from self._settings(self._parts(root, whole, [root.parent]))
            self._chapter, self._macros.is_preamble = None, False
        yield from self._text or self._parts(path, text, folders)

    def _parts(self, path: Path, text: str, folders: list[Path]) -> Iterator[Excerpt]:
        source = Excerpt.join(_visible(self._builder.atlas.excerpt(path, text)))
        for piece in self._macros.pieces(source):
            done = 0
            for found in _INCLUSION.finditer(piece.text):
                yield piece[done : found.start()]
                yield from self._included(found, piece.offsets[found.start()], folders, path)
                done = found.end()
            if self._text:
                return
            yield piece[done:]

    def _included(
        self, found: re.Match[str], offset: int, folders: list[Path], parent: Path
    ) -> Iterator[Excerpt]:
        builder, name = self._builder, found["name"].strip().strip('"')
        folders = list(dict.fromkeys([*folders, parent.parent]))
        if found["how"] in ("usepackage", "documentclass"):
            self._macros.is_preamble |= found["how"] == "documentclass"
            for package in map(str.strip, name.split(",")):
                self._macros.require(package)
                file = package + (".sty" if found["how"] == "usepackage" else ".cls")
                if file not in self._packages and any(os.path.isfile(f / file) for f in folders):
                    self._packages.add(file)
                    for path, text in builder.include([file], folders, offset, is_optional=True):
                        before, skipped = dict(self._macros.known), len(builder.document.skipped)
                        yield from self._settings(self._parts(path, text, folders))
                        self._macros.forget_typesetting(before)
                        del builder.document.skipped[skipped:]  # it asks for TeX's own files
            return
        sought = folders
        if found["folder"] is not None:
            sought = [folder / found["folder"].strip() for folder in (parent.parent, *folders)]
        names = [f"{name}.tex", name]
        for path, text in builder.include(names, sought, offset, bool(self._chapter)):
            inner = folders if found["how"] else [path.parent, *folders]
            if not self._chapter:
                builder.document.included.append(path)
                yield from self._parts(path, text, inner)
            elif path.resolve() == self._chapter[0].resolve():
                chapter, self._chapter = self._chapter, None
                self._text = list(self._parts(*chapter, inner))
            elif self._macros.is_preamble or _MAY_DEFINE.search(text):
                yield from self._parts(path, text, inner)

    def _settings(self, parts: Iterator[Excerpt]) -> Iterator[Excerpt]:
        """The declarations of theorems, and the `derive:` comments of the preamble."""
        source = Excerpt.join(parts)
        body = (source.text + r"\begin{document}").find(r"\begin{document}")
        for found in _SETTING.finditer(source.text):
            if found["theorem"] or (found["directive"] and found.start() < body):
                yield source.part(found)


def _visible(source: Excerpt) -> Iterator[Excerpt]:
    """The file as TeX would see it, with `derive:` comments between `DIRECTIVE`s."""
    text, cursor, done = source.text, 0, 0
    while found := _RAW.search(text, cursor):
        cursor, offset = found.end(), source.offsets[found.start()]
        if len(found[0]) == 2 and not found["comment"]:
            continue
        yield source[done : found.start()]
        if found["directive"]:
            fence = Excerpt.at(DIRECTIVE, offset)
            yield from (fence, source.part(found, "directive"), fence)
        elif found["comment"] and text[found.start() - 1 : found.start()].isalpha():
            yield Excerpt.at(" ", offset)  # it ends a command's name
        elif found["verbatim"]:
            end = text.find(closer := rf"\end{{{found['verbatim']}}}", cursor)
            cursor = len(text) if end < 0 else end + len(closer)
            if (end < 0 or "tikz" in closer) and holds_maths(text[found.end() : cursor]):
                yield Excerpt.at(f"{FAULT}{found[0]} holds maths that is not read{FAULT}", offset)
        elif found["mark"]:
            rest = re.compile(rf"[^\n{re.escape(found['mark'])}]*.?").match(text, cursor)
            cursor = rest.end() if rest else cursor
        elif found["bare"] or found["edge"]:
            yield Excerpt.at(found["edge"] or rf"\input{{{found['bare']}}}", offset)
        done = cursor
    yield source[done:]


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
            builder.directive(source.part(found, "directive"))
        elif found["opener"] and is_read:
            spans = found[0].startswith(r"\begin") and _is_closed_next(text, found)
            content, cursor, fault = delimited(source, found, spans)
            builder.maths(content, is_display(found[0]), fault)
        elif found["fault"] and is_read and not found["fault"].endswith(UNDECIDED):
            builder.skip(source.offsets[found.start()], found["fault"])
        elif found["theorem"]:
            title = re.sub(r".*(?:name|title) *=", "", found["title"] or found["options"] or "")
            kinds[found["theorem"]] = kind_of(title, found["theorem"], *title.split()) or "remark"
        elif found["edge"] and is_read:
            name, is_opening = found["environment"], found["edge"] == "begin"
            if kind := kinds.get(name) or kind_of(name):
                builder.open(kind) if is_opening else builder.close()
            elif not _RUNNING.match(name):
                builder.box(is_opening)
        elif found[0] == "{" or found["heading"] or found["ensured"] or found["note"]:
            groups.append(found)
            if found["heading"] and is_read:
                builder.heading(_LEVELS.get(found["rank"] or "frametitle", 1))
            elif found["ensured"] and is_read:
                ensured = found
            elif found["note"]:
                builder.box(True)
        elif found[0] == "}" and groups:
            opening = groups.pop()
            if opening is ensured:
                builder.maths(source[opening.end() : found.start()], is_display=False)
                ensured = None
            elif opening["heading"] and builder.level:
                builder.heading(0)
            elif opening["note"]:
                builder.box(False)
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
