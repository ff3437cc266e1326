"""Running a derivation's experiments on the emitted functions, and drawing their pictures."""

from derive.crosscheck.experiments.outcomes import Measured, Outcome, Picture
from derive.crosscheck.experiments.run import run_experiments

__all__ = ["Measured", "Outcome", "Picture", "run_experiments"]
