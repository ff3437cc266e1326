"""Counterexamples, certified exactly or in ball arithmetic."""

from derive.refuter.matrix_entries import find_model, probe
from derive.refuter.search import Finding

__all__ = ["Finding", "find_model", "probe"]
