"""The view of what SymPy made of a derivation's results."""

from derive.crosscheck.outcomes import Check, Line, Rederivation
from derive.display.maths import Maths
from derive.display.prose import printable
from derive.display.theorems import Sentence, listing

METHOD = (
    "The kernel gives every verdict. Beside it, SymPy derives each result again: it starts from "
    "the first line, written out by the definitions, and works with its own diff, integrate, solve "
    "and simplify, seeing no step between. For a maximum it solves for the stationary points, and "
    "seeded values of the parameters decide which is highest. It does not ask whether a term is "
    "defined, an interchange allowed or a maximum attained. Where it reaches the last line, that "
    "counts as a check passed; where it finds another value and mpmath agrees, as one failed. "
    "Where it could not, nothing follows."
)


class RederivationView:
    def __init__(self, found: Rederivation, theorem: str) -> None:
        self.found, self.outcome = found, found.outcome
        self.theorem = theorem  # its number; empty if the derivation does not list the chain
        self.formula, self.reason = printable(found.formula), printable(found.reason)
        self.operations = ", ".join(found.operations)
        self.working = list(map(_sentence, found.working))

    @property
    def check(self) -> Check:
        found = self.found
        return Check(
            formula=found.formula,
            point=(),
            method="sympy",
            route="stationary points" if found.formula else "derivation",
            passed=found.outcome == "derived",
            symbolic=found.claimed,
            measured=found.found,
            detectable=0,
            failure=found.reason,
            theorem=self.theorem,
        )


def _sentence(line: Line) -> Sentence:
    equation, *place = map(Maths.of, line)
    return (equation, " at ", *listing(place)) if place else (equation,)
