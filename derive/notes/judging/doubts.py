"""What on the page, or off it, could explain a counterexample away."""

import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from derive.errors import InputError
from derive.language.abstract import Signature
from derive.language.binding import subterms
from derive.language.shapes import is_vector
from derive.language.terms import Term
from derive.language.unfold import unfold
from derive.notes.judging.attempts import Attempt
from derive.notes.judging.estimates import as_float
from derive.notes.judging.premises import Premises, source_of
from derive.notes.judging.residue import residue
from derive.notes.judging.rewriting import head_of, names_in
from derive.notes.judging.steps import Step
from derive.results import Witness

_NO_IDENTITY = "it is no identity; it may be an equation to solve, a case or an assumption"
_WEIGHTS = ("p", "q", "w", "π", "θ", "ϕ", "φ", "γ", "α", "r")
_WHOLE = re.compile(r"([1-9]\d{1,14}?|[1-9](?=.*%))(?:00+)?\s*(\\,)?(\\%)?")
_DECIMAL = re.compile(r"\d*\.(\d+)")


def unexplained(attempt: Attempt, premises: Premises) -> list[Term]:
    """The names on one side only that the page does not declare to be free."""
    return _unexplained(attempt.lopsided, attempt, premises)


def _unexplained(names: dict[object, Term], attempt: Attempt, premises: Premises) -> list[Term]:
    laws = [part for part in subterms(*attempt.sides) if part.op == "distribution"]
    free = premises.declared | names_in(*laws).keys()
    loose = {name: use for name, use in names.items() if name not in free or _is_accented(name)}
    means = attempt.tied if loose and not attempt.equations else set()  # as x̄ is of the x_i
    return [use for name, use in loose.items() if name not in means or use.op == "apply"]


def _is_accented(name: object) -> bool:
    """x̄ and μ̂ are made from something, whatever range or law the page gives them."""
    return isinstance(name, Term) and any(map(unicodedata.combining, name.data.name))


def doubt_about(step: Step, attempt: Attempt, premises: Premises) -> str:
    """In words that say what would remove it; empty if there is none."""
    if step.may_be_supposed:
        return _NO_IDENTITY
    return step.waiver or step.hedge or next(_doubts(step, attempt, premises), "")


def _doubts(step: Step, attempt: Attempt, premises: Premises) -> Iterator[str]:
    for use in unexplained(attempt, premises):
        side = "left" if head_of(use) in names_in(attempt.sides[0]) else "right"
        yield f"`{use}` appears on the {side} only; define it"
    parts = residue(*attempt.sides)
    left, right = (names_in(*side) for side in parts)
    names = left | right
    apart = {name: use for name, use in names.items() if (name in left) != (name in right)}
    undefined = {name: use for name, use in apart.items() if not premises.about(name, step.entry)}
    for use in _unexplained(undefined, attempt, premises):
        yield f"it seems to use something about `{use}` that the page does not state"
    functions = [_functions(side) for side in parts]
    opaque = [term for reading in attempt.readings for term in reading.opaque]
    for term in opaque:
        if head_of(term) in names or _functions([term]) & (functions[0] | functions[1]):
            yield f"it does not hold for an arbitrary `{term}`; say what that is"
    declared = {name.label.name for name in premises.declared if isinstance(name, Signature)}
    for function in sorted((functions[0] ^ functions[1]) - declared):
        yield f"it does not hold for an arbitrary `{function}`; say what that is"
    if left and right and left.keys().isdisjoint(right):
        yield _NO_IDENTITY
    yield from _doubts_of_norms(parts, premises)
    quoted = {label for premise in attempt.premises for label in premise.entry.statement.labels}
    for label in step.entry.statement.links[step.link].cited:
        if label not in quoted:
            yield f"it cites {label}, which derive could not use"
    for name, use in names_in(*attempt.written).items():
        if premises.is_reused(name):
            yield f"it fails for one of the values that the page gives `{use}`"
    for name, use in names.items():
        yield from _doubts_of_name(name, use, step, attempt, premises)


def _doubts_of_name(
    name: object, use: Term, step: Step, attempt: Attempt, premises: Premises
) -> Iterator[str]:
    if premises.mentioned(name, step.entry) and not premises.about(name, step.entry):
        yield f"it fails for an arbitrary `{use}`, which the page fixes only later"
    for other in attempt.names.values():
        if (use.op, other.op) == ("symbol", "index") and other.args[0].data.name == use.data.name:
            yield f"it fails unless `{use}` is related to `{other}`; define it"
    is_density = use.op == "apply" and use.data.density_on is not None
    if is_density and premises.speaks_of_independence:
        yield f"it fails for an arbitrary `{use}`; write the independence as an equation"
    described = [fact for fact in attempt.claim.given if fact.op in ("property", "definite")]
    is_known = is_density or name in premises.declared or name in names_in(*described)
    if not is_known and (use.op == "apply" or (use.shape and not is_vector(use))):
        yield f"it fails for an arbitrary `{use}`; declare what is known of it"


def _doubts_of_norms(parts: tuple[list[Term], list[Term]], premises: Premises) -> Iterator[str]:
    """Weights add up to 1, and directions have length 1, without anyone saying so."""
    bodies = [part.args[0] for part in subterms(*parts[0], *parts[1]) if part.op == "sum"]
    for name, use in names_in(*bodies).items():
        is_weight = use.op == "index" and use.args[0].data.name in _WEIGHTS
        if is_weight or premises.is_constrained(name):
            yield f"it may use what the `{use}` add up to; state that"
    for vector in sorted(_squared(parts[0]) ^ _squared(parts[1]), key=repr):
        yield f"it may use the length of `{vector}`; state that"


def _squared(terms: list[Term]) -> set[Term]:
    """The u of each uᵀu and ‖u‖²."""
    found = {part.args[0] for part in subterms(*terms) if part.op == "squared_norm"}
    for factors in (part.args for part in subterms(*terms) if part.op == "matmul"):
        found |= {second for first, second in pairwise(factors) if first is second.T}
    return {term for term in found if term.op in ("symbol", "named")}


def _functions(terms: list[Term]) -> set[str]:
    """The names of the abstract functions, with their derivatives and the densities of laws."""
    with suppress(InputError):
        terms = list(map(unfold, terms))
    return {part.data.label.name for part in subterms(*terms) if part.op == "apply"}


def _is_irrational(term: Term) -> bool:
    is_root = term.op == "pow" and term.args[1].op == "number" and term.args[1].data.denominator > 1
    return not term.free and (is_root or term.op in ("constant", "log", "exp"))


def _roundings(left: str, right: str, sides: tuple[Term, Term]) -> Iterator[float]:
    """The relative error of each number that may be rounded."""
    is_numeric = not sides[0].free | sides[1].free
    for found in _DECIMAL.finditer(f"{left} {right}"):
        # Beside symbols, a short decimal is exact, unless it is new and may stand for ⅓ or π.
        is_new = found[0] not in left and found[1] not in ("5", "25", "75")
        is_coarse = len(found[1]) == 2 or any(map(_is_irrational, subterms(sides[0])))
        if float(found[0]) and (is_numeric or len(found[1]) > 2 or (is_new and is_coarse)):
            yield 0.1 ** len(found[1]) / float(found[0])
    if is_numeric and (whole := _WHOLE.fullmatch(right)):
        yield 0.5 / int(whole[1])


def is_rounded(step: Step, attempt: Attempt, witness: Witness) -> bool:
    """Whether the sides differ by no more than rounding the step's numbers explains."""
    operands = step.entry.statement.operands[step.link : step.link + 2]
    left, right = (source_of(step.entry, operand) for operand in operands)
    slack = sum(_roundings(left, right, attempt.sides))
    try:
        lhs, rhs = as_float(witness.lhs), as_float(witness.rhs)
    except ValueError:
        return False
    return bool(slack) and math.isclose(lhs, rhs, rel_tol=slack)
