"""The functions of machine learning. Each names a formula, so the kernel has no rule for it.

`softmax`, `log_softmax` and `logsumexp` take a vector, or a term and a range as `Sum` does.
"""

from collections.abc import Callable

from derive.errors import InputError
from derive.language.binding import fresh, instantiate
from derive.language.calculus import Sum
from derive.language.functions import Max, Min, exp, finite_range, log, provided
from derive.language.logic import within
from derive.language.matrices import vector
from derive.language.shapes import described, is_vector, shape
from derive.language.symbols import Definition, indexed, integer, real
from derive.language.terms import ONE, Operand, Term, Variable, as_term

_x, _lower, _upper = real("x"), real("a"), real("b")
_i, _j, _n = integer("i"), integer("j"), integer("n")

_BUILT_IN = "built in"  # marks a label, so that a user's function of the same name is another


def name_of(term: Term) -> str | None:
    """The name of a built-in function, if the term is a call of one."""
    is_built_in = term.op == "named" and term.data.label.space == _BUILT_IN
    return term.data.label.name if is_built_in else None


def _label(name: str) -> Variable:
    return Variable(name, latex=r"\operatorname{" + name.replace("_", "") + "}", space=_BUILT_IN)


def _named(name: str, formula: Callable[..., Term], *parameters: Term) -> Callable[..., Term]:
    definition = Definition(_label(name), parameters, formula(*parameters))

    def function(*arguments: Operand) -> Term:
        if len(arguments) != len(parameters):
            raise InputError(f"{name} takes {len(parameters)} argument(s), not {len(arguments)}")
        terms = tuple(map(as_term, arguments))
        return Term("named", (formula(*terms), *terms), definition)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{name}({', '.join(map(str, parameters))}) is {definition.body}."
    return function


sigmoid = _named("sigmoid", lambda x: 1 / (1 + exp(-x)), _x)
logit = _named("logit", lambda x: log(x / (1 - x)), _x)
softplus = _named("softplus", lambda x: log(1 + exp(x)), _x)
relu = _named("relu", lambda x: Max(x, 0), _x)
clip = _named("clip", lambda x, a, b: Min(Max(x, a), b), _x, _lower, _upper)


def partition(logits: Term) -> Term:
    """The sum of exp over logits, which are given as the terms of a sum."""
    return Term("sum", (exp(logits.args[0]), *logits.args[1:]))


def entries(v: Term, *others: Term) -> Term:
    """The entries of a vector, as the terms of a sum whose index is free in none of the terms."""
    (rows, columns), taken = shape(v), v.free.union(*(other.free for other in others))
    j = fresh(_j, taken) if _j in taken else _j
    return Sum(v[j], (j, 1, rows if columns is ONE else columns))


# From one logit, or a vector of them, and the sum of exp over them all.
SHARES: dict[str, Callable[[Term, Term], Term]] = {
    "softmax": lambda u, whole: exp(u) / whole,
    "log_softmax": lambda u, whole: u - log(whole),
    "logsumexp": lambda u, whole: log(whole),
}


def _of_vector(name: str) -> Callable[..., Term]:
    return _named(name, lambda v: SHARES[name](v, partition(entries(v))), vector("x", _n))


def _over_range(name: str) -> Callable[..., Term]:
    def formula(logits: Term, at: Term | None = None) -> Term:
        if at is None:
            return SHARES[name](logits, partition(logits))
        share = SHARES[name](instantiate(logits, at), partition(logits))
        return provided(share, within(at, logits.args[2], logits.args[3], "<="))

    places = () if name == "logsumexp" else (_i,)
    return _named(name, formula, Sum(indexed("x")[_j], (_j, 1, _n)), *places)


_OF_VECTOR = {name: _of_vector(name) for name in SHARES}
_OVER_RANGE = {name: _over_range(name) for name in SHARES}


def _normalised(name: str, logits: Operand, limits: Operand, at: Operand) -> Term:
    term = as_term(logits)
    if limits is None:
        if not is_vector(term) or at is not None:
            raise InputError(
                f"{name} takes a vector alone, or a term and its limits as in "
                f"{name}(u[j], (j, 1, K)), but {described(term)}"
            )
        return _OF_VECTOR[name](term)
    listed = finite_range("sum", name, term, limits)
    places = () if name == "logsumexp" else (limits[0] if at is None else at,)
    return _OVER_RANGE[name](listed, *places)


def logsumexp(logits: Operand, limits: Operand = None) -> Term:
    """The log of the sum of exp, over a vector's entries or over (index, first, last)."""
    return _normalised("logsumexp", logits, limits, None)


def softmax(logits: Operand, limits: Operand = None, at: Operand = None) -> Term:
    """The softmax of a vector or, with limits, its entry at `at`, by default the index."""
    return _normalised("softmax", logits, limits, at)


def log_softmax(logits: Operand, limits: Operand = None, at: Operand = None) -> Term:
    """The logarithm of `softmax`."""
    return _normalised("log_softmax", logits, limits, at)
