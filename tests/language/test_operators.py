"""Each record of an operator is held against everything that must know the operator."""

import math

import mpmath
import numpy as np
import pytest

import derive
from derive import real, to_sympy, vector
from derive.auditing import reference
from derive.auditing.tolerances import Sized
from derive.codegen.accuracy.simulation import Simulation
from derive.codegen.modules import load, plain_source
from derive.documents.verdicts.estimates import Point
from derive.evaluation.floats import Floats
from derive.kernel.calculus.derivatives import derivative
from derive.kernel.tables import DERIVATIVES, VALUES
from derive.language.binding import substitute
from derive.language.latex import to_latex
from derive.language.operators import OPERATORS, spellings
from derive.language.terms import as_term, call
from derive.prover import scope_of
from derive.refuter.differentiation import differentiate

x = real("x")
GRID = [k / 4 for k in range(-10, 11)]
EXPORTED = {"beta": "beta_function", "min": "Min", "max": "Max"}

pytestmark = pytest.mark.parametrize("name", OPERATORS)


def applied(name, at):
    return call(name, at) if OPERATORS[name].arity == 1 else call(name, 2, at)


def is_inside(value, interval):
    ends = (interval.lower, interval.upper)
    return ends[0] < value < ends[1] or (interval.is_closed and value in ends)


def ordinary(name):
    return next(at for at in (0.375, 2.5) if is_inside(at, OPERATORS[name].domain))


def value_of(term):
    return reference.value_of(term, {})


def test_every_evaluator_gives_one_value(name):
    at, term, operator = ordinary(name), applied(name, x), OPERATORS[name]
    column, written = {x: np.array([at])}, derive.Formula("f", [x], derive.Chain(term))
    values = {
        "SymPy": to_sympy(applied(name, at)).evalf(20),
        "floats": Floats(column, 1)(term)[0],
        "the search": Simulation(column, 1)(term)[0],
        "the audit": Sized(column, 1)(term)[0],
        "emitted code": load(plain_source(written))["f"](at),
    }
    if name != "polygamma":  # of which they know only the order 0
        values["estimates"] = Point(0, values={x: at}).of(term)
    arguments = [float(arg.data) for arg in applied(name, at).args]
    if operator.array:
        values["arrays"] = operator.on_floats(*arguments)
    if own := spellings("mpmath").get(name):
        values["mpmath"] = getattr(mpmath, own)(*arguments)
    expected = dict.fromkeys(values, value_of(applied(name, at)))
    assert {route: float(found) for route, found in values.items()} == pytest.approx(expected)


def test_it_is_written_converted_and_printed(name):
    function = abs if name == "abs" else getattr(derive, EXPORTED.get(name, name))
    term = applied(name, x)
    assert function(*term.args) is term
    assert as_term(to_sympy(term)).op == name
    assert applied(name, vector("v", 3)).shape
    for printed in (str, to_latex):
        others = {printed(applied(other, x)) for other in OPERATORS.keys() - {name}}
        assert printed(term) not in others


def test_the_kernel_and_the_refuter_have_its_slope(name):
    assert name in VALUES and name in DERIVATIVES
    at, step, term = as_term(ordinary(name)), as_term(1e-12), applied(name, x)
    quotient = value_of((applied(name, at + step) - applied(name, at - step)) / (2 * step))
    for slope in (derivative(term, x), differentiate(term, x)):
        assert value_of(substitute(slope, {x: at})) == pytest.approx(quotient, rel=1e-9)


def test_its_domain_and_range(name):
    operator = OPERATORS[name]
    for at in GRID:
        value, is_allowed = value_of(applied(name, at)), is_inside(at, operator.domain)
        is_pole = name in ("gamma", "factorial", "polygamma") and at <= 0 and at % 1 == 0
        assert is_pole or math.isfinite(value) == is_allowed
        assert math.isnan(value) or is_inside(value, operator.range)
        if not is_allowed:
            assert scope_of().gaps(applied(name, at))
