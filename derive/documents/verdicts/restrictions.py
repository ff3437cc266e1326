"""Special cases that authors take for granted. A step that holds in one is not refuted."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.cancellation import differing
from derive.documents.claims.rewriting import Rule
from derive.documents.claims.steps import Step
from derive.documents.findings import ACCEPTED, Question
from derive.documents.prose.customs import ALIKE
from derive.documents.syntax.spelling import written
from derive.documents.syntax.trees import all_names, nodes_in
from derive.documents.verdicts.estimates import Point, estimate
from derive.documents.verdicts.guesses import is_general, is_rooted, key_of
from derive.documents.verdicts.outcomes import Inquiry
from derive.errors import InputError
from derive.language.binding import contains, free_symbols, subterms, transform
from derive.language.calculus import Sum
from derive.language.functions import log
from derive.language.logic import Eq, within
from derive.language.matrices import identity, squared_norm
from derive.language.terms import ONE, ZERO, Term, half
from derive.results import Verdict

_WEIGHTS = ("p", "q", "w", "π", "θ", "ϕ", "φ", "γ", "α", "r", "y", "λ")
_UNITS = [8, 24, 60, 100, 3600, 10_000, 86400]
_UNITS += [base**n for base in (1000, 1024) for n in range(1, 7)]


def restriction(step: Step, attempt: Attempt) -> Inquiry[str]:
    """The one under which it holds, if any."""
    if step.hints.is_explained and _is_in_other_units(step, attempt):
        return "its sides are in different units"
    parts = differing(*attempt.sides)
    symbols = [s for s in free_symbols(*parts) if not is_general(attempt, s)]
    symbols = [s for s in symbols if not (s.shape and s.data.indices) and key_of(attempt, s)]
    numbers = (s for s in symbols if not s.shape and not s.data.indices and s.data.kind == "real")
    for symbol in numbers:
        for low in (0, -1) if symbol.data.name == "y" else ():
            if all(_gap(attempt, {symbol: value}) < 1e-9 for value in (low, 1)):
                return f"y is {'−1' if low else '0'} or 1"
        if order := _order_in(attempt, symbol):
            return f"terms in {symbol} of order {order} and above are dropped"
    signs = (p for p in subterms(*parts) if p.op == "pow" and p.args[0].op == "neg")
    for count in (symbol for power in signs for symbol in symbols if symbol in power.args[1].free):
        for rest, word in enumerate(("even", "odd")):
            if all(_gap(attempt, {count: n + rest}) < 1e-9 for n in (2, 4, 6)):
                return f"{count} is {word}"
    for restricted, words in _restricted(step, attempt, parts, symbols):
        with suppress(InputError):
            if not estimate(restricted.claim).fails:
                result = yield Question(restricted.claim)
                if result.verdict in (*ACCEPTED, Verdict.TESTED):
                    return words
    return ""


def _is_in_other_units(step: Step, attempt: Attempt) -> bool:
    """As in "1024 × 2048 = 2 million", up to the last digit shown."""
    is_share = step.trees[1].text == "%"
    number = step.trees[1].children[0] if is_share else step.trees[1]
    if all_names(*step.trees) or number.kind != "number":
        return False
    lhs, rhs = _sides(attempt, {})
    digit = 0.1 ** (len(number.text.partition(".")[2]) + 2 * is_share)
    values = (value for unit in _UNITS for value in (lhs / unit, lhs * unit) if value >= digit)
    return any(-digit / 2 <= value - rhs < digit for value in values)  # rounded, or cut off


def _restricted(
    step: Step, attempt: Attempt, parts: list[Term], symbols: list[Term]
) -> Iterator[tuple[Attempt, str]]:
    stated = replace(attempt, extras=tuple(e for e in attempt.extras if not isinstance(e[0], Term)))
    is_kinked = any(contains(part, "abs", "min", "max") for part in parts) or is_rooted(*parts)
    is_cut = any(contains(part, "piecewise", "density") for part in parts)
    declared = {p.args[0] for p in subterms(*stated.claim.given) if p.op == "relation"}
    for symbol in symbols[:4]:
        is_plain = not symbol.shape and not symbol.data.indices and symbol not in declared
        if is_plain and (is_kinked or attempt.relation != "="):
            yield stated.guessing(symbol < 0, ""), f"{symbol} < 0"
        is_square = symbol.shape and symbol.shape[0] is symbol.shape[1]
        if is_square and unicodedata.normalize("NFKC", symbol.data.name)[0] in "OPQRUVW":
            fact = Eq(symbol.T @ symbol, identity(symbol.args[0]))
            yield attempt.guessing(fact, ""), f"{symbol} is orthogonal"
        if "\u0304" in symbol.data.name and not symbol.shape:
            yield stated.guessing(Rule(symbol, ZERO, False, True), ""), f"{symbol} = 0"
        if is_plain and is_cut:
            yield attempt.guessing(within(symbol, ZERO, ONE, "<"), ""), f"0 < {symbol} < 1"
    if any(one.custom is ALIKE for one in step.names.page.customs.reaching(step.entry)):
        yield from _alike(attempt, [one for one in symbols if not one.data.indices][:6])
    vectors = [symbol for symbol in symbols if symbol.shape and symbol.shape[1] is ONE]
    for group in [*([one] for one in vectors[:3]), *[vectors] * (len(vectors) > 1)]:
        unit = attempt
        for vector in group:
            unit = unit.guessing(Eq(squared_norm(vector), 1), "")
        yield unit, f"{' and '.join(map(str, group))} {'have' if group[1:] else 'has'} length 1"
    for whole in (part for part in subterms(*parts) if part.op == "sum"):
        for family in (s for s in symbols if s.data.indices == 1 and s in whole.free):
            total = int(family.data.name in _WEIGHTS)
            fact = Eq(Sum(family[whole.args[1]], tuple(whole.args[1:])), total)
            yield attempt.guessing(fact, ""), written(fact)
    logs = {node.text for node in nodes_in(step.trees, "function")}
    for base in (2, 10) if "log" in logs and "ln" not in logs else ():
        lhs, rhs = (_in_base(side, base) for side in attempt.sides)
        yield replace(attempt, sides=(lhs, rhs)), f"log is to base {base}"


def _alike(attempt: Attempt, symbols: list[Term]) -> Iterator[tuple[Attempt, str]]:
    """What "the same variance" or "a fair coin" may say of the names."""
    for one, other in combinations(symbols, 2):
        names = (symbol.data.name.partition("_") for symbol in (one, other))
        if len({name[:2] for name in names}) == 1 and one.shape == other.shape:
            yield attempt.guessing(Eq(one, other), ""), f"{one} = {other}"
    for symbol in (one for one in symbols if one.data.name in ("p", "q", "π") and not one.shape):
        yield attempt.guessing(Eq(symbol, half), ""), f"{symbol} = 1/2"


def _in_base(term: Term, base: int) -> Term:
    return transform(term, lambda part: part / log(base) if part.op == "log" else part)


def _sides(attempt: Attempt, values: dict[Term, float]) -> list[float]:
    found = map(Point(0, attempt.claim.given, values).of, attempt.sides)
    return [np.nan if side is None else float(np.sum(side)) for side in found]


def _gap(attempt: Attempt, values: dict[Term, float]) -> float:
    lhs, rhs = _sides(attempt, values)
    return abs(lhs - rhs)


def _order_in(attempt: Attempt, symbol: Term) -> int:
    """Of the remainder, if the right side is a Taylor polynomial of the left."""
    near, far = (_gap(attempt, {symbol: x}) for x in (0.01, 0.02))
    if not (1e-14 < near < far) or attempt.relation != "=" or symbol not in attempt.sides[1].free:
        return 0
    order = round(np.log2(far / near))
    values = [_sides(attempt, {symbol: 0.1 * k})[1] for k in range(order + 1)]
    difference = sum((-1) ** k * comb(order, k) * value for k, value in enumerate(values))
    return order if order > 1 and abs(difference) < 1e-11 else 0
