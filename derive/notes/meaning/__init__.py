"""What the formulas of a page mean: trees to terms, in the light of its declarations."""

from derive.notes.meaning.entries import Entry
from derive.notes.meaning.page import Page
from derive.notes.meaning.reader import MisfitError

__all__ = ["Entry", "MisfitError", "Page"]
