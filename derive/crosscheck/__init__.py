"""Emitted functions against their definitions, by routes that know nothing of the proofs."""

from derive.crosscheck.outcomes import Check
from derive.crosscheck.run import cross_check, emit_and_measure, rederive, run_experiments
from derive.crosscheck.settings import DIGITS, FALSE_ALARM_RATE, REQUIRED_DIGITS, SAMPLES

__all__ = [
    "DIGITS",
    "FALSE_ALARM_RATE",
    "REQUIRED_DIGITS",
    "SAMPLES",
    "Check",
    "cross_check",
    "emit_and_measure",
    "rederive",
    "run_experiments",
]
