"""A logit of -∞ masks its term, which floating point would compute as 0 times ∞."""

from collections.abc import Iterator

import numpy as np

from derive.codegen.accuracy.operations import leaves, replaced
from derive.codegen.accuracy.problems import unnamed
from derive.codegen.accuracy.simulation import Simulation
from derive.language.binding import contains, substitute, subterms, transform
from derive.language.functions import Piecewise
from derive.language.logic import Eq
from derive.language.terms import TRUE, ZERO, Term, oo

_FAR = np.array([1e8, 1e16, np.inf])


def with_masks(form: Term) -> Term:
    """Each term of a sum is 0 at a masked logit, if it tends to 0 there or has a weight of 0."""

    if len(form.free) == 1 and (symbol := next(iter(form.free))) in leaves(form):
        return _of_one_logit(form, symbol)
    found = list(_exponents(form))

    def change(one: Term) -> Term:
        if one.op != "sum" or one.shape:
            return one
        index, alike = one.args[1], [(u, own) for u, own in found if own.args[2:] == one.args[2:]]
        exponents = dict.fromkeys(substitute(u, {own.args[1]: index}) for u, own in alike)
        return Term("sum", (_masked(one.args[0], index, list(exponents)), *one.args[1:]))

    return transform(transform(form, change), _shielded)


def _exponents(form: Term) -> Iterator[tuple[Term, Term]]:
    """What is exponentiated along an axis, and the sum that it stands in."""
    for part in subterms(form):
        if part.op in ("logsumexp", "largest"):
            one, listed = part.args[0], [part.args[0].args[0]]
        elif part.op == "sum":
            one, listed = part, [x.args[0] for x in subterms(part.args[0]) if x.op == "exp"]
        else:
            continue
        plain = (unnamed(u) for u in listed if not contains(u, "centred"))
        yield from ((u, one) for u in plain if one.args[1] in u.free)


def _shielded(term: Term) -> Term:
    """A masked logit adds nothing to the gradient of what scales it, such as a temperature."""

    def shield(u: Term) -> Term:
        is_scaled = unnamed(u).op in ("mul", "div") and len(list(leaves(u))) > 1
        return Piecewise((-oo, Eq(u, -oo)), (u, TRUE)) if is_scaled else u

    if term.op == "centred":
        return Term(term.op, (shield(term.args[0]), term.args[1]))
    if term.op == "logsumexp":
        body, *rest = term.args[0].args
        return Term(term.op, (Term("sum", (shield(body), *rest)),))
    return term


def _of_one_logit(form: Term, x: Term) -> Term:
    """Likewise at either end, as in the entropy of a Bernoulli variable."""
    if not contains(form, "exp", "logaddexp"):
        return form
    plain = unnamed(form)
    ends = [end for end, sign in ((-oo, -1), (oo, 1)) if _vanishes(plain, {x: sign * _FAR})]
    return Piecewise(*((ZERO, Eq(x, end)) for end in ends), (form, TRUE)) if ends else form


def _masked(body: Term, index: Term, exponents: list[Term]) -> Term:
    plain = unnamed(body)
    centred = [x for x in leaves(plain) if x.op == "centred"]
    plain = replaced(plain, {x: unnamed(x.args[0]) - x.args[1] for x in centred})
    weights = [x for x in leaves(plain) if x.op in ("index", "entry")]
    masks = [
        (u, logit, far)
        for u in exponents
        for logit in leaves(u)
        if index in logit.free
        for far in (-_FAR, _FAR)
        if _values(u, {logit: far})[-1] == -np.inf
    ]
    # At the last point every logit is masked, as where two distributions share a mask.
    shared = {logit: np.array([0.25, 0.25, far[-1]]) for _, logit, far in masks}
    cases = []
    for u, logit, far in masks:
        if _vanishes(plain, shared | {logit: far}):
            # Less the largest, a finite logit may overflow to -∞ too.
            cases.append(Eq(next((x for x in centred if unnamed(x.args[0]) is u), u), -oo))
        else:
            others = [w for w in weights if w not in shared]
            zeroed = [w for w in others if _vanishes(plain, {w: np.zeros(3), logit: far})]
            cases += [Eq(u, -oo) & Eq(w, ZERO) for w in zeroed]
    if cases:
        return Piecewise(*((ZERO, case) for case in dict.fromkeys(cases)), (body, TRUE))
    if body.op in ("add", "neg"):
        return Term(body.op, tuple(_masked(part, index, exponents) for part in body.args))
    return body


def _values(term: Term, far: dict[Term, np.ndarray]) -> np.ndarray:
    """With each of its other leaves at an ordinary value."""
    ordinary = {x: np.full(len(_FAR), 1 / (k + 3)) for k, x in enumerate(leaves(term))}
    columns = ordinary | {oo: np.full(len(_FAR), np.inf)} | {x: v.copy() for x, v in far.items()}
    return np.asarray(Simulation(columns, len(_FAR))(term))


def _vanishes(term: Term, far: dict[Term, np.ndarray]) -> bool:
    """Whether it is 0 on the way to infinity, and NaN there."""
    *before, last = _values(term, far)
    return not any(before) and bool(np.isnan(last))
