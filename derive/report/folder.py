"""Putting a report in its folder: all of it or none of it, and over nothing of the user's."""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from derive.errors import InputError
from derive.report.ownership import PICTURE, is_replaceable, sealed
from derive.report.pdf import PdfError, compile_pdf

HTML, TEX, PDF = PAGES = "index.html", "derivations.tex", "derivations.pdf"  # of every report


def ensure_writable(folder: Path, names: Iterable[str]) -> None:
    """Create the folder, and find out now whether these files could be put there."""
    require_replaceable(folder, names)
    with _explained(folder):
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()


def require_replaceable(folder: Path, names: Iterable[str]) -> None:
    with _explained(folder):
        if folder.exists() and not folder.is_dir():
            raise NotADirectoryError("it is not a folder")
        if foreign := [str(folder / name) for name in names if not is_replaceable(folder / name)]:
            raise InputError(
                f"the report would replace {', '.join(foreign)}, which derive did not write or "
                "which has been changed since; move that away, or choose another folder"
            )


def pictures_in(folder: Path) -> list[str]:
    """The names that a report of derivations may take for its pictures, or remove."""
    with _explained(folder):
        paths = folder.iterdir() if folder.is_dir() else ()
        return sorted(path.name for path in paths if PICTURE.fullmatch(path.name))


def write_files(
    folder: Path,
    latex: str,
    others: Mapping[str, Callable[[], str]],
    pictures: Mapping[str, bytes],
    stale: Iterable[str] = (),
) -> tuple[list[str], str]:
    """The names of the files written, and why there is no PDF, if so."""
    files: dict[str, bytes | None] = {**dict.fromkeys(stale), **pictures, TEX: latex.encode()}
    with ThreadPoolExecutor(1) as thread:  # TeX leaves a core free
        texts = {name: thread.submit(document) for name, document in others.items()}
        try:
            files[PDF], no_pdf = compile_pdf(latex, pictures)[0], ""
        except PdfError as error:
            files[PDF], no_pdf = None, str(error)  # an earlier PDF would contradict the rest
    files |= {name: text.result().encode() for name, text in texts.items()}
    publish(folder, files)
    return sorted(name for name in files if files[name] is not None), no_pdf


def publish(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """Replace these files, removing those given as None. The folder's other files stay."""
    require_replaceable(folder, files)  # again, as the work may have taken minutes
    # Staged inside the folder, because a rename is atomic only within one file system.
    with _explained(folder), TemporaryDirectory(prefix=".staging-", dir=folder) as staging:
        new, old = Path(staging, "new"), Path(staging, "old")
        new.mkdir()
        old.mkdir()
        for name, content in files.items():
            if content is not None:
                (new / name).write_bytes(sealed(name, content))
            if (folder / name).exists():
                shutil.copy2(folder / name, old / name, follow_symlinks=False)
        try:
            _move(files, new, folder)
        except BaseException:
            _move(files, old, folder)
            raise


def _move(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        if (source / name).exists() or (source / name).is_symlink():
            (source / name).replace(target / name)
        else:
            (target / name).unlink(missing_ok=True)


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"cannot write the report to {folder}: {cause}") from error
