"""Generated claims about vectors, conditioning and paths, against plain floating-point models.

Each is written once, as a function of a `world`: derive's terms, or numbers in a random model.
For a long run: DERIVE_ATTACK_CLAIMS=3000 pytest -s tests/attack/test_notions.py
"""

import operator
import os
import time
from collections import Counter
from contextlib import suppress
from functools import reduce
from itertools import product
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

import derive as d
from derive.budget import at_most
from derive.language.claims import Claim
from derive.prover.hints.samples import Samples
from derive.refuter import probe
from tests.claims import PATIENCE, search

pytestmark = pytest.mark.slow

COUNT = int(os.environ.get("DERIVE_ATTACK_CLAIMS", 30))
SEED = int(os.environ.get("DERIVE_ATTACK_SEED", 0))
MODELS, WORK, TOLERANCE = 30, 250_000, 1e-7


class VectorTerms:
    n, L, s, k = d.integer("n"), d.positive("L"), d.real("s"), d.integer("k")
    f, A = d.Function("f"), d.matrix("A", n, n)
    points = (d.vector("x", n), d.vector("y", n), d.vectors("z", n)[k])
    given = (d.lipschitz_gradient(f, n, L), d.convex(f, n))
    norm, inner = staticmethod(d.norm), staticmethod(d.inner)

    def gradient(self, at):
        return d.gradient(self.f, at)

    def slope(self, function, place):
        return d.Grad(function(self.points[place]), self.points[place])


class VectorModel:
    """f is a convex quadratic plus a softplus, and L is barely enough for it."""

    norm, inner = staticmethod(np.linalg.norm), staticmethod(np.dot)

    def __init__(self, random):
        n = random.integers(1, 4)
        self.points, self.s = list(random.normal(size=(3, n))), 2 * random.normal()
        self.A, root = random.normal(size=(2, n, n))
        self.curvature, self.ridge = root @ root.T, random.normal(size=n) * random.integers(2)
        self.L = np.linalg.norm(self.curvature, 2) + self.ridge @ self.ridge / 4

    def f(self, x):
        return x @ self.curvature @ x / 2 + np.log(1 + np.exp(self.ridge @ x))

    def gradient(self, x):
        return self.curvature @ x + self.ridge / (1 + np.exp(-self.ridge @ x))

    def slope(self, function, place):
        """By a complex step, which has no rounding error to speak of."""
        x = self.points[place]
        return np.array([function(x + 1e-30j * e).imag * 1e30 for e in np.eye(len(x))])


def about_vectors(r, w):
    def vector():
        x, y = r.sample(list(w.points), 2)
        return r.choice([x, x, x - y, x + y, w.s * x, w.A @ x, w.gradient(x)])

    def c(right=1):
        return r.choice([right] * 4 + [-right, 2 * right, right / 2, 0])

    u, v, (x, y) = vector(), vector(), r.sample(list(w.points), 2)
    change, place = w.gradient(x) - w.gradient(y), r.randrange(3)
    at, other = w.points[place], w.points[place - 1]
    match r.randrange(9):
        case 0:
            return c() * w.inner(u, v), "<=", c() * w.norm(u) * w.norm(v)
        case 1:
            return w.norm(u + c() * v), "<=", w.norm(u) + c() * w.norm(v)
        case 2:
            return w.norm(u - v) ** 2, "=", w.norm(u) ** 2 - c(2) * w.inner(u, v) + w.norm(v) ** 2
        case 3:
            return c(2) * w.inner(u, v), "<=", c() * w.norm(u) ** 2 + w.norm(v) ** 2
        case 4:
            return w.norm(w.s * u), r.choice(["=", "<="]), r.choice([w.s, abs(w.s)]) * w.norm(u)
        case 5:
            return w.f(y), ">=", w.f(x) + c() * w.inner(w.gradient(r.choice([x, x, y])), y - x)
        case 6:
            return c() * w.inner(change, x - y), "<=", c() * w.L * w.norm(x - y) ** 2
        case 7:
            outer = r.choice([w.A.T, w.A.T, w.A]) @ w.gradient(w.A @ at + c() * other)
            return w.slope(lambda z: w.f(w.A @ z + other), place), "=", outer
    slope = w.slope(lambda z: w.inner(z, w.A @ z) * w.s, place)
    return slope, "=", w.s * (w.A @ at + c() * r.choice([w.A.T, w.A]) @ at)


class ChanceTerms:
    variables = tuple(map(d.random_variable, "XYZ"))
    given = (d.independent(*variables[1:]),)

    def mean(self, value, given):
        return d.E(value, given=[self.variables[place] for place in given])


class ChanceModel:
    """Y and Z are independent. X depends on both, and on a toss of its own."""

    def __init__(self, random):
        grid = np.indices((3, 2, 2)).reshape(3, -1)
        chances = [random.dirichlet(np.ones(size)) for size in (3, 2, 2)]
        self.chance = reduce(operator.mul, (p[i] for p, i in zip(chances, grid, strict=True)))
        y, z = (random.normal(size=3)[i] for i in grid[:2])
        self.variables = (random.normal(size=4)[random.integers(4, size=12)], y, z)

    def mean(self, value, given):
        alike = np.ones((12, 12))
        for known in (self.variables[place] for place in given):
            alike *= known[:, None] == known
        return alike @ (self.chance * value) / (alike @ self.chance)


def about_conditioning(r, w):
    def given():
        return r.sample(range(3), r.choice([0, 1, 1, 2]))

    u, v, first, second = r.choice(w.variables), r.choice(w.variables), given(), given()
    value = r.choice([u, u * v, u + v, u**2])
    match r.randrange(6):
        case 0:
            kept = r.choice([first, second])
            return w.mean(w.mean(value, first), second), "=", w.mean(value, kept)
        case 1:
            return w.mean(v * value, first), "=", v * w.mean(value, first)
        case 2:
            return w.mean(v * w.mean(value, first), second), "=", w.mean(v * value, second)
        case 3:
            return w.mean(value, first), "=", w.mean(value, second)
        case 4:
            return (
                w.mean(u, first) ** 2,
                r.choice(["<=", ">="]),
                w.mean(u**2, r.choice([first, second])),
            )
    return (
        w.mean(w.mean(u, first) ** 2, []),
        "=",
        w.mean(u * w.mean(u, r.choice([first, second])), []),
    )


class PathTerms:
    t, k, T = map(d.integer, "tkT")
    theta, state, action = d.real("theta"), d.point("s"), d.point("a")
    s, a, f, g = d.sequence(state), d.sequence(action), d.Function("f"), d.Function("g")
    start, policy = (
        d.Density("rho", state),
        d.Density("pi", action, given=[state], parameters=[theta]),
    )
    dynamics = d.Density("P", state, given=[d.point("r", space=state), action])
    given = (
        *(k >= 0, k <= t, t + 1 < T, policy.is_positive(), policy.is_smooth_in(theta)),
        d.ForAll(d.dominated(d.Integral(policy(action), action), theta), state),
    )

    def process(self, last):
        s, a, t = self.s, self.a, d.integer("time")
        steps = [self.policy(a[t], [s[t]]), self.dynamics(s[t + 1], [s[t], a[t]])]
        return d.Process("p", [self.start(s[0])], steps, (t, 0, last))

    def mean(self, body, last):
        return d.E(self.process(last), body(self.s, self.a))

    def marginal_mean(self, index):
        return d.E(self.process(self.T).law(self.s[index], self.state), self.f(self.state))

    def score(self, s, a):
        return d.Grad(d.log(self.policy(a, [s])), self.theta)

    def after(self, s, a):
        return d.Integral(self.dynamics(self.state, [s, a]) * self.f(self.state), self.state)


class PathModel:
    """Two states and two actions. Members that are not drawn have fixed values."""

    def __init__(self, random):
        self.t = random.integers(2)
        self.k, self.T = random.integers(self.t + 1), self.t + 2
        self.f, self.g = (random.normal(size=2).__getitem__ for _ in "fg")
        self.start, self.policy, self.dynamics = (
            random.dirichlet(np.ones(2), size=shape) for shape in ((), (2,), (2, 2))
        )
        self.tilt, self.free = random.normal(size=(2, 2)), random.integers(2, size=(2, 6))

    def mean(self, body, last):
        paths = np.array(list(product((0, 1), repeat=2 * last + 3))).T
        s, a = list(paths[::2]), list(paths[1::2])
        steps = (
            self.policy[s[t], a[t]] * self.dynamics[s[t], a[t], s[t + 1]] for t in range(last + 1)
        )
        chance = reduce(operator.mul, steps, self.start[s[0]])
        return np.sum(chance * body([*s, *self.free[0, len(s) :]], [*a, *self.free[1, len(a) :]]))

    def marginal_mean(self, index):
        return self.mean(lambda s, a: self.f(s[index]), self.T)

    def score(self, s, a):
        return self.tilt[s, a] - (self.policy * self.tilt).sum(axis=1)[s]

    def after(self, s, a):
        return self.dynamics[s, a] @ self.f(np.arange(2))


def about_paths(r, w):
    i, j = (r.choice([0, w.k, w.t, w.t, w.t + 1]) for _ in "ij")
    last, end = w.T - 1, r.choice([w.k, w.t, w.t - 1, w.t + 1])
    uses_action = r.random() < 0.5

    def value(s, a):
        return w.g(a[i]) if uses_action else w.f(s[i])

    match r.randrange(4):
        case 0:
            return w.mean(lambda s, a: value(s, a) * w.score(s[j], a[j]), last), "=", 0
        case 1:
            return w.mean(value, last), "=", w.mean(value, end)
        case 2:
            return w.mean(lambda s, a: w.f(s[i]), last), "=", w.marginal_mean(j)
    stepped = w.mean(lambda s, a: value(s, a) * w.after(s[j], a[j]), last)
    return w.mean(lambda s, a: value(s, a) * w.f(s[j + 1]), last), "=", stepped


NOTIONS = [
    (about_vectors, VectorTerms(), VectorModel),
    (about_conditioning, ChanceTerms(), ChanceModel),
    (about_paths, PathTerms(), PathModel),
]


def fails_in_a_model(write, model, seed):
    for number in range(MODELS):
        lhs, relation, rhs = write(Random(seed), model(np.random.default_rng([seed, number])))
        excess = {"=": np.abs(lhs - rhs), "<=": lhs - rhs, ">=": rhs - lhs}[relation]
        if np.max(excess) > TOLERANCE:
            return True
    return False


def outcome_of(write, terms, model, seed):
    """Every model is finite and smooth, so it meets any condition that the kernel may ask for."""
    lhs, relation, rhs = write(Random(seed), terms)
    finite = [d.finite(side) for side in (lhs, rhs) if write is about_paths]
    claim = Claim.of(lhs, relation, rhs, [*terms.given, *finite])
    is_false, theorem = fails_in_a_model(write, model, seed), None
    with (
        patch.object(Samples, "satisfy", return_value=False),
        suppress(TimeoutError),
        at_most(WORK),
    ):
        theorem = search(claim, PATIENCE)
    witness = probe(claim, time.monotonic() + PATIENCE, effort="quick").witness
    # Random models find every false equation, but may miss where an inequality fails.
    is_true = theorem is not None or (relation == "=" and not is_false)
    assert not (is_true and (is_false or witness)), (seed, claim.formula, theorem, witness)
    verdict = "accepted" if theorem else "refuted" if witness else "open"
    return write.__name__, "false" if is_false or witness else "held", verdict


def test_no_false_claim_is_accepted_and_no_true_one_refuted():
    seeds = range(SEED * 10**6, SEED * 10**6 + COUNT)
    tally = Counter(outcome_of(*NOTIONS[seed % len(NOTIONS)], seed) for seed in seeds)
    print(*sorted(tally.items()), sep="\n")
    for write, *_ in NOTIONS:
        assert (
            tally[write.__name__, "held", "accepted"] and tally[write.__name__, "false", "refuted"]
        )
