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
from derive.language.matrices import (
    Matrix,
    det,
    diag,
    full_column_rank,
    hadamard,
    identity,
    inverse,
    invertible,
    matrix,
    ones,
    positive_definite,
    positive_semidefinite,
    squared_norm,
    symmetric,
    trace,
    vector,
    zeros,
)
from derive.language.multinormal import MultivariateNormal
from derive.language.probability import KL, E, Independent, Sample
from derive.language.symbols import define, indexed, integer, named, point, positive, real
from derive.language.terms import Term, half, oo, pi
from derive.results import ChainResult, DerivationResult, Result, Verdict
from derive.testing import assert_proved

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
    "Matrix",
    "Max",
    "Maximum",
    "Min",
    "MultivariateNormal",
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
    "assert_proved",
    "between",
    "check_chain",
    "check_derivation",
    "define",
    "det",
    "diag",
    "dominated",
    "emit",
    "exp",
    "finite",
    "full_column_rank",
    "hadamard",
    "half",
    "identity",
    "indexed",
    "integer",
    "inverse",
    "invertible",
    "log",
    "matrix",
    "named",
    "ones",
    "oo",
    "pi",
    "point",
    "positive",
    "positive_definite",
    "positive_semidefinite",
    "prove",
    "real",
    "smooth",
    "sqrt",
    "squared_norm",
    "symmetric",
    "trace",
    "vector",
    "zeros",
]
