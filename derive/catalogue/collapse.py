"""What posterior collapse is in the linear β-VAE, how it is measured, and what survives it."""

from derive import (
    KL,
    Chain,
    Density,
    Derivation,
    E,
    ForAll,
    Formula,
    Function,
    Independent,
    Max,
    Maximum,
    Ne,
    Normal,
    Piecewise,
    Sum,
    Term,
    Var,
    define,
    exp,
    finite,
    half,
    indexed,
    integer,
    log,
    named,
    pi,
    point,
    real,
    sqrt,
)
from derive.catalogue import beta_vae
from derive.catalogue.beta_vae import a_star, best_share, objective, s_star, t_star, u
from derive.catalogue.experiments.collapse import experiment
from derive.catalogue.linear_vae import (
    MeanKL,
    a,
    b,
    beta,
    data,
    encoder,
    lam,
    model,
    prior,
    s,
    search_box,
    sigma2,
    x,
    z,
)
from derive.catalogue.references import BURDA, JEFXIONG, KINGMA_FREE_BITS

at_prior = (
    Chain(MeanKL(0, 1), given=[lam > 0], title="The KL vanishes at a = 0, s = 1")
    .eq(E(data, KL(prior, prior)), "the encoder is the prior, whatever x is")
    .eq(0, "a law does not diverge from itself")
)

only_there = (
    Chain(
        MeanKL(a, s),
        given=[lam > 0, s > 0, Ne(a, 0) | Ne(s, 1)],
        title="It vanishes nowhere else",
    )
    .eq(
        half * a**2 * lam + half * (s**2 - 1 - log(s**2)),
        "the data-averaged KL",
        using=beta_vae.divergence,
    )
    .gt(0, "neither part is negative; the first is 0 only at a = 0, the second only at s = 1")
)

Activity = define("A", [a, s], Var(data, E(encoder, z)))

activity = (
    Chain(
        Activity(a, s),
        given=[lam > 0, s > 0],
        title="The activity of a dimension",
        note="It measures how far the mean of the code moves with the data.",
    )
    .eq(Var(data, a * x), "the encoder's mean")
    .eq(a**2 * lam, "x has variance λ")
)

best_activity = (
    Chain(Activity(a_star, s_star), given=model, title="The activity at the optimum")
    .eq(a_star**2 * lam, "the activity", using=activity)
    .eq(1 - t_star, "the optimal weight", using=beta_vae.attained)
)

ratio = beta * sigma2 / lam
barely_alive = [*model, ratio >= 0.99, ratio < 1]

missed = (
    Chain(
        0,
        given=barely_alive,
        title="Counterexample: the usual test misses a live dimension",
        note="A dimension is commonly called active if its activity exceeds 0.01. In this band "
        "the test calls it dead, although its code still depends on x.",
    )
    .lt(1 - ratio, "β is below the threshold of collapse", using=beta_vae.alive)
    .eq(Activity(a_star, s_star), "here t* = βσ²/λ", using=best_activity)
    .le(0.01, "βσ²/λ ≥ 0.99")
)

C = real("c", "C")
source = point("x")
any_data = Density("p_x", source)
rate = Function("k")(source)

order = Chain(
    E(any_data, Max(rate, C)),
    given=[finite(E(any_data, rate)), finite(E(any_data, Max(rate, C)))],
    title="Free bits: the order matters",
    note="Here k(x) is the KL of the data point x, in any model. Flooring it point by point "
    "charges at least as much as flooring its average.",
).ge(Max(E(any_data, rate), C), "Jensen's inequality: the maximum is convex")

plain_rate = KL(Normal(z, x, sd=1), prior)
unit_data = Normal(x, 0, variance=1)

strict_order = (
    Chain(
        E(unit_data, Max(plain_rate, half)),
        title="Counterexample: the two orders differ",
        note="Take λ = a = s = 1 and C = ½. The average KL just uses up the free bits, but the "
        "points with |x| > 1 exceed them.",
    )
    .eq(E(unit_data, Max(x**2 / 2, half)), "the Gaussian KL")
    .eq(half + exp(-half) / sqrt(2 * pi), "cut the line at ±1")
    .gt(half, "the second term is positive")
    .eq(Max(E(unit_data, plain_rate), half), "the average KL is ½")
)

j, K = integer("j"), integer("K")
coordinates = (j, 1, K)
lams, As, Bs, Ss = indexed("lam", r"\lambda"), indexed("a"), indexed("b"), indexed("s")
spectrum = [K >= 1, beta > 0, sigma2 > 0, ForAll(lams[j] > 0, coordinates)]
scales = ForAll(Ss[j] > 0, coordinates)

xs = Independent(Normal(x, 0, variance=lams[j]), coordinates, name="P_x")
zs = Independent(Normal(z, As[j] * xs[j], sd=Ss[j]), coordinates, name="Q")
priors = Independent(Normal(z, 0, variance=1), coordinates, name="P_z")
whole = named(
    "F_K",
    -E([xs, zs], Sum((xs[j] - Bs[j] * zs[j]) ** 2, coordinates)) / (2 * sigma2)
    - beta * E(xs, KL(zs, priors)),
)
F = define("F", [lam, a, b, s], objective(a, b, s).args[0])

separable = Chain(
    whole,
    given=[*spectrum, scales],
    title="Independent coordinates",
    note="Each coordinate has its own variance and its own weights. No two terms share a "
    "weight, so each is maximised by itself.",
).eq(Sum(F(lams[j], As[j], Bs[j], Ss[j]), coordinates), "the error and the KL are both sums")

share = define("t*", [lam], best_share, r"t^\star")
J = define("J", [lam, u], -lam * u / (2 * sigma2) + beta / 2 * log(u))

shares = indexed("t")

reduced = Chain(
    Sum(F(lams[j], As[j], Bs[j], Ss[j]), coordinates),
    given=[*spectrum, scales],
    title="Only each coordinate's share of noise matters",
).le(
    Sum(J(lams[j], Ss[j] ** 2 / (As[j] ** 2 * lams[j] + Ss[j] ** 2)), coordinates),
    "the best decoder and the best scale, term by term",
    using=[beta_vae.best_decoder, beta_vae.best_scale],
)

bound = Chain(
    Sum(J(lams[j], shares[j]), coordinates),
    given=[*spectrum, ForAll((shares[j] > 0) & (shares[j] <= 1), coordinates)],
    title="Each coordinate has the optimum of one dimension",
).le(
    Sum(J(lams[j], share(lams[j])), coordinates),
    "the global maximum, term by term",
    using=beta_vae.upper_bound,
)


def count(condition: Term) -> Term:
    return Sum(Piecewise((1, condition), (0, True)), coordinates)


best_rate = define("KL*", [lam], -half * log(share(lam)), r"\overline{\mathrm{KL}}^\star")

live = (
    Chain(
        count(best_rate(lams[j]) > 0),
        given=spectrum,
        title="The number of live dimensions",
        note="A dimension is alive if its KL at the optimum is positive. The sums agree term by "
        "term, so the live dimensions are exactly those whose variance exceeds βσ².",
    )
    .eq(count(share(lams[j]) < 1), "the KL at the optimum", using=beta_vae.best_divergence)
    .eq(count(lams[j] > beta * sigma2), "t* < 1 exactly when λ > βσ²")
)

derivation = Derivation(
    name="collapse",
    title="Posterior collapse",
    motivation="A latent dimension has collapsed when its encoder ignores the data and equals "
    "the prior. In the linear β-VAE this is no failure of training: it is the optimum for every "
    "direction whose variance is at most βσ². The model also shows what the usual test for dead "
    "dimensions measures, and why it matters where the floor of free bits is applied.",
    chains=[
        at_prior,
        only_there,
        activity,
        best_activity,
        missed,
        order,
        strict_order,
        separable,
        reduced,
        bound,
        live,
    ],
    headline=live,
    formulas=[
        Formula(
            "linear_vae_activity",
            [a, s, lam],
            activity,
            "Variance over the data of the mean of the code.",
            points=[(0.6, 0.7, 2), (-1.2, 1.6, 0.5)],
        ),
        Formula(
            "beta_vae_activity",
            [lam, beta, sigma2],
            best_activity,
            "Activity at the optimum.",
            points=[(4, 0.5, 0.25), (0.0625, 2, 0.25)],
            maximum=Maximum(objective(a, b, s), search_box, Activity(a, s)),
        ),
        Formula(
            "live_dimensions",
            [lams, beta, sigma2],
            live,
            "How many coordinates with the variances lam stay alive at the optimum.",
            points=[([4, 1, 0.3, 0.0625], 2, 0.25), ([0.5, 3, 2, 7], 0.5, 2)],
        ),
    ],
    references=[BURDA, KINGMA_FREE_BITS, JEFXIONG],
    experiments=[experiment],
)
