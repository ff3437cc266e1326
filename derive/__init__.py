"""derive: a verifier for the mathematics of machine learning and statistics."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from derive.auditing import Audit, assert_implements, audit
from derive.codegen import emit
from derive.engine.dispatch import check_chain, check_derivation, prove
from derive.errors import InputError
from derive.language.abstract import Function, smooth
from derive.language.activations import (
    clip,
    log_softmax,
    logit,
    logsumexp,
    relu,
    sigmoid,
    softmax,
    softplus,
)
from derive.language.calculus import Derivative, Grad, Integral, Limit, Product, Sum, dominated
from derive.language.chains import Chain
from derive.language.derivations import Derivation, Formula, Maximum
from derive.language.distributions import Density, Family
from derive.language.experiments import Experiment, Observations, Quantity
from derive.language.families import (
    Bernoulli,
    Beta,
    Binomial,
    Categorical,
    Exponential,
    Gamma,
    Geometric,
    Laplace,
    LogNormal,
    Normal,
    Poisson,
    Uniform,
)
from derive.language.functions import (
    Max,
    Min,
    Piecewise,
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atanh,
    beta_function,
    binomial,
    ceiling,
    cos,
    cosh,
    digamma,
    erf,
    erfc,
    exp,
    factorial,
    floor,
    gamma,
    log,
    loggamma,
    polygamma,
    sign,
    sin,
    sinh,
    sqrt,
    stop_gradient,
    tan,
    tanh,
)
from derive.language.joint import Joint
from derive.language.logic import Eq, ForAll, Implies, Ne, between, finite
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
from derive.language.mixtures import JS, Mixture, WithDensity
from derive.language.multinormal import MultivariateNormal
from derive.language.probability import KL, Cov, CrossEntropy, E, Entropy, Independent, Sample, Var
from derive.language.processes import Process, sequence
from derive.language.random_variables import RandomSequence, independent, random_variable
from derive.language.symbols import define, indexed, integer, named, point, positive, real
from derive.language.terms import Operand, Term, as_term, half, oo, pi
from derive.language.vectors import (
    Hessian,
    Jacobian,
    VectorFunction,
    convex,
    gradient,
    inner,
    lipschitz_gradient,
    matrices,
    norm,
    vectors,
)
from derive.results import ChainResult, DerivationResult, Result, Verdict
from derive.testing import assert_proved

__all__ = [
    "JS",
    "KL",
    "Audit",
    "Bernoulli",
    "Beta",
    "Binomial",
    "Categorical",
    "Chain",
    "ChainResult",
    "Cov",
    "CrossEntropy",
    "Density",
    "Derivation",
    "DerivationResult",
    "Derivative",
    "E",
    "Entropy",
    "Eq",
    "Experiment",
    "Exponential",
    "Family",
    "ForAll",
    "Formula",
    "Function",
    "Gamma",
    "Geometric",
    "Grad",
    "Hessian",
    "Implies",
    "Independent",
    "InputError",
    "Integral",
    "Jacobian",
    "Joint",
    "Laplace",
    "Limit",
    "LogNormal",
    "Matrix",
    "Max",
    "Maximum",
    "Min",
    "Mixture",
    "MultivariateNormal",
    "Ne",
    "Normal",
    "Observations",
    "Piecewise",
    "Poisson",
    "Process",
    "Product",
    "Quantity",
    "RandomSequence",
    "Result",
    "Sample",
    "Sum",
    "Term",
    "Uniform",
    "Var",
    "VectorFunction",
    "Verdict",
    "WithDensity",
    "acos",
    "acosh",
    "asin",
    "asinh",
    "assert_implements",
    "assert_proved",
    "atan",
    "atanh",
    "audit",
    "beta_function",
    "between",
    "binomial",
    "ceiling",
    "check_chain",
    "check_derivation",
    "clip",
    "convex",
    "cos",
    "cosh",
    "define",
    "det",
    "diag",
    "digamma",
    "dominated",
    "emit",
    "erf",
    "erfc",
    "exp",
    "factorial",
    "finite",
    "floor",
    "full_column_rank",
    "gamma",
    "gradient",
    "hadamard",
    "half",
    "identity",
    "independent",
    "indexed",
    "inner",
    "integer",
    "inverse",
    "invertible",
    "lipschitz_gradient",
    "log",
    "log_softmax",
    "loggamma",
    "logit",
    "logsumexp",
    "matrices",
    "matrix",
    "named",
    "norm",
    "ones",
    "oo",
    "parse",
    "pi",
    "point",
    "polygamma",
    "positive",
    "positive_definite",
    "positive_semidefinite",
    "prove",
    "random_variable",
    "real",
    "relu",
    "sequence",
    "sigmoid",
    "sign",
    "sin",
    "sinh",
    "smooth",
    "softmax",
    "softplus",
    "sqrt",
    "squared_norm",
    "stop_gradient",
    "symmetric",
    "tan",
    "tanh",
    "to_sympy",
    "trace",
    "vector",
    "vectors",
    "zeros",
]


def parse(tex: str, given: str | Sequence[str] = ()) -> Term:
    """The term that a formula in TeX stands for. Its symbols carry what `given` declares.

    Raises `InputError` for notation that derive does not know.
    """
    from derive.documents import equations  # the reader is slow to load

    return equations.parse(tex, given)


def to_sympy(term: Operand) -> Any:
    """The term as a SymPy expression, with names, laws and expectations written out.

    Raises `InputError` where SymPy lacks the notion.
    """
    from derive.language import to_sympy as conversion  # SymPy is slow to load

    return conversion.to_sympy(as_term(term))


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext derive` adds the magic `%%derive`."""
    # By name, as the package imports no front end.
    import_module("derive.frontends.notebook").load_ipython_extension(shell)
