"""Claims about conditioning, mixtures and paths: (left, relation, right, assumptions)."""

from derive import (
    JS,
    KL,
    Cov,
    Density,
    E,
    Eq,
    ForAll,
    Function,
    Grad,
    Integral,
    Joint,
    Mixture,
    Normal,
    Process,
    Product,
    Sum,
    Var,
    WithDensity,
    between,
    dominated,
    exp,
    finite,
    half,
    independent,
    indexed,
    integer,
    log,
    point,
    positive,
    random_variable,
    real,
    sequence,
)

X, Y, Z = map(random_variable, "XYZ")
f, g = Function("f"), Function("g")
u, v, w, theta = map(real, ["u", "v", "w", "theta"])
k, t, K, T = map(integer, "ktKT")
y, z = point("y"), point("z")
means = [finite(E(X)), finite(E(X * Y))]
squares = [finite(E(X**2)), finite(E(E(X, given=Y) ** 2))]
noise = Eq(E(X, given=Y), 0)

p, q = Density("p", z), Density("q", z)
both = [p.is_positive(), q.is_positive()]
blend = Mixture("m", [(w, p), (1 - w, q)])
even = Mixture("m", [(half, p), (half, q)])
weights, centres, each = indexed("c", sign="positive"), indexed("mu"), (k, 1, K)
bumps = Mixture("m", [(weights[k], Normal(u, centres[k], sd=1))], each)
summing = [K >= 1, Eq(Sum(weights[k], each), 1)]
mass = Integral(p(z) * exp(f(z)), z)
tilted = WithDensity("r", z, p(z) * exp(f(z)) / mass)
integrable = [between(0, w, 1), finite(E(p, f(z))), finite(E(q, f(z)))]
halves = [finite(E(law, log(2 * law(z) / (p(z) + q(z))))) for law in (p, q)]
best = p(z) / (p(z) + q(z))

joint = Joint("j", y, z)
information = joint.information(y, z)
pointwise = log(joint(y, z) / (joint(y) * joint(z)))
absolutely = [joint.is_positive(), finite(Integral(Integral(abs(joint(y, z) * pointwise), z), y))]

state, action = point("s"), point("a")
s, a = sequence(state), sequence(action)
start, policy = Density("rho", state), Density("pi", action, given=[state], parameters=[theta])
dynamics = Density("P", state, given=[point("s_0"), action])
steps = [policy(a[t], given=[s[t]]), dynamics(s[t + 1], given=[s[t], a[t]])]
episode, early = (Process("p", [start(s[0])], steps, (t, 0, end)) for end in (T - 1, k))
score = Grad(log(policy(a[t], given=[s[t]])), theta)
regular = [
    policy.is_positive(),
    policy.is_smooth_in(theta),
    ForAll(dominated(Integral(policy(action), action), theta), state),
]
now = [t >= 0, t < T]
past, later = (E(episode, f(s[i], a[i]) * score) for i in (k, t))
reward = E(episode, f(s[k], a[k]))

x, sigma = sequence(u, "x"), positive("sigma")
walk = Process("q", [], [Normal(u, x[t - 1], sd=sigma)(x[t])], (t, 1, T))
moved = [t >= 2, t <= T, finite(E(walk, x[t])), finite(E(walk, x[t - 1]))]
spread = [t >= 2, t <= T, finite(E(walk, x[t] ** 2)), finite(E(walk, x[t - 1] ** 2))]
rates, gains = indexed("alpha", sign="positive"), indexed("b")
recurrence = ForAll(Eq(x[t], rates[t] * x[t - 1]), (t, 1, T))
drifting = ForAll(Eq(x[t], w * x[t - 1] + gains[t]), (t, 1, T))
shrinking = ForAll(x[t] <= sigma * x[t - 1], (t, 1, T))

TRUE = {
    "tower": (E(E(X, given=Y)), "=", E(X), means),
    "nested tower": (E(E(X, given=[Y, Z]), given=Y), "=", E(X, given=Y), means),
    "coarser inside": (E(E(X, given=Y), given=[Y, Z]), "=", E(X, given=Y), means),
    "known factor": (E(f(Y) * X, given=Y), "=", f(Y) * E(X, given=Y), means),
    "known itself": (E(Y, given=Y), "=", Y),
    "tower with a factor": (E(Y * E(X, given=Y)), "=", E(X * Y), means),
    "uncorrelated noise": (E(X * Y), "=", 0, [*means, noise]),
    "independent of the given": (E(X, given=Y), "=", E(X), [*means, independent(X, Y)]),
    "conditional variance": (Var(X, given=Y), ">=", 0, squares[:1]),
    "total variance": (Var(X), "=", E(Var(X, given=Y)) + Var(E(X, given=Y)), squares),
    "covariance with the given": (Cov(X, Y, given=Y), "=", 0, means),
    "variance as a difference": (
        E(p, f(z) ** 2) - E(p, f(z)) ** 2,
        ">=",
        0,
        [finite(E(p, f(z) ** 2))],
    ),
    "mean of a mixture": (E(blend, f(z)), "=", w * E(p, f(z)) + (1 - w) * E(q, f(z)), integrable),
    "mean of many bumps": (E(bumps, u), "=", Sum(weights[k] * centres[k], each), summing),
    "tilted mean": (E(tilted, exp(-f(z))), "=", 1 / mass, [finite(mass)]),
    "JS by KL": (JS(p, q), "=", (KL(p, even) + KL(q, even)) / 2, both + halves),
    "JS is symmetric": (JS(p, q), "=", JS(q, p), halves),
    "JS is not negative": (JS(p, q), ">=", 0, halves),
    "JS is bounded": (JS(p, q), "<=", log(2), halves),
    "best discriminator": (
        E(p, log(best)) + E(q, log(1 - best)),
        "=",
        2 * JS(p, q) - log(4),
        both + halves,
    ),
    "information is symmetric": (
        information,
        "=",
        joint.information(z, y),
        [
            *absolutely,
            finite(information),
            finite(joint.information(z, y)),
            ForAll(finite(KL(joint.law(z, given=y), joint.law(z))), y),
            ForAll(finite(KL(joint.law(y, given=z), joint.law(y))), z),
        ],
    ),
    "total mass": (E(episode, 1), "=", 1, [T >= 0]),
    "first state": (
        E(episode, f(s[0])),
        "=",
        E(start, f(state)),
        [T >= 0, finite(E(start, f(state)))],
    ),
    "marginal": (
        E(episode, f(s[t])),
        "=",
        E(episode.law(s[t], state), f(state)),
        [*now, finite(E(episode, f(s[t])))],
    ),
    "unused future": (reward, "=", E(early, f(s[k], a[k])), [k >= 0, k < T, finite(reward)]),
    "past reward": (past, "=", 0, [*regular, *now, k >= 0, k < t, finite(past)]),
    "first step": (E(walk, x[1]), "=", x[0], [T >= 1, finite(E(walk, x[1]))]),
    "martingale": (E(walk, x[t]), "=", E(walk, x[t - 1]), moved),
    "growing spread": (E(walk, x[t] ** 2), "=", E(walk, x[t - 1] ** 2) + sigma**2, spread),
    "one step of a marginal": (
        walk.law(x[2], u)(v),
        "=",
        Integral(walk.law(x[1], u)(u) * Normal(w, u, sd=sigma)(v), u),
        [finite(Integral(walk.law(x[1], u)(u) * Normal(w, u, sd=sigma)(v), u))],
    ),
    "sum along a path": (
        E(episode, Sum(f(s[t]) - g(a[t]), (t, 0, T - 1))),
        "=",
        Sum(E(episode, f(s[t]) - g(a[t])), (t, 0, T - 1)),
        [T >= 1, ForAll(finite(E(episode, f(s[t]) - g(a[t]))), (t, 0, T - 1))],
    ),
    "telescoping product": (
        Product(rates[t] / rates[t - 1], (t, 1, T)),
        "=",
        rates[T] / rates[0],
        [T >= 0],
    ),
    "unrolled product": (x[T], "=", Product(rates[t], (t, 1, T)) * x[0], [T >= 0, recurrence]),
    "unrolled sum": (
        x[T],
        "=",
        w**T * x[0] + Sum(w ** (T - t) * gains[t], (t, 1, T)),
        [T >= 0, w > 0, drifting],
    ),
    "unrolled bound": (x[T], "<=", sigma**T * x[0], [T >= 0, shrinking]),
}
FALSE = {
    "nothing is learnt": (E(X, given=Y), "=", E(X), means),
    "unknown factor": (E(Z * X, given=Y), "=", Z * E(X, given=Y), [*means, finite(E(Z * X))]),
    "tower of strangers": (E(E(X, given=Z), given=Y), "=", E(X, given=Y), means),
    "half the variance": (Var(X), "=", E(Var(X, given=Y)), squares),
    "swapped weights": (E(blend, f(z)), "=", (1 - w) * E(p, f(z)) + w * E(q, f(z)), integrable),
    "JS is half a KL": (JS(p, q), "=", KL(p, even) / 2, both + halves),
    "present reward": (later, "=", 0, [*regular[:2], *now, finite(later)]),
    "stationary": (
        E(episode, f(s[1])),
        "=",
        E(start, f(state)),
        [T >= 1, finite(E(episode, f(s[1])))],
    ),
    "member beyond the end": (
        E(walk, x[T + 1]),
        "=",
        E(walk, x[T]),
        [T >= 1, finite(E(walk, x[T]))],
    ),
    "still marginal": (walk.law(x[2], u)(v), "=", walk.law(x[1], u)(v)),
    "constant spread": (E(walk, x[t] ** 2), "=", E(walk, x[t - 1] ** 2), spread),
    "one factor too many": (x[T], "=", Product(rates[t], (t, 0, T)) * x[0], [T >= 0, recurrence]),
}
