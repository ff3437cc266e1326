"""The independent referee: Monte Carlo, quadrature and search. It knows nothing of proofs."""

from numeric.errors import BudgetWarning, HeavyTailWarning
from numeric.estimates import Estimate
from numeric.montecarlo import expect

__all__ = ["BudgetWarning", "Estimate", "HeavyTailWarning", "expect"]
