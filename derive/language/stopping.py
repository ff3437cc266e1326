"""What `stop_gradient` means. The kernel trusts this definition.

It is no function: stop_gradient(u) equals u, yet their derivatives differ. So unfolding removes it,
and no rule ever sees one. Each derivative, innermost first, holds the variable at its point inside
every stop_gradient of its body. After the last, stop_gradient(u) is u.
"""

from derive.language.binding import all_symbols, fresh, instantiate, substitute, subterms, transform
from derive.language.terms import Term


def held(derivative: Term) -> Term:
    """The same derivative, with its variable in no stop_gradient."""
    body, variable, at = derivative.args
    if not any(part.op == "stop_gradient" and variable in part.free for part in subterms(body)):
        return derivative
    # Both are new to the whole term, so no inner binder can be taken for them.
    moving = fresh(variable, all_symbols(derivative))
    fixed = fresh(variable, frozenset({moving}))
    body = instantiate(derivative, moving)
    body = transform(body, lambda part: substitute(part, {moving: fixed}), ["stop_gradient"])
    return Term("derivative", (substitute(body, {fixed: at}), moving, at), derivative.data)


def released(term: Term) -> Term:
    """The value of a term whose derivatives are all `held`."""
    return transform(term, lambda part: part.args[0], ["stop_gradient"])
