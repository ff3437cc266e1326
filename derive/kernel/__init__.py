"""The only code that can accept a proof."""

from derive.kernel import operators
from derive.kernel.verify import Theorem, verify

__all__ = ["Theorem", "operators", "verify"]
