"""Policy gradients over trajectories of any length, and estimators of a KL from samples."""

from derive import (
    KL,
    Chain,
    Density,
    Derivation,
    E,
    ForAll,
    Formula,
    Function,
    Grad,
    Integral,
    Normal,
    Process,
    Product,
    Sum,
    dominated,
    exp,
    finite,
    half,
    indexed,
    integer,
    log,
    point,
    positive,
    real,
    sequence,
)
from derive.catalogue.references import WILLIAMS

k, t, T = map(integer, "ktT")
theta, state, action = real("theta"), point("s"), point("a")
s, a, steps = sequence(state), sequence(action), (t, 0, T - 1)
start, policy = Density("rho", state), Density("pi", action, given=[state], parameters=[theta])
dynamics = Density("P", point("s_next", "s'", space=state), given=[state, action])
reward, baseline = Function("r"), Function("b")

acting, moving = policy(a[t], given=[s[t]]), dynamics(s[t + 1], given=[s[t], a[t]])
p = Process("p", [start(s[0])], [acting, moving], steps)
score = Grad(log(acting), theta)
regular = [policy.is_positive(), policy.is_smooth_in(theta)]

dynamics_drop_out = (
    Chain(
        Grad(log(p.density), theta),
        given=[T >= 1, start(s[0]) > 0, ForAll(moving > 0, steps), *regular],
        title="The dynamics drop out of the score",
        note="This holds on any trajectory that can occur. For a vector θ, apply it to each "
        "coordinate.",
    )
    .eq(
        Grad(log(start(s[0])) + Sum(log(acting) + log(moving), steps), theta),
        "the logarithm of a product",
    )
    .eq(Sum(score, steps), "only the policy depends on θ")
)

zero_mean = [*regular, ForAll(dominated(Integral(policy(action), action), theta), state)]
with_reward, with_baseline = E(p, reward(s[k], a[k]) * score), E(p, baseline(s[t]) * score)
WHY = "average over a_t first: given the past, the score has mean zero"

past_rewards = Chain(
    with_reward,
    given=[*zero_mean, k >= 0, k < t, t < T, finite(with_reward)],
    title="A past reward adds no bias",
    note="So the score at time t need only be weighed by the rewards from t on.",
).eq(0, WHY)

any_baseline = Chain(
    with_baseline,
    given=[t >= 0, t < T, *zero_mean, finite(with_baseline)],
    title="A baseline adds no bias",
    note="It may be any function of the state, but not of the action.",
).eq(0, WHY)

states, actions, sigma = indexed("states", "s"), indexed("actions", "a"), positive("sigma")
gaussian = Normal(real("u"), theta * states[t], sd=sigma)(actions[t])

gaussian_score = (
    Chain(
        Grad(log(Product(gaussian, (t, 1, T))), theta),
        given=[T >= 1],
        title="Example: a linear Gaussian policy",
    )
    .eq(
        Sum(Grad(log(gaussian), theta), (t, 1, T)),
        "the logarithm of a product",
        using=dynamics_drop_out,
    )
    .eq(Sum((actions[t] - theta * states[t]) * states[t], (t, 1, T)) / sigma**2, "differentiate")
)

z = point("z")
sampled, target = Density("q", z), Density("p", z)
r = target(z) / sampled(z)
covering = [sampled.is_positive(), target.is_positive(), finite(KL(sampled, target))]

plain_estimate = Chain(
    E(sampled, -log(r)),
    given=covering,
    title="Estimating a KL by −log r",
    note="Here r = p/q, and the draws come from q. The space is the support of q, so q covers p. "
    "The KL is finite only if p is positive there too.",
).eq(KL(sampled, target), "definition of the KL")

corrected_estimate = (
    Chain(E(sampled, r - 1 - log(r)), given=covering, title="Estimating it by r − 1 − log r")
    .eq(Integral(target(z), z) - 1 + E(sampled, -log(r)), "q r = p")
    .eq(KL(sampled, target), "p has all its mass where q is positive", using=plain_estimate)
)

log_p, log_q = real("log_p", r"\log p"), real("log_q", r"\log q")
ratio = exp(log_p) / exp(log_q)

in_logs = Chain(ratio - 1 - log(ratio), title="That estimate, from log-probabilities").eq(
    exp(log_p - log_q) - 1 - (log_p - log_q), "r = exp(log p − log q)"
)
never_negative = Chain(r - 1 - log(r), covering[:2], "It is never negative").ge(0, "log r ≤ r − 1")

x, mu = real("x"), real("mu")
centred, shifted = Normal(x, 0, sd=1, name="q"), Normal(x, mu, sd=1, name="p")
squared = E(centred, half * log(shifted(x) / centred(x)) ** 2)

squared_mean = (
    Chain(squared, title="The mean of (log r)²/2, for q = N(0, 1) and p = N(μ, 1)")
    .eq(E(centred, half * (mu * x - mu**2 / 2) ** 2), "log r is linear in x")
    .eq(mu**2 / 2 + mu**4 / 8, "Gaussian moments")
)

squared_is_biased = (
    Chain(squared, given=[mu > 0], title="Counterexample: (log r)²/2 is biased")
    .eq(mu**2 / 2 + mu**4 / 8, "its mean", using=squared_mean)
    .gt(mu**2 / 2, "μ is not 0")
    .eq(KL(centred, shifted), "the KL between Gaussians")
)

derivation = Derivation(
    name="policy-gradient",
    title="Policy gradients",
    motivation="The log-derivative trick turns the gradient of an expected return into a mean over "
    "trajectories. Their score needs no model of the environment. Terms that were settled before "
    "an action only add noise to its gradient, and can be dropped or chosen freely.",
    chains=[
        dynamics_drop_out,
        past_rewards,
        any_baseline,
        gaussian_score,
        plain_estimate,
        corrected_estimate,
        never_negative,
        in_logs,
        squared_mean,
        squared_is_biased,
    ],
    formulas=[
        Formula(
            "trajectory_score_gaussian",
            [theta, sigma, states, actions],
            gaussian_score,
            "Gradient in theta of a trajectory's log-density, for actions N(theta s, sigma^2).",
            points=[(0.5, 1, [1, -2], [0.3, 0.1]), (-1, 0.4, [0.2, 0.7, 1.6], [0.5, -0.3, -2])],
        ),
        Formula(
            "kl_estimate",
            [log_p, log_q],
            in_logs,
            "r - 1 - log r for r = p/q, whose mean over draws from q is KL(q || p).",
            points=[(-1, -1.5), (-3, -0.2), (-2, -2.001)],
        ),
        Formula(
            "squared_log_ratio_mean",
            [mu],
            squared_mean,
            "Mean of (log r)^2 / 2 for q = N(0, 1) and p = N(mu, 1), whose KL is mu^2 / 2.",
            points=[(0.1,), (1,), (-2,)],
        ),
    ],
    references=[WILLIAMS],
)
