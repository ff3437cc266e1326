"""`derive emit`."""


def emit() -> None:
    """Write an equation of a document as code."""
