from fractions import Fraction

from derive import Eq, indexed, integer, real
from derive.evaluation.points import ordinary_points

x, y, n = real("x"), real("y"), integer("n")


def test_points_meet_narrow_inequalities_and_repeat():
    facts = [x > 10, y > x, y < x + 0.5, n >= 6]
    points = ordinary_points([x, y, n], facts, 40, 100)
    assert points and points == ordinary_points([x, y, n], facts, 40, 100)
    for point in points:
        assert 10 < point[x] < point[y] <= point[x] + Fraction(1, 2)
        assert point[n] >= 6 and point[n].denominator == 1
        assert 100 % point[x].denominator == 0


def test_an_equation_is_left_to_the_caller():
    assert len(ordinary_points([x, indexed("p")[1]], [Eq(x, 7)], 5, 100)) == 5


def test_facts_that_cannot_hold_leave_no_point():
    assert ordinary_points([x], [x > 1, x < 0], 20, 100) == []
