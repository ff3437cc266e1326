"""The operations that accurate code has beside the language's own, and what each means."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from derive.language.binding import transform
from derive.language.functions import digamma, erfc, exp, log, loggamma, sqrt
from derive.language.operators import OPERATORS
from derive.language.symbols import real
from derive.language.terms import Operand, Term, call, half, pi, product

_PIECEWISE_LINEAR = {"abs", "sign", "floor", "ceiling", "min", "max"}
FUNCTIONS = frozenset(
    (OPERATORS.keys() - _PIECEWISE_LINEAR)
    | {"expm1", "log1p", "hypot", "logaddexp", "erfcx", "loggamma_tail", "digamma_tail"}
)
GAMMAS = ("gamma", "factorial", "beta", "binomial", "loggamma", "polygamma")
# What reduces an axis, and what it is for two terms.
FOLDS = {"sum": "add", "product": "mul", "greatest": "max", "least": "min"}
CONSTANTS = frozenset({"number", "decimal", "constant"})
CONDITIONS = frozenset({"relation", "and", "or", "not", "implies", "truth", "is_integer"})
# Each of these is computed from its arguments' values at the same place alone.
ELEMENTWISE = (
    FUNCTIONS
    | CONSTANTS
    | CONDITIONS
    | {"add", "neg", "mul", "div", "pow", *_PIECEWISE_LINEAR}
    | {"piecewise", "scaled", "kept", "series", "solved"}
)


@dataclass(frozen=True)
class Polynomial:
    """The data of a `series` term: Taylor coefficients, lowest power first."""

    coefficients: tuple[float, ...]
    single: tuple[float, ...]  # those of a shorter polynomial, which serves single precision
    note: str  # what it is the series of, and the bound on what is left out


def expm1(u: Operand) -> Term:
    return call("expm1", u)


def log1p(u: Operand) -> Term:
    return call("log1p", u)


def kept(term: Term) -> Term:
    """`term`, to be computed as it stands: no later rewrite regroups it."""
    return Term("kept", (term,))


def scaled(above: list[Term], below: list[Term]) -> Term:
    """A quotient of products, computed with the binary exponents held apart."""
    return Term("scaled", (*above, *below), len(above))


def solved(computed: Term, original: Term) -> Term:
    """A finished form of `original`, which later rewrites and proofs do not look into."""
    return computed if computed is original else Term("solved", (computed, original))


def finished(term: Term) -> Term:
    """What is computed, without the marks of `solved`."""
    return transform(term, lambda part: part.args[0] if part.op == "solved" else part)


MEANINGS: dict[str, Callable[..., Term]] = {
    "expm1": lambda u: exp(u) - 1,
    "log1p": lambda u: log(1 + u),
    "hypot": lambda a, b: sqrt(a**2 + b**2),
    "logaddexp": lambda a, b: log(exp(a) + exp(b)),
    "erfcx": lambda u: exp(u**2) * erfc(u),
    "loggamma_tail": lambda u: loggamma(u) - (u - half) * log(u) + u - log(2 * pi) / 2,
    "digamma_tail": lambda u: log(u) - 1 / (2 * u) - digamma(u),
    "logsumexp": lambda u: log(Term("sum", (exp(u.args[0]), *u.args[1:]))),
    "centred": lambda u, largest: u - largest,
    "largest": lambda u: real(f"max({u.args[0]})"),  # a shift, which may be any number
    "kept": lambda u: u,
    "solved": lambda computed, original: original,
}


@lru_cache(maxsize=1 << 12)
def meaning(term: Term) -> Term:
    """The same function in the language's own operators. A truncated series has none."""

    def plain(part: Term) -> Term:
        if part.op == "scaled":
            return product(list(part.args[: part.data])) / product(list(part.args[part.data :]))
        if part.op == "wide":
            is_whole = part.data in ("product", "det")
            return part.args[0] if is_whole else plain(Term(part.data, part.args))
        return MEANINGS[part.op](*part.args) if part.op in MEANINGS else part

    return transform(term, plain)


def is_elementwise(term: Term) -> bool:
    return term.op in ELEMENTWISE and not any(arg.shape for arg in term.args)


def leaves(*terms: Term) -> Iterator[Term]:
    """What the elementwise operations at the top of the terms start from, in the order written."""
    seen: set[Term] = set()
    pending = list(reversed(terms))
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            if is_elementwise(part) or (part.op == "named" and not part.shape):
                pending.extend(reversed(part.args[:1] if part.op == "named" else part.args))
            elif part.op != "infinity":
                yield part


def replaced(term: Term, values: dict[Term, Term]) -> Term:
    """`term` with subterms replaced, outermost first. It takes no notice of bound variables."""
    done = dict(values)

    def visit(part: Term) -> Term:
        if part not in done:
            args = tuple(map(visit, part.args))
            done[part] = part if args == part.args else Term(part.op, args, part.data)
        return done[part]

    return visit(term)


def constant_of(term: Term) -> Fraction | None:
    """The value of a number, or of the negative of one."""
    if term.op == "neg":
        return None if (inner := constant_of(term.args[0])) is None else -inner
    return term.data if term.op in ("number", "decimal") else None


_WEIGHTS = {"scaled": 5, "piecewise": 4, "series": 5, "loggamma_tail": 6, "digamma_tail": 6}


@lru_cache(maxsize=1 << 15)
def size(term: Term) -> int:
    """About what it costs to compute, and to read."""
    if not term.args or not term.free:
        return 0
    if term.op in ("solved", "kept"):
        return size(term.args[0])
    own = _WEIGHTS.get(term.op, 2 if term.op in FUNCTIONS else max(1, len(term.args) - 1))
    return own + sum(map(size, dict.fromkeys(term.args)))
