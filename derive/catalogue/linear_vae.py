"""The one-dimensional linear autoencoder that `beta-vae` and `free-bits` share."""

from derive import KL, E, Normal, Term, define, named, real, sqrt

x, z = real("x"), real("z")
a, b, s = real("a"), real("b"), real("s")
lam, beta, sigma2 = real("lam", r"\lambda"), real("beta"), real("sigma2", r"\sigma^2")

data = Normal(x, 0, variance=lam, name="p_x")
prior = Normal(z, 0, variance=1, name="p_z")
encoder = Normal(z, a * x, sd=s)

error_definition = E([data, encoder], (x - b * z) ** 2)
divergence_definition = E(data, KL(encoder, prior))
MSE = define("MSE", [a, b, s], error_definition)
MeanKL = define("KL", [a, s], divergence_definition, r"\overline{\mathrm{KL}}")

r = named("r", a**2 * lam + s**2)
t = named("t", s**2 / r)

model = [lam > 0, beta > 0, sigma2 > 0]
search_box = {a: (-3.0, 3.0), b: (-3.0, 3.0), s: (0.05, 2.0)}


def weights(share: Term) -> tuple[Term, Term, Term]:
    """The best (a, b, s) among those whose noise has this share of the code's variance."""
    return (
        named("a*", sqrt((1 - share) / lam), r"a^\star"),
        named("b*", sqrt(lam * (1 - share)), r"b^\star"),
        named("s*", sqrt(share), r"s^\star"),
    )
