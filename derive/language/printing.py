"""What plain text and LaTeX share: precedence, brackets, signs and logic.

A notation is a table of signs and a table of rules, by operator. To print a new operator, add a
rule to `SHARED_RULES`, or to `RULES` in `text` and in `latex`; until then it prints as a call.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from decimal import Context, Decimal
from enum import IntEnum, auto
from fractions import Fraction
from itertools import chain, count
from typing import NamedTuple, TypeAlias

from derive.language.binding import substitute, subterms, transform
from derive.language.names import SUPERSCRIPTS
from derive.language.processes import Factorisation, as_written
from derive.language.random_variables import CHANCE, OUTCOME, is_chance, known_under
from derive.language.terms import BINDERS, ONE, RANGED, Term, Variable, infinity_sign, product

# Shared subterms make a small term print exponentially long, so a longer part is elided.
MAX_LENGTH = 20_000
MAX_DIGITS = 60


class Level(IntEnum):
    """How tightly printed text holds together, loosest first."""

    QUANTIFIED = auto()
    IMPLIES = auto()
    OR = auto()
    AND = auto()
    RELATION = auto()
    SUM = auto()
    NEGATIVE = auto()
    QUOTIENT = auto()  # written with a slash
    PREFIXED = auto()  # ends in an operator such as Σ or ∇, which would swallow a later factor
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


class Printed(NamedTuple):
    text: str
    level: Level = Level.ATOM


Rule: TypeAlias = Callable[["Printer", Term], Printed]


class Printer(ABC):
    """Brackets and scripts are those of plain text, unless a notation has its own."""

    is_latex = False

    def __init__(self, rules: Mapping[str, Rule], signs: Mapping[str, str]) -> None:
        self.rules = rules
        self.signs = signs  # each with the space around it; some are templates
        self._done: dict[Term, Printed] = {}

    @abstractmethod
    def name(self, label: Variable) -> Printed: ...

    @abstractmethod
    def function(self, op: str) -> str: ...

    def bracket(self, text: str, pair: str = "()") -> str:
        return pair[0] + text + pair[1]

    def call(self, head: str, inside: str, pair: str = "()") -> str:
        return head + self.bracket(inside, pair)

    def script(self, text: str) -> str:
        return text if text.isalnum() or text == "∞" else "{" + text + "}"

    def subscript(self, base: str, script: str) -> str:
        return f"{base}_{self.script(script)}"

    def raised(self, mark: str | int) -> str:
        """A whole number or a sign, as a superscript."""
        return str(mark).translate(SUPERSCRIPTS).replace("+", "⁺")

    def fallback(self, term: Term) -> Printed:
        return Printed(self.call(self.function(term.op), self.listed(term.args)))

    def render(self, term: Term) -> str:
        term = transform(term, _unshadowed, BINDERS)
        # Children first, so that a deep term needs no deep recursion.
        for part in sorted(subterms(term), key=lambda part: part.depth):
            self.show(part)
        return self(term)

    def show(self, term: Term) -> Printed:
        if term not in self._done:
            rule = self.rules.get(term.op)
            printed = rule(self, term) if rule else self.fallback(term)
            too_long = len(printed.text) > MAX_LENGTH
            self._done[term] = Printed(self.signs["..."]) if too_long else printed
        return self._done[term]

    def __call__(self, term: Term, level: Level = Level.QUANTIFIED) -> str:
        """The term, in brackets if it is looser than `level`."""
        printed = self.show(term)
        return printed.text if printed.level >= level else self.bracket(printed.text)

    def listed(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self, terms))

    def factors(self, terms: tuple[Term, ...]) -> tuple[list[str], Level]:
        """The factors of a product, and the level of the whole."""
        last = self.show(terms[-1]).level
        texts = [self(factor, Level.PRODUCT) for factor in terms[:-1]]
        level = Level.PREFIXED if last is Level.PREFIXED else Level.PRODUCT
        return [*texts, self(terms[-1], Level.PREFIXED)], level


def _unshadowed(term: Term) -> Term:
    """A binder under another name, if its variable would print as another symbol in its body."""
    body, old, *rest = term.args
    if all(x is old or x.data.name != old.data.name or x.data.indices for x in body.free):
        return term
    taken = {part.data.name for part in subterms(term) if part.op == "symbol"}
    letters = "jklmi" if old.data.kind == "integer" else ""
    names = chain(letters, (old.data.name + "'" * primes for primes in count(1)))
    label = replace(old.data, name=next(x for x in names if x not in taken), latex=None)
    new = Term("symbol", old.args, label)
    return Term(term.op, (substitute(body, {old: new}), new, *rest), term.data)


def magnitude(term: Term) -> Term | None:
    """The term without its leading minus, or None if it has none: (-a)·b/c gives a·b/c."""
    if term.op == "neg":
        return term.args[0]
    if term.op in ("number", "decimal") and term.data < 0:
        return Term(term.op, (), -term.data)
    if term.op in ("mul", "div") and (first := magnitude(term.args[0])) is not None:
        return Term(term.op, (first, *term.args[1:]))
    return None


def signed(rule: Rule) -> Rule:
    """Let `rule` see the term only after a leading minus has been moved to the front."""

    def show(p: Printer, term: Term) -> Printed:
        rest = magnitude(term)
        return rule(p, term) if rest is None else _negative(p, rest)

    return show


def digits(value: Fraction | int) -> tuple[str, str]:
    """A decimal's digits, and its power of ten if it needs one. A huge number ends in `...`."""
    context = Context(prec=MAX_DIGITS, Emax=10**17, Emin=-(10**17))
    rounded = context.divide(Decimal(value.numerator), Decimal(value.denominator))
    cut = "..." if any(context.flags.values()) and Fraction(rounded) != value else ""
    if -7 < rounded.adjusted() < (MAX_DIGITS if isinstance(value, int) else 16):
        return f"{rounded:f}{cut}", ""
    mantissa, exponent = f"{context.normalize(rounded):e}".split("e")
    return mantissa + cut, exponent.lstrip("+")


def _is_whole_line(binder: Term) -> bool:
    return [infinity_sign(end) for end in binder.args[2:]] == [-1, 1]


def prefixed(p: Printer, head: str, body: Term) -> Printed:
    return Printed(f"{head} {p(body, Level.PREFIXED)}", Level.PREFIXED)


def flat_quotient(p: Printer, term: Term) -> Printed:
    above, below = term.args
    return Printed(p(above, Level.PRODUCT) + p.signs["/"] + p(below, Level.POWER), Level.QUOTIENT)


def ranged(p: Printer, term: Term) -> Printed:
    (body, index, first, last), sign = term.args, p.signs[term.op]
    if _is_whole_line(term):
        return prefixed(p, p.subscript(sign, p(index)), body)
    return prefixed(p, f"{sign}_{{{p(index)}={p(first)}}}^{p.script(p(last))}", body)


def _integral(p: Printer, term: Term) -> Printed:
    (body, variable, *ends), head = term.args, p.signs["integral"]
    if ends and not _is_whole_line(term):
        head += "_{}^{}".format(*(p.script(p(end)) for end in ends))
    return Printed(f"{head} {p(body, Level.QUOTIENT)}{p.signs['dx']}{p(variable)}", Level.PREFIXED)


def _limit(p: Printer, term: Term) -> Printed:
    body, variable, target = term.args
    two_sided = infinity_sign(target) or term.data == "+-"
    end = p(target) if two_sided else p(target, Level.ATOM) + p.raised(term.data)
    return prefixed(p, p.subscript(p.signs["limit"], p(variable) + p.signs["to"] + end), body)


def _partial(p: Printer, term: Term) -> Printed:
    body, x = term.args[0], p(term.args[1])
    if term.data == "nabla":
        return prefixed(p, p.signs["nabla"].format(x=p.script(x), order=""), body)
    return prefixed(p, p.signs["d/dx"].format(d=p.signs["partial"], x=x, order=""), body)


def _derivative(p: Printer, term: Term) -> Printed:
    """A run of derivatives in one variable prints as one, with its order."""
    (body, variable, at), count = term.args, 1
    while body.op == "derivative" and body.args[1:] == (variable, variable):
        body, count = body.args[0], count + 1
    order = p.raised(count) if count > 1 else ""
    if term.data == "nabla":
        head = p.signs["nabla"].format(x=p.script(p(variable)), order=order)
    else:
        d = p.signs["partial" if body.free - {variable} else "d"]
        x = p(variable, Level.POWER if p.is_latex and not order else Level.ATOM)
        head = p.signs["d/dx"].format(d=d, x=x, order=order)
    printed = prefixed(p, head, body)
    if at is variable:
        return printed
    text = p.signs["at"].format(printed.text) + f"_{{{p(variable)}={p(at)}}}"
    return Printed(text, Level.PREFIXED if p.is_latex else Level.POWER)


def _smooth(p: Printer, term: Term) -> Printed:
    data = term.data
    function = p(Term("apply", data.shown, data.function))
    variables = p.listed(data.shown[position] for position in data.positions)
    text = f"{function}{p.signs['is']}C{p.raised(data.order)}{p.signs['in']}{variables}"
    return Printed(text, Level.RELATION)


def _negative(p: Printer, rest: Term) -> Printed:
    return Printed(p.signs["neg"] + p(rest, Level.QUOTIENT), Level.NEGATIVE)


def _sum(p: Printer, term: Term) -> Printed:
    parts = [p(term.args[0], Level.SUM)]
    for part in term.args[1:]:
        rest = magnitude(part)
        parts += [p.signs["+" if rest is None else "-"]]
        parts += [p(part if rest is None else rest, Level.QUOTIENT)]
    return Printed("".join(parts), Level.SUM)


def _relation(p: Printer, term: Term) -> Printed:
    return Printed(p.signs[term.data].join(p(arg, Level.SUM) for arg in term.args), Level.RELATION)


def _connective(level: Level) -> Rule:
    def show(p: Printer, term: Term) -> Printed:
        return Printed(p.signs[term.op].join(p(arg, Level(level + 1)) for arg in term.args), level)

    return show


def _and(p: Printer, term: Term) -> Printed:
    match term.args:
        case (Term("relation", (_, x), "<" | "<=") as low, Term("relation", (y, end), sign)) if (
            x is y and sign in ("<", "<=")
        ):
            return Printed(p(low) + p.signs[sign] + p(end, Level.SUM), Level.RELATION)
    return _connective(Level.AND)(p, term)


def _for_all(p: Printer, term: Term) -> Printed:
    variables = []
    if term.args[1].data.space == OUTCOME.data.space:
        return p.show(term.args[0])
    while term.op == "forall":
        variables.append(term.args[1])
        term = term.args[0]
    if term.op == "implies":
        premise, conclusion = (p(arg, Level.OR) for arg in term.args)
        text = conclusion + p.signs["forall"] + p.listed(variables) + p.signs["with"] + premise
    else:
        text = p(term, Level.OR) + p.signs["forall"] + p.listed(variables)
    return Printed(text, Level.QUANTIFIED)


def _remark(p: Printer, term: Term) -> Printed:
    return Printed(p(term.args[0], Level.SUM) + p.signs[term.op], Level.RELATION)


def _dominated(p: Printer, term: Term) -> Printed:
    integral, parameter = term.args[0].args[:2]
    return Printed(p(integral) + p.signs["dominated"] + p(parameter), Level.RELATION)


def _named(p: Printer, term: Term) -> Printed:
    name, shown = p.name(term.data.label), term.args[1:]
    if shown and term.data.parameters[0].op == "sum" == shown[0].op:
        return _over_logits(p, name.text, *shown)
    return Printed(p.call(name.text, p.listed(shown))) if shown else name


def _over_logits(p: Printer, head: str, logits: Term, at: Term | None = None) -> Printed:
    """softmax(u)_i for a family from 1 to a size, and otherwise with the range."""
    body, index, first, last = logits.args
    if body.op == "index" and body.args[1:] == (index,) and first is ONE and last.op == "symbol":
        text = p.call(head, p(body.args[0]))
    else:
        span = p(first) + p.signs["<="] + p(index) + p.signs["<="] + p(last)
        text = p.call(p.subscript(head, span), p(body))
    return Printed(text) if at is None else Printed(p.subscript(text, p(at)), Level.POWER)


def _application(p: Printer, term: Term, shows_variable: bool = True) -> Printed:
    signature = term.data
    if signature.is_random:
        name = p.name(signature.label)
        return Printed(p.subscript(name.text, p.listed(term.args[1:]))) if term.args[1:] else name
    bar = len(term.args) - signature.subscripts - signature.conditions
    end = bar + signature.conditions
    head = p.name(signature.label).text
    if signature.subscripts:
        head = p.subscript(head, p.listed(term.args[end:]))
    if not shows_variable:
        return Printed(head, p.name(signature.label).level)
    # A partial derivative names its argument by position, as the argument may be any term.
    orders = list(enumerate(signature.orders, start=1))
    if len(orders) == 1:
        head += p.signs["before primes"] * any(signature.orders)
        head += p.signs["prime"] * signature.orders[0]
    elif positions := [str(position) for position, order in orders for _ in range(order)]:
        head = p.bracket(p.subscript(p.signs["partial"], ",".join(positions)) + " " + head)
    groups = [p.listed(group) for group in (term.args[:bar], term.args[bar:end]) if group]
    return Printed(p.call(head, p.signs["|"].join(groups)))


def _distribution(p: Printer, term: Term) -> Printed:
    law, label = term.data
    if law.is_abstract:
        density = Term("apply", (law.variable, *term.args), law.density.data)
        is_ambiguous = density.data.conditions > 0 or density.data.margin is not None
        return _application(p, density, shows_variable=is_ambiguous)
    if label is not None:
        return p.name(label)
    return Printed(p.call(p.name(law.name).text, p.listed(term.args)))


def _density(p: Printer, term: Term) -> Printed:
    distribution, x = term.args
    law, label = distribution.data
    if law.is_abstract:
        return p.show(Term("apply", (x, *distribution.args), law.density.data))
    if label is not None:
        return Printed(p.call(p.name(label).text, p(x)))
    return Printed(p.call(p.name(law.name).text, f"{p(x)}; {p.listed(distribution.args)}"))


def is_labelled(law: Term) -> bool:
    """Whether a `distribution` or `independent` term prints as a name."""
    return (law.data if law.op == "independent" else law.data[1]) is not None


def _names_its_variable(expectation: Term) -> bool:
    """Whether the law's name alone tells which variable is averaged over."""
    body, variable, law = expectation.args
    if not is_labelled(law) or any(part.args[2:] == (law,) for part in subterms(body)):
        return False
    is_abstract = law.op == "distribution" and law.data[0].is_abstract
    return not is_abstract or law.data[0].variable.data.name == variable.data.name


def _averaging(p: Printer, head: str, expectations: list[Term]) -> str:
    """An operator with the laws that it averages over as its subscript."""
    laws = [
        p(term.args[2]) if _names_its_variable(term) else p.signs["~"].join(map(p, term.args[1:]))
        for term in expectations
        if term.args[2] is not CHANCE.term
    ]
    return p.subscript(head, ", ".join(laws)) if laws else head


def _expectation(p: Printer, term: Term) -> Printed:
    return Printed(p.call(_averaging(p, p.signs["E"], [term]), p(term.args[0]), "[]"))


def _over_outcomes(p: Printer, term: Term) -> Printed | None:
    """An integral over the hidden outcome, as the expectation that it was written as."""
    body, variable = term.args[:2]
    if body.op == "mul" and isinstance(body.args[0].data, Factorisation):
        weight, *rest = body.args
        head = p.subscript(p.signs["E"], p.name(weight.data.label).text)
        return Printed(p.call(head, p(as_written(product(rest))), "[]"))
    if variable.data.space != OUTCOME.data.space or body.op != "mul":
        return None
    weights = [factor for factor in body.args if is_chance(factor, variable)]
    if len(weights) != 1:
        return None
    shown = p(product([factor for factor in body.args if factor not in weights]))
    given = p.listed(known_under(weights[0]))
    return Printed(p.call(p.signs["E"], shown + p.signs["|"] * bool(given) + given, "[]"))


def _statistic(p: Printer, term: Term) -> Printed:
    shown, layers = term.args[1:], []
    if term.data.forms:
        return Printed(term.data.forms[p.is_latex] % tuple(map(p, shown)))
    for _ in range(term.data.layers):
        if any(part.op != "expectation" for part in shown):  # a mean was replaced by its value
            return p.show(term.args[0])
        layers.append(shown[0])
        shown = tuple(part.args[0] for part in shown)
    head = _averaging(p, p.name(Variable(term.data.name)).text, layers)
    labels = "; ".join(p.name(label).text for label in term.data.labels)
    return Printed(p.call(head, labels or p.listed(shown)))


def _mutually_independent(p: Printer, term: Term) -> Printed:
    members = [
        p.subscript(name, p.signs["every index"]) if len(signature.orders) > 1 else name
        for signature in term.data
        for name in [p.name(signature.label).text]
    ]
    return Printed(", ".join(members) + p.signs[term.op], Level.RELATION)


def _first_argument(p: Printer, term: Term) -> Printed:
    return p.show(term.args[0])


SHARED_RULES: dict[str, Rule] = {
    "symbol": lambda p, term: p.name(term.data),
    "constant": lambda p, term: Printed(p.signs[term.data]),
    "infinity": lambda p, term: Printed(p.signs["infinity"]),
    "truth": lambda p, term: Printed(p.signs["true" if term.data else "false"]),
    "add": _sum,
    "neg": lambda p, term: _negative(p, term.args[0]),
    "abs": lambda p, term: Printed(p.bracket(p(term.args[0]), "||")),
    "floor": lambda p, term: Printed(p.bracket(p(term.args[0]), "⌊⌋")),
    "ceiling": lambda p, term: Printed(p.bracket(p(term.args[0]), "⌈⌉")),
    "factorial": lambda p, term: Printed(p(term.args[0], Level.ATOM) + "!", Level.POWER),
    **dict.fromkeys(RANGED, ranged),
    "integral": _integral,
    "measure": lambda p, term: _over_outcomes(p, term) or _integral(p, term),
    "volume": _integral,
    "limit": _limit,
    "derivative": _derivative,
    "partial": _partial,
    "smooth": _smooth,
    "relation": _relation,
    "and": _and,
    "or": _connective(Level.OR),
    "implies": _connective(Level.IMPLIES),
    "not": lambda p, term: Printed(p.signs["not"] + p(term.args[0], Level.ATOM), Level.RELATION),
    "forall": _for_all,
    "is_integer": _remark,
    "finite": _remark,
    "dominated": _dominated,
    "named": _named,
    "apply": _application,
    "distribution": _distribution,
    "density": _density,
    "expectation": _expectation,
    "sample_expectation": _expectation,
    "statistic": _statistic,
    "supported": lambda p, term: p.show(term.args[0].args[0]),
    "normalised": lambda p, term: Printed(
        p.name(term.data.name).text + p.signs[term.op], Level.RELATION
    ),
    "mutually_independent": _mutually_independent,
    "kl": lambda p, term: Printed(p.call(p.signs["KL"], p.signs["||"].join(map(p, term.args)))),
    "group": _first_argument,
    "radicand": _first_argument,
    "provided": _first_argument,
    "scalar": _first_argument,
}
