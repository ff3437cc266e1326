"""The files that a document may read: those of its repository, or of the folder that was named."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path

from derive.documents.formats.excerpts import check_length, decode
from derive.documents.formats.limits import MAX_DEPTH, MAX_TEXT
from derive.errors import InputError

FAILURES = (InputError, OSError, RuntimeError, ValueError)  # of finding or reading a file
_CLASS = re.compile(r"^[^%\n]*\\(documentclass|begin\{document\})", re.MULTILINE)
_NAMED_ROOT = re.compile(
    r"^(?:% *! *(?i:tex root) *= *|\\documentclass\[(?=[^\]\n]*\]\{subfiles\}))([^\]\n]+)", re.M
)
_INCLUSION = re.compile(
    r"\\(?:sub)?(?:input|include|file|import)(?:from)?\*?\s*"
    r"(?:\{([^{}]*)\}(?:\{([^{}]*)\})?|(?<= )([\w./-]+))"
)


class MissingError(InputError):
    pass


def top_of(path: Path, named: Path | None = None) -> Path:
    """The repository that holds the file; if none does, the folder named, or else its own."""
    folder = Path(os.path.realpath(named or path.parent))
    return next((f for f in (folder, *folder.parents) if os.path.exists(f / ".git")), folder)


class Project:
    def __init__(self, top: Path) -> None:
        self.top = top
        self._includers: dict[Path, dict[Path, Path]] = {}

    def folders(self, path: Path) -> list[Path]:
        """That of the file, and those above it in the project."""
        folder = Path(os.path.realpath(path.parent))
        return [one for one in (folder, *folder.parents) if one.is_relative_to(self.top)]

    def find(self, names: Iterable[str], folders: Iterable[Path]) -> Path:
        for path in (folder / name for folder, name in product(folders, names)):
            if os.path.isfile(path):
                plain = Path(os.path.normpath(path))
                return plain if plain.resolve() == path.resolve() else path
        raise MissingError("there is no such file")

    def read(self, path: Path) -> str:
        if not path.resolve().is_relative_to(self.top):
            raise InputError("it is outside the project")
        if not path.is_file():
            raise MissingError("there is no such file")
        with path.open("rb") as file:
            content = file.read(MAX_TEXT + 1)
        check_length(len(content))
        return decode(content)

    def texts(self, folder: Path, pattern: str) -> Iterator[tuple[Path, str]]:
        """The files that match and can be read."""
        with suppress(OSError):
            for path in sorted(folder.glob(pattern), key=lambda p: (p.stem != "main", p)):
                with suppress(*FAILURES):
                    yield path, self.read(path)

    def root_of(self, path: Path, text: str) -> Path | None:
        """The file that LaTeX is run on, if that is another. It may be one that cannot be read."""
        root = path
        parent: Path | None
        for _ in range(MAX_DEPTH):
            if named := _NAMED_ROOT.search(text):
                name = named[1].strip().strip('"').removesuffix(".tex")
                parent = Path(os.path.normpath(root.parent / f"{name}.tex"))
            elif _CLASS.search(text) or not (parent := self._includer(root)):
                break
            try:
                root, text = parent, self.read(parent)
            except FAILURES:
                return parent
        if root.resolve() == path.resolve():
            return None
        return root if path.is_absolute() else Path(os.path.relpath(root))

    def is_chapter(self, path: Path) -> bool:
        with suppress(*FAILURES):
            return path.suffix == ".tex" and self.root_of(path, self.read(path)) is not None
        return False

    def _includer(self, path: Path) -> Path | None:
        """The nearest file that includes this one, even in a comment."""
        for pattern, folder in product(("*.tex", "*/*.tex"), self.folders(path)):
            if folder / pattern not in self._includers:
                pairs = [pair for one in self.texts(folder, pattern) for pair in self._pairs(*one)]
                self._includers[folder / pattern] = dict(reversed(pairs))
            if parent := self._includers[folder / pattern].get(path.resolve()):
                return parent
        return None

    def _pairs(self, path: Path, text: str) -> Iterator[tuple[Path, Path]]:
        folders = self.folders(path)
        for parts in dict.fromkeys(_INCLUSION.findall(text)):
            name = os.path.join(*filter(None, parts), "").rstrip("/ ")
            with suppress(*FAILURES):
                if (part := self.find([f"{name}.tex", name], folders).resolve()) != path:
                    yield part, path
