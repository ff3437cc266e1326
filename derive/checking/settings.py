"""A project's settings, from `derive.toml` or from `[tool.derive]` in `pyproject.toml`."""

import os
import re
import tomllib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from derive.checking.readers import fault_in_codes, require_declarations
from derive.display.prose import printable
from derive.documents.formats import Project, top_of
from derive.documents.formats.project import FAILURES
from derive.errors import InputError

_KEYS = ("paths", "given", "ignore", "baseline")
_OUR_TABLE = re.compile(r"^[\s\[]*tool\s*\.\s*derive\b", re.MULTILINE)


@dataclass(frozen=True)
class Settings:
    paths: tuple[Path, ...] = ()  # from the working folder. None of them is a Python file
    given: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    baseline: Path | None = None
    file: Path | None = field(default=None, compare=False)  # where they stand, if anywhere

    @property
    def declarations(self) -> tuple[str, ...]:
        """`given` and `ignore` together, as the service takes them."""
        return (*self.given, *(f"ignore {code} everywhere" for code in self.ignore))


def settings_for(path: Path, project: Project | None = None) -> Settings:
    """The nearest settings in the project, for a file or a folder. Raises `InputError`."""
    path = path / "derive.toml" if os.path.isdir(path) else path
    project = project or _project_of(path)
    for folder in project.folders(path):
        for file in (folder / "derive.toml", folder / "pyproject.toml"):
            try:
                if os.path.lexists(file) and (table := _table(file, project)) is not None:
                    return _settings(table, file, project.top)
            except FAILURES as error:
                cause = error.strerror if isinstance(error, OSError) else error
                raise InputError(printable(f"{os.path.relpath(file)}: {cause}")) from error
    return Settings()


def _project_of(path: Path) -> Project:
    """Outside a repository, the working folder is the project of the files under it."""
    top, here = top_of(path), Path.cwd()
    is_loose = not os.path.exists(top / ".git") and top.is_relative_to(here)
    return Project(here if is_loose else top)


def _table(file: Path, project: Project) -> object:
    if file.name == "derive.toml":
        return tomllib.loads(project.read(file))
    text = ""
    try:
        text = project.read(file)
        tools = tomllib.loads(text).get("tool")
    except FAILURES:
        if _OUR_TABLE.search(text):
            raise
        return None  # the fault is for other tools to report
    return tools.get("derive") if isinstance(tools, dict) else None


def _settings(table: object, file: Path, top: Path) -> Settings:
    if not isinstance(table, dict):
        raise InputError("tool.derive must be a table")
    if unknown := [key for key in table if key not in _KEYS]:
        raise InputError(f"there is no setting {unknown[0]!r}; choose from {', '.join(_KEYS)}")
    names, given, ignore = (_strings(table, key) for key in ("paths", "given", "ignore"))
    if fault := fault_in_codes(ignore):
        raise InputError(fault)
    _require_readable(given)
    paths = tuple(_within(name, file.parent, top) for name in names)
    if programs := [path for path in paths if path.suffix.lower() == ".py"]:
        raise InputError(
            f"paths names {programs[0].name}, but a setting never has a Python file executed; "
            "name it on the command line"
        )
    if not isinstance(baseline := table.get("baseline", ""), str):
        raise InputError("baseline must be a string")
    stored = _within(baseline, file.parent, top) if baseline else None
    return Settings(paths, given, ignore, stored, file)


def _strings(table: dict[str, Any], key: str) -> tuple[str, ...]:
    values = table.get(key, [])
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise InputError(f"{key} must be a list of strings")
    if spoilt := [value for value in values if re.search(r"[\b\f]|[\t\r\n][a-z]", value)]:
        raise InputError(f"{spoilt[0]!r} has a control character; put TeX in 'single quotes'")
    return tuple(values)


@lru_cache(maxsize=16)  # every file of a project asks
def _require_readable(given: tuple[str, ...]) -> None:
    try:
        require_declarations(given)
    except InputError as error:
        raise InputError(str(error).replace("--given", "given", 1)) from error


def _within(name: str, folder: Path, top: Path) -> Path:
    path = Path(os.path.relpath(folder / name))
    if not path.resolve().is_relative_to(top):
        raise InputError(f"{name} is outside the project")
    return path
