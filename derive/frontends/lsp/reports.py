"""A document as the editor holds it, checked. Nothing here executes a file."""

import os
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from derive.checking import readers
from derive.checking.documents import CheckedNote
from derive.checking.rechecking import Rechecker
from derive.checking.settings import settings_for
from derive.checking.sources import Note, Problem
from derive.documents.findings import Finding
from derive.documents.formats import Project, top_of
from derive.documents.formats.excerpts import decode
from derive.documents.formats.project import FAILURES
from derive.errors import InputError
from derive.frontends.lsp.fixes import Fix, fixes_for
from derive.frontends.lsp.rows import Rows

Buffers = Mapping[Path, str]  # the text of each open file, by its real path


def real(path: Path) -> Path:
    return Path(os.path.realpath(path))


class _Unsaved(Project):
    """An open file is read from its buffer."""

    buffers: Buffers

    def read(self, path: Path) -> str:
        text = self.buffers.get(real(path))
        if text is None or not real(path).is_relative_to(self.top):
            return super().read(path)
        return decode(text.encode(errors="replace"))


class Report:
    def __init__(self, note: CheckedNote, buffers: Buffers, top: Path, is_whole: bool) -> None:
        self.note, self.buffers, self._project = note, buffers, Project(top)
        self.is_whole = is_whole  # or else some sections still have their earlier verdicts
        self.fixes: dict[int, list[Fix]] = {}  # by the identity of a step
        document = note.source.document
        self.rows = Rows(document, self._text_of)
        # The files whose steps it holds, by their real paths; and those too that only give macros.
        self.shown = {real(one): one for one in (note.source.path, *document.included)}
        self.read = {*self.shown, *map(real, document.atlas.paths)}

    def _text_of(self, path: Path) -> str:
        with suppress(*FAILURES):
            text = self.buffers.get(real(path))
            return self._project.read(path) if text is None else text
        return ""


class Checker:
    """For one thread. Its work raises `Superseded` soon after `is_stale` is set."""

    def __init__(self) -> None:
        self._rechecker = Rechecker()
        self._projects: dict[Path, _Unsaved] = {}

    def look_again(self) -> None:
        """Files have changed, so a chapter may have another root."""
        self._projects = {}

    def report(
        self,
        path: Path,
        buffers: Buffers,
        is_stale: threading.Event,
        earlier: Report | None,
        meanwhile: Callable[[Report], None],
    ) -> Report:
        note, top = self._read(path, buffers), top_of(path)

        def show(part: CheckedNote) -> None:
            meanwhile(Report(part, buffers, top, is_whole=False))

        before = earlier.note if earlier else None
        checked = self._rechecker.check(note, is_stale, show, before)
        return Report(checked, buffers, top, is_whole=True)

    def fixes(self, report: Report, steps: list[Finding], is_stale: threading.Event) -> list[Fix]:
        """For the steps of one message."""

        def trial(fix: Fix) -> CheckedNote:
            file = fix.span.start.path
            buffers = {**report.buffers, real(file): fix.applied(report.rows.text_of(file))}
            return self._rechecker.check(self._read(report.note.source.path, buffers), is_stale)

        for step in (step for step in steps if id(step) not in report.fixes):
            report.fixes[id(step)] = fixes_for(step, report.note, report.rows, trial)
        found = (fix for step in steps for fix in report.fixes[id(step)])
        return list({(fix.span, fix.text): fix for fix in found}.values())

    def _read(self, path: Path, buffers: Buffers) -> Note:
        project = self._projects.setdefault(top := top_of(path), _Unsaved(top))
        project.buffers = buffers
        try:
            given, problems = settings_for(path).declarations, list[Problem]()
        except InputError as error:
            given, problems = (), [Problem(str(error))]
        note = readers.note_at(path, given, project, buffers[real(path)])
        return replace(note, problems=(*problems, *note.problems))
