"""A set of points, given by facts, and what terms come to on it."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import lru_cache, wraps
from itertools import chain
from typing import Any, TypeAlias, TypeVar

from derive.errors import InputError, TooLargeError
from derive.kernel.algebra.factors import whole_power
from derive.kernel.algebra.poly import (
    Poly,
    add_all,
    is_whole,
    multiply_all,
    of,
    primitive,
    read,
    single,
    to_term,
)
from derive.kernel.instances import defined_value, same_sort
from derive.kernel.lemmas import Source
from derive.kernel.proofs import Guide, Hint, Question, RejectedError
from derive.kernel.signs import arguments, entailment
from derive.kernel.tables import DOMAINS, GAPS, PREDICATES, VALUES
from derive.kernel.underway import Underway
from derive.language.binding import contains, instantiate, numbered, subterms
from derive.language.logic import ALLOWED_SIGNS, FORMULAS, conjuncts, negate
from derive.language.sorts import check_sorts
from derive.language.terms import BINDERS, ONE, TRUE, ZERO, Term, infinity_sign, oo

Answer = TypeVar("Answer")
Ways: TypeAlias = Mapping[str, Callable[..., Answer | None]]  # by the name that a hint gives

_POLYNOMIAL = frozenset({"relation", "symbol", "number", "decimal", "add", "neg", "mul"})
_FINISHED = _POLYNOMIAL | {"constant", "exp", "log", "group", "radicand"}
_CONNECTIVES = frozenset({"truth", "relation", "and", "or", "not", "implies"})
_in_use, _solving = Underway(), Underway()  # universal facts, and atoms that are eliminated


class Scope:
    """The points at which every fact is defined and true. Its terms are unfolded."""

    def __init__(self, guide: Guide) -> None:
        self.guide = guide
        self.root = self  # the scope without facts, from which those of a proof all descend
        self.facts: tuple[Term, ...] = ()  # as they were assumed
        self.known: tuple[Term, ...] = ()  # in normal form
        self.universals: tuple[tuple[Scope, Term], ...] = ()  # each with the scope before it
        self.matrix_facts: tuple[tuple[Scope, Term], ...] = ()  # likewise
        self.signs: dict[Poly, frozenset[int]] = {}  # of primitive polynomials
        self.solved: dict[Term, Term] = {}  # atoms that an equation eliminates
        self.defined: tuple[Term, ...] = ()  # what the facts could not be true without
        self.used: dict[Source, None] = {}  # shared by all the scopes of a proof
        self._serial = 0
        self._wider: Scope | None = None  # whose finished normal forms hold here too
        self._forget()

    def _forget(self) -> None:
        self._children: dict[Term, Scope] = {}
        self._values: dict[Term, Poly] = {}
        self._gaps: dict[Term, list[Term]] = {}
        self._memo: dict[object, Any] = {}

    def remember(
        self, key: Hashable, compute: Callable[[], Answer], meanwhile: Answer | None = None
    ) -> Answer:
        """`meanwhile` answers a question that leads back to itself."""
        if key not in self._memo:
            if meanwhile is not None:
                self._memo[key] = meanwhile
            self._memo[key] = compute()
        answer: Answer = self._memo[key]
        return answer

    def anew(self, facts: Iterable[Term]) -> Scope:
        """A scope of these facts alone. Plain signs come first, as they simplify the others."""
        scope = self.root
        for fact in sorted((part for f in facts for part in conjuncts(f)), key=_difficulty):
            scope = scope.assume(fact)
        return scope

    def uses(self, *sources: Source) -> None:
        self.used.update(dict.fromkeys(sources))

    # Hints

    def first(self, question: Question, ways: Ways[Answer], *before: object) -> Answer | None:
        """The answer by the first hint that passes. A way says no by `None`, `False` or refusal."""
        for hint in self.guide.suggest(question, self):
            if (answer := self.follow(hint, ways, *before)) is not None:
                self.guide.keep(question, hint)
                return answer
        return None

    def follow(self, hint: Hint, ways: Ways[Answer], *before: object) -> Answer | None:
        """The way that a hint names is given `before`, and then the hint's own arguments."""
        try:
            check_data(hint)
            answer = ways[hint[0]](*before, *hint[1:]) if hint[0] in ways else None
        except TooLargeError:
            raise
        except (RejectedError, InputError):
            return None
        except self.guide.malformed:
            return None
        if answer is None or answer is False:
            return None
        self.uses(hint[0])
        return answer

    # Growing

    def assume(self, formula: Term) -> Scope:
        scope = self
        for fact in conjuncts(formula):
            if fact in scope.facts:
                continue
            if fact not in scope._children:
                scope._children[fact] = scope._assume(fact)
            scope = scope._children[fact]
        return scope

    def _assume(self, fact: Term) -> Scope:
        if fact.op == "not" and (opposite := negate(fact.args[0])).op != "not":
            return self.assume(opposite)
        if fact.op == "implies" and self.holds(fact.args[0]):
            return self.assume(fact.args[1])
        scope, parts = self, () if allows_infinity(fact) else needed_parts(fact)
        for part in (*chain(*map(self._in_every_term, parts)), *parts):
            for condition in conjuncts(DOMAINS[part.op](part)) if part.op in DOMAINS else ():
                if condition not in scope.facts and (
                    condition.free or not scope.establishes(condition)
                ):
                    scope = scope._record(condition, ())
        return scope._record(fact, parts)

    def _in_every_term(self, whole: Term) -> list[Term]:
        """1/d for each denominator d that is the same in all terms of a sum, if it has any."""
        if whole.op != "sum" or any(map(infinity_sign, whole.args[2:])):
            return []
        body, k, first, last = whole.args
        parts = [p for p in needed_parts(body) if p.op == "div" and k not in p.args[1].free]
        return [1 / p.args[1] for p in parts] if parts and self.establishes(first <= last) else []

    def _record(self, fact: Term, defined: tuple[Term, ...], read_in: Scope | None = None) -> Scope:
        self.guide.spend("fact")
        child = copy.copy(self)
        child._forget()
        child._gaps = {term: gaps for term, gaps in self._gaps.items() if not gaps}
        child._wider = self
        child.facts += (fact,)
        child.defined += tuple(part for part in defined if part.op in GAPS)
        child._serial = max(self._serial, _newest(fact))
        if fact.op == "forall":
            child.universals += ((self, fact),)
        if fact.op in ("same", "definite"):
            child.matrix_facts += ((self, fact),)
        if fact.op == "implies" and fact.args[1].op in ("finite", "forall"):
            return child  # z3 could make nothing of it, and to simplify it is slow
        try:
            plain = fact.op in _CONNECTIVES or fact.op == "is_integer"
            normal = entailment.normal(read_in or self, fact) if plain else fact
        except RejectedError:
            return child  # to ignore a fact is safe
        for part in conjuncts(normal):
            child._learn(part, preferred=fact.args[0] if fact.args else fact)
        if child.solved is not self.solved:
            child._wider = None
        return child

    def _learn(self, normal: Term, preferred: Term) -> None:
        if normal not in self.known:
            self.known += (normal,)
        if normal.op != "relation":
            return
        scale, poly = primitive(read(normal.args[0]))
        signs = frozenset(sign if scale > 0 else -sign for sign in ALLOWED_SIGNS[normal.data])
        self.signs = self.signs | {poly: signs & self.signs.get(poly, signs)}
        if normal.data == "=" or self.signs[poly] == {0}:
            self.solved = self.solved | _solve(poly, preferred)

    def noting(self, fact: Term) -> Scope:
        """Assume a fact that serves z3 but simplifies nothing, and keep the normal forms."""
        child = self._record(fact, ())
        child._values = dict(self._values)
        return child

    def refreshed(self) -> Scope:
        """The same points, with older facts simplified by the newer ones."""
        scope = read_in = self  # one scope reads them all, as it remembers what it has found
        if self.solved or any(
            contains(fact, "abs", "piecewise", "pow", "det") for fact in self.known
        ):
            for fact in self.facts:
                if fact.op in _CONNECTIVES and (self.solved or _difficulty(fact)):
                    scope = scope._record(fact, (), read_in)
                    read_in = read_in if scope.solved is read_in.solved else scope
        return scope

    def fresh(self, variable: Term, *terms: Term) -> Term:
        """A copy of `variable` of which neither the facts nor `terms` speak."""
        return numbered(variable, 1 + max([self._serial, *map(_newest, terms)]))

    def about(self, variable: Term, condition: Term = TRUE) -> Scope:
        """With a condition on a fresh variable, and what the universal facts say about it."""
        scope = self.assume(condition)
        for _, fact in self.universals:
            # A fact may hold a sum of its own, inside which it must not be used again.
            if same_sort(fact.args[1], variable) and fact not in _in_use:
                if not _sizes_of_members(fact).isdisjoint(subterms(condition)):
                    continue  # the variable counts a vector's entries, and not the vectors
                scope = _in_use.asking(fact, scope.assume, instantiate(fact, variable))
        return scope

    def widest_for(self, term: Term, is_beside: Callable[[Term], bool] | None = None) -> Scope:
        """Without the last facts, if they are about later bound variables or beside the point.

        What is found there is true here too, and is found once for many scopes.
        """
        scope, serial = self, _newest(term)
        while scope._wider is not None and (
            _newest(scope.facts[-1]) > serial or (is_beside and is_beside(scope.facts[-1]))
        ):
            scope = scope._wider
        return scope

    def knows(self, key: Hashable) -> bool:
        return key in self._memo

    def knew(self, key: Hashable) -> Any:
        """What the nearest wider scope that was asked has remembered."""
        scope = self._wider
        while scope is not None and key not in scope._memo:
            scope = scope._wider
        return None if scope is None else scope._memo[key]

    # Asking

    def value(self, term: Term) -> Poly:
        """A normal form that is defined, and equals the term, wherever the term is defined."""
        if term not in self._values:
            self.guide.spend("normal form")
            if term.op not in VALUES or term.shape:
                raise RejectedError("the kernel has no rule for `{}`", term)
            poly = self._inherited(term)
            poly = defined_value(self, term) if poly is None else poly
            self._values[term] = (
                self._eliminate(VALUES[term.op](self, term)) if poly is None else poly
            )
        return self._values[term]

    def _inherited(self, term: Term) -> Poly | None:
        scope = self._wider
        while scope is not None and term not in scope._values:
            scope = scope._wider
        if scope is None or not all(map(_is_finished, scope._values[term].atoms)):
            return None
        return scope._values[term]

    def _eliminate(self, poly: Poly) -> Poly:
        self.guide.spend("monomial", len(poly.terms))
        if not self.solved or self.solved.keys().isdisjoint(poly.atoms):
            return poly
        return add_all(
            multiply_all(
                whole_power(self._solution(atom), int(power))
                if atom in self.solved
                else of(atom, power)
                for atom, power in monomial
            )
            * value
            for monomial, value in poly.terms.items()
        )

    def _solution(self, atom: Term) -> Poly:
        """The normal form of what an atom equals may hold that atom again. There it stays."""
        return (
            of(atom) if atom in _solving else _solving.asking(atom, self.value, self.solved[atom])
        )

    def gaps(self, term: Term) -> list[Term]:
        """What is left to show, innermost first. With nothing left, the term is defined."""
        if term not in self._gaps:
            self._gaps[term] = list(dict.fromkeys(self._find_gaps(term)))
        return self._gaps[term]

    def _find_gaps(self, term: Term) -> list[Term]:
        if term.op in GAPS:
            return [] if term in self.defined else GAPS[term.op](self, term)
        if term.op in BINDERS or not (term.op in VALUES or term.op in FORMULAS):
            raise RejectedError("the kernel has no rule for `{}`", term)
        inner = self.gaps_of(term.args)
        return inner or (self.needs(DOMAINS[term.op](term)) if term.op in DOMAINS else [])

    def gaps_of(self, terms: Iterable[Term]) -> list[Term]:
        return [gap for term in terms for gap in self.gaps(term)]

    def needs(self, formula: Term) -> list[Term]:
        """What is left to show for a formula to be defined and true."""
        missing: list[Term] = []
        for part in conjuncts(formula):
            if part.op == "finite":
                missing += self.gaps(part.args[0])
            else:
                missing += self.gaps(part) or ([] if self.holds(part) else [part])
        return missing

    def establish(self, formula: Term) -> None:
        """Check a side condition, there and then."""
        if missing := self.needs(formula):
            raise RejectedError("could not show that {}", missing[0])

    def establishes(self, formula: Term) -> bool:
        """Whether it is defined and true at every point."""
        try:
            return not self.needs(formula)
        except RejectedError:
            return False

    def holds(self, formula: Term) -> bool:
        """Whether it is true at every point where it is defined. False means not known."""
        if formula is TRUE or formula in self.facts:
            return True
        match formula:
            case Term("relation", (Term("trace", (Term("matmul", (u, v)),)), zero), ">=") if (
                zero is ZERO and u is v.T
            ):
                return True  # a squared norm, whose sign its normal form may hide
            case Term("relation", (lhs, rhs), sign):
                return self.has_sign(self.value(lhs) - self.value(rhs), sign)
            case Term("and", parts):
                return all(map(self.holds, parts))
            case Term("implies", (premise, conclusion)):
                return self.assume(premise).holds(conclusion)
            case Term(op) if op in PREDICATES:
                return PREDICATES[op](self, formula)
        return entailment.entails(self, entailment.normal(self, formula))

    def has_sign(self, poly: Poly, relation: str) -> bool:
        """Whether `poly relation 0` is known, wherever the normal form is defined."""
        if (poly, relation) not in self._memo:
            if self.knew((poly, relation)):
                return True
            self.guide.spend("sign")
            self._memo[poly, relation] = False  # a question that leads back to itself stays open
            self._memo[poly, relation] = arguments.has_sign(self, poly, relation)
        return bool(self._memo[poly, relation])

    def is_integer(self, poly: Poly) -> bool:
        stated = [read(fact.args[0]) for fact in self.known if fact.op == "is_integer"]
        candidates = [poly, *(poly + other * sign for other in stated for sign in (1, -1))]
        return any(map(is_whole, candidates))


def remembered(compute: Callable[..., Answer]) -> Callable[..., Answer]:
    """For a function of a scope and more: the scope keeps each answer."""

    @wraps(compute)
    def recall(scope: Scope, *arguments: Hashable) -> Answer:
        if (key := (compute, *arguments)) not in scope._memo:
            scope._memo[key] = compute(scope, *arguments)
        answer: Answer = scope._memo[key]
        return answer

    return recall


def check_data(item: object) -> None:
    """That a hint, or an argument of a rule, is plain data whose terms are well formed."""
    if isinstance(item, tuple):
        for part in item:
            check_data(part)
    elif isinstance(item, Term):
        check_sorts(item)
    elif not isinstance(item, Poly | str | int | None):
        raise RejectedError("a proof cannot hold a {}", type(item).__name__)


@lru_cache(maxsize=1 << 13)
def _newest(term: Term) -> int:
    return max([0, *(symbol.data.serial for symbol in term.free)])


@lru_cache(maxsize=1024)
def _sizes_of_members(fact: Term) -> frozenset[Term]:
    """Of the vectors that the variable of a universal fact picks from a family."""
    parts = (part for part in subterms(fact) if part.op in ("index", "diagonal"))
    sizes = (size for part in parts if fact.args[1] in part.free for size in part.shape or ())
    return frozenset(sizes) - {ONE}


def allows_infinity(fact: Term) -> bool:
    """Whether it lets a side equal ∞, and so does not say that its parts are defined."""
    return fact.op == "relation" and 0 in ALLOWED_SIGNS[fact.data] and _is_infinite(fact)


def _is_infinite(term: Term) -> bool:
    inside = term.args if term.op not in BINDERS and oo.op in term.ops else ()
    return term is oo or any(map(_is_infinite, inside))


@lru_cache(maxsize=1 << 13)
def needed_parts(term: Term, is_whole: bool = True) -> tuple[Term, ...]:
    """The subterms that are defined wherever a value is, or a fact is true; innermost first."""
    if term.op in BINDERS or term.op == "piecewise":
        children: tuple[Term, ...] = ()
    elif term.op in ("relation", "is_integer") or term.op not in FORMULAS:
        children = term.args[:1] if term.op == "provided" else term.args
    else:
        children = term.args if is_whole and term.op == "finite" else ()
    inner = (part for child in children for part in needed_parts(child, False))
    return (*dict.fromkeys(inner), term)


@lru_cache(maxsize=1 << 13)
def _is_finished(atom: Term) -> bool:
    """Whether no further sign could simplify it."""
    return all(
        part.op in _FINISHED or (part.op == "pow" and part.args[1].op == "number")
        for part in subterms(atom)
    )


def _difficulty(fact: Term) -> int:
    if fact.ops <= _POLYNOMIAL:
        return 0
    if fact.op in ("same", "definite"):  # those about a symbol alone come first
        return 1 if fact.args[-1].op == "symbol" else 2
    return 1 if fact.op in ("forall", "smooth") else 2 + contains(fact, *BINDERS)


def _solve(poly: Poly, preferred: Term) -> dict[Term, Term]:
    """Solve poly = 0 for an atom that occurs in it once, alone and to the first power."""
    for atom in sorted(poly.atoms, key=lambda atom: (atom is not preferred, -atom.depth)):
        alone = frozenset({(atom, 1)})
        if alone in poly.terms and atom.op in BINDERS | {"symbol", "index", "apply"}:
            rest = to_term(single(alone) - poly / poly.terms[alone])
            if atom not in set(subterms(rest)):
                return {atom: rest}
    return {}
