"""What the referee raises when it has no answer."""


class ConvergenceError(ArithmeticError):
    """A method did not reach the accuracy asked of it. The message says where it stopped."""
