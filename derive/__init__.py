"""derive: a verifier for the mathematics of machine learning and statistics."""

from derive.codegen import emit
from derive.decide import check_chain, check_derivation, prove
from derive.errors import InputError
from derive.language.abstract import Function, smooth
from derive.language.calculus import Derivative, Grad, Integral, Limit, Product, Sum, dominated
from derive.language.chains import Chain
from derive.language.derivations import Derivation, Formula, Maximum
from derive.language.distributions import Density, Family
from derive.language.families import Bernoulli, Exponential, Normal, Uniform
from derive.language.functions import Max, Min, Piecewise, exp, log, sqrt
from derive.language.logic import Eq, ForAll, Ne, between, finite
from derive.language.probability import KL, E, Independent, Sample
from derive.language.symbols import define, indexed, integer, named, point, positive, real
from derive.language.terms import Term, half, oo, pi
from derive.results import ChainResult, DerivationResult, Result, Verdict

__all__ = [
    "KL",
    "Bernoulli",
    "Chain",
    "ChainResult",
    "Density",
    "Derivation",
    "DerivationResult",
    "Derivative",
    "E",
    "Eq",
    "Exponential",
    "Family",
    "ForAll",
    "Formula",
    "Function",
    "Grad",
    "Independent",
    "InputError",
    "Integral",
    "Limit",
    "Max",
    "Maximum",
    "Min",
    "Ne",
    "Normal",
    "Piecewise",
    "Product",
    "Result",
    "Sample",
    "Sum",
    "Term",
    "Uniform",
    "Verdict",
    "between",
    "check_chain",
    "check_derivation",
    "define",
    "dominated",
    "emit",
    "exp",
    "finite",
    "half",
    "indexed",
    "integer",
    "log",
    "named",
    "oo",
    "pi",
    "point",
    "positive",
    "prove",
    "real",
    "smooth",
    "sqrt",
]
