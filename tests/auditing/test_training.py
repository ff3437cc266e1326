"""Code that is right at small inputs, and would still ruin training, beside code that would not."""

import pytest

from derive import Max, Sum, audit, exp, indexed, integer, log, positive, real

torch = pytest.importorskip("torch")
F, Normal = torch.nn.functional, torch.distributions.Normal

x, y, j, k, K = real("x"), real("y"), integer("j"), integer("k"), integer("K")
z, w = indexed("z"), indexed("w")
QUICK = {"dtypes": ["float32"]}
CHANCE = [y >= 0, y <= 1]
SIGMOID = 1 / (1 + exp(-x))
CROSS_ENTROPY = -(y * log(SIGMOID) + (1 - y) * log(1 - SIGMOID))


def softmax(logits):
    return exp(logits[j]) / Sum(exp(logits[k]), (k, 1, K))


ENTROPY = -Sum(softmax(z) * log(softmax(z)), (j, 1, K))


def kinds(result):
    return {error.kind for error in result.errors}


def kl(mu, logvar):
    return -0.5 * (1 + logvar - mu**2 - logvar.exp())


@pytest.mark.parametrize(
    "function",
    [
        lambda mu, logvar: kl(mu, logvar.data),
        lambda mu, logvar: kl(mu, logvar).detach(),
        lambda mu, logvar: torch.tensor(kl(mu, logvar).sum().item(), dtype=mu.dtype),
        lambda mu, logvar: torch.from_numpy(kl(mu, logvar).numpy()),
        lambda mu, logvar: (mu * mu.detach() + logvar.expm1() - logvar) / 2,
        lambda mu, logvar: (mu**2 + logvar.exp().sub_(1) - logvar) / 2,
        lambda mu, logvar: kl(torch.where(mu > 5, mu.detach(), mu), logvar),
        lambda mu, logvar: kl(torch.cat([mu[:, :64], mu[:, 64:].detach()], 1), logvar),
        lambda mu, logvar: kl(torch.cat([mu[:1], mu[1:].detach()]), logvar).mean(),
        torch.no_grad()(kl),
    ],
)
def test_a_lost_gradient_fails(function):
    assert kinds(audit(function, "kl_standard_normal", **QUICK)) == {"gradient"}


def test_a_gradient_may_be_stopped_on_purpose():
    def stopped(x, y):
        return (x - y.detach()) ** 2

    assert not audit(stopped, (x - y) ** 2, **QUICK)
    assert audit(stopped, (x - y) ** 2, constants=["y"], strict=True, **QUICK)
    assert not audit(stopped, (x - y) ** 2, constants=["x"], **QUICK)
    labelled = audit(lambda x, target: stopped(x, target), (x - y) ** 2, **QUICK)
    assert labelled.passed
    assert [warning.kind for warning in labelled.warnings] == ["gradient"]


def test_a_formula_that_is_a_gradient_needs_none():
    assert audit(torch.no_grad()(lambda mu, s: mu.clone()), "kl_gradient_mu", **QUICK)


def test_a_slope_that_is_wrong_only_at_a_kink_is_a_warning(only):
    def stable(x, y):
        return x.clamp(min=0) - x * y + torch.log1p(torch.exp(-x.abs()))

    result = audit(stable, CROSS_ENTROPY, given=CHANCE)
    assert result.passed, result
    assert only(result, "gradient").example.inputs["x"] == 0


@pytest.mark.slow
def test_a_gradient_is_judged_only_along_the_simplex():
    def entropy(u):
        return torch.distributions.Categorical(probs=u).entropy()

    result = audit(entropy, "entropy_categorical", **QUICK)
    assert "gradient" not in kinds(result)
    assert "gradient" in kinds(audit(lambda u: entropy(u.detach()), "entropy_categorical", **QUICK))


@pytest.mark.parametrize("draw", ["rsample", "sample"])
def test_an_estimator_must_pass_its_gradient_through_its_draws(draw):
    def sampled(mu, logvar):
        q = Normal(mu, (logvar / 2).exp())
        code = getattr(q, draw)()
        return q.log_prob(code) - Normal(0.0, 1.0).log_prob(code)

    result = audit(sampled, "kl_standard_normal", samples=2**16)
    assert kinds(result) == ({"gradient"} if draw == "sample" else set())


def through_sigmoid(x, y):
    return -(y * x.sigmoid().log() + (1 - y) * (1 - x.sigmoid()).log())


def test_a_cross_entropy_through_a_sigmoid_fails_from_17():
    result = audit(through_sigmoid, CROSS_ENTROPY, given=CHANCE)
    (error,) = [e for e in result.errors if (e.kind, e.dtype) == ("overflow", "float32")]
    assert error.example.inputs["x"] == 17
    assert {error.dtype for error in result.errors} == {"float64", "float32"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "against", "kind"),
    [
        (lambda x, y: F.binary_cross_entropy(x.sigmoid(), y), CROSS_ENTROPY, "precision"),
        (lambda x: x.exp().log1p(), log(1 + exp(x)), "overflow"),
        (lambda x: -x.sigmoid().log(), log(1 + exp(-x)), "overflow"),
        (lambda t, x: (-t * x).exp().log1p(), log(1 + exp(-real("t") * x)), "overflow"),
        (lambda x: (1 - x.tanh() ** 2).log(), log(4 / (exp(x) + exp(-x)) ** 2), "overflow"),
        (lambda x: torch.where(x > 20, x, x.exp().log1p()), log(1 + exp(x)), "nan-gradient"),
        (lambda z: z.exp().sum(-1).log(), log(Sum(exp(z[j]), (j, 1, K))), "overflow"),
    ],
)
def test_a_loss_that_breaks_at_a_confident_logit_fails(function, against, kind):
    assert kind in kinds(audit(function, against, given=CHANCE, **QUICK))


def guarded_too_late(z):
    p, log_p = z.softmax(-1), z.log_softmax(-1)
    return -torch.where(p > 0, p * log_p, 0).sum(-1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "function",
    [
        lambda z: -(z.softmax(-1) * z.softmax(-1).log()).sum(-1),
        lambda z: -(z.softmax(-1) * z.log_softmax(-1)).sum(-1),
        lambda z: z.logsumexp(-1) - (z.softmax(-1) * z).sum(-1),
        lambda z: (z.logsumexp(-1) - (z.softmax(-1) * z).sum(-1)).nan_to_num(),
        guarded_too_late,
    ],
)
def test_an_entropy_that_breaks_for_a_masked_logit_fails(function):
    (error,) = [x for x in audit(function, ENTROPY, **QUICK).errors if x.kind == "mask"]
    assert -torch.inf in error.example.inputs["z"]


def test_a_cross_entropy_must_bear_a_mask_on_another_class():
    def cross_entropy(z):
        return -(torch.eye(z.shape[-1])[0] * z.log_softmax(-1)).sum(-1)

    assert kinds(audit(cross_entropy, log(Sum(exp(z[k]), (k, 1, K))) - z[1], **QUICK)) == {"mask"}


def masked_entropy(z):
    return -(z.softmax(-1) * z.log_softmax(-1).masked_fill(z.isinf(), 0)).sum(-1)


v = positive("v")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "against"),
    [
        (masked_entropy, ENTROPY),
        (lambda z: torch.distributions.Categorical(logits=z).entropy(), ENTROPY),
        (lambda z: z.logsumexp(-1), log(Sum(exp(z[j]), (j, 1, K)))),
        (lambda w, z: F.cross_entropy(z, w), -Sum(w[j] * log(softmax(z)), (j, 1, K))),
        (
            lambda w, z: F.kl_div(w.log_softmax(-1), z.softmax(-1), reduction="none").sum(-1),
            Sum(softmax(z) * log(softmax(z) / softmax(w)), (j, 1, K)),
        ),
        (lambda x, y: F.binary_cross_entropy_with_logits(x, y), CROSS_ENTROPY),
        (lambda x, y: F.soft_margin_loss(x, y), log(1 + exp(-x * y))),
        (lambda x: F.softplus(x), log(1 + exp(x))),
        (lambda x: F.logsigmoid(x), log(SIGMOID)),
        (lambda x, y: F.mse_loss(x, y), (x - y) ** 2),
        (lambda x, y: F.l1_loss(x, y), abs(x - y)),
        (lambda x: F.relu(1 - x), Max(0, 1 - x)),
        (lambda x, y: F.poisson_nll_loss(x, y), exp(x) - y * x),
        (lambda v, x, y: F.gaussian_nll_loss(x, y, v), (log(v) + (x - y) ** 2 / v) / 2),
    ],
)
def test_right_and_ordinary_losses_pass(function, against):
    result = audit(function, against, given=CHANCE, **QUICK)
    assert result.passed, result


@pytest.mark.slow
def test_the_kl_of_torch_distributions_passes_in_log_scales():
    def divergence(mu_q, log_sigma_q, mu_p, log_sigma_p):
        q, p = Normal(mu_q, log_sigma_q.exp()), Normal(mu_p, log_sigma_p.exp())
        return torch.distributions.kl_divergence(q, p)

    result = audit(divergence, "kl_normal", **QUICK)
    assert result.passed, result
