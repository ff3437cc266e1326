"""What `derive check` works on: its arguments, filled in from the settings."""

import os
from collections.abc import Sequence
from pathlib import Path

from derive import service
from derive.checking.baseline import Baseline
from derive.checking.documents import CheckedNote
from derive.checking.settings import settings_for
from derive.checking.steps import Checked, file_of
from derive.errors import InputError
from derive.frontends.cli.console import bar


def default_paths() -> list[Path]:
    if paths := settings_for(Path()).paths:
        return list(paths)
    raise InputError("name a PATH to check, or set paths in derive.toml or in [tool.derive]")


def baseline_for(paths: Sequence[Path], named: Path | None, is_updated: bool) -> Baseline | None:
    found = {named} if named else {one for path in paths if (one := settings_for(path).baseline)}
    if len(found) > 1:
        listed = " and ".join(sorted(map(str, found)))
        raise InputError(f"the settings name the baselines {listed}; choose one with --baseline")
    if is_updated and not found:
        raise InputError("--update-baseline needs --baseline FILE, or a baseline in the settings")
    if is_updated and Path("-") in paths:
        raise InputError("a baseline records files, and not standard input")
    return Baseline(found.pop(), may_be_new=is_updated) if found else None


def checked(
    paths: Sequence[Path], given: Sequence[str], timeout: float | None, docstrings: bool
) -> list[Checked]:
    """Each document has its own nearest settings, as it has in an editor."""
    groups: dict[tuple[str, ...], list[Path]] = {}
    for path in paths:
        groups.setdefault(settings_for(path).declarations, []).append(path)
    files: dict[Path, Checked] = {}
    for declarations, group in groups.items():
        found = service.check_paths(group, [*declarations, *given], timeout, bar, docstrings)
        files |= {file.source.path: file for file in found}
        # A folder may hold another that has settings of its own.
        nested = [
            path
            for file in found
            if isinstance(file, CheckedNote) and file.steps
            if (path := file_of(file)) not in paths and os.path.isfile(path)
            if (own := settings_for(path)).file and own.declarations != declarations
        ]
        files |= {file.source.path: file for file in checked(nested, given, timeout, docstrings)}
    # One file may have been named in two ways.
    return list({os.path.abspath(path): file for path, file in files.items()}.values())
