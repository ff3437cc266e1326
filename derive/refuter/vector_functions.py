"""Families of vectors, functions of vectors and laws about all vectors, in scalars."""

from __future__ import annotations

from dataclasses import replace

from derive.language.abstract import Signature
from derive.language.binding import fresh, instantiate, subterms
from derive.language.entrywise import NotConcreteError, Rows, count
from derive.language.shapes import shape
from derive.language.symbols import real
from derive.language.terms import ONE, Term
from derive.refuter.cubature import AveragingWriter
from derive.refuter.examples import OF_VECTORS


class VectorWriter(AveragingWriter):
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
        return super()._scalar(term)

    def _for_all(self, term: Term) -> Term:
        rows, columns = map(count, shape(term.args[1]))
        taken = frozenset(part for part in subterms(term) if part.op == "symbol")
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
