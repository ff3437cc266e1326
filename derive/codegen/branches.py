"""Array code for piecewise terms. Each branch becomes a small function of its own."""

from itertools import islice, product
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from flint import arb

from derive.codegen.accuracy.operations import (
    ELEMENTWISE,
    is_elementwise,
    leaves,
    meaning,
    replaced,
)
from derive.codegen.accuracy.simulation import Simulation
from derive.codegen.printer import call
from derive.evaluation.ball_columns import Balls
from derive.language.binding import subterms, transform
from derive.language.functions import cases_of
from derive.language.symbols import real
from derive.language.terms import TRUE, Term

if TYPE_CHECKING:
    from derive.codegen.programs import Program

_SAFE_VALUES = (0.5, 2.0, -0.5, -2.0, 0.25, 10.0, 0.0625, -10.0, 1000.0, -1000.0)
_MOST_TRIES = 4096
_SMOOTH = {"symbol", "number", "decimal", "kept", "add", "neg", "mul", "div", "exp", "expm1"}
_MODEST = 2**16


def branches(program: "Program", term: Term, axis: Term | None) -> Any:
    cases = cases_of(term)
    values = [value for value, _ in cases]
    if term.shape or all(program.is_scalar(v) or v.op in ("symbol", "index") for v in values):
        return _selection(program, cases, axis)
    inputs = _inputs(program, values, is_total=cases[-1][1] is TRUE)
    codes = {x: program.variable(x, axis) for x in inputs}
    # Two terms with the same code are one input.
    same = {x: next(y for y in inputs if codes[y] == codes[x]) for x in inputs}
    inputs, entries = list(dict.fromkeys(same.values())), []
    codes = {x: codes[x] for x in inputs}
    for value, condition in cases:
        test, value = program.convert(condition, axis), replaced(value, same)
        entry = [test, program.define(_label(value, condition), codes, value)]
        if program.target.takes_gradients:
            is_harmless = cases[1:] == [(value, TRUE)] and _is_smooth_where(cases[0][1], value)
            safe = () if is_harmless else _safe_point(value, inputs)
            entry.append(call("tupled", *(sympy.Symbol(repr(x)) for x in safe)))
        entries.append(program.fit(call("tupled", *entry)))
    return program.assign("part", call("_cases", call("tupled", *codes.values()), *entries))


def _selection(program: "Program", cases: list[tuple[Term, Term]], axis: Term | None) -> Any:
    """Where no branch computes anything, there is nothing to skip or to guard."""
    code = sympy.Symbol("np.nan")
    for value, condition in reversed(cases):
        taken = program.array(value, axis)
        if condition is not TRUE:
            taken = program.fit(call("where", program.convert(condition, axis), taken, code))
        code = taken
    return code


def _inputs(program: "Program", values: list[Term], is_total: bool) -> list[Term]:
    """The largest parts that every branch needs in any case, and the leaves beside them."""
    common = set.intersection(*(_always_computed(value) for value in values)) if is_total else set()
    found: dict[Term, None] = {}

    def visit(part: Term) -> None:
        if program.is_scalar(part):
            return
        if part in common or [*leaves(part)] == [part]:
            found[part] = None
        else:
            for arg in part.args[:1] if part.op == "named" else part.args:
                visit(arg)

    for value in values:
        visit(value)
    return list(found)


def _always_computed(term: Term) -> set[Term]:
    if term.op == "piecewise" or not is_elementwise(term):
        return {term}
    return {term}.union(*map(_always_computed, term.args))


def _label(value: Term, condition: Term) -> str:
    if any(part.op == "series" for part in _always_computed(value)):
        return "by_series"
    return "otherwise" if condition is TRUE else "branch"


def _is_smooth_where(condition: Term, value: Term) -> bool:
    """Whether the condition is |x| < r, where all parts of the value and its slopes are modest."""
    match condition:
        case Term("relation", (Term("abs", (x,)), Term("number", _, radius)), "<"):
            if value.free == {x} and value.ops <= _SMOOTH:
                balls = Balls({x: [arb(0, float(radius))]}, 1)
                return all(abs(balls(part)[0]) < _MODEST for part in subterms(meaning(value)))
    return False


def _safe_point(value: Term, inputs: list[Term]) -> tuple[float, ...]:
    """Inputs at which nothing in the branch is infinite, undefined or zero."""
    tries = list(islice(product(_SAFE_VALUES, repeat=len(inputs)), _MOST_TRIES))
    symbols = {x: real(f"input {place}") for place, x in enumerate(inputs)}
    body = transform(replaced(value, symbols), lambda t: t.args[0] if t.op == "named" else t)
    if not body.ops <= ELEMENTWISE | {"symbol"}:
        return tries[0]
    columns = dict.fromkeys(body.free, np.full(len(tries), 2.0))  # lengths of axes
    columns |= dict(zip(symbols.values(), np.array(tries).T.copy(), strict=True))
    floats = Simulation(columns, len(tries), singles=len(tries))
    with np.errstate(all="ignore"):
        zeros = sum(floats(part) == 0 for part in _always_computed(body) if part.free)
        return tries[int(np.argmin(1000 * floats.spills(body) + zeros))]
