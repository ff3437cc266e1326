"""A run's messages for a pull request: as GitHub's workflow commands, or as SARIF 2.1.0."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

from derive.checking import messages
from derive.checking.chains import CheckedFile
from derive.checking.documents import CheckedNote
from derive.checking.outcome import Outcome
from derive.checking.readers import STANDARD_INPUT
from derive.checking.sources import Place, Problem
from derive.display.maths import Maths
from derive.display.prose import printable
from derive.display.theorems import findings, plain
from derive.documents.formats import GIVEN, top_of
from derive.results import Verdict

Level = Literal["error", "warning", "note"]
RULES = {
    "false-step": "The step has a counterexample.",
    "guess": "The step needs something that the page does not say.",
    "restriction": "The step holds only in a special case.",
    "condition": "The step holds where it is defined, or given an earlier claim.",
    "undeclared": "A declaration or a definition may decide the step.",
    "equation": "The step is no identity, but may be an equation to solve.",
    "consequence": "The step is said to follow from another, and that could not be shown.",
    "optimum": "The step states an optimum, and that could not be shown.",
    "approximation": "The step is an approximation.",
    "premise": "What the step rests on is false, or is the step over again.",
    "undecided": "Neither a proof nor a counterexample was found.",
    "notation": "The formula could not be read.",
    "shapes": "The declared shapes do not fit.",
    "internal": "derive itself failed.",
    # These are of a run, and no comment silences them.
    "regression": "The baseline has the step as accepted, and it is no longer checked as a claim.",
    "input": "A file could not be read or run.",
    "skipped": "Some of a file was not checked.",
}
_CODES = {Verdict.REFUTED: "false-step", Verdict.CONDITIONAL: "condition"}  # in Python files
_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


class Annotation(NamedTuple):
    level: Level
    code: str
    problem: Problem


def annotations(outcome: Outcome) -> list[Annotation]:
    found = [Annotation("error", "input", problem) for problem in outcome.errors()]
    for file in outcome.files:
        if isinstance(file, CheckedNote):
            found += _of_note(file, outcome)
        else:
            found += _of_program(file, outcome)
    found += [Annotation("error", "regression", problem) for problem in outcome.unchecked]
    level: Level = "error" if outcome.is_strict else "warning"
    found += [Annotation(level, "skipped", problem) for problem in outcome.omissions()]
    found += [Annotation("warning", "internal", problem) for problem in outcome.internal_errors()]
    # GitHub shows only the first few.
    return sorted(dict.fromkeys(found), key=lambda one: one.level != "error")


def github(outcome: Outcome) -> Iterator[str]:
    top = _top()
    for level, code, (message, place, path) in annotations(outcome):
        properties: dict[str, object] = {"title": f"derive [{code}]"}
        if path := _located(path, top):
            properties["file"] = path.as_posix()
        if path and place:
            properties |= {"line": place.line, "col": place.column}
        listed = ",".join(f"{key}={_escaped(str(v), ':,')}" for key, v in properties.items())
        yield f"::{'notice' if level == 'note' else level} {listed}::{_escaped(_plain(message))}"


def sarif(outcome: Outcome) -> str:
    top = _top()
    rules = [{"id": code, "shortDescription": {"text": text}} for code, text in RULES.items()]
    run = {
        "tool": {"driver": {"name": "derive", "rules": rules}},
        "invocations": [{"executionSuccessful": not any(outcome.errors())}],
        "originalUriBaseIds": {"%SRCROOT%": {"uri": top.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(one, top) for one in annotations(outcome)],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _of_note(note: CheckedNote, outcome: Outcome) -> Iterator[Annotation]:
    shown = (step for step in note.steps if outcome.fails(step) or outcome.has_caveat(step))
    for group in messages.groups(shown):
        step, at = group[0], messages.blamed(group[0])
        cell = messages.cell_of(note.source.document.atlas, at)
        said = "\n".join([*messages.sentences(group), *outcome.history(step)])
        problem = Problem.at(at, f"{step.verdict}{cell}: {said}")
        level: Level = "error" if outcome.fails(step) else "warning"
        code = step.code or ("regression" if outcome.history(step) else "undecided")
        yield Annotation(level, code, problem)
    for at, words in note.source.document.skipped:
        yield Annotation("note", "skipped", Problem.at(at, words))


def _of_program(file: CheckedFile, outcome: Outcome) -> Iterator[Annotation]:
    for step in filter(outcome.fails, file.steps):
        result = step.result
        said = list(map(plain, findings(result)))
        if step.suspect and step.suspect != step.place:
            said.append(f"Suspect the row on line {step.suspect.line}, which breaks both steps.")
        lines = [f"{result.verdict}: {Maths.of(result.claim.formula)}", *said]
        problem = Problem("\n".join(lines + outcome.history(step)), step.place, file.source.path)
        yield Annotation("error", _CODES.get(result.verdict, "undecided"), problem)


def _result(annotation: Annotation, top: Path) -> dict[str, Any]:
    level, code, (message, place, path) = annotation
    # In SARIF, single braces make a placeholder, and [text](target) makes a link.
    text = _plain(message).replace("{", "{{").replace("}", "}}").replace("](", "] (")
    result: dict[str, Any] = {"ruleId": code, "ruleIndex": list(RULES).index(code)}
    result |= {"level": level, "message": {"text": text}}
    if path := _located(path, top):
        relative = {"uri": quote(os.fsencode(path.as_posix())), "uriBaseId": "%SRCROOT%"}
        line, column = place or Place(1)
        location = {
            "artifactLocation": {"uri": path.as_uri()} if path.is_absolute() else relative,
            "region": {"startLine": line, "startColumn": column, "endColumn": column + 1},
        }
        result["locations"] = [{"physicalLocation": location}]
    return result


def _top() -> Path:
    """A pull request names its files from the top of the repository."""
    return top_of(Path(), Path.cwd())


def _located(path: Path | None, top: Path) -> Path | None:
    if path is None or path in (GIVEN, STANDARD_INPUT):
        return None
    place = Path(os.path.realpath(path))
    return place.relative_to(top) if place.is_relative_to(top) else place


def _plain(message: str) -> str:
    return "\n".join(map(printable, message.split("\n")))


def _escaped(text: str, more: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in f"%\r\n{more}" else c for c in text)
