"""A term from TeX."""

import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from derive.codegen.names import Names
from derive.documents.claims.attempts import Attempt
from derive.documents.claims.rewriting import parts_with
from derive.documents.document import Maths
from derive.documents.equations.arguments import notation_of, plain, wish_of
from derive.documents.equations.reading import defined
from derive.documents.formats import document_of
from derive.documents.names.context import Said
from derive.documents.names.sections import Page
from derive.documents.outline import Entry, entries_of
from derive.documents.syntax.nodes import EMPTY, Node
from derive.documents.syntax.spelling import spelled, written
from derive.documents.syntax.trees import all_names, nodes_in
from derive.documents.terms.reading import Passage
from derive.errors import InputError
from derive.language.binding import free_symbols, substitute, subterms
from derive.language.claims import RELATIONS
from derive.language.logic import MIRRORED, conjuncts, relation
from derive.language.matrices import PROPERTIES
from derive.language.symbols import SIGNS
from derive.language.terms import ZERO, Term, Variable, oo

_LONGEST = 20_000  # characters
_LOST_IN_A_NAME = re.compile(r"\\(math(?!rm)[a-z]+|boldsymbol|bm|var[a-z]+)\b|\^|bar}|prime}")
_NUMBERS = ("R", "N", "Z")


def parse(tex: str, given: str | Sequence[str] = ()) -> Term:
    given = [given] if isinstance(given, str) else given
    term, facts = _read(tex, given)
    # The n of Σ_{i=1}^n is the n of n(n + 1)/2, so only `given` may make it an integer.
    ends = {end for op in ("sum", "product") for p in parts_with(op, term) for end in p.args[2:]}
    places = free_symbols(*(p for member in parts_with("index", term) for p in member.args[1:]))
    whole = {x for end in ends for x in end.free if x in term.free and x.data.kind == "integer"}
    whole -= {*_sizes(term), *places}
    return _carrying(term, facts, {x for x in whole if _is_real(x, given)})


def _is_real(symbol: Term, given: Sequence[str]) -> bool:
    alone = _read(symbol.data.latex, given)[0] if symbol.data.latex else symbol
    return alone.op == "symbol" and alone.data.kind == "real"


def _read(tex: str, given: Sequence[str]) -> tuple[Term, list[Term]]:
    page, entry = _page(tex, given)
    names = [page.names_of(section) for section in page.sections()][-1]
    passage = Passage(names, entry.index, (entry.operands[0], entry.operands[-1]))
    # Its facts are read without guesses, and must speak of the same symbols.
    whole = (one for one in defined(passage, own=[entry]).guesses if one.endswith("is an integer"))
    attempt = defined(replace(passage, denied=frozenset(whole)), own=[entry])
    lhs, rhs = attempt.sides
    term = plain(relation(lhs, entry.signs[0], rhs) if entry.signs else rhs)
    opaque = {plain(one) for reading in attempt.readings for one in reading.opaque}
    notation = notation_of(attempt.readings)
    for part in (part for part in subterms(term) if part in opaque):
        node = notation.get(part)
        if part.op != "apply" or node is None or node.kind != "call" or _is_word(node):
            shown = spelled(node) if node else written(part)
            raise InputError(f"derive does not know the notation {shown}")
    for guess in (g for reading in attempt.readings for g in reading.choices.meanings):
        warnings.warn(f"derive takes it that {guess}; say so in `given`", stacklevel=4)
    for said in _lost(attempt, entry):
        is_vague = said.kind == "qualified"
        words = f"what is said of {spelled(said.subject)}" if is_vague else said.words
        raise InputError(
            f"its symbols cannot carry {words}; give that to prove, emit or audit instead, "
            "as given=[...]"
        )
    declared = [reading.declared() for reading in attempt.readings]
    for said in (said for _, unstated in declared for said in unstated):
        raise InputError(f"derive cannot state the declaration {said.words}")
    facts = [attempt.rewritten(fact) for stated, _ in declared for fact in stated]
    return term, [part for fact in facts for part in conjuncts(plain(fact))]


def _lost(attempt: Attempt, own: Entry) -> Iterator[Said]:
    """What `given` says of the formula's names that no symbol can hold. It must not be lost."""
    trees = [tree for reading in attempt.readings for tree in reading.trees]
    heads = {call.head.stem for call in nodes_in(trees, "call")}
    used = {said for reading in attempt.readings for said in reading.grounds}
    used |= {premise.said for premise in attempt.premises}
    told = [said for _, said in attempt.reading.view.names.context if said.entry is not own]
    letters = _letters(*trees)
    for said in (said for _ in told for said in told if said.kind == "condition"):
        letters |= _letters(said.value) if letters & _letters(said.value) else set()
    for said in (said for said in told if said.entry not in {one.entry for one in used}):
        if said.kind == "condition":
            place = said.value.children[-1]
            is_known = place.kind == "bracket" or place.stem.text in _NUMBERS
            is_known |= place.has_style("mathbb") and place.stem.text == "S"
            is_lost = said.value.text == "in" and not is_known
            is_lost &= bool(letters & _letters(said.value))
        elif said.kind in ("value", "function"):
            is_lost = said.subject.stem in letters
        elif said.value != EMPTY:
            is_lost = bool(letters & _letters(said.subject, said.value))
        else:
            spoken_of = letters if said.kind == "qualified" else heads
            is_lost = said.kind != "described" and said.subject.stem in spoken_of
        if is_lost:
            yield said


def _letters(*trees: Node) -> set[Node]:
    return {one.stem for one in all_names(*trees)}


def _is_word(call: Node) -> bool:
    """A letter may name any function, but a word means one in particular."""
    return call.head.stem.kind != "letter"


def _page(tex: str, given: Sequence[str]) -> tuple[Page, Entry]:
    if not isinstance(given, list | tuple) or not all(isinstance(t, str) for t in (tex, *given)):
        raise InputError("parse takes TeX as a string, and `given` as a string or a list of them")
    if sum(map(len, (tex, *given))) > _LONGEST:
        raise InputError(f"the TeX has more than {_LONGEST:,} characters")
    lines = "\n".join(filter(str.strip, tex.strip().strip("$").splitlines()))
    content = f"$$\n{lines}\n$$\n".encode(errors="replace")
    blocks = document_of(Path("<formula>.md"), content, given).blocks
    for block in (block for block in blocks if isinstance(block, Maths) and block.fault):
        raise InputError(f"cannot read it: {block.fault}")
    page = Page(entries_of(blocks))
    for entry in page.entries:
        for node in (node for node in entry.operands if node.kind == "unread"):
            raise InputError(f"cannot read {' '.join(entry.maths.text.split())}: {node.text}")
        declares = entry.signs or page.declarations.get(entry) or page.hints[entry.index].topics
        if entry.maths.is_declaration and not declares:
            raise InputError(
                f"`{entry.maths.text}` declares nothing; write a relation such as x > 0, "
                "or words with the formulas between dollar signs"
            )
    own = [entry for entry in page.entries if not entry.maths.is_declaration]
    if len(own) != 1 or "$" in lines or own[0].statement.lead or own[0].continues:
        raise InputError("parse takes one formula; put what is assumed in `given`")
    if own[0].signs[1:] or not set(own[0].signs) <= {*RELATIONS, "!="}:
        raise InputError("parse takes an expression, or two with =, ≠, <, ≤, > or ≥ between them")
    return page, own[0]


def _carrying(term: Term, facts: list[Term], real: set[Term]) -> Term:
    """In symbols with Python names, which hold what is declared of them."""
    names, bare, others = Names(), dict[Term, Term](), dict[Term, None]()
    for symbol in sorted(free_symbols(term, *facts), key=lambda one: bool(one.args)):
        own = [fact for fact in facts if symbol in fact.free - _sizes(fact)]
        label, rest = _declared(symbol, own)
        # Its Python name may be that of another symbol, in another call.
        latex = label.latex if _LOST_IN_A_NAME.search(label.latex or "") else None
        label = replace(label, name=names.new(wish_of(symbol)), latex=latex)
        label = replace(label, is_parsed=bool(label.indices))
        label = replace(label, kind="real") if symbol in real else label
        bare[symbol], others = Term("symbol", symbol.args, label), others | dict.fromkeys(rest)
    for fact in filter(_sizes, others):
        raise InputError(
            f"a matrix cannot carry {written(fact)}; give it to prove, emit or audit instead, "
            "as given=[parse(...)]"
        )
    symbols = dict[Term, Term]()
    for symbol, named in bare.items():
        linked = {symbol}
        for _ in others:
            linked = linked.union(*(fact.free for fact in others if fact.free & linked))
        assumed = sorted((substitute(fact, bare) for fact in others if fact.free & linked), key=str)
        sizes = tuple(substitute(size, symbols) for size in symbol.args)
        symbols[symbol] = Term("symbol", sizes, replace(named.data, assumed=tuple(assumed)))
    return substitute(term, symbols)


def _declared(symbol: Term, facts: list[Term]) -> tuple[Variable, list[Term]]:
    """With its signs, properties and closed bounds; and the facts that are none of these."""
    others = []
    qualities, lower, upper = list[str](), -oo, oo
    for fact in facts:
        body = fact
        while body.op == "forall":
            body = body.args[0]
        sign, sides = body.data, body.args
        if body.op == "relation" and not sides[0].free:
            sign, sides = MIRRORED.get(sign), sides[::-1]
        is_own = sides[0] is symbol or (body is not fact and sides[0].args[:1] == (symbol,))
        is_bound = body.op == "relation" and is_own and not sides[1].free
        if is_own and body.op == "property" and body.data in PROPERTIES.values():
            qualities += [word for word in PROPERTIES if PROPERTIES[word] == body.data]
        elif is_bound and sides[1] is ZERO and sign in SIGNS.values():
            qualities += [word for word in SIGNS if SIGNS[word] == sign]
        elif is_bound and body is fact and sign == ">=" and lower is -oo and not symbol.shape:
            lower = sides[1]
        elif is_bound and body is fact and sign == "<=" and upper is oo and not symbol.shape:
            upper = sides[1]
        else:
            others.append(fact)
    bounds = () if (lower, upper) == (-oo, oo) else (lower, upper)
    label: Variable = replace(symbol.data, declared=tuple(sorted(set(qualities))), bounds=bounds)
    return label, others


def _sizes(term: Term) -> set[Term]:
    return {size for part in subterms(term) for size in part.shape or ()}
