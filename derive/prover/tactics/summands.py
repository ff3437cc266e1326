"""Prove a claim about sums from one about their terms."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, islice, permutations

from derive.kernel.algebra.factors import is_zero
from derive.kernel.algebra.poly import Poly, of, single, to_term
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.instances import prenex
from derive.kernel.integrals.ranges import enter, nonempty
from derive.kernel.integrals.sums import is_infinite
from derive.kernel.proofs import Proof, RejectedError
from derive.kernel.rules import Goal
from derive.kernel.signs.entailment import normal
from derive.language.binding import contains, instantiate, replaced, substitute, subterms
from derive.language.functions import log
from derive.language.logic import conjuncts
from derive.language.processes import is_about_paths
from derive.language.symbols import real
from derive.language.terms import ONE, ZERO, Term, number, total
from derive.prover import matching
from derive.prover.hints.signs import looks_false
from derive.prover.search import RELATIONS, Search, Step, difference, tactic
from derive.prover.tactics.expectations import linear_parts, outermost_averages
from derive.prover.tactics.induction import induct
from derive.prover.tactics.rearranging import NO_SUMS, atoms_of, concerns_sums, outermost, sums_left
from derive.prover.tactics.vectors import vector_laws
from derive.theories import Lambda
from derive.theories.rearranging import MAGNITUDE

_MAX_TRIES, _DEPTH = 10, 3
_ORIENTATION = {"=": ("=", 1), ">=": (">=", 1), ">": (">", 1), "<=": (">=", -1), "<": (">", -1)}


def _over(model: Term, k: Term, body: Term) -> Term:
    return Term(model.op, (body, k, *model.args[2:]))


def _each_term(search: Search, goal: Goal, each: Goal) -> Proof | None:
    """A short search, in which a sum that is the same for every term is just a number."""
    if each.scope.gaps(each.formula):
        return None
    indices = each.formula.free - goal.formula.free
    search = search.within(_DEPTH)
    if any(i.data.serial for term in outermost(each.formula) for i in term.free & indices):
        return search.solve(each)
    # The samples know nothing of what a law about vectors, or the law of a path, would add.
    has_paths = is_about_paths(each.formula)
    if not (has_paths or vector_laws(each.scope)) and looks_false(
        each.scope, normal(each.scope, each.formula)
    ):
        return None
    return search.after(NO_SUMS).after(induct).solve(each)


def _gather(
    search: Search, goal: Goal, steps: Iterable[Step], *, finish: bool = False
) -> Proof | None:
    """Take each step whose claim about the terms can be proved, until the goal follows."""

    def side(each: Goal) -> Proof | None:
        with suppress(RejectedError):
            return _each_term(search, goal, each)
        return None

    then = search.within(_DEPTH).after(NO_SUMS).solve if finish else None
    return search.gather(goal, ([step] for step in islice(steps, _MAX_TRIES)), side, then)


def _nonnegative(term: Term, sign: str = ">=") -> Step:
    return "termwise", term, sign, _over(term, term.args[1], ZERO)


def _as_one_sum(poly: Poly, model: Term, k: Term) -> tuple[Term, Term]:
    """A term and a rest, such that the polynomial is the sum of that term, plus the rest."""
    terms, rest = [], []
    for monomial, value in poly.terms.items():
        part = single(monomial) * value
        sums = [a for a in part.atoms if a.op == "sum" and a.args[2:] == model.args[2:]]
        if sums := [atom for atom in sums if dict(monomial)[atom] > 0]:
            terms.append(to_term(part * of(sums[0], -1)) * instantiate(sums[0], k))
        else:
            rest.append(to_term(part))
    return total(terms), total(rest)


def _spread(goal: Goal, poly: Poly, model: Term, k: Term) -> Term:
    """A term whose sum is the polynomial, if the range is finite."""
    body, rest = _as_one_sum(poly, model, k)
    first, last = model.args[2:]
    is_countable = not is_infinite(model) and goal.scope.holds(nonempty(model))
    return body + rest / (last - first + 1) if is_countable else body


def _written_terms(formula: Term, model: Term, k: Term) -> Term | None:
    """The difference of the sides' terms, where each side is one sum."""
    if all(side.op == "sum" and side.args[2:] == model.args[2:] for side in formula.args):
        return instantiate(formula.args[0], k) - instantiate(formula.args[1], k)
    return None


def _comparisons(goal: Goal) -> Iterator[Step]:
    scope, formula = goal.scope, goal.formula
    sign, side = _ORIENTATION.get(formula.data, (">", 1))
    written = outermost(formula)
    poly = difference(goal)
    models = {term.args[2:]: term for term in [*poly.atoms, *written] if term.op == "sum"}
    for model in models.values():
        k = scope.fresh(model.args[1], formula)
        bodies = [_written_terms(formula, model, k)]
        if any(atom.op == "sum" and atom.args[2:] == model.args[2:] for atom in poly.atoms):
            bodies.append(_spread(goal, poly, model, k))
        for body in bodies:
            if body is not None:
                yield _nonnegative(_over(model, k, side * body), sign)
    for term in written if sign != "=" else ():
        if term.op == "sum":
            yield from (_nonnegative(term, strength) for strength in (">", ">="))
        else:
            yield "termwise", _over(term, term.args[1], ONE), ">=", term
    for one, other in permutations(written, 2):
        if one.op == other.op and one.args[2:] == other.args[2:]:
            yield "termwise", one, sign, other


@tactic(13, RELATIONS - {"!="}, concerns_sums)
def compare_written_terms(search: Search, goal: Goal) -> Proof | None:
    """Multiples of sums over one range, before the normal form has telescoped any of them."""
    formula = goal.formula
    if not goal.scope.universals:
        return None
    sign, side = _ORIENTATION[formula.data]
    parts, rest = linear_parts(formula.args[0] - formula.args[1], number(side))
    shared = set(outermost_averages(formula.args[0])) & set(outermost_averages(formula.args[1]))
    rest += [factor * term for factor, term in parts if term in shared]
    parts = [(factor, term) for factor, term in parts if term not in shared]
    if len(parts) < 2 or not all(_is_like(term, parts[0][1]) for _, term in parts):
        return None
    if goal.scope.value(total(rest)):
        return None
    k = goal.scope.fresh(parts[0][1].args[1], formula)
    body = total([factor * instantiate(term, k) for factor, term in parts])
    return _gather(search.after(induct), goal, [_nonnegative(_over(parts[0][1], k, body), sign)])


def _is_like(term: Term, model: Term) -> bool:
    return term.op == "sum" and term.args[2:] == model.args[2:] and not is_infinite(term)


@tactic(22, when=concerns_sums)
def compare_terms(search: Search, goal: Goal) -> Proof | None:
    return _gather(search.after(induct), goal, _comparisons(goal))


def _factors(term: Term) -> list[Term]:
    if term.op == "neg":
        return _factors(term.args[0])
    if term.op == "div":
        return [*_factors(term.args[0]), 1 / term.args[1]] if term.args[0] is not ONE else [term]
    return [leaf for part in term.args for leaf in _factors(part)] if term.op == "mul" else [term]


def _curved(factor: Term, k: Term, hole: Term) -> Iterator[tuple[Term, Term]]:
    """Ways to read a factor as a function of `hole`, at some point."""
    if factor.op in ("log", "exp"):
        yield Term(factor.op, (hole,)), factor.args[0]
    if factor.op == "log":
        yield log(hole), 1 / factor.args[0]
    if factor.op == "pow" and k not in factor.args[1].free:
        yield hole ** factor.args[1], factor.args[0]
    if factor.op == "div":
        yield 1 / hole, factor.args[1]


def _tangents(goal: Goal) -> Iterator[Step]:
    """Jensen's inequality: each term lies on one side of the tangent at the weighted mean."""
    scope = goal.scope
    sums = [term for term in [*outermost(goal.formula), *sums_left(goal)] if term.op == "sum"]
    for term in dict.fromkeys(term for term in sums if contains(term, "index", "apply")):
        k = scope.fresh(term.args[1], goal.formula)
        hole = scope.fresh(real("u"), goal.formula, k)
        factors = [factor for factor in _factors(instantiate(term, k)) if k in factor.free]
        for place, factor in enumerate(factors):
            weight = Term("mul", (ONE, *factors[:place], *factors[place + 1 :], ONE))
            for curve, u in _curved(factor, k, hole):
                mean = _over(term, k, weight * u) / _over(term, k, weight)
                if scope.gaps(mean) or not _is_relevant(goal, mean):
                    continue
                height, slope = (
                    substitute(f, {hole: mean}) for f in (curve, derivative(curve, hole))
                )
                above = substitute(curve, {hole: u}) - height - slope * (u - mean)
                is_concave = curve.op == "log" or (
                    curve.op == "pow" and scope.holds((curve.args[1] > 0) & (curve.args[1] < 1))
                )
                yield _nonnegative(_over(term, k, weight * (-above if is_concave else above)))


def _bounds(goal: Goal) -> Iterator[Step]:
    """Put the bound of `forall i: x[i] <= c` in the place of x[i], which may bound a sum."""
    for _, fact in goal.scope.universals:
        variables, law = prenex(fact)
        law = law.args[1] if law.op == "implies" else law
        for bound in conjuncts(law) if len(variables) == 1 else ():
            if bound.op != "relation" or bound.data in ("=", "!="):
                continue
            for atom in sums_left(goal):
                k = goal.scope.fresh(atom.args[1], atom, fact)
                body = instantiate(atom, k)
                for old, new in permutations(substitute(bound, {variables[0]: k}).args):
                    old = old.args[0] if old.op == "abs" else old
                    if old.op in ("index", "apply") and new is not ZERO and old in subterms(body):
                        other = _over(atom, k, replaced(body, old, new))
                        yield from (
                            ("termwise", a, ">=", b) for a, b in permutations((atom, other))
                        )


def _known_sums(goal: Goal) -> Iterator[Step]:
    """Compare the goal's sums with those of which a fact speaks."""
    own = sums_left(goal)
    for other in (atom for atom in atoms_of(goal) if atom not in own):
        for atom in (atom for atom in own if atom.args[2:] == other.args[2:]):
            yield from (("termwise", a, ">=", b) for a, b in permutations((atom, other)))


def _is_relevant(goal: Goal, term: Term) -> bool:
    """Whether it brings in no sum of which nothing is known."""
    return set(outermost(to_term(goal.scope.value(term)))) <= set(atoms_of(goal))


def _cauchy_schwarz(goal: Goal) -> Iterator[Step]:
    sums = [t for t in dict.fromkeys([*outermost(goal.formula), *atoms_of(goal)]) if t.op == "sum"]
    for model in {term.args[2:]: term for term in sums}.values():
        inside, k, _ = enter(goal.scope, model)
        group = [term for term in sums if term.args[2:] == model.args[2:]]
        group += [] if is_infinite(model) else [_over(model, k, ONE)]
        terms = {inside.value(instantiate(term, k)): term for term in group[: 2 * _MAX_TRIES]}
        for a, b in combinations(terms, 2):
            for c in (c for c in terms if c not in (a, b) and is_zero(c * c - a * b)):
                yield "cauchy-schwarz", terms[a], terms[b], terms[c]


@tactic(23, RELATIONS - {"="}, concerns_sums)
def bound_sums(search: Search, goal: Goal) -> Proof | None:
    search = search.after(induct)
    for steps in (_cauchy_schwarz, _bounds, _tangents, _known_sums):
        if (proof := _gather(search, goal, steps(goal), finish=True)) is not None:
            return proof
    return None


@tactic(21, when=concerns_sums, once="a branch")
def take_magnitudes(search: Search, goal: Goal) -> Proof | None:
    logs = [part for part in subterms(to_term(difference(goal))) if part.op == "log"]
    steps = []
    for term in (term for term in outermost(*logs) if term.op == "product"):
        k, (m, n) = goal.scope.fresh(term.args[1], term), term.args[2:]
        steps.append(matching.step(MAGNITUDE, u=Lambda((k,), instantiate(term, k)), m=m, n=n))
    return search.chain(goal, steps)
