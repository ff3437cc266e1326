"""The special functions, where their argument has no finite limit or meets a pole."""

from contextlib import suppress

from derive.kernel.algebra.functions import at_argument
from derive.kernel.calculus.asymptotics.expansion import SERIES, Approach
from derive.kernel.calculus.asymptotics.series import ImpreciseError, NoExpansionError, Series
from derive.language.binding import substitute
from derive.language.logic import all_of, is_integer
from derive.language.terms import Term
from derive.theories.functions import FUNCTIONS
from derive.theories.statements import EXPANSIONS

_MAX_ORDER = 7  # for an integer in an expansion, which must be given as a number


@SERIES.on(*(op for op, f in FUNCTIONS.items() if f.meaning is not None and op not in EXPANSIONS))
def _by_meaning(near: Approach, term: Term) -> Series:
    meaning = FUNCTIONS[term.op].meaning
    assert meaning is not None
    return near(at_argument(meaning, term))


@SERIES.on(*EXPANSIONS)
def _by_table(near: Approach, term: Term) -> Series:
    for entry in EXPANSIONS[term.op]:
        values = dict(zip(entry.call.args, term.args, strict=True))
        fits = all(map(_fits, values, term.args)) and _tends_to(near, term.args[-1], entry.at)
        if fits and near.holds(substitute(all_of(entry.given), values)):
            near.scope.uses(entry)
            value, error = (near(substitute(part, values)) for part in (entry.value, entry.error))
            return value + error.bound()
    return near.by_general_rules(term)


def _fits(pattern: Term, value: Term) -> bool:
    if not pattern.free:
        return pattern is value
    is_order = value.op == "number" and value.data in range(_MAX_ORDER + 1)
    return pattern.data.kind == "real" or is_order


def _tends_to(near: Approach, argument: Term, place: str) -> bool:
    if not place:
        return True
    if side := near(argument).escape():
        return place == ("∞" if side > 0 else "−∞")
    return place == "0" and not near(argument).parts()[1]


@SERIES.on("sin", "cos")
def _circular(near: Approach, term: Term) -> Series:
    inner = near(term.args[0])
    with suppress(ImpreciseError):
        if not inner.escape():
            return near.by_general_rules(term)
    if near.x.data.kind == "integer":  # the argument may be a multiple of π
        with suppress(NoExpansionError):
            return near.normalised(term)
    return near.bounded()


@SERIES.on("floor")
def _floor(near: Approach, term: Term) -> Series:
    inner = near(term.args[0])
    if near.scope.establishes(is_integer(term.args[0])):
        return inner
    with suppress(ImpreciseError):
        if not inner.escape() and (level := inner.parts()[1].rational) is not None:
            is_short = level.denominator == 1 and (inner - level).sign() < 0
            return near.zero + (level // 1 - is_short)
    return inner + near.bounded()
