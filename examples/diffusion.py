"""The forward process of a diffusion model, and its posterior.

python -m derive check examples/diffusion.py -v
"""

from derive import (
    KL,
    Chain,
    Derivation,
    E,
    Integral,
    Normal,
    between,
    check_derivation,
    named,
    real,
    sqrt,
)

x0, x_s, x_t = real("x_0"), real("x_s"), real("x_t")  # the data, and steps s = t - 1 and t
alpha, alpha_bar = real("alpha", r"\alpha_t"), real("alpha_bar", r"\bar\alpha_s")
schedule = [between(0, alpha, 1), between(0, alpha_bar, 1)]

so_far = Normal(x_s, sqrt(alpha_bar) * x0, variance=1 - alpha_bar)  # q(x_s | x_0)
step = Normal(x_t, sqrt(alpha) * x_s, variance=1 - alpha)  # q(x_t | x_s)
jump = Normal(x_t, sqrt(alpha * alpha_bar) * x0, variance=1 - alpha * alpha_bar)  # q(x_t | x_0)

forward_mean = (
    Chain(E([so_far, step], x_t), given=schedule, title="The mean after one more step")
    .eq(E(so_far, sqrt(alpha) * x_s), "average over the new noise")
    .eq(sqrt(alpha * alpha_bar) * x0, "and over the old")
)

deviation = x_t - sqrt(alpha * alpha_bar) * x0
forward_variance = (
    Chain(E([so_far, step], deviation**2), given=schedule, title="The variance after one more step")
    .eq(alpha * E(so_far, (x_s - sqrt(alpha_bar) * x0) ** 2) + 1 - alpha, "the noises add")
    .eq(alpha * (1 - alpha_bar) + 1 - alpha, "the variance so far")
    .eq(1 - alpha * alpha_bar, "collect")
)

forward_density = Chain(
    Integral(step(x_t) * so_far(x_s), x_s), given=schedule, title="The steps compose to one jump"
).eq(jump(x_t), "a Gaussian integral")

weight_of_data = sqrt(alpha_bar) * (1 - alpha) / (1 - alpha * alpha_bar)
weight_of_noisy = sqrt(alpha) * (1 - alpha_bar) / (1 - alpha * alpha_bar)
mean = named("mean", weight_of_data * x0 + weight_of_noisy * x_t, r"\tilde\mu")
variance = named(
    "variance", (1 - alpha) * (1 - alpha_bar) / (1 - alpha * alpha_bar), r"\tilde\beta"
)
posterior = Normal(x_s, mean, variance=variance)  # q(x_s | x_t, x_0)

posterior_density = Chain(
    step(x_t) * so_far(x_s) / jump(x_t), given=schedule, title="The posterior is Gaussian"
).eq(posterior(x_s), "complete the square in Bayes' rule")

prediction = real("prediction", r"\mu_\theta")
model = Normal(x_s, prediction, variance=variance)
loss = Chain(KL(posterior, model), given=schedule, title="The loss is a squared error").eq(
    (mean - prediction) ** 2 / (2 * variance), "two Gaussians of one variance"
)

derivation = Derivation(
    name="diffusion",
    title="The forward process and posterior of a diffusion model",
    motivation="Each step shrinks a coordinate and adds Gaussian noise. Any number of steps is "
    "then one Gaussian jump, and a step can be undone exactly once the data is known.",
    chains=[forward_mean, forward_variance, forward_density, posterior_density, loss],
)

if __name__ == "__main__":
    print(check_derivation(derivation))
