"""Which range of indices runs along the last axis of each indexed argument."""

from collections.abc import Sequence
from dataclasses import dataclass

from derive.errors import InputError
from derive.language.binding import contains, free_symbols, subterms
from derive.language.terms import ONE, RANGED, ZERO, Term, number

_RANGED = (*RANGED, "independent")


@dataclass(frozen=True)
class Axis:
    first: int  # the index of the first entry
    length: Term  # the symbol that stands for the number of entries


def axes_of(value: Term, arguments: Sequence[Term]) -> dict[Term, Axis]:
    """For each indexed argument x, the range 1..K or 0..K-1 over which x[j] is read."""
    axes: dict[Term, Axis] = {}
    for ranged in (part for part in subterms(value) if part.op in _RANGED):
        body, index, first, last = ranged.args
        for part in subterms(body):
            if part.op == "index" and part.args[0] in arguments and part.args[1:] == (index,):
                array, axis = part.args[0], _axis(first, last)
                if axis is None or axis.length in arguments:
                    raise InputError(
                        f"`{ranged}` must run over the whole of {array}: from 1 to a symbol that "
                        "is not an argument, which then stands for its length"
                    )
                if axes.setdefault(array, axis) != axis:
                    raise InputError(f"{array} is read over two different ranges")
    return axes


def arguments_of(value: Term) -> tuple[Term, ...]:
    """Its symbols as they first appear, but for those that are read from the shapes."""
    lengths = {size for part in subterms(value) for size in part.shape or ()}
    for part in subterms(value):
        if part.op in _RANGED and contains(part.args[0], "index", "entry", "unit"):
            lengths |= part.args[3].free
    return tuple(symbol for symbol in free_symbols(value) if symbol not in lengths)


def sizes_of(arguments: Sequence[Term]) -> list[Term]:
    """The symbols that are read from the shapes of vectors and matrices."""
    found = [size for argument in arguments for size in argument.shape or () if size.op != "number"]
    for size in found:
        if size.op != "symbol" or size in arguments:
            raise InputError(
                f"the size {size} is read from the shape of an argument, so it must be a number, "
                "or a symbol that is not an argument"
            )
    return found


def _axis(first: Term, last: Term) -> Axis | None:
    if first is ONE and last.op == "symbol":
        return Axis(1, last)
    if first is ZERO and len(last.free) == 1:
        (length,) = last.free
        if last in {length - 1, length + number(-1), number(-1) + length}:
            return Axis(0, length)
    return None
