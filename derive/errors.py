"""What derive raises."""


class InputError(ValueError):
    """The input is not a claim that derive can judge. The message names the cause."""


class TooLargeError(InputError):
    """The work would pass a stated limit of size or nesting."""


class InternalError(RuntimeError):
    """The kernel and the refuter disagree, so one of them is at fault. Please report the claim."""
