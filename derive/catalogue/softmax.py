"""Softmax, its cross-entropy and logsumexp, for any number of classes."""

from derive import (
    Categorical,
    Chain,
    Derivation,
    Derivative,
    E,
    Eq,
    ForAll,
    Formula,
    Grad,
    Max,
    Ne,
    Piecewise,
    Sum,
    exp,
    indexed,
    integer,
    log,
    log_softmax,
    logsumexp,
    named,
    real,
    softmax,
    vector,
)

i, j, k, K = map(integer, "ijkK")
u, y, c = indexed("u"), indexed("y"), real("c")
classes = (j, 1, K)
Z = named("Z", Sum(exp(u[j]), classes))
largest, smooth_max = Max(u[j], classes), logsumexp(u[j], classes)
p_i, p_j, p_k = (softmax(u[j], classes, at=place) for place in (i, j, k))
log_p_j = log_softmax(u[j], classes)
i_is_a_class, k_is_a_class = [i >= 1, i <= K], [k >= 1, k <= K]

total = (
    Chain(Sum(p_j, classes), [K >= 1], "The shares sum to 1")
    .eq(Sum(exp(u[j]), classes) / Z, "every share has the same denominator")
    .eq(1, "which is the sum of the numerators")
)

shift = (
    Chain(
        softmax(u[j] + c, classes, at=i),
        given=i_is_a_class,
        title="A shift of the logits changes nothing",
        note="Code shifts by −max u, so that no exponential overflows.",
    )
    .eq(exp(c) * exp(u[i]) / (exp(c) * Z), "take the factor exp(c) out of the sum")
    .eq(p_i, "cancel it")
)

slope = (
    Chain(Derivative(smooth_max, u[k]), k_is_a_class, "Softmax is the gradient of logsumexp")
    .eq(Derivative(Z, u[k]) / Z, "the derivative of a logarithm")
    .eq(p_k, "one term of the sum moves")
)

delta = named("delta_ik", Piecewise((1, Eq(i, k)), (0, True)), r"\delta_{ik}")
jacobian = (
    Chain(Derivative(p_i, u[k]), [*i_is_a_class, *k_is_a_class], "The Jacobian")
    .eq(p_i * Derivative(u[i] - smooth_max, u[k]), "∂p = p ∂log p")
    .eq(p_i * (delta - p_k), "the gradient of logsumexp", using=slope)
)

mass = Sum(y[j], classes)
loss = named("L", -Sum(y[j] * log_p_j, classes))

any_labels = (
    Chain(Derivative(loss, u[k]), k_is_a_class, "The gradient of the cross-entropy, for any y")
    .eq(Derivative(mass * smooth_max - Sum(y[j] * u[j], classes), u[k]), "log p = u − logsumexp u")
    .eq(mass * p_k - y[k], "the gradient of logsumexp", using=slope)
)

gradient = (
    Chain(
        Derivative(loss, u[k]), [*k_is_a_class, Eq(mass, 1)], "It is p − y if the labels sum to 1"
    )
    .eq(mass * p_k - y[k], "the gradient for any y", using=any_labels)
    .eq(p_k - y[k], "the labels sum to 1")
)

otherwise = (
    Chain(
        abs(Derivative(loss, u[k]) - (p_k - y[k])),
        given=[*k_is_a_class, Ne(mass, 1)],
        title="And not otherwise",
        note="So p − y is wrong in every coordinate for several hot labels, or for a padded row.",
    )
    .eq(abs(mass - 1) * p_k, "the gradient for any y", using=any_labels)
    .gt(0, "every share is positive")
)

above = (
    Chain(largest, [K >= 1], "Logsumexp is at least the maximum")
    .eq(log(exp(largest)), "log undoes exp")
    .le(smooth_max, "the sum has that term, and the others are positive")
)

below = (
    Chain(smooth_max, [K >= 1], "It exceeds the maximum by at most log K")
    .le(log(K * exp(largest)), "no term is above the largest")
    .eq(largest + log(K), "the log of a product")
)

shifted = Chain(
    largest + logsumexp(u[j] - largest, classes),
    given=[K >= 1],
    title="Logsumexp from shifted logits",
).eq(smooth_max, "take the common factor out of the sum")

cross_entropy = Chain(
    E(Categorical(k, y, K), -log(p_k)),
    given=[K >= 1, ForAll(y[j] >= 0, classes), Eq(mass, 1)],
    title="The cross-entropy from logits",
    note="A logit of −∞ masks its class. The emitted code gives the limit if its label is 0.",
).eq(-Sum(y[j] * log_p_j, classes), "sum over the classes")

entropy = Chain(
    smooth_max - Sum(p_j * u[j], classes),
    given=[K >= 1],
    title="The entropy from logits",
).eq(-Sum(p_j * log_p_j, classes), "the shares sum to 1", using=total)

logits, labels = vector("u", K), vector("y", K)

as_a_vector = Chain(Grad(logsumexp(logits), logits), title="As vectors: the shares").eq(
    softmax(logits), "in each coordinate", using=slope
)

gradient_as_a_vector = Chain(
    Grad(-Sum(labels[j] * log_softmax(logits)[j], classes), logits),
    given=[Eq(Sum(labels[j], classes), 1)],
    title="As vectors: the gradient",
).eq(softmax(logits) - labels, "in each coordinate", using=gradient)

LOGITS = [[0.5, -1, 2], [300, 301]]
LABELLED = [(LOGITS[0], [0.25, 0.25, 0.5]), (LOGITS[1], [0.75, 0.25])]

derivation = Derivation(
    name="softmax",
    title="Softmax and the cross-entropy",
    motivation="Softmax turns K logits u into shares p that sum to 1. It is the gradient of "
    "logsumexp, a smooth maximum, and that makes the gradient of its cross-entropy p − y.",
    chains=[
        total,
        shift,
        slope,
        jacobian,
        any_labels,
        gradient,
        otherwise,
        above,
        below,
        shifted,
        cross_entropy,
        entropy,
        as_a_vector,
        gradient_as_a_vector,
    ],
    headline=gradient,
    formulas=[
        Formula(
            "logsumexp",
            [u],
            shifted,
            "The log of the sum of exp(u), over the last axis.",
            points=[(at,) for at in LOGITS],
        ),
        Formula(
            "softmax",
            [logits],
            as_a_vector,
            "Shares proportional to exp(u), along the last axis.",
            points=[(at,) for at in LOGITS],
        ),
        Formula(
            "softmax_cross_entropy",
            [u, y],
            cross_entropy,
            "Cross-entropy of the logits u against the probabilities y.",
            points=LABELLED,
        ),
        Formula(
            "softmax_cross_entropy_gradient",
            [logits, labels],
            gradient_as_a_vector,
            "Gradient in the logits u of the cross-entropy against the probabilities y.",
            points=LABELLED,
        ),
        Formula(
            "softmax_entropy",
            [u],
            entropy,
            "Entropy of softmax(u), over the last axis.",
            points=[(at,) for at in LOGITS],
        ),
    ],
)
