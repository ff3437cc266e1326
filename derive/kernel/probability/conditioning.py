"""Conditional expectations of random variables. What is said of one holds almost surely."""

from derive.kernel.algebra.poly import of, single, to_term
from derive.kernel.algebra.ring import argument
from derive.kernel.integrals.ranges import CONVERGENCE_TESTS, Piece, closed_form, split
from derive.kernel.lemmas import lemma
from derive.kernel.probability.independence import INDEPENDENCE
from derive.kernel.proofs import require
from derive.kernel.rules import RULES, Goal
from derive.kernel.scope import Scope
from derive.language.binding import instantiate, replaced, substitute, subterms, transform
from derive.language.logic import Eq, Ne, all_of, finite
from derive.language.random_variables import CHANCE, OUTCOME, Conditioning, is_chance, known_under
from derive.language.terms import ONE, Term, product

KNOWN = lemma(
    "Taking out what is known",
    r"\mathbb{E}[g(X, Y) \mid Y] = \mathbb{E}[g(X, y) \mid Y] \big|_{y = Y}",
    "Almost surely, for a finite expectation.",
)
TOWER = lemma(
    "Tower property",
    r"\mathbb{E}\bigl[\mathbb{E}[X \mid Y, Z] \mid Y\bigr] = \mathbb{E}[X \mid Y]",
    "Almost surely, if the right side is finite, and then the inner one is. Y may be empty.",
)


def _moved(body: Term, density: Term, old: Term, new: Term) -> Term:
    """Read at the outcome `new` all that the density takes as given. No binder may bind either."""
    known = known_under(density, old)

    def move(part: Term) -> Term:
        if part in known:
            return substitute(part, {old: new})
        is_coarser = isinstance(part.data, Conditioning) and part.args[1] is old
        if is_coarser and set(known_under(part, old)) <= set(known):
            return Term("apply", (part.args[0], new, *part.args[2:]), part.data)
        return part

    return transform(body, move)


def _weight(piece: Piece) -> Term | None:
    """The conditional density that it averages over, if it does."""
    atoms = [a for a, power in piece.monomial if power == 1 and is_chance(a, piece.variable)]
    return atoms[0] if len(atoms) == 1 and isinstance(atoms[0].data, Conditioning) else None


@closed_form("taking out what is known", "measure", by=KNOWN)
def _taken_out(piece: Piece) -> Term | None:
    if (weight := _weight(piece)) is None:
        return None
    x, body = piece.variable, to_term(single(piece.monomial) * of(weight, -1))
    moved = _moved(body, weight, x, weight.args[1])
    return None if moved is body else Term("measure", (weight * moved, x))


@closed_form("independence of what is given", "measure", by=INDEPENDENCE)
def _independent_of_given(piece: Piece) -> Term | None:
    if (weight := _weight(piece)) is None:
        return None
    x, body = piece.variable, to_term(single(piece.monomial) * of(weight, -1))
    known, bare = known_under(weight, x), body
    used = [p for p in subterms(body) if p.op == "apply" and p.data.is_random and p.args[0] is x]
    for variable in used:
        bare = replaced(bare, variable, ONE)
        twins = (other for other in known if other.data == variable.data)
        if not variable.free <= body.free or any(x in i.free for i in variable.args[1:]):
            return None
        if not all(
            t.args[1:] and piece.scope.holds(Ne(t.args[1], variable.args[1])) for t in twins
        ):
            return None
    together = Term("mutually_independent", (), tuple(p.data for p in (*used, *known)))
    if x in bare.free or not piece.scope.holds(together):
        return None
    return Term("measure", (CHANCE(x) * body, x))


def _is_finite_unconditionally(scope: Scope, mean: Term) -> bool:
    x = scope.fresh(mean.args[1], mean)
    body = instantiate(mean, x)
    factors = list(body.args) if body.op == "mul" else [body]
    weight = next((f for f in factors if isinstance(f.data, Conditioning)), None)
    if weight is None or not is_chance(weight, x) or weight.args[1].op != "symbol":
        return False
    factors.remove(weight)
    rest = _moved(argument(scope.about(x), product(factors)), weight, weight.args[1], x)
    return weight.args[1] not in rest.free and not scope.gaps(
        Term("measure", (CHANCE(x) * rest, x))
    )


@CONVERGENCE_TESTS.on("tower")
def _by_tower(scope: Scope, mean: Term) -> bool:
    if mean.op != "measure" or not any(isinstance(p.data, Conditioning) for p in subterms(mean)):
        return False
    pieces = split(scope, mean).left
    if not any(all(_is_finite_unconditionally(scope, m) for m in ms) for ms in ([mean], pieces)):
        return False
    scope.uses(TOWER)
    return True


@RULES.on("tower")
def _tower(goal: Goal, whole: Term, finer: Term) -> list[Goal]:
    """Average first under a conditional density that is given all that `whole` is, or more."""
    require(whole.op == "measure" and whole.args[0].op == "mul", "it is not an expectation")
    require(isinstance(finer.data, Conditioning) and finer.data.is_density, "nothing is given")
    x = goal.scope.fresh(whole.args[1], whole, finer)
    y = goal.scope.fresh(x, x)
    weight, *rest = instantiate(whole, x).args
    require(is_chance(weight, x) and x.data.space == OUTCOME.data.space, "it is not over outcomes")
    require(set(known_under(weight)) <= set(known_under(finer)), "less is given inside")
    goal.establish(all_of(map(finite, (whole, *finer.args[2:]))))
    goal.scope.uses(TOWER)
    density = Term("apply", (y, x, *finer.args[2:]), finer.data)
    inner = Term("measure", (density * substitute(product(rest), {x: y}), y))
    return [goal.assuming(Eq(whole, Term("measure", (weight * inner, x))))]
