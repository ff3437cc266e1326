"""What an accepted claim comes with. It is plain data, so reading it needs no kernel."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

Question: TypeAlias = tuple[Any, ...]  # a topic, and what is asked about
Hint: TypeAlias = tuple[Any, ...]  # the name of a way to answer, and its arguments
Hints: TypeAlias = Mapping[Question, Sequence[Hint]]


@dataclass(frozen=True)
class Lemma:
    name: str
    statement: str  # LaTeX, for maths mode
    hypotheses: str = ""  # plain text


@dataclass(frozen=True)
class Proof:
    """A tree of rules. With the hints at its root, it is a certificate."""

    rule: str
    arguments: tuple[Any, ...] = ()
    premises: tuple[Proof, ...] = ()  # one for each subgoal that the rule leaves
    hints: Hints = field(default_factory=dict, compare=False, repr=False)


# Every name that can stand in the `rules` of a result, and what it means.
RULES = {
    "algebra": "Both sides were expanded to one normal form.",
    "signs": "The difference of the sides was expanded, and its sign was found.",
    "arithmetic": "One normal form, or its sign, decided the claim.",
    "factoring": "A sign was read off the signs of the factors.",
    "adding bounds": "Known bounds on whole numbers were added up.",
    "sum of squares": "Several sums were joined into one whose terms are squares.",
    "ball arithmetic": "The sign of a constant was found from rigorous bounds on it.",
    "z3": "The solver z3 showed that no real numbers satisfy the opposite.",
    "differentiation": "A derivative was taken by the usual rules.",
    "asymptotic expansion": "A term was expanded near a point or at infinity, with a remainder.",
    "matrix algebra": "Products of matrices were multiplied out.",
    "matrix product": "A sum over an index was written as a product of matrices.",
    "linearity": "An integral or a sum was split into multiples of simpler ones.",
    "table": "An integral or a sum was found in a table. The lemmas name the entry.",
    "partial fractions": "The terms of a sum were split into simpler fractions.",
    "substitution": "The variable of an integral was changed.",
    "additivity": "The range of an integral was cut in two.",
    "cutting at kinks": "One part of an integrand was cut where its formula changes.",
    "threshold": "A condition on a monotone function was solved for its variable.",
    "antiderivative": "An antiderivative was differentiated back, and taken at both ends.",
    "equal integrands": "Two integrals over one range have equal integrands.",
    "leibniz": "A derivative was taken under an integral.",
    "fubini": "The order of two integrals was changed.",
    "term by term": "A finite sum was taken out of an integral or an expectation.",
    "comparison at the ends": "An integral converges, as its integrand is small at both ends.",
    "continuity": "An integral converges, as its integrand is continuous on a closed range.",
    "restriction": "An integral converges, as it does so on a wider range.",
    "domination": "An integral converges, as ones that converge bound it.",
    "growth of the terms": "A series converges, as its terms fall fast enough.",
    "change of index": "The index of a sum or a product was shifted or mirrored.",
    "cut": "The range of a sum or a product was cut in two.",
    "exchange": "The order of finite sums was changed.",
    "termwise": "Two sums or products were compared term by term.",
    "term of a sum": "A sum of terms that are not negative is at least any one of them.",
    "cauchy-schwarz": "The Cauchy-Schwarz inequality was applied to sums or integrals.",
    "integrate inequality": "An inequality between integrands was integrated.",
    "jensen": "Jensen's inequality was applied.",
    "log-sum": "The log-sum inequality was applied.",
    "total mass": "A density integrates to 1.",
    "normalisation": "A family of the user's own was shown to be a density.",
    "marginal": "A variable was integrated out of a joint density.",
    "marginal density": "The density of one draw of a process was written as a mean.",
    "independence": "The mean of a product of independent factors was split.",
    "independence of what is given": "A condition that is independent of the rest was dropped.",
    "taking out what is known": "What is given was taken out of a conditional expectation.",
    "tower": "An expectation was taken in two stages.",
    "exchanging draws": "Independent draws of one law changed places, or unused ones were dropped.",
    "product of draws": "The mean of a product over independent draws became a product of means.",
    "last draw": "The last draw of a process was averaged over first.",
    "unused draws": "The draws of a process that the term does not use were dropped.",
    "Gaussian moments": "A polynomial was averaged under a multivariate normal.",
    "definiteness": "The sign of a quadratic form, a trace or a determinant was found.",
    "traces and determinants": "Traces and determinants were taken of the facts about matrices.",
    "write out": "Small matrices were written out entry by entry.",
    "entry by entry": "Two matrices were compared at an arbitrary entry.",
    "any size": "The claim was proved for matrices of any size.",
    "divergence": "A limit was shown to be infinite.",
    "mean value": "The claim holds at one point, and the derivative has the right sign.",
    "chord": "The claim holds at two points, and the function bends the right way between.",
    "compare": "The logarithms, exponentials or powers of the two sides were compared.",
    "theorem": "A lemma was applied, and its hypotheses were proved.",
    "lemma": "A lemma was applied, whose hypotheses were plain.",
    "induction": "The claim was proved by induction on an integer.",
    "cases": "The claim was proved where a condition holds, and where it does not.",
    "transitivity": "The two sides were compared through a third term.",
    "have": "A helper claim was proved first.",
    "instance": "An assumption about all values was used at one value.",
    "generalise": "A more general claim was proved.",
    "introduce": "A compound claim was taken apart.",
    "contradiction": "A case was shown to be impossible.",
    "condition": "A condition was assumed, without which a side is undefined.",
    "convergence": "A series or an integral in an assumption was assumed to converge.",
}
