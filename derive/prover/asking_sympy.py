"""Suggestions from SymPy. The kernel checks each one, so a failure here only loses a guess."""

from collections.abc import Callable, Collection
from typing import Any

from derive.language.binding import free_symbols, substitute
from derive.language.terms import Term


def suggestion(
    method: Callable[[Any, Any], Any], body: Term, x: Term, positive: Collection[Term] = ()
) -> Term | None:
    """What `method` makes of a term and its variable, both as SymPy's."""
    import sympy  # slow to load

    from derive.language.from_sympy import from_sympy
    from derive.language.to_sympy import to_sympy

    names = {
        symbol: sympy.Symbol(f"s{k}", **{"positive" if symbol in positive else "real": True})
        for k, symbol in enumerate(free_symbols(body, x))
    }
    try:
        found = method(to_sympy(body, dict(names)), names[x])
        guess = None if found is None else from_sympy(found)
    except (TimeoutError, MemoryError):
        raise
    except Exception:  # SymPy fails in many ways on what is undefined
        return None
    back = {from_sympy(name): symbol for symbol, name in names.items()}
    return None if guess is None else substitute(guess, back)
