"""How much is read. docs/documents.md states these."""

MAX_TEXT = 5_000_000  # characters of a document, with all that it includes
MAX_FILE = 100_000_000  # bytes: a notebook holds its pictures
MAX_FORMULA = 20_000  # characters, with macros expanded
MAX_DEPTH = 40  # of macros in macros, files in files, and quotes or lists in one another
MAX_SETTINGS = 200_000  # characters of a site's configuration; a longer script is a library
MAX_INPUTS = 1_000
MAX_DIRECTIVES = 60_000  # of reStructuredText, comments included
MAX_EXPANSION = 1_000_000  # tokens that a document's macros may read and write
