"""An estimate that a right value seldom lies far from, by whichever method comes closer."""

import math
from dataclasses import replace

from numeric.estimates import Estimate
from numeric.normals import KEPT_COLUMNS, KeptSobolPiece
from numeric.streaming import Integrand, Stream

SCRAMBLES = 64  # 16 errors have the same sign once in 32,768 runs, which is far too often


def cautious_estimate(g: Integrand, dim: int, samples: int, seed: int, critical: float) -> Estimate:
    """Of one output, on this thread alone. Its `stderr` is meant to be multiplied by `critical`.

    A false alarm needs one of two estimates to be off, so the choice at most adds their rates.
    Calls with one seed share their Sobol points, which cost more than most integrands do.
    """
    plain = Stream(g, dim, workers=1)
    if dim <= KEPT_COLUMNS and critical**2 < SCRAMBLES - 1:
        sobol = replace(plain, scrambles=SCRAMBLES)
        size = sobol.at_least(samples)
        piece = KeptSobolPiece(dim, size // SCRAMBLES, SCRAMBLES, (seed,))
        found = sobol.estimate_from([piece], size)
        stderr = margin(found, critical) / critical
        if stderr <= found.sd / math.sqrt(samples):
            return replace(found, stderr=stderr)
    return plain.estimate(samples, (seed,))


def margin(found: Estimate, critical: float) -> float:
    """What the mean of scrambles may be off by, about as seldom as a normal passes `critical`.

    A scramble's error is not normal, so Student's quantile would not do. For errors of any
    symmetric law, their sum over the root of their squares passes x at most 3.2 times as often as
    a normal does (Bentkus and Dzindzalieva). The first term restates that in standard errors.
    Errors are skewed by small regions that most scrambles miss. All of them miss one of mass
    m / samples with a chance of e^−m at most, so the second term allows for m extreme values.
    """
    assert found.scrambles is not None
    quantile = critical * math.sqrt((found.scrambles - 1) / (found.scrambles - critical**2))
    missed = -math.log(math.erfc(critical / math.sqrt(2)))
    return float(quantile * found.stderr + missed * found.extreme / found.samples)
