import numpy as np
import pytest

from derive import InputError, audit, formulas


def test_lost_precision_is_a_warning_unless_strict(zoo, only):
    result = zoo("elementwise")
    assert result.passed
    assert not zoo("elementwise", strict=True).passed
    example = only(result, "cancellation", "float32").example
    mu, logvar = (np.float32(example.inputs[name]) for name in ("mu", "logvar"))
    true = (float(mu) ** 2 + np.expm1(float(logvar)) - float(logvar)) / 2
    assert example.expected == pytest.approx(true)
    assert abs(example.got / true - 1) > 0.01
    assert only(result, "negative", "float32").example.got < 0


def test_careful_code_passes_strictly(zoo):
    result = zoo("careful", strict=True)
    assert result.passed, result
    assert result.dtypes == ("float64", "float32", "float16")


@pytest.mark.parametrize("shape", [None, (2, 4, 8, 8)])
def test_the_usual_clamp_still_overflows_float16_and_no_other_dtype(zoo, only, shape):
    result = zoo("clamped", shape=shape)
    assert "[-30, 20]" in only(result, "clamp").message
    overflow = only(result, "overflow")
    assert (overflow.dtype, overflow.example.inputs["logvar"]) == ("float16", 11.1)
    assert "clamp of logvar at 20 does not prevent" in overflow.message


def test_the_emitted_kl_passes_strictly():
    result = audit(formulas.kl_standard_normal, "kl_standard_normal", strict=True)
    assert result.passed, result


def test_an_added_epsilon_is_a_warning(zoo, only):
    result = zoo("of_std")
    assert result.passed
    assert "std below" in only(result, "guard").message


def test_a_larger_epsilon_is_not_taken_for_a_mistake():
    def kl(mu, std):
        return 0.5 * (mu**2 + std**2 - 1 - np.log(std**2 + 1e-6))

    assert audit(kl, "kl_standard_normal", dtypes=["float32"])


def test_only_the_dtypes_asked_for_are_judged(zoo):
    assert {finding.dtype for finding in zoo("elementwise", dtypes="float32").warnings} == {
        "float32"
    }
    with pytest.raises(InputError, match="NumPy has no bfloat16"):
        zoo("elementwise", dtypes=["bfloat16"])


def test_a_refused_dtype_is_an_error_only_if_it_was_asked_for():
    def kl(mu, logvar):
        assert mu.dtype != np.float16
        return 0.5 * (mu**2 + np.expm1(logvar) - logvar)

    assert audit(kl, "kl_standard_normal").dtypes == ("float64", "float32")
    assert audit(kl, "kl_standard_normal", dtypes=["float16"]).errors[0].kind == "dtype"


def test_an_overwritten_input_is_a_warning(zoo, only):
    assert "input mu," in only(zoo("in_place"), "mutation").message
