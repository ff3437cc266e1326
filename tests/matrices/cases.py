"""True claims about matrices, each with a spoiled right side that makes it false."""

from typing import Any, NamedTuple

from derive import (
    KL,
    Cov,
    Derivative,
    E,
    Eq,
    Grad,
    Integral,
    Matrix,
    MultivariateNormal,
    Ne,
    Product,
    Sum,
    Var,
    det,
    diag,
    exp,
    full_column_rank,
    hadamard,
    identity,
    indexed,
    integer,
    inverse,
    invertible,
    log,
    matrix,
    ones,
    pi,
    positive,
    positive_definite,
    real,
    squared_norm,
    symmetric,
    trace,
    vector,
    zeros,
)


class Case(NamedTuple):
    lhs: Any
    relation: str
    rhs: Any
    spoiled: Any
    given: tuple = ()


n, k, i, j = map(integer, "nkij")
a, t, lam = real("a"), real("t"), positive("lambda")
A, B = matrix("A", n, n), matrix("B", n, n)
F, G = matrix("F", n, n, "invertible"), matrix("G", n, n, "invertible")
S, T = matrix("S", n, n, "positive_definite"), matrix("T", n, n, "positive_definite")
H, C = matrix("H", n, n, "symmetric"), matrix("C", k, k, "positive_definite")
U, V, X = matrix("U", n, k), matrix("V", k, n), matrix("X", n, k, "full_column_rank")
u, v, y, w = vector("u", n), vector("v", n), vector("y", n), vector("w", k)
In, Ik, inv = identity(n), identity(k), inverse

hat = X @ inv(X.T @ X) @ X.T
ols = inv(X.T @ X) @ X.T @ y
gls_map = inv(X.T @ inv(S) @ X) @ X.T @ inv(S)
logistic = 1 / (1 + exp(-(U @ w)))
rotation = Matrix([[a, -t], [t, a]])
small = matrix("M", 2, 2)

ALGEBRA = {
    "transpose": Case((A @ B).T, "=", B.T @ A.T, A.T @ B.T),
    "square of a sum": Case(
        (A + B) ** 2, "=", A @ A + A @ B + B @ A + B @ B, A**2 + 2 * A @ B + B**2
    ),
    "inverse of a product": Case(inv(F @ G), "=", inv(G) @ inv(F), inv(F) @ inv(G)),
    "inverse of a transpose": Case(inv(F.T), "=", inv(F).T, inv(F)),
    "inverse of a multiple": Case(inv(lam * F), "=", inv(F) / lam, lam * inv(F)),
    "cancelling a sum": Case(
        (In + t * A) @ inv(In + t * A), "=", In, In + t * A, (invertible(In + t * A),)
    ),
    "resolvent": Case(inv(F) - inv(G), "=", inv(F) @ (G - F) @ inv(G), inv(F) @ (F - G) @ inv(G)),
    "harmonic mean": Case(inv(inv(S) + inv(T)), "=", S @ inv(S + T) @ T, S @ T @ inv(S + T)),
    "push through": Case(
        inv(lam * Ik + U.T @ U) @ U.T, "=", U.T @ inv(lam * In + U @ U.T), U.T @ inv(In + U @ U.T)
    ),
    "push through squares": Case(
        inv(In + A @ B) @ A,
        "=",
        A @ inv(In + B @ A),
        A @ inv(In + A @ B),
        (invertible(In + A @ B),),
    ),
    "woodbury": Case(
        inv(S + U @ C @ U.T),
        "=",
        inv(S) - inv(S) @ U @ inv(inv(C) + U.T @ inv(S) @ U) @ U.T @ inv(S),
        inv(S) - inv(S) @ U @ inv(C + U.T @ inv(S) @ U) @ U.T @ inv(S),
    ),
    "woodbury in general": Case(
        inv(F + U @ V),
        "=",
        inv(F) - inv(F) @ U @ inv(Ik + V @ inv(F) @ U) @ V @ inv(F),
        inv(F) + inv(F) @ U @ inv(Ik + V @ inv(F) @ U) @ V @ inv(F),
        (invertible(F + U @ V),),
    ),
    "kalman gain": Case(
        C @ U.T @ inv(U @ C @ U.T + S),
        "=",
        inv(inv(C) + U.T @ inv(S) @ U) @ U.T @ inv(S),
        inv(inv(C) + U.T @ inv(S) @ U) @ U.T,
    ),
    "sherman and morrison": Case(
        inv(S + u @ u.T),
        "=",
        inv(S) - inv(S) @ u @ u.T @ inv(S) / (1 + u.T @ inv(S) @ u),
        inv(S) - inv(S) @ u @ u.T @ inv(S) / (1 + u.T @ S @ u),
    ),
    "cyclic trace": Case(trace(A @ U @ V), "=", trace(V @ A @ U), trace(A.T @ U @ V)),
    "similar trace": Case(trace(F @ A @ inv(F)), "=", trace(A), trace(F @ A)),
    "trace trick": Case(u.T @ A @ v, "=", trace(A @ v @ u.T), trace(A @ u @ v.T)),
    "product of determinants": Case(det(A @ B.T), "=", det(A) * det(B), det(A) + det(B)),
    "scaled determinant": Case(det(a * A), "=", a**n * det(A), a * det(A)),
    "log det of an inverse": Case(log(det(inv(S))), "=", -log(det(S)), log(det(S))),
    "sylvester": Case(det(In + U @ V), "=", det(Ik + V @ U), det(Ik - V @ U)),
    "sylvester for squares": Case(det(In + A @ B), "=", det(In + B @ A), det(In + B.T @ A)),
    "determinant lemma": Case(
        det(F + u @ v.T), "=", (1 + v.T @ inv(F) @ u) * det(F), (1 + u.T @ inv(F) @ v) * det(F)
    ),
    "completing the square": Case(
        u.T @ S @ u - 2 * v.T @ u,
        "=",
        (u - inv(S) @ v).T @ S @ (u - inv(S) @ v) - v.T @ inv(S) @ v,
        (u - inv(S) @ v).T @ S @ (u - inv(S) @ v) - v.T @ S @ v,
    ),
    "stated symmetry": Case(u.T @ A @ v, "=", v.T @ A @ u, v.T @ A @ v, (symmetric(A),)),
    "orthonormal columns": Case(
        squared_norm(U @ w), "=", squared_norm(w), trace(U @ U.T), (Eq(U.T @ U, Ik),)
    ),
    "orthogonal": Case(A @ A.T, "=", In, A @ A, (Eq(A.T @ A, In),)),
    "orthogonal determinant": Case(det(A) ** 2, "=", 1, det(A), (Eq(A.T @ A, In),)),
    "skew": Case(u.T @ A @ u, "=", 0, u.T @ A @ v, (Eq(A.T, -A),)),
    "idempotent": Case((In - A) @ (In - A), "=", In - A, In + A, (Eq(A @ A, A),)),
    "centring": Case((In - ones(n) @ ones(n).T / n) @ ones(n), "=", zeros(n), ones(n) / n),
    "rotation": Case(det(rotation), "=", a**2 + t**2, a**2 - t**2),
    "cayley and hamilton": Case(
        small @ small,
        "=",
        trace(small) * small - det(small) * identity(2),
        trace(small) * small + det(small) * identity(2),
    ),
}

factors = indexed("c")
ENTRIES = {
    "a product with one more factor": Case(
        Product(factors[i], (i, 1, n + 1)) * u,
        "=",
        Product(factors[i], (i, 1, n)) * factors[n + 1] * u,
        Product(factors[i], (i, 1, n)) * factors[n] * u,
    ),
    "a transpose that is the inverse": Case(
        squared_norm(A @ u), "=", squared_norm(u), 2 * squared_norm(u), (Eq(A.T, inverse(A)),)
    ),
    "an equation between rows": Case(v, "=", A.T @ u, A @ u, (Eq(u.T @ A, v.T),)),
    "product": Case(
        (U @ V)[1, 1], "=", Sum(U[1, j] * V[j, 1], (j, 1, k)), Sum(U[1, j] * V[1, 1], (j, 1, k))
    ),
    "quadratic form": Case(
        u.T @ A @ v,
        "=",
        Sum(Sum(u[i] * A[i, j] * v[j], (i, 1, n)), (j, 1, n)),
        Sum(Sum(u[i] * A[j, i] * v[j], (i, 1, n)), (j, 1, n)),
    ),
    "frobenius": Case(
        squared_norm(U), "=", Sum(Sum(U[i, j] ** 2, (j, 1, k)), (i, 1, n)), trace(U.T @ U) ** 2
    ),
    "rows": Case(Sum(U[i, :].T @ U[i, :], (i, 1, n)), "=", U.T @ U, Ik),
    "trace with a diagonal": Case(
        trace(A @ diag(u)), "=", Sum(A[j, j] * u[j], (j, 1, n)), trace(A) * trace(diag(u))
    ),
    "elementwise product": Case(u * (A @ v), "=", diag(u) @ A @ v, A @ diag(u) @ v),
    "hadamard product": Case(
        u.T @ hadamard(A, B) @ v,
        "=",
        trace(diag(u) @ A @ diag(v) @ B.T),
        trace(diag(u) @ A @ diag(v) @ B),
    ),
    "log det of a diagonal": Case(
        log(det(diag(exp(u)))), "=", Sum(u[j], (j, 1, n)), Product(u[j], (j, 1, n))
    ),
}

SIGNS = {
    "gram": Case((u - v).T @ A.T @ A @ (u - v), ">=", 0, 1),
    "definite form": Case(u.T @ inv(S) @ u, ">", 0, 1, (Ne(u, 0),)),
    "definite sum": Case(det(S + V.T @ V), ">", 0, 1),
    "trace of a product": Case(trace(S @ T), ">", 0, 1),
    "diagonal entry": Case(inv(lam * In + U @ U.T)[1, 1], ">", 0, 1),
    "log det": Case(log(det(S)), "<=", trace(S) - n, trace(S) - n - 1),
    "hadamard": Case(det(S), "<=", Product(S[j, j], (j, 1, n)), S[1, 1]),
    "least of a quadratic": Case(
        u.T @ S @ u - 2 * v.T @ u, ">=", -v.T @ inv(S) @ v, -v.T @ inv(S) @ v / 2
    ),
    "schwarz": Case((u.T @ v) ** 2, "<=", squared_norm(u) * squared_norm(v), squared_norm(u)),
    "monotone determinant": Case(det(S + T), ">=", det(S), 2 * det(S)),
    "leverage": Case(hat[1, 1], "<=", 1, 1 / n),
    "squared trace": Case(trace(A) ** 2, "<=", n * squared_norm(A), squared_norm(A)),
    "loewner order": Case(
        u.T @ S @ u, ">=", u.T @ T @ u, 9 * u.T @ T @ u, (positive_definite(S - T),)
    ),
}

GRADIENTS = {
    "quadratic": Case(Grad(u.T @ A @ u, u), "=", (A + A.T) @ u, 2 * A @ u),
    "symmetric quadratic": Case(Grad(u.T @ H @ u - v.T @ u, u), "=", 2 * H @ u - v, H @ u - v),
    "bilinear": Case(Grad(u.T @ U @ w, U), "=", u @ w.T, 2 * u @ w.T),
    "trace": Case(Grad(trace(A @ B), A), "=", B.T, B),
    "log det": Case(Grad(log(det(A)), A), "=", inv(A).T, inv(A), (det(A) > 0,)),
    "inverse": Case(
        Grad(trace(inv(F) @ B), F), "=", -(inv(F) @ B @ inv(F)).T, -inv(F) @ B @ inv(F)
    ),
    "gaussian likelihood": Case(
        Grad(log(det(S)) + u.T @ inv(S) @ u, S),
        "=",
        inv(S) - inv(S) @ u @ u.T @ inv(S),
        inv(S) + inv(S) @ u @ u.T @ inv(S),
    ),
    "factorisation": Case(
        Grad(squared_norm(A - U @ V), U), "=", -2 * (A - U @ V) @ V.T, 2 * (A - U @ V) @ V.T
    ),
    "logistic regression": Case(
        Grad(Sum(log(1 + exp((U @ w)[i])) - y[i] * (U @ w)[i], (i, 1, n)), w),
        "=",
        U.T @ (logistic - y),
        U.T @ (y - logistic),
    ),
    "inverse in a scalar": Case(
        Derivative(inv(S + lam * T), lam),
        "=",
        -inv(S + lam * T) @ T @ inv(S + lam * T),
        -T @ inv(S + lam * T) @ inv(S + lam * T),
    ),
    "log det in a scalar": Case(
        Derivative(log(det(S + lam * In)), lam), "=", trace(inv(S + lam * In)), trace(inv(S))
    ),
}

LEAST_SQUARES = {
    "gradient": Case(
        Grad(squared_norm(y - X @ w), w), "=", 2 * X.T @ (X @ w - y), X.T @ (X @ w - y)
    ),
    "normal equations": Case(w, "=", ols, X.T @ y, (Eq(X.T @ X @ w, X.T @ y),)),
    "residual": Case(X.T @ (y - X @ ols), "=", 0, X.T @ y),
    "least": Case(squared_norm(y - X @ w), ">=", squared_norm(y - X @ ols), squared_norm(y)),
    "projection": Case(hat @ hat.T, "=", hat, In),
    "degrees of freedom": Case(trace(In - hat), "=", n - k, n - 1),
    "weighted residual": Case(
        y - X @ gls_map @ y, "=", (In - X @ gls_map) @ y, (In - X @ inv(X.T @ inv(S) @ X) @ X.T) @ y
    ),
    "weighted covariance": Case(
        gls_map @ S @ gls_map.T, "=", inv(X.T @ inv(S) @ X), inv(X.T @ S @ X)
    ),
    "stated rank": Case(inv(U.T @ U) @ U.T @ U @ w, "=", w, 2 * w, (full_column_rank(U),)),
}

p, r = MultivariateNormal(y, u, S), MultivariateNormal(y, v, T)
code, decoder = vector("z", 3), matrix("W", 8, 3)
shrunk = inv(inv(S) + inv(T))
fused = MultivariateNormal(y, shrunk @ (inv(S) @ u + inv(T) @ v), shrunk)
standard = MultivariateNormal(y, 0, In)

GAUSSIANS = {
    "mean": Case(E(p, A @ y), "=", A @ u, u),
    "second moment": Case(E(p, y @ y.T), "=", S + u @ u.T, S),
    "quadratic form": Case(
        E(p, y.T @ A @ y), "=", trace(A @ S) + u.T @ A @ u, trace(A) + u.T @ A @ u
    ),
    "variance of a form": Case(
        E(p, (y.T @ H @ y) ** 2) - E(p, y.T @ H @ y) ** 2,
        "=",
        2 * trace(H @ S @ H @ S) + 4 * u.T @ H @ S @ H @ u,
        2 * trace(H @ H @ S @ S) + 4 * u.T @ H @ S @ H @ u,
    ),
    "sixth moment": Case(E(standard, squared_norm(y) ** 3), "=", n * (n + 2) * (n + 4), 15 * n),
    "covariance": Case(Cov(p, y, A @ y), "=", S @ A.T, A @ S),
    "variance": Case(Var(p, V @ y), "=", V @ S @ V.T, V @ V.T),
    "numbers for sizes": Case(
        E(MultivariateNormal(code, 0, identity(3)), squared_norm(decoder @ code)),
        "=",
        trace(decoder @ decoder.T),
        3 * trace(decoder @ decoder.T),
    ),
    "product of densities": Case(
        p(y) * r(y), "=", MultivariateNormal(y, v, S + T)(u) * fused(y), r(u) * fused(y)
    ),
    "total mass": Case(Integral(p(y), y), "=", 1, 2),
    "generating function": Case(
        E(p, exp(v.T @ y)), "=", exp(v.T @ u + v.T @ S @ v / 2), exp(v.T @ u + v.T @ S @ v)
    ),
    "entropy": Case(
        -E(p, log(p(y))), "=", (n + log(det(2 * pi * S))) / 2, (1 + log(det(2 * pi * S))) / 2
    ),
    "kl": Case(
        KL(p, r),
        "=",
        (trace(inv(T) @ S) + (v - u).T @ inv(T) @ (v - u) - n + log(det(T) / det(S))) / 2,
        (trace(inv(T) @ S) + (v - u).T @ inv(T) @ (v - u) - n + log(det(S) / det(T))) / 2,
    ),
    "kl is not negative": Case(KL(p, r), ">=", 0, 1),
}

D, K, sigma = integer("D"), integer("K"), positive("sigma")
W, x, b = matrix("W", D, K), vector("x", D), vector("b", D)
z, m, s, ell = vector("z", K), vector("m", K), vector("s", K, sign="positive"), vector("l", K)
P = identity(K) + W.T @ W / sigma**2
centre = inv(P) @ W.T @ (x - b) / sigma**2
prior = MultivariateNormal(z, 0, identity(K))
likelihood = MultivariateNormal(x, W @ z + b, sigma**2 * identity(D))
posterior = MultivariateNormal(z, centre, inv(P))
marginal = MultivariateNormal(x, b, W @ W.T + sigma**2 * identity(D))
q = MultivariateNormal(z, m, diag(s**2))
in_logs = E(MultivariateNormal(z, m, diag(exp(2 * ell))), log(likelihood(x)))
elbo = E(q, log(likelihood(x))) - KL(q, prior)
gap = log(Product(P[j, j], (j, 1, K)) / det(P)) / 2
precision = matrix("P", K, K, "positive_definite")
off_centre = (m - centre).T @ P @ (m - centre) / 2
mismatch = Sum(P[j, j] * s[j] ** 2 - 1 - log(P[j, j] * s[j] ** 2), (j, 1, K)) / 2
pathwise = W.T @ (x - W @ z - b) / sigma**2

LINEAR_GAUSSIAN = {
    "bayes": Case(
        prior(z) * likelihood(x), "=", posterior(z) * marginal(x), prior(z) * marginal(x)
    ),
    "marginal": Case(Integral(prior(z) * likelihood(x), z), "=", marginal(x), 2 * marginal(x)),
    "squared error": Case(
        E(q, squared_norm(x - W @ z - b)),
        "=",
        squared_norm(x - W @ m - b) + trace(W.T @ W @ diag(s**2)),
        squared_norm(x - W @ m - b) + trace(W.T @ W @ diag(s)),
    ),
    "kl to the prior": Case(
        KL(q, prior),
        "=",
        Sum(m[j] ** 2 + s[j] ** 2 - 1 - log(s[j] ** 2), (j, 1, K)) / 2,
        Sum(m[j] ** 2 + s[j] ** 2 - 1 - log(s[j]), (j, 1, K)) / 2,
    ),
    "evidence": Case(elbo + KL(q, posterior), "=", log(marginal(x)), log(marginal(b))),
    "gradient in the mean": Case(
        Grad(E(q, log(likelihood(x))), m),
        "=",
        W.T @ (x - W @ m - b) / sigma**2,
        W.T @ (x - W @ m - b),
    ),
    "gradient in the log scale": Case(
        Grad(in_logs, ell),
        "=",
        -exp(2 * ell) * diag(W.T @ W) / sigma**2,
        -exp(ell) * diag(W.T @ W) / sigma**2,
    ),
    "gradient of the kl": Case(Grad(KL(q, prior), s), "=", s - 1 / s, s - 1),
    "mean field gap": Case(
        KL(MultivariateNormal(z, centre, diag(1 / diag(P))), posterior), "=", gap, 2 * gap
    ),
    "kl to the posterior": Case(
        KL(q, posterior), "=", off_centre + mismatch + gap, off_centre + mismatch
    ),
    "mean field is best": Case(off_centre + mismatch + gap, ">=", gap, gap + 1),
    "mean field for any precision": Case(
        KL(q, MultivariateNormal(z, 0, inv(precision))),
        ">=",
        log(Product(precision[j, j], (j, 1, K)) / det(precision)) / 2,
        log(Product(precision[j, j], (j, 1, K)) / det(precision)) / 2 + 1,
    ),
    "mean field is narrower": Case(1 / S[1, 1], "<=", inv(S)[1, 1], inv(S)[1, 1] / 2),
    "gap is not negative": Case(gap, ">=", 0, 1),
    "pathwise variance": Case(
        E(q, squared_norm(pathwise)) - squared_norm(E(q, pathwise)),
        "=",
        trace(W.T @ W @ diag(s**2) @ W.T @ W) / sigma**4,
        trace(W.T @ W @ diag(s**2)) / sigma**4,
    ),
}

CASES = {
    f"{topic}: {name}": case
    for topic, cases in {
        "algebra": ALGEBRA,
        "entries": ENTRIES,
        "signs": SIGNS,
        "gradients": GRADIENTS,
        "least squares": LEAST_SQUARES,
        "gaussians": GAUSSIANS,
        "linear gaussian": LINEAR_GAUSSIAN,
    }.items()
    for name, case in cases.items()
}
