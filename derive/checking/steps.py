"""What the steps of a document and those of a Python file have in common."""

import os
import re
from pathlib import Path

from derive.checking.chains import CheckedFile, CheckedStep
from derive.checking.documents import CheckedNote
from derive.checking.matching import Entry
from derive.documents.findings import Finding
from derive.language.text import to_text

Checked = CheckedFile | CheckedNote
Step = CheckedStep | Finding
_DOCSTRING = re.compile(r"(.*\.(?i:py)):[\w.#]+")


def file_of(file: Checked) -> Path:
    """A docstring is a document of its own, called FILE.py:NAME."""
    path = file.source.path
    found = _DOCSTRING.fullmatch(path.name)
    return path.with_name(found[1]) if found and not os.path.lexists(path) else path


def is_docstring(file: Checked) -> bool:
    return isinstance(file, CheckedNote) and file_of(file).suffix.lower() == ".py"


def path_of(file: Checked, step: Step) -> Path:
    return step.position.path if isinstance(step, Finding) else file.source.path


def entry_of(file: Checked, step: Step) -> Entry:
    if isinstance(step, CheckedStep):
        claim = step.result.claim
        texts = to_text(claim.lhs), claim.relation, to_text(claim.rhs)
    elif step.lhs or step.rhs or not isinstance(file, CheckedNote):
        texts = step.lhs, step.relation, step.rhs
    else:
        row = file.source.document.atlas.row(step.position)
        texts = row.text[row.column - 1 :], "", ""
    return Entry(str(step.verdict), *(" ".join(text.split()) for text in texts))
