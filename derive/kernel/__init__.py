"""The only code that can accept a proof."""

from derive.kernel import operators
from derive.kernel.verify import Theorem, closed_form, verify

__all__ = ["Theorem", "closed_form", "operators", "verify"]
