"""Telling the files of a report from a user's own, by their content."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

PICTURE = re.compile(r"derivations-figure-[0-9]+\.pdf")
_COMMENTS = {".tex": b"\n%% %s\n", ".py": b"\n\n# %s\n", ".html": b"<!-- %s -->\n"}
_SEAL = b"derive replaces this file only while its checksum is "
_PDF_TITLES = (b"Derivations", b"".join(b"\\000%c" % letter for letter in b"Derivations"))


def sealed(name: str, content: bytes) -> bytes:
    """A text file ends with its checksum, so that a user's edit makes it theirs."""
    comment = _COMMENTS.get(Path(name).suffix)
    if comment is None:
        return content
    return content + comment % (_SEAL + sha256(content).hexdigest()[:16].encode())


def is_replaceable(path: Path) -> bool:
    """Whether there is nothing there, or only what derive wrote. It never writes a link."""
    if path.is_symlink() or not path.is_file():
        return not (path.is_symlink() or path.exists())
    content = path.read_bytes()
    if path.suffix in _COMMENTS and _SEAL in content:
        text = content.replace(b"\r\n", b"\n")  # git may have changed the ends of the lines
        return sealed(path.name, text[: -len(sealed(path.name, b""))]) == text
    if PICTURE.fullmatch(path.name):
        return _is_undated(content) and b"/Creator (Matplotlib" in content and _is_listed(path)
    return path.name in _MARKS and _MARKS[path.name](content)


def _is_undated(pdf: bytes) -> bool:
    """A report's PDFs have no date and no identifier. Other programs add them on saving."""
    return pdf.count(b"%%EOF") == 1 and not re.search(rb"/(CreationDate|ModDate) ?\(|/ID ?\[", pdf)


def _is_report_pdf(pdf: bytes) -> bool:
    marks = (title + b")/Subject()/Creator(LaTeX with hyperref)" for title in _PDF_TITLES)
    return _is_undated(pdf) and any(mark in pdf for mark in marks)


def _is_results(content: bytes) -> bool:
    with suppress(ValueError, RecursionError):
        if isinstance(top := json.loads(content), dict):
            return top.keys() >= {"format", "false_alarm_rate", "derivations", "lemmas"}
    return False


def _is_listed(picture: Path) -> bool:
    """Whether the report beside it names it."""
    lists = (picture.with_name(name) for name in ("results.json", "derivations.tex"))
    contents = ((path.name, path.read_bytes()) for path in lists if path.is_file())
    return any(_MARKS[name](text) and picture.name.encode() in text for name, text in contents)


# How each file is known where it has no checksum, which the first release did not write.
_MARKS: dict[str, Callable[[bytes], bool]] = {
    "derivations.tex": lambda text: text.startswith(b"% Written by derive. "),
    "formulas.py": lambda text: text.startswith(b'"""Formulas emitted by derive from proved'),
    "index.html": lambda text: bool(
        re.search(rb'<body class="derive">\s+<h1>(Derivations|Checked documents)</h1>', text)
    ),
    "results.json": _is_results,
    "derivations.pdf": _is_report_pdf,
}
