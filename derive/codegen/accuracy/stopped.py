"""A formula with stop_gradient, as one with a second copy of each argument that it holds fixed.

The search takes an argument and its copy for independent, so the form that it finds has the same
gradient, and not only the same value.
"""

from dataclasses import replace

from derive.language.binding import free_symbols, substitute, subterms, transform
from derive.language.functions import stop_gradient
from derive.language.terms import Term


def copies_in(value: Term) -> dict[Term, Term]:
    stopped = (part for part in subterms(value) if part.op == "stop_gradient")
    return {
        x: Term("symbol", x.args, replace(x.data, name=f"stop_gradient({x.data.name})", latex=None))
        for x in free_symbols(*stopped)
        if x in value.free and x.data.kind != "integer"
    }


def with_copies(value: Term, copies: dict[Term, Term]) -> Term:
    def change(part: Term) -> Term:
        return substitute(part.args[0], copies) if part.op == "stop_gradient" else part

    return transform(value, change)


def without_copies(form: Term, copies: dict[Term, Term]) -> Term:
    originals = {copy: x for x, copy in copies.items()}

    def change(part: Term) -> Term:
        if part.op == "index" and part.args[0] in originals:
            return stop_gradient(Term("index", (originals[part.args[0]], *part.args[1:])))
        return (
            stop_gradient(originals[part]) if part in originals and not part.data.indices else part
        )

    return substitute(transform(form, change), originals)  # a name may show a whole family
