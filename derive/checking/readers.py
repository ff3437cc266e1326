"""From the paths on the command line to what each file holds."""

import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import get_args

from derive.checking import python
from derive.checking.sources import Note, Problem, Source
from derive.documents.document import Maths, Position
from derive.documents.findings import Code
from derive.documents.formats import (
    Document,
    Project,
    document_in,
    document_of,
    require_readable,
    top_of,
)
from derive.documents.formats.excerpts import decode
from derive.documents.formats.limits import MAX_FILE
from derive.errors import InputError, explain

DOCUMENTS = (".md", ".markdown", ".mdx", ".qmd", ".rmd", ".rst", ".tex", ".ipynb", ".txt")
STANDARD_INPUT = Path("<stdin>")
_NOT_NOTES = {"node_modules", "site-packages", "__pycache__"}
CODES = tuple(code for code in get_args(Code) if code)
_REPORT = b"% Written by derive."


def read_all(
    paths: Sequence[Path], given: Sequence[str] = (), docstrings: bool = False
) -> list[Source | Note]:
    """A folder stands for its documents. A Python file runs only if it is named.

    With `docstrings`, none runs, and each docstring that holds a formula is a document.
    """
    require_declarations(given)
    named = named_paths(paths)
    project_at = cache(Project)
    found = {
        one: project_at(top_of(one, None if one == path else path))
        for path in named
        for one in _files_of(path, (*DOCUMENTS, ".py") if docstrings else DOCUMENTS)
    }
    sources: dict[Path, Sequence[Source | Note]] = {}
    included: set[str] = set()
    # Roots come first, so that a book is not read again for each of its chapters.
    for path in sorted(found, key=lambda path: found[path].is_chapter(path)):
        if path not in named and not Path(os.path.realpath(path)).is_relative_to(found[path].top):
            sources[path] = [_unread(path, "it is a link out of the project")]
        elif docstrings and path.suffix.lower() == ".py":
            sources[path] = _docstrings(path, given, found[path])
        elif path in named or os.path.realpath(path) not in included:
            sources[path] = [source := read(path, given, found[path])]
            parts = source.document.included if isinstance(source, Note) else []
            included.update(map(os.path.realpath, parts))
    kept = (path for path in found if path in named or os.path.realpath(path) not in included)
    return [source for path in kept for source in sources[path]]


def named_paths(paths: Sequence[Path]) -> list[Path]:
    return list(dict.fromkeys(STANDARD_INPUT if path == Path("-") else path for path in paths))


def read(path: Path, given: Sequence[str] = (), project: Project | None = None) -> Source | Note:
    """Whatever is wrong with the file is among the result's problems."""
    if path.suffix.lower() != ".py":
        return note_at(path, given, project)
    try:
        content = _content(path)
    except (OSError, InputError) as error:
        return _unread(path, error)
    return python.read(path, content)


def note_at(
    path: Path, given: Sequence[str] = (), project: Project | None = None, text: str | None = None
) -> Note:
    """With `text`, as if the file held that."""
    content = partial(_content, path) if text is None else partial(text.encode, errors="replace")
    return _note(path, lambda: document_of(path, content(), given, project))


def _docstrings(path: Path, given: Sequence[str], project: Project) -> list[Note]:
    """Each is called `FILE.py:NAME`. Its steps have their places in the file."""
    from derive.documents.formats.docstrings import docstrings_of

    try:
        found = docstrings_of(text := decode(_content(path)))
    except (OSError, InputError) as error:
        return [_unread(path, error)]
    notes, seen = [], Counter[str]()
    for docstring in found:
        seen[name := docstring.name] += 1
        title = path.name + (f":{name}" if name else "") + (f"#{seen[name]}" * (seen[name] > 1))
        document = partial(document_in, path, text, docstring, given, project)
        notes.append(_note(path.with_name(title), document))
    return [x for x in notes if x.document.has_maths or x.problems] or [Note(path, Document())]


def _note(path: Path, reader: Callable[[], Document]) -> Note:
    try:
        document = reader()
        found = [*document.problems, *_unknown_codes(document)]
    except (OSError, InputError) as error:
        return _unread(path, error)
    except Exception as error:
        return _unread(path, f"derive failed to read it: {explain(error)}")
    return Note(path, document, tuple(Problem.at(*each) for each in found))


def _unread(path: Path, cause: str | Exception) -> Note:
    message = f"cannot read it: {cause.strerror}" if isinstance(cause, OSError) else str(cause)
    return Note(path, Document(), (Problem(message),))


def is_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return file.read(len(_REPORT)) == _REPORT
    return False


def _unknown_codes(document: Document) -> Iterator[tuple[Position, str]]:
    """A misspelt `derive: ignore CODE` would silence nothing, and nobody would be told."""
    for block in (one for one in document.blocks if isinstance(one, Maths) and one.is_declaration):
        first, *words = block.text.replace(",", " ").split() or [""]
        codes = [word for word in words if word != "everywhere"]
        if first == "ignore" and (fault := fault_in_codes(codes or [""])):
            yield block.places[0], fault


def fault_in_codes(codes: Sequence[str]) -> str:
    for code in (code for code in codes if code not in CODES):
        cause = f"no message has the code {code!r}" if code else "name a code to ignore"
        return f"{cause}; choose from {', '.join(CODES)}"
    return ""


def require_declarations(given: Sequence[str]) -> None:
    """Raises `InputError` for one that cannot be read."""
    document = document_of(Path("empty.txt"), b"", given) if given else Document()
    for _, message in _unknown_codes(document):
        raise InputError(f"cannot read --given: {message}")
    require_readable(given)


def _content(path: Path) -> bytes:
    if path == STANDARD_INPUT:
        content = sys.stdin.buffer.read(MAX_FILE + 1)
    elif path.is_dir():
        os.listdir(path)
        raise InputError(f"the folder holds no file that ends in {', '.join(DOCUMENTS)}")
    elif not path.is_file():
        path.stat()
        raise InputError("it is not a regular file")
    elif path.suffix.lower() not in (*DOCUMENTS, ".py"):
        raise InputError(f"derive reads only files that end in {', '.join(DOCUMENTS)} or .py")
    else:
        with path.open("rb") as file:
            content = file.read(MAX_FILE + 1)
    if len(content) > MAX_FILE:
        raise InputError(f"it is larger than {MAX_FILE:,} bytes")
    return content


def _files_of(path: Path, suffixes: Sequence[str]) -> list[Path]:
    """What cannot be listed stands for itself, so that reading it gives the cause."""
    return (os.path.isdir(path) and sorted(_documents_in(path, suffixes))) or [path]


def _documents_in(folder: Path, suffixes: Sequence[str]) -> Iterator[Path]:
    errors: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_NOTES]
        for path in (Path(parent, name) for name in names if name[0] != "."):
            if path.suffix.lower() in suffixes and not (os.path.isfile(path) and is_report(path)):
                yield path
    yield from (Path(error.filename) for error in errors)
