import pytest

from derive import Chain, InputError, emit, real, sqrt

x, y = real("x"), real("y")


def test_a_chain_is_its_last_line_under_its_assumptions():
    chain = Chain(sqrt(x**2) + y - y, given=[x > 0], title="A root").eq(x)
    function = emit(chain)
    assert function(3) == 3
    assert all(words in function.__doc__ for words in ("A root", "sqrt(x²)", "Assumes x > 0"))


def test_a_chain_of_bounds_is_refused():
    with pytest.raises(InputError, match=r"chain\.end"):
        emit(Chain(x).le(x + 1))


@pytest.mark.slow
def test_jax_does_not_round_a_lone_argument_first():
    jax = pytest.importorskip("jax")
    function = emit(x - 2**24, target="jax")
    for value in (2**24 + 1, [2**24 + 1], jax.numpy.int32(2**24 + 1)):
        for found in (function(value), jax.jit(lambda value=value: function(value))()):
            assert (found.sum(), found.dtype) == (1, "float32")
    assert jax.jit(function)(jax.numpy.int32(2**24 + 1)) == 1
    assert jax.grad(lambda at: function([at, 0.1]).sum())(2.0) == 1
