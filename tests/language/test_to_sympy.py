import pytest
import sympy

from derive import (
    KL,
    Categorical,
    Chain,
    Density,
    Derivative,
    E,
    Entropy,
    Family,
    InputError,
    Integral,
    Matrix,
    Normal,
    check_chain,
    det,
    diag,
    emit,
    exp,
    hadamard,
    identity,
    integer,
    inverse,
    log,
    matrix,
    named,
    oo,
    point,
    positive,
    prove,
    real,
    squared_norm,
    to_sympy,
    trace,
    vector,
)

x, s = real("x"), positive("s")
X, S = sympy.Symbol("x", real=True), sympy.Symbol("s", positive=True)


def test_symbols_keep_their_declarations_and_names_are_written_out():
    assert to_sympy(named("r", log(s) + x**2)) == sympy.log(S) + X**2
    assert to_sympy(0.1) == sympy.Rational(1, 10)
    assert to_sympy(x < s) == (X < S)


def test_an_expectation_is_an_integral_left_undone():
    mean = to_sympy(E(Normal(x, 0, sd=s), x**2))
    assert isinstance(mean, sympy.Integral) and sympy.simplify(mean.doit()) == S**2
    divergence = to_sympy(KL(Normal(x, 1, sd=1), Normal(x, 0, sd=1)))
    assert float(divergence.evalf(8)) == pytest.approx(0.5)


def test_a_declaration_does_not_reach_a_bound_variable():
    assert to_sympy(Integral(abs(s), (s, -1, 1))).doit() == 1


def test_matrices_have_their_values():
    A, v = matrix("A", 2, 2), vector("v", 2)
    a, w = sympy.ImmutableMatrix([[1, 2], [3, 5]]), sympy.ImmutableMatrix([2, 7])
    for term, expected in [
        (inverse(A).T @ v / 2 - 3 * v, a.inv().T * w / 2 - 3 * w),
        (det(A) + trace(A + identity(2)) + A[2, 1] + squared_norm(v), -1 + 8 + 3 + 53),
        (hadamard(A, A.T), sympy.Matrix([[1, 6], [6, 25]])),
        (diag(v) @ exp(v), sympy.Matrix([2 * sympy.exp(2), 7 * sympy.exp(7)])),
        (Derivative(A[1, 2] ** 2, A), sympy.Matrix([[0, 4], [0, 0]])),
        (A[:, 2] + Matrix([[1], [0]]), sympy.Matrix([3, 5])),
    ]:
        converted = to_sympy(term)
        converted = converted.as_explicit() if converted.is_Matrix else converted
        assert converted.subs({to_sympy(A): a, to_sympy(v): w}).doit() == expected


def test_what_sympy_lacks_is_named():
    z = point("z")
    with pytest.raises(InputError, match="SymPy has no counterpart"):
        to_sympy(E(Density("q", z), 1))


@pytest.mark.parametrize(
    "value",
    [sympy.lowergamma(S, X), sympy.besselj(0, X), sympy.hyper([1, 2], [3], X), sympy.Mod(X, 3)],
    ids=str,
)
def test_a_function_that_derive_lacks_gives_unknown_with_its_name(value):
    name = type(value).__name__
    results = [
        prove(value, "=", value),
        prove(value, "=", value + 1),
        prove(x, "=", 0, given=[value > 1]),
        *check_chain(Chain(x).eq(value)).steps,
    ]
    for result in results:
        assert result.verdict == "unknown" and name in result.reason and name in repr(result)
    with pytest.raises(InputError, match=name):
        emit(x + value, [x, s])


def test_such_a_function_is_found_inside_a_law_and_converts_back():
    law = Family("K", x, [], sympy.besselk(0, X), support=(0, oo))
    assert "besselk" in prove(E(law(x), 1), "=", 1).reason
    assert to_sympy(x + sympy.lowergamma(S, X)) == X + sympy.lowergamma(S, X)


def test_what_sympy_refuses_to_build_is_an_input_error():
    masses = [sympy.Rational(1, 2), 0, sympy.Rational(1, 2)]
    with pytest.raises(InputError, match="no counterpart"):
        to_sympy(Entropy(Categorical(integer("k"), masses)))
