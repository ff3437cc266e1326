"""The mistakes that are tried on a formula, fewest first. None knows one formula from another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, permutations

from derive.auditing.findings import listed
from derive.auditing.names import CONVERSIONS, meanings
from derive.auditing.scalars import Argument, Scalars
from derive.language.binding import substitute, subterms, transform
from derive.language.entrywise import constant_of
from derive.language.symbols import real
from derive.language.terms import ONE, Term, as_term, half, number, product, total

Change = Callable[[Term], Term]

_X = real("x")
_CHANGES: list[Change] = [
    *{change(_X): change for change in CONVERSIONS.values()}.values(),
    *(lambda x: -x, lambda x: 1 / x, lambda x: 1 - x, abs),
]
_MOST_TERMS = 12
_MOST_SWAPS = 9  # that are also tried together with a changed argument


@dataclass(frozen=True)
class Hypothesis:
    """The formula with other things in the places of its arguments, or of one term."""

    values: dict[Term, Term]
    mistakes: tuple[tuple[str, str], ...]  # the kind of each, and its words
    terms: dict[int, Term] = field(default_factory=dict)  # replacements, by place


def terms_of(value: Term) -> list[tuple[Fraction, Term]]:
    """The summands and their coefficients, with products multiplied out if that leaves few."""
    return collected(_summands(value))


def collected(terms: Sequence[tuple[Fraction, Term]]) -> list[tuple[Fraction, Term]]:
    sums: dict[Term, Fraction] = {}
    for coefficient, term in terms:
        sums[term] = sums.get(term, Fraction(0)) + coefficient
    return [(coefficient, term) for term, coefficient in sums.items() if coefficient]


def _summands(term: Term) -> list[tuple[Fraction, Term]]:
    if (constant := _constant(term)) is not None:
        return [(constant, ONE)]
    found = [(Fraction(1), term)]
    if term.op == "add":
        found = [part for arg in term.args for part in _summands(arg)]
    elif term.op == "neg":
        found = [(-c, part) for c, part in _summands(term.args[0])]
    elif term.op == "div" and (below := _constant(term.args[1])):
        found = [(c / below, part) for c, part in _summands(term.args[0])]
    elif term.op == "div":
        found = [(c, part / term.args[1]) for c, part in _summands(term.args[0])]
    elif term.op == "mul":
        found = [(Fraction(1), ONE)]
        for factor in term.args:
            parts = _summands(factor)
            if len(parts) > 1 and len(found) > 1:
                parts = [(Fraction(1), factor)]
            found = [
                (c * d, product([x for x in (left, right) if x is not ONE]))
                for c, left in found
                for d, right in parts
            ]
    return found if len(found) <= _MOST_TERMS else [(Fraction(1), term)]


def _constant(term: Term) -> Fraction | None:
    return Fraction(term.data) if term.op == "decimal" else constant_of(term)


def written(terms: Sequence[tuple[Fraction, Term]]) -> Term:
    def scaled(c: Fraction, term: Term) -> Term:
        if c < 0:
            return -scaled(-c, term)
        is_short = c.denominator <= (10**4 if c.numerator == 1 else 100)
        if not is_short or term is ONE:
            factor = number(c) if is_short else as_term(float(f"{float(c):.6g}"))
            return factor if term is ONE else factor * term
        above = term if c.numerator == 1 else c.numerator * term
        return above if c.denominator == 1 else above / c.denominator

    return total([scaled(c, term) for c, term in terms if c])


def of_arguments(formula: Scalars, held: Sequence[str | None]) -> Iterator[Hypothesis]:
    """`held` says what each argument holds, where its name tells."""
    reals = [each for each in formula.arguments if not each.is_integer]
    roles = dict(zip(formula.arguments, held, strict=True))
    families = dict(zip(reals, meanings([each.name for each in reals]), strict=True))
    groups = [(each,) for each in reals] + list(combinations(reals, 2))
    changes = [
        _of_group(group, change, roles)
        for group in groups
        if len({families[each].family for each in group}) == 1
        for change in _CHANGES
    ]
    swaps = list(_swaps(reals))
    yield from (*swaps, *changes)
    for swap in swaps[:_MOST_SWAPS]:
        for change in changes:
            inner = {x: change.values.get(x, x) for each in reals for x in each.entries}
            values = {x: substitute(value, swap.values) for x, value in inner.items()}
            mistakes = [(kind, f"With that undone, i{text[1:]}") for kind, text in change.mistakes]
            yield Hypothesis(values, (*swap.mistakes, *mistakes))


def of_terms(formula: Scalars, terms: Sequence[tuple[Fraction, Term]]) -> Iterator[Hypothesis]:
    """In one term, a function is dropped, or an argument is changed or taken for another."""
    symbols = [each.entries[0] for each in formula.arguments]
    for place, (coefficient, term) in enumerate(terms):
        calls = [x for x in subterms(term) if x.free and x.op in ("pow", "exp", "log", "abs")]
        others = [substitute(term, {call: call.args[0]} | _fixed(call)) for call in calls]
        for x in (x for x in symbols if x in term.free):
            others += [changed(term, {x: y}) for y in (*(f(x) for f in _CHANGES), *symbols)]
        for other in dict.fromkeys(other for other in others if other is not term):
            old, new = (written([(abs(coefficient), x)]) for x in (term, other))
            words = f"One term is wrong: it has {new} in place of {old}."
            yield Hypothesis({}, (("term", words),), {place: other})


def _fixed(term: Term) -> dict[Term, Term]:
    """Each symbol for itself, which has `substitute` look for larger parts that hold one."""
    return {x: x for x in term.free}


def changed(term: Term, values: dict[Term, Term]) -> Term:
    """The substitution, less the functions that then undo each other, as in sqrt(x)²."""

    def tidied(part: Term) -> Term:
        match part:
            case Term("pow", (Term("pow", (x, a)), b)) if (a, b) == (half, number(2)):
                return x
            case Term("exp", (Term("log", (x,)),)) | Term("log", (Term("exp", (x,)),)):
                return x
            case Term("exp", (Term("mul", (a, Term("log", (x,)))),)) if not a.free:
                return tidied(x**a)
            case Term("neg", (Term("neg", (x,)),)):
                return x
            case Term("mul", (a, Term("div", (x, b)))) if a is b:
                return x
        return part

    return transform(substitute(term, values), tidied)


def _of_group(
    group: tuple[Argument, ...], change: Change, roles: dict[Argument, str | None]
) -> Hypothesis:
    values = {x: change(x) for each in group for x in each.entries}
    names = listed(each.name for each in group)
    used = listed(f"{change(real(each.name))} for {each.name}" for each in group)
    for (taken, meant), conversion in CONVERSIONS.items():
        if conversion(_X) is change(_X) and all(roles[each] == meant for each in group):
            words = (
                f"It takes {names} for {taken}, not {meant}: it computes the formula with {used}."
            )
            return Hypothesis(values, (("convention", words),))
    return Hypothesis(values, (("argument", f"It computes the formula with {used}."),))


def _swaps(arguments: Sequence[Argument]) -> Iterator[Hypothesis]:
    """The two halves, as in a reversed KL; one pair; two pairs; and of a few, every order."""
    pairs = [(a, b) for a, b in combinations(arguments, 2) if a.shape == b.shape]
    doubles = [(p, q) for p, q in combinations(pairs, 2) if len({*p, *q}) == 4]
    halves = tuple(zip(arguments, arguments[len(arguments) // 2 :], strict=False))
    whole = [halves] if halves and len(arguments) % 2 == 0 and set(halves) <= set(pairs) else []
    for chosen in dict.fromkeys([*whole, *((pair,) for pair in pairs), *doubles]):
        values = {
            x: y
            for pair in chosen
            for a, b in (pair, pair[::-1])
            for x, y in zip(a.entries, b.entries, strict=True)
        }
        words = ", and ".join(f"{a.name} with {b.name}" for a, b in chosen)
        yield Hypothesis(values, (("swap", f"Arguments are swapped: {words}."),))
    if 3 <= len(arguments) <= 4 and not any(each.shape for each in arguments):
        for order in permutations(arguments):
            values = {a.entries[0]: b.entries[0] for a, b in zip(arguments, order, strict=True)}
            words = ", ".join(each.name for each in order)
            text = f"Arguments are swapped: it computes the formula of ({words})."
            yield Hypothesis(values, (("swap", text),))
