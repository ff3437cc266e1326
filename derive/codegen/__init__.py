"""Expressions to array code."""

from derive.codegen.callables import (
    Emitted,
    Module,
    ShortfallWarning,
    emit,
    emit_formula,
    module_of,
)
from derive.codegen.modules import module_source, plain_source
from derive.codegen.specifications import proved_formulas

__all__ = [
    "Emitted",
    "Module",
    "ShortfallWarning",
    "emit",
    "emit_formula",
    "module_of",
    "module_source",
    "plain_source",
    "proved_formulas",
]
