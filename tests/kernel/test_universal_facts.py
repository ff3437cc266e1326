import pytest

from derive import (
    Density,
    E,
    ForAll,
    Function,
    Implies,
    InputError,
    Sum,
    finite,
    indexed,
    integer,
    point,
    real,
)
from derive.language.binding import substitute
from tests.claims import assert_not_accepted, assert_proved

a, c, t, u, y = map(real, "actuy")
i, n, z = integer("i"), integer("n"), point("z")
f, g = Function("f"), Function("g")
least = ForAll(Implies(ForAll(f(t) <= u, t), a <= u), u)
greatest = ForAll(Implies(ForAll(f(t) >= u, t), a >= u), u)


def test_a_supremum_is_at_most_any_upper_bound():
    given = [least, ForAll(f(t) <= c, t)]
    assert_proved(a, "<=", c, given)
    assert_not_accepted(a, "<", c, given)
    assert_not_accepted(a, "<=", c, [least, f(0) <= c])
    assert_not_accepted(a, "<=", c, [least, ForAll(f(g(t)) <= c, t)])


def test_an_infimum_is_at_least_any_lower_bound():
    assert_proved(a - c, ">=", 0, [greatest, ForAll(f(t) >= c, t)])
    assert_not_accepted(a - c, ">=", 0, [greatest, ForAll(f(t) <= c, t)])


def test_a_fact_about_every_expectation_holds_of_one():
    q = Density("q", z)
    bounded = [ForAll(finite(E(q, f(z, t))), t), ForAll(E(q, f(z, t)) <= c, t)]
    assert_proved(E(q, f(z, y + 1)), "<=", c, bounded)
    given = [ForAll(E(q, f(z, i)) <= c, i), E(q, f(z, y)) >= 0]
    assert_not_accepted(E(q, f(z, y)), "<=", c, given)


def test_a_density_is_positive_only_where_that_is_assumed():
    q = Density("q", y, parameters=[t])
    elsewhere = substitute(q(a), {t: c})
    assert_proved(elsewhere, ">", 0, [q.is_positive()])
    assert_not_accepted(elsewhere, ">", 0, [ForAll(q(y) > 0, y)])
    assert_not_accepted(q(a), ">", 0, [ForAll(q(i) > 0, i)])
    assert_not_accepted(q(a), ">", 0, [ForAll(q(t) > 0, t)])
    assert_not_accepted(q(a), ">", 0, [ForAll(q(y) >= 0, y)])


def test_a_sum_of_positive_terms_is_positive_unless_it_is_empty():
    q, ys = Density("q", y), indexed("y")
    whole = Sum(q(ys[i]), (i, 1, n))
    assert_proved(whole, ">", 0, [q.is_positive(), n >= 1])
    assert_not_accepted(whole, ">", 0, [q.is_positive(), n >= 0])
    assert_not_accepted(whole, ">", 0, [n >= 1])


def test_an_implication_takes_conditions():
    with pytest.raises(InputError, match="not a condition"):
        Implies(a, c > 0)
