"""SymPy's route derives what is true, fails what is spoiled, or says that it could not."""

import json
from dataclasses import replace

import pytest
import sympy
from rich.console import Console

from derive import (
    Bernoulli,
    Chain,
    Derivation,
    Derivative,
    E,
    Eq,
    ForAll,
    Formula,
    Function,
    Grad,
    Integral,
    Limit,
    Max,
    Maximum,
    Min,
    Normal,
    Sum,
    Uniform,
    exp,
    indexed,
    integer,
    log,
    matrix,
    oo,
    pipeline,
    positive,
    real,
    sin,
    sqrt,
    trace,
)
from derive.catalogue import beta_vae, free_bits, gaussian_kl, log_derivative
from derive.crosscheck import rederive, run
from derive.crosscheck.symbolic import route, values
from derive.engine.workers import WorkerError
from derive.report import html, latex, terminal
from derive.report.json import document

x, y, s, k, n = real("x"), real("y"), positive("s"), integer("k"), integer("n")
u, f = indexed("u"), Function("f")
MOMENT = Chain(E(Normal(x, y, sd=s), x**2), title="A moment").eq(y**2 + s**2)


def attempts(*chains, formulas=()):
    return rederive([Derivation("d", "D", chains, formulas)])["d"]


def ending(chain, end):
    """The chain's statement with another last line."""
    return Chain(chain.start, chain.given, steps=(replace(chain.steps[-1], rhs=end),))


@pytest.fixture
def in_process(monkeypatch):
    """The route here, where SymPy can be tampered with, and with no limit that ends the process."""
    monkeypatch.setattr(route, "end_after", lambda seconds: None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("module", "operations"),
    [
        (log_derivative, {"diff", "integrate"}),
        (gaussian_kl, {"integrate"}),
        (beta_vae, {"diff", "integrate", "solve"}),
        (free_bits, {"diff", "integrate", "solve"}),
    ],
)
def test_the_headline_results_are_derived(module, operations):
    derivation = module.derivation
    found = rederive([derivation])[derivation.name]
    chain = derivation.chains[0] if derivation.headline is None else derivation.headline
    main = next(one for one in found if one.chain == chain)
    assert main.outcome == "derived" and main.working and operations <= set(main.operations)
    equations = [one for one in found if one.chain.relation == "="]
    assert {one.outcome for one in equations} == {"derived"}
    assert sum(bool(one.formula) for one in found) == sum(
        bool(f.maximum) for f in derivation.formulas
    )
    assert "failed" not in {one.outcome for one in found}


@pytest.mark.parametrize(
    "chain",
    [
        log_derivative.score,
        log_derivative.exponential_case,
        gaussian_kl.general,
        gaussian_kl.diagonal,
        beta_vae.attained,
        free_bits.best_divergence,
    ],
    ids=lambda chain: chain.title,
)
def test_a_spoiled_result_fails(chain):
    (found,) = attempts(ending(chain, chain.end * 1001 / 1000))
    assert found.outcome == "failed" and "SymPy gives" in found.reason


@pytest.mark.parametrize(
    "chain",
    [
        ending(log_derivative.zero_mean, real("phi")),
        ending(gaussian_kl.zero_at_prior, gaussian_kl.s),
        ending(gaussian_kl.gradient_in_mean, 0 * x),
        ending(log_derivative.unbiased, -log_derivative.unbiased.end),
        Chain(Sum(k, (k, 1, n)), [n >= 0]).eq(n**2),
    ],
    ids=lambda chain: str(chain.start),
)
def test_a_wrong_last_line_fails(chain):
    assert attempts(chain)[0].outcome == "failed"


@pytest.mark.parametrize("module", [beta_vae, free_bits])
def test_a_bound_just_below_the_maximum_fails(module):
    low = Chain(module.upper_bound.start, module.upper_bound.given).le(
        module.upper_bound.end - 1e-6
    )
    formula = next(one for one in module.derivation.formulas if one.maximum)
    assert attempts(low, formulas=[formula])[0].outcome == "failed"


def test_a_formula_that_is_right_in_one_regime_only_fails():
    formula = next(one for one in beta_vae.derivation.formulas if one.name == "beta_vae_t")
    never_collapses = ending(formula.chain, beta_vae.beta * beta_vae.sigma2 / beta_vae.lam)
    (found,) = attempts(formulas=[replace(formula, chain=never_collapses)])
    assert found.outcome == "failed" and found.formula == "beta_vae_t"


def test_the_lines_between_play_no_part():
    (found,) = attempts(Chain(MOMENT.start).eq(0, "a slip").eq(MOMENT.end))
    assert (found.outcome, found.found) == ("derived", "s**2 + y**2")


@pytest.mark.parametrize(
    "chain",
    [
        Chain(Integral(x * exp(-s * x), (x, 0, oo))).eq(1 / s**2),
        Chain(E(Uniform(x, 0, s), x**2)).eq(s**2 / 3),
        Chain(E(Normal(x, 0, sd=1), sin(s * x) ** 2)).eq((1 - exp(-2 * s**2)) / 2),
        Chain(Sum(k, (k, 1, n)), [n >= 0]).eq(n * (n + 1) / 2),
        Chain(Limit(sin(x) / x, x, 0)).eq(1),
        Chain(Derivative(x**3, x, at=y + 1)).eq(3 * (y + 1) ** 2),
        Chain(Derivative(x**2, x), [Eq(x, 3)]).eq(6),
        Chain(Max(x, y) + Min(x, y)).eq(x + y),
        Chain(Max(x, y), [x > y]).eq(x),
        Chain(log(s)).le(s - 1),
        Chain(Integral(abs(s), (s, -1, 1))).eq(1),
        Chain(sympy.lowergamma(1, sympy.Symbol("x", real=True))).eq(1 - exp(-x)),
    ],
    ids=lambda chain: str(chain.start),
)
def test_a_chain_of_ones_own_is_derived(chain):
    assert attempts(chain)[0].outcome == "derived"


@pytest.mark.parametrize(
    "chain",
    [
        Chain(sqrt(x**2)).eq(x),
        Chain(Max(x, 1000)).eq(1000),
        Chain(log(s)).lt(s - 1),
        Chain(x**3 - 3 * x).le(2),
        Chain(Min(x, y), [x > y]).eq(x),
        Chain(0).lt(s).le(1),
        Chain(f(x)).eq(f(y)),
        Chain(u[n + 1], [n >= 1, ForAll(u[k] > 0, (k, 1, n))]).gt(0),
        Chain(Derivative(x**2, x), [Eq(x, 3)]).eq(0),
    ],
    ids=lambda chain: str(chain.start),
)
def test_a_false_chain_is_not_derived(chain):
    assert attempts(chain)[0].outcome != "derived"


@pytest.mark.parametrize(
    "chain",
    [
        Chain(f(x), [ForAll(Eq(f(y), y), y)]).eq(x),
        Chain(u[1], [ForAll(Eq(u[k], 2), k)]).eq(2),
        Chain(x, [Eq(x**3, 8)]).eq(2),
        Chain(sqrt(x) * sqrt(y)).eq(sqrt(x * y)),
        Chain(E(Bernoulli(x, y), x)).ge(0),
        Chain(s / 3).eq(s * (1 / 3)),
        Chain(trace(matrix("A", n, n))).eq(trace(matrix("A", n, n).T)),
        Chain(Grad(Integral(f(x + y), x), y)).eq(0),
    ],
    ids=lambda chain: str(chain.start),
)
def test_what_holds_wherever_it_is_defined_never_fails(chain):
    assert attempts(chain)[0].outcome != "failed"


def test_a_wrong_integral_of_sympys_fails_no_true_claim(in_process, monkeypatch):
    right = values.integral
    monkeypatch.setattr(values, "integral", lambda *arguments: 2 * right(*arguments))
    found = route.of_chain(MOMENT, [], 60)
    assert found.outcome == "could not" and "mpmath bears out the claim" in found.reason


def test_a_maximum_that_sympy_misses_fails_no_true_formula(in_process, monkeypatch):
    top = Maximum(-(x**4) / 4 + s * x**2 / 2, {x: (-2, 2)})
    formula = Formula("top", [s], Chain(s**2 / 4).eq(s * s / 4), maximum=top)
    monkeypatch.setattr(sympy, "solve", lambda slopes, unknowns, **_: [{unknowns[0]: sympy.S.Zero}])
    found = route.of_maximum(formula, 60)
    assert found.outcome == "could not" and "missed the maximum" in found.reason


def test_running_out_of_budget_is_no_failure(monkeypatch):
    def killed(*arguments, **options):
        raise WorkerError("the worker was killed")

    monkeypatch.setattr(run.Crew, "call", killed)
    assert attempts(MOMENT)[0].outcome == "could not"


def test_every_format_shows_each_outcome_and_no_verdict_moves():
    A = matrix("A", n, n)
    beyond = Chain(trace(A), title="A trace").eq(trace(A.T))
    spoiled = replace(ending(MOMENT, y**2 + s), title="A slip")
    good, bad = Derivation("good", "G", [MOMENT, beyond]), Derivation("bad", "B", [spoiled])
    report = pipeline.run([good, bad]).report
    first, second = json.loads(document(report))["derivations"]
    assert (first["verdict"], first["passed"]) == ("proved", True)
    assert [one["outcome"] for one in first["sympy"]] == ["derived", "could not"]
    assert [
        (c["method"], c["theorem"], c["passed"]) for c in first["checks"] + second["checks"]
    ] == [
        ("sympy", "1.1", True),
        ("sympy", "2.1", False),
    ]
    console = Console(width=200)
    with console.capture() as captured:
        terminal.summarise(console, report)
    assert "good, by SymPy (integrate, simplify)" in captured.get()
    assert "bad, A slip, by SymPy: failed" in captured.get()
    for page in (latex.document(report), html.document(report)):
        assert "SymPy could not" in page and "Failed: SymPy gives" in page
