import re
from functools import cache

import mpmath
import pytest
import sympy

from derive import E, Maximum, Normal, exp, log, real, sqrt
from derive.catalogue import CATALOGUE
from derive.codegen import module_source
from derive.crosscheck import REQUIRED_DIGITS, cross_check
from derive.crosscheck.precise import Reference
from derive.crosscheck.referee import Referee
from derive.crosscheck.sampling import Sampler

x, m, s = real("x"), real("m"), real("s")
second_moment = E(Normal(x, m, sd=s), x**2), m**2 + s**2, {m: 1, s: 0.1}


def shifted(source, error):
    wrapper = "\n{0} = (lambda right: lambda *x: right(*x) + {1})({0})"
    names = re.findall(r"^def ([a-z]\w*)", source, re.MULTILINE)
    return source + "".join(wrapper.format(name, error) for name in names)


@pytest.fixture
def measured_once(monkeypatch):
    """A definition has the same value whichever function it is compared with."""

    def remembered(method):
        known = cache(method)
        return lambda self, values, *rest: known(self, tuple(values), *rest)

    monkeypatch.setattr(Sampler, "estimate", remembered(Sampler.estimate))
    precise, once = Reference.precise, remembered(Reference.precise)
    # A search passes its own `larger`, which must see every call.
    monkeypatch.setattr(Reference, "precise", lambda *a: precise(*a) if a[2:] else once(*a))


@pytest.mark.slow
@pytest.mark.usefixtures("measured_once")
@pytest.mark.parametrize("derivation", CATALOGUE.values(), ids=list(CATALOGUE))
def test_every_check_of_the_catalogue_passes_and_fails_a_wrong_formula(derivation, as_proved):
    source = module_source([as_proved(derivation)])
    right, wrong = (Referee(text, 0, 100, 2**16) for text in (source, shifted(source, 10**6)))
    wrong._optima, wrong._compiled = right._optima, right._compiled  # search only once
    methods = set()
    for formula in derivation.formulas:
        assert formula.points
        for point in formula.points:
            checks = right.check(formula, point)
            assert [check for check in checks if not check.passed] == []
            assert not any(check.passed for check in wrong.check(formula, point))
            assert all(check.digits is None or check.digits >= REQUIRED_DIGITS for check in checks)
            assert (checks[-1].route == "search") == (formula.maximum is not None)
            methods |= {check.method for check in checks}
    assert methods == {"monte-carlo", "mpmath"}


@pytest.mark.parametrize("sign", [1, -1])
def test_each_check_catches_the_error_that_it_reports(checks_of, sign):
    for index, check in enumerate(checks_of(*second_moment)):
        error = sign * 1.01 * check.detectable
        assert check.passed
        assert not checks_of(*second_moment, edit=lambda text, e=error: shifted(text, e))[
            index
        ].passed


def test_an_error_in_the_25th_digit_is_seen_by_mpmath_alone(checks_of):
    sampled, precise = checks_of(*second_moment, edit=lambda text: shifted(text, 2e-25))
    assert (sampled.passed, precise.passed, precise.digits) == (True, False, 24)


def test_fractions_and_decimals_in_the_source_are_exact(checks_of):
    (check,) = checks_of(m ** (x / x / 3) / 10, 0.1 * exp(log(m) / 3), {m: 2, x: 1})
    assert (check.passed, check.digits, check.route) == (True, 50, "evaluation")


def test_a_function_that_is_right_only_in_exact_arithmetic_fails(checks_of):
    (check,) = checks_of(
        m, m, {m: 1000}, edit=lambda text: text + "f = lambda m: np.log(np.exp(m))"
    )
    assert not check.passed and "float64" in check.failure


def test_a_stationary_point_that_is_not_the_maximum_fails_the_search(checks_of):
    maximum = Maximum(m * x**2 - x**4, {x: (-2, 2)})
    assert [c.passed for c in checks_of(m**2 / 4, m**2 / 4, {m: 3}, maximum)] == [True, True]
    assert [c.passed for c in checks_of(0 * m, 0, {m: 3}, maximum)] == [True, False]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"edit": lambda text: "def ("}, "SyntaxError"),
        ({"edit": lambda text: ""}, "no function f"),
        ({"value": sqrt(-m)}, "gives nan"),
        ({"point": {m: 1, s: [1, 2]}}, "one number"),
        ({"point": {m: 1, s: x}}, "real numbers"),
    ],
)
def test_trouble_is_a_failed_check(checks_of, change, message):
    settings = dict(zip(("definition", "value", "point"), second_moment, strict=True)) | change
    checks = checks_of(**settings)
    assert len(checks) == 2
    assert all(not check.passed and message in check.failure for check in checks)


def test_a_remembered_value_is_not_used_at_another_precision():
    reference = Reference(sympy.log(3) + sympy.sqrt(sympy.pi), [])
    for digits in (15, 80):
        with mpmath.workdps(digits):
            assert reference.precise([]) == mpmath.log(3) + mpmath.sqrt(mpmath.pi)


def test_the_seed_decides_the_checks(checks_of):
    first, again, other = (checks_of(*second_moment, seed=seed) for seed in (1, 1, -2))
    assert first == again != other


def test_progress_names_each_formula(as_proved):
    results, told = [as_proved(CATALOGUE["gaussian-kl"])], []
    checks = cross_check(results, module_source(results), 0, told.append)
    names = list(dict.fromkeys(check.formula for check in checks["gaussian-kl"]))
    assert sorted(line.split()[-1] for line in told) == sorted(names) != []


def test_a_check_records_that_its_standard_error_is_unreliable(checks_of):
    definition, value = E(Normal(x, 0, sd=1), exp(m * x**2)), 1 / sqrt(1 - 2 * m)
    light, heavy = (checks_of(definition, value, {m: at})[0] for at in (0.05, 0.4))
    assert (light.passed, light.warning, light.scrambles) == (True, None, 64)
    assert "unreliable" in heavy.warning
