"""The evidence lower bound, its gap, and the divergence that measures the gap."""

from derive import (
    KL,
    Chain,
    Density,
    Derivation,
    E,
    Eq,
    ForAll,
    Formula,
    Function,
    Implies,
    Integral,
    Joint,
    Normal,
    Term,
    between,
    define,
    finite,
    half,
    log,
    named,
    pi,
    point,
    real,
)
from derive.catalogue.references import HIGGINS, KINGMA_WELLING, REZENDE

x, z = point("x"), point("z")
p, q = Joint("p", x, z), Density("q", z)
prior, posterior = p.law(z), p.law(z, given=x)
elbo = named("ELBO", E(q, log(p(x, z) / q(z))), r"\mathcal{L}")
regular = [p.is_positive(), finite(elbo)]

by_jensen = (
    Chain(
        log(p(x)),
        given=[*regular, q.is_positive()],
        title="The evidence lower bound",
        note="Here q is any density of z. The last line is the ELBO.",
    )
    .eq(log(Integral(p(x, z), z)), "the marginal of a joint density")
    .eq(log(E(q, p(x, z) / q(z))), "multiply and divide by q")
    .ge(E(q, log(p(x, z) / q(z))), "Jensen's inequality: log is concave")
)

gap = (
    Chain(
        elbo + KL(q, posterior),
        given=regular,
        title="The gap is the KL to the posterior",
        note="The evidence is free of q, so raising the ELBO in q moves q towards the posterior. "
        "This q may vanish in places.",
    )
    .eq(E(q, log(p(x, z) / q(z)) + log(q(z) / p(z, given=x))), "definition of the KL")
    .eq(E(q, log(p(x))), "p(x, z) = p(z | x) p(x)")
    .eq(log(p(x)), "q integrates to 1")
)

r = Density("r", z)
distance = Integral(abs(q(z) - r(z)), z)

gibbs = Chain(
    KL(q, r),
    [finite(KL(q, r))],
    "A KL is nonnegative",
    "A KL that is not finite is +∞.",
).ge(0, "q log(q/r) ≥ q − r, and both densities integrate to 1")

only_if_equal = Chain(
    distance,
    given=[finite(KL(q, r)), Eq(KL(q, r), 0)],
    title="It is zero only if the densities agree",
    note="The conclusion says that q = r almost everywhere.",
).eq(0, "q log(q/r) > q − r wherever q ≠ r", using=gibbs)

if_equal = Chain(KL(q, r), [ForAll(Eq(q(z), r(z)), z)], "It is zero if they agree").eq(
    0, "log 1 = 0"
)

fit = E(q, log(p(x, given=z)))
separable = [*regular, finite(fit)]

two_parts = (
    Chain(
        elbo,
        given=separable,
        title="Reconstruction minus the KL to the prior",
        note="This is the form that is trained. Its KL is to the prior, and is not the gap.",
    )
    .eq(E(q, log(p(x, given=z)) - log(q(z) / p(z))), "p(x, z) = p(x | z) p(z)")
    .eq(fit - KL(q, prior), "definition of the KL")
)

beta = real("beta")
weighted = (
    Chain(fit - beta * KL(q, prior), [*separable, beta >= 1], "A weight β ≥ 1 keeps the bound")
    .eq(elbo - (beta - 1) * KL(q, prior), "the two parts of the ELBO", using=two_parts)
    .le(elbo, "a KL is nonnegative", using=gibbs)
    .le(log(p(x)), "and so is the gap", using=gap)
)

# A model in which all is known: z ~ N(0, 1) and x | z ~ N(z, 1).
seen, hidden, m, s = real("x"), real("z"), real("m"), real("s")
unit = Normal(hidden, 0, variance=1)
decoder = Normal(seen, hidden, variance=1)
exact = Normal(hidden, seen / 2, variance=half)
guess = Normal(hidden, m, sd=s)

evidence = Chain(
    log(E(unit, decoder(seen))),
    title="Example: the evidence of a Gaussian model",
    note="Let z ~ N(0, 1) and x | z ~ N(z, 1). The posterior is N(x/2, 1/2).",
).eq(-log(4 * pi) / 2 - seen**2 / 4, "complete the square in z")

gaussian_elbo = (
    Chain(
        E(guess, log(unit(hidden) * decoder(seen) / guess(hidden))),
        given=[s > 0],
        title="Example: its ELBO, for q = N(m, s²)",
    )
    .eq(evidence.end - KL(guess, exact), "the evidence minus the gap", using=[gap, evidence])
    .eq(log(s) + (1 - log(2 * pi) - m**2 - (seen - m) ** 2) / 2 - s**2, "the Gaussian KL")
)

light_weight = (
    Chain(
        E(exact, log(decoder(seen))) - beta * KL(exact, unit),
        given=[beta < 1],
        title="Counterexample: any weight β < 1",
        note="In the same model, let q be the posterior. The bound is then tight, and has no room "
        "for a lighter penalty.",
    )
    .eq(evidence.start + (1 - beta) * KL(exact, unit), "the gap is zero", using=[two_parts, gap])
    .eq(evidence.start + (1 - beta) * (seen**2 + 4 * log(2) - 2) / 8, "the Gaussian KL")
    .gt(evidence.start, "log 2 > 1/2")
)

psi, phi, trained, u = real("psi"), real("phi"), real("phi_0", r"\phi_0"), real("u")
member, encoder = Density("q", z, parameters=[psi]), Function("g")
bound_at = define("L", [psi], E(member, log(p(x, z) / member(z))))
best_member, best_encoder = real("A"), real("B")
reached = bound_at(encoder(x, trained))


def is_supremum(value: Term, of: Term, over: Term) -> list[Term]:
    """It is an upper bound, and no upper bound is less. It need not be attained."""
    return [ForAll(of <= value, over), ForAll(Implies(ForAll(of <= u, over), value <= u), u)]


family = [p.is_positive(), ForAll(finite(bound_at(psi)), psi)]
over_members = is_supremum(best_member, bound_at(psi), psi)
encoded = bound_at(encoder(x, phi))
over_encoders = [ForAll(finite(encoded), phi), *is_supremum(best_encoder, encoded, phi)]

three_parts = Chain(
    log(p(x)) - reached,
    given=family,
    title="Three parts of the gap",
    note="Fix x. Let L(ψ) be the ELBO of the member ψ of a family, and let an encoder with the "
    "weights φ choose the member g(x, φ). Training ends at φ₀. Below, A is the supremum of L over "
    "the family and B its supremum over what the encoder can choose. Nothing need be continuous "
    "in ψ or φ, so one number can label a whole vector of parameters.",
).eq(
    (log(p(x)) - best_member) + (best_member - best_encoder) + (best_encoder - reached),
    "approximation, amortisation and optimisation",
)

approximation = Chain(
    log(p(x)) - best_member,
    given=[*family, *over_members],
    title="The approximation gap",
    note="The family may hold nothing close to the posterior. The hypotheses say that A is an "
    "upper bound of L, and that it is at most any upper bound u.",
).ge(0, "log p(x) is an upper bound of L, and A is the least", using=[gap, gibbs])

amortisation = Chain(
    best_member - best_encoder,
    given=[*family, *over_members, *over_encoders],
    title="The amortisation gap",
    note="The encoder may be unable to choose the best member.",
).ge(0, "A bounds L on the encoder's choices too, and B is the least such bound")

optimisation = Chain(
    best_encoder - reached,
    given=[*family, *over_encoders],
    title="The optimisation gap",
    note="Training may miss the best weights for this x.",
).ge(0, "B is an upper bound")

joint = Joint("q", x, z)
average_kl = E(joint.law(x), KL(joint.law(z, given=x), r))
information, mismatch = joint.information(x, z), KL(joint.law(z), r)

aggregate = Chain(
    average_kl,
    given=[
        joint.is_positive(),
        r.is_positive(),
        finite(average_kl),
        finite(information),
        finite(mismatch),
    ],
    title="The KL to the prior, averaged over the data",
    note="Here q(x) is the law of the data, q(z | x) the encoder, q(z) the aggregate posterior "
    "and r the prior. The penalty charges for what z says about x, as well as for the mismatch.",
).eq(information + mismatch, "split log(q(z | x)/r) at q(z), and integrate x out of one part")

a = real("a")
data, code = Normal(seen, 0, variance=1), Normal(hidden, a * seen, variance=1 - a**2)
t = real("t")

matched = Chain(
    E(data, code(t)),
    given=[between(0, a, 1)],
    title="Example: an aggregate that is the prior",
    note="Let x ~ N(0, 1) and z | x ~ N(ax, 1 − a²). This is the aggregate's density at t.",
).eq(unit(t), "complete the square in x")

matched_cost = (
    Chain(E(data, KL(code, unit)), [between(0, a, 1)], "Example: its averaged KL")
    .eq(E(data, (a**2 * seen**2 - a**2 - log(1 - a**2)) / 2), "the Gaussian KL")
    .eq(-log(1 - a**2) / 2, "x² has mean 1")
)

weaker = (
    Chain(matched_cost.start, matched_cost.given, "Example: matching the aggregate alone is weaker")
    .eq(matched_cost.end, "all of it is mutual information", using=[matched_cost, matched])
    .gt(0, "1 − a² < 1")
)

wide = Normal(hidden, 0, variance=4)
asymmetry = (
    Chain(
        KL(wide, unit),
        title="Counterexample: the KL is not symmetric",
        note="It costs more to put mass where the second law has little than to leave some of "
        "that law uncovered. So a q fitted by the ELBO tends to be too narrow.",
    )
    .eq((3 - log(4)) / 2, "the Gaussian KL")
    .gt((8 * log(2) - 3) / 8, "0.807 against 0.318")
    .eq(KL(unit, wide), "the Gaussian KL again")
)

derivation = Derivation(
    name="elbo",
    title="The evidence lower bound",
    motivation="The evidence p(x) of a model with a hidden variable z is an integral that can "
    "seldom be computed. Any density q of z gives a lower bound on its logarithm, and that bound "
    "can be sampled. It falls short by the KL from q to the posterior, so one objective both fits "
    "the model and infers z.",
    chains=[
        by_jensen,
        gap,
        gibbs,
        only_if_equal,
        if_equal,
        two_parts,
        weighted,
        evidence,
        gaussian_elbo,
        light_weight,
        three_parts,
        approximation,
        amortisation,
        optimisation,
        aggregate,
        matched,
        matched_cost,
        weaker,
        asymmetry,
    ],
    formulas=[
        Formula(
            "unit_model_log_evidence",
            [seen],
            evidence,
            "log p(x) for z ~ N(0, 1) and x | z ~ N(z, 1).",
            points=[(0.5,), (-2,)],
        ),
        Formula(
            "unit_model_elbo",
            [seen, m, s],
            gaussian_elbo,
            "The ELBO of q = N(m, s^2) for z ~ N(0, 1) and x | z ~ N(z, 1).",
            points=[(1.5, 0.25, 0.5), (-2, 1, 1.5)],
        ),
        Formula(
            "matched_aggregate_kl",
            [a],
            matched_cost,
            "Mean KL from N(a x, 1 - a^2) to N(0, 1), for x ~ N(0, 1).",
            points=[(0.3,), (0.9,)],
        ),
    ],
    references=[KINGMA_WELLING, REZENDE, HIGGINS],
)
