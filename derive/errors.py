"""What derive raises."""


class InputError(ValueError):
    """The input is not a claim that derive can judge. The message names the cause."""


class TooLargeError(InputError):
    """The work would pass a stated limit of size or nesting."""
