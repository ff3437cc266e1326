"""The error function, and the hyperbolic functions, which are written in exp and log."""

from collections.abc import Callable, Iterator

from derive.kernel.axioms import same_order
from derive.kernel.factors import canonical
from derive.kernel.lemmas import Lemma, lemma
from derive.kernel.poly import Poly, of, primitive, to_term
from derive.kernel.scope import Scope
from derive.kernel.tables import AXIOMS, DOMAINS, INCREASING, VALUES
from derive.language.functions import erf, exp, log, sqrt
from derive.language.terms import TRUE, ZERO, Term

ERF_RANGE = lemma(
    "Range of the error function",
    r"-1 < \operatorname{erf} u < 1",
    "For real u. The function is odd and increasing.",
)


def odd(scope: Scope, argument: Term, function: Callable[[Term], Poly]) -> Poly:
    """An odd function, taken at whichever of u and -u leads with a plus."""
    u = canonical(scope.value(argument))
    if not u:
        return u
    return function(to_term(u)) if primitive(u)[0] > 0 else -function(to_term(-u))


def _means(op: str, meaning: Callable[[Term], Term]) -> None:
    VALUES.on(op)(lambda scope, term: scope.value(meaning(term.args[0])))


_means("erfc", lambda u: 1 - erf(u))
_means("sinh", lambda u: (exp(u) - exp(-u)) / 2)
_means("cosh", lambda u: (exp(u) + exp(-u)) / 2)
_means("tanh", lambda u: 1 - 2 / (exp(2 * u) + 1))
_means("acosh", lambda u: log(u + sqrt(u**2 - 1)))
_means("atanh", lambda u: log((1 + u) / (1 - u)) / 2)
DOMAINS.on("acosh")(lambda term: term.args[0] >= 1)
DOMAINS.on("atanh")(lambda term: (term.args[0] > -1) & (term.args[0] < 1))
INCREASING.on("erf")(lambda u: TRUE)


@VALUES.on("asinh")
def _asinh(scope: Scope, term: Term) -> Poly:
    return odd(scope, term.args[0], lambda u: scope.value(log(u + sqrt(u**2 + 1))))


@VALUES.on("erf")
def _erf(scope: Scope, term: Term) -> Poly:
    return odd(scope, term.args[0], lambda u: of(erf(u)))


@AXIOMS.on("erf")
def _erf_range(atom: Term) -> Iterator[Term | Lemma]:
    yield ERF_RANGE
    yield (atom > -1) & (atom < 1) & same_order(atom, ZERO, atom.args[0], ZERO)
