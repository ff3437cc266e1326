import numpy as np
import pytest

from derive import Sum, audit, exp, indexed, integer, log, squared_norm, vector

QUICK = {"dtypes": ["float64"]}
j, K = integer("j"), integer("K")
z = indexed("z")


def kl(mu, logvar):
    return 0.5 * (mu**2 + np.exp(logvar) - 1 - logvar)


@pytest.mark.parametrize(
    ("reduced", "words"),
    [
        (lambda x: np.atleast_1d(x)[..., :64].sum(), "axis 1 has 65 entries"),
        (lambda x: x[:, :64].mean(), "axis 1 has 65 entries"),
        (lambda x: x[:, -512:].sum(1), "axis 1 has 513 entries"),
        (lambda x: x[:, :64], "axis 1 has 65 entries"),
        (lambda x: x[:256].sum(1).mean(), "axis 0 has 257 entries"),
        (lambda x: x[:, :32768].sum(), "axis 1 has"),
        (lambda x: x[:, :, :32, :].sum((1, 2, 3)), "axis 2 has 33 entries"),
        (lambda x: x.sum() / min(len(x), 128), "axis 0 has 129 entries"),
        (lambda x: x[:, : x.shape[1] // 32 * 32 or None].sum(), "axis 1 has"),
        (lambda x: np.log(np.exp(x / 10).prod(1)) * 10, "axis 1 has"),
    ],
)
def test_what_goes_wrong_only_on_a_long_axis_fails(only, reduced, words):
    result = audit(lambda mu, logvar: reduced(kl(mu, logvar)), "kl_standard_normal", **QUICK)
    assert words in only(result, "size").message
    assert not result


@pytest.mark.parametrize(
    "reduced",
    [
        lambda x: x.astype(np.float32).sum(0),
        lambda x: x.astype(np.float32).cumsum(1)[:, -1].mean(),
        lambda x: sum(x[:, i : i + 64].sum() for i in range(0, x.shape[1], 64)),
        lambda x: x @ np.ones(512)[: x.shape[-1]],
    ],
)
def test_rounding_blocks_and_a_refusal_of_long_axes_pass(reduced):
    result = audit(lambda mu, logvar: reduced(kl(mu, logvar)), "kl_standard_normal", **QUICK)
    assert result.passed, result


@pytest.mark.parametrize("kept", [None, 64])
@pytest.mark.parametrize(
    ("against", "function"),
    [
        (log(Sum(exp(z[j]), (j, 1, K))), lambda z, n: np.logaddexp.reduce(z[..., :n], -1)),
        (squared_norm(vector("z", K)), lambda z, n: (z[..., :n] ** 2).sum(-1)),
        (2 * vector("z", K), lambda z, n: 2 * z[..., :n]),
    ],
)
def test_every_entry_of_a_long_vector_must_count(against, function, kept):
    result = audit(function, against, settings={"n": kept}, **QUICK)
    assert [error.kind for error in result.errors] == ["size"] * bool(kept)


def test_order_may_matter_where_it_does_to_the_formula():
    def discounted(z):
        return z @ 0.5 ** np.arange(1, z.shape[-1] + 1)

    assert audit(discounted, Sum(z[j] / 2**j, (j, 1, K)), **QUICK)


def test_a_vector_of_fixed_length_is_not_lengthened():
    assert audit(lambda z: (z[..., :3] ** 2).sum(-1), squared_norm(vector("z", 3)), **QUICK)


@pytest.mark.parametrize("kept", [None, 64])
def test_an_estimator_must_count_every_latent(kept):
    def sampled(mu, logvar, eps):
        draw = mu + np.exp(logvar / 2) * eps
        return ((draw**2 - eps**2 - logvar) / 2)[:, :kept].sum(1)

    result = audit(sampled, "kl_standard_normal", samples=2**16)
    assert [error.kind for error in result.errors] == ["size"] * bool(kept)
