"""Expressions to array code."""

from derive.codegen.callables import Emitted, emit, emit_formula
from derive.codegen.modules import module_source, proved_formulas

__all__ = ["Emitted", "emit", "emit_formula", "module_source", "proved_formulas"]
