"""Expectations under a small multivariate normal, as sums of scalars."""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import product as cartesian

from derive.language.binding import fresh, instantiate
from derive.language.degrees import degree
from derive.language.entrywise import NotConcreteError, Rows, Writer, add, count, divide, multiply
from derive.language.functions import provided
from derive.language.matrix_meaning import definite
from derive.language.multinormal import normal_density
from derive.language.shapes import shape
from derive.language.symbols import real
from derive.language.terms import ONE, Term, number, oo
from derive.language.unfold import unfold

_MAX_NODES = 130
_MINUS_ONE = number(-1)


class AveragingWriter(Writer):
    def over_vectors(self, term: Term) -> Term:
        body, z, *law = term.args
        highest = degree(body, z)
        if law and highest is not None:
            return provided(self._exactly(term, highest // 2), self.scalar(definite(law[1])))
        if count(shape(z)[0]) > 1:
            raise NotConcreteError
        x = fresh(real("z"), term.free)
        point = Term("explicit", (x,), 1)
        inner = instantiate(term, point)
        if law:
            inner *= unfold(normal_density(point, law[0], law[1], ONE))
        return Term("integral", (self.scalar(inner), x, -oo, oo))

    def _exactly(self, term: Term, reach: int) -> Term:
        """With z = mean + L u for independent u, interpolate the polynomial at whole u."""
        mean, (lower, variances) = self.rows(term.args[2]), _ldl(self.rows(term.args[3]))
        nodes = range(-reach, reach + 1)
        if len(nodes) ** len(mean) > _MAX_NODES:
            raise NotConcreteError
        weights = [{u: _weight(u, nodes, variance) for u in nodes} for variance in variances]
        parts = []
        for u in cartesian(nodes, repeat=len(mean)):
            z = tuple(
                add(
                    [centre, *(multiply([x, number(k)]) for x, k in zip(row, u, strict=False) if k)]
                )
                for [centre], row in zip(mean, lower, strict=True)
            )
            value = self.scalar(instantiate(term, Term("explicit", z, 1)))
            parts.append(multiply([*(own[k] for own, k in zip(weights, u, strict=True)), value]))
        return add(parts)


def _ldl(matrix: Rows) -> tuple[Rows, list[Term]]:
    """L and d with matrix = L diag(d) Lᵀ. The rows of L stop at its diagonal of ones."""
    lower: Rows = []
    variances: list[Term] = []

    def remainder(i: int, j: int) -> Term:
        taken = ([_MINUS_ONE, lower[i][k], lower[j][k], variances[k]] for k in range(j))
        return add([matrix[i][j], *map(multiply, taken)])

    for i in range(len(matrix)):
        lower.append([])
        for j in range(i):
            lower[i].append(divide(remainder(i, j), variances[j]))
        variances.append(remainder(i, i))
        lower[i].append(ONE)
    return lower, variances


def _weight(node: int, nodes: range, variance: Term) -> Term:
    """The mean, under N(0, variance), of the polynomial that is 1 at this node and 0 at others."""
    coefficients = [Fraction(1)]
    for other in nodes:
        if other != node:
            pairs = zip([Fraction(0), *coefficients], [*coefficients, Fraction(0)], strict=True)
            coefficients = [Fraction(a - other * b, node - other) for a, b in pairs]
    return add(
        [
            multiply([number(value * math.prod(range(1, 2 * k, 2))), *[variance] * k])
            for k, value in enumerate(coefficients[::2])
        ]
    )
