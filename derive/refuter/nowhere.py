"""Sides that have a value at no allowed point."""

from collections.abc import Iterator
from contextlib import suppress

from derive.evaluation.balls import Undecided, Undefined, precision
from derive.language.binding import contains
from derive.language.logic import ALLOWED_SIGNS, MIRRORED
from derive.language.terms import BINDERS, ZERO, Term
from derive.refuter.budget import BITS, Budget
from derive.refuter.evaluator import Evaluator
from derive.refuter.grounding import ABSTRACT
from derive.refuter.hypotheses import ANY, Signs, signs
from derive.refuter.problems import Problem


def why_nowhere_defined(problem: Problem, side: str, deadline: float) -> str:
    """The reason, or "". Ask only of a side that a trial has found undefined, not just infinite."""
    value, known = Evaluator({}, Budget(deadline, 10000, longest_sum=20000)), _known_signs(problem)
    with precision(BITS):
        for part in _always_evaluated(problem.lhs if side == "left" else problem.rhs):
            try:
                if not part.free and not contains(part, *ABSTRACT):
                    value(part)
                elif cause := _outside_domain(part, known, value):
                    raise Undefined(cause)
            except Undefined as obstacle:
                return f"the {side} side is defined nowhere: {obstacle}"
            except Undecided:
                continue
    return ""


def _always_evaluated(term: Term) -> Iterator[Term]:
    seen, pending = set(), [term]
    while pending:
        part = pending.pop()
        if part not in seen:
            seen.add(part)
            yield part
            is_lazy = part.op in BINDERS or part.op == "piecewise"
            # Below any other operator, a divergent part might be meant as ∞.
            is_linear = part.op in ("add", "mul", "neg")
            if part.free and not is_lazy:
                inner = part.args[:1] if part.op == "provided" else part.args
                pending += [
                    arg
                    for i, arg in enumerate(inner)
                    if is_linear or (part.op, i) == ("div", 0) or not contains(arg, *BINDERS)
                ]


def _known_signs(problem: Problem) -> dict[Term, Signs]:
    known = dict.fromkeys(problem.unknowns, ANY)
    for fact in problem.facts:
        match fact:
            case Term("relation", (x, zero), relation) if x in known and zero is ZERO:
                known[x] &= ALLOWED_SIGNS[relation]
            case Term("relation", (zero, x), relation) if x in known and zero is ZERO:
                known[x] &= ALLOWED_SIGNS[MIRRORED[relation]]
    return known


def _outside_domain(term: Term, known: dict[Term, Signs], value: Evaluator) -> str:
    with suppress(Undefined):
        if term.op in ("log", "loggamma") and 1 not in signs(term.args[0], known, value):
            return f"`{term.args[0]}` is never positive"
        if term.op == "div" and signs(term.args[1], known, value) == {0}:
            return "division by zero"
        is_root = term.op == "pow" and term.args[1].op == "number" and term.args[1].data % 1
        if is_root and signs(term.args[0], known, value) == {-1}:
            return f"`{term.args[0]}` is always negative"
    return ""
