"""A formula of a document as a function of its arguments, for code to be made or audited by."""

from derive.notes.equations.labels import split_reference
from derive.notes.equations.parsing import parse
from derive.notes.equations.reading import Equation, equation_of, equations_of

__all__ = ["Equation", "equation_of", "equations_of", "parse", "split_reference"]
