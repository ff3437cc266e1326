"""Terms in a document's messages, as their author wrote them."""

from contextlib import suppress
from dataclasses import replace

from derive.documents.claims.attempts import Attempt
from derive.documents.claims.rewriting import unwrapped
from derive.documents.syntax.spelling import spelled, written
from derive.documents.terms.averaging import DRAW
from derive.documents.terms.scope import HIDDEN, symbol_named
from derive.errors import InputError
from derive.language.binding import contains, subterms
from derive.language.terms import ONE, ZERO, Term, total
from derive.language.unfold import unfold
from derive.results import Result

DEFINED = "both sides are defined"
# Indices and outcomes that the reader made up, and matrices that it built from their entries.
_MADE_UP = ("ι", "ȷ", "ι′", DRAW.data.name)
_LONGEST = 70  # characters of a condition on convergence that is spelled out
_BUILT = ("diagonal", "table", "unit")


def shown(attempt: Attempt, use: Term) -> str:
    """The smallest name or call on the page that holds a symbol or a function."""
    sources = (pair for reading in attempt.readings for pair in reading.sources.items())
    holders = [node for term, node in sources if use in subterms(term)]
    return spelled(min(holders, key=lambda node: len(node.walk()))) if holders else written(use)


def condition_in_words(attempt: Attempt, condition: Term) -> str:
    """The kernel's conditions have every name written out. This puts the names back."""
    names: dict[Term, Term] = {}
    for term, node in (pair for reading in attempt.readings for pair in reading.sources.items()):
        with suppress(InputError):
            if term.op != "symbol" and (node.is_name or unwrapped(term).op == "apply"):
                meaning, label = unfold(term), symbol_named(spelled(node), term.shape)
                # The value of the point x prints as that point, which an integral may bind.
                points = (x for x in meaning.free if x.data.kind == "point" and not term.shape)
                names[meaning] = next((x for x in points if x.data.name == spelled(node)), label)

    def put_back(part: Term) -> Term:
        if part in names or not part.args or part.op == "symbol":
            return names.get(part, part)
        # A derivative in one member leaves x + 0·δ behind.
        parts = [a for a in part.args if part.op != "add" or a.op != "mul" or a.args[0] is not ZERO]
        args = list(map(put_back, parts))
        return total(args) if part.op == "add" else Term(part.op, tuple(args), part.data)

    with suppress(InputError):
        if not any(map(_is_made_up, subterms(plain := put_back(condition)))):
            if len(words := written(plain)) < _LONGEST or not contains(condition, "finite"):
                return words
            return "its sums and integrals converge absolutely"
    is_mean = contains(condition, "finite") and DRAW.data.name in map(str, subterms(condition))
    return "its expectations are finite" if is_mean else DEFINED


def _is_made_up(term: Term) -> bool:
    is_symbol = term.op == "symbol" and (term.data.space == HIDDEN or term.data.name in _MADE_UP)
    return is_symbol or term.op in _BUILT


def shape_in_words(term: Term) -> str:
    if term.shape is None:
        return "a number"
    rows, columns = (size is not ONE for size in term.shape)
    return "a matrix" if rows and columns else "a column" if rows else "a row"


def in_authors_terms(result: Result | None) -> Result | None:
    """Without the facts about regularity that derive added."""
    if result is None:
        return None
    facts = (fact for fact in result.claim.given if fact.op != "smooth")
    given = tuple(f for f in facts if not (f.op == "forall" and not f.free and "u_" in str(f)))
    return replace(result, claim=replace(result.claim, given=given))
