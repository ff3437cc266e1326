"""What earlier runs found. Any entry may be missing or damaged; it is then worked out again."""

import os
import re
import sys
import time
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkstemp
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from derive.checking.encoding import decode, encode

VARIABLE = "DERIVE_CACHE"
DAY = 24 * 3600
LONGEST = 30 * DAY
_OWN_FILE = re.compile(r"[0-9a-f]{64}(\.\w+)?")
_LIBRARIES = ("flint", "mpmath", "sympy", "z3")


class Kept(NamedTuple):
    value: Any
    until: float  # on `time.time`


class Cache:
    """A file for each entry, renamed into place, so that concurrent runs need no lock."""

    def __init__(self) -> None:
        setting = os.environ.get(VARIABLE)
        root = Path(setting).absolute() if setting else user_cache_path("derive", appauthor=False)
        self._folder = None if setting == "off" else root / "verdicts"
        self._version = b"" if self._folder is None else _version()

    def get(self, key: object) -> Kept | None:
        with suppress(Exception):  # whatever is wrong with an entry, it is a miss
            if path := self._path(key):
                checksum, content = path.read_bytes().split(b"\n", 1)
                if checksum == _checksum(path, content):
                    value, until = decode(content)
                    return Kept(value, until) if time.time() < until else None
        return None

    def put(self, key: object, kept: Kept) -> None:
        with suppress(OSError, TypeError, RecursionError):
            if (path := self._path(key)) and kept.until > time.time():
                content = encode((kept.value, int(kept.until)))
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                handle, name = mkstemp(prefix=f"{path.name}.", dir=path.parent)
                with open(handle, "wb") as file:
                    file.write(_checksum(path, content) + b"\n" + content)
                os.replace(name, path)

    def sweep(self) -> None:
        """Once a day, delete the entries that are too old to be of use."""
        if self._folder is None:
            return
        with suppress(OSError):
            mark, now = self._folder / "swept", time.time()
            if not mark.exists() or mark.stat().st_mtime < now - DAY:
                mark.touch()
                for path in self._folder.iterdir():
                    if path.lstat().st_mtime < now - LONGEST and _is_entry(path):
                        path.unlink()

    def _path(self, key: object) -> Path | None:
        return self._folder and self._folder / sha256(self._version + encode(key)).hexdigest()


def _is_entry(path: Path) -> bool:
    """By its checksum too, as the folder may be one that the user chose."""
    if not _OWN_FILE.fullmatch(path.name) or path.is_symlink() or not path.is_file():
        return False
    checksum, _, content = path.read_bytes().partition(b"\n")
    return checksum == _checksum(path.with_suffix(""), content)


def _checksum(path: Path, content: bytes) -> bytes:
    return sha256(path.name.encode() + content).hexdigest().encode()


@cache
def _version() -> bytes:
    """A hash of derive's own code, of Python's version, and of which libraries are installed."""
    digest, package = sha256(sys.version.encode()), Path(__file__).parents[1]
    for path in sorted(package.rglob("*.py")):
        digest.update(sha256(path.read_bytes()).digest())
    for spec in map(find_spec, _LIBRARIES):
        if spec and spec.origin:
            digest.update(repr((spec.origin, os.stat(spec.origin).st_mtime)).encode())
    return digest.digest()
