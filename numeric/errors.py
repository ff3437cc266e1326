"""What the referee raises when it has no answer, and what it warns of when it has a weak one."""


class ConvergenceError(ArithmeticError):
    """A method did not reach the accuracy asked of it. The message says where it stopped."""


class HeavyTailWarning(RuntimeWarning):
    """The largest values suggest an infinite variance, so the standard error is unreliable."""


class BudgetWarning(RuntimeWarning):
    """The samples ran out before the standard error fell to the tolerance."""
