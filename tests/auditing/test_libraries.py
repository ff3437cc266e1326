import pytest

pytestmark = pytest.mark.slow

QUICK = {"dtypes": ["float32"]}


@pytest.mark.parametrize(
    "name",
    [
        "textbook",
        "methods_only",
        "distributions",
        "in_place",
        "item",
        "single_only",
        "Loss",
        "module",
        "LearntPrior",
    ],
)
def test_correct_torch_code_passes(zoo, name):
    result = zoo(name, of="torch", **QUICK)
    assert result.passed, result
    assert result.library == "torch"
    assert "gradient" not in {finding.kind for finding in result.warnings}


def test_the_kl_of_latent_diffusion(zoo, only):
    result = zoo("latent_diffusion", of="torch")
    assert result.passed
    assert result.dtypes == ("float64", "float32", "float16", "bfloat16")
    assert only(result, "overflow").dtype == "float16"
    assert "leaves axis 4" in only(result, "axis").message
    assert "nan-gradient" not in {finding.kind for finding in result.findings}


@pytest.mark.parametrize(
    ("of", "name", "kind"),
    [
        ("torch", "negated", "sign"),
        ("torch", "heavy_module", "factor"),
        ("torch", "variance_as_scale", "convention"),
        ("jax", "as_log_sigma", "convention"),
        ("jax", "through_a_helper", "sign"),
    ],
)
def test_a_mistake_is_named(zoo, of, name, kind):
    result = zoo(name, of=of)
    assert (result.library, [finding.kind for finding in result.errors]) == (of, [kind])


@pytest.mark.parametrize(("of", "name"), [("torch", "through_norm"), ("jax", "guarded")])
def test_a_nan_gradient_is_found(zoo, only, of, name):
    result = zoo(name, of=of, **QUICK)
    assert not result
    assert only(result, "nan-gradient").example.inputs == {"mu": 0, "logvar": 0}


@pytest.mark.parametrize("of", ["torch", "jax"])
def test_a_detached_argument_fails(zoo, of):
    (error,) = zoo("detached", of=of, **QUICK).errors
    example = error.example
    assert (example.inputs["mu"], example.got, example.expected) == (1, 0, 1)


def test_a_mapped_jax_function_passes(zoo):
    assert zoo("mapped", of="jax", **QUICK).reductions[0].summed == (1,)


def test_a_sampled_kl_is_an_estimator(zoo):
    assert zoo("sampled", of="torch", samples=2**16)
    assert zoo("sampled_too_wide", of="torch", samples=2**16).errors[0].kind == "bias"


def test_a_jax_estimator_that_stops_its_gradient_fails(zoo):
    assert [x.kind for x in zoo("stopped", of="jax", samples=2**16).errors] == ["gradient"]


def test_a_jax_estimator_is_handed_keys(zoo):
    result = zoo("pathwise", "score_gradient_normal", of="jax", samples=2**16)
    assert result.passed
    assert result.measurements[0].variance == pytest.approx(18, rel=0.1)
