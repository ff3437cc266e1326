"""The linear Gaussian model in any dimensions, which three derivations share."""

from derive import (
    MultivariateNormal,
    diag,
    identity,
    integer,
    inverse,
    matrix,
    named,
    positive,
    vector,
)

D, K, j = integer("D"), integer("K"), integer("j")
W, x, b = matrix("W", D, K), vector("x", D), vector("b", D)
z, m, s = vector("z", K), vector("m", K), vector("s", K, sign="positive")
ell, sigma2 = vector("log_s", K, r"\ell"), positive("sigma2", r"\sigma^2")

P = named("P", identity(K) + W.T @ W / sigma2)
mu = named("mu", inverse(P) @ W.T @ (x - b) / sigma2)

prior = MultivariateNormal(z, 0, identity(K), name="p_z")
likelihood = MultivariateNormal(x, W @ z + b, sigma2 * identity(D), name="p_lik")
posterior = MultivariateNormal(z, mu, inverse(P), name="p_post")
q = MultivariateNormal(z, m, diag(s**2), name="q")

MODEL = [W, b, sigma2, x]
# Values of MODEL, and then of m and s. D exceeds K in the first, and K exceeds D in the second.
POINTS = [
    (
        [[1, 0.5], [0.2, -1], [0.9, 0.7]],
        [0.1, -0.4, 0.3],
        0.6,
        [1.3, -1.2, 2],
        [0.5, -0.7],
        [0.4, 1.3],
    ),
    (
        [[0.8, -0.6, 1.1], [0.3, 0.9, 0.5]],
        [0.5, -0.2],
        1.7,
        [-1, 1.4],
        [0.2, 1, -0.6],
        [0.7, 1.5, 0.5],
    ),
]
MODEL_POINTS = [point[: len(MODEL)] for point in POINTS]
