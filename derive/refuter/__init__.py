"""Counterexamples, certified exactly or in ball arithmetic."""

from derive.refuter.search import Finding, find_model, probe

__all__ = ["Finding", "find_model", "probe"]
