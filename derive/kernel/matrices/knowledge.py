"""What a scope's facts say about matrices. Each is read in the scope before it."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import product

from derive.kernel.algebra.factors import inverse
from derive.kernel.matrices import algebra, indices
from derive.kernel.matrices.forms import UNITY, Form, Word, bare, rotations
from derive.kernel.proofs import RejectedError
from derive.kernel.scope import Scope, remembered
from derive.language.binding import free_symbols, subterms
from derive.language.shapes import shape
from derive.language.terms import Term


@dataclass
class Knowledge:
    symmetric: set[Term] = field(default_factory=set)  # symbols
    solved: dict[Term, Term] = field(default_factory=dict)  # symbols that an equation eliminates
    rules: dict[Word, Form] = field(default_factory=dict)  # each word equals a sum of lower ones
    definite: list[tuple[Form, bool]] = field(default_factory=list)  # and whether strictly


@remembered
def knowledge(scope: Scope) -> Knowledge:
    known = Knowledge()
    for before, fact in scope.matrix_facts:
        part = _read(before, fact)
        known.symmetric |= part.symmetric
        known.solved |= part.solved
        known.rules |= part.rules
        known.definite += part.definite
    return known


@remembered
def _read(scope: Scope, fact: Term) -> Knowledge:
    matrix = fact.args[0]
    try:
        if fact.op == "same":
            return _equation(scope, *fact.args)
        known = _equation(scope, matrix.T, matrix)
        known.definite.append((algebra.form(scope, matrix), fact.data))
    except RejectedError:
        return Knowledge()  # to ignore a fact is safe
    return known


def _isolated(scope: Scope, zero: Form, word: Word) -> Form | None:
    """What a word equals, by the equation zero = 0."""
    value = dict(zero.terms).get(word)
    if value is None or not word or not scope.has_sign(value, "!="):
        return None
    return Form(zero.shape, ((word, UNITY),)) - zero * inverse(value)


def _equation(scope: Scope, lhs: Term, rhs: Term) -> Knowledge:
    solved = knowledge(scope).solved
    for one, other in ((lhs, rhs), (rhs, lhs)):
        if one.op == "symbol" and one not in solved and other is one.T:
            return Knowledge(symmetric={one})
    zero = algebra.form(scope, lhs) - algebra.form(scope, rhs)
    whole = (x for x in free_symbols(lhs, rhs) if not x.data.indices)
    symbols = dict.fromkeys(indices.standard(scope, x) for x in [lhs, rhs, *whole])
    equations = zero, algebra.transposed(scope, zero)
    for equation, symbol in product(equations, symbols):
        is_open = symbol.op in indices.UNKNOWNS and symbol not in solved
        if is_open and symbol.shape == equation.shape:
            own = algebra.form(scope, symbol)
            is_word = [value for _, value in own.terms] == [UNITY] and _mentions(own.term, symbol)
            rest = _isolated(scope, equation, own.words[0]) if is_word else None
            if rest is not None and not _mentions(rest.term, symbol):
                return Knowledge(solved={symbol: rest.term})
    known = Knowledge()
    for equation in (_cleared(scope, one) for one in equations):
        if (
            equation
            and (rest := _isolated(scope, equation, word := equation.words[-1])) is not None
        ):
            is_circular = len(word) == 1 and any(bare(word[0]) in c.free for _, c in rest.terms)
            known.rules |= {} if is_circular else dict.fromkeys(_turns(scope, word, rest), rest)
    return known


def _cleared(scope: Scope, zero: Form) -> Form:
    """Aᵀ = A⁻¹ as AAᵀ = I. To replace A by a form that holds its inverse would never end."""
    letters = [word[0] for word in zero.words if len(word) == 1]
    for letter in (letter for letter in letters if letter.op == "inverse"):
        if any(bare(other) in letter.free for other in letters):
            return algebra.times(scope, algebra.form(scope, letter.args[0]), zero)
    return zero


def _mentions(term: Term, unknown: Term) -> bool:
    return unknown in (term.free if unknown.op == "symbol" else subterms(term))


def _turns(scope: Scope, word: Word, value: Form) -> list[Word]:
    """The word and, if it is a nonzero multiple of I, its square factors in the other order."""
    if value.words != [()] or not scope.has_sign(value.scalar, "!="):
        return [word]
    return [turned for turned in rotations(word) if shape(turned[0])[0] is value.shape[0]]
