"""Named laws, as authors spell them."""

from collections.abc import Callable
from functools import lru_cache

from derive.documents.names.forms import callee
from derive.documents.syntax.nodes import Node
from derive.documents.syntax.trees import all_names, letter
from derive.language import families
from derive.language.distributions import Distribution
from derive.language.matrices import vector
from derive.language.multinormal import MultivariateNormal
from derive.language.symbols import real
from derive.language.terms import Term

UNIFORM = ("U", "Unif", "Uniform")
_PLACEHOLDERS = ("O", "o", "Theta", "Omega", "Dropout", "dropout", "rand", "randn", "sample")
_SPELLINGS = {
    ("normal", 2): "N Normal Norm Gaussian",
    ("lognormal", 2): "LogNormal Lognormal LogN LN",
    ("gamma", 2): "Gam Gamma Ga",
    ("exponential", 1): "Exp Exponential Expo",
    ("beta", 2): "Bet Beta",
    ("uniform", 2): " ".join(UNIFORM),
    ("laplace", 2): "Laplace Lap",
    ("bernoulli", 1): "Bern Bernoulli Ber",
    ("binomial", 2): "Bin Binomial Binom",
    ("poisson", 1): "Poiss Poisson Pois Poi Po",
    ("geometric", 1): "Geom Geometric Geo",
}
_FAMILIES = {word: family for family, words in _SPELLINGS.items() for word in words.split()}
_PLAIN: dict[str, Callable[..., Distribution]] = {
    "beta": families.Beta,
    "uniform": families.Uniform,
    "laplace": families.Laplace,
    "bernoulli": families.Bernoulli,
    "binomial": families.Binomial,
    "poisson": families.Poisson,
}


def law_parts(node: Node) -> tuple[str, Node | None, list[Node]] | None:
    """Of N(μ, σ²) or N(x; μ, σ²): the family, the point if there is one, and the parameters."""
    if node.kind != "call" or not (head := node.head).is_name:
        return None
    family, count = _FAMILIES.get(head.stem.text, ("", 0))
    arguments = node.inside.arguments
    if not family or head.kind in ("accent", "label") or head.has_style("mathbf", "mathbb"):
        return None
    if head.kind == "sub" and (family != "normal" or head.below.kind in ("mark", "bracket")):
        return None  # but for the size of a normal law, a script changes it
    if len(arguments) == count == len(node.inside.items()):
        is_gamma_function = head == letter("Gamma")
        return None if is_gamma_function else (family, None, arguments)
    is_listed = head.kind != "letter" and bool(all_names(*arguments[:1]))  # N(x, μ, σ²)
    if len(arguments) == count + 1 and (node.inside.text != "," or is_listed):
        return family, arguments[0], arguments[1:]
    return None


def is_statistic(head: Node) -> bool:
    return head.stem.text in ("E", "Var", "var", "Cov", "cov", "Corr", "KL", "Pr") or any(
        node.text in ("KL", "mathbb") or [n.text for n in node.children] == ["K", "L"]
        for node in head.walk()
    )


def is_placeholder(node: Node) -> bool:
    """O(h) or N(0, 1), which stands for another value each time that it is written."""
    return callee(node) in _PLACEHOLDERS or (law_parts(node) or (0, 0))[1] is None


def is_law(node: Node) -> bool:
    return law_parts(node) is not None


@lru_cache(maxsize=256)
def law_of(family: str, parameters: tuple[Term, ...], is_other: bool) -> Distribution:
    """`is_other` asks for the less usual parameters: a scale, a deviation, a count of failures."""
    x, last = real("x"), parameters[-1]
    if family == "normal" and last.shape:
        return MultivariateNormal(vector("x", last.shape[0]), parameters[0], last)
    if family in ("normal", "lognormal"):
        make = families.Normal if family == "normal" else families.LogNormal
        return make(x, parameters[0], variance=last**2 if is_other else last)
    if family == "gamma":
        return families.Gamma(x, parameters[0], rate=1 / last if is_other else last)
    if family == "exponential":
        return families.Exponential(x, 1 / last if is_other else last)
    if family == "geometric":
        return families.Geometric(x, last, counts="failures" if is_other else "trials")
    return _PLAIN[family](x, *parameters)
