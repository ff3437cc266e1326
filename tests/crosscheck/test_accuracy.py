import json

import pytest

from derive import Chain, Derivation, Formula, exp, inverse, log, matrix, real, sqrt, vector
from derive.codegen import module_source
from derive.crosscheck import emit_and_measure
from derive.crosscheck.accuracy import measure
from derive.language.functions import gamma
from derive.report import html, latex
from derive.report import json as as_json
from derive.report.view import Settings, build_report

x, A, b = real("x"), matrix("A", 2, 2), vector("b", 2)


def formula_of(name, value, arguments=(x,), points=()):
    return Formula(name, arguments, Chain(value, given=[x > 0]).eq(value), points=points)


SOFTPLUS = formula_of("softplus", log(1 + exp(-x)))
RATIO = formula_of("ratio", gamma(x + 0.5) / gamma(x))
SOLVE = formula_of("solve", inverse(A) @ b, (A, b), [([[3, 1], [1, 7]], [1, 2])])


@pytest.fixture
def results_of(as_proved):
    return lambda *listed: [as_proved(Derivation("d", "D", [f.chain for f in listed], listed))]


def test_every_format_gives_the_error_beside_that_of_lambdify(results_of):
    results = results_of(SOFTPLUS, RATIO, SOLVE)
    source, accuracies = emit_and_measure(results)
    assert source == module_source(results)
    report = build_report(results, {}, Settings(0, 1, 50, 1e-6), accuracies=accuracies)
    softplus, ratio, solve = json.loads(as_json.document(report))["derivations"][0]["accuracy"]
    for dtype in ("float32", "float64"):
        assert softplus[dtype]["emitted"]["ulps"] < 4 < 1e4 < softplus[dtype]["lambdify"]["ulps"]
        assert softplus[dtype]["emitted"]["share"] == 0 < softplus[dtype]["lambdify"]["share"]
        assert ratio[dtype]["emitted"]["ulps"] > 16
        assert solve[dtype]["points"] == 1 and solve[dtype]["emitted"]["ulps"] < 4
    assert softplus["shortfalls"] == [] and ratio["shortfalls"][0]["region"].startswith("x ≥")
    for text in (html.document(report), latex.document(report)):
        assert "lambdify" in text and "Falls short. float32" in text
        assert f"{softplus['float32']['emitted']['ulps']:.1f}" in text


@pytest.mark.parametrize("formula", [formula_of("root", sqrt(x)), SOLVE])
def test_it_is_the_source_that_is_measured(results_of, formula):
    wrong = f"{formula.name} = (lambda f: lambda *x: f(*x) * (1 + 2**-40))({formula.name})"
    single, double = measure(formula, module_source(results_of(formula)) + wrong)
    assert single.emitted.ulps < 2 and double.lambdify.ulps < 2
    assert 2**9 < double.emitted.ulps < 2**14 and double.emitted.share == 1


def test_a_search_that_takes_too_long_leaves_the_formula_as_written(results_of, monkeypatch):
    def too_slow(*arguments, timeout):
        raise TimeoutError

    monkeypatch.setattr("derive.engine.workers.Crew.call", too_slow)
    source, accuracies = emit_and_measure(results_of(SOFTPLUS))
    assert "np.log(1 + np.exp(-x))" in source
    assert "as written" in accuracies["d"][0].failure


def test_a_wrong_coefficient_of_a_series_fails_the_cross_check(checks_of):
    value = (exp(x) - 1) / x

    def slip(source):
        assert "1 / 5040," in source
        return source.replace("1 / 5040,", "1 / 5041,")

    assert checks_of(value, value, {x: 0.5})[0].passed
    assert "a series gives" in checks_of(value, value, {x: 0.5}, edit=slip)[0].failure
