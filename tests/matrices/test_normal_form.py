"""Random expressions: their normal forms and signs, against NumPy."""

from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

import numpy as np
import pytest

import derive as d
from derive.evaluation.balls import precision
from derive.kernel.algebra.poly import to_term
from derive.kernel.matrices import algebra, definiteness
from derive.kernel.verify import plain
from derive.language.binding import substitute
from derive.language.claims import declarations
from derive.language.entrywise import Writer
from derive.language.terms import number
from derive.language.unfold import unfold
from derive.prover import scope_of
from derive.refuter.budget import Budget
from derive.refuter.evaluator import Evaluator

n, k, j = d.integer("n"), d.integer("k"), d.integer("j")
c = d.real("c")
SYMBOLS = [
    *(d.matrix(name, n, n) for name in "AB"),
    *(d.matrix(name, n, n, "positive_definite") for name in "ST"),
    d.matrix("F", n, n, "invertible"),
    d.matrix("H", n, n, "symmetric"),
    d.matrix("C", k, k, "positive_definite"),
    d.matrix("U", n, k),
    d.matrix("V", k, n),
    d.matrix("X", n, k, "full_column_rank"),
    *(d.vector(name, n) for name in "uv"),
    d.vector("w", k),
]
SIZES = {n: 3, k: 2}
ONE = number(1)


class Drawn(NamedTuple):
    term: Any
    at: Any  # from arrays for the symbols to a two-dimensional array


def lifted(build, compute, *parts):
    return Drawn(
        build(*(part.term for part in parts)),
        lambda point: np.atleast_2d(compute(*(part.at(point) for part in parts))),
    )


def inverted(array):
    if np.linalg.svd(array)[1].min() < 1e-3:
        raise np.linalg.LinAlgError
    return np.linalg.inv(array)


def leaf(random, rows, columns):
    options = [Drawn(s, lambda point, s=s: point[s]) for s in SYMBOLS if s.shape == (rows, columns)]
    options += [
        Drawn(s.T, lambda point, s=s: point[s].T) for s in SYMBOLS if s.shape == (columns, rows)
    ]
    if rows is columns is ONE:
        return Drawn(c, lambda point: np.array([[point[c]]]))
    if rows is columns:
        options += [Drawn(d.identity(rows), lambda point: np.eye(SIZES[rows]))] * 2
    if columns is ONE:
        options.append(Drawn(d.ones(rows), lambda point: np.ones((SIZES[rows], 1))))
    return random.choice(options)


def gradient(inner, symbol):
    def at(point):
        def partial(place):
            step = np.zeros_like(point[symbol])
            step[place] = 1e-6
            ends = [inner.at(point | {symbol: point[symbol] + h}) for h in (step, -step)]
            return (ends[0] - ends[1]).item() / 2e-6

        shape = point[symbol].shape
        return np.reshape([partial(place) for place in np.ndindex(shape)], shape)

    return Drawn(d.Grad(inner.term, symbol), at)


def draw(random, rows, columns, depth):
    if not depth:
        return leaf(random, rows, columns)

    def part(height=rows, width=columns):
        return draw(random, height, width, depth - 1 if random.random() < 0.7 else 0)

    inner, size = random.choice([n, k, ONE]), random.choice([n, k])
    options = [
        lambda: lifted(lambda a, b: a + b, np.add, part(), part()),
        lambda: lifted(lambda a, b: a - 2 * b, lambda a, b: a - 2 * b, part(), part()),
        lambda: lifted(lambda a, b: a * b, np.multiply, part(ONE, ONE), part()),
        lambda: lifted(d.hadamard, np.multiply, part(), part()),
        lambda: lifted(lambda a: a.T, np.transpose, part(columns, rows)),
        *[lambda: lifted(lambda a, b: a @ b, np.matmul, part(rows, inner), part(inner))] * 2,
    ]
    if rows is columns is ONE:
        options += [
            lambda: lifted(d.trace, np.trace, part(size, size)),
            *[lambda: lifted(d.det, np.linalg.det, part(size, size))] * 2,
            lambda: lifted(lambda a: a[1, 1], lambda a: a[0, 0], part(size, n)),
            lambda: lifted(lambda a: d.Sum(a[j] ** 3, (j, 1, n)), lambda a: np.sum(a**3), part(n)),
        ]
    elif rows is columns:
        options += [lambda: lifted(d.inverse, inverted, part())] * 3
        options.append(lambda: lifted(d.diag, np.diagflat, part(rows, ONE)))
        options.append(lambda: lifted(lambda a: a.T @ a, lambda a: a.T @ a, part(inner)))
    elif columns is ONE:
        options.append(lambda: lifted(d.diag, lambda a: np.diag(a)[:, None], part(rows, rows)))
    for symbol in [s for s in SYMBOLS if s.shape == (rows, columns)][:1]:
        if not (body := part(ONE, ONE)).term.shape and "∇" not in str(body.term):
            options.append(lambda body=body, symbol=symbol: gradient(body, symbol))
    return random.choice(options)()


def point_for(random):
    point = {c: random.choice([-0.75, 1.5])}
    for symbol in SYMBOLS:
        shape = [SIZES.get(size, 1) for size in symbol.shape]
        array = np.reshape([random.randint(-40, 40) / 16 for _ in range(np.prod(shape))], shape)
        if "positive_definite" in symbol.data.declared:
            array = array @ array.T + np.eye(len(array))
        point[symbol] = array + array.T if "symmetric" in symbol.data.declared else array
    return point


def evaluated(term, point):
    scalars = {size: number(value) for size, value in SIZES.items()}
    scalars[c] = number(Fraction(point[c]))
    writer = Writer(
        {
            substitute(symbol, scalars): [
                [number(Fraction(x)) for x in row] for row in point[symbol]
            ]
            for symbol in SYMBOLS
        }
    )
    sized = substitute(plain(term), scalars)
    rows = writer.rows(sized) if term.shape else [[writer.scalar(sized)]]
    with precision(200):
        value = Evaluator({}, Budget(float("inf"), 10**6))
        return np.array([[float(value(x)) for x in row] for row in rows])


def check(seed, depth=3):
    """Whether there was something to compare: a defined term, and its normal form."""
    random = Random(seed)
    shape = random.choice([(ONE, ONE), (ONE, ONE), (n, n), (k, k), (n, k), (n, ONE)])
    drawn, point = draw(random, *shape, depth), point_for(random)
    try:
        expected = drawn.at(point)
    except np.linalg.LinAlgError:
        return False
    term, scope = unfold(drawn.term), scope_of(map(unfold, declarations(*SYMBOLS)))
    for _ in range(6):  # the generic point meets these conditions
        scope = scope.assume(gaps[0]) if (gaps := scope.gaps(term)) else scope
    if scope.gaps(term) or scope.holds(number(0) < 0):
        return False
    normal = algebra.form(scope, term).term if term.shape else to_term(scope.value(term))
    margin = 1e-4 * (1 + abs(expected).max())
    assert evaluated(normal, point) == pytest.approx(expected, abs=margin), drawn.term
    if shape[0] is shape[1]:
        sign = definiteness.of_matrix if term.shape else definiteness.of_scalar
        if sign(scope, term):
            assert expected == pytest.approx(expected.T, abs=margin), drawn.term
            assert np.linalg.eigvalsh(expected).min() >= -margin, drawn.term
    return True


def test_normal_forms_keep_values_and_signs():
    assert sum(map(check, range(120))) > 80
