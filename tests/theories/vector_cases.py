"""Claims about norms, gradients and gradient descent: (left, relation, right, assumptions)."""

from derive import (
    Derivative,
    Eq,
    ForAll,
    Function,
    Grad,
    Hessian,
    Integral,
    Jacobian,
    Sum,
    VectorFunction,
    convex,
    gradient,
    inner,
    integer,
    inverse,
    lipschitz_gradient,
    matrices,
    matrix,
    norm,
    positive,
    real,
    smooth,
    squared_norm,
    vector,
    vectors,
)

d, m, j, k, K = map(integer, ["d", "m", "j", "k", "K"])
s, floor = real("s"), real("f_star")
L, eta, mu = map(positive, ["L", "eta", "mu"])
x, y, z, b = vector("x", d), vector("y", d), vector("z", d), vector("b", m)
A, B = matrix("A", m, d), matrix("B", d, d)
f, g = Function("f"), VectorFunction("g", m)
xs, W = vectors("x", d), matrices("W", m, d)


def grad(at):
    return gradient(f, at)


once, twice, outer = smooth(f(x), x), smooth(f(x), x, 2), smooth(f(b), b)
lipschitz = lipschitz_gradient(f, d, L)
upper = f(x) + inner(grad(x), y - x) + L / 2 * squared_norm(y - x)
descent = ForAll(ForAll(f(y) <= upper, y), x)
change = grad(x + s * (y - x)) - grad(x)
remainder = Integral(inner(change, y - x), (s, 0, 1))
sizes = Integral(norm(change) * norm(y - x), (s, 0, 1))
slack = Integral(L * s * norm(y - x) ** 2, (s, 0, 1))

steps, move = (k, 0, K - 1), xs[k + 1] - xs[k]
update = Eq(xs[k + 1], xs[k] - eta * grad(xs[k]))
size = norm(grad(xs[k])) ** 2
model = f(xs[k]) + inner(grad(xs[k]), move) + L / 2 * norm(move) ** 2
expanded = f(xs[k]) - eta * size + L * eta**2 / 2 * size
progress = f(xs[k + 1]) <= f(xs[k]) - eta / 2 * size
drops = Sum(f(xs[k]) - f(xs[k + 1]), steps)
short = eta <= 1 / L
descending = [once, descent, ForAll(update, steps), short, K >= 1]
member = [j >= 1, j <= K]
fit = inverse(A.T @ A) @ A.T @ b

TRUE = {
    "Cauchy-Schwarz": (inner(x, y), "<=", norm(x) * norm(y)),
    "Cauchy-Schwarz of images": (abs(inner(A @ x, b)), "<=", norm(A @ x) * norm(b)),
    "Young": (inner(x, y), "<=", eta / 2 * norm(x) ** 2 + norm(y) ** 2 / (2 * eta)),
    "triangle": (norm(x - z), "<=", norm(x - y) + norm(y - z)),
    "reverse triangle": (norm(x) - norm(y), "<=", norm(x - y)),
    "square of a sum": (norm(x + y) ** 2, "<=", 2 * norm(x) ** 2 + 2 * norm(y) ** 2),
    "homogeneity": (norm(s * (x - y)), "=", abs(s) * norm(y - x)),
    "square of a norm": (norm(A @ x - b) ** 2, "=", squared_norm(b - A @ x)),
    "dropped square": (norm(x - y) ** 2 - norm(z - y) ** 2, "<=", norm(x - y) ** 2),
    "along a line": (Derivative(f(x + s * y), s), "=", inner(grad(x + s * y), y), [once]),
    "affine chain": (Grad(f(A @ x + b), x), "=", A.T @ grad(A @ x + b), [outer]),
    "chain": (Grad(f(g(x)), x), "=", Jacobian(g(x), x).T @ grad(g(x)), [outer, smooth(g(x), x)]),
    "Jacobian": (Jacobian(A @ x + b, x), "=", A),
    "Hessian": (Hessian(x.T @ B @ x, x), "=", B + B.T),
    "symmetric Hessian": (Hessian(f(x), x), "=", Hessian(f(x), x).T, [twice]),
    "backpropagation": (Grad(f(A @ x), A), "=", grad(A @ x) @ x.T, [outer]),
    "one member": (
        Grad(Sum(squared_norm(xs[k] - y), (k, 1, K)), xs[j]),
        "=",
        2 * (xs[j] - y),
        member,
    ),
    "one layer": (Grad(Sum(b.T @ W[k] @ y, (k, 1, K)), W[j]), "=", b @ y.T, member),
    "descent 1": (f(y) - f(x) - inner(grad(x), y - x), "=", remainder, [lipschitz]),
    "descent 2": (remainder, "<=", sizes, [lipschitz]),
    "descent 3": (sizes, "<=", slack, [lipschitz]),
    "descent 4": (slack, "=", L / 2 * norm(y - x) ** 2, [lipschitz]),
    "rate 1": (f(xs[k + 1]), "<=", model, [once, descent, update]),
    "rate 2": (model, "=", expanded, [once, descent, update]),
    "rate 3": (expanded, "<=", f(xs[k]) - eta / 2 * size, [once, short]),
    "rate 1 to 3": (progress.args[0], "<=", progress.args[1], [*descending, k >= 0, k < K]),
    "rate 4": (
        Sum(size, steps) / K,
        "<=",
        2 / (eta * K) * drops,
        [once, ForAll(progress, steps), K >= 1],
    ),
    "rate 1 to 4": (Sum(size, steps) / K, "<=", 2 / (eta * K) * drops, descending),
    "rate 5": (drops, "=", f(xs[0]) - f(xs[K]), [K >= 1]),
    "rate 6": (f(xs[0]) - f(xs[K]), "<=", f(xs[0]) - floor, [ForAll(f(x) >= floor, x)]),
    "monotone gradient": (
        inner(grad(x) - grad(y), x - y),
        ">=",
        mu * norm(x - y) ** 2,
        [convex(f, d, mu)],
    ),
    "convex gap": (f(x) - f(z), "<=", inner(grad(x), x - z), [convex(f, d)]),
    "curvature": (inner(grad(x) - grad(y), x - y), "<=", L * norm(x - y) ** 2, [lipschitz]),
}
FALSE = {
    "halved Cauchy-Schwarz": (inner(x, y), "<=", norm(x) * norm(y) / 2),
    "triangle of squares": (norm(x + y) ** 2, "<=", norm(x) ** 2 + norm(y) ** 2),
    "signed homogeneity": (norm(s * x), "=", s * norm(x)),
    "untransposed chain": (Grad(f(B @ x), x), "=", B @ grad(B @ x), [once]),
    "symmetric Jacobian": (
        Jacobian(VectorFunction("h", d)(x), x),
        "=",
        Jacobian(VectorFunction("h", d)(x), x).T,
    ),
    "every member": (Grad(Sum(squared_norm(xs[k]), (k, 1, K)), xs[j]), "=", 2 * K * xs[j], member),
    "quartered descent": (f(y), "<=", upper - L / 4 * squared_norm(y - x), [lipschitz]),
    "lost eta": (model, "=", f(xs[k]) - eta * size + L * eta / 2 * size, [once, descent, update]),
    "long step": (expanded, "<=", f(xs[k]) - eta / 2 * size, [once]),
    "concave gap": (f(x) - f(z), ">=", inner(grad(x), x - z), [convex(f, d)]),
    "unshifted drops": (drops, "=", f(xs[0]) - f(xs[K - 1]), [K >= 1]),
}
