import math

import numpy as np
import pytest

from derive import audit


@pytest.mark.parametrize(
    ("name", "kinds", "words"),
    [
        ("negated", ["sign"], "minus the formula"),
        ("doubled", ["factor"], "2 times"),
        ("slightly_scaled", ["factor"], "1.0002 times"),
        ("weighted", ["factor"], "its default beta = 4.0"),
        ("model.weighted_kl", ["factor"], "its attribute beta = 0.5"),
        ("in_bits", ["factor"], "bits"),
        ("fixed_batch", ["factor"], "If 32 is a size"),
        ("no_constant", ["offset"], "too large by 1/2"),
        ("swapped", ["swap"], "mu with logvar"),
        ("as_log_sigma", ["convention"], "for log σ, not a log-variance"),
        ("as_variance", ["convention"], "for a variance, not a log-variance"),
        ("std_as_variance", ["convention"], "for a variance, not σ"),
        ("unsquared", ["term"], "mu/2 in place of mu²/2"),
        ("half_converted", ["term"], "exp(logvar/2)/2 in place of exp(logvar)/2"),
        ("no_mean", ["term"], "mu²/2 is missing"),
        ("flipped_term", ["term"], "mu²/2 has the wrong sign"),
        ("all_at_once", ["swap", "convention", "sign"], "minus the formula"),
        ("free_bits", ["clamp"], "a floor"),
        ("tight_clamp", ["clamp"], "[-1, 1]"),
        ("wrong_branch", ["value"], "logvar above 4"),
        ("warming_up", ["value"], "the constant 0"),
        ("unrelated", ["value"], "No change of sign"),
    ],
)
def test_a_mistake_is_named(zoo, name, kinds, words):
    result = zoo(name)
    assert not result
    assert [finding.kind for finding in result.errors] == kinds
    assert words in result.errors[-1].message
    example = result.errors[-1].example
    assert example.got != pytest.approx(example.expected, rel=1e-5)


def test_the_failing_input_is_the_simplest_and_its_values_are_true(zoo):
    example = zoo("as_log_sigma").errors[0].example
    assert example.inputs == {"mu": 0, "logvar": 1}
    assert example.expected == pytest.approx((math.e - 2) / 2)
    assert example.got == pytest.approx((math.e**2 - 3) / 2)


def test_a_factor_is_named_where_the_formula_is_often_zero():
    def doubled(lam, beta, sigma2):
        return np.maximum(np.log(lam / (beta * sigma2)), 0)

    (error,) = audit(doubled, "beta_vae_kl").errors
    assert "2 times the formula" in error.message


def kl(mu_q, sigma_q, mu_p, sigma_p):
    return np.log(sigma_p / sigma_q) + (sigma_q**2 + (mu_q - mu_p) ** 2) / (2 * sigma_p**2) - 0.5


def test_a_reversed_kl_is_two_swaps():
    (error,) = audit(lambda a, b, c, d: kl(c, d, a, b), "kl_normal").errors
    assert "a with c, and b with d" in error.message


def test_variances_in_the_place_of_both_scales():
    def wrong(mu_q, sigma_q, mu_p, sigma_p):
        return kl(mu_q, sigma_q**0.5, mu_p, sigma_p**0.5)

    (error,) = audit(wrong, "kl_normal").errors
    assert "takes sigma_q and sigma_p for a variance, not σ" in error.message


@pytest.mark.parametrize(
    ("name", "inputs", "raised"),
    [
        ("raises_below_zero", {"mu": 0, "logvar": -1}, "ValueError: a variance is positive"),
        ("raises_far_out", {"mu": 0, "logvar": 20}, "AssertionError: too large"),
        ("misspelt", {"mu": 0, "logvar": 0}, "KeyError: 'log_var'"),
    ],
)
def test_an_exception_comes_with_its_input(zoo, name, inputs, raised):
    (error,) = zoo(name).errors
    assert (error.kind, error.example.inputs, error.example.raised) == ("exception", inputs, raised)


def test_a_missing_return_is_an_error(zoo):
    assert "NoneType" in zoo("returns_nothing").errors[0].example.unusable


@pytest.mark.parametrize("value", [0.0, math.nan, math.inf, 1e300])
def test_a_constant_function_fails(value):
    assert not audit(lambda mu, logvar: np.full_like(mu, value), "kl_standard_normal")


def test_a_function_that_exits_does_not_end_the_audit():
    def leaves(mu, logvar):
        raise SystemExit(0)

    assert audit(leaves, "kl_standard_normal").errors[0].example.raised == "SystemExit: 0"
