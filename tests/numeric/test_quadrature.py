import pytest
from mpmath import mp

from numeric.errors import ConvergenceError
from numeric.quadrature import add_up, differentiate, integrate, normal_mean


@pytest.fixture(autouse=True)
def precision():
    with mp.workdps(65):
        yield


def agree(value, expected):
    return abs(value - expected) <= abs(expected) * mp.mpf(10) ** -48


@pytest.mark.parametrize(("mean", "sd"), [(0, 1), (200, 0.01), (-3e7, 1e-6), (5, 1e8)])
def test_a_peak_is_found_wherever_it_is(mean, sd):
    assert agree(integrate(lambda x: mp.npdf(x, mean, sd), -mp.inf, mp.inf), 1)


def test_two_narrow_peaks():
    total = integrate(lambda x: mp.npdf(x, -50, 0.01) + mp.npdf(x, 700, 0.1), -mp.inf, mp.inf)
    assert agree(total, 2)


def test_a_landmark_shows_a_peak_above_a_background():
    total = integrate(lambda x: 1 + mp.npdf(x, 37, 1e-3), 0, 100, landmarks=[37])
    assert agree(total, 101)


def test_singular_ends_heavy_tails_and_reversed_limits():
    assert agree(integrate(lambda x: 1 / mp.sqrt(x * (1 - x)), 0, 1), mp.pi)
    assert agree(integrate(lambda x: 1 / (1 + x**2), mp.inf, 0), -mp.pi / 2)


def test_a_kink_is_cut_where_its_switch_changes_sign():
    total = integrate(lambda x: abs(x**2 - 2), 0, 2, switches=[lambda x: x**2 - 2])
    assert agree(total, (8 * mp.sqrt(2) - 4) / 3)


@pytest.mark.parametrize(
    ("f", "lower", "upper"),
    [(lambda x: 1 / x, 0, 1), (lambda x: x / (1 + x**2), -mp.inf, mp.inf), (mp.sqrt, -1, 1)],
)
def test_an_undefined_integral_has_no_value(f, lower, upper):
    with pytest.raises(ConvergenceError):
        integrate(f, lower, upper)


def test_series():
    assert agree(add_up(lambda k: mp.mpf(900) ** k / mp.factorial(k), 0, mp.inf), mp.exp(900))
    assert agree(add_up(lambda k: 2 ** -abs(k), -mp.inf, mp.inf), 3)
    assert add_up(lambda k: k, 1, 100) == 5050
    assert add_up(lambda k: k, 1, 0) == 0


def test_a_divergent_series_has_no_value(monkeypatch):
    monkeypatch.setattr("numeric.quadrature.MAX_TERMS", 1000)
    with pytest.raises(ConvergenceError):
        add_up(lambda k: 2**k, 0, mp.inf)


def test_the_hermite_rule_is_exact_to_its_degree_and_no_further():
    assert agree(normal_mean(lambda x: x**8, 8), 105)
    assert not agree(normal_mean(lambda x: x**8, 7), 105)


@pytest.mark.parametrize("at", [1e-12, 0.3, 1e9])
def test_derivatives(at):
    assert agree(differentiate(mp.log, mp.mpf(at)), 1 / mp.mpf(at))
