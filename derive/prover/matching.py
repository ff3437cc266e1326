"""Values for a lemma's variables that give its triggers the shapes of a goal's terms."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from derive.language.binding import closed_parts
from derive.language.terms import BINDERS, Term, product
from derive.language.unfold import unfold
from derive.prover.search import Step
from derive.theories import Lambda, Statement

Values: TypeAlias = Mapping[str, Term | Lambda]
Bound: TypeAlias = Mapping[Term, Term]  # the pattern's bound variables, and the term's


def step(statement: Statement, **values: Term | Lambda) -> Step:
    """The rule that applies a lemma. The sizes of its matrices may be left out."""
    for x in statement.symbols:
        if isinstance(value := values.get(x.data.name), Term):
            for size, actual in zip(x.args, value.shape or (), strict=False):
                values = {size.data.name: actual, **values} if size.op == "symbol" else values
    return "theorem", statement.name, *values.items()


def lemma(statement: Statement, **values: Term | Lambda) -> Step:
    """The same, where the hypotheses need no proof of their own."""
    return "lemma", *step(statement, **values)[1:]


def triggered(statement: Statement, formula: Term) -> Iterator[Values]:
    """At the parts of the formula that use no variable bound around them."""
    parts = closed_parts(formula)

    def extend(patterns: Sequence[Term], values: Values) -> Iterator[Values]:
        if not patterns:
            yield values
            return
        pattern = unfold(patterns[0])
        for part in (part for part in parts if part.op == pattern.op):
            for found in _match(pattern, part, values, {}):
                yield from extend(patterns[1:], found)

    return extend(statement.triggers, {}) if statement.triggers else iter(())


def _match(pattern: Term, term: Term, values: Values, bound: Bound) -> Iterator[Values]:
    if pattern in bound:
        yield from [values] * (bound[pattern] is term)
    elif pattern.op == "symbol":
        if bool(pattern.shape) == bool(term.shape) and term.free.isdisjoint(bound.values()):
            for found in _each(pattern.args, term.shape or (), values, bound):
                yield from _with(found, pattern.data.name, term)
    elif pattern.op in ("index", "apply"):
        is_family = pattern.op == "index"
        arguments = pattern.args[is_family:]
        if not term.shape and all(argument in bound for argument in arguments):
            name = pattern.args[0].data.name if is_family else pattern.data.label.name
            yield from _with(values, name, Lambda(tuple(bound[x] for x in arguments), term))
    elif pattern.op != term.op or (pattern.data != term.data and term.op != "derivative"):
        return
    elif pattern.op in BINDERS:
        inner = {**bound, pattern.args[1]: term.args[1]}
        for found in _each(pattern.args[2:], term.args[2:], values, bound):
            yield from _match(pattern.args[0], term.args[0], found, inner)
    elif pattern.op == "mul" and len(pattern.args) == 2 <= len(term.args):
        for place, factor in enumerate(term.args):
            rest = product([*term.args[:place], *term.args[place + 1 :]])
            yield from _each(pattern.args, (rest, factor), values, bound)
    else:
        yield from _each(pattern.args, term.args, values, bound)


def _each(
    patterns: Sequence[Term], terms: Sequence[Term], values: Values, bound: Bound
) -> Iterator[Values]:
    if len(patterns) == len(terms) == 0:
        yield values
    elif len(patterns) == len(terms):
        for found in _match(patterns[0], terms[0], values, bound):
            yield from _each(patterns[1:], terms[1:], found, bound)


def _with(values: Values, name: str, value: Term | Lambda) -> Iterator[Values]:
    """A family keeps its first value: another may be the same but for its index's name."""
    if isinstance(value, Lambda) or values.get(name, value) is value:
        yield {name: value, **values}
