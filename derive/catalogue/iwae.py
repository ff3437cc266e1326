"""The importance-weighted bounds, which rise from the ELBO towards the evidence."""

from fractions import Fraction
from typing import Any

from derive import (
    Bernoulli,
    Chain,
    Density,
    Derivation,
    E,
    Eq,
    Formula,
    Grad,
    Joint,
    Normal,
    Sample,
    Sum,
    Term,
    between,
    define,
    finite,
    integer,
    log,
    pi,
    point,
    real,
)
from derive.catalogue.experiments.iwae import signal_to_noise, two_state_figures
from derive.catalogue.references import BURDA, RAINFORTH

x, z = point("x"), point("z")
i, draw, k = integer("i"), integer("l"), integer("k")
p, q = Joint("p", x, z), Density("q", z)
w = define("w", [z], p(x, z) / q(z))
elbo = E(q, log(p(x, z) / q(z)))
positive_weights = [p.is_positive(), q.is_positive()]
zs, more = Sample(q, k), Sample(q, k + 1)
mean_weight = 1 / k * Sum(w(zs[draw]), (draw, 1, k))
L = define("L", [k], E(zs, log(mean_weight)))

one_draw = (
    Chain(
        L(1),
        given=[*positive_weights, finite(elbo)],
        title="One draw gives the ELBO",
        note="L(k) is the mean of the logarithm of an average of k weights w = p(x, z)/q(z).",
    )
    .eq(E(q, log(w(z))), "an average of one weight")
    .eq(elbo, "definition of w")
)

lower_bound = (
    Chain(L(k), [*positive_weights, k >= 1, finite(L(k))], "Each is a lower bound")
    .le(log(E(zs, mean_weight)), "Jensen's inequality: log is concave")
    .eq(log(E(q, w(z))), "each draw has the law q")
    .eq(log(p(x)), "q cancels, and z integrates out")
)

left_out = (Sum(w(more[draw]), (draw, 1, k + 1)) - w(more[i])) / k
rising = (
    Chain(
        L(k + 1),
        given=[*positive_weights, k >= 1, finite(L(k)), finite(L(k + 1))],
        title="More draws never loosen the bound",
        note="Leave the draw i out, and average the other k weights. The mean of these k + 1 "
        "averages is the average of all the weights.",
    )
    .ge(
        E(more, Sum(log(left_out), (i, 1, k + 1)) / (k + 1)),
        "Jensen's inequality for the mean of the leave-one-out means",
    )
    .eq(L(k), "any k of the draws have the same law")
)

mean_of_logs = (
    Chain(
        E(zs, 1 / k * Sum(log(w(zs[draw])), (draw, 1, k))),
        given=[*positive_weights, k >= 1, finite(elbo)],
        title="Averaging outside the logarithm gains nothing",
        note="More draws then lower the variance, and leave the bound where it was.",
    )
    .eq(1 / k * Sum(E(zs, log(w(zs[draw]))), (draw, 1, k)), "linearity")
    .eq(elbo, "each draw has the law q")
)

r = real("r")


def coin(number: int, chance: Term | Fraction) -> tuple[Any, Term]:
    """The law q of one draw, and the weight of that draw."""
    state = integer(f"z_{number}")
    law = Bernoulli(state, chance, name="q")
    return law, 1 / (2 * law(state))


def two_state_bound(size: int, chance: Term | Fraction) -> Term:
    laws, weights = zip(*(coin(number + 1, chance) for number in range(size)), strict=True)
    first, *others = weights
    return E(laws, log(sum(others, first) / size if others else first))


rare, common = 1 / (2 * r), 1 / (2 * (1 - r))
is_chance = [between(0, r, 1)]
two_states = [
    Chain(
        two_state_bound(1, r),
        given=is_chance,
        title="Example: L(1) for two states",
        note="Let p(x) = 1 and let the posterior be (½, ½), while q gives z = 1 the chance r. "
        "The weight of a draw is then ½ over its chance.",
    ).eq(r * log(rare) + (1 - r) * log(common), "sum over the two outcomes"),
    Chain(two_state_bound(2, r), is_chance, "Example: its L(2)").eq(
        r**2 * log(rare) + 2 * r * (1 - r) * log((rare + common) / 2) + (1 - r) ** 2 * log(common),
        "sum over the four outcomes",
    ),
    Chain(two_state_bound(3, r), is_chance, "Example: its L(3)").eq(
        r**3 * log(rare)
        + 3 * r**2 * (1 - r) * log((2 * rare + common) / 3)
        + 3 * r * (1 - r) ** 2 * log((rare + 2 * common) / 3)
        + (1 - r) ** 3 * log(common),
        "sum over the eight outcomes",
    ),
]

tenth = Fraction(1, 10)
exact_values = (
    Chain(
        two_state_bound(1, tenth),
        title="Example: at r = 1/10 the bounds rise towards log p(x) = 0",
    )
    .eq(log(5) - 9 * log(3) / 5, "L(1) is about −0.368064", using=two_states[0])
    .lt((59 * log(5) - 99 * log(3)) / 50, "about −0.276116")
    .eq(two_state_bound(2, tenth), "which is L(2)", using=two_states[1])
    .lt(log(5) + (27 * log(19) + 243 * log(11) - 2268 * log(3)) / 1000, "about −0.220026")
    .eq(two_state_bound(3, tenth), "which is L(3)", using=two_states[2])
    .lt(0, "still below the evidence")
)

q_of = Bernoulli(integer("z"), r, name="q")
run = define("R", [k], log((1 / (2 * q_of(1)) + (k - 1) / (2 * q_of(0))) / k))
unlucky_run = Chain(
    run(k),
    given=[*is_chance, k >= 1],
    title="Example: one run",
    note="R(k) is the estimate after k draws, if the first is z = 1 and all the others are z = 0.",
).eq(log((rare + (k - 1) * common) / k), "the two weights")

one_run = (
    Chain(
        run(1),
        given=[Eq(r, tenth)],
        title="Counterexample: one run need not be a bound, nor rise with k",
        note="The weights are 5, 5/9 and 5/9. The theorems speak only of the mean over runs.",
    )
    .eq(log(5), "about 1.6094", using=unlucky_run)
    .gt(log(25) - log(9), "about 1.0217")
    .eq(run(2), "the second weight is smaller")
    .gt(log(55) - log(27), "about 0.7115")
    .eq(run(3), "and so is the third")
    .gt(0, "all three lie above log p(x)")
)

seen, hidden, m, eps = real("x"), real("z"), real("m"), real("epsilon")
prior, encoder = Normal(hidden, 0, variance=1), Normal(hidden, m, variance=1)
decoder = Normal(seen, m + eps, variance=1)

log_weight = Chain(
    log(prior(m + eps) * decoder(seen) / encoder(m + eps)),
    title="Example: a Gaussian log weight",
    note="Let z ~ N(0, 1), x | z ~ N(z, 1) and q = N(m, 1), and draw z = m + ε. The experiment "
    "below uses this model.",
).eq((eps**2 - (m + eps) ** 2 - (seen - m - eps) ** 2 - log(2 * pi)) / 2, "the three densities")

slope = (
    Chain(Grad(log_weight.start, m), title="Example: its gradient in the encoder's mean")
    .eq(Grad(log_weight.end, m), "the log weight", using=log_weight)
    .eq(seen - 2 * (m + eps), "the noise is held fixed")
)

derivation = Derivation(
    name="iwae",
    title="Importance-weighted bounds",
    motivation="The weight w = p(x, z)/q(z) of a draw from q has the mean p(x). The ELBO is the "
    "mean of log w, and it falls short of log p(x) because w varies. An average of k weights "
    "varies less, so its logarithm loses less: the bound tightens with no change to q.",
    chains=[
        one_draw,
        lower_bound,
        rising,
        mean_of_logs,
        *two_states,
        exact_values,
        unlucky_run,
        one_run,
        log_weight,
        slope,
    ],
    headline=rising,
    formulas=[
        *(
            Formula(
                f"two_state_bound_{size}",
                [r],
                chain,
                f"L({size}) for p(x) = 1, the posterior (1/2, 1/2) and q = (1 - r, r).",
                points=[(0.1,), (0.7,)],
            )
            for size, chain in enumerate(two_states, 1)
        ),
        Formula(
            "two_state_run",
            [r, k],
            unlucky_run,
            "Log of the mean of k weights in that model, if only the first draw is z = 1.",
            points=[(0.1, 3), (0.7, 2)],
        ),
        Formula(
            "unit_model_log_weight",
            [seen, m, eps],
            log_weight,
            "Log weight of z = m + epsilon, for z ~ N(0, 1), x | z ~ N(z, 1) and q = N(m, 1).",
            points=[(2, 0.3, -1.1), (-1, 1.5, 0.4)],
        ),
        Formula(
            "unit_model_log_weight_gradient",
            [seen, m, eps],
            slope,
            "Gradient in m of that log weight, at a fixed epsilon.",
            points=[(2, 0.3, -1.1), (-1, 1.5, 0.4)],
        ),
    ],
    remarks=[
        "If the weights are bounded, L(k) tends to log p(x) as k grows (Burda et al., Theorem 1).",
        "A tighter bound need not train the encoder better. The bound depends less and less on q, "
        "so the mean of the encoder's gradient shrinks as 1/k, and its noise only as 1/√k "
        "(Rainforth et al.). The experiment measures their ratio.",
    ],
    experiments=[two_state_figures, signal_to_noise],
    references=[BURDA, RAINFORTH],
)
