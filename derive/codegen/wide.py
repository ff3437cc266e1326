"""Array code for `wide` terms, each of which is a pair: a fraction and a binary exponent."""

from functools import reduce
from typing import TYPE_CHECKING, Any

import sympy

from derive.codegen.printer import call
from derive.codegen.structure import diagonal_column
from derive.language.terms import Term

if TYPE_CHECKING:
    from derive.codegen.programs import Program

_JOINED = {"add": "np.add", "min": "np.minimum", "max": "np.maximum"}


def narrowed(program: "Program", term: Term, axis: Term | None) -> Any:
    """The code for its value as an ordinary array."""
    if term.data in ("log", "log1p", "sign"):
        inner = _pair(program, term.args[0], axis, is_nonzero=term.data == "log")
        return call(f"_wide_{term.data}", inner)
    return call("_narrow", _pair(program, term, axis, is_nonzero=False))


def _pair(program: "Program", term: Term, axis: Term | None, is_nonzero: bool) -> Any:
    """With `is_nonzero`, the formula has no gradient where the term is 0."""

    def array(part: Term) -> Any:
        return program.fit(call("_like", program.convert(part, axis), program.like))

    def pair(part: Term, axis: Term | None = axis) -> Any:
        return _pair(program, part, axis, is_nonzero and term.data not in _JOINED)

    def folded(*head: Any) -> Any:
        return reduce(lambda a, b: program.fit(call(*head, a, b)), map(pair, term.args))

    if term.op != "wide" or term.data in ("log", "log1p", "sign"):
        return program.fit(call("_wide", array(term)))
    if axis is not None and axis.args[1] not in term.free:
        return program.fit(call("_wide_down", pair(term, None)))
    first = term.args[0]
    match term.data:
        case "product":
            code = program.assign("product", call("_wide_product", pair(first.args[0], first)))
        case "det" if (entries := diagonal_column(first.args[0])) is not None:
            code = call("_wide_product", call("_wide", program.convert(entries, None)))
        case "det":
            is_guarded = program.target.takes_gradients and not is_nonzero
            helper = "_wide_any_det" if is_guarded else "_wide_det"
            code = program.assign("det", call(helper, program.convert(first.args[0], None)))
        case "exp" | "gamma":
            code = call(f"_wide_{term.data}", array(first))
        case "pow":
            code = call("_wide_pow", pair(first), array(term.args[1]))
        case "neg" | "abs":
            code = call(f"_wide_{term.data}", pair(first))
        case "mul" | "div":
            code = folded(f"_wide_{term.data}")
        case op:
            code = folded("_wide_join", sympy.Symbol(_JOINED[op]))
    return program.fit(code)
