from itertools import product

import numpy as np
import pytest

from derive import audit

VIDEO = (3, 4, 2, 5, 7)


def elementwise(mu, logvar):
    return 0.5 * (mu**2 + np.exp(logvar) - 1 - logvar)


@pytest.mark.parametrize(
    ("name", "shape", "summed", "averaged", "factor"),
    [
        ("elementwise", (3, 5), (), (), 1),
        ("last_axis", (3, 5, 7), (2,), (), 1),
        ("total", (3, 5), (0, 1), (), 3),
        ("overall_mean", (3, 5, 7), (), (0, 1, 2), 1 / 35),
        ("per_batch", VIDEO, (1, 2, 3, 4), (0,), 1),
        ("flattened", VIDEO, (1, 2, 3, 4), (), 1),
        ("images_then_mean", VIDEO, (1, 2, 3), (0, 4), 1 / 7),
        ("matrices_only", (3, 5), (1,), (), 1),
        ("twenty_latents", (3, 20), (1,), (0,), 1),
        ("squeezed", (3, 5), (1,), (0,), 1),
    ],
)
def test_a_correct_function_passes_and_its_reduction_is_named(
    zoo, name, shape, summed, averaged, factor
):
    result = zoo(name, dtypes=["float64"])
    assert result.passed, result
    (found,) = [each for each in result.reductions if each.shape == shape]
    assert (found.summed, found.averaged) == (summed, averaged)
    assert found.beta_factor == pytest.approx(factor)


@pytest.mark.slow
@pytest.mark.parametrize("fates", list(product("smk", repeat=3)), ids="".join)
def test_every_consistent_reduction_of_three_axes_passes(fates):
    summed, averaged = (tuple(i for i in range(3) if fates[i] == fate) for fate in "sm")

    def kl(mu, logvar):
        _, _, _ = mu.shape
        return elementwise(mu, logvar).sum(summed, keepdims=True).mean(averaged)

    result = audit(kl, "kl_standard_normal", dtypes=["float64"])
    assert result.passed, result
    assert [(each.summed, each.averaged) for each in result.reductions] == [(summed, averaged)]


@pytest.mark.parametrize("shape", [None, (2, 4, 3, 8, 6)])
def test_a_sum_over_the_axes_of_an_image_leaves_one_of_a_video(zoo, only, shape):
    warning = only(zoo("images", shape=shape), "axis")
    assert warning.severity == "warning"
    assert "leaves axis 4" in warning.message
    assert f"by {(shape or VIDEO)[4]} at" in warning.message


@pytest.mark.parametrize(("name", "shape"), [("flattened", None), ("images", (2, 4, 8, 8))])
def test_a_sum_over_the_whole_sample_leaves_none(zoo, name, shape):
    assert "axis" not in {finding.kind for finding in zoo(name, shape=shape).findings}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("constant_once", "counts -1/2 once"),
        ("mixed_reductions", "but averages mu²/2"),
        ("first_sample", "no sum or mean"),
    ],
)
def test_an_inconsistent_reduction_fails_with_two_entries(zoo, name, words):
    (error,) = zoo(name).errors
    assert words in error.message
    assert np.size(error.example.inputs["mu"]) == 2


def test_a_size_in_the_code_is_right_at_that_shape_alone(zoo):
    assert zoo("fixed_batch", shape=(32, 5)).reductions[0].averaged == (0,)
    assert not zoo("fixed_batch", shape=(16, 5))


def test_a_factor_does_not_hide_in_a_fixed_shape(zoo):
    assert zoo("doubled", shape=(3, 5)).errors[0].kind == "factor"


@pytest.mark.parametrize(
    ("against", "is_kl"),
    [("kl_diagonal_normal", True), ("kl_gradient_mu", False), ("mean_square_normal", False)],
)
def test_the_effective_beta_is_told_only_of_a_kl_term(against, is_kl):
    def loss(mu, s):
        kl = (mu**2 + s**2 - 1) / 2 - np.log(s)
        terms = kl if is_kl else mu if "gradient" in against else mu**2 + s**2
        return terms.sum(axis=(1, 2, 3)).mean()

    result = audit(loss, against, dtypes=["float64"])
    assert result.passed, result
    told = [x for x in result.findings if x.kind in ("reduction", "axis")]
    assert {x.kind for x in told if "β" in x.message} == ({"reduction", "axis"} if is_kl else set())
