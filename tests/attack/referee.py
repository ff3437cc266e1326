"""Values by mpmath, sharing no code with the kernel or the refuter."""

import operator

import mpmath

mp = mpmath.mp.clone()
mp.dps = 100
NOISE, SMALL, LARGE = (mp.mpf(10) ** power for power in (-70, -35, 12))
RELATIONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Undefined(Exception):
    pass


class Unsure(Exception):
    """Rounding could decide the answer."""


def _sharp(value):
    if 0 < abs(value) < SMALL:
        raise Unsure
    return value


def _need(condition):
    if not condition:
        raise Undefined


def _is_whole(value):
    return _sharp(value - mp.nint(value)) == 0


def _divide(a, b):
    _need(_sharp(b) != 0)
    return a / b


def _log(a):
    _need(_sharp(a) > 0)
    return mp.log(a)


def _power(a, b):
    _need(_sharp(a) > 0 or (_sharp(b) >= 0 if a == 0 else _is_whole(b)))
    if abs(b) > 100:
        raise Unsure
    return a**b


def _gamma(a):
    _need(_sharp(a) > 0 or not _is_whole(a))
    return mp.gamma(a)


FUNCTIONS = {
    "add": lambda *parts: mp.fsum(parts),
    "mul": lambda *parts: mp.fprod(parts),
    "neg": operator.neg,
    "div": _divide,
    "pow": _power,
    "log": _log,
    "gamma": _gamma,
    "sign": lambda a: mp.sign(_sharp(a)),
    "abs": abs,
    "min": min,
    "max": max,
} | {name: getattr(mp, name) for name in ("exp", "sin", "cos", "tanh", "atan", "erf", "erfc")}


def value_of(term, point):
    value = _compute(term, point)
    if abs(value) > LARGE or (term.op in ("exp", "pow", "erfc") and 0 < abs(value) < 1 / LARGE):
        raise Unsure
    return value


def _compute(term, point):
    if term.op == "number":
        return mp.mpf(term.data.numerator) / term.data.denominator
    if term.op == "symbol":
        return point[term]
    if term.op in FUNCTIONS:
        return FUNCTIONS[term.op](*(value_of(arg, point) for arg in term.args))
    if term.op == "piecewise":
        cases = zip(term.args[::2], term.args[1::2], strict=True)
        return value_of(next(value for value, when in cases if is_true(when, point)), point)
    if term.op not in ("limit", "expectation", "derivative", "integral", "sum"):
        raise Unsure
    return _binder(term, point)


def _binder(term, point):
    """These rules are exact for the bodies that the strategies build: quadratics, or a + b/w."""
    body, variable, *rest = term.args

    def at(place):
        return value_of(body, point | {variable: mp.mpf(place)})

    if term.op == "limit":
        return 2 * at(2) - at(1)
    if term.op == "expectation":
        mean, variance = (value_of(arg, point) for arg in rest[0].args)
        _need(_sharp(variance) > 0)
        return (at(mean - mp.sqrt(variance)) + at(mean + mp.sqrt(variance))) / 2
    ends = [value_of(arg, point) for arg in rest]
    if term.op == "derivative":
        return (at(ends[0] + 1) - at(ends[0] - 1)) / 2
    a, b = ends
    if term.op == "integral":
        return (b - a) * (at(a) + 4 * at((a + b) / 2) + at(b)) / 6 if _sharp(b - a) else mp.zero
    if not (_is_whole(a) and _is_whole(b) and a - 1 <= b <= a + 50):
        raise Unsure
    return mp.fsum(at(k) for k in range(int(a), int(b) + 1))


def is_true(formula, point):
    if formula.op == "truth":
        return formula.data
    if formula.op in ("and", "or"):
        return (all if formula.op == "and" else any)(is_true(part, point) for part in formula.args)
    if formula.op == "is_integer":
        return _is_whole(value_of(formula.args[0], point))
    if formula.op != "relation":
        raise Unsure  # a condition of a verdict may be any formula
    lhs, rhs = (value_of(side, point) for side in formula.args)
    return RELATIONS[formula.data](_sharp(lhs - rhs), 0)


def judge(claim, point):
    """One of: excluded, holds, fails, undefined, unsure."""
    try:
        try:
            if not all(is_true(fact, point) for fact in claim.given):
                return "excluded"
        except Undefined:
            return "excluded"
        difference = value_of(claim.lhs, point) - value_of(claim.rhs, point)
        is_tie = abs(difference) < NOISE
        if is_tie and "=" not in claim.relation and difference:
            return "unsure"
        holds = RELATIONS[claim.relation](0 if is_tie else _sharp(difference), 0)
    except Undefined:
        return "undefined"
    except Unsure:
        return "unsure"
    return "holds" if holds else "fails"
