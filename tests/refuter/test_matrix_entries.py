import math
from itertools import cycle

from derive import matrix, trace
from derive.language.claims import Claim
from derive.refuter import Finding, probe, search


def test_the_precision_is_that_of_the_loosest_example(monkeypatch):
    errors = cycle([5e-14, 5e-10])
    monkeypatch.setattr(search, "probe", lambda *_, **__: Finding(agreed=1, error=next(errors)))
    A = matrix("A", 2, 2)
    finding = probe(Claim(trace(A), "=", trace(A.T)), math.inf, "quick")
    assert (finding.agreed, finding.precision) == (2, "to within 1e-9")
