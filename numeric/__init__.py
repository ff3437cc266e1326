"""The independent referee: Monte Carlo, quadrature and search. It knows nothing of proofs."""

from numeric.montecarlo import Estimate, expect

__all__ = ["Estimate", "expect"]
