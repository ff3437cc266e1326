"""Tangent bounds, from which z3 draws inequalities between logs and exponentials."""

from derive.kernel.lemmas import lemma
from derive.kernel.rules import schema
from derive.language.functions import exp, log
from derive.language.logic import Eq, implies
from derive.language.terms import Term

LOG_TANGENT = lemma(
    "Tangent bound for log", r"\log u \le u - 1", "For u > 0, with equality only at u = 1."
)
EXP_TANGENT = lemma(
    "Tangent bound for exp", r"e^u \ge 1 + u", "For real u, with equality only at u = 0."
)


@schema("log tangent", LOG_TANGENT)
def _log_tangent(u: Term) -> Term:
    return implies(u > 0, (log(u) <= u - 1) & ((log(u) < u - 1) | Eq(u, 1)))


@schema("exp tangent", EXP_TANGENT)
def _exp_tangent(u: Term) -> Term:
    return (exp(u) >= 1 + u) & ((exp(u) > 1 + u) | Eq(u, 0))
