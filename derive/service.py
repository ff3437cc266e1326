"""What every front end asks for, with no terminal and no protocol."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from derive.checking import chains, documents, readers
from derive.checking.documents import CheckedNote
from derive.checking.sources import Note, Source
from derive.checking.steps import Checked
from derive.engine.dispatch import TIMEOUT

# Given what is counted and perhaps how many there are, it is told how many of how many are done.
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int, int], None]]]


def _unshown(things: str, total: int | None) -> AbstractContextManager[Callable[[int, int], None]]:
    return nullcontext(lambda done, total: None)


def check_paths(
    paths: Sequence[Path],
    given: Sequence[str] = (),
    timeout: float | None = None,
    progress: Progress = _unshown,
    docstrings: bool = False,
) -> list[Checked]:
    """Files and folders. A Python file that is named is executed, unless `docstrings` are read."""
    sources, files = readers.read_all(paths, given, docstrings), list[Checked]()
    if programs := [source for source in sources if isinstance(source, Source)]:
        with progress("steps", None) as told:
            files += chains.check(programs, timeout or TIMEOUT, told)
    if notes := [source for source in sources if isinstance(source, Note)]:
        with progress("documents", len(notes)) as told:
            files += documents.check(notes, timeout, told)
    by_path = {file.source.path: file for file in files}
    return [by_path[source.path] for source in sources]


def check_text(
    text: str, path: Path, given: Sequence[str] = (), timeout: float | None = None
) -> CheckedNote:
    """A document that is in memory, as if it stood at `path`. Nothing is executed."""
    return documents.check_one(readers.note_at(path, given, text=text), timeout)
