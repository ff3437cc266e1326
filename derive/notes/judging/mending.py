"""Small changes to one side of a step: the slips that people make, undone."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, zip_longest

from derive.errors import InputError
from derive.language.logic import FORMULAS
from derive.language.terms import BINDERS, Term, number, product

_CLOSED = FORMULAS | {"symbol", "named", "distribution", "apply", "index"}


@dataclass(frozen=True)
class Mend:
    whole: Term  # the side after the change
    old: Term
    new: Term


def _places(term: Term) -> Iterator[tuple[Term, Term | None, Callable[[Term], Term]]]:
    """Each occurrence of a subterm, in the order written: it, its parent, and how to replace it."""

    def visit(
        part: Term, parent: Term | None, put: Callable[[Term], Term]
    ) -> Iterator[tuple[Term, Term | None, Callable[[Term], Term]]]:
        yield part, parent, put
        for place, arg in enumerate(() if part.op in _CLOSED else part.args):
            if not (part.op in BINDERS and place == 1):

                def put_here(new: Term, place: int = place) -> Term:
                    args = (*part.args[:place], new, *part.args[place + 1 :])
                    return put(Term(part.op, args, part.data))

                yield from visit(arg, part, put_here)

    return visit(term, None, lambda new: new)


def _opposite(part: Term, parent: Term | None) -> Iterator[Term]:
    is_later_term = parent is not None and parent.op == "add" and part is not parent.args[0]
    if part.op == "neg":
        yield part.args[0]
    elif is_later_term:
        yield -part


def _without_factor(part: Term, parent: Term | None) -> Iterator[Term]:
    for place, factor in enumerate(part.args if part.op == "mul" else ()):
        if factor.op in ("number", "decimal", "div") and not factor.free:
            yield product([*part.args[:place], *part.args[place + 1 :]])
    if part.op == "div" and not part.args[1].free:
        yield part.args[0]


def _rescaled(part: Term, parent: Term | None) -> Iterator[Term]:
    if parent is None or parent.op in ("add", "exp"):
        yield from (part / 2, 2 * part)
        if part.op != "neg" and (parent is None or part is parent.args[0]):
            yield -part


def _other_power(part: Term, parent: Term | None) -> Iterator[Term]:
    if part.op == "pow":
        base, exponent = part.args
        yield base
        if exponent.op == "number" and exponent.data.denominator == 1:
            yield base ** number(2 if exponent.data == 4 else exponent.data + 1)
        elif exponent.free:
            yield from (base ** (exponent + 1), base ** (exponent - 1))
    elif part.op == "symbol" and part.data.kind == "real" and parent is not None:
        if parent.op != "pow":
            yield part**2
    elif part.op == "div" and part.free:
        yield part.args[1] / part.args[0]


def mends_of(side: Term, thorough: bool) -> Iterator[Mend]:
    """Signs and stray factors first, as they are the commonest."""
    seen = {side}
    for changes in [(_opposite, _without_factor), (_other_power, _rescaled)][: 1 + thorough]:
        for mend in filter(None, chain(*zip_longest(*(_made(side, c) for c in changes)))):
            if mend.whole not in seen:
                seen.add(mend.whole)
                yield mend


def _made(side: Term, change: Callable[[Term, Term | None], Iterator[Term]]) -> Iterator[Mend]:
    for part, parent, put in _places(side):
        with suppress(InputError):
            yield from (Mend(put(new), part, new) for new in change(part, parent))
