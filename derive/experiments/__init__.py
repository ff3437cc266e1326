"""Running a derivation's experiments on the emitted functions, and drawing their pictures."""

from derive.experiments.outcomes import Measured, Outcome, Picture
from derive.experiments.run import run_experiments

__all__ = ["Measured", "Outcome", "Picture", "run_experiments"]
