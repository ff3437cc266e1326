"""Expectations over the paths of a process: its last draw, and the draws that go unused."""

from dataclasses import dataclass
from functools import reduce

from derive.kernel.algebra.ring import argument
from derive.kernel.calculus.abstract import MARGINAL
from derive.kernel.integrals.ranges import body_gaps
from derive.kernel.lemmas import lemma
from derive.kernel.proofs import RejectedError, require
from derive.kernel.rules import RULES, Goal
from derive.kernel.scope import Scope
from derive.language.binding import instantiate, replaced, substitute, subterms
from derive.language.calculus import Integral
from derive.language.logic import Eq, all_of, finite, is_integer, relation, within
from derive.language.processes import (
    PATH,
    Draw,
    Drawn,
    Factorisation,
    Marginal,
    law_of,
    marginal_of,
)
from derive.language.terms import ONE, Term, Variable, number, product
from derive.language.unfold import DEFINITIONS, average

LAST_DRAW = lemma(
    "Averaging over the last draw",
    r"\mathbb{E}[g(x_{1:t})] = \mathbb{E}\!\left[\int p(u \mid x_{1:t-1}) \, g(x_{1:t-1}, u)"
    r" \, \mathrm{d}u\right]",
    "For a finite expectation, under a density that is a product of conditional densities.",
)
UNUSED_DRAWS = lemma(
    "Marginalising a path",
    r"\mathbb{E}_{p(x_{1:T})}[g(x_{1:t})] = \mathbb{E}_{p(x_{1:t})}[g(x_{1:t})], \qquad"
    r" \mathbb{E}_{p(x_{1:T})}[h(x_t)] = \int p_t(u) \, h(u) \, \mathrm{d}u",
    "For t ≤ T, where p_t is the density of x_t, if either side is finite.",
)


def _law(scope: Scope, weight: Term, draw: Term) -> Term:
    own, index = weight.data.sequence_of(draw), draw.args[1]
    is_step = scope.establishes(is_integer(index) & (index >= own.lowest_step))
    is_initial = own.initial is not None and scope.establishes(Eq(index, own.lowest))
    require(is_step or is_initial, "could not tell which factor draws `{}`", draw)
    return law_of(weight, draw, not is_step)


def _mean_density(goal: Goal, marginal: Term) -> Term:
    """A draw's density at a value, given the earlier draws, and averaged over them."""
    require(isinstance(marginal.data, Marginal) and marginal.data.is_density, "it is no marginal")
    (value, index, *parameters), process = marginal.args, marginal.data.process
    own, path = process.sequences[marginal.data.place], goal.scope.fresh(PATH, marginal)
    weight = Term("apply", (path, index - own.offset, *parameters), process)
    density = DEFINITIONS["density"](
        Term("density", (_law(goal.scope, weight, own.draw(path, index)), value))
    )
    return Term("measure", (weight * density, path))


@dataclass(frozen=True)
class PathMean:
    """The expectation of a function of some draws, each of which is surely on the path."""

    inside: Scope
    weight: Term
    body: Term  # in normal form, so that no binder in it hides a free symbol
    draws: dict[Term, Drawn]

    @staticmethod
    def of(goal: Goal, whole: Term, *others: Term) -> "PathMean":
        require(whole.op == "measure" and whole.args[0].op == "mul", "it is not an expectation")
        path = goal.scope.fresh(whole.args[1], whole, *others)
        inside, (weight, *rest) = goal.scope.about(path), instantiate(whole, path).args
        process, sort = weight.data, (path.data.kind, path.data.space)
        require(isinstance(process, Factorisation) and process.is_density, "it has no process")
        is_fixed = all(path not in other.free for other in weight.args[1:])
        require(weight.args[0] is path and process.density_on == sort and is_fixed, "not its law")
        goal.establish(is_integer(last := weight.args[1]) & (last >= process.first - 1))
        inside.establish(finite(product(rest)))
        body, draws = argument(inside, product(rest)), {}
        bare = body
        for draw in (p for p in subterms(body) if isinstance(p.data, Draw) and p.args[0] is path):
            own, index = process.sequence_of(draw), draw.args[1]
            require(own and path not in index.free and index.free <= body.free, "not a plain draw")
            drawn = within(index, number(own.lowest), last + own.offset, "<=")
            goal.establish(is_integer(index) & drawn)
            draws[draw], bare = own, replaced(bare, draw, ONE)
        require(path not in bare.free, "it uses the path other than by its draws")
        return PathMean(inside, weight, body, draws)

    @property
    def path(self) -> Term:
        return self.weight.args[0]

    def time(self, draw: Term) -> Term:
        return draw.args[1] - self.draws[draw].offset

    def is_last(self, draw: Term) -> bool:
        place = self.weight.data.sequences.index
        return all(
            self.inside.establishes(relation(self.time(other), sign, self.time(draw)))
            for other, own in self.draws.items()
            if other is not draw
            for sign in ["<=" if place(own) < place(self.draws[draw]) else "<"]
        )

    def last(self) -> Term:
        for draw in filter(self.is_last, self.draws):
            return draw
        raise RejectedError("no draw is known to be the last")

    def by_marginal(self) -> Term:
        """For one draw, or for two if the later is given no other. Its integral is outside."""
        draws = sorted(self.draws, key=self.is_last)
        require(len(draws) in (1, 2), "it uses neither one draw nor two")
        body, variables = self.body, []
        if draws[1:]:
            law = _law(self.inside, self.weight, self.last())
            step = DEFINITIONS["density"](Term("density", (law, self.last())))
            self.inside.establish(finite(step))
            body *= argument(self.inside, step)
        for draw in draws:
            sort = Variable("u", draw.data.kind, space=draw.data.space)
            variables.append(self.inside.fresh(Term("symbol", (), sort), self.weight, body))
            body = replaced(body, draw, variables[-1])
        require(self.path not in body.free, "the later draw depends on a third")
        return reduce(Integral, variables, marginal_of(self.weight, draws[0], variables[0]) * body)

    def over_last(self) -> Term:
        """The body, averaged over the draw that comes after all its others."""
        draw = self.last()
        taken = frozenset(part for part in subterms(self.body) if part.op == "symbol")
        law = _law(self.inside, self.weight, draw)
        return average(law, lambda x: replaced(self.body, draw, x), taken)


@RULES.on("marginal density")
def _marginal_density(goal: Goal, marginal: Term) -> list[Goal]:
    """Densities that differ on a null set give one law. This says which of them is meant."""
    mean = _mean_density(goal, marginal)
    if len((parts := PathMean.of(goal, mean)).draws) == 1:  # as by Chapman and Kolmogorov
        mean = parts.by_marginal()
        goal.scope.uses(UNUSED_DRAWS)
    goal.establish(finite(marginal) & finite(mean))
    goal.scope.uses(MARGINAL)
    return [goal.assuming(Eq(marginal, mean))]


@RULES.on("last draw")
def _last_draw(goal: Goal, whole: Term, value: Term) -> list[Goal]:
    """`value` is the average over the last draw, written in the variable of `whole`."""
    mean = PathMean.of(goal, whole, value)
    goal.establish(finite(whole))
    goal.scope.uses(LAST_DRAW)
    value = substitute(value, {whole.args[1]: mean.path})
    shorter = Term("measure", (mean.weight * value, mean.path))
    return [Goal(mean.inside, Eq(mean.over_last(), value)), goal.assuming(Eq(whole, shorter))]


@RULES.on("unused draws")
def _unused_draws(goal: Goal, whole: Term, end: Term | None = None) -> list[Goal]:
    """Stop the path at the time `end` or, without one, keep only the draws that are used."""
    mean = PathMean.of(goal, whole, ONE if end is None else end)
    if end is None:
        other = mean.by_marginal()
    else:
        times = [number(mean.weight.data.first - 1), *map(mean.time, mean.draws)]
        goal.establish(all_of([is_integer(end), *(time <= end for time in times)]))
        weight = Term("apply", (mean.path, end, *mean.weight.args[2:]), mean.weight.data)
        other = Term("measure", (weight * mean.body, mean.path))
    # A double integral may converge in one order alone, and then says nothing of the mean.
    if (end is None and len(mean.draws) > 1) or not goal.scope.establishes(finite(other)):
        goal.establish(finite(whole))
        require(not body_gaps(goal.scope, other), "what it averages may be undefined")
    goal.scope.uses(UNUSED_DRAWS)
    return [goal.assuming(Eq(whole, other))]
