"""Telling the files of a report from a user's own, by their content."""

import json
import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

PICTURE = re.compile(r"derivations-figure-[0-9]+\.pdf")
_SEAL = b"derive replaces this file only while its checksum is "
# The end of each kind of text file, and what takes its place to hold the checksum.
_ENDS = {
    ".tex": (b"", b"\n%% " + _SEAL + b"%s\n"),
    ".py": (b"", b"\n\n# " + _SEAL + b"%s\n"),
    ".html": (b"", b"<!-- " + _SEAL + b"%s -->\n"),
    ".json": (b"\n}\n", b',\n  "checksum": "%s"\n}\n'),
}
# The first release wrote no checksums, so its files are known by their headings. A sealed file is
# headed differently, or it would pass for one of those once its checksum was deleted.
_HEADINGS = {
    "derivations.tex": (b"% Written by derive. Build it", b"% Written by derive. Compile it"),
    "formulas.py": (b'"""Formulas emitted by derive from', b'"""Formulas that derive emitted from'),
    "index.html": (b'<body class="derive">', b'<body class="derive sealed">'),
}
_FIRST_KEYS = "format passed seed samples digits false_alarm_rate derivations lemmas"
_PDF_TITLES = (b"Derivations", b"".join(b"\\000%c" % letter for letter in b"Derivations"))


def sealed(name: str, content: bytes) -> bytes:
    """A text file ends with its checksum, so that a user's edit makes it theirs."""
    if name in _HEADINGS:
        content = content.replace(*_HEADINGS[name], 1)
    if (suffix := Path(name).suffix) not in _ENDS:
        return content
    end, seal = _ENDS[suffix]
    body = content.removesuffix(end)
    return body + seal % _checksum(body)


def is_replaceable(path: Path) -> bool:
    """Whether there is nothing there, or only what derive wrote. It never writes a link."""
    if path.is_symlink() or not path.is_file():
        return not (path.is_symlink() or path.exists())
    content = path.read_bytes()
    if path.suffix in _ENDS:
        text = content.replace(b"\r\n", b"\n")  # git may have changed the ends of the lines
        _, seal = _ENDS[path.suffix]
        body = text[: -len(seal % _checksum(b""))]
        return text == body + seal % _checksum(body) or _is_of_first_release(path.name, text)
    if PICTURE.fullmatch(path.name):
        return _is_undated(content) and b"/Creator (Matplotlib" in content and _is_listed(path)
    return path.name == "derivations.pdf" and _is_report_pdf(content)


def _checksum(body: bytes) -> bytes:
    return sha256(body).hexdigest()[:16].encode()


def _is_undated(pdf: bytes) -> bool:
    """A report's PDFs have no date and no identifier. Other programs add them on saving."""
    return pdf.count(b"%%EOF") == 1 and not re.search(rb"/(CreationDate|ModDate) ?\(|/ID ?\[", pdf)


def _is_report_pdf(pdf: bytes) -> bool:
    marks = (title + b")/Subject()/Creator(LaTeX with hyperref)" for title in _PDF_TITLES)
    return _is_undated(pdf) and any(mark in pdf for mark in marks)


def _is_listed(picture: Path) -> bool:
    """Whether the report beside it names it."""
    lists = (picture.with_name(name) for name in ("results.json", "derivations.tex"))
    ours = (path for path in lists if path.is_file() and is_replaceable(path))
    return any(picture.name.encode() in path.read_bytes() for path in ours)


def _is_of_first_release(name: str, text: bytes) -> bool:
    if name == "results.json":
        return _is_first_results(text)
    if name not in _HEADINGS or _SEAL in text:
        return False
    heading, _ = _HEADINGS[name]
    if name == "index.html":
        return bool(re.search(heading + rb"\s+<h1>(Derivations|Checked documents)</h1>", text))
    return text.startswith(heading)


def _is_first_results(text: bytes) -> bool:
    """It has just that release's keys and layout. Every later derivation has the key `sympy`."""
    with suppress(ValueError, TypeError, RecursionError):
        top = json.loads(text)
        return (
            " ".join(top) == _FIRST_KEYS
            and all("sympy" not in derivation for derivation in top["derivations"])
            and text.decode() == json.dumps(top, indent=2, ensure_ascii=False) + "\n"
        )
    return False
