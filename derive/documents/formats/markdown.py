"""Markdown and plain text: markdown-it finds the blocks, and each is searched for formulas."""

import html
import re
from bisect import bisect_right
from collections import defaultdict
from functools import cache
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from derive.documents.formats import sites
from derive.documents.formats.builder import Builder, delimited, is_display
from derive.documents.formats.definitions import DEFINERS
from derive.documents.formats.delimiters import (
    BEGIN,
    closer_of,
    has_words,
    holds_maths,
    is_between_prices,
    is_prose,
)
from derive.documents.formats.excerpts import DIRECTIVE, Excerpt
from derive.documents.formats.limits import MAX_DEPTH
from derive.documents.formats.outline import kind_of
from derive.errors import InputError

_HIDDEN = {"<!--": "-->", "%%": "%%", "~~": "~~"} | {
    f"<{tag}": f"</{tag}>" for tag in ("pre", "code", "script", "style", "del")
}
# Obsidian's comment fills its lines, ends one or hugs its words. Any other %% is R's remainder.
_PERCENTS = (
    r"(?<![^\n])%%(?![a-z]+\b(?!.{0,300}%%))|%%(?= *derive:|.{0,300}%% *(?:\n|$))"
    r"|(?<= )%%(?=\S.{0,300}\S%%)"
)
_STRUCK = r"(?<![^\s(])~~(?=[^\s~][^~]{0,300}(?<=\S)~~)"
_HIDER = rf"<!--|{_PERCENTS}|<(?:pre|code|script|style|del)(?=[ >])|{_STRUCK}"
_SPECIAL = re.compile(
    rf"(?P<opener>\$\$?|\\\\?[(\[]|{BEGIN})|(?P<hider>{_HIDER})|(?P<code>`+)"
    r"|(?:\{|(?<!\w):)(?P<role>[a-z][a-z:]{0,20})[}:]`(?P<target>[^`]+)`|(?<!\w)@(?P<cited>eq-[\w-]+)"
    rf"|(?P<definer>{DEFINERS.pattern})|\\(?P<escaped>[^A-Za-z])|\]\([^\s()]*\)|https?://[!-~]+"
    r"|(?P<box></?(?:details|aside|blockquote)\b[^<>]*>)"
)
_LINE_PIECES = re.compile(
    rf"(?P<opener>\$\$|\\\\?\[(?![\d.]+[a-z]{{2}}\])|{BEGIN}|{_HIDER})"
    r"|\\.|`+[^`]*`+|`+|\$[^\s$](?:[^$]*[^\s$])?\$"
)
_MARKUP = re.compile(
    r"\[![\w-]+\][+-]?|</?[A-Za-z][^<>]*>|\{[#:%][^{}]*\}|[*\[\]]|~~|(?<![^\W_])_|_(?![^\W_])"
)
_IN_MATHS = re.compile(
    # In a name such as n\_steps the underscore is meant, and elsewhere it is kept from Markdown.
    r"(?P<kept>\\(?:text[a-z]*|mathrm|mathtt|operatorname)\{[\w \\-]*\}|\\[A-Za-z]+"
    r"|[A-Za-z]\\_(?=[A-Za-z]{2}))"
    r"|\\(?P<escaped>[_*])|(?P<doubled>\\{4}|\\{2,3}[{}]|\\\\[|,;!])|\\.|(?<!\d)%.*"
    r"|<!--(?:(?!<!--).)*?-->|&(?:lt|gt|amp);"
)
_DOUBLES = re.compile(r"\\{4}|\\\\\}|(?<!\\)\\\\[,;!]|(?<!\\)\\\\\|[^&\n]{1,80}\\\\\|")
_REQUIRE = re.compile(r"\\require\{(\w+)\}")
_LABEL = re.compile(r" *\{#(eq-[\w-]+)[^{}]*\}| *\(([\w:.-]+)\) *(?=\n|$)|\s*:eqlabel:`([^`]+)`")
_OPTIONS = re.compile(r"(?::(?:(?:label|name): *(.*)|[\w-]+:.*)\n)*")
_INCLUDE = re.compile(
    r"\{\{< *include +[\"']?(?P<quarto>[^\s\"'>]+)[\"']? *>\}\}(?!\})"
    r"|^ *(?P<fence>```+|:::+)\{include\} +(?P<myst>\S+) *\n *(?P=fence) *$",
    re.MULTILINE,
)
_DERIVE = re.compile(r"\s*derive:")
_MATHS_FENCE = re.compile(r"\s*\{?math\}?(\s|$)")
_NOT_SHOWN = re.compile(r"\s*\{(eval-rst|raw|only|[a-z]+-[a-z-]+)\}(?<!cell\})(?<!block\})")
_FENCE = re.compile(r"(?P<fence>:{3,}|`{3,}|~{3,})\s*(?P<info>[^`]*`?.*)")
_OPTION = re.compile(r":[\w-]+:(\s|$)")
_OF_PROSE = re.compile(  # MyST's directives that hold Markdown, as against code
    r"\{(prf:\w+|admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning"
    r"|margin|sidebar|aside|topic|epigraph|figure|(list-)?table|dropdown|toggle|card|div|container"
    r"|(tab|grid|exercise|solution)[\w-]*)\}"
)
_TABLE = re.compile(r"^(?=.*\|)[ |:]*-[ |:-]*$", re.MULTILINE)
_FOOTNOTE = re.compile(r"\[\^[^\]]+\]:")
_CELL = re.compile(r"</?(?:li|t[dhr]|p)\b[^<>]*>")
_RELATION = re.compile(r"[=<>≤≥≈∝∼∈]|\\(?:[lg]eq?|in|sim)\b")


def read(source: Excerpt, builder: Builder, is_plain: bool = False) -> None:
    """In plain text, indentation is not code, and a line of symbols alone is a formula."""
    source = _with_includes(source, builder)
    lines = source.text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]

    def content(token: Token, first: int) -> Excerpt:
        """The token's lines, without the marks of the quotes and lists round them."""
        parts = []
        for number, line in enumerate(token.content.removesuffix("\n").split("\n"), start=first):
            text = line.strip()
            start = starts[number] + max(0, lines[number].rfind(text))
            end = start + len(text)
            parts += [source[start:end], Excerpt.at("\n", source.offsets[end - 1] + 1)]
        return Excerpt.join(parts[:-1])

    previous_end = -1
    for token in _parser(is_plain).parse(source.text):
        if token.level >= 2 * MAX_DEPTH:
            raise InputError(f"its quotes or lists are nested more than {MAX_DEPTH} deep")
        if token.type in ("heading_open", "heading_close"):
            builder.heading(int(token.tag[1]) if token.nesting > 0 else 0)
        elif token.type in ("part_open", "admonition_open"):
            builder.open(_kind(token.info))
        elif token.type in ("part_close", "admonition_close"):
            builder.close()
        elif token.tag == "blockquote":
            builder.box(token.nesting > 0)
        elif token.type == "list_item_open":
            previous_end = -1
        elif token.type == "front_matter":
            sites.read_yaml(builder.path, token.content, source.offsets[0], builder)
        elif token.type == "inline" and token.map and token.content.strip():
            if not builder.level:
                builder.prose("\n" if token.map[0] == previous_end else "\n\n")
            if is_note := bool(_FOOTNOTE.match(token.content)):
                builder.box(True)
            (_plain if is_plain else read_inline)(content(token, token.map[0]), builder)
            if is_note:
                builder.box(False)
            previous_end = token.map[1]
        elif token.type in ("fence", "code_block") and token.map:
            body = (
                content(token, token.map[0] + 1) if token.markup and token.content else source[:0]
            )
            _fenced(token, body, source.offsets[starts[token.map[0]]], builder)
    builder.prose("\n\n")


def _with_includes(source: Excerpt, builder: Builder) -> Excerpt:
    def included(found: re.Match[str]) -> Excerpt:
        name, offset = found["quarto"] or found["myst"], source.offsets[found.start()]
        texts = builder.included(name, [builder.path.parent], offset)
        return Excerpt.join(_with_includes(text, builder) for text in texts)

    return source.sub(_INCLUDE, included)


def _fenced(token: Token, body: Excerpt, offset: int, builder: Builder) -> None:
    info = token.info.strip()
    if _MATHS_FENCE.match(info) and (options := _OPTIONS.match(body.text)):
        builder.prose("\n\n")
        rows = rows_of(body[options.end() :]) if info[0] == "{" else body[options.end() :].strip()
        read_maths(rows, builder, is_display=True, label=options[1])
    elif info in ("{=latex}", "{=tex}", "{=html}"):
        read_inline(body, builder)
    elif info.startswith("{include}"):
        builder.skip(offset, "an include with options is not read")
    elif (not token.markup or _NOT_SHOWN.match(info)) and holds_maths(token.content):
        builder.skip(offset, f"the maths in {info or 'this indented block'} is taken for code")


def rows_of(body: Excerpt) -> Excerpt:
    """In a `math` directive, a blank line parts two equations."""
    if r"\begin" in body.text:
        return body.strip()
    return body.strip().sub(re.compile(r"(?<!\\\\)\n\n"), lambda _: r" \\ ")


@cache
def _parser(is_plain: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH + 2})
    parser.use(front_matter_plugin).use(admon_plugin)
    parser.disable(["inline", "text_join", "html_block", "reference"])
    if is_plain:
        parser.disable(["code", "lheading"])
    parser.block.ruler.before("lheading", "unbroken", _unbroken, {"alt": ["paragraph"]})
    parser.block.ruler.before("fence", "part", _part, {"alt": ["paragraph", "blockquote", "list"]})
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _part(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A line that opens or closes a directive of MyST's or a div of Pandoc's."""
    fences = state.env.setdefault("fences", [])
    if not (found := _FENCE.fullmatch(_line(state, first).rstrip())):
        return False
    fence, info = found["fence"], found["info"]
    if not info:
        is_part = bool(fences) and fence.startswith(":::" if fences[-1][0] == ":" else fences[-1])
    else:
        is_part = bool(
            fence[0] == ":" or _OF_PROSE.match(info) or (info[0] == "{" and kind_of(info))
        )
    if not is_part or silent:
        return is_part
    if re.match(r"\{(math|code[\w-]*|include|raw|eval-rst)\}", info):  # a fence of colons
        last = next((n for n in range(first + 1, end) if _line(state, n).startswith(fence)), end)
        token = state.push("fence", "", 0)
        token.content = "\n".join(_line(state, number) for number in range(first + 1, last))
        token.info, token.markup, token.map = info, fence, [first, last]
        state.line = min(last + 1, end)
        return True
    state.push("part_open" if info else "part_close", "", 0).info = info
    fences.append(fence) if info else fences.pop()
    if title := re.sub(r"^(\{[^{}]*\}|[\w-]+)|:+$", "", info).strip():
        token = state.push("inline", "", 0)
        token.content, token.map = title, [first, first]
    state.line = first + 1
    while info and state.line < end and _OPTION.match(_line(state, state.line)):
        state.line += 1
    return True


def _kind(info: str) -> str:
    """Of `{prf:lemma}`, `{#thm-name}`, `{.proof}`, `{admonition} Example` or `note "Proof"`."""
    names = re.findall(r"""(?:prf:|[#.]|title=["'])(\w+)""", info)
    return kind_of(*names, info, re.sub(r"^\s*(\{[^{}]*\}|\w+)", "", info))


def _unbroken(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """Keep the lines of a formula or comment together: a row that starts with + is no list."""
    searched = state.env.setdefault("searched in vain", {})
    last, closer = first, left_open(_line(state, first))
    while closer and searched.get(closer, 0) <= last:
        is_past_gap = False
        for number in range(last + 1, end + 1):
            text = _line(state, number) if number < end else ""
            inside, is_closed, rest = text.partition(closer)
            has_strayed = is_past_gap and (is_prose(inside) or inside.startswith(("#", "```")))
            if number == end or (has_strayed and closer not in _HIDDEN.values()):
                searched[closer] = number
                break
            if is_closed:
                last, closer = number, left_open(rest)
                break
            is_past_gap |= not text
    if last > first and not silent:
        token = state.push("inline", "", 0)
        token.content = "\n".join(_line(state, number) for number in range(first, last + 1))
        token.map, state.line = [first, last + 1], last + 1
    return last > first


def left_open(line: str) -> str:
    """The closer that a line still awaits at its end."""
    cursor = 0
    while found := _LINE_PIECES.search(line, cursor):
        cursor = found.end()
        if found["opener"]:
            closer = _HIDDEN.get(found[0]) or closer_of(found[0])
            if (end := line.find(closer, cursor)) < 0:
                return closer
            cursor = end + len(closer)
    return ""


def _plain(source: Excerpt, builder: Builder) -> None:
    if re.search(rf"\$|\\[(\[]|\\begin|{_HIDER}", source.text):
        return read_inline(source, builder)
    for line in re.finditer(r".+\n?", source.text):
        part = source.part(line)
        if _RELATION.search(line[0]) and re.search(r"\w", line[0]) and not has_words(line[0]):
            read_maths(part, builder, is_display=True)
            builder.prose("\n")
        else:
            read_inline(part, builder)


def read_inline(source: Excerpt, builder: Builder) -> None:
    text, cursor = source.text, 0
    is_table = _TABLE.search(text) is not None
    backticks, absent = defaultdict(list), set()
    for run in re.finditer("`+", text):
        backticks[run[0]].append(run.start())
    while found := _SPECIAL.search(text, cursor):
        builder.prose(_words(text[cursor : found.start()], is_table))
        cursor = found.end()
        if found["opener"]:
            cursor = _formula(source, found, builder)
        elif found["role"] == "math":
            read_maths(source.part(found, "target"), builder, is_display=False)
        elif found["role"] in ("eq", "eqref") or found["cited"]:
            builder.prose(rf"\eqref{{{found['cited'] or found['target']}}}")
        elif found["definer"]:
            cursor = builder.macros.use(source, found.start())[1]
        elif found["box"]:
            builder.box(found[0][1] != "/")
        elif found["escaped"]:
            builder.prose(found["escaped"])
        elif found["code"]:
            runs = backticks[found[0]]
            if (index := bisect_right(runs, found.start())) < len(runs):
                cursor = runs[index] + len(found[0])
        elif found["hider"] and (closer := _HIDDEN[found[0]]) not in absent:
            if (end := text.find(closer, cursor)) < 0:
                absent.add(closer)
                continue
            if directive := _DERIVE.match(text, cursor, end):
                builder.directive(builder.macros.expand(source[directive.end() : end]))
            elif closer == "</script>":
                sites.read_script(text[cursor:end], builder)
            if closer in ("%%", "</script>") and not directive and holds_maths(text[cursor:end]):
                builder.skip(source.offsets[found.start()], f"{found[0]} hides maths")
            cursor = end + len(closer)
    builder.prose(_words(text[cursor:], is_table))


def _formula(source: Excerpt, opener: re.Match[str], builder: Builder) -> int:
    content, end, fault = delimited(source, opener, spans_paragraphs=True)
    if opener[0] == "$":
        if fault and re.match(r"\$[^\d\s][^$]*[=<>]", content.text[:200]):
            builder.maths(content, False, fault)
            return end
        if fault or is_between_prices(content.text, source.text[end : end + 1]):
            builder.prose("$")
            return opener.end()
        if content.text[0] == content.text[-1] == "`":
            content = content[1:-1]
    elif opener[0].endswith("[") and not re.search(r"[=<>≤≥\\^_]", content.text[2 * bool(fault) :]):
        return opener.end()  # a bracket, escaped so as not to start a link
    label = _LABEL.match(source.text, end) if opener[0] == "$$" and not fault else None
    read_maths(content, builder, is_display(opener[0]), fault, label and "".join(label.groups("")))
    return label.end() if label else end


def read_maths(
    source: Excerpt, builder: Builder, is_display: bool, fault: str = "", label: str | None = None
) -> None:
    has_doubles = _DOUBLES.search(source.text)  # for Markdown to halve

    def required(found: re.Match[str]) -> str:
        builder.macros.require(found[1])
        return ""

    def visible(found: re.Match[str]) -> str:
        if found["escaped"] or (found["doubled"] and has_doubles):
            return found["escaped"] or found[0][-2:]
        if found["kept"] or found[0][0] in "\\&":
            return html.unescape(found[0])
        comment = found[0].removeprefix("%").removeprefix("<!--").removesuffix("-->")
        directive = _DERIVE.match(comment)
        return f"{DIRECTIVE}{comment[directive.end() :]}{DIRECTIVE}" if directive else ""

    formula = builder.macros.expand(source.sub(_IN_MATHS, visible).sub(_REQUIRE, required)).strip()
    if label and formula.text:
        formula = Excerpt.join([formula, Excerpt.at(rf" \label{{{label}}}", formula.offsets[-1])])
    builder.maths(formula, is_display, fault)


def _words(text: str, is_table: bool) -> str:
    text = _CELL.sub("\n\n", re.sub(r"[|\n]", "\n\n", text) if is_table else text)
    references = re.split(r"(\\(?:eq)?ref\{[^{}]*\})", text)
    references[::2] = [html.unescape(_MARKUP.sub("", part)) for part in references[::2]]
    return "".join(references)
