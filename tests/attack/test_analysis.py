"""False claims about limits, integrals and derivatives that were once accepted."""

import pytest

from derive import Integral, Limit, Piecewise, Sum, log, oo
from derive.kernel import verify
from derive.kernel.proofs import Proof, RejectedError
from derive.language.abstract import Function
from derive.language.claims import Claim
from derive.language.logic import Eq
from derive.language.symbols import integer, real
from tests.claims import assert_not_accepted, assert_proved

x, t, c = real("x"), real("t"), real("c")
n, k = integer("n"), integer("k")
f = Function("f")
FAR, AREA = Limit(f(x), x, oo), Integral(f(t), (t, 0, oo))


@pytest.mark.parametrize(
    ("limit", "fact"),
    [
        (Limit(f(x) / x, x, oo), Eq(FAR, oo)),
        (Limit(f(x) / x, x, oo), Eq(-oo, FAR)),
        (Limit(f(x) / x, x, oo), oo >= FAR),
        (Limit(f(x) / x, x, oo), Eq(FAR, Piecewise((oo, c > 0), (0, True)))),
        (Limit(Integral(f(t), (t, 0, x)) / x, x, oo), Eq(AREA, oo)),
        (Limit(Sum(1 / k, (k, 1, n)) / log(n), n, oo), Eq(Sum(1 / k, (k, 1, oo)), oo)),
    ],
)
def test_what_is_assumed_infinite_does_not_converge(limit, fact):
    assert_not_accepted(limit, "=", 0, [fact])


def test_what_is_assumed_below_infinity_converges():
    assert_proved(Limit(Integral(f(t), (t, 0, x)) / x, x, oo), "=", 0, [oo > AREA])


def test_a_limit_shown_to_be_infinite_is_not_a_number():
    limit = Limit(x, x, oo)
    proof = Proof("have", (Eq(limit, oo),), (Proof("divergence"), Proof("arithmetic")))
    with pytest.raises(RejectedError):
        verify(Claim.of(limit + 1, ">", limit), proof)
