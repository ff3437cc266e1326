"""The stored verdicts of a project. docs/continuous-integration.md describes the format."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from derive.checking.documents import CheckedNote
from derive.checking.matching import Entry
from derive.checking.steps import Checked, Step, entry_of, file_of, is_docstring, path_of
from derive.documents.formats import GIVEN
from derive.documents.formats.limits import MAX_FILE
from derive.errors import InputError
from derive.report.notes import VERDICTS

FORMAT, _KIND = 1, "derive baseline"
DOCSTRINGS = "docstrings"


class Key(NamedTuple):
    """A file has other verdicts as a part of its root, and a Python file in its docstrings."""

    path: str  # from the baseline's folder
    within: str = ""  # the root that includes it, or DOCSTRINGS


@dataclass
class Part:
    """What a run found in one file."""

    path: Path
    checked: Checked
    steps: list[Step] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)


class Baseline:
    def __init__(self, path: Path, may_be_new: bool = False) -> None:
        is_new = not os.path.lexists(path)
        if is_new and not may_be_new:
            raise InputError(f"there is no baseline {path}; write it with --update-baseline")
        if is_new and not os.path.isdir(path.parent):
            raise InputError(f"cannot write the baseline {path}: there is no such folder")
        self.files = {} if is_new else _read(path)
        self.path, self.folder = path, Path(os.path.realpath(path)).parent

    def parts(self, files: Sequence[Checked]) -> dict[Key, Part]:
        """These files, and those that they include."""
        parts: dict[Key, Part] = {}
        for file in files:
            root, own = file_of(file), DOCSTRINGS if is_docstring(file) else ""
            included = file.source.document.included if isinstance(file, CheckedNote) else []
            steps: dict[Path, list[Step]] = {path: [] for path in (root, *included)}
            for step in file.steps:
                steps.setdefault(path_of(file, step), []).append(step)
            steps.pop(GIVEN, None)
            for path, found in steps.items():
                key = Key(self._name(path), own if path == root else self._name(root))
                part = parts.setdefault(key, Part(path, file))
                part.steps += found
                part.entries += [entry_of(file, step) for step in found]
        return parts

    def is_gone(self, key: Key) -> bool:
        return not os.path.lexists(self.folder / key.path)

    def update(self, files: Sequence[Checked], named: Sequence[Path]) -> None:
        """Replace the entries of these files, and of those that have left the named folders."""
        roots = {self._name(file_of(file)) for file in files}
        folders = [Path(os.path.realpath(path)) for path in named if os.path.isdir(path)]

        def is_stale(key: Key) -> bool:
            root = key if key.within in ("", DOCSTRINGS) else Key(key.within)
            place = Path(os.path.normpath(self.folder / root.path))
            has_left = self.is_gone(root) and any(map(place.is_relative_to, folders))
            return has_left or key.within in roots

        # Read again, as the check may have taken minutes.
        stored = Baseline(self.path, may_be_new=True).files
        kept = {key: steps for key, steps in stored.items() if not is_stale(key)}
        kept |= {key: part.entries for key, part in self.parts(files).items()}
        _write(self.path, _text({key: steps for key, steps in kept.items() if steps}))

    def _name(self, path: Path) -> str:
        place = Path(os.path.realpath(path.parent), path.name)
        return Path(os.path.relpath(place, self.folder)).as_posix()


def _read(path: Path) -> dict[Key, list[Entry]]:
    try:
        is_plausible = path.is_file() and path.stat().st_size <= MAX_FILE
        text = path.read_text("utf-8-sig") if is_plausible else ""
        top = json.loads(text)
        if top["kind"] != _KIND:
            raise ValueError
        if top["format"] == FORMAT:
            files = {
                Key(file["path"], file.get("within", "")): [Entry(*row) for row in file["steps"]]
                for file in top["files"]
            }
            rows = [row for steps in files.values() for row in steps]
            are_texts = all(isinstance(part, str) for row in (*files, *rows) for part in row)
            if not are_texts or any(row.verdict not in VERDICTS for row in rows):
                raise ValueError
            return files
    except OSError as error:
        raise InputError(f"cannot read the baseline {path}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        advice = "move it away, or name another file"
        raise InputError(f"{path} is not a baseline, or is damaged; {advice}") from error
    raise InputError(
        f"the baseline {path} has format {top['format']!r}, and this derive reads only {FORMAT}"
    )


def _text(files: dict[Key, list[Entry]]) -> str:
    """A line for each step, and no line numbers, so that a diff shows only what changed."""
    parts = []
    for key, steps in sorted(files.items()):
        within = f', "within": {_json(key.within)}' if key.within else ""
        rows = ",\n".join(f"      {_json(step)}" for step in steps)
        parts.append(f'\n    {{"path": {_json(key.path)}{within}, "steps": [\n{rows}\n    ]}}')
    listed = ",".join(parts)
    return f'{{\n  "kind": "{_KIND}",\n  "format": {FORMAT},\n  "files": [{listed}\n  ]\n}}\n'


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _write(path: Path, text: str) -> None:
    target = Path(os.path.realpath(path))
    try:
        with TemporaryDirectory(prefix=".staging-", dir=target.parent) as staging:
            new = Path(staging, target.name)
            new.write_bytes(text.encode(errors="backslashreplace"))
            if target.exists():
                shutil.copymode(target, new)
            new.replace(target)
    except OSError as error:
        raise InputError(f"cannot write the baseline {path}: {error.strerror}") from error
