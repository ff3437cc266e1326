"""Generated claims about softmax, its kin, maxima and stop_gradient, against PyTorch's own.

For a long run: DERIVE_ATTACK_CLAIMS=3000 pytest -s tests/attack/test_activations.py
"""

import math
import operator
import os
from collections import Counter
from contextlib import suppress
from functools import reduce
from random import Random
from unittest.mock import patch

import pytest

import derive as d
from derive import Derivative, Max, Min, Sum, exp, log, relu, sigmoid, softplus
from derive import stop_gradient as sg
from derive.engine.dispatch import decide_all
from derive.language.binding import subterms, transform
from derive.language.claims import Claim
from derive.prover.hints.samples import Samples
from tests.claims import search

pytestmark = pytest.mark.slow

torch = pytest.importorskip("torch")

COUNT = int(os.environ.get("DERIVE_ATTACK_CLAIMS", 25))
SEED = int(os.environ.get("DERIVE_ATTACK_SEED", 0))
x, y, u = d.real("x"), d.real("y"), d.indexed("u")
i, j, K = map(d.integer, "ijK")
EACH, GIVEN = (j, 1, K), [i >= 1, i <= K]

LEAVES = [x, x, y, u[i], d.as_term(1), d.as_term(2)]
GROWERS = [
    *(lambda t, s, f=f: f(t) for f in (sigmoid, softplus, relu, sg, sg, operator.neg)),
    *[operator.add, operator.sub, operator.mul] * 2,
    lambda t, s: d.logit(t),
    lambda t, s: d.clip(t, -1, s),
    lambda t, s: d.logsumexp(t * u[j], EACH),
    lambda t, s: d.softmax(u[j] + t * sg(u[j]), EACH, at=i),
    lambda t, s: d.log_softmax(t * u[j], EACH, at=i),
    lambda t, s: Max(t * u[j] + s, EACH),
    lambda t, s: Min(u[j] - t, EACH),
]
# Each equals t wherever it is defined, and so do its derivatives.
VALID = [
    lambda t, s: d.logit(sigmoid(t)),
    lambda t, s: softplus(t) - softplus(-t),
    lambda t, s: relu(t) - relu(-t),
    lambda t, s: t * (sigmoid(s) + sigmoid(-s)),
    lambda t, s: t + log(sigmoid(s)) + softplus(-s),
    lambda t, s: d.clip(t, t - 1, t + 1 + s**2),
    lambda t, s: t + sg(s) - sg(sg(s)),
    lambda t, s: t + Derivative(sg(s), x),
    lambda t, s: Sum(t * d.softmax(s * u[j], EACH), EACH),
    lambda t, s: d.logsumexp(u[j] + t, EACH) - d.logsumexp(u[j], EACH),
    lambda t, s: Max(u[j] + t, EACH) + Min(-u[j], EACH),
]
# Some have the value of t, but not its derivatives. Some are right for one class.
TEMPTING = [
    lambda t, s: sg(t),
    lambda t, s: t + s - sg(s),
    lambda t, s: s + sg(t - s),
    lambda t, s: 2 * t - sg(t),
    lambda t, s: relu(t),
    lambda t, s: d.clip(t, -2, 2),
    lambda t, s: sigmoid(d.logit(t)),
    lambda t, s: softplus(t) + softplus(-t),
    lambda t, s: t * d.softmax(u[j], EACH, at=i),
    lambda t, s: t + d.logsumexp(u[j], EACH) - Max(u[j], EACH),
    lambda t, s: t + Max(s * u[j], EACH) - s * Max(u[j], EACH),
    lambda t, s: t + Max(u[j], EACH) - u[i],
]
# Each is at least t.
ABOVE = [
    lambda t, s: softplus(t),
    lambda t, s: t + relu(s),
    lambda t, s: t + Max(u[j], EACH) - u[i],
    lambda t, s: t + d.logsumexp(s * u[j], EACH) - Max(s * u[j], EACH),
    lambda t, s: t + Max(u[j], EACH) + log(K) - d.logsumexp(u[j], EACH),
    lambda t, s: t + Sum(exp(u[j]), EACH) - exp(Min(u[j], EACH)),
    lambda t, s: t - d.log_softmax(u[j], EACH, at=i),
]
OUTER = [[], [x], [x], [u[i]], [x, x], [x, y], [u[i], x]]


def grown(random, depth):
    if not depth or random.random() < 0.2:
        return random.choice(LEAVES)
    return random.choice(GROWERS)(grown(random, depth - 1), grown(random, depth - 1))


def rewritten(random, term, rewrites):
    """At a leaf or at the top: a name shows its arguments, and they must change with it."""
    old = random.choice([term, *(part for part in subterms(term) if part in (y, u[i]))])
    new = random.choice(rewrites)(old, grown(random, 1))
    return transform(term, lambda part: new if part is old else part)


def generated(random):
    """A claim, and whether it is sure to be true wherever it is defined."""
    lhs, is_true = grown(random, 2), random.random() < 0.4
    if random.random() < 0.25:
        relation = "<=" if is_true else random.choice(["<", "=", ">="])
        return Claim.of(lhs, relation, random.choice(ABOVE)(lhs, grown(random, 1)), GIVEN), is_true
    sides = [lhs, rewritten(random, lhs, VALID if is_true else TEMPTING)]
    for variable in random.choice(OUTER):
        sides = [Derivative(side, variable) for side in sides]
    return Claim.of(sides[0], "=", sides[1], GIVEN), is_true


OPERATIONS = {
    "add": lambda *parts: reduce(operator.add, parts),
    "mul": lambda *parts: reduce(operator.mul, parts),
    "stop_gradient": torch.Tensor.detach,
    "softplus": lambda t: -torch.nn.functional.logsigmoid(-t),
    "clip": torch.clamp,
    **{op: getattr(torch, op) for op in ("neg", "pow", "exp", "log", "sigmoid", "logit", "relu")},
}
FOLDS = {"sum": torch.sum, "greatest": torch.amax, "least": torch.amin}
FOLDS |= {name: getattr(torch, name) for name in ("logsumexp", "softmax", "log_softmax")}


def tensor(value):
    return torch.tensor(value, dtype=torch.float64, requires_grad=True)


def value_of(term, point):
    """A built-in function goes by its name, and not by derive's formula for it."""
    op, args = (term.data.label.name, term.args[1:]) if term.op == "named" else (term.op, term.args)
    if op in ("number", "symbol"):
        return point[term] if op == "symbol" else tensor(float(term.data))
    if op == "index":
        return point[u][int(point[args[1]].item()) - 1]
    if op in FOLDS:
        body = args[0].args[0] if term.op == "named" else args[0]
        places = range(1, len(point[u]) + 1)
        folded = FOLDS[op](torch.stack([value_of(body, point | {j: tensor(k)}) for k in places]), 0)
        return folded[int(point[args[1]].item()) - 1] if folded.ndim else folded
    if op in ("derivative", "partial"):
        symbol = u if op == "partial" else args[1]
        moving = (point[u] if op == "partial" else value_of(args[2], point)) + tensor(0)
        body = value_of(args[0], point | {symbol: moving})
        [slope] = torch.autograd.grad(body + 0 * moving.sum(), moving, create_graph=True)
        return 0 * body + (slope[int(point[i].item()) - 1] if slope.ndim else slope)
    value = OPERATIONS[op](*(value_of(arg, point) for arg in args))
    if not value.abs() < 1e3 or (op == "sigmoid" and not 1e-4 < value < 1 - 1e-4):
        raise ArithmeticError  # undefined, or rounding could decide the answer
    return value


def outcomes_of(claim, random):
    """Whether it holds, at each of a few points where both sides have values."""
    for size in (1, 2, 2, 3, 3, 4):
        point = {z: tensor(random.uniform(-2.5, 2.5)) for z in (x, y)}
        point |= {K: tensor(size), i: tensor(random.randint(1, size))}
        point[u] = tensor([random.uniform(-2.5, 2.5) for _ in range(size)])
        with suppress(ArithmeticError):
            gap = (value_of(claim.rhs, point) - value_of(claim.lhs, point)).item()
            gap = 0 if abs(gap) < 1e-6 else gap
            signs = {"=": gap == 0, "<=": gap >= 0, ">=": gap <= 0, "<": gap > 0 or size > 1}
            if math.isfinite(gap):
                yield signs[claim.relation]


def test_no_false_claim_is_accepted_and_no_true_one_refuted():
    tally, faults = Counter(), []
    for number in range(COUNT):
        random = Random(f"{SEED} {number}")
        claim, is_true = generated(random)
        outcomes = list(outcomes_of(claim, random))
        is_false = not all(outcomes)
        # The kernel alone, and without its samples: they and the refuter would hide its faults.
        with patch.object(Samples, "satisfy", return_value=False), suppress(TimeoutError):
            theorem = search(claim, patience=0.2) if is_false else None
            if theorem is not None and not theorem.conditions:
                faults.append((number, "the kernel accepts it", claim))
        [result] = decide_all([claim], timeout=2)
        tally["true" if is_true else "false" if is_false else "other", str(result.verdict)] += 1
        if is_false and (is_true or result.verdict == "proved"):
            faults.append((number, "it is false", claim))
        if is_true and result.witness is not None:
            faults.append((number, "it is true", claim))
        if outcomes and result.verdict == "refuted" and result.witness is None:
            faults.append((number, "it is defined", claim))
    print(sorted(tally.items()), *faults, sep="\n")
    assert not faults
    assert tally["true", "proved"] and tally["false", "refuted"]
