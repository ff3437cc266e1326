"""Where an assumption does not say that the sums and integrals in it converge absolutely."""

from derive.language.binding import subterms
from derive.language.logic import ALLOWED_SIGNS
from derive.language.terms import BINDERS, Term, infinity_sign, oo

_WAVES = frozenset({"sin", "cos", "tan", "floor", "ceiling", "binomial"})


def allows_infinity(fact: Term) -> bool:
    """Whether it lets a side equal ∞, and so does not say that its parts converge."""

    def is_infinite(term: Term) -> bool:
        return term is oo or (term.op not in BINDERS and any(map(is_infinite, term.args)))

    return fact.op == "relation" and 0 in ALLOWED_SIGNS[fact.data] and is_infinite(fact)


def may_converge_by_cancelling(term: Term) -> bool:
    """Whether it holds a concrete series or integral like Σ (-1)ᵏ/k, which has a value anyway."""
    return any(
        _oscillates(*part.args[:2])
        for part in subterms(term)
        if part.op == "integral" or (part.op == "sum" and any(map(infinity_sign, part.args[2:])))
    )


def _oscillates(body: Term, x: Term) -> bool:
    moving = [part for part in subterms(body) if x in part.free]
    if any(part.op in ("apply", "index") for part in moving):
        return False
    bases = (part.args[0] for part in moving if part.op == "pow" and x in part.args[1].free)
    return any(part.op in _WAVES for part in moving) or not all(
        base.op in ("number", "decimal") and base.data > 0 for base in bases
    )
