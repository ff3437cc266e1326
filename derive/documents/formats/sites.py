"""The macros that a site gives MathJax or KaTeX. Its configuration is read, and never run."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import yaml

from derive.documents.formats.builder import Builder
from derive.documents.formats.definitions import DEFINERS
from derive.documents.formats.limits import MAX_SETTINGS

# Of Jupyter Book, MyST, Sphinx, Quarto, bookdown, Jekyll, Hugo, MkDocs, mdBook, Docusaurus,
# VitePress, Obsidian and VS Code.
_FILES = """_config.y*ml myst.yml conf.py _static/*.js _quarto.y*ml _metadata.y*ml _output.y*ml
index.Rmd _includes/*.html _layouts/*.html layouts/*partials/**/*.html mkdocs.y*ml javascripts/*.js
book.toml docusaurus.config.* .vitepress/config.* preamble.sty .vscode/settings.json"""
_STRING = r"""(?:r|String\.raw)?(?:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`)"""
_TABLE = re.compile(r"""[mM]acros["']?\]?\s*[:=]\s*\{""")
_ENTRY = re.compile(
    rf"(?:[\s,]|(?://|#).*)*+({_STRING}|\w+)\s*[:=]\s*"
    rf"(?:({_STRING})|[\[(]\s*({_STRING})(?:\s*,\s*(\d))?(?:\s*,\s*({_STRING}))?[\s,]*[\])])"
)
_PHYSICS = re.compile(r"""\[tex\]/physics|(?:require|usepackage)\{physics\}|physics\.js""")
_MAY_DEFINE = re.compile(rf"[mM]acros|\bmath:|{DEFINERS.pattern}|physics|include-|header|\.js\b")
_MACRO_FILE = re.compile(r"""^macros *= *["'](.+)["']""", re.MULTILINE)
_NAMES_FILES = re.compile(r"include|header|before.body|javascript|js_files|metadata-file|extends")


def read(path: Path, builder: Builder) -> None:
    """What is nearer to the page comes later, and so wins."""
    for folder in reversed(builder.project.folders(path)):
        for pattern in _FILES.split():
            for file, text in builder.project.texts(folder, pattern):
                if len(text) <= MAX_SETTINGS and _MAY_DEFINE.search(text):
                    _file(file, text, builder)


def read_script(text: str, builder: Builder) -> None:
    """Tables of macros in JavaScript, Python or JSON; and TeX's definitions outside them."""
    if _PHYSICS.search(text):
        builder.macros.require("physics")
    if found := DEFINERS.search(text):
        is_quoted = text[found.start() - 1 : found.start()] == "\\"
        builder.macros.learn(_unquoted(f'"{text}"') if is_quoted else re.sub(r"(?m)^%.*", "", text))
    cursor = 0
    while table := _TABLE.search(text, cursor):
        cursor = table.end()
        while entry := _ENTRY.match(text, cursor):
            name, body, listed, count, default = (one and _unquoted(one) for one in entry.groups())
            _define(builder, name, body or listed or "", count, default)
            cursor = entry.end()


def read_yaml(path: Path, text: str, offset: int, builder: Builder) -> None:
    try:
        entries = _settings(text) if _MAY_DEFINE.search(text) else []
    except (yaml.YAMLError, RecursionError):
        builder.skip(offset, "this is not valid YAML, so no macros were read from it")
        return
    for parent, key, values in entries:
        if parent.lower().endswith("macros") or (parent == "math" and key[:1] == "\\"):
            _define(builder, key, *values[:3])
            continue
        for value in values:
            read_script(value, builder)
            is_file = re.fullmatch(r"[\w.][\w./-]*\.(tex|sty|html?|js|q?md|ya?ml)", value)
            if is_file and _NAMES_FILES.search(f"{parent} {key}"):
                _named(value, [path.parent, path.parent / "docs"], offset, builder)


@lru_cache(maxsize=8)  # the pages of a site share them
def _settings(text: str) -> list[tuple[str, str, list[str]]]:
    return list(_entries(yaml.compose(text, yaml.SafeLoader), "", set()))


def _entries(node: yaml.Node, parent: str, seen: set[int]) -> Iterator[tuple[str, str, list[str]]]:
    """Each key, after the one above it, with its plain values. An alias is followed only once."""
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        if id(value) in seen or not isinstance(key.value, str):
            continue
        seen.add(id(value))
        items = value.value if isinstance(value, yaml.SequenceNode) else [value]
        if plain := [item.value for item in items if isinstance(item.value, str)]:
            yield ("macros", parent, plain) if key.value == "macro" else (parent, key.value, plain)
        for item in items:
            yield from _entries(item, key.value, seen)


def _file(path: Path, text: str, builder: Builder) -> None:
    offset = builder.atlas.add(path, text)
    if path.suffix in (".yml", ".yaml"):
        return read_yaml(path, text, offset, builder)
    read_script(text, builder)
    if path.suffix == ".toml" and (named := _MACRO_FILE.search(text)):
        _named(named[1], [path.parent], offset, builder)
    for line in re.finditer(r"(?m)^(\\[A-Za-z]+):(.*)", text):  # mdBook's
        _define(builder, line[1], line[2])


def _named(name: str, folders: list[Path], offset: int, builder: Builder) -> None:
    for path, text in builder.include([name], folders, offset, is_optional=True):
        if len(text) <= MAX_SETTINGS:
            _file(path, text, builder)


def _define(
    builder: Builder, name: str, body: str, count: str = "", default: str | None = None
) -> None:
    count = count or max(re.findall(r"#(\d)", body), default="0")
    optional, name = "" if default is None else f"[{default}]", name.lstrip("\\")
    builder.macros.learn(rf"\newcommand{{\{name}}}[{count}]{optional}{{{body}}}")


def _unquoted(string: str) -> str:
    if found := re.fullmatch(r"""(r|String\.raw)?["'`](.*)["'`]""", string, re.DOTALL):
        return found[2] if found[1] else re.sub(r"""\\([\\"'])""", r"\1", found[2])
    return string
