"""reStructuredText: docutils finds the blocks, and each is searched for formulas.

docutils is shown every directive as a comment, so it runs none of them and opens no file.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser, states

from derive.documents.formats import markdown
from derive.documents.formats.builder import Builder
from derive.documents.formats.delimiters import holds_maths
from derive.documents.formats.excerpts import Excerpt
from derive.documents.formats.limits import MAX_DEPTH, MAX_DIRECTIVES, MAX_TEXT
from derive.documents.formats.outline import kind_of
from derive.errors import InputError

_TAGS = 0xF0000  # the first of the characters for private use that stand for directives
_BLANK = re.compile(r"[^\S\n ]")
_MARKER = re.compile(r"(?<!\S)(\.\. +)\S")
_DIRECTIVE = re.compile(r"([\w.:+-]+?) ?::(?:\s|$)")
_OPTION = re.compile(r" *:([\w-]+):(?: +(.*)|$)")
_FOOTNOTE = re.compile(r"\[[^\]\s]+\]\s")
_DERIVE = re.compile(r"\s*derive:")
_OF_CODE = re.compile(
    r".*(code|doctest|python|jupyter|literal|plot|graph|tikz|diagram|mermaid|uml|toctree).*"
    r"|raw|test\w+|image|csv-table|highlight|productionlist|autosummary|index|meta|role"
)
_INTERPRETED = re.compile(
    r"``.{1,2000}?``(?!`)|:[\w.:+-]{1,40}:`[^`]+`|(`[^`]+`)(:[\w.:+-]+:|_)?", re.DOTALL
)
_APART = (nodes.list_item, nodes.entry, nodes.field, nodes.definition_list_item)


def read(source: Excerpt, builder: Builder) -> None:
    try:
        _Reader(builder).read(source, 0)
    except RecursionError:
        raise InputError(f"its blocks are nested more than {MAX_DEPTH} deep") from None


class _Unparsed(states.Inliner):
    """Hands a block's text back with its line. docutils keeps no columns, and knows no `$`."""

    def init_customizations(self, settings: Any) -> None:
        pass

    def parse(self, text: str, lineno: int, memo: Any, parent: Any) -> Any:
        return [nodes.inline(text, text, first=lineno - 1)], []


@cache
def _settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = MAX_TEXT
    return settings


class _Lines:
    """A text as docutils is shown it, and the way back from there to what was written."""

    def __init__(self, source: Excerpt) -> None:
        self._written = list(lines_of(source))
        self._shown = [line.text.rstrip() for line in self._written]
        self._tagged: list[int] = []  # the line of each comment and directive
        self._filled: set[int] = set()
        self._taken: dict[int, int] = defaultdict(int)  # the cells of a table share their lines
        for number, line in enumerate(self._shown):
            if number not in self._filled:
                self._mask(number, line)

    def tree(self) -> nodes.document:
        document = utils.new_document("", _settings())
        Parser(inliner=_Unparsed()).parse("\n".join(self._shown), document)
        return document

    def start_of(self, comment: str) -> int:
        return self._tagged[ord(comment[0]) - _TAGS]

    def offset(self, number: int) -> int:
        near = (self._written[number:], self._written[:number][::-1])
        return next(line.offsets[0] for lines in near for line in lines if line.text)

    def find(self, text: str, near: int) -> tuple[int, list[Excerpt]]:
        """Where a block starts, and its lines. In a table, docutils may miscount by one."""
        lines = text.split("\n")
        for first in (near, near - 1, near + 1):
            rows = list(zip(count(first), self._shown[first : first + len(lines)], lines))
            columns = [shown.find(line.strip(), self._taken[n]) for n, shown, line in rows]
            if len(rows) == len(lines) and min(columns) >= 0:
                return first, list(map(self._take, count(first), columns, lines))
        return near, [Excerpt.at(line, self.offset(near)) for line in lines]

    def _take(self, number: int, column: int, line: str) -> Excerpt:
        self._taken[number] = end = column + len(line.strip())
        whole = self._written[number]
        found = whole.strip() if number in self._filled else whole[column:end]
        indent = " " * (len(line) - len(line.lstrip()))
        return Excerpt.join([Excerpt.at(indent, found.offsets[0]), found]) if found.text else found

    def _mask(self, number: int, line: str) -> None:
        def tag(marker: re.Match[str]) -> str:
            if len(self._tagged) == MAX_DIRECTIVES:
                raise InputError(f"it has more than {MAX_DIRECTIVES:,} directives and comments")
            self._tagged.append(number)
            return marker[1] + chr(_TAGS + len(self._tagged) - 1)

        if line.strip() == ".." and any(self._shown[number + 1 : number + 2]):
            line += " ."
        self._shown[number] = _MARKER.sub(tag, line)
        if self._shown[number] != line:
            return
        # The rows of a formula stay one paragraph: one that starts with + is no item of a list.
        filler, closer = " " * (len(line) - len(line.lstrip())) + "x", markdown.left_open(line)
        while closer and any(self._shown[number + 1 : number + 2]):
            number += 1
            _, is_closed, rest = self._shown[number].partition(closer)
            closer = markdown.left_open(rest) if is_closed else closer
            self._shown[number] = filler
            self._filled.add(number)


class _Reader:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._paragraph: list[Excerpt] = []
        self._next = -1  # the line that would go on with the paragraph
        self._default_role = ""

    def read(self, source: Excerpt, depth: int) -> None:
        lines = _Lines(source)
        self._node(lines.tree(), lines, depth, 0)
        self._flush()

    def _node(self, node: nodes.Node, lines: _Lines, depth: int, level: int) -> None:
        if depth > 2 * MAX_DEPTH:
            raise RecursionError
        if isinstance(node, nodes.inline):
            first, found = lines.find(node.rawsource, node["first"])
            if first != self._next:
                self._flush()
            self._paragraph += found
            self._next = first + len(found)
        elif isinstance(node, nodes.comment):
            if text := node.astext():
                self._flush()
                self._explicit(joined(lines.find(text, lines.start_of(text))[1]), depth + 1)
        elif isinstance(node, nodes.system_message):
            if holds_maths("".join(x.astext() for x in node.findall(nodes.literal_block))):
                offset = lines.offset(node.get("line", 1) - 1)
                self._builder.skip(offset, "this is not valid reStructuredText, and holds maths")
        elif isinstance(node, nodes.title):
            self._flush()
            self._builder.heading(level)
            self._node(node[0], lines, depth, level)
            self._flush()
            self._builder.heading(0)
        elif not isinstance(node, nodes.literal_block | nodes.doctest_block):
            if isinstance(node, _APART):
                self._flush()
            for child in node.children:
                self._node(child, lines, depth + 1, level + isinstance(node, nodes.section))

    def _flush(self) -> None:
        if self._paragraph:
            self._builder.prose("" if self._builder.level else "\n\n")
            markdown.read_inline(self._with_roles(joined(self._paragraph)), self._builder)
        self._paragraph, self._next = [], -1

    def _with_roles(self, source: Excerpt) -> Excerpt:
        """Without literals, and with `:math:` before text that has that role in another way."""

        def plain(found: re.Match[str]) -> str | Excerpt:
            if not found[1] or (found[2] or self._default_role).strip(":") != "math":
                return "" if found[0].startswith("``") else found[0]
            role = Excerpt.at(":math:", source.offsets[found.start()])
            return Excerpt.join([role, source.part(found, 1)])

        return source.sub(_INTERPRETED, plain)

    def _explicit(self, source: Excerpt, depth: int) -> None:
        """What follows two dots: a directive, a footnote or a comment."""
        builder = self._builder
        if found := _DERIVE.match(source.text):
            builder.directive(builder.macros.expand(source[found.end() :]))
        elif found := _DIRECTIVE.match(source.text):
            self._directive(found[1].lower(), source[found.end() :], source.offsets[0], depth)
        elif found := _FOOTNOTE.match(source.text):
            builder.open("")
            self.read(source[found.end() :], depth)
            builder.close()

    def _directive(self, name: str, source: Excerpt, offset: int, depth: int) -> None:
        builder = self._builder
        options, body = _without_options(source)
        argument = source.text.partition("\n")[0].strip()
        if name == "math":
            builder.prose("\n\n")
            label = options.get("label") or options.get("name")
            markdown.read_maths(markdown.rows_of(body), builder, is_display=True, label=label)
        elif name == "default-role":
            self._default_role = argument
        elif name == "include" and options:
            builder.skip(offset, "an include with options is not read")
        elif name == "include":
            is_own = argument[:1] in "<"  # docutils' own lists of characters
            for text in () if is_own else builder.included(argument, [], offset):
                self.read(text, depth)
        elif not _OF_CODE.fullmatch(name):
            title = argument if name in ("admonition", "topic", "container") else ""
            builder.open(kind_of(name.rpartition(":")[2], title))
            self.read(body, depth)
            builder.close()
        elif name == "raw" and holds_maths(body.text):
            builder.skip(offset, "the maths in a raw directive is taken for code")


def _without_options(source: Excerpt) -> tuple[dict[str, str], Excerpt]:
    """Options stand before a directive's first blank line."""
    options, kept, is_head = dict[str, str](), list[Excerpt](), True
    for number, line in enumerate(lines_of(source)):
        is_head &= bool(line.text) or not number
        if is_head and (found := _OPTION.fullmatch(line.text)):
            options[found[1]] = found[2] or ""
        else:
            kept.append(line)
    return options, joined(kept)


def lines_of(source: Excerpt) -> Iterator[Excerpt]:
    """With tabs expanded, and no other character that docutils would take for a line's end."""
    for found in re.finditer(r"(?m)^.*", source.text):
        parts, done, width = [], found.start(), 0
        for blank in _BLANK.finditer(source.text, *found.span()):
            width += blank.start() - done
            spaces = 8 - width % 8 if blank[0] == "\t" else 1
            offset = source.offsets[blank.start()]
            parts += [source[done : blank.start()], Excerpt.at(" " * spaces, offset)]
            done, width = blank.end(), width + spaces
        yield Excerpt.join([*parts, source[done : found.end()]])


def joined(lines: list[Excerpt]) -> Excerpt:
    parts, end = [], 0
    for line in lines:
        end = line.offsets[-1] + 1 if line.text else end
        parts += [line, Excerpt.at("\n", end)]
    return Excerpt.join(parts[:-1])
