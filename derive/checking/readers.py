"""The reader for each suffix."""

from collections.abc import Callable
from pathlib import Path

from derive.checking import python
from derive.checking.sources import Problem, Source

READERS: dict[str, Callable[[Path, bytes], Source]] = {".py": python.read}


def read(path: Path) -> Source:
    """Whatever is wrong with the file is among the result's problems."""
    try:
        if not path.is_file():
            path.stat()
            return _unread(path, "it is a folder" if path.is_dir() else "it is not a regular file")
        if (reader := READERS.get(path.suffix.lower())) is None:
            return _unread(path, f"derive reads only files that end in {', '.join(READERS)}")
        content = path.read_bytes()
    except OSError as error:
        return _unread(path, f"cannot read it: {error.strerror}")
    return reader(path, content)


def _unread(path: Path, cause: str) -> Source:
    return Source(path, problems=(Problem(cause),))
