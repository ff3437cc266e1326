"""What derive raises."""


class InputError(ValueError):
    """The input is not a claim that derive can judge. The message names the cause."""


class TooLargeError(InputError):
    """The work would pass a stated limit of size or nesting."""


class ShapeError(InputError):
    """The shapes of matrices do not fit."""


class InternalError(RuntimeError):
    """The kernel and the refuter disagree, so one of them is at fault. Please report the claim."""


class Terminated(SystemExit):
    """The command was sent SIGTERM. Unlike a checked file's own `sys.exit`, it ends the run."""


def explain(error: BaseException) -> str:
    """An exception's type and message, on one line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")
