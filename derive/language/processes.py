"""Sequences of draws of symbolic length, given by a Markov factorisation.

A whole path is one point of an abstract space. Its density is abstract too, but carries the
factors, and each draw is a function of the path. The kernel trusts `law_of` and `initial_density`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import mul

from derive.errors import InputError
from derive.language.abstract import Signature
from derive.language.binding import (
    all_symbols,
    free_symbols,
    fresh,
    like,
    substitute,
    subterms,
    transform,
)
from derive.language.calculus import Product
from derive.language.distributions import Distribution, abstract_law
from derive.language.entrywise import constant_of
from derive.language.functions import Piecewise, provided
from derive.language.logic import ForAll, all_of, is_integer, within
from derive.language.mixtures import law_with_density
from derive.language.names import latex_name
from derive.language.probability import Averaging, notation
from derive.language.symbols import as_symbol, integer
from derive.language.terms import (
    BINDERS,
    TRUE,
    Kind,
    Operand,
    Term,
    Variable,
    as_term,
    number,
    total,
)
from derive.language.unfold import fill, unfold, unfold_part

PATH = Term("symbol", (), Variable("tau", "point", space="paths of draws"))
_INDEX = integer("index of a draw")


@dataclass(frozen=True)
class Draw(Signature):
    """Of a member of a sequence, as a function of the path and of its index."""

    kind: Kind = "real"
    space: str = ""


@dataclass(frozen=True)
class Drawn:
    """How one sequence is drawn: at time t, its member t + offset."""

    signature: Draw
    offset: int
    lowest_step: int  # the first index that `step` draws
    step: Term  # a `distribution`, in `PATH`, the member's index and the parameters
    initial: Term | None  # that of the member before, if it is drawn

    @property
    def lowest(self) -> int:
        return self.lowest_step - (self.initial is not None)

    def draw(self, path: Term, index: Term) -> Term:
        return Term("apply", (path, index), self.signature)


@dataclass(frozen=True)
class Factorisation(Signature):
    """Of the density of a path. Its other arguments are the last time and the parameters."""

    first: int = 0
    sequences: tuple[Drawn, ...] = field(default=(), repr=False)  # in their order at each time
    parameters: tuple[Term, ...] = field(default=(), repr=False)

    def sequence_of(self, draw: Term) -> Drawn | None:
        return next((own for own in self.sequences if own.signature == draw.data), None)


@dataclass(frozen=True)
class Marginal(Signature):
    """Of the density of one draw. Its other arguments are that draw's index and the parameters."""

    process: Factorisation = Factorisation(PATH.data, ())
    place: int = 0  # among the sequences


def law_of(density: Term, draw: Term, is_initial: bool) -> Term:
    """The distribution of a draw, given the earlier ones on the path of this density."""
    own = density.data.sequence_of(draw)
    values = dict(zip(density.data.parameters, density.args[2:], strict=True))
    values |= {PATH: density.args[0], _INDEX: draw.args[1]}
    return substitute(own.initial if is_initial else own.step, values)


def marginal_of(density: Term, draw: Term, variable: Term) -> Term:
    """The density of one draw at `variable`. It does not depend on how long the path goes on."""
    process, arguments = density.data, (variable, draw.args[1], *density.args[2:])
    signature = Marginal(
        process.label,
        (0,) * len(arguments),
        subscripts=len(arguments) - 1,
        density_on=(draw.data.kind, draw.data.space),
        process=process,
        place=process.sequences.index(process.sequence_of(draw)),
    )
    return Term("apply", arguments, signature)


def initial_density(term: Term) -> Term | None:
    """What a marginal comes to at a sequence's first draw, if that depends on no other."""
    if not isinstance(term.data, Marginal) or any(term.data.orders):
        return None
    process, (value, index, *parameters) = term.data.process, term.args
    own = process.sequences[term.data.place]
    if index is not number(own.lowest):
        return None
    weight = Term("apply", (PATH, index, *parameters), process)
    law = law_of(weight, own.draw(PATH, index), own.initial is not None)
    return fill(law.data[0].density, law, value) if _is_plain(law) else None


def _is_plain(law: Term) -> bool:
    return bool(law.data[0].is_abstract) and PATH not in law.free


def is_about_paths(term: Term) -> bool:
    return any(isinstance(part.data, Factorisation | Marginal) for part in subterms(term))


def is_drawn_or_free(term: Term) -> bool:
    """Whether it chooses between a draw and the free member of that index."""
    is_choice = term.op == "piecewise" and term.args[3:] == (TRUE,)
    return is_choice and isinstance(term.args[0].data, Draw) and term.args[2].op == "index"


def as_written(body: Term) -> Term:
    """For printing: a member that is drawn, where it is in range, as just that draw."""
    return transform(body, lambda part: part.args[0] if is_drawn_or_free(part) else part)


def sequence(variable: Operand, name: str | None = None) -> Term:
    """A family `x[t]` whose members range over what `variable` does."""
    symbol = as_symbol(variable)
    if symbol.shape or symbol.data.indices:
        raise InputError(f"`{symbol}` is not a number or a point")
    data = replace(symbol.data, declared=(), bounds=(), assumed=(), indices=1)
    return Term("symbol", (), data if name is None else replace(data, name=name, latex=None))


class Process(Averaging):
    """The law of sequences whose density is `start` times the product of `steps` over a range.

    >>> Process("p", [rho(s[0])], [pi(a[t], given=[s[t]]), P(s[t + 1], given=[s[t], a[t]])],
    ...         (t, 0, T - 1))  # doctest: +SKIP

    Each factor is a density of one member, given earlier ones. In `E(process, body)` a member that
    is not drawn, such as the x[0] of a chain that starts from it, stays free.
    """

    def __init__(
        self,
        name: str,
        start: Sequence[Operand],
        steps: Sequence[Operand],
        over: Operand,
        latex: str | None = None,
    ) -> None:
        if not isinstance(over, tuple) or len(over) != 3 or not steps:
            raise InputError("a process takes one step or more, and then (time, first, last)")
        self.time, self.last, first = as_symbol(over[0]), as_term(over[2]), _whole(over[1])
        if first is None or self.time.data.kind != "integer" or self.time in self.last.free:
            raise InputError("a process runs over an integer, from a number to a fixed end")
        factors = [list(map(as_term, listed)) for listed in (start, steps)]
        self.density = reduce(mul, [*factors[0], Product(reduce(mul, factors[1]), over)])
        self._first = first
        self._families = self._read(*factors)
        laws = {_member(factor).args[0]: _law(factor) for factor in factors[0]}
        sequences = [
            replace(own, step=self._template(family, own.step), initial=initial)
            for family, own in self._families.items()
            for initial in [self._template(family, laws[family], True) if family in laws else None]
        ]
        self._requires = all_of(self._requirement(own) for own in sequences)
        laws_used = (law for own in sequences for law in (own.initial, own.step) if law is not None)
        parameters = [x for x in free_symbols(*laws_used) if x not in (PATH, _INDEX)]
        signature = Factorisation(
            Variable(name, latex=latex),
            (0,) * (2 + len(parameters)),
            subscripts=1 + len(parameters),
            density_on=("point", PATH.data.space),
            first=first,
            sequences=tuple(sequences),
            parameters=tuple(parameters),
        )
        self._weight = Term("apply", (PATH, self.last, *parameters), signature)

    def _read(self, start: list[Term], steps: list[Term]) -> dict[Term, Drawn]:
        """Each sequence, with its laws as they were written."""
        found: dict[Term, Drawn] = {}
        for factor in steps:
            family, index = _member(factor).args
            offset, sort = self._lag(index), _law(factor).data[0].variable.data
            if offset is None or family in found or family in self.last.free:
                raise InputError(f"`{factor}` must draw a new sequence, at {self.time} + a number")
            if family.data.kind != sort.kind:
                raise InputError(f"`{factor}` is not a density on what `{family}` ranges over")
            label = Variable(family.data.name, latex=family.data.latex)
            draw = Draw(label, (0, 0), is_random=True, kind=sort.kind, space=sort.space)
            found[family] = Drawn(draw, offset, self._first + offset, _law(factor), None)
        for factor in start:
            (family, index), sort = _member(factor).args, _law(factor).data[0].variable.data
            own = found.get(family)
            if own is None or own.initial is not None or _whole(index) != own.lowest_step - 1:
                raise InputError(f"`{factor}` must draw the member before a sequence's first step")
            if (sort.kind, sort.space) != (own.signature.kind, own.signature.space):
                raise InputError(f"`{factor}` is not on the space of the later members")
            found[family] = replace(own, initial=_law(factor))
        if len({own.signature for own in found.values()}) < len(found):
            raise InputError("two sequences of a process have one name")
        return found

    def _lag(self, index: Term) -> int | None:
        first, *others = index.args if index.op == "add" else (index,)
        return _whole(total(others)) if first is self.time else None

    def _template(self, family: Term, law: Term, is_initial: bool = False) -> Term:
        """With draws for the members that it is given, each of which must come earlier."""
        order, own = list(self._families), self._families[family]
        if is_initial and self.time in law.free:
            raise InputError(f"`{law}` comes before the steps, so it cannot use `{self.time}`")

        def given(part: Term) -> Term:
            if part.args[0] not in order:
                return part
            other, (source, index) = self._families[part.args[0]], part.args
            if (fixed := _whole(index)) is not None and fixed < other.lowest:
                return part
            lag = self._lag(index) if fixed is None else fixed - self._first + is_initial
            if (
                lag is None
                or (fixed is not None and not is_initial)
                or (lag - other.offset, order.index(source)) >= (0, order.index(family))
            ):
                raise InputError(f"`{part}` is not drawn before the member that it is given to")
            if fixed is not None or self._first + lag >= other.lowest:
                return other.draw(PATH, index)
            return Piecewise((other.draw(PATH, index), index >= other.lowest), (part, True))

        arguments = tuple(map(unfold, law.args))
        self._refuse_whole_use(*arguments)
        if any(
            part.args[1:2] == (self.time,) and part.op in BINDERS for part in subterms(*arguments)
        ):
            raise InputError(f"`{law}` binds `{self.time}`, which counts the steps")
        drawn = law.with_args(tuple(transform(x, given, ["index"]) for x in arguments))
        return substitute(drawn, {self.time: _INDEX - own.offset if own.offset else _INDEX})

    def _refuse_whole_use(self, *terms: Term) -> None:
        for part in subterms(*terms):
            for family in (x for x in part.args[part.op == "index" :] if x in self._families):
                raise InputError(f"`{family}` is drawn member by member, and cannot be used whole")

    def _requirement(self, own: Drawn) -> Term:
        """That each factor is a density."""
        needed = []
        for law in (law for law in (own.initial, own.step) if law is not None):
            parts = [fill(law.data[0].requires, law)]
            parts += [Term("normalised", (), law.data[0])] * law.data[0].is_unchecked
            if PATH in (formula := all_of(parts)).free:
                raise InputError(f"whether `{law.data[0].name.name}` is a law depends on a draw")
            if _INDEX in formula.free:
                t = fresh(self.time, formula.free | self.last.free)
                formula = substitute(formula, {_INDEX: t})
                formula = ForAll(formula, (t, own.lowest_step, self.last + own.offset))
            needed.append(formula)
        return all_of(needed)

    def mean(self, body: Term) -> Term:
        inner = unfold_part(body)
        self._refuse_whole_use(inner)
        taken = all_symbols(inner, self._weight)
        # These are new to the body, so none of its binders can capture them.
        path, last = fresh(PATH, taken), fresh(integer("last"), taken)

        def drawn(part: Term) -> Term:
            if (own := self._families.get(part.args[0])) is None:
                return part
            index, lowest = part.args[1], number(own.lowest)
            is_drawn = is_integer(index) & within(index, lowest, last + own.offset, "<=")
            return Piecewise((own.draw(path, index), is_drawn), (part, True))

        weighted = substitute(self._weight, {PATH: path}) * transform(inner, drawn, ["index"])
        meaning = Term("measure", (substitute(weighted, {last: self.last}), path))
        exists = is_integer(self.last) & (self.last >= self._first - 1) & self._requires
        meaning = provided(1, exists) * meaning if body.shape else provided(meaning, exists)
        label = self._weight.data.label
        text, latex = (name.replace("%", "%%") for name in (label.name, latex_name(label)))
        forms = f"E_{text}[%s]", rf"\mathbb{{E}}_{{{latex}}}\!\left[%s\right]"
        return notation("E", meaning, (body,), *forms)

    def _draw(self, member: Operand) -> Term:
        term = as_term(member)
        if term.op != "index" or term.args[0] not in self._families:
            raise InputError(f"`{term}` is not a member of a sequence that this process draws")
        return self._families[term.args[0]].draw(PATH, term.args[1])

    def law(self, member: Operand, variable: Operand) -> Distribution:
        """The marginal distribution of one member, as the law of `variable`."""
        density = marginal_of(self._weight, self._draw(member), x := as_symbol(variable))
        if x.data.sort != density.data.density_on or x.data.indices:
            raise InputError(f"`{x}` does not range over what `{member}` does")
        return Distribution(x, _law_of_variable(x, density))

    def posterior(
        self, member: Operand, variable: Operand, later: Operand, name: str | None = None
    ) -> Distribution:
        """By Bayes' rule, the law of a chain's member, given that the next one is `later`."""
        draw, x = self._draw(member), self.law(member, variable).variable
        family, own = as_term(member).args[0], self._families[as_term(member).args[0]]
        given = (p for p in subterms(own.step) if p.op == "index" and p.args[0] in self._families)
        lags = {(p.args[0], self._lag(p.args[1])) for p in given if self.time in p.free}
        if lags - {(family, own.offset - 1)} or x in self._weight.free:
            raise InputError(f"`{family}` is not a Markov chain by itself, or `{x}` is in use")
        index, value = (fresh(like, self._weight.free | {x}) for like in (integer("index"), x))
        step = law_of(self._weight, own.draw(PATH, index + 1), is_initial=False)
        step = transform(step, lambda part: x if part.data == draw.data else part)
        joint = Term("density", (step, value)) * self.law(family[index], x)(x)
        label = self._weight.data.label if name is None else Variable(name)
        law = law_with_density(joint / self.law(family[index + 1], x)(value), x, label).term
        values = {index: draw.args[1], value: as_term(later)}
        return Distribution(x, substitute(Term(law.op, law.args, (law.data[0], None)), values))


def _whole(value: Operand) -> int | None:
    constant = constant_of(as_term(value))
    return None if constant is None or constant % 1 else int(constant)


def _member(factor: Term) -> Term:
    is_abstract = type(factor.data) is Signature and factor.data.is_density
    density = factor.args[0].data[0].density if factor.op == "density" else factor
    # A conditional by Bayes' rule is no density where what it is given cannot occur.
    is_total = not any(
        part.op == "apply" and (part.data.margin or isinstance(part.data, Marginal))
        for part in subterms(density)
    )
    if is_total and (factor.op == "density" or is_abstract):
        member = factor.args[not is_abstract]
        if member.op == "index" and len(member.args) == 2:
            return member
    raise InputError(f"`{factor}` is not the density of one member of a sequence, as q(x[t]) is")


def _law_of_variable(x: Term, density: Term) -> Term:
    """The `distribution` of an abstract density, with a parameter for each of its other values."""
    slots = (
        value if value.op == "symbol" and value.data.indices else like(f"slot {place}", value)
        for place, value in enumerate(density.args[1:])
    )
    return abstract_law(density.with_args((x, *slots)), density.args[1:])


def _law(factor: Term) -> Term:
    """The `distribution` whose density it is."""
    if factor.op == "density":
        return factor.args[0]
    kind, space = factor.data.density_on
    return _law_of_variable(Term("symbol", (), Variable("x", kind, space=space)), factor)
