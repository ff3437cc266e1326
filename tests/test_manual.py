"""Every example in the manual runs, and every link in it resolves.

The language of a fenced block says how it is tested:

- `python` blocks run in the order of their page, and share their names. With `>>>`, the output is
  compared as by doctest. A function named `test_...` is called.
- `console` blocks run in a folder that holds `examples/` and the files that the page has shown so
  far. The lines under a command must appear in its output, in order, and `...` matches anything.
- `ipython` is a notebook's cell, whose value must be true.
- `toml`, `json` and `yaml` are parsed, by derive's own loader if they are derive's.
- `sh` is for installing and measuring, and is not run. Nor are other programs' languages.

Words after the language say more: `file=NAME` saves the block, `edit=NAME:LINE` replaces one line
of a saved file, `needs=MODULE` skips it without that module, and `slow` marks over about 3 s.
"""

import doctest
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from derive.checking.baseline import Baseline
from derive.checking.settings import settings_for

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUN = {"python", "console", "ipython", "toml", "json", "yaml"}
NOT_RUN = {"sh", "lua", "js", "text", ""}


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    options: dict[str, str]
    text: str

    @property
    def is_file(self):
        return "file" in self.options or "edit" in self.options

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks_of(page):
    for token in tokens_of(page):
        if token.type == "fence":
            language, *words = token.info.split() or [""]
            options = dict(word.partition("=")[::2] for word in words)
            yield Block(page, token.map[0] + 1, language, options, token.content)


BLOCKS = [block for page in PAGES for block in blocks_of(page)]


def examples(*languages):
    return [block for block in BLOCKS if block.language in languages and not block.is_file]


def case(subject, blocks, name):
    is_slow = any("slow" in block.options for block in blocks)
    return pytest.param(subject, id=name, marks=[pytest.mark.slow] if is_slow else [])


def each(*languages):
    return [case(block, [block], str(block)) for block in examples(*languages)]


def python_sessions():
    for page in PAGES:
        if blocks := [block for block in examples("python") if block.page == page]:
            yield case(blocks, blocks, page.name)


def prepare(block):
    """Fill the working folder as a reader who has followed the page this far would have."""
    if "needs" in block.options:
        pytest.importorskip(block.options["needs"])
    shutil.copytree(ROOT / "examples", "examples", dirs_exist_ok=True)
    for earlier in BLOCKS:
        if earlier.page != block.page or earlier.line >= block.line:
            continue
        if "file" in earlier.options:
            Path(earlier.options["file"]).write_text(earlier.text, "utf-8")
        if "edit" in earlier.options:
            name, number = earlier.options["edit"].split(":")
            lines = Path(name).read_text("utf-8").splitlines(keepends=True)
            lines[int(number) - 1] = earlier.text
            Path(name).write_text("".join(lines), "utf-8")


def shows(shown, output):
    """Whether the lines of `shown` are among those of `output`, in order."""
    remaining = iter(output.splitlines())
    lines = [line for line in shown.splitlines() if line.strip() != "..."]
    patterns = [".*".join(map(re.escape, line.split("..."))) for line in lines]
    return all(any(re.fullmatch(pattern, line) for line in remaining) for pattern in patterns)


def run_in_shell(command):
    python = shlex.quote(sys.executable)
    programs = f'python() {{ {python} "$@"; }}; derive() {{ python -m derive "$@"; }}'
    return subprocess.run(
        ["bash", "-c", f"{programs}; {command}"],
        env={**os.environ, "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


@pytest.fixture(autouse=True)
def empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_no_example_escapes_the_tests():
    for block in BLOCKS:
        assert set(block.options) <= {"file", "edit", "needs", "slow"}, str(block)
        if block.is_file:
            name = block.options.get("file") or block.options["edit"].split(":")[0]
            later = [b for b in examples(*RUN) if b.page == block.page and b.line > block.line]
            assert any(name in example.text for example in later), f"{block} is never used"
        elif block.language not in RUN:
            assert block.language in NOT_RUN, f"{block} needs file=NAME, or a known language"
            assert not re.search(r"^(\$ |>>> |derive )", block.text, re.M), f"{block} is not run"


def test_a_file_of_the_repository_is_shown_as_it_is():
    copies = [block for block in BLOCKS if block.options.get("file", "").startswith("examples/")]
    assert copies
    for block in copies:
        assert (ROOT / block.options["file"]).read_text("utf-8") == block.text, str(block)


@pytest.mark.filterwarnings("ignore::derive.codegen.ShortfallWarning")
@pytest.mark.parametrize("blocks", list(python_sessions()))
def test_python_runs_and_prints_what_is_shown(blocks):
    names = {"__name__": "manual"}
    for block in blocks:
        prepare(block)
        if block.text.startswith(">>>"):
            parser, path = doctest.DocTestParser(), str(block.page)
            session = parser.get_doctest(block.text, names, str(block), path, block.line)
            runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
            assert not runner.run(session, clear_globs=False).failed
            names = session.globs
        else:
            exec(compile("\n" * block.line + block.text, block.page, "exec"), names)
        for name in [name for name in names if name.startswith("test_")]:
            names.pop(name)()


@pytest.mark.slow
@pytest.mark.parametrize("block", each("console"))
def test_commands_print_what_is_shown(block):
    prepare(block)
    before, *parts = re.split(r"^\$ ", block.text, flags=re.M)
    assert parts and not before
    for part in parts:
        command, _, shown = part.partition("\n")
        result = run_in_shell(command)
        assert shows(shown, result.stdout), result.stdout
        # A command may fail only if the page shows what it then prints.
        assert result.returncode == 0 or shown.strip(".\n"), result.stdout


@pytest.mark.parametrize("block", each("ipython"))
def test_a_cell_runs(block):
    script = (
        "import sys; from IPython import InteractiveShell; shell = InteractiveShell();"
        "shell.run_cell('%load_ext derive'); assert shell.run_cell(sys.argv[1]).result"
    )
    result = run_in_shell("IPYTHONDIR=. " + shlex.join(["python", "-c", script, block.text]))
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize("block", each("toml", "json", "yaml"))
def test_configuration_loads(block):
    parse = {"toml": tomllib.loads, "json": json.loads, "yaml": yaml.safe_load}[block.language]
    assert parse(block.text)
    if "[tool.derive]" in block.text:
        Path("pyproject.toml").write_text(block.text, "utf-8")
        assert settings_for(Path()).file
    if '"derive baseline"' in block.text:
        Path("baseline.json").write_text(block.text, "utf-8")
        assert Baseline(Path("baseline.json")).files


def test_shown_lines_must_all_appear_in_order():
    assert shows("a ... c\n...\ne", "a b c\nd\ne\nf")
    assert not shows("e\nd", "d\ne")
    assert not shows("a", "a b")


def links_of(page):
    for token in tokens_of(page):
        for child in token.children or ():
            if child.type in ("link_open", "image"):
                yield child.attrs.get("href") or child.attrs["src"]
    yield from re.findall(r'<img src="(.*?)"', page.read_text("utf-8"))


def anchors_of(page):
    """The anchors that GitHub gives to headings."""
    tokens = tokens_of(page)
    titles = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_resolve(page):
    broken = []
    for link in links_of(page):
        if not re.match(r"\w+:", link):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(link)
    assert not broken


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links_of(PAGES[0])}
    assert set(PAGES[1:]) <= linked


def test_the_source_names_only_pages_that_exist():
    sources = [*(ROOT / "derive").rglob("*.py"), *(ROOT / "numeric").rglob("*.py")]
    text = "\n".join(source.read_text("utf-8") for source in sources)
    assert {ROOT / name for name in re.findall(r"docs/[\w-]+\.md", text)} <= set(PAGES)
