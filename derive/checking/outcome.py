"""What a run of `check` came to: which steps fail it, and what else is wrong."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from derive.checking.chains import CheckedFile
from derive.checking.documents import CheckedNote
from derive.checking.readers import named_paths
from derive.checking.regressions import Comparison, shown
from derive.checking.sources import Problem
from derive.checking.steps import Checked, Step, file_of
from derive.documents.findings import Finding
from derive.report.notes import PASSING
from derive.results import Verdict

_CAVEATS = ("guess", "restriction")


@dataclass(frozen=True)
class Outcome:
    """Each problem that it yields has its path."""

    files: Sequence[Checked]
    named: Sequence[Path] = ()
    is_strict: bool = False
    comparison: Comparison | None = None

    def fails(self, step: Step) -> bool:
        if not self._is_news(step):
            return False
        if self.comparison and id(step) in self.comparison.lost:
            return True
        return step.verdict not in PASSING if self.is_strict else step.verdict == Verdict.REFUTED

    def has_caveat(self, step: Step) -> bool:
        return isinstance(step, Finding) and step.code in _CAVEATS and self._is_news(step)

    def history(self, step: Step) -> list[str]:
        """What the baseline says of a step that is no longer accepted."""
        was = self.comparison.lost.get(id(step)) if self.comparison else None
        return [f"In the baseline, {shown(was)} is {was.verdict}."] if was else []

    @property
    def unchecked(self) -> list[Problem]:
        return self.comparison.unchecked if self.comparison else []

    @property
    def faults(self) -> int:
        return len(self.unchecked) + sum(self.fails(s) for file in self.files for s in file.steps)

    @property
    def has_failed(self) -> bool:
        return bool(self.faults or (self.is_strict and any(self.omissions())))

    def errors(self) -> Iterator[Problem]:
        for file in self.files:
            for problem in file.source.problems:
                yield problem._replace(path=problem.path or file_of(file))

    def omissions(self) -> Iterator[Problem]:
        """Early exits and, if strict, each named file or folder that has no step."""
        for file in self.files:
            if isinstance(file, CheckedFile) and (leaving := file.source.early_exit):
                yield leaving._replace(path=file.source.path)
        checked = [file_of(file) for file in self.files if file.steps or file.source.problems]
        for path in named_paths(self.named if self.is_strict else ()):
            if not any(_is_in(one, path) for one in checked):
                yield Problem("--strict found no step to check", path=path)

    def internal_errors(self) -> Iterator[Problem]:
        for note in (file for file in self.files if isinstance(file, CheckedNote)):
            places = dict.fromkeys(note.failures, Problem("", path=file_of(note)))
            for step in reversed(note.steps):
                if step.code == "internal":
                    places[step.reason] = Problem.at(step.position, "")
            for failure, place in places.items():
                yield place._replace(message=f"internal error, please report it: {failure}")

    def all_errors(self) -> list[Problem]:
        return [*self.errors(), *self.internal_errors()]

    def _is_news(self, step: Step) -> bool:
        return not step.is_silenced and not (self.comparison and id(step) in self.comparison.known)


def _is_in(path: Path, named: Path) -> bool:
    return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(named))
