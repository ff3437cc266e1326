"""Whether the steps that lead to an equation on a page were proved."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from derive.documents.document import Block
from derive.documents.equations import Equation
from derive.documents.findings import Finding, Question, claiming, weakest
from derive.documents.verdicts import judge_document
from derive.engine.dispatch import TIMEOUT, ask
from derive.engine.workers import Crew, WorkerError, cores
from derive.errors import InputError
from derive.results import Result, Verdict


def standing_of(equation: Equation, blocks: Sequence[Block]) -> tuple[str, str]:
    """The verdict of its weakest step, and a sentence that says so."""
    found = [] if equation.is_definition else _findings(blocks)
    own = [x for x in found if x.position in equation.steps]
    if not own and not equation.is_definition:
        return "unknown", "It was not proved: its steps were not checked."
    if (worst := weakest(own)) is None:
        return "definition", "It is a definition, so there is nothing to prove."
    verdict = str(worst.verdict)
    if verdict == "proved":
        return verdict, "It was proved."
    if verdict == "conditional":
        conditions = dict.fromkeys(one for step in claiming(own) for one in step.conditions)
        return verdict, f"It was proved, provided that {'; '.join(conditions)}."
    place = f"{worst.position.path}:{worst.position.line}"
    return verdict, f"It was not proved: the step at {place} is {verdict}; `derive check` says why."


def _findings(blocks: Sequence[Block]) -> Sequence[Finding]:
    crew, threads = Crew(), ThreadPoolExecutor(cores())

    @cache
    def decided(question: Question) -> Result | InputError:
        try:
            return ask(
                crew, question.claim, TIMEOUT, manner="look" if question.is_close else "glance"
            )
        except InputError as error:
            return error
        except WorkerError as error:
            return Result(question.claim, Verdict.UNKNOWN, str(error))

    try:
        return judge_document(blocks, lambda questions: list(threads.map(decided, questions)))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        crew.stop()
