"""What a parameter's name says that it holds: noise, a mean, or a scale in some convention."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from derive.language.functions import exp, log, sqrt
from derive.language.terms import Term

MEAN = "a mean"
SD, VARIANCE, LOG_SD, LOG_VARIANCE = "σ", "a variance", "log σ", "a log-variance"

_SD = r"(?:sigmas?|σ|std_?dev|stdev|stds?|sd|scales?|s)"
_VARIANCE = rf"(?:variances?|vars?|{_SD}_?(?:squared|square|sqr?))"
_LOG = r"(?:log|ln)_?"
_ROLES = {
    LOG_VARIANCE: rf"{_LOG}(?:{_VARIANCE}|v)|lv",
    LOG_SD: rf"{_LOG}{_SD}",
    VARIANCE: _VARIANCE,
    SD: _SD,
    MEAN: r"means?|mus?|μ|locs?|m",
}

# A scale that is held in the first convention, in the second.
CONVERSIONS: dict[tuple[str, str], Callable[[Term], Term]] = {
    (LOG_SD, LOG_VARIANCE): lambda x: 2 * x,
    (LOG_VARIANCE, LOG_SD): lambda x: x / 2,
    (SD, VARIANCE): lambda x: x**2,
    (VARIANCE, SD): sqrt,
    (LOG_SD, SD): exp,
    (LOG_VARIANCE, VARIANCE): exp,
    (SD, LOG_SD): log,
    (VARIANCE, LOG_VARIANCE): log,
    (LOG_VARIANCE, SD): lambda x: exp(x / 2),
    (LOG_SD, VARIANCE): lambda x: exp(2 * x),
    (SD, LOG_VARIANCE): lambda x: 2 * log(x),
    (VARIANCE, LOG_SD): lambda x: log(x) / 2,
}

# The parameters through which an estimator is handed its randomness.
SOURCES = {
    **dict.fromkeys(("eps", "epsilon", "noise", "ε"), "normal"),
    **dict.fromkeys(("u", "uniform"), "uniform"),
    **dict.fromkeys(("rng", "generator", "key"), "generator"),
    "seed": "seed",
}


@dataclass(frozen=True)
class Meaning:
    role: str | None
    tag: str  # the rest of the name, such as the q of sigma_q

    @property
    def family(self) -> str | None:
        return self.role if self.role in (MEAN, None) else SD


def meanings(names: list[str]) -> list[Meaning]:
    """sigma2 is a variance, unless another name shows that the 2 only counts."""
    counts = any(name.endswith("1") for name in names)
    return [
        _meaning(name if counts else re.sub(rf"({_SD})2(?=_|$)", r"\1_sq", name, flags=re.I))
        for name in names
    ]


def spelled(name: str) -> str:
    """One spelling for `\\beta_{1}`, `β_1` and `beta1`, and for `lambda_` and `lambd`."""
    name = re.sub(r"\\(?:text|math|bold|operatorname)[a-z]*", "", name)
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name))
    letters = re.sub("[α-ω]", lambda x: unicodedata.name(x[0]).split()[-1].lower(), letters)
    letters = re.sub(r"^var(?=epsilon|theta|phi|rho)", "", letters)
    return re.sub(r"^(?:lamb?da|lambd?|lmbda|lam)(?=\d*$)", "lambda", letters).replace(
        "epsilon", "eps"
    )


def custom_of(name: str) -> str:
    """The letter that a formula has for an input or a target, with any number after it."""
    plain = spelled(re.sub(r"_\{?[in]\}?$", "", name)).lower()
    plain = re.sub(r"^(?:inputs?|logits?)(?=\d*$)", "x", plain)
    return re.sub(r"^(?:targets?|labels?|ytrue)(?=\d*$)", "y", plain)


def _meaning(name: str) -> Meaning:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    for role, pattern in _ROLES.items():
        if found := re.search(rf"(?<![^_])(?:{pattern})(?![^_\d])", words):
            return Meaning(role, (words[: found.start()] + words[found.end() :]).replace("_", ""))
    return Meaning(None, words.replace("_", ""))
