"""Documents in, findings out. All tests share the warm workers, and no claim is decided twice."""

from functools import cache
from pathlib import Path

from derive.documents.formats import blocks_of
from derive.documents.verdicts import judge_document
from derive.engine.dispatch import ask
from derive.engine.workers import Crew
from derive.errors import InputError
from derive.results import Result, Verdict

ACCEPTED = ("proved", "conditional")
_BACKSTOP = 120  # seconds on the wall, so that a busy machine changes no verdict


@cache
def _decided(claim):
    """A closer look than `derive check` takes at most claims, so that none is a near thing."""
    try:
        return ask(Crew(), claim, _BACKSTOP, manner="look")
    except InputError as error:
        return Result(claim, Verdict.UNKNOWN, str(error))


def decide_all(questions):
    return [_decided(question.claim) for question in questions]


def findings(text, name="note.md", decide_all=decide_all):
    found = judge_document(blocks_of(Path(name), text.encode()), decide_all)
    return sorted(found, key=lambda finding: (finding.position.line, finding.position.column))


@cache
def judged(text, name="note.md"):
    found = findings(text, name)
    assert not [finding.reason for finding in found if finding.code == "internal"]
    return found


def verdicts(text):
    return [str(finding.verdict) for finding in judged(text)]


def last(text):
    return verdicts(text)[-1]
