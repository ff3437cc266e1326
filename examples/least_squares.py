"""The normal equations of least squares.

python -m derive check examples/least_squares.py -v
"""

from derive import (
    Chain,
    Derivation,
    Eq,
    Grad,
    check_derivation,
    define,
    integer,
    inverse,
    invertible,
    matrix,
    squared_norm,
    vector,
)

n, d = integer("n"), integer("d")  # examples and features
X, y, w = matrix("X", n, d), vector("y", n), vector("w", d)
loss = define("L", [w], squared_norm(X @ w - y))

gradient = (
    Chain(Grad(loss(w), w), title="The gradient of the loss")
    .eq(Grad(w.T @ X.T @ X @ w - 2 * (y.T @ X @ w) + y.T @ y, w), "expand the square")
    .eq(2 * (X.T @ X @ w) - 2 * (X.T @ y), "a quadratic form and a linear one")
)

stationary = Chain(
    Grad(loss(w), w), given=[Eq(X.T @ X @ w, X.T @ y)], title="The normal equations make it zero"
).eq(0 * w, "substitute")

best = vector("w*", d)
normal_equations = [Eq(X.T @ X @ best, X.T @ y)]
optimal = (
    Chain(loss(w) - loss(best), given=normal_equations, title="No other weights do better")
    .eq(squared_norm(X @ (w - best)), "the cross term vanishes")
    .ge(0, "a norm is nonnegative")
)

solves = Chain(
    X.T @ X @ (inverse(X.T @ X) @ X.T @ y),
    given=[invertible(X.T @ X)],
    title="Their solution, for independent features",
).eq(X.T @ y, "the inverse cancels")

derivation = Derivation(
    name="least-squares",
    title="The normal equations of least squares",
    motivation="The squared error of a linear model is a quadratic in its weights. Its gradient "
    "vanishes where the residual is orthogonal to every feature, and there it is least.",
    chains=[gradient, stationary, optimal, solves],
)

if __name__ == "__main__":
    print(check_derivation(derivation))
