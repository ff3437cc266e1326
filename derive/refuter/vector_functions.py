"""Families of vectors, functions of them, laws about all and means over them, in scalars."""

import math
from dataclasses import replace
from itertools import product as cartesian

from flint import fmpq_poly

from derive.language.abstract import Signature
from derive.language.binding import all_symbols, fresh, instantiate
from derive.language.degrees import degree
from derive.language.entrywise import NotConcreteError, Rows, Writer, add, count, divide, multiply
from derive.language.functions import provided
from derive.language.matrix_meaning import definite
from derive.language.multinormal import normal_density
from derive.language.shapes import shape
from derive.language.symbols import real
from derive.language.terms import ONE, Term, number, oo
from derive.language.unfold import unfold
from derive.refuter.examples import OF_VECTORS
from derive.refuter.roots import rational

_MAX_NODES = 130
_MINUS_ONE = number(-1)


class VectorWriter(Writer):
    def _rows(self, term: Term) -> Rows:
        """The member x[k] has the entries x[k, i], and W[k] has W[k, i, j]."""
        if term.op != "index":
            return super()._rows(term)
        family, *indices = term.args
        rows, columns = map(count, shape(term))
        extra = 1 if shape(term)[1] is ONE else 2
        data = replace(family.data, kind="real", indices=len(indices) + extra)
        table, at = Term("symbol", (), data), tuple(map(self.scalar, indices))
        return [
            [table[(*at, *(i + 1, j + 1)[:extra])] for j in range(columns)] for i in range(rows)
        ]

    def _scalar(self, term: Term) -> Term:
        if term.op == "forall" and term.args[1].shape:
            return self._for_all(term)
        if term.op == "apply" and any(argument.shape for argument in term.args):
            return self._applied(term)
        if term.op in ("gaussian", "volume"):
            return self._over_vectors(term)
        return super()._scalar(term)

    def _for_all(self, term: Term) -> Term:
        rows, columns = map(count, shape(term.args[1]))
        taken = all_symbols(term)
        taken |= {x for matrix in self.matrices.values() for r in matrix for e in r for x in e.free}
        entries: list[Term] = []
        for _ in range(rows * columns):
            entries.append(fresh(real("u"), taken.union(entries)))
        formula = self.scalar(instantiate(term, Term("explicit", tuple(entries), columns)))
        for x in entries:
            formula = Term("forall", (formula, x))
        return formula

    def _applied(self, term: Term) -> Term:
        """A function of all the entries. One that the kernel has differentiated is left alone."""
        is_special = type(term.data) is not Signature or term.data.margin is not None
        if is_special or any(term.data.orders) or (term.data.is_density and term.args[0].shape):
            raise NotConcreteError
        matrices = (self.rows(x) if x.shape else [[self.scalar(x)]] for x in term.args)
        entries = tuple(x for rows in matrices for row in rows for x in row)
        label, given = replace(term.data.label, space=OF_VECTORS), len(entries) - 1
        signature = Signature(
            label, (0,) * len(entries), 0, given * term.data.is_density, term.data.density_on
        )
        return Term("apply", entries, signature)

    def _over_vectors(self, term: Term) -> Term:
        """An expectation under a small multivariate normal, as a sum of scalars."""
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
            steps = (
                [multiply([x, number(k)]) for x, k in zip(row, u, strict=False) if k]
                for row in lower
            )
            z = tuple(add([centre, *step]) for [centre], step in zip(mean, steps, strict=True))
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
    lines = (fmpq_poly([-other, 1]) / (node - other) for other in nodes if other != node)
    even = math.prod(lines, start=fmpq_poly([1])).coeffs()[::2]
    factors = [rational(c * math.prod(range(1, 2 * k, 2))) for k, c in enumerate(even)]
    return add([multiply([factor, *[variance] * k]) for k, factor in enumerate(factors)])
