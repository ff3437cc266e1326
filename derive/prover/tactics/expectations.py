"""Tactics for expectations: pointwise bounds, Jensen, Gibbs, Cauchy-Schwarz and Fubini."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, combinations, islice

from derive.errors import TooLargeError
from derive.kernel.algebra.poly import Poly, of, to_term
from derive.kernel.instances import same_sort
from derive.kernel.integrals.ranges import same_range
from derive.kernel.probability.averages import AVERAGES, Combination, Frame
from derive.kernel.probability.densities import weight_and_product
from derive.kernel.probability.independence import is_finite_sum
from derive.kernel.proofs import Proof, RejectedError
from derive.kernel.rules import Goal
from derive.language.binding import contains, instantiate, replaced, subterms
from derive.language.functions import exp
from derive.language.logic import FORMULAS, is_integer
from derive.language.processes import is_about_paths
from derive.language.symbols import real
from derive.language.terms import BINDERS, ONE, ZERO, Term, oo, product, total
from derive.prover.search import (
    INEQUALITIES,
    ORIENTATION,
    RELATIONS,
    Search,
    Step,
    difference,
    tactic,
)
from derive.prover.tactics.comparing import coefficient_of

_MAX_TRIES, _DEPTH = 24, 4
_INTERVALS = ((-oo, oo), (ZERO, oo), (ZERO, ONE))


def outermost_averages(*roots: Term) -> list[Term]:
    """The outermost integrals, sums and expectations."""
    found: dict[Term, None] = {}
    for root in roots:
        if root.op in AVERAGES:
            found[root] = None
        elif root.op not in BINDERS:
            found |= dict.fromkeys(
                outermost_averages(*root.args[: 1 if root.op == "provided" else None])
            )
    return list(found)


def _is_abstract(*terms: Term) -> bool:
    return any(contains(term, "apply", "sample_expectation", "supported") for term in terms)


def linear_parts(term: Term, factor: Term) -> tuple[list[tuple[Term, Term]], list[Term]]:
    """factor × term, as multiples of integrals and a rest."""
    if term.op in AVERAGES:
        return [(factor, term)], []
    if term.op in ("neg", "provided"):
        return linear_parts(term.args[0], -factor if term.op == "neg" else factor)
    if term.op == "add":
        splits = [linear_parts(part, factor) for part in term.args]
        return [p for parts, _ in splits for p in parts], [r for _, rest in splits for r in rest]
    holding = [place for place, part in enumerate(term.args) if outermost_averages(part)]
    if term.op == "mul" and len(holding) == 1:
        others = [part for place, part in enumerate(term.args) if place != holding[0]]
        return linear_parts(term.args[holding[0]], product([factor, *others]))
    if term.op == "div" and holding == [0]:
        return linear_parts(term.args[0], factor / term.args[1])
    return [], [factor * term]


def _readings(binder: Term, x: Term) -> Iterator[tuple[Term, Term]]:
    """Ways to read the integrand as a weight times a value, the way that E writes it first."""
    body = instantiate(binder, x)
    body = weight_and_product(body)[1] if body.op == "supported" else body
    if binder.op == "sample_expectation" or body.op != "mul":
        yield ONE, body
        return
    for place in reversed(range(len(body.args))):
        if x in body.args[place].free:
            yield product([*body.args[:place], *body.args[place + 1 :]]), body.args[place]
    yield ONE, body


def _groups(goal: Goal, side: int) -> Iterator[tuple[Combination, list[Term]]]:
    """For each range, the integrals over it in side × (lhs - rhs), and the rest."""
    lhs, rhs = goal.formula.args
    parts, rest = linear_parts(lhs - rhs, ONE if side > 0 else -ONE)
    while parts:
        group = [part for part in parts if same_range(part[1], parts[0][1])]
        parts = [part for part in parts if part not in group]
        yield tuple(group), rest


def _indices(term: Term) -> set[Term]:
    return {arg for part in subterms(term) if part.op == "index" for arg in part.args}


def _curves(value: Term, x: Term, t: Term) -> Iterator[tuple[Term, Term]]:
    """Ways to read a value as a function of t, at a term that holds all there is of x."""
    for part in list(subterms(value))[1:_MAX_TRIES]:
        if x in part.free and part.op not in FORMULAS and part.free <= value.free:
            curve = replaced(value, part, t)
            symbol = part.args[0] if part.op == "index" else part
            is_number = symbol.op != "symbol" or symbol.data.kind != "point"
            if x not in curve.free and is_number and t not in _indices(curve):
                yield curve, part


def _jensen(goal: Goal, binders: list[Term]) -> Iterator[list[Step]]:
    for binder in binders:
        x = goal.scope.fresh(binder.args[1], goal.formula, binder)
        t = goal.scope.fresh(real("t"), goal.formula, binder, x)
        for weight, value in islice(_readings(binder, x), 2):
            yield [
                ("jensen", binder, (x, weight, inner), (t, curve), side, ends)
                for curve, inner in islice(_curves(value, x, t), 3)
                for ends in _INTERVALS
                for side in (1, -1)
            ]


def _sign(goal: Goal, factor: Term) -> Term:
    """A weight such as β is left to the bound on its own term."""
    if not factor.free:
        return factor
    return -ONE if goal.scope.holds(factor <= 0) else ONE


def _log_sums(goal: Goal, binders: list[Term]) -> Iterator[list[Step]]:
    combinations_: list[Combination] = [((sign, b),) for b in binders for sign in (-ONE, ONE)]
    if goal.formula.op == "relation":
        groups = (group for side in (1, -1) for group, _ in _groups(goal, side))
        several = [group for group in groups if len(group) > 1]
        unweighted = [tuple((_sign(goal, c), b) for c, b in group) for group in several]
        combinations_[:0] = dict.fromkeys([*several, *unweighted])
    for parts in combinations_:
        if not all(contains(binder, "log") for _, binder in parts):
            continue
        try:
            frame = Frame.of(goal, parts)
            weight, _ = next(_readings(parts[0][1], frame.x))
            other = frame.where_positive(weight).value(weight * exp(frame.integrand / weight))
        except (RejectedError, TooLargeError):
            continue
        yield [("log-sum", parts, frame.x, weight, to_term(other))]


def _cauchy_schwarz(goal: Goal, binders: list[Term]) -> Iterator[list[Step]]:
    """For the functions whose squares are averaged, as they are and less their means."""
    x = goal.scope.fresh(binders[0].args[1], goal.formula, *binders)
    squares = [
        (binder, weight, value.args[0])
        for binder in binders
        if binder.args[1].data.kind == x.data.kind and binder.args[1].data.space == x.data.space
        for weight, value in islice(_readings(binder, x), 1)
        if value.op == "pow" and value.args[1].data == 2
    ]
    squared = (part.args[0] for part in subterms(goal.formula) if part.op == "pow")
    for binder in outermost_averages(*squared) if not squares else ():  # as in E[f²g²] - E[fg]²
        for weight, value in islice(_readings(binder, x), 1):
            if same_sort(binder.args[1], x) and x in value.free:
                yield [_products(binder, x, weight, value, ONE)]
    if len(squares) == 1:
        [(binder, w, f)] = squares
        yield [_products(binder, x, w, abs(f), ONE)]
    for (binder, w, f), (other, v, g) in combinations(squares, 2):
        if w is v and same_range(binder, other):
            centred = [h - Term(binder.op, (w * h, x, *binder.args[2:])) for h in (f, g)]
            for pair in ((f, g), centred, (abs(f), abs(g))):
                yield [_products(binder, x, w, *pair)]


def _products(binder: Term, x: Term, w: Term, f: Term, g: Term) -> Step:
    bodies = (w * f**2, w * g**2, w * f * g)
    return "cauchy-schwarz", *(Term(binder.op, (body, x, *binder.args[2:])) for body in bodies)


def _collect(search: Search, goal: Goal, choices: Iterable[Sequence[Step]]) -> Proof | None:
    """Add the first fact of each choice that the kernel accepts, until the goal follows."""
    return search.gather(goal, islice(choices, _MAX_TRIES), then=search.within(_DEPTH - 1).solve)


@tactic(16, RELATIONS, once="a goal")
def bound_averages(search: Search, goal: Goal) -> Proof | None:
    formula = goal.formula
    own = outermost_averages(formula)
    if not own or not _is_abstract(*own) or goal.scope.gaps(formula):
        return None
    assumed = outermost_averages(*(fact for fact in goal.scope.facts if fact.op == "relation"))
    if formula.data == "=":  # the case of equality, where an assumption says that it arises
        return _collect(search, goal, _log_sums(goal, assumed)) if assumed else None
    sources = [_log_sums(goal, own), _cauchy_schwarz(goal, own), _jensen(goal, own)]
    if not any(contains(binder, "measure", "integral", "supported") for binder in own):
        sources.reverse()
    return _collect(search, goal, (choice for source in sources for choice in source))


@tactic(12)
def compare_samples(search: Search, goal: Goal) -> Proof | None:
    """Between two means over one sample, the comparison draw by draw is the likelier proof."""
    ranges = [
        term.args[2] for term in outermost_averages(goal.formula) if term.op == "sample_expectation"
    ]
    return compare_integrands(search, goal) if len(set(ranges)) < len(ranges) else None


@tactic(17, INEQUALITIES, once="a goal")
def compare_integrands(search: Search, goal: Goal) -> Proof | None:
    formula = goal.formula
    own = [one for one in outermost_averages(formula) if not is_finite_sum(one, one.args[1])]
    if not own or not _is_abstract(*own) or goal.scope.gaps(formula):
        return None
    search = search.within(_DEPTH)
    for parts, rest in _groups(goal, ORIENTATION[formula.data]):
        first = parts[0][1]
        x = goal.scope.fresh(first.args[1], formula)
        weight, _ = next(_readings(first, x))
        mass = Term(first.op, (weight, x, *first.args[2:]))
        strict = weight if formula.data in ("<", ">") else None
        # A constant is spread over the first weight or, as for a divergence, over each equally.
        weights = dict.fromkeys(next(_readings(binder, x))[0] for _, binder in parts)
        masses = [Term(first.op, (own, x, *first.args[2:])) for own in weights]
        for sharing in dict.fromkeys([tuple(masses), (mass,)] if rest else [()]):
            if all(goal.scope.establishes(own > 0) for own in sharing):
                shares = [(total(rest) / (len(sharing) * own), own) for own in sharing]
            elif len(sharing) > 1:
                continue
            else:
                shares = []
            if proof := search.apply(goal, "integrate inequality", (*parts, *shares), x, strict):
                return proof
    return None


@tactic(18)
def compare_cases_of_integrands(search: Search, goal: Goal) -> Proof | None:
    """The normal form keeps 1{X < x} and 1 - 1{X ≥ x} apart, so each order is shown by itself."""
    formula = goal.formula
    own = [binder for binder in outermost_averages(formula) if contains(binder, "piecewise")]
    if formula.data != "=" or len(own) < 2 or contains(formula, "supported", "sum"):
        return None
    lhs, rhs = formula.args
    both, side = (lhs >= rhs) & (lhs <= rhs), search.apart(partial(compare_integrands, search))
    return search.apply(goal, "have", both, side=side, then=search.directly)


@tactic(13, RELATIONS - {"="}, once="a goal")
def bound_by_one_term(search: Search, goal: Goal) -> Proof | None:
    """As in Σ w_l - w_j > 0, for the mean that leaves one draw out."""
    formula = goal.formula
    sums = [term for term in outermost_averages(formula) if term.op == "sum" and _is_abstract(term)]
    indices = [
        part.args[1]
        for part in subterms(formula)
        if part.op == "index" and part.free <= formula.free and sums
        if goal.scope.establishes(is_integer(part.args[1]))
    ]
    steps = [("term of a sum", whole, j) for whole in sums for j in dict.fromkeys(indices)]
    return search.chain(goal, steps[:_MAX_TRIES], then=search.directly)


def _doubles(goal: Goal, poly: Poly) -> Iterator[Term]:
    """Its double integrals, together where their ranges agree, and then one by one."""
    singles: list[tuple[Term, Term, Term]] = []  # the atom, the inner integral, the integrand
    for atom in poly.atoms:
        if atom.op in AVERAGES[:3] and contains(atom.args[0], *AVERAGES[:3]):
            x = goal.scope.fresh(atom.args[1], goal.formula)
            body = goal.scope.about(x).value(instantiate(atom, x))
            inner = [a for a in body.atoms if a.op in AVERAGES[:3] and not is_finite_sum(a, x)]
            if len(inner) == 1:
                z = goal.scope.fresh(inner[0].args[1], goal.formula, x)
                integrand = to_term(body * of(inner[0], -1)) * instantiate(inner[0], z)
                if not contains(to_term(body * of(inner[0], -1)), *AVERAGES):
                    nested = Term(inner[0].op, (integrand, z, *inner[0].args[2:]))
                    singles.append((atom, Term(atom.op, (nested, x, *atom.args[2:])), integrand))
    for model in dict.fromkeys(_shape(double) for _, double, _ in singles):
        group = [entry for entry in singles if _shape(entry[1]) == model]
        if len(group) > 1:
            body_ = total([to_term(coefficient_of(poly, atom)) * own for atom, _, own in group])
            outer = group[0][1]
            yield Term(outer.op, (Term(outer.args[0].op, (body_, *model[1])), *model[0]))
    yield from (double for _, double, _ in singles)


def _written_doubles(goal: Goal) -> Iterator[Term]:
    """A mean of a mean as it stands, whose parts may diverge one by one."""
    for outer in outermost_averages(goal.formula):
        *weight, inner = outer.args[0].args if outer.args[0].op == "mul" else (ONE, outer.args[0])
        if inner.op in AVERAGES[:2] and inner.args[1] not in product(weight).free:
            body = Term(inner.op, (product([*weight, inner.args[0]]), *inner.args[1:]))
            yield Term(outer.op, (body, *outer.args[1:]))


def _shape(double: Term) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    return double.args[1:], double.args[0].args[1:]


@tactic(14, RELATIONS | {"finite"}, once="a goal")
def change_order(search: Search, goal: Goal) -> Proof | None:
    if not any(contains(one.args[0], *AVERAGES[:3]) for one in outermost_averages(goal.formula)):
        return None
    doubles = chain(_doubles(goal, difference(goal)), _written_doubles(goal))
    return _collect(search, goal, ([("fubini", double)] for double in doubles))


@tactic(11, ("normalised",))
def normalise(search: Search, goal: Goal) -> Proof | None:
    return search.apply(goal, "normalisation")


@tactic(9, once="a branch")
def name_members(search: Search, goal: Goal) -> Proof | None:
    """Use what is assumed of every X[i] at the members that the goal names."""
    if not goal.scope.universals or is_about_paths(goal.formula):
        return None
    indices = [i for i in _members(goal.formula) if i.free <= goal.formula.free]
    steps = [
        ("instance", fact, index)
        for _, fact in goal.scope.universals
        if fact.args[1] in _members(fact)
        for index in indices
    ]
    return search.chain(goal, steps[:_MAX_TRIES])


def _members(term: Term) -> list[Term]:
    randoms = (part for part in subterms(term) if part.op == "apply" and part.data.is_random)
    return list(dict.fromkeys(index for part in randoms for index in part.args[1:]))
