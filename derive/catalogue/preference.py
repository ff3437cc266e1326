"""From a reward with a KL penalty to the loss of direct preference optimisation."""

from derive import (
    KL,
    Chain,
    Density,
    Derivation,
    Derivative,
    E,
    Formula,
    Function,
    Grad,
    Integral,
    Maximum,
    Normal,
    Term,
    define,
    exp,
    finite,
    log,
    named,
    point,
    real,
    sigmoid,
    smooth,
)
from derive.catalogue.references import RAFAILOV

y, beta, r = point("y"), real("beta"), Function("r")
policy, reference = Density("pi", y), Density("pi_ref", y)
Z = named("Z", E(reference, exp(r(y) / beta)))
optimum = define("pi_star", [y], reference(y) * exp(r(y) / beta) / Z, r"\pi^*")
objective = E(policy, r(y)) - beta * KL(policy, reference)
regular = [beta > 0, reference.is_positive(), finite(Z)]
has_objective = [finite(E(policy, r(y))), finite(KL(policy, reference))]

is_a_density = Chain(Integral(optimum(y), y), regular, "π* is a density").eq(1, "definition of Z")

bound = (
    Chain(
        objective,
        given=[*regular, *has_objective],
        title="The penalised reward is at most β log Z",
        note="The prompt is fixed, and y ranges over the responses.",
    )
    .eq(beta * log(Z) - beta * E(policy, log(policy(y) / optimum(y))), "r = β log(Z π*/π_ref)")
    .le(beta * log(Z), "that mean is the KL to π*, which is nonnegative", using=is_a_density)
)

attained = (
    Chain(
        Integral(optimum(y) * (r(y) - beta * log(optimum(y) / reference(y))), y),
        given=regular,
        title="The bound is attained at π*",
        note="The first line is the penalised reward of the policy π*.",
    )
    .eq(Integral(optimum(y) * beta * log(Z), y), "the reward cancels at every response")
    .eq(beta * log(Z), "π* is a density", using=is_a_density)
)

chosen, rejected = (point(name, space=y) for name in ("y_w", "y_l"))


def reward(response: Term) -> Term:
    return beta * log(optimum(response) / reference(response))


cancels = (
    Chain(
        exp(r(chosen)) / (exp(r(chosen)) + exp(r(rejected))),
        given=regular,
        title="Z cancels in the Bradley–Terry probability",
        note="This is the chance that the response y_w is preferred to y_l.",
    )
    .eq(sigmoid(r(chosen) - r(rejected)), "divide by the numerator")
    .eq(
        sigmoid((reward(chosen) + beta * log(Z)) - (reward(rejected) + beta * log(Z))),
        "solve the definition of π* for r",
    )
    .eq(sigmoid(reward(chosen) - reward(rejected)), "both rewards have the same Z")
)

# Code holds log-probabilities: of each response, under the policy and under the reference.
logs = [
    real("policy_chosen", r"\ell_w"),
    real("policy_rejected", r"\ell_l"),
    real("reference_chosen", r"m_w"),
    real("reference_rejected", r"m_l"),
]
ratio_w, ratio_l = logs[0] - logs[2], logs[1] - logs[3]
margin = named("h", beta * (ratio_w - ratio_l))
preferred = exp(beta * ratio_w) / (exp(beta * ratio_w) + exp(beta * ratio_l))

loss = Chain(
    -log(preferred),
    title="The DPO loss",
    note="Put the policy in the place of π*. Here ℓ is a response's log-probability under the "
    "policy, and m is that under the reference.",
).eq(-log(sigmoid(margin)), "the Bradley–Terry probability", using=cancels)

theta, h = real("theta"), Function("h")
gradient = (
    Chain(
        Grad(-log(sigmoid(h(theta))), theta),
        given=[smooth(h(theta), theta)],
        title="Its gradient",
        note="A pair counts for more, the more surely the policy ranks it wrongly.",
    )
    .eq(-(1 - sigmoid(h(theta))) * Grad(h(theta), theta), "the slope of log σ is 1 − σ")
    .eq(-sigmoid(-h(theta)) * Grad(h(theta), theta), "1 − σ(h) = σ(−h)")
)

in_chosen = Chain(
    Derivative(-log(preferred), logs[0]),
    title="The gradient in the chosen response's log-probability",
).eq(-beta * sigmoid(-margin), "h has the slope β", using=gradient)

x, a, m, s = real("y"), real("a"), real("m"), real("s")
standard = Normal(x, 0, variance=1)

gaussian = Chain(
    beta * log(E(standard, exp(a * x / beta))),
    given=[beta > 0],
    title="Example: a Gaussian reference and a linear reward",
    note="This is β log Z for r = a y. A search over Gaussian policies reaches it.",
).eq(a**2 / (2 * beta), "complete the square")
trial = Normal(x, m, sd=s)
among_gaussians = E(trial, a * x) - beta * KL(trial, standard)

PAIRS = [(-12, -15, -13, -14, 0.1), (-300, -80, -90, -100, 0.5), (-2, -2, -2, -2, 1)]

derivation = Derivation(
    name="preference",
    title="Direct preference optimisation",
    motivation="The best policy for a reward with a KL penalty has a closed form, up to a "
    "normaliser Z that no one can compute. A preference depends on a difference of rewards, in "
    "which Z cancels, so the policy can be fitted to preferences with no model of the reward.",
    chains=[is_a_density, bound, attained, cancels, loss, gradient, in_chosen, gaussian],
    headline=bound,
    formulas=[
        Formula(
            "dpo_loss",
            [*logs, beta],
            loss,
            "The DPO loss of a pair, from the policy's and the reference's log-probabilities.",
            points=PAIRS,
        ),
        Formula(
            "dpo_gradient",
            [*logs, beta],
            in_chosen,
            "Gradient of the DPO loss in policy_chosen. That in policy_rejected is its negative.",
            points=PAIRS,
        ),
        Formula(
            "best_penalised_reward",
            [a, beta],
            gaussian,
            "The greatest E[a y] - beta KL, for the reference N(0, 1).",
            points=[(0.5, 1), (-1, 2)],
            maximum=Maximum(among_gaussians, {m: (-2, 2), s: (0.2, 2)}),
        ),
    ],
    references=[RAFAILOV],
)
