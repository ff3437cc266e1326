"""What has got worse since the baseline."""

import re
from collections.abc import Sequence
from pathlib import Path

from derive.checking.baseline import DOCSTRINGS, Baseline, Key, Part
from derive.checking.documents import CheckedNote
from derive.checking.matching import Entry, squeezed, successors
from derive.checking.sources import Place, Problem
from derive.checking.steps import Checked
from derive.documents.findings import ACCEPTED
from derive.documents.formats import Project, top_of
from derive.documents.formats.project import FAILURES
from derive.results import Verdict

_COMMENT = re.compile(r"<!--.*?-->|(?<!\\)%[^\n]*", re.DOTALL)
_RELATION = r"(?:[=<>≤≥]|\\[A-Za-z]+?)"


class Comparison:
    """Steps are held by their identity, as equal ones may stand in two files."""

    def __init__(self, baseline: Baseline, files: Sequence[Checked]) -> None:
        self.known: set[int] = set()  # the baseline has them, with the same verdict
        self.lost: dict[int, Entry] = {}  # no longer accepted: what each was
        self.unchecked: list[Problem] = []  # accepted, and now not even read
        self.is_current = True
        for key, part in baseline.parts(files).items():
            self._add(baseline, key, part)

    def _add(self, baseline: Baseline, key: Key, part: Part) -> None:
        steps, new = part.steps, part.entries
        stored = _stored_as(baseline, key, new)
        old = baseline.files.get(stored, [])
        # Apart from its root, a chapter lacks what the other chapters say, and so proves less.
        is_out_of_context = stored.within != key.within and not baseline.is_gone(Key(stored.within))
        self.is_current &= old == new or is_out_of_context
        heirs = successors(old, new)
        deleted = [one for i, one in enumerate(old) if one.verdict in ACCEPTED and i not in heirs]
        for i, j in [(one, heir) for one in heirs for heir in heirs[one]]:
            is_same = old[i].text == new[j].text
            is_excused = is_same and is_out_of_context and new[j].verdict != Verdict.REFUTED
            if is_excused or (is_same and old[i].verdict == new[j].verdict):
                self.known.add(id(steps[j]))
            elif old[i].verdict in ACCEPTED and new[j].verdict not in ACCEPTED:
                self.lost[id(steps[j])] = old[i]
        if deleted and not part.checked.source.problems:
            self.unchecked += _unchecked(part, deleted)


def _stored_as(baseline: Baseline, key: Key, steps: Sequence[Entry]) -> Key:
    """Its own entry, or its entry in another root, or that of the file it was renamed from."""
    if key in baseline.files:
        return key
    is_program = key.path.lower().endswith(".py")
    others = [k for k in baseline.files if (k.within == DOCSTRINGS) == (key.within == DOCSTRINGS)]
    if not is_program and (elsewhere := [other for other in others if other.path == key.path]):
        return elsewhere[0]
    texts = {step.text for step in steps}
    shares = {
        other: sum(step.text in texts for step in stored) / len(stored)
        for other in others
        if (stored := baseline.files[other]) and baseline.is_gone(other)
    }
    return max((k for k in shares if shares[k] >= 0.5), key=shares.__getitem__, default=key)


def _unchecked(part: Part, deleted: Sequence[Entry]) -> list[Problem]:
    """To delete a step is no fault. These were not deleted: they are only no longer reached."""
    file, path = part.checked, part.path
    if isinstance(file, CheckedNote):
        text, places = _visible(path)
        read = "\n".join("".join(step.text) for step in part.entries)
        found = [
            (step, places[match.start()])
            for step in deleted
            if not (pattern := _pattern(step)).search(read) and (match := pattern.search(text))
        ]
    else:
        leaving = file.source.early_exit
        found = [(step, leaving.place or Place(1)) for step in deleted if leaving]
    return [
        Problem(f"{shown(step)} was {step.verdict}, and is no longer checked", place, path)
        for step, place in found
    ]


def shown(step: Entry) -> str:
    return f"{step.lhs} {step.relation} {step.rhs}".strip()


def _pattern(step: Entry) -> re.Pattern[str]:
    lhs, _, rhs = step.text
    return re.compile(re.escape(lhs) + _RELATION + re.escape(rhs))


def _visible(path: Path) -> tuple[str, list[Place]]:
    """A file's text without comments and layout, and the line of each character."""
    try:
        text = Project(top_of(path)).read(path)
    except FAILURES:
        return "", []
    lines = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text).split("\n")
    kept = [(squeezed(line), Place(number)) for number, line in enumerate(lines, start=1)]
    return "".join(line for line, _ in kept), [place for line, place in kept for _ in line]
