"""A formula of a document as a function of its arguments, for code to be made or audited by."""

from derive.documents.equations.labels import split_reference
from derive.documents.equations.parsing import parse
from derive.documents.equations.reading import Equation, equation_of, equations_of

__all__ = ["Equation", "equation_of", "equations_of", "parse", "split_reference"]
