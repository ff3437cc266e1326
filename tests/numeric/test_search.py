import pytest
from mpmath import mp

from numeric.errors import ConvergenceError
from numeric.search import maximise

BOX = [(-3, 3), (-3, 3)]


def found(objective, expected):
    optimum = maximise(objective, BOX, seed=0, digits=50)
    with mp.workdps(80):
        return max(abs(x - y) for x, y in zip(optimum.point, expected(), strict=True)) < 1e-45


def test_the_higher_of_two_maxima():
    def objective(point, larger):
        x, y = point
        return -((x - 2) ** 2) * ((x + 1) ** 2 + 0.125) - (3 * y - 1) ** 2

    assert found(objective, lambda: (2, mp.mpf(1) / 3))


def test_a_flat_maximum_in_a_curved_valley():
    def objective(point, larger):
        x, y = point
        return 7 - (3 * x - 1) ** 4 - (y - x**2) ** 2

    assert found(objective, lambda: (mp.mpf(1) / 3, mp.mpf(1) / 9))


def test_a_maximum_on_a_curved_ridge():
    def objective(point, larger):
        x, y = point
        return x + y - 5 * larger(x**2 + y**2, 1)

    assert found(objective, lambda: (mp.sqrt(0.5), mp.sqrt(0.5)))


def test_a_maximum_just_beside_a_kink():
    def objective(point, larger):
        x, y = point
        return -((x - 1) ** 2) - y**2 - larger(x - 1 - 2**-20, 0)

    assert found(objective, lambda: (1, 0))


@pytest.mark.parametrize("objective", [lambda p, larger: p[0] + p[1], lambda p, larger: 1 / 0])
def test_no_maximum_is_an_error(objective):
    with pytest.raises(ConvergenceError):
        maximise(objective, BOX, seed=0, digits=50)
