"""What the page does not say: guessed where a step fails, and given up where it is not needed."""

from collections.abc import Container, Iterator
from itertools import combinations, permutations

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.rewriting import head_of, parts_with
from derive.documents.findings import ACCEPTED, Question
from derive.documents.prose.caveats import UNREAD
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.spelling import spelled, written
from derive.documents.syntax.trees import all_names
from derive.documents.terms.facts import ends_of, in_support
from derive.documents.verdicts.estimates import estimate
from derive.documents.verdicts.outcomes import Inquiry
from derive.documents.verdicts.unused import unused_about
from derive.language.binding import contains, free_symbols, subterms
from derive.language.claims import Claim
from derive.language.logic import ForAll, conjuncts, within
from derive.language.matrices import has_property
from derive.language.symbols import integer
from derive.language.terms import ONE, TRUE, ZERO, Term
from derive.results import Result

_COUNTS, _SHARES = frozenset("nNkKmMdDT"), frozenset("pqαβγδεϵηρπ")
_SIGNED = {"condition", "positive", "nonnegative"}
_REAL_SPECTRA = {"symmetric", "positive_definite", "positive_semidefinite"}
_SORTED = {"condition", "number", "positive", "nonnegative", "matrix", "vector", "value"}
_NUMBERS = {*_SIGNED, "number", "integer", "random", "draw", "constant"}
_MOST_RETRIES = 4


def key_of(attempt: Attempt, symbol: Term) -> Node | None:
    """The name on the page that a symbol stands for."""
    for key in attempt.keys:
        family = (key, key.children[0]) if key.children else ()
        if symbol.data.name in map(spelled, family if symbol.data.indices else [key]):
            return key
    return None


def is_general(attempt: Attempt, symbol: Term) -> bool:
    """Whether the page says that it is any number or any matrix, so that no guess is fair."""
    view, key = attempt.reading.view, key_of(attempt, symbol)
    if key is None:
        return False
    spaces = (said.value.children[1] for said in view.names.context.at("condition", key, view.at))
    is_real = not symbol.shape and any(spelled(space) == "ℝ" for space in spaces)
    kinds = ["general", *("denied", "qualified") * bool(symbol.shape)]
    kinds += ["topic otherwise"] * ("condition" in view.names.context.kinds.get(key, ()))
    is_unread = bool(symbol.shape) and view.names.page.hints[view.at].omission == UNREAD
    is_unread = is_unread or any(unused_about(attempt, key))
    return is_real or is_unread or any(view.names.context.at(kind, key, view.at) for kind in kinds)


def decided(
    attempt: Attempt, is_close: bool = False, may_guess: bool = True
) -> Inquiry[tuple[Attempt, Result]]:
    """Where it fails as a symbol is not positive, or a matrix not symmetric, guess that it is."""
    result = yield Question(attempt.claim, is_close)
    for _ in range(_MOST_RETRIES * may_guess):
        made = {words for _, words in attempt.extras}
        guesses = {words: fact for fact, words in _against(attempt, result) if words not in made}
        if not guesses:
            break
        for words, fact in guesses.items():
            attempt = attempt.guessing(fact, words)
        result = yield Question(attempt.claim, is_close)
    return attempt, result


def is_signed(claim: Claim) -> bool:
    """Whether it may turn on a sign: it is an inequality, or has a root or a kink."""
    kinks = ("abs", "min", "max", "piecewise", "sign")
    return claim.relation != "=" or is_rooted(claim.formula) or contains(claim.formula, *kinks)


def is_rooted(*terms: Term) -> bool:
    exponents = (power.args[1] for power in parts_with("pow", *terms))
    return any(one.op != "number" or one.data.denominator > 1 for one in exponents)


def _against(attempt: Attempt, result: Result) -> Iterator[tuple[Term, str]]:
    claim = attempt.claim
    if result.witness is None:
        is_open = result.verdict not in ACCEPTED and claim.relation != "="
        divisors = [part.args[1] for part in parts_with("div", claim.formula) if is_open]
        counts = {s for s in free_symbols(*divisors) if s.data.name in _COUNTS and not s.shape}
        known = {side for fact in subterms(*claim.given) for side in fact.args}
        for count in sorted(counts & claim.formula.free - known, key=str):
            yield from () if is_general(attempt, count) else [(count > 0, f"{count} > 0")]
        if result.verdict not in ACCEPTED and estimate(claim).holds:
            yield from _under_roots(attempt)
        return
    needs_signs = is_signed(claim) or contains(claim.formula, "integral", "expectation")
    needs_signs |= bool(attempt.followed)  # one root of two
    for law, place in (part.args for part in parts_with("density", claim.formula)):
        if place.op == "symbol" and place in claim.formula.free and not place.shape:
            inside = within(place, *ends_of(law), "<=" if place.data.kind == "integer" else "<")
            if inside is not TRUE and not is_general(attempt, place):
                yield inside, written(inside)
        elif place.op == "index" and len(place.args) == 2 and not place.shape:
            inside = in_support(place.args[0][(k := integer("k"))], law)
            if inside is not TRUE and inside.free <= claim.formula.free | {k}:
                yield ForAll(inside, k), written(inside)
    relations = [part for part in subterms(*claim.facts) if part.op in ("relation", "property")]
    bounds = (p for p in relations if p.op == "property" or not all(a.free for a in p.args))
    described = {head_of(side) for part in bounds for side in part.args}
    for name, value in result.witness.point:
        symbol = name.args[0] if name.op == "index" else name
        if symbol.op != "symbol" or not key_of(attempt, symbol) or is_general(attempt, symbol):
            continue
        if symbol.shape and symbol.data.indices:
            continue
        if symbol.shape:
            is_restated = {claim.lhs, claim.rhs} == {symbol, symbol.T}
            is_told = any(part.op == "property" and part.args[0] is symbol for part in relations)
            products = (p for p in subterms(claim.formula) if p.op == "matmul" and symbol in p.free)
            is_told |= any(a.op == "unit" for p in products for a in p.args)  # it holds data
            is_open = symbol.shape[0] is symbol.shape[1] and not (is_restated or is_told)
            if is_open and estimate(claim).holds:
                yield has_property(symbol, "symmetric"), f"{symbol} is symmetric"
                return
        elif (
            needs_signs
            and symbol.data.kind != "point"
            and symbol.data.indices <= 1
            and symbol not in described
            and not (claim.relation != "=" and attempt.followed and symbol in attempt.sides)
        ):
            k = integer("k")
            member = symbol[k] if symbol.data.indices else symbol
            if (usual := _usual_bound(symbol, member, value, claim.relation != "=")) is not None:
                yield ForAll(usual, k) if symbol.data.indices else usual, written(usual)


def _under_roots(attempt: Attempt) -> Iterator[tuple[Term, str]]:
    """The usual signs of what stands under a root, a logarithm, a power or Γ."""
    claim, k = attempt.claim, integer("k")
    parts = list(subterms(claim.formula))
    powers = [part.args for part in parts if part.op == "pow"]
    roots = [p.args[0] for p in parts if p.op in ("log", "sqrt")]
    roots += [base for base, exponent in powers if exponent.op == "div" or exponent.data == 0.5]
    shapes = [p.args[0] for p in parts if p.op == "gamma"]
    shapes += [b for b, power in powers if b.op == "symbol" and power.free & claim.formula.free]
    shapes += [p.args[3] for p in parts if p.op == "integral" and p.args[2] is ZERO]
    signed = {side for fact in claim.given if fact.op == "relation" for side in fact.args}
    for symbol in (s for s in free_symbols(*shapes) if s in claim.formula.free - signed):
        is_plain = not symbol.shape and not symbol.data.indices and symbol.data.kind != "point"
        if is_plain and key_of(attempt, symbol) and not is_general(attempt, symbol):
            yield symbol > 0, written(symbol > 0)
    rates = (base for base, exponent in powers if exponent.free - claim.formula.free)
    for rate in dict.fromkeys(one for one in rates if one.op == "symbol" and not one.shape):
        is_open = all(rate not in fact.free for fact in claim.given if fact.op == "relation")
        if is_open and rate.data.name in _SHARES and not is_general(attempt, rate):
            yield rate > 0, written(rate > 0)  # a discount, whose powers may then be shifted
    rests = [p.args[1] for p in subterms(*roots) if p.op == "add" and p.args[0] is ONE]
    bounded = frozenset().union(*(fact.free for fact in claim.given if fact.op == "forall"))
    members = (p for p in subterms(*roots) if p.op == "index" and len(p.args) == 2 and not p.shape)
    for family in dict.fromkeys(member.args[0] for member in members):
        is_share = family.data.name.partition("_")[0] in _SHARES and family not in bounded
        if is_share and key_of(attempt, family) and not is_general(attempt, family):
            is_taken = any(family in rest.free for rest in rests)
            usual = within(family[k], ZERO, ONE, "<") if is_taken else family[k] > 0
            yield from ((ForAll(part, k), written(part)) for part in conjuncts(usual))


def _usual_bound(symbol: Term, member: Term, value: Term, is_ordering: bool) -> Term | None:
    """The one that this value breaks. In an inequality, a letter may be a count or a share."""
    if value.op not in ("number", "decimal") or value.data <= 0:
        return member > 0
    letter = symbol.data.name.partition("_")[0]
    if is_ordering and letter in _COUNTS and value.data < 2:
        return member >= 2
    return member < 1 if is_ordering and letter in _SHARES and value.data >= 1 else None


def without_guesses(attempt: Attempt) -> Attempt | None:
    """The same claim from fewer facts, if it seems to hold. Most guesses turn out needless."""
    bold = [words for words in attempt.guesses if words not in attempt.regularity]
    weaker = attempt.without(bold) if bold else None
    # With other sides it need not imply the step as it was read, and so cannot stand for it.
    is_same = weaker and weaker.claim.formula is attempt.claim.formula
    return weaker if weaker and is_same and estimate(weaker.claim).holds else None


def without_needless(attempt: Attempt, result: Result) -> Inquiry[tuple[Attempt, Result]]:
    """The accepted attempt, with only the guesses that its proof needs."""
    mild = attempt.regularity
    groups = [[words] for words in attempt.guesses if words not in mild]
    groups = [list(attempt.guesses)] * (len(attempt.guesses) > 1) + groups + [list(mild)]
    retries = _MOST_RETRIES
    for group in groups:
        weaker = attempt.without(group) if not attempt.guesses.keys().isdisjoint(group) else None
        if weaker is None or weaker.claim == attempt.claim:
            attempt = weaker or attempt
        elif retries and not weaker.is_hopeless and not estimate(weaker.claim).fails:
            if result.conditions and not mild.isdisjoint(group):
                continue
            retries -= 1
            second = yield Question(weaker.claim)
            is_no_worse = mild.isdisjoint(group) or not second.conditions
            if second.verdict in ACCEPTED and is_no_worse:
                attempt, result = weaker, second
    return attempt, result


def taken_as_real(attempt: Attempt) -> list[str]:
    """An eigenvalue may be complex, which matters where signs do."""
    names, found = attempt.reading.view.names, []
    kinds = names.context.kinds
    for key in attempt.keys if is_signed(attempt.claim) else ():
        told = (said.entry.sentence for said in names.context.every("topic spectral", key))
        spoken = all_names(*(one.operands[0] for sentence in told for one in sentence.entries))
        is_real = any(_REAL_SPECTRA & kinds.get(name, set()) for name in spoken)
        if spoken and not is_real and not kinds[key] & _SORTED:
            found.append(f"{spelled(key)} is real")
    return found


def commuting(attempt: Attempt, among: Container[Node] | None = None) -> list[str]:
    """Capitals that nothing shows to be numbers may be matrices, whose order matters."""
    view, kinds, capitals = attempt.reading.view, attempt.reading.view.names.context.kinds, set()
    # So may small letters, in a step that does nothing but exchange them.
    is_exchange = all(s.op == "mul" and {a.op for a in s.args} == {"symbol"} for s in attempt.sides)
    for symbol in free_symbols(*attempt.sides):
        key = None if symbol.shape else key_of(attempt, symbol)
        if not key or (among is not None and key not in among) or key.stem.text == "I":
            continue
        is_number = key in view.shapes.ranks.scalars or _NUMBERS & kinds.get(key, set())
        if not is_number and (key.is_capital or (is_exchange and key in view.names.spoken_of)):
            capitals.add(symbol)
    left, right = (set(_orders(side, capitals, False)) for side in attempt.sides)
    pairs = {tuple(sorted(map(str, pair))) for pair in left ^ right if pair[::-1] in left | right}
    return [f"{one} and {other} commute" for one, other in sorted(pairs)]


def _orders(term: Term, capitals: set[Term], is_inverted: bool) -> Iterator[tuple[Term, Term]]:
    """Each pair of them that is multiplied, in its order."""
    own = term.free & capitals
    if len(own) < 2:
        return
    if term.op == "mul":
        for first, second in combinations(term.args[:: -1 if is_inverted else 1], 2):
            yield from ((a, b) for a in first.free & own for b in second.free & own if a is not b)
    is_inverse = term.op == "pow" and term.args[1].op == "neg" and term.args[1].args[0].data == 1
    if term.op == "exp" or (term.op == "pow" and not is_inverse):
        yield from permutations(own, 2)
    for arg in term.args:
        yield from _orders(arg, capitals, is_inverted != is_inverse)
