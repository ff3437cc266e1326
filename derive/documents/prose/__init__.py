"""What the words beside the formulas say. No later pass sees a word."""

from derive.documents.prose.declarations import Declaration, declarations_of
from derive.documents.prose.hints import Hints, Reach, hints_of

__all__ = ["Declaration", "Hints", "Reach", "declarations_of", "hints_of"]
