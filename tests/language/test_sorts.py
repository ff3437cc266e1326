import pytest

from derive import InputError, Integral, Piecewise, Sum, integer, point, real
from derive.language.sorts import check_sorts
from derive.language.terms import Term, Variable

x, k = real("x"), integer("k")


@pytest.mark.parametrize(
    ("term", "complaint"),
    [
        ((x > 0) + 1, "is a condition"),
        (x & (x > 0), "is a value"),
        (point("w") >= 0, "not a number"),
        (Term("integral", (k, k, x, x)), "cannot range over"),
        (Term("symbol", (), Variable("_", serial=-1)), "kept for bound variables"),
    ],
)
def test_a_part_out_of_place_is_named(term, complaint):
    with pytest.raises(InputError, match=complaint):
        check_sorts(term)


def test_parts_in_their_places_pass():
    assert check_sorts(Sum(Integral(Piecewise((k, x > 0)), (x, 0, 1)), (k, 1, 3)) > 0) is None
