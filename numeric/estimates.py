"""What Monte Carlo gives."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """A mean and its standard error: floats, or arrays of shape (k,) for k outputs."""

    mean: Any
    stderr: Any
    samples: int  # that the mean is taken over
    scrambles: int | None = None  # of "rqmc"
    converged: bool | None = None  # whether `tol` was met, if there was one
    tail_index: float | None = None  # α of P(|g| > x) ~ x^−α, only if the tails are too heavy
    sd: Any = 0.0  # the standard deviation of one value
    extreme: Any = 0.0  # how far the farthest value lay from the middle

    def interval(self, level: float = 0.95) -> tuple[Any, Any]:
        """A confidence interval, by Student's t for the number of independent means."""
        from scipy.special import stdtrit

        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, not {level!r}")
        quantile = -float(stdtrit((self.scrambles or self.samples) - 1, (1 - level) / 2))
        return self.mean - quantile * self.stderr, self.mean + quantile * self.stderr
